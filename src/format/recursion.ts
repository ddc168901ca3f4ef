import type { Frame } from "../project/place.ts";
import { at, clip, firstRows } from "./text.ts";

/** A stack must repeat for this many frames, and at least three times, to count as recursion. */
const LEAST_FRAMES = 100;
/** The innermost calls may lie outside the cycle, as a helper that it calls does. */
const MOST_OUTSIDE = 30;
const CALLS_SHOWN = 8;

/** The shortest run of calls that repeats from `from` on, and the frame at which that ends. */
export function cycleAt(
  labels: readonly string[],
  from: number,
): { length: number; end: number } | undefined {
  for (let length = 1; length <= LEAST_FRAMES / 3; length++) {
    let end = from + length;
    while (end < labels.length && labels[end] === labels[end - length]) end++;
    if (end - from >= LEAST_FRAMES) return { length, end };
  }
  return undefined;
}

/** Names the calls that repeat all the way down a deep stack, in the order in which they happen. */
export function formatCycle(frames: readonly Frame[]): string | undefined {
  const labels = frames.map((frame) => `${clip(frame.name, 80)} ${at(frame)}`);
  const { length } = cycleAt(labels, MOST_OUTSIDE) ?? {};
  if (!length) return undefined;
  const order = Array.from({ length }, (_, index) => MOST_OUTSIDE + index).reverse();
  const own = order.filter((depth) => frames[depth]?.isProject);
  const calls = (length > CALLS_SHOWN && own.length > 0 ? own : order)
    .map((depth) => labels[depth] ?? "");
  const shown = firstRows(calls, CALLS_SHOWN, (more) => `${more} more`);
  return `recursion: ${shown.join(" → ")} → again${
    calls.length < length ? `, through ${length - calls.length} vendor calls` : ""
  }`;
}
