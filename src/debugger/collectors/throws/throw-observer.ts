import { type Bytes, toText } from "../../../bytes.ts";
import type { Motion } from "../../../dbgp/engine.ts";
import { FRAMEWORKS } from "../../../frameworks/all.ts";
import type { JobFailure } from "../../../frameworks/framework.ts";
import { insideFramework } from "../../../frameworks/stacks.ts";
import { THROWS } from "../../../php/facts.ts";
import { LOCALS } from "../../../php/snippet.ts";
import {
  catchLine,
  isInFinally,
  returnsFromFinally,
  throwsVariable,
} from "../../../php/source/catch-blocks.ts";
import { FATAL_ERRORS, type Thrown } from "../../../php/thrown.ts";
import { isSamePlace, type Place } from "../../../project/place.ts";
import type { FrameSnapshot, PreviousThrow } from "../../api.ts";
import type { BindingRequest } from "../../session/bindings.ts";
import type { SessionContext } from "../../session/context.ts";
import { snapshotFrame } from "../../session/frame-snapshot.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { readRefusal } from "../refusal.ts";
import { reachedLastHandler, tellingDepth } from "./fate.ts";
import { isSameThrow, type OpenThrow, type ThrowLog } from "./throw-log.ts";

const PROJECT_FRAMES_KEPT = 3;
/** Later throws keep only their nearest project frame. */
const THROWS_KEPT_IN_FULL = 30;
/** `finally` blocks and destructors run between a throw and its catch. */
const MAX_STEPS_TO_CATCH = 40;

const DETAILS = Object.fromEntries(
  FRAMEWORKS.flatMap(({ throws }) => Object.entries(throws?.details ?? {})),
);

const JOB_FAILURES = FRAMEWORKS.flatMap(({ throws }) => throws?.jobFailure ?? []);

interface ChainLink {
  readonly className: Bytes;
  readonly message: Bytes;
  readonly file: Bytes;
  readonly line: number;
  readonly detail: Bytes;
}

/** An exception between its throw and its catch. */
interface Unwinding {
  readonly record: OpenThrow;
  steps: number;
  /** The stack's height in the `finally` or the destructor that runs during the unwinding. */
  height?: number;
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
  #latest: OpenThrow | undefined;
  #unwinding: Unwinding | undefined;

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
    const [[given, ...previous] = []] = await this.#chainsOf(undefined);
    if (!given || !caller) return;
    halt.hasFailedJob = true;
    const known = this.#log.latestLike(given);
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
    const latest = this.#latest;
    if (latest?.caught && isSameThrow(latest.thrown, thrown) && await isThrownAgain(latest, halt)) {
      latest.caught = undefined;
      this.#unwinding = { record: latest, steps: 0 };
      return;
    }
    const callers = this.#log.tellsCallersApart ? await halt.frames() : [];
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

  async #noteFatal(thrown: Thrown, halt: Halt): Promise<void> {
    const chain = parseUncaught(thrown.message);
    const [uncaught] = chain;
    // The text of an anonymous class's exception ends at the NUL in its name.
    const isIt = ({ className, message }: Thrown): boolean =>
      uncaught
        ? className === uncaught.className &&
          (!this.#unwinding?.nested || isSameThrow(uncaught, { className, message }))
        : message === thrown.message || thrown.message === `Uncaught ${className}`;
    const known = [this.#latest, this.#unwinding?.record].find((record) =>
      record && this.#log.isWatching && isIt(record.thrown)
    );
    this.#unwinding = undefined;
    const { record, isKept } = known
      ? { record: known, isKept: false }
      : this.#log.add(uncaught ?? thrown, halt.place, { isFatal: true });
    record.endedTheScript = true;
    record.caught = undefined;
    record.origin = uncaught?.at ?? `${halt.place.shown}:${halt.place.line}`;
    if (chain.length > 1) record.previous = chain.slice(1);
    if (isKept) await takeSnapshots(record, halt);
  }

