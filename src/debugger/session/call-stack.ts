import type { Engine } from "../../dbgp/engine.ts";
import type { EngineFrame, EnginePlace } from "../../dbgp/packets.ts";
import { FRAMES } from "../../php/readers.ts";
import { countDelegators } from "./delegators.ts";
import type { SessionFiles } from "./session-files.ts";

/** How to evaluate PHP among one frame's variables. */
export interface FrameAccess {
  /** The depth to give the engine, which may be that of a frame further in. */
  readonly depth: number;
  /** An `eval` within evaluated code is safe here, and has the frame's own `$this`. */
  readonly takesNestedEval: boolean;
  /** The generators above it that wait in a `yield from`. */
  readonly delegators?: number;
  /** Why nothing may be evaluated in it. */
  readonly obstacle?: string;
}

/** `code`, such that the questions that it asks about the stack are about the frame. */
export function inFrame({ delegators }: FrameAccess, code: string): string {
  return delegators
    ? `[${FRAMES.bareCall("skip", delegators)},${code},${FRAMES.bareCall("skip", 0)}][1]`
    : code;
}

export const TOP_FRAME: FrameAccess = { depth: 0, takesNestedEval: true };

/** Xdebug's names for the frames that share the variables of their caller. */
const INCLUDES = new Set(["include", "include_once", "require", "require_once", "eval"]);
const MAGIC_CALLS = new Set(["__call", "__callStatic"]);
/** Fewer frames than this above an overflow leave PHP too little stack for code of ours. */
const FRAMES_OF_HEADROOM = 60;

/** Knows which of a session's frames run PHP code. Evaluating in any other can crash PHP. */
export class CallStack {
  /** Set while the stack may be too deep to read whole. */
  mayBeHuge = false;
  readonly #engine: Engine;
  readonly #files: SessionFiles;
  readonly #known = new Map<string, boolean>();
  /** The depth at which PHP or Xdebug has refused to call deeper. */
  #overflowDepth: number | undefined;

  constructor(engine: Engine, files: SessionFiles) {
    this.#files = files;
    this.#engine = engine;
  }

  async noteOverflow(): Promise<void> {
    this.#overflowDepth = await this.#engine.stackDepth();
  }

  get hasOverflowed(): boolean {
    return this.#overflowDepth !== undefined;
  }

  async isNearOverflow(): Promise<boolean> {
    const limit = this.#overflowDepth;
    if (limit === undefined) return false;
    return await this.#engine.stackDepth() > limit - Math.min(FRAMES_OF_HEADROOM, limit / 4);
  }

  /** False for a built-in, a fiber's start, and a missing method on its way to `__call`. */
  async hasCode(frames: readonly EngineFrame[], depth: number): Promise<boolean> {
    const [frame, caller] = [frames[depth], frames[depth + 1]];
    if (!frame || frame.name.startsWith("{fiber")) return false;
    // A frame with no lines of its own repeats its caller's place. At shutdown it may have no caller.
    if ((caller && !isSameLine(frame, caller)) || INCLUDES.has(frame.name)) return true;
    if (frame.name.includes("{closure") || frame.name === "{main}") return true;
    const name = functionOf(frame);
    if (isTrampoline(frames, depth)) return false;
    const earlier = frames.slice(0, depth)
      .filter((inner, index) => functionOf(inner) === name && !isTrampoline(frames, index)).length;
    const key = [frame.name, caller?.name, frame.uri, frame.line, earlier].join("\0");
    const known = this.#known.get(key) ??
      await this.#engine.call<boolean>(FRAMES.call("hasCode", name, earlier, depth));
    if (known !== undefined) this.#known.set(key, known);
    return known ?? false;
  }

  /** The frame at `depth` must have code. */
  async access(frames: readonly EngineFrame[], depth: number): Promise<FrameAccess> {
    // The engine cannot enter a frame that is calling a built-in. From that built-in's, PHP finds it.
    // An included file has taken over its includer's variables, which only it may now touch.
    let entered = depth;
    let isBehindBuiltin = false;
    for (let inner; (inner = frames[entered - 1]); entered--) {
      if (INCLUDES.has(inner.name)) continue;
      if (await this.hasCode(frames, entered - 1)) break;
      isBehindBuiltin = true;
    }
    const engine = this.#engine;
    const pair = { inner: entered - 1, outer: depth };
    const delegators = await countDelegators(frames, pair, { engine, files: this.#files });
    const obstacle = delegators > 0 && !engine.can.tracesBelowDelegators
      ? "it runs a generator that is in a yield from, where this PHP would crash"
      : undefined;
    // Before PHP 8.1, a frame that calls a handler or a magic method has an empty one above it.
    const isFragile = entered > 0 && /^(7|8\.0)\./.test(engine.info.phpVersion);
    const takesNestedEval = !isBehindBuiltin && !isFragile && delegators === 0;
    return { depth: entered, takesNestedEval, delegators, obstacle };
  }
}

/** A frame's function, without its class or namespace, or the place that Xdebug adds to some. */
function functionOf({ name }: EngineFrame): string {
  return name.replace(/^(call_user_func\w*):\{.*/s, "$1").replace(/.*(\\|::|->)/s, "");
}

function isTrampoline(frames: readonly EngineFrame[], depth: number): boolean {
  const [callee, frame, caller] = [frames[depth - 1], frames[depth], frames[depth + 1]];
  if (!callee || !frame || !caller) return false;
  const ownerOf = (one: EngineFrame): string => one.name.slice(0, -functionOf(one).length);
  return MAGIC_CALLS.has(functionOf(callee)) && ownerOf(callee) === ownerOf(frame) &&
    isSameLine(frame, caller);
}

export function isSameLine(a: EnginePlace, b: EnginePlace): boolean {
  return a.line === b.line && a.uri === b.uri;
}
