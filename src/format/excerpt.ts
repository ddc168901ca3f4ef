import { seeStream } from "../audience.ts";
import type { StreamExcerpt } from "../debugger/api.ts";
import { printable } from "./text.ts";

/** A stream as it was written, or its two ends. `tailShare` is the part of `budget` for its end. */
export function formatExcerpt(
  stream: StreamExcerpt,
  { name, budget, tailShare }: { name: string; budget: number; tailShare: number },
): string {
  // Tidying takes time, so only as much of each end is tidied as could be shown.
  const glance = Math.ceil(10 * budget);
  const ends = stream.text.length > 2 * glance
    ? `${stream.text.slice(0, glance)}…${stream.text.slice(-glance)}`
    : stream.text;
  const text = printable(ends).replace(/(?<![ \t\r])[ \t\r]+$/gm, "").replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+|\n+$/g, "");
  if (text.length <= budget + 60 && ends === stream.text) return text;
  const tail = Math.floor(budget * tailShare);
  const [start, end] = [text.slice(0, budget - tail), text.slice(-tail)].map((part) =>
    part.toWellFormed()
  );
  return `${start}…\n(cut; ${stream.total} bytes in all: ${seeStream(name)})\n…${end?.trimEnd()}`;
}
