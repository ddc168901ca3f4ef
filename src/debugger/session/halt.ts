import { type Bytes, toText } from "../../bytes.ts";
import type { EngineBreak } from "../../dbgp/packets.ts";
import type { SourceText } from "../../php/source/source-text.ts";
import { isFatal, MILD_ERRORS, type Thrown } from "../../php/thrown.ts";
import { type Entry, entryNamed } from "../../php/value.ts";
import type { ResolvedFunction } from "../../project/functions/functions.ts";
import { compiledPlace, type Frame, isSamePlace, type Place } from "../../project/place.ts";
import type { Returned } from "../api.ts";
import type { SessionContext } from "./context.ts";
import { withoutSensitiveArguments } from "./secrets.ts";
import { ownVariables, twigSource, twigVariables } from "./template-variables.ts";
import { FIRST_SHAPE, readVariables, scopeSource } from "./values/deepen.ts";
import { Evaluator } from "./values/evaluator.ts";

/** Runaway recursion can leave a million frames at a fatal error. */
const MAX_FRAMES_AT_FATAL = 200;

/** Tells `PDO->query` under `Repository->query` from recursion over objects of several classes. */
const BUILTIN_CLASS =
  /^(PDO|mysqli|SQLite3|Redis|Memcache|Spl|Array|Date|DOM|Reflection|Soap|Zip|Imagick|XML|Intl)\w*(::|->)/;

function shortName(name: string): string {
  return name.replace(/.*(\\|::|->)/, "");
}

export type HaltKind =
  /** Before a statement runs. */
  | "statement"
  /** As a built-in function is called. */
  | "builtin"
  | "return"
  | "throw"
  /** At a PHP error, fatal or not. */
  | "error";

/** One halt of the engine. Each thing about it is read when first needed, and only once. */
export class Halt {
  readonly thrown: Thrown | undefined;
  /** The engine's name for the function that is entered or left, if we asked to stop there. */
  readonly hit: { type: string; name: string } | undefined;
  /** The exception that brought PHP to this statement, in a `catch` or a `finally`. */
  arrivedBy: Thrown | undefined;
  /** A statement of a compiled template that begins none of the template's lines. */
  isWithinTemplateLine = false;
  #kind: HaltKind;
  #place: Place;
  readonly #context: SessionContext;
  readonly #engineBreak: EngineBreak;
  /** Frames on top of the engine's stack that have no variables to show. */
  #hidden = 0;
  #stack: Promise<Frame[]> | undefined;
  readonly #variables = new Map<number, Promise<Entry[]>>();

  static async of(
    engineBreak: EngineBreak,
    hit: Halt["hit"],
    context: SessionContext,
  ): Promise<Halt> {
    const mayEvaluate = !engineBreak.thrown || !isFatal(engineBreak.thrown);
    await context.files.learnTemplates([engineBreak], { mayEvaluate });
    const halt = new Halt(engineBreak, hit, context);
    if (hit || halt.kind === "return") await halt.frames();
    return halt;
  }

  private constructor(engineBreak: EngineBreak, hit: Halt["hit"], context: SessionContext) {
    const { thrown } = engineBreak;
    this.#context = context;
    this.#engineBreak = engineBreak;
    this.#place = context.files.place(engineBreak);
    this.hit = hit;
    this.thrown = thrown &&
      { ...thrown, message: context.files.showPlacesIn(thrown.message) };
    if (thrown) {
      this.#kind = isFatal(thrown) || MILD_ERRORS.includes(thrown.className) ? "error" : "throw";
    } else this.#kind = engineBreak.returned || hit?.type === "return" ? "return" : "statement";
  }

  get kind(): HaltKind {
    return this.#kind;
  }

  get place(): Place {
    return this.#place;
  }

  /** Why code about a returning function's variables cannot be evaluated here, if it cannot. */
  get lostFrame(): string | undefined {
    const isLost = this.kind === "return" && !this.#context.engine.can.keepsFrameAtReturn;
    return isLost
      ? "Error: before Xdebug 3.3 a function's variables are gone at its return; use its return line"
      : undefined;
  }

