import { Buffer } from "node:buffer";
import { hexEscape } from "../bytes.ts";
import type { Thrown } from "../php/thrown.ts";
import type { Place } from "../project/place.ts";

export const MAX_RESULT_BYTES = 8000;
/** Leaves room for notices. */
const BODY_BYTES = 7200;

export function at({ shown, line }: Pick<Place, "shown" | "line">): string {
  return `${shown}:${line}`;
}

/** Follows a place in vendor code with the project line that led to it. */
export function ledBy(lead: Place | undefined): string {
  return lead ? ` ← ${at(lead)}` : "";
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Joins the parts that there are. */
export function lines(
  ...parts: readonly (string | false | undefined | readonly string[])[]
): string {
  let text = "";
  for (const part of parts) {
    const more = typeof part === "object" ? part.filter(Boolean).join("\n") : part;
    if (more) text += text ? `\n${more}` : more;
  }
  return text;
}

/** On one line, and no longer than `room`. */
export function clip(text: string, room: number): string {
  const length = Math.floor(room);
  const cut = text.length > length + 12;
  const kept = (cut ? text.slice(0, length).toWellFormed() : text).replace(/\s*\n\s*/g, " ");
  return cut ? `${printable(kept)}… (+${text.length - length} chars)` : printable(kept);
}

/** Control characters would be invisible, or worse. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t\r]/gu,
    hexEscape,
  );
}

/** Renders with ever smaller budgets until the text fits a result. Budgets count characters, not bytes. */
export function shrinkToFit(render: (scale: number) => string): string {
  let text = "";
  for (const scale of [1, 0.5, 0.25, 0.1]) {
    text = render(scale);
    if (Buffer.byteLength(text) <= BODY_BYTES) break;
  }
  return text;
}

/** The first `size` bytes, without a broken character at the end. */
export function firstBytes(text: string, size: number): string {
  if (3 * text.length <= size) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(size)).read);
}

/** Cuts text into pages that each fit a result, at line ends where there are any. */
export function paginate(text: string): string[] {
  const pages: string[] = [];
  for (let from = 0; from < text.length;) {
    const most = firstBytes(text.slice(from, from + BODY_BYTES), BODY_BYTES - 200);
    const lineEnd = from + most.length < text.length ? most.lastIndexOf("\n") + 1 : 0;
    const page = lineEnd > most.length / 2 ? most.slice(0, lineEnd) : most;
    pages.push(page);
    from += page.length;
  }
  return pages;
}

/** Keeps the first and the last rows that fit `budget`, and puts `gap` between them. */
export function keepEnds(
  rows: readonly string[],
  budget: number,
  gap: (missing: number) => string,
): string[] {
  let [head, tail, left] = [0, 0, budget];
  while (head + tail < rows.length) {
    const takesHead = head <= tail;
    left -= (rows[takesHead ? head : rows.length - 1 - tail]?.length ?? 0) + 1;
    if (left < 0 && head + tail >= 2) {
      return [...rows.slice(0, head), gap(rows.length - head - tail), ...rows.slice(-tail)];
    }
    if (takesHead) head++;
    else tail++;
  }
  return [...rows];
}

/** At most `most` of the rows, and then a line for the rest. */
export function firstRows(
  rows: readonly string[],
  most: number,
  rest: (missing: number) => string,
): string[] {
  return rows.length <= most + 1 ? [...rows] : [...rows.slice(0, most), rest(rows.length - most)];
}

/** The first rows that fit one result together. */
export function firstFitting(rows: readonly string[]): string[] {
  let left = BODY_BYTES - 200;
  const tooMany = rows.findIndex((row) => (left -= Buffer.byteLength(row) + 1) < 0);
  return rows.slice(0, tooMany < 0 ? rows.length : Math.max(1, tooMany));
}

export function describeThrown({ className, message }: Thrown, length: number): string {
  return `${className}${message && `: ${clip(message, length)}`}`;
}

/** The texts in order, with equal neighbours in one run. */
export function runsOf(texts: readonly string[]): string[][] {
  const starts = texts.flatMap((text, index) => text === texts[index - 1] ? [] : index);
  return starts.map((start, index) => texts.slice(start, starts[index + 1]));
}

export function squeeze(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
