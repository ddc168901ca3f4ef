import { toBytes } from "../../bytes.ts";
import { Failure } from "../../failure.ts";
import { stringLiteral } from "../../php/literal.ts";
import type { View } from "../../php/page.ts";
import { childPath, isIdentifier, type Lookup, parsePath } from "../../php/path.ts";
import { isFileFrame } from "../../php/source/flow.ts";
import type { SourceText } from "../../php/source/source-text.ts";
import {
  entriesIn,
  type Entry,
  entryNamed,
  type Evaluation,
  UNSET,
  type Written,
} from "../../php/value.ts";
import type { Frame } from "../../project/place.ts";
import type { ScopeName } from "../api.ts";
import type { FrameAccess } from "./call-stack.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import { pathAt } from "./template-variables.ts";
import { evaluateOnce } from "./evaluation.ts";

/** What can be looked at: a paused script, or the snapshot of a throw. */
export interface Inspectable {
  frames(): Promise<readonly Frame[]>;
  /** `undefined` when they were not captured. */
  variables(depth: number, scope: ScopeName): Promise<readonly Entry[] | undefined>;
  read(name: string, depth: number, view: View): Promise<Lookup>;
}

export function checkDepth(frames: readonly Frame[], depth: number): void {
  if (depth < Math.max(1, frames.length)) return;
  throw new Failure(
    `There is no frame ${depth}: stackDepth goes from 0 to ${
      Math.max(0, frames.length - 1)
    }. stack lists them.`,
  );
}

const ALWAYS_THERE = /^\$(this|GLOBALS|argc|argv|_[A-Z]+)$/;
const REQUEST_ARRAYS = ["_GET", "_POST", "_FILES", "_COOKIE", "_SESSION"];
const REQUEST_KEYS = /^(REQUEST_METHOD|REQUEST_URI|CONTENT_TYPE|HTTP_(?!X_XDBG$).*)$/;

/** Reads and changes a paused script. */
export class Inspector implements Inspectable {
  readonly #halt: Halt;
  readonly #context: SessionContext;
  #hasEvaluated = false;

  constructor(halt: Halt, context: SessionContext) {
    this.#halt = halt;
    this.#context = context;
  }

  /** Whether the agent's code has run since this was last asked. It may have changed anything. */
  takeHasEvaluated(): boolean {
    const hasEvaluated = this.#hasEvaluated;
    this.#hasEvaluated = false;
    return hasEvaluated;
  }

  frames(): Promise<readonly Frame[]> {
    return this.#halt.shownFrames();
  }

  source(path: string): Promise<SourceText | undefined> {
    return this.#halt.source(path);
  }

  async variables(depth: number, scope: ScopeName): Promise<readonly Entry[]> {
    await this.#checkFrame(depth, "read variables");
    if (scope === "locals") return await this.#locals(depth);
    if (scope === "request") return await this.#request();
    const variables = await this.#context.values.scope(scope);
    // Spelled so that property_get finds them from inside any function.
    return scope === "constants" ? variables : variables.map(({ name, value }) => ({
      name: /^_[A-Z]+$/.test(name) ? `$${name}` : toBytes(`$GLOBALS[${stringLiteral(name)}]`),
      value,
    }));
  }

  async read(name: string, depth: number, view: View): Promise<Lookup> {
    await this.#checkFrame(depth, "read it");
    const frame = await this.#access(depth);
    const path = pathAt((await this.frames())[depth], parsePath(name));
    const { values, engine } = this.#context;
    const value = await values.path(frame, path, view);
    if (value || path.keys.length === 0 || !engine.can.hasHooks) return value ?? "not found";
    const ownerPath = { ...path, keys: path.keys.slice(0, -1) };
    const owner = await values.path(frame, ownerPath, { depth: 1, page: 1 });
    if (owner?.kind !== "object" || owner.omission !== "hooked") return "not found";
    throw new Failure(
      `Cannot read ${name.trim()}: nothing is stored under that name. A get hook may compute it, which takes eval.`,
    );
  }