  /** After a fatal error PHP is in no sound state, so we evaluate only what we must. */
  get isDying(): boolean {
    return this.thrown !== undefined && isFatal(this.thrown);
  }

  /** Innermost first. Empty once an uncaught exception has unwound the stack. */
  async frames(): Promise<readonly Frame[]> {
    const stack = await this.#engineStack();
    return this.#hidden === 0 ? stack : stack.slice(this.#hidden);
  }

  /** As the engine counts it when it steps. */
  async depth(): Promise<number> {
    return (await this.#engineStack()).length;
  }

  source(path: string = this.place.path): Promise<SourceText | undefined> {
    return this.#context.files.source(path, { mayEvaluate: !this.isDying });
  }

  variables(depth = 0): Promise<Entry[]> {
    let variables = this.#variables.get(depth);
    if (!variables) this.#variables.set(depth, variables = this.#shownVariables(depth));
    return variables;
  }

  /** Evaluated code may have changed them. */
  forgetVariables(): void {
    this.#variables.clear();
  }

  async evaluator(depth = 0): Promise<Evaluator> {
    const { engine } = this.#context;
    if (depth === 0 && this.kind === "statement") return new Evaluator(engine, "statement");
    const stack = await this.#engineStack();
    if (stack.length === 0) return new Evaluator(engine, "globals");
    // The engine cannot enter a frame that is calling a built-in. From that built-in's, PHP finds it.
    const own = depth + this.#hidden;
    let entered = own;
    while (entered > 0 && await this.isBuiltin(stack, entered - 1)) entered--;
    const called = entered < own ? stack[own - 1]?.name : undefined;
    const isMethod = stack.slice(entered, own).some(({ name }) => /::|->/.test(name));
    return new Evaluator(
      engine,
      entered,
      called ? { name: shortName(called), isMethod } : undefined,
    );
  }

  async returned(): Promise<Returned | undefined> {
    if (this.kind !== "return") return undefined;
    const { engine } = this.#context;
    const name = (await this.#engineStack())[0]?.name ?? "";
    if (!this.#engineBreak.returned) return { name, value: undefined };
    // Read again, because the halt's own copy has whatever depth and precision were in force.
    engine.setFeature("breakpoint_include_return_value", 1);
    const [exact] = await engine.variables(0, FIRST_SHAPE) ?? [];
    return {
      name,
      value: exact?.name === "$__RETURN_VALUE" ? exact.value : this.#engineBreak.returned,
    };
  }

  /** Whether this is the entry to, or the return from, the function that the user meant. */
  async isHitOf(
    { engineNames, declarations }: ResolvedFunction,
    type: "call" | "return",
  ): Promise<boolean> {
    if (this.hit?.type !== type || !engineNames.includes(this.hit.name)) return false;
    // The engine goes by the runtime class, so it also stops in a subclass's own version.
    const [top] = await this.#engineStack();
    const file = top && this.#context.files.paths.toHost(top.path);
    if (declarations.length === 0 || this.#hidden > 0 || !top || file === undefined) return true;
    return declarations.some(({ hostFile, line, endLine }) =>
      this.#context.files.isSameHostFile(hostFile, top.path) && line <= top.line &&
      top.line <= endLine
    );
  }

  /** A built-in function has no lines or variables of its own: its frame repeats its caller's place. */
  async isBuiltin(frames: readonly Frame[], depth: number): Promise<boolean> {
    const [frame, caller] = [frames[depth], frames[depth + 1]];
    if (!frame || !caller || frame.name.includes("{")) return false;
    if (!isSamePlace(compiledPlace(frame), compiledPlace(caller))) return false;
    const name = shortName(frame.name);
    if (name === shortName(caller.name)) {
      return frame.name !== caller.name && BUILTIN_CLASS.test(frame.name);
    }
    return !(await this.source(frame.path))?.line(frame.line).includes(`function ${name}`);
  }

  async #hideBodilessFrame(stack: readonly Frame[]): Promise<void> {
    if (stack.length > 1 && (this.lostFrame || await this.isBuiltin(stack, 0))) {
      this.#hidden = 1;
      if (this.kind === "statement") this.#kind = "builtin";
    }
    if (this.kind === "return") this.#place = stack[this.#hidden] ?? this.#place;
  }

  #engineStack(): Promise<Frame[]> {
    return this.#stack ??= this.#readStack();
  }

  async #readStack(): Promise<Frame[]> {
    const { engine, files } = this.#context;
    const isHuge = this.isDying && await engine.stackDepth() > MAX_FRAMES_AT_FATAL;
    const depths = isHuge
      ? Array.from({ length: MAX_FRAMES_AT_FATAL }, (_, depth) => depth)
      : [undefined];
    const frames = await Promise.all(depths.map((depth) => engine.stack(depth)));
    await files.learnTemplates(frames.flat(), { mayEvaluate: !this.isDying });
    const stack = frames.flat().map((frame) => files.frame(frame));
    if (this.kind !== "statement" || this.hit) await this.#hideBodilessFrame(stack);
    return stack;
  }

  async #shownVariables(depth: number): Promise<Entry[]> {
    const variables = await this.#readVariables(depth);
    const place = (depth > 0 && (await this.frames())[depth]) || this.place;
    const language = this.#context.files.templates.languageAt(place);
    if (language) return ownVariables(variables, language);
    const { path, line } = place;
    const at = { source: await this.source(path), line };
    return await withoutSensitiveArguments(variables, at, this.#context.secrets);
  }

  async #readVariables(depth: number): Promise<Entry[]> {
    const { engine, files } = this.#context;
    // Asking for the variables of an empty stack crashes PHP on Xdebug 3.5.
    const place = depth === 0 && !this.thrown ? this.place : (await this.frames())[depth];
    if (!place || (depth > 0 && await this.isBuiltin(await this.frames(), depth))) return [];
    const source = await this.source(place.path);
    const nearby = source?.range(place.line - 1, place.line + 1).map(({ text }) => text).join() ??
      "";
    // With this feature on, the return value would be the only variable.
    if (this.kind === "return") engine.setFeature("breakpoint_include_return_value", 0);
    const isWanted = (name: Bytes): boolean => nearby.includes(toText(name));
    const isWorthWidening = (name: Bytes): boolean =>
      !this.#context.isRecording ||
      new RegExp(`${RegExp.escape(toText(name))}(->\\w+)*\\[[^\\]][^=;]*\\]\\s*[-+*.?]*=(?![=>])`)
        .test(nearby.slice(0, 2000));
    if (files.templates.languageAt(place) === "twig") {
      return await this.#readTwigVariables(depth, (name) => isWanted(name.slice(1)));
    }
    const variables = await readVariables(
      scopeSource(engine, depth + this.#hidden),
      isWanted,
      isWorthWidening,
    );
    // The engine reports them all as unset in a frame that is calling a built-in, or a handler on PHP 7.
    const isSuspect = (depth > 0 || this.kind !== "statement") &&
      variables.every(({ name, value }) => value.kind === "unset" || !/^\$(?!this$)/.test(name));
    if (!isSuspect) return variables;
    const evaluated = await (await this.evaluator(depth)).variables(isWanted);
    return [...evaluated, ...variables.filter(({ name }) => !entryNamed(evaluated, name))];
  }

  async #readTwigVariables(depth: number, isWanted: (name: Bytes) => boolean): Promise<Entry[]> {
    const source = twigSource(this.#context.engine, depth + this.#hidden);
    const variables = await readVariables(source, isWanted);
    if (variables.length > 0) return variables;
    // The closure that throws for a missing variable has no context, but its caller has.
    const [frame, caller] = (await this.frames()).slice(depth);
    if (frame?.name.includes("{closure") && caller?.compiled) return this.variables(depth + 1);
    const evaluated = await (await this.evaluator(depth)).variables((name) => name === "$context");
    return twigVariables(evaluated);
  }
}
