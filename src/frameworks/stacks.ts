import type { Thrown } from "../php/thrown.ts";
import type { Frame } from "../project/place.ts";
import { FRAMEWORKS } from "./all.ts";

const ROUTINE = FRAMEWORKS.flatMap(({ throws }) => throws?.routine ?? []);
const SELF_EXPLAINING = FRAMEWORKS.flatMap(({ throws }) => throws?.selfExplaining ?? []);
const QUERY_WRAPPERS = FRAMEWORKS.flatMap(({ throws }) => throws?.queryWrappers ?? []);
const HANDLERS = FRAMEWORKS.flatMap(({ throws }) => throws?.handlers ?? []);
const RELAYS = FRAMEWORKS.flatMap(({ middlewareRelay }) => middlewareRelay ?? []);

/** A name that ends in `->` stands for every method and closure of its class. */
export function isFunction({ name }: Frame, wanted: string): boolean {
  return wanted.endsWith("->") ? name.startsWith(wanted) : name === wanted;
}

/** Its source and variables add nothing to what it throws. */
export function isSelfExplaining(frame: Frame): boolean {
  return SELF_EXPLAINING.some((name) => isFunction(frame, name));
}

export function isHandler(frame: Frame): boolean {
  return HANDLERS.some((name) => isFunction(frame, name));
}

/** The frame at `depth` is a middleware that is waiting for the next one. */
export function isPassingOn(frames: readonly Frame[], depth: number): boolean {
  return [frames[depth - 1], frames[depth + 1]].every((frame) =>
    frame && RELAYS.some((relay) => relay.test(frame.name))
  );
}

/** The stack without the front controller, which only starts the framework and explains nothing. */
export function insideFramework(frames: readonly Frame[]): readonly Frame[] {
  const outermost = frames.findLastIndex(isHandler);
  const isFrontController = frames.slice(outermost + 1).every(({ isProject, name }) =>
    !isProject || /^(\{main\}|require|include)(_once)?$/.test(name)
  );
  return outermost >= 0 && isFrontController ? frames.slice(0, outermost + 1) : frames;
}

/** For a stack that is in vendor code, the nearest project line that called it. */
export function leadOf(frames: readonly Frame[]): Frame | undefined {
  if (frames[0]?.isProject) return undefined;
  // A line that only loads a framework's file, as wp-config.php does, explains nothing.
  return insideFramework(frames).find(({ isProject }, depth) =>
    isProject && !/^(require|include)(_once)?$/.test(frames[depth - 1]?.name ?? "")
  );
}

/** A framework is known to throw this here for no fault. That can be told before it is caught. */
export function isExpected({ className, message }: Thrown, frames: readonly Frame[]): boolean {
  return ROUTINE.some((routine) =>
    routine.className !== undefined && className.startsWith(routine.className) &&
    routine.message?.test(message) !== false &&
    frames.some((frame) => isFunction(frame, routine.caughtIn))
  );
}

/** The framework that sent a query is about to wrap this in an exception that says more. */
export function isAboutToBeWrapped({ className }: Thrown, frames: readonly Frame[]): boolean {
  // The wrapper calls PDO itself, or through one closure.
  const callers = frames.slice(0, 2);
  return className === "PDOException" && !callers[0]?.isProject &&
    callers.some((frame) => QUERY_WRAPPERS.some((name) => isFunction(frame, name)));
}

/** A framework is known to catch in this frame only what is no fault. */
export function catchesByRoutine(frame: Frame): boolean {
  return ROUTINE.some(({ className, caughtIn }) => !className && isFunction(frame, caughtIn));
}
