import { type Bytes, toText } from "../../bytes.ts";
import { type EngineBreak, type EngineFrame, isOutsideCode } from "../../dbgp/packets.ts";
import { Failure } from "../../failure.ts";
import { CALLED_CLASS, FRAMES } from "../../php/readers.ts";
import type { SourceText } from "../../php/source/source-text.ts";
import { isFatal, isPhpError, isStackOverflow, type Thrown } from "../../php/thrown.ts";
import { type Entry, holdsReactingObject } from "../../php/value.ts";
import type { ResolvedFunction } from "../../project/functions/functions.ts";
import { type Frame, type Place } from "../../project/place.ts";
import type { Returned } from "../api.ts";
import { type FrameAccess, isSameLine, TOP_FRAME } from "./call-stack.ts";
import type { SessionContext } from "./context.ts";
import { withDispatches } from "./dispatch.ts";
import { withoutSensitiveArguments } from "./secrets.ts";
import { ownVariables } from "./template-variables.ts";
import type { VariablesInUse } from "./values/reader.ts";

/** Runaway recursion can leave a million frames at a fatal error. */
const MAX_FRAMES_AT_FATAL = 200;
/** Xdebug 3.2 may crash on a return value that is missing below a built-in, as a generator's is. These always get one. */
const TAKES_VALUE = /^(array_|u[ak]?sort|preg_replace_callback|call_user_func|Closure|Reflection)/;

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
  hit: { type: string; name: string } | undefined;
  /** The exception that brought PHP to this statement, in a `catch` or a `finally`. */
  arrivedBy: Thrown | undefined;
  /** A queue has just given a job up. */
  hasFailedJob = false;
  /** A statement of a compiled template that begins none of the template's lines. */
  isWithinTemplateLine = false;
  #kind: HaltKind;
  #place: Place;
  readonly #context: SessionContext;
  readonly #engineBreak: EngineBreak;
  /** Frames on top of the engine's stack that have no variables to show. */
  #hidden = 0;
  #obstacle: string | undefined;
  #isSourceEdited: boolean | undefined;
  #unnamedStack: Promise<EngineFrame[]> | undefined;
  #stack: Promise<Frame[]> | undefined;
  readonly #variables = new Map<number, Promise<Entry[]>>();

  static async of(
    engineBreak: EngineBreak,
    hit: Halt["hit"],
    context: SessionContext,
  ): Promise<Halt> {
    const { thrown } = engineBreak;
    const mayEvaluate = !thrown || !(isPhpError(thrown) || isStackOverflow(thrown));
    await context.files.learnTemplates([engineBreak], { mayEvaluate });
    const halt = new Halt(engineBreak, hit, context);
    if (isOutsideCode(engineBreak)) halt.#obstacle = "no PHP code is running";
    else if (halt.thrown || context.callStack.hasOverflowed) await halt.#findObstacle();
    if (hit || halt.kind === "return") await halt.frames();
    return halt;
  }

  private constructor(engineBreak: EngineBreak, hit: Halt["hit"], context: SessionContext) {
    const { thrown } = engineBreak;
    this.#context = context;
    this.#engineBreak = engineBreak;
    this.#place = context.files.place(engineBreak);
    this.hit = thrown ? undefined : hit;
    this.thrown = thrown &&
      { ...thrown, message: context.files.showPlacesIn(thrown.message) };
    if (thrown) {
      this.#kind = isPhpError(thrown) ? "error" : "throw";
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

  /** Why no PHP at all can be evaluated here, not even ours that reads variables. */
  get obstacle(): string | undefined {
    return this.#obstacle;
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

  /** As `frames`, with the hooks and events that they fire. */
  async shownFrames(): Promise<readonly Frame[]> {
    const frames = await this.frames();
    return this.isDying ? frames : await withDispatches(frames, this.#context.engine);
  }

  /** As the engine counts it when it steps. */
  async depth(): Promise<number> {
    return (await this.#engineStack()).length;
  }

  source(path: string = this.place.path): Promise<SourceText | undefined> {
    return this.#context.files.source(path, { mayEvaluate: !this.isDying && !this.#obstacle });
  }

  isSourceEdited(): boolean {
    return this.#isSourceEdited ??= this.#context.files.isEdited(this.place.path);
  }

  variables(depth = 0): Promise<Entry[]> {
    let variables = this.#variables.get(depth);
    if (!variables) this.#variables.set(depth, variables = this.#shownVariables(depth));
    return variables;
  }

  /** Evaluated code may have changed them. */
  forgetVariables(): void {
    this.#variables.clear();
    this.#isSourceEdited = undefined;
  }

  /** How to evaluate in a frame. A built-in's frame has no variables, and stands for its caller's. */
  async access(depth = 0): Promise<FrameAccess> {
    if (depth === 0 && this.kind === "statement") return TOP_FRAME;
    const stack = await this.#engineStack();
    let own = depth + this.#hidden;
    while (own < stack.length && await this.isBuiltin(stack, own)) own++;
    if (own < stack.length) {
      return await this.#context.callStack.access(await this.#engineFrames(), own);
    }
    if (stack.length === 0) return TOP_FRAME;
    throw new Failure(
      `Frame ${depth} runs no PHP code, so it has no variables. stack lists the others.`,
    );
  }

  async returned(): Promise<Returned | undefined> {
    if (this.kind !== "return") return undefined;
    const stack = await this.#engineStack();
    const [name = "", caller = ""] = stack.map((frame) => frame.name);
    const isUnsafe = this.#hidden > 0 && !TAKES_VALUE.test(caller) &&
      await this.isBuiltin(stack, 1);
    const returned = isUnsafe ? { name, value: undefined } : await this.#context.returns.read(name);
    return { ...returned, isInCaller: this.#hidden > 0 };
  }

  /** The name by which a breakpoint knows the innermost function that has code. */
  async breakpointName(): Promise<string | undefined> {
    await this.frames();
    const name = (await this.#engineFrames())[this.#hidden]?.name;
    const [, method] = name?.split("->") ?? [];
    if (!method || name?.startsWith("{")) return name?.replace("->", "::");
    // Breakpoints go by the object's class, and from Xdebug 3.3 frames go by the method's.
    const owner = await this.#context.engine.call<Bytes>(FRAMES.call("objectClass"));
    return owner && `${toText(owner)}::${method}`;
  }

  /** Whether this is the entry to, or the return from, the function that the user meant. */
  async isHitOf(
    { engineNames, declarations, calledClass }: ResolvedFunction,
    type: "call" | "return",
  ): Promise<boolean> {
    if (this.hit?.type !== type || !engineNames.includes(this.hit.name)) return false;
    if (calledClass && !this.lostFrame) {
      const call = FRAMES.call("isKindOf", CALLED_CLASS, calledClass);
      if (await this.#context.engine.call<boolean>(call) === false) return false;
    }
    // The engine goes by the runtime class, so it also stops in a subclass's own version.
    const [top] = await this.#engineStack();
    const file = top && this.#context.files.paths.toHost(top.path);
    if (declarations.length === 0 || this.#hidden > 0 || !top || file === undefined) return true;
    return declarations.some(({ hostFile, line, endLine }) =>
      this.#context.files.isSameHostFile(hostFile, top.path) && line <= top.line &&
      top.line <= endLine
    );
  }

  /** Whether a frame has no code or variables of its own, as a built-in function's. */
  async isBuiltin(frames: readonly Frame[], depth: number): Promise<boolean> {
    // `frames` may lack the hidden ones, which PHP's own list of calls has.
    const stack = await this.#engineFrames();
    const isGone = this.lostFrame !== undefined;
    const own = depth + stack.length - frames.length - Number(isGone);
    return own >= 0 && !await this.#context.callStack.hasCode(isGone ? stack.slice(1) : stack, own);
  }

  async #findObstacle(): Promise<void> {
    const { engine, callStack } = this.#context;
    if (this.thrown && isStackOverflow(this.thrown)) await callStack.noteOverflow();
    if (await callStack.isNearOverflow()) this.#obstacle = "PHP's stack is full";
    else if (this.kind === "error") {
      // An error names another place than the running one while PHP compiles, and the compiler
      // cannot be entered twice.
      const [top] = await this.#engineFrames();
      // Memory may run out as a call begins, when the two disagree about the line alone.
      const isRunning = !top ||
        (this.isDying ? top.uri === this.#engineBreak.uri : isSameLine(top, this.#engineBreak));
      if (!isRunning) this.#obstacle = "PHP is compiling a file";
    }
    if (this.#obstacle) engine.suspendEvaluation();
  }

  async #hideBodilessFrame(stack: readonly Frame[]): Promise<void> {
    if (stack.length > 1 && (this.lostFrame || await this.isBuiltin(stack, 0))) {
      this.#hidden = 1;
      if (this.kind === "statement") this.#kind = "builtin";
    }
    if (this.kind === "return") this.#place = stack[this.#hidden] ?? this.#place;
  }

  #engineStack(): Promise<Frame[]> {
    return this.#stack ??= this.#engineFrames().then(async (engineFrames) => {
      const { files } = this.#context;
      await files.learnTemplates(engineFrames, { mayEvaluate: !this.isDying && !this.#obstacle });
      const stack = engineFrames.map((frame) => files.frame(frame));
      if (this.kind !== "statement" || this.hit) await this.#hideBodilessFrame(stack);
      return stack;
    });
  }

  #engineFrames(): Promise<EngineFrame[]> {
    return this.#unnamedStack ??= this.#readStack();
  }

  async #readStack(): Promise<EngineFrame[]> {
    const { engine, callStack } = this.#context;
    const isAtRisk = this.isDying || (this.thrown && callStack.hasOverflowed) ||
      callStack.mayBeHuge;
    const isHuge = isAtRisk && await engine.stackDepth() > MAX_FRAMES_AT_FATAL;
    const depths = isHuge
      ? Array.from({ length: MAX_FRAMES_AT_FATAL }, (_, depth) => depth)
      : [undefined];
    const frames = await Promise.all(depths.map((depth) => engine.stack(depth)));
    return frames.flat();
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
    if (this.#obstacle) return [];
    const { returns, files, values, isRecording } = this.#context;
    const isPlain = depth === 0 && this.kind === "statement";
    const frames = isPlain ? [] : await this.frames();
    const place = isPlain ? this.place : frames[depth];
    if (!place || (!isPlain && await this.isBuiltin(frames, depth))) return [];
    const source = await this.source(place.path);
    const isTwig = files.templates.languageAt(place) === "twig";
    // The lines that a report shows come first, and so does the rest of a statement that is stepped.
    const shown = source?.range(place.line - 1, place.line + 1).map(({ text }) => text).join()
      .slice(0, 2000) ?? "";
    const words = shown.match(isTwig ? /\w+/g : /(?<=\$)[\w\u0080-\uffff]+/g) ?? [];
    const use = isPlain && !place.compiled
      ? (await source?.flow())?.useAround(place.line)
      : undefined;
    const inUse: VariablesInUse = {
      wanted: new Set([...words.map((word) => `$${word}`), ...use?.named ?? []]),
      isWorthWidening: (name) => !isRecording || use?.writtenByKey.has(name) === true,
    };
    const variables = await values.frame(await this.access(depth), inUse, { isTwig }) ?? [];
    if (variables.some(({ value }) => holdsReactingObject(value))) {
      returns.noteReacting("a lazy or SimpleXML object");
    }
    if (!isTwig || variables.length > 0) return variables;
    // The closure that throws for a missing variable has no context, but its caller has.
    const [frame, caller] = (await this.frames()).slice(depth);
    return frame?.name.includes("{closure") && caller?.compiled ? this.variables(depth + 1) : [];
  }
}
