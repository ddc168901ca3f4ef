import { Failure } from "../../failure.ts";
import { readCaptured, type View } from "../../php/page.ts";
import { childPath, type Lookup, parsePath } from "../../php/path.ts";
import type { SourceText } from "../../php/source/source-text.ts";
import { entriesIn, type Entry, entryNamed, type Evaluation, type Value } from "../../php/value.ts";
import type { Frame } from "../../project/place.ts";
import type { ScopeName } from "../api.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import { pathAt } from "./template-variables.ts";
import { readVariables, scopeSource } from "./values/deepen.ts";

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

const REQUEST_ARRAYS = ["$_GET", "$_POST", "$_FILES", "$_COOKIE", "$_SESSION"];
const REQUEST_KEYS = /^(REQUEST_METHOD|REQUEST_URI|CONTENT_TYPE|HTTP_(?!X_XDBG$).*)$/;

/** Reads and changes a paused script. */
export class Inspector implements Inspectable {
  readonly #halt: Halt;
  readonly #context: SessionContext;

  constructor(halt: Halt, context: SessionContext) {
    this.#halt = halt;
    this.#context = context;
  }

  frames(): Promise<readonly Frame[]> {
    return this.#halt.frames();
  }

  source(path: string): Promise<SourceText | undefined> {
    return this.#halt.source(path);
  }

  async variables(depth: number, scope: ScopeName): Promise<readonly Entry[]> {
    checkDepth(await this.frames(), depth);
    if (scope === "locals") return await this.#halt.variables(depth);
    if (scope === "request") return await this.#request();
    const listed = await readVariables(scopeSource(this.#context.engine, scope));
    // Xdebug 3.0 lists the globals only inside $GLOBALS.
    const nested = entriesIn(entryNamed(listed, "$GLOBALS")?.value).map(({ name, value }) => ({
      name: `$${name}`,
      value,
    }));
    const variables = [...listed, ...nested.filter(({ name }) => !entryNamed(listed, name))];
    // Spelled so that property_get finds them from inside any function.
    return scope === "constants" ? variables : variables.map(({ name, value }) => ({
      name: /^\$(_[A-Z]+|GLOBALS)$/.test(name) ? name : `$GLOBALS["${name.slice(1)}"]`,
      value,
    })).filter(({ name }) => name !== "$GLOBALS");
  }

  async read(name: string, depth: number, view: View): Promise<Lookup> {
    checkDepth(await this.frames(), depth);
    if (this.#halt.isDying) return readCaptured(await this.#halt.variables(depth), name, view);
    const path = pathAt((await this.frames())[depth], parsePath(name));
    return await (await this.#halt.evaluator(depth)).read(path, view) ?? "not found";
  }

  async evaluate(code: string, depth: number, view: View): Promise<Evaluation> {
    const frames = await this.frames();
    checkDepth(frames, depth);
    if (/^Allowed memory|^Out of memory/.test(this.#halt.thrown?.message ?? "")) {
      throw new Failure(
        "Cannot evaluate: PHP has run out of memory. context and property_get still work.",
      );
    }
    if (/^\s*(exit|die)\b/i.test(code)) {
      throw new Failure("Cannot evaluate exit. Call stop to end the script.");
    }
    const userCode = this.#context.files.userCode(
      code.replace(/^\s*<\?php\s/, ""),
      frames[depth]?.path ?? "",
    );
    this.#halt.forgetVariables();
    return await (await this.#halt.evaluator(depth)).evaluate(userCode, view);
  }

  /** Returns the value as read back. */
  async write(name: string, expression: string, depth: number): Promise<Value> {
    parsePath(name);
    const view = { depth: 2, page: 1 };
    const assignment = `${name} = (${expression.replace(/[\s;]+$/, "")}\n)`;
    const { error, warning, value } = await this.evaluate(assignment, depth, view);
    if (warning?.includes("has no effect") || /private|protected/.test(error ?? "")) {
      throw new Failure(
        `Cannot set ${name}: ${
          error ?? warning
        }. Set it from a frame inside that class, with stackDepth.`,
      );
    }
    if (error) {
      const hint = /^ParseError|Undefined constant/.test(error)
        ? ' The value is PHP: a string needs quotes, as in "text".'
        : "";
      throw new Failure(`Cannot set ${name}: ${error}.${hint}`);
    }
    // A magic setter may keep the value where no path leads.
    const readBack = await this.read(name, depth, view);
    return typeof readBack === "string" ? value : readBack;
  }

  async #request(): Promise<Entry[]> {
    const { engine } = this.#context;
    const shape = { depth: 2, children: 200, bytes: 1024 };
    await engine.forgetFrame();
    const [server, ...arrays] = await Promise.all(
      ["$_SERVER", ...REQUEST_ARRAYS].map((name) => engine.property(name, "globals", shape)),
    );
    const fields = entriesIn(server).filter(({ name }) => REQUEST_KEYS.test(name));
    const named = (entries: readonly Entry[]): Entry[] =>
      entries.map(({ name, value }) => ({
        name: server?.kind === "array" ? childPath("$_SERVER", server, name) : name,
        value,
      }));
    const isLeading = ({ name }: Entry): boolean => name.startsWith("REQUEST_");
    return [
      ...named(fields.filter(isLeading).sort((a, b) => a.name.localeCompare(b.name))),
      ...REQUEST_ARRAYS.flatMap((name, index) =>
        arrays[index] ? [{ name, value: arrays[index] }] : []
      ),
      ...named(fields.filter((field) => !isLeading(field))),
    ];
  }
}
