import type { Position, Routine } from "../../php/source/flow.ts";
import { opensClosure } from "../../php/source/stops.ts";
import type { Frame, Place } from "../../project/place.ts";
import type { BindingRequest } from "./bindings.ts";

/** A fiber has a stack of its own, whose lowest frame names it. Outside any, this is empty. */
export function fiberOf(frames: readonly Frame[]): string {
  const name = frames.at(-1)?.name ?? "";
  return name.startsWith("{fiber") ? name : "";
}

/** Breakpoints that catch the next halt of a call that stands at `position`, in the file of `place`. */
export function successorLines(
  place: Place,
  routine: Routine,
  position: Position,
): BindingRequest[] {
  return routine.movesFrom(position).map(({ to: { line, lastLine, node } }) => ({
    type: "line",
    place: { ...place, line },
    isExact: lastLine > line && opensClosure(node),
  }));
}
