import { type Bytes, toText } from "../../../bytes.ts";
import type { Motion } from "../../../dbgp/engine.ts";
import { FRAMEWORKS } from "../../../frameworks/all.ts";
import type { JobFailure } from "../../../frameworks/framework.ts";
import { isAboutToBeWrapped } from "../../../frameworks/stacks.ts";
import { THROWS } from "../../../php/facts.ts";
import {
  catchClause,
  isInFinally,
  mayThrowAgain,
  returnsFromFinally,
  storedOperand,
} from "../../../php/source/catch-blocks.ts";
import { FATAL_ERRORS, type Thrown } from "../../../php/thrown.ts";
import { isSamePlace, type Place } from "../../../project/place.ts";
import type { BindingRequest } from "../../session/bindings.ts";
import type { SessionContext } from "../../session/context.ts";
import { fiberOf } from "../../session/fibers.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { readRefusal } from "../refusal.ts";
import {
  chainsInScope,
  chainsLike,
  describePlace,
  type HeldChain,
  parseUncaught,
  withoutOthers,
} from "./chains.ts";
import { reachedLastHandler } from "./fate.ts";
import { takeSnapshots } from "./take-snapshots.ts";
import { isSameThrow, type OpenThrow, type ThrowLog } from "./throw-log.ts";

/** `finally` blocks and destructors run between a throw and its catch. */
const MAX_STEPS_TO_CATCH = 40;

const JOB_FAILURES = FRAMEWORKS.flatMap(({ throws }) => throws?.jobFailure ?? []);

/** An exception between its throw and its catch. */
interface Unwinding {
  readonly record: OpenThrow;
  steps: number;
  /** A `catch` threw it on, and its variable still holds it in the `finally` that follows. */
  readonly isThrownAgain?: boolean;
  /** The stack's height in the `finally` or the destructor that runs during the unwinding. */
  height?: number;
  /** The fiber in which that runs. */
  fiber?: string;
  /** An exception that this `finally` or destructor threw. */
  nested?: OpenThrow;
}

/**
 * Takes a snapshot at each throw, since the stack is gone by the time that we know which one
 * mattered. It then steps to the catch: how far an exception got is the best sign of that.
 */
export class ThrowObserver implements SessionObserver {
  readonly #log: ThrowLog;
  readonly #context: SessionContext;
  /** The id that each exception had when it was caught. */
  readonly #objectIds = new WeakMap<OpenThrow, number>();
  #latest: OpenThrow | undefined;
  #unwinding: Unwinding | undefined;
  /** The latest exception whose fiber was suspended while it unwound. */
  #suspended: OpenThrow | undefined;

  constructor(log: ThrowLog, context: SessionContext) {
    this.#log = log;
    this.#context = context;
  }

  bindings(): BindingRequest[] {
    const names = this.#log.isWatching ? ["Exception", "Error", ...FATAL_ERRORS] : FATAL_ERRORS;
    return [
      ...names.map((name) => ({ type: "exception", name } as const)),
      ...JOB_FAILURES.map(({ receiver }) => ({ type: "call", name: receiver } as const)),
    ];
  }

  motion(): Promise<Motion | undefined> {
    return Promise.resolve(
      this.#unwinding && (this.#unwinding.steps === 0 ? "step_into" : "step_over"),
    );
  }

  async onHalt(halt: Halt): Promise<void> {
    const { thrown } = halt;
    if (thrown && halt.isDying) await this.#noteFatal(thrown, halt);
    else if (thrown && halt.kind === "throw") await this.#noteThrow(thrown, halt);
    else if (this.#unwinding && halt.kind === "statement") {
      await this.#follow(this.#unwinding, halt);
    }
    const failure = JOB_FAILURES.find(({ receiver }) => receiver === halt.hit?.name);
    if (failure && halt.hit?.type === "call") await this.#noteJobFailure(halt, failure);
  }

