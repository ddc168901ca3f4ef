import type { WaitOptions } from "../deadline.ts";
import type { DebugEvent } from "../debugger/api.ts";
import { Debugger } from "../debugger/debugger.ts";
import { Failure } from "../failure.ts";
import { checkRequest, type HttpRequest } from "../host/http.ts";
import { Log } from "../host/log.ts";
import { Codebase } from "../project/codebase.ts";
import type { SettingLine, Workspace } from "../project/workspace.ts";
import { checkCallback } from "./callback.ts";
import { checkMode, checkVersions, describeMode } from "./extension.ts";
import { type Check, failed, type Finding, isFailed, ok, warning } from "./finding.ts";
import { checkLegacy } from "./legacy.ts";
import { checkMapping } from "./mapping.ts";
import { checkPause, readPauseFacts } from "./pause.ts";
import { checkPort, type PortState, readPortState } from "./port.ts";
import { Prover, READ_THE_LOG } from "./proof.ts";
import { findRequestCause } from "./requests.ts";
import { askByPage, askFpm, homeOf } from "./server.ts";
import { readSetup, type Setup } from "./setup.ts";
import { type ExaminedPhp, examinedPhp } from "./examined-php.ts";
import { checkRuntime, hostForCommands, surveyed } from "./survey.ts";
import { checkTracing } from "./tracing.ts";
import { triggerFailure } from "./trigger-failure.ts";

/** For each step. Most of it is for a slow exec prefix. */
const STEP_MS = 10_000;

export interface Report {
  /** Nothing failed, and every proof that was asked for was given. */
  readonly ok: boolean;
  readonly proven: { readonly commands: boolean; readonly requests: boolean };
  readonly findings: readonly Finding[];
  readonly settings: readonly SettingLine[];
}

export interface DoctorOptions {
  readonly workspace: Workspace;
  readonly url?: string;
  readonly insecure?: boolean;
  readonly signal?: AbortSignal;
  /** Told of each check as it begins, and of each finding. */
  readonly onProgress?: (event: Check | Finding) => void;
}

