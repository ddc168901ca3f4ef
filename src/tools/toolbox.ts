import { Buffer } from "node:buffer";
import { logLineOf } from "../dbgp/log-line.ts";
import type { IdleLimits } from "../debugger/api.ts";
import { Debugger } from "../debugger/debugger.ts";
import { Failure, messageOf } from "../failure.ts";
import { formatNotice } from "../format/status.ts";
import { firstBytes, lines, MAX_RESULT_BYTES } from "../format/text.ts";
import { Log } from "../host/log.ts";
import { Secrets } from "../host/secrets.ts";
import type { Settings, Workspace } from "../project/workspace.ts";
import { nearest } from "../suggest.ts";
import { annotationsOf } from "./annotations.ts";
import { type JsonSchema, parseArguments, schemaOf } from "./arguments.ts";
import { CallOrder } from "./call-order.ts";
import { TOOLS } from "./catalog.ts";
import { DEFAULT_TIMEOUT_MS, TRACED_TIMEOUT_MS } from "./fields.ts";
import { Jars } from "./jars.ts";
import { NO_EVAL, type Tool, type ToolContext } from "./tool.ts";

export interface Listing {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonSchema;
  readonly annotations: Readonly<Record<string, boolean>>;
}

export interface ToolResult {
  readonly text: string;
  readonly isError: boolean;
}

export interface ToolCaller {
  readonly client: string;
  readonly signal?: AbortSignal;
  /** The result goes to a terminal, so it need not fit the size of one. */
  readonly isUnpaged?: boolean;
}

function whyUnavailable(tool: Tool, settings: Settings): string | undefined {
  if (settings.readOnly && (tool.effect === "triggers" || tool.effect === "evaluates")) {
    return "--read-only allows only listening, breaking, stepping, looking and detaching";
  }
  return settings.noEval && tool.effect === "evaluates" ? NO_EVAL : tool.unavailable?.(settings);
}

/** The one way into the tools, for MCP and the shell alike: checks, runs, masks, bounds and logs. */
export class Toolbox {
  readonly debugger: Debugger;
  readonly #workspace: Workspace;
  readonly #secrets = new Secrets();
  readonly #jars = new Jars(this.#secrets);
  readonly #order = new CallOrder();
  readonly #log: Log;
  readonly #memory: ToolContext["memory"] = {};

  constructor(workspace: Workspace, idleLimits?: IdleLimits) {
    const { logLevel: level, logFile: file } = workspace.startup;
    const log = this.#log = new Log({ level, file, mask: (text) => this.#secrets.mask(text) });
    const trace = log.isDebug
      ? (line: string): void => log.debug(this.#secrets.maskTraffic(logLineOf(line)))
      : undefined;
    this.#workspace = workspace;
    this.debugger = new Debugger({ workspace, log, trace, idleLimits, secrets: this.#secrets.app });
  }

  async list(): Promise<Listing[]> {
    // With a broken xdbg.json the tools must still be there: calling one tells what is wrong.
    const settings = await this.#workspace.settings().catch(() => this.#workspace.startup);
    return TOOLS.filter((tool) => !whyUnavailable(tool, settings)).map((tool) => ({
      name: tool.name,
      description: tool.description,
      inputSchema: schemaOf(tool, Object.keys(tool.forbidden?.(settings) ?? {})),
      annotations: annotationsOf(tool, settings),
    }));
  }

  /** The shell gives a tool of its own for a request, since flags can say more than arguments. */
  async call(
    tool: string | Tool,
    args: Record<string, unknown>,
    caller: ToolCaller,
  ): Promise<ToolResult> {
    const startedAt = performance.now();
    const { text, isError } = await this.debugger.duringCall(() =>
      this.#attempt(tool, args, caller)
    );
    // Nobody reads the result of a cancelled call, so the notices wait for the next one.
    const notices = caller.signal?.aborted ? [] : this.debugger.takeNotices().map(formatNotice);
    const state = isError ? "error" : this.debugger.status().state;
    this.#log.call({
      client: caller.client,
      tool: nameOf(tool),
      arguments: args,
      state,
      ms: Math.round(performance.now() - startedAt),
    });
    const showsSecrets = !isError && TOOLS.find(({ name }) => name === tool)?.showsSecrets;
    const mask = (part: string): string =>
      showsSecrets ? this.#secrets.maskHeaders(part) : this.#secrets.mask(part);
    if (caller.isUnpaged) return { text: mask(lines(text, notices)), isError };
    return { text: bounded(text, firstBytes(lines(notices), 700), mask), isError };
  }

  async close(): Promise<void> {
    await this.debugger.close();
    this.#log.close();
  }

  async #attempt(
    wanted: string | Tool,
    given: Record<string, unknown>,
    caller: ToolCaller,
  ): Promise<ToolResult> {
    const name = nameOf(wanted);
    try {
      const text = await this.#order.take(
        name,
        caller.signal,
        () => this.#run(wanted, given, caller),
      );
      return { text, isError: false };
    } catch (error) {
      if (error instanceof Failure) return { text: error.message, isError: true };
      this.#log.error(`${name} failed: ${error instanceof Error ? error.stack : error}`);
      return {
        text: `${name} failed on a bug in xdbg: ${
          messageOf(error)
        }. Call status to see where things stand.`,
        isError: true,
      };
    }
  }

  async #run(
    wanted: string | Tool,
    given: Record<string, unknown>,
    { signal, isUnpaged = false }: ToolCaller,
  ): Promise<string> {
    const settings = await this.#workspace.settings();
    const listed = findTool(nameOf(wanted), settings);
    const tool = typeof wanted === "string" ? listed : wanted;
    const args = parseArguments(tool, given, tool.forbidden?.(settings) ?? {});
    const usualMs = args.trace || args.track ? TRACED_TIMEOUT_MS : tool.defaultTimeoutMs;
    const timeoutMs = Number(args.timeoutMs) || (usualMs ?? DEFAULT_TIMEOUT_MS);
    return await tool.run(args, {
      debugger: this.debugger,
      workspace: this.#workspace,
      secrets: this.#secrets,
      jars: this.#jars,
      isUnpaged,
      memory: this.#memory,
      settings,
      wait: { timeoutMs, signal },
    });
  }
}

/** The formatters keep to their budgets; this is for whatever slips through. */
function bounded(text: string, notices: string, mask: (text: string) => string): string {
  const whole = mask(lines(text.slice(0, 4 * MAX_RESULT_BYTES), notices));
  if (Buffer.byteLength(whole) <= MAX_RESULT_BYTES) return whole;
  const kept = firstBytes(whole, MAX_RESULT_BYTES - 900);
  const missing = Math.max(1, Buffer.byteLength(text) - Buffer.byteLength(kept));
  return lines(
    `${kept}…`,
    `(${missing} more bytes do not fit a result: ask for a part)`,
    mask(notices),
  );
}

function nameOf(tool: string | Tool): string {
  return typeof tool === "string" ? tool : tool.name;
}

function findTool(name: string, settings: Settings): Tool {
  const tool = TOOLS.find((candidate) => candidate.name === name);
  const reason = tool && whyUnavailable(tool, settings);
  if (reason) throw new Failure(`Cannot call ${name}: ${reason}.`);
  if (tool) return tool;
  const names = TOOLS.filter((candidate) => !whyUnavailable(candidate, settings)).map((candidate) =>
    candidate.name
  );
  const meant = nearest(name.replace(/^xdbg_/, ""), names);
  throw new Failure(
    `There is no tool "${name.slice(0, 80)}". ${
      meant ? `Did you mean ${meant}?` : `The tools are ${names.join(", ")}.`
    }`,
  );
}