  async evaluate(code: string, depth: number, view: View): Promise<Evaluation> {
    await this.#checkFrame(depth, "evaluate");
    if (/^Allowed memory|^Out of memory/.test(this.#halt.thrown?.message ?? "")) {
      throw new Failure(
        "Cannot evaluate: PHP has run out of memory. context and property_get still work.",
      );
    }
    const frame = await this.#access(depth);
    const place = (await this.frames())[depth] ?? this.#halt.place;
    this.#halt.forgetVariables();
    this.#hasEvaluated = true;
    return await evaluateOnce(code, { frame, place, view }, this.#context);
  }

  /** Returns the value as read back. */
  async write(name: string, expression: string, depth: number): Promise<Written> {
    parsePath(name);
    const view = { depth: 2, page: 1 };
    const assignment = `${name} = (${expression.replace(/[\s;]+$/, "")}\n)`;
    const { error, isMalformed, warning, value } = await this.evaluate(assignment, depth, view);
    if (warning?.includes("has no effect") || /private|protected/.test(error ?? "")) {
      throw new Failure(
        `Cannot set ${name}: ${
          error ?? warning
        }. Set it from a frame inside that class, with stackDepth.`,
      );
    }
    if (error) {
      const hint = isMalformed || error.includes("Undefined constant")
        ? ' The value is PHP: a string needs quotes, as in "text".'
        : "";
      throw new Failure(`Cannot set ${name}: ${error}.${hint}`);
    }
    // A magic setter may keep the value where no path leads.
    const readBack = await this.read(name, depth, view);
    const isUnconfirmed = typeof readBack === "string";
    return { value: isUnconfirmed ? value : readBack, warning, isUnconfirmed };
  }

  /** With the variables that the frame's function names and has not set. */
  async #locals(depth: number): Promise<Entry[]> {
    const [variables, frames] = [await this.#halt.variables(depth), await this.frames()];
    const frame = frames[depth];
    if (!frame || await this.#halt.isBuiltin(frames, depth)) return variables;
    // A frame that cannot be read gives no variables, and `#access` then throws the reason.
    if (variables.length === 0) await this.#access(depth);
    if (frame.compiled) return variables;
    const around = (await (await this.source(frame.path))?.flow())?.around(frame.line) ?? [];
    const isClosure = frame.name.includes("{closure");
    const routine = isFileFrame(frame.name)
      ? around[0]
      : around.findLast((each) => each.node && each.isClosure === isClosure);
    const named = new Set(routine?.points.flatMap(({ use }) => [...use.named].map(toBytes)));
    const unset = [...named].filter((name) =>
      !entryNamed(variables, name) && isIdentifier(name.slice(1)) && !ALWAYS_THERE.test(name)
    );
    return [...variables, ...unset.sort().map((name) => ({ name, value: UNSET }))];
  }

  async #access(depth: number): Promise<FrameAccess> {
    const access = await this.#halt.access(depth);
    if (!access.obstacle) return access;
    throw new Failure(
      `Cannot look into frame ${depth}: ${access.obstacle}. Use step_out, or a breakpoint in it.`,
    );
  }

  async #checkFrame(depth: number, action: string): Promise<void> {
    checkDepth(await this.frames(), depth);
    const { obstacle } = this.#halt;
    if (obstacle) {
      throw new Failure(
        `Cannot ${action}: ${obstacle}, so that would crash it. stack and source still work.`,
      );
    }
  }

  async #request(): Promise<Entry[]> {
    const arrays = await this.#context.values.scope("request");
    const server = entryNamed(arrays, "_SERVER")?.value;
    const fields = entriesIn(server).filter(({ name }) => REQUEST_KEYS.test(name));
    const named = (entries: readonly Entry[]): Entry[] =>
      entries.map(({ name, value }) => ({
        name: server?.kind === "array" ? childPath("$_SERVER", server, name) : name,
        value,
      }));
    const isLeading = ({ name }: Entry): boolean => name.startsWith("REQUEST_");
    return [
      ...named(fields.filter(isLeading).sort((a, b) => a.name.localeCompare(b.name))),
      ...arrays.filter(({ name }) => REQUEST_ARRAYS.includes(name))
        .map(({ name, value }) => ({ name: `$${name}`, value })),
      ...named(fields.filter((field) => !isLeading(field))),
    ];
  }
}