  async #follow(unwinding: Unwinding, halt: Halt): Promise<void> {
    const [frames, source, own] = await Promise.all([
      halt.frames(),
      halt.source(),
      this.#chainOf(unwinding.record.thrown),
    ]);
    const [frame] = frames;
    // One that escapes a `finally` takes the place of the first, which becomes its previous.
    const nested = unwinding.nested && await this.#chainOf(unwinding.nested.thrown);
    const isReplaced = nested?.slice(1).some((cause) =>
      isSameThrow(cause, unwinding.record.thrown)
    );
    const [record, chain] = isReplaced && unwinding.nested
      ? [unwinding.nested, nested]
      : [unwinding.record, own];
    halt.arrivedBy = record.thrown;
    const isCleaningUp = frames.length > (unwinding.height ?? Infinity) ||
      frame?.name.endsWith("__destruct") ||
      (source && isInFinally(await source.syntax(), halt.place.line));
    const isDropped = !chain && frames.length <= (unwinding.height ?? Infinity) && source &&
      returnsFromFinally(await source.syntax(), halt.place.line);
    if (frame && isDropped) {
      record.caught = { frame, height: frames.length, by: "finally" };
      this.#unwinding = undefined;
      return;
    }
    if (!chain && isCleaningUp) {
      unwinding.height = Math.min(frames.length, unwinding.height ?? Infinity);
      if (++unwinding.steps >= MAX_STEPS_TO_CATCH) this.#unwinding = undefined;
      return;
    }
    this.#unwinding = undefined;
    this.#latest = record;
    if (frame) {
      const tried = record.frames.at(-frames.length);
      const triedLine = tried?.path === frame.path ? tried.line : undefined;
      const line = source ? catchLine(await source.syntax(), frame.line, triedLine) : frame.line;
      const caught = { frame: { ...frame, line }, height: frames.length };
      const by = reachedLastHandler({ caught, frames: record.frames }) ? "handler" : undefined;
      record.caught = { ...caught, by };
    }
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

  async #chainOf(thrown: Thrown): Promise<PreviousThrow[] | undefined> {
    const chains = await this.#chainsOf(thrown.className);
    return chains.find(([head]) => head && isSameThrow(head, thrown));
  }

  /** The exceptions that the top frame's variables hold, each followed by its previous ones. */
  async #chainsOf(wantedClass: string | undefined): Promise<PreviousThrow[][]> {
    const { engine, files } = this.#context;
    const found = await engine.call<ChainLink[][]>(
      THROWS.call("chains", LOCALS, wantedClass, DETAILS),
    );
    return (found ?? []).map((chain) =>
      chain.map(({ className, message, file, line, detail }) => {
        const place = files.placeOf(toText(file), line);
        return {
          detail: toText(detail),
          className: toText(className),
          message: files.showPlacesIn(toText(message)),
          at: describePlace(place),
          place,
        };
      })
    );
  }
}

/** Whether a throw is the exception that was just caught, thrown on by its `catch`. */
async function isThrownAgain({ caught, place }: OpenThrow, halt: Halt): Promise<boolean> {
  const frames = await halt.frames();
  const isFirstPlace = halt.place.path === place.path && halt.place.line === place.line;
  if (frames.at(-(caught?.height ?? 0))?.name !== caught?.frame.name) return false;
  if (!isFirstPlace && frames.length === caught?.height) return true;
  // Xdebug 3.0 names the exception's first place at each throw, and only the stack has this one.
  const source = await halt.source(frames[0]?.path);
  return source !== undefined && throwsVariable(await source.syntax(), frames[0]?.line ?? 0);
}

async function takeSnapshots(record: OpenThrow, halt: Halt): Promise<void> {
  const frames = record.frames = await halt.shownFrames();
  const wanted = record.order > THROWS_KEPT_IN_FULL ? 1 : PROJECT_FRAMES_KEPT;
  const depths: number[] = [];
  for (const [depth, frame] of insideFramework(frames).entries()) {
    if (depths.length > wanted) break;
    if (frame.isProject && !await halt.isBuiltin(frames, depth)) depths.push(depth);
  }
  // A handler that turns a warning into an exception is not at fault, nor a function given a bad argument.
  const { className, message } = record.thrown;
  const blamesCaller = className.endsWith("ErrorException") ||
    (className === "TypeError" && /, called in /.test(message));
  const chosen = depths.slice(blamesCaller && depths[0] === 0 && depths.length > 1 ? 1 : 0).slice(
    0,
    wanted,
  );
  // The throwing frame is kept too, unless this is a late throw that has a project frame.
  const snapshots = new Map<number, FrameSnapshot>();
  record.snapshots = snapshots;
  for (
    const depth of wanted > 1 || chosen.length === 0
      ? new Set([...chosen, tellingDepth(frames), 0])
      : chosen
  ) {
    snapshots.set(depth, await snapshotFrame(halt, depth));
  }
}

/** PHP's "Uncaught" text lists the chain from its root; this gives the outermost first. */
function parseUncaught(message: string): PreviousThrow[] {
  if (!message.startsWith("Uncaught ")) return [];
  return message.slice("Uncaught ".length).split("\n\nNext ").flatMap((part) => {
    const [, className, text = "", at = ""] =
      /^([^\s:]+)(?:: (.*))? in ([^\n]+:\d+)\nStack trace:/s.exec(part) ?? [];
    return className ? [{ className, message: text, at }] : [];
  }).reverse();
}

function describePlace({ shown, line }: Place): string {
  return `${shown}:${line}`;
}
