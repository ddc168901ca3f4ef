import { FRAMEWORKS } from "../../../frameworks/all.ts";
import { catchesByRoutine, isExpected, isFunction, isHandler } from "../../../frameworks/stacks.ts";
import type { Frame } from "../../../project/place.ts";
import type { ThrowRecord } from "../../api.ts";

/** What the way from a throw to its catch says about it. */

const KNOWN = FRAMEWORKS.flatMap(({ throws }) => throws ?? []);
const TELLING = KNOWN.flatMap(({ telling = [] }) => telling);
const HELPERS = KNOWN.flatMap(({ helpers = [] }) => helpers);
const SWALLOWERS = KNOWN.flatMap(({ swallowers = [] }) => swallowers);
const AFTER_RESPONSE = KNOWN.flatMap(({ afterResponse = [] }) => afterResponse);

/** Nothing caught it, and PHP called the function that was given to `set_exception_handler`. */
export function reachedLastHandler(
  { caught, frames }: Pick<ThrowRecord, "caught" | "frames">,
): boolean {
  // What leaves a fiber may be caught at the top level, which is not on the fiber's stack.
  return caught?.height === 1 && ![frames.at(-1)?.name, "{main}"].includes(caught.frame.name);
}

/** The frames that it ended, innermost first. */
export function unwoundBy(record: ThrowRecord): readonly Frame[] {
  const { frames, caught, endedTheScript } = record;
  if (endedTheScript || reachedLastHandler(record)) return frames;
  return caught ? frames.slice(0, Math.max(0, frames.length - caught.height)) : [];
}

export function leftProjectCode(record: ThrowRecord): boolean {
  return unwoundBy(record).some(({ isProject }) => isProject);
}

/** It got as far as the code that turns an exception into a response, an exit code or a test's result. */
export function reachedHandler(record: ThrowRecord): boolean {
  const frame = record.caught?.frame;
  return reachedLastHandler(record) || (frame !== undefined && isHandler(frame));
}

/** A vendor helper that a project function had called took it, as `rescue()` does, and that function went on. */
export function isRescued(record: ThrowRecord): boolean {
  const { frames, caught } = record;
  if (!caught || caught.frame.isProject || caught.height < 3 || reachedHandler(record)) {
    return false;
  }
  return frames.at(1 - caught.height)?.isProject === true;
}

/** A framework's data calls it routine, so nothing else can make it the cause. */
export function isKnownRoutine({ thrown, frames, caught, endedTheScript }: ThrowRecord): boolean {
  return !endedTheScript &&
    (isExpected(thrown, frames) || (caught !== undefined && catchesByRoutine(caught.frame)));
}

/** Vendor code threw it and dealt with it, and no project code ever saw it. */
export function stayedInVendorCode(record: ThrowRecord): boolean {
  return !record.endedTheScript && !record.place.isProject && !record.caught?.frame.isProject &&
    !leftProjectCode(record) && !reachedHandler(record) &&
    !SWALLOWERS.includes(record.caught?.frame.name ?? "");
}

/** It was thrown at shutdown, or after a framework had sent its response. */
export function isLate({ frames }: ThrowRecord): boolean {
  const bottom = frames.at(-1);
  return (bottom !== undefined && bottom.name !== "{main}") ||
    frames.some((frame) => AFTER_RESPONSE.some((name) => isFunction(frame, name)));
}

/** The depth of the vendor frame whose variables say most about a throw. */
export function tellingDepth(frames: readonly Frame[]): number {
  const telling = frames.findIndex((frame) => TELLING.some((name) => isFunction(frame, name)));
  const asking = frames.findIndex((frame) => !HELPERS.some((name) => isFunction(frame, name)));
  return Math.max(0, telling < 0 ? asking : telling);
}

/** A middleware that only passed the request on is no part of a throw that never reached it. */
export function withVendorFrameFirst(record: ThrowRecord): ThrowRecord {
  if (record.place.isProject || !reachedHandler(record) || leftProjectCode(record)) return record;
  const depth = tellingDepth(record.frames);
  const telling = record.snapshots.get(depth);
  return telling
    ? { ...record, snapshots: new Map([[depth, telling], ...record.snapshots]) }
    : record;
}
