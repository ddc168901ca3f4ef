import type { Frame } from "../project/place.ts";
import { at, clip, firstRows } from "./text.ts";

/** A stack must repeat for this many frames, and at least three times, to count as recursion. */
const LEAST_FRAMES = 100;
/** The innermost calls may lie outside the cycle, as a helper that it calls does. */
const MOST_OUTSIDE = 30;
const CALLS_SHOWN = 8;

/** Names the calls that repeat all the way down a deep stack, in the order in which they happen. */
export function formatCycle(frames: readonly Frame[]): string | undefined {
  const labels = frames.map((frame) => `${clip(frame.name, 80)} ${at(frame)}`);
  const middle = labels.slice(MOST_OUTSIDE, MOST_OUTSIDE + LEAST_FRAMES);
  if (middle.length < LEAST_FRAMES) return undefined;
  for (let length = 1; length <= LEAST_FRAMES / 3; length++) {
    if (!middle.every((label, index) => label === middle[index % length])) continue;
    const turn = frames.slice(MOST_OUTSIDE, MOST_OUTSIDE + length);
    const order = turn.map((_, index) => index).reverse();
    const own = order.filter((index) => turn[index]?.isProject);
    const calls = (order.length > CALLS_SHOWN && own.length > 0 ? own : order)
      .map((index) => middle[index] ?? "");
    const shown = firstRows(calls, CALLS_SHOWN, (more) => `${more} more`);
    return `recursion: ${shown.join(" → ")} → again${
      calls.length < length ? `, through ${length - calls.length} vendor calls` : ""
    }`;
  }
  return undefined;
}