  async #noteJobFailure(halt: Halt, { method }: JobFailure): Promise<void> {
    const caller = (await halt.frames()).slice(1).find((frame) =>
      frame.isProject || !frame.name.endsWith(`->${method}`)
    );
    const by = caller?.isProject ? caller : undefined;
    const [held] = await chainsInScope(undefined, this.#context);
    const [given, ...previous] = held?.links ?? [];
    if (!given || !caller) return;
    halt.hasFailedJob = true;
    const known = this.#log.allLike(given).at(-1);
    if (known && (!by || known === this.#latest)) known.failedJob = { by };
    else {
      const { className, message } = given;
      const { record, isKept } = this.#log.add({ className, message }, caller, {});
      Object.assign(record, { failedJob: { by }, previous });
      if (isKept) await takeSnapshots(record, halt);
      // The top frame is the receiver's, which threw nothing.
      record.snapshots = new Map([...record.snapshots].filter(([depth]) => depth > 0));
    }
  }

  async #noteThrow(thrown: Thrown, halt: Halt): Promise<void> {
    const earlier = await this.#thrownAgain(thrown, halt);
    if (earlier) {
      earlier.caught = undefined;
      this.#latest = earlier;
      this.#unwinding = { record: earlier, steps: 0, isThrownAgain: true };
      return;
    }
    const callers = this.#log.tellsCallersApart ? await halt.frames() : [];
    if (isAboutToBeWrapped(thrown, callers)) return;
    const { record, isKept } = this.#log.add(thrown, halt.place, { callers });
    this.#latest = record;
    if (isKept) {
      await takeSnapshots(record, halt);
      record.refusal = await readRefusal(record.frames[0]?.name ?? "", this.#context);
      record.test = await this.#finishedTest(record);
    }
    // Cleaning up after one exception, PHP has met another. Usually that is caught on the spot.
    if (this.#unwinding?.height !== undefined) this.#unwinding.nested = record;
    else this.#unwinding = isKept ? { record, steps: 0 } : undefined;
  }

  /** The exception that was just caught, or an earlier one like it, if this throws it on. */
  async #thrownAgain(thrown: Thrown, halt: Halt): Promise<OpenThrow | undefined> {
    const [latest, suspended] = [this.#latest, this.#suspended];
    if (suspended && isSameThrow(suspended.thrown, thrown)) {
      this.#suspended = undefined;
      if (fiberOf(await halt.frames()) !== fiberOf(suspended.frames)) return suspended;
    }
    if (!latest || !isSameThrow(latest.thrown, thrown)) return undefined;
    if (!latest.caught) return await this.#hasLeftFiber(latest, halt) ? latest : undefined;
    const { height, frame } = latest.caught;
    const frames = await halt.frames();
    if (frames.at(-height)?.name !== frame.name) return undefined;
    // Xdebug 3.0 names the exception's first place at each throw, and only the stack has this one.
    const source = await halt.source(frames[0]?.path);
    const [syntax, line] = [await source?.syntax(), frames[0]?.line ?? 0];
    const operand = syntax && storedOperand(syntax, line);
    const isInCatcher = frames.length === height && !isSamePlace(halt.place, latest.place) &&
      (!syntax?.isComplete || mayThrowAgain(syntax, line));
    if (!operand && !isInCatcher) return undefined;
    const alike = this.#log.allLike(thrown);
    if (!operand || alike.length < 2) return latest;
    const held = (await chainsInScope(thrown.className, this.#context))
      .find(({ variable }) => variable === operand.variable);
    return held && alike.findLast((record) => this.#objectIds.get(record) === held.objectId);
  }

  /** PHP throws what a fiber did not catch once more, in the code that started or resumed it. */
  async #hasLeftFiber(record: OpenThrow, halt: Halt): Promise<boolean> {
    const fiber = this.#unwinding?.record === record ? fiberOf(record.frames) : "";
    return fiber !== "" && fiber !== fiberOf(await halt.frames());
  }

  async #noteFatal(thrown: Thrown, halt: Halt): Promise<void> {
    const chain = parseUncaught(thrown.message);
    const [uncaught] = chain;
    // The text of an anonymous class's exception ends at the NUL in its name.
    const isIt = ({ className, message }: Thrown): boolean =>
      uncaught
        ? className === uncaught.className &&
          (!this.#unwinding?.nested || isSameThrow(uncaught, { className, message }))
        : message === thrown.message || thrown.message === `Uncaught ${className}`;
    // An exception that escapes a `finally` has the first as its previous. Without one, it was caught there.
    const candidates = this.#unwinding?.nested && chain.length === 1
      ? [this.#unwinding.record, this.#latest]
      : [this.#latest, this.#unwinding?.record];
    const known = candidates.find((record) =>
      record && this.#log.isWatching && isIt(record.thrown)
    );
    this.#unwinding = undefined;
    const { record, isKept } = known
      ? { record: known, isKept: false }
      : this.#log.add(uncaught ?? thrown, halt.place, { isFatal: true });
    record.endedTheScript = true;
    record.caught = undefined;
    record.origin = uncaught?.at ?? describePlace(halt.place);
    if (chain.length > 1) record.previous = chain.slice(1);
    if (isKept) await takeSnapshots(record, halt);
  }

  async #follow(unwinding: Unwinding, halt: Halt): Promise<void> {
    const [frames, source, ownChains] = await Promise.all([
      halt.frames(),
      halt.source(),
      chainsLike(unwinding.record.thrown, this.#context),
    ]);
    const [frame] = frames;
    if (unwinding.fiber && unwinding.fiber !== fiberOf(frames) && ownChains.length === 0) {
      [this.#suspended, this.#unwinding] = [unwinding.record, undefined];
      return;
    }
    // One that escapes a `finally` takes the place of the first, which becomes its previous.
    const nested = unwinding.nested ? await chainsLike(unwinding.nested.thrown, this.#context) : [];
    const isReplaced = nested[0]?.links.slice(1).some((cause) =>
      isSameThrow(cause, unwinding.record.thrown)
    );
    const [record, chains] = isReplaced && unwinding.nested
      ? [unwinding.nested, nested]
      : [unwinding.record, ownChains];
    const isFinally = source && isInFinally(await source.syntax(), halt.place.line);
    const isHeld = !(isFinally && unwinding.isThrownAgain) &&
      withoutOthers(chains, record, this.#log.allLike(record.thrown)).length > 0;
    halt.arrivedBy = record.thrown;
    const isCleaningUp = frames.length > (unwinding.height ?? Infinity) ||
      frame?.name.endsWith("__destruct") || isFinally;
    const isDropped = !isHeld && frames.length <= (unwinding.height ?? Infinity) && source &&
      returnsFromFinally(await source.syntax(), halt.place.line);
    if (frame && isDropped) {
      record.caught = { frame, height: frames.length, by: "finally" };
      this.#unwinding = undefined;
      return;
    }
    if (!isHeld && isCleaningUp) {
      unwinding.height = Math.min(frames.length, unwinding.height ?? Infinity);
      unwinding.fiber ??= fiberOf(frames);
      if (++unwinding.steps >= MAX_STEPS_TO_CATCH) this.#unwinding = undefined;
      return;
    }
    this.#unwinding = undefined;
    this.#latest = record;
    await this.#noteCatch(record, chains, halt);
  }

  /** `chains` begin with the exceptions like it that the catching frame holds. */
  async #noteCatch(record: OpenThrow, chains: readonly HeldChain[], halt: Halt): Promise<void> {
    const [frames, source] = await Promise.all([halt.frames(), halt.source()]);
    const [frame] = frames;
    const tried = record.frames.at(-frames.length);
    const triedLine = tried?.path === frame?.path ? tried?.line : undefined;
    const clause = frame && source && catchClause(await source.syntax(), frame.line, triedLine);
    if (frame) {
      const caught = {
        frame: { ...frame, line: clause?.line ?? frame.line },
        height: frames.length,
      };
      const by = reachedLastHandler({ caught, frames: record.frames }) ? "handler" : undefined;
      record.caught = { ...caught, by };
    }
    const held = chains.find(({ variable }) => variable === clause?.variable);
    if (held) this.#objectIds.set(record, held.objectId);
    const chain = (held ?? chains[0])?.links;
    record.origin = chain?.[0]?.at;
    const named = chain?.[0]?.place;
    record.isMadeElsewhere = named?.isProject && !record.place.isProject &&
      record.frames.every((frame) => !isSamePlace(frame, named));
    if (named && record.isMadeElsewhere) {
      record.originText = (await halt.source(named.path))?.line(named.line);
    }
    record.detail ||= chain?.[0]?.detail;
    if (chain) record.previous = chain.slice(1);
  }

  async #finishedTest({ thrown, frames }: OpenThrow): Promise<Place | undefined> {
    if (!thrown.className.startsWith("PHPUnit\\") || frames.some(({ isProject }) => isProject)) {
      return undefined;
    }
    const { engine, files } = this.#context;
    const found = await engine.call<[Bytes, number]>(THROWS.call("runningTest"));
    const place = found && files.placeOf(toText(found[0]), found[1]);
    return place?.isProject ? place : undefined;
  }
}