/** Checks the set-up in order, up to the first cause that stops all debugging. */
export async function examine(options: DoctorOptions): Promise<Report> {
  const { workspace, url, insecure = false, signal, onProgress } = options;
  const request = url === undefined ? undefined : { url, method: "GET", headers: [], insecure };
  if (request) checkRequest(request);
  workspace.forget();
  const own = new Debugger({ workspace, log: new Log({ level: "error", mask: (text) => text }) });
  const examination = new Examination(workspace, own, request, { timeoutMs: STEP_MS, signal });
  const findings: Finding[] = [];
  let check: Check = "settings";
  const note = (finding: Finding): void => {
    findings.push(finding);
    onProgress?.(finding);
  };
  try {
    for await (const event of examination.events()) {
      if (signal?.aborted) break;
      if (typeof event === "string") onProgress?.(check = event);
      else note(event);
      if (typeof event !== "string" && isFailed(event) && !examination.sparesCommands(event)) break;
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    note(failed(check, error.message));
  } finally {
    await examination.close();
  }
  const isProven = (proof: Check): boolean =>
    findings.some(({ check, status }) => check === proof && status === "ok");
  const proven = { commands: isProven("command"), requests: isProven("request") };
  const isOk = proven.commands && (proven.requests || !request) && !findings.some(isFailed);
  return { ok: isOk, proven, findings, settings: workspace.describe() };
}

type Events = AsyncGenerator<Check | Finding>;

/** What the checks for commands have established. */
interface CommandFacts {
  readonly cli: ExaminedPhp;
  readonly fpm: Setup | undefined;
  readonly state: PortState;
  readonly provenHost: string | undefined;
}

/** The checks, as a series that its reader leaves at the first cause. */
class Examination {
  readonly #workspace: Workspace;
  readonly #debugger: Debugger;
  readonly #request: HttpRequest | undefined;
  readonly #wait: WaitOptions;
  #sparingCallback: Finding | undefined;

  constructor(
    workspace: Workspace,
    own: Debugger,
    request: HttpRequest | undefined,
    wait: WaitOptions,
  ) {
    this.#workspace = workspace;
    this.#debugger = own;
    this.#request = request;
    this.#wait = wait;
  }

  async *events(): Events {
    const wait = this.#wait;
    const settings = await this.#workspace.settings();
    yield "runtime";
    const project = await surveyed(this.#workspace);
    yield checkRuntime(project);
    yield "php";
    const state = await readPortState(project, settings);
    const [setup, fpm, mapping, pauseFacts] = await Promise.all([
      readSetup(project, wait),
      askFpm(project, state.kind !== "free", wait),
      checkMapping(project, settings, wait),
      readPauseFacts(project, wait),
    ]);
    if (typeof setup === "string") {
      yield failed("php", `Cannot run php: ${setup}.`, {
        text: "Name the service that has PHP with --service, or give --container-exec",
      });
      return;
    }
    const cli = examinedPhp(setup, { project, settings }, fpm);
    yield checkVersions(cli);
    yield checkMode(cli);
    yield checkLegacy(cli, (fpm ?? setup).isDebugOn);
    const port = checkPort(state, project, settings);
    yield port;
    yield "callback";
    const host = hostForCommands(project, settings) ?? setup.get("client_host").value;
    const callback = await checkCallback(cli, { state, host }, wait);
    const spared = callback?.sparesCommands ? callback.finding : undefined;
    const hasOwnHost = fpm && fpm.get("client_host").value !== host;
    this.#sparingCallback = hasOwnHost ? undefined : spared;
    yield (spared && hasOwnHost ? { ...spared, status: "warning" } : callback?.finding) ??
      failed("callback", `Looking up ${host} and dialling it takes PHP too long.`, {
        text: "Check the container's DNS, or set xdebug.client_host to an address",
      });
    yield mapping.finding;
    yield "command";
    yield* await this.#takeOutSeeds();
    const prover = new Prover(
      this.#debugger,
      new Codebase(await this.#workspace.project()),
      settings,
      wait,
    );
    yield await prover.command(mapping.twins);
    if (pauseFacts) yield checkPause(pauseFacts, cli, fpm);
    const mayServe = !isFailed(port) && !this.#sparingCallback;
    const provenHost = spared ? undefined : host;
    if (mayServe) yield* this.#web(prover, { cli, fpm, state, provenHost });
    yield "tracing";
    const request = mayServe && state.kind === "free" ? this.#request : undefined;
    yield await checkTracing(this.#debugger, request, wait);
  }

  /** After such a failure commands still work, and that is worth proving. */
  sparesCommands(failure: Finding): boolean {
    return failure.check === "port" || failure === this.#sparingCallback;
  }

  close(): Promise<void> {
    return this.#debugger.close();
  }

  /** The breakpoints and watches of xdbg.json would get in the proof's way. */
  async #takeOutSeeds(): Promise<Finding[]> {
    const { breakpoints } = this.#debugger;
    await breakpoints.remove(undefined, this.#wait);
    const { expressions } = await breakpoints.watch({}, this.#wait);
    await breakpoints.watch({ remove: expressions }, this.#wait);
    return this.#debugger.takeNotices().flatMap((notice) =>
      notice.kind === "badSetting" ? [warning("settings", `xdbg.json: ${notice.problem}`)] : []
    );
  }

  async *#web(prover: Prover, basis: CommandFacts): Events {
    const { cli, fpm, state } = basis;
    const request = this.#request;
    if (request && state.kind !== "ours") {
      yield "request";
      const proof = await prover.request(request);
      yield "check" in proof ? proof : await this.#explain(proof, request, basis);
      return;
    }
    yield "server";
    await this.#debugger.releaseKeptPort();
    const server = fpm && examinedPhp(fpm, cli, cli.setup);
    const cause = await findRequestCause(server ?? cli, basis, this.#wait);
    if (cause) yield cause;
    else if (server) yield ok("server", `PHP-FPM's ${describeMode(server)}, and it can reach xdbg`);
    if (!request) return;
    yield warning("request", "Not tried: this xdbg is listening, and would take the request.", {
      text: "Call detach, then doctor again",
    });
  }

  /** Why nothing connected for the request. */
  async #explain(event: DebugEvent, request: HttpRequest, basis: CommandFacts): Promise<Finding> {
    const { cli, fpm } = basis;
    await this.#debugger.control.leave("detach", this.#wait);
    await this.#debugger.releaseKeptPort();
    const { result } = event.run;
    const outcome = event.kind === "outcome" ? event.run : undefined;
    const { error, head } = result?.kind === "request" ? result : {};
    const status = head?.status;
    if (error && !status) return failed("request", `The request failed: ${error}`);
    const causeIn = (setup: Setup): Promise<Finding | undefined> => {
      const project = homeOf(setup, cli.project);
      const isBeside = project === cli.project;
      const subject = examinedPhp(setup, { ...cli, project }, isBeside ? cli.setup : undefined);
      const provenHost = isBeside ? basis.provenHost : undefined;
      return findRequestCause(subject, { state: basis.state, provenHost }, this.#wait);
    };
    const inFpm = fpm && await causeIn(fpm);
    if (inFpm) return inFpm;
    const served = await askByPage(cli.project, request, this.#wait);
    const inServer = served && await causeIn(served);
    if (inServer) return inServer;
    const symptom = outcome
      ? `The URL answered ${status}, and Xdebug never connected.`
      : `The URL did not answer in ${STEP_MS / 1000} s, and Xdebug never connected.`;
    const ownCause = outcome && result && triggerFailure(result, outcome.output);
    if (ownCause) return failed("request", `${symptom} ${ownCause}`);
    const guess = served || fpm ? undefined : await causeIn(cli.setup);
    return guess
      ? failed("request", `${symptom} ${guess.message}`, ...guess.fix)
      : failed("request", `${symptom} ${OTHER_CAUSES}`, READ_THE_LOG);
  }
}

const OTHER_CAUSES = "The URL may be a static or cached page, a proxy may drop cookies, or a " +
  "worker that is paused or was started earlier (Octane, FrankenPHP) may serve it.";
