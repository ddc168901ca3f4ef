/** For a text that no value holds: the values that are most like it, and those that are parts of it. */

import { type Bytes, toBytes } from "../../bytes.ts";
import { leafText, type Value } from "../../php/value.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import type { RowMatch, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { HeldRow } from "./leads.ts";
import { leavesOf } from "./leaves.ts";
import { regexEscape } from "./patterns.ts";
import { numbersIn, shareIn } from "./resemblance.ts";

export interface NearRow {
  readonly row: HeldRow;
  readonly leaf: Value;
  readonly share: number;
  /** All of it is in the text. */
  readonly isPart: boolean;
}

const MAX_WORDS = 4;
const MAX_VENDOR_ROWS = 1000;
const MAX_ROWS = 10_000;

/** Words of the text that a similar value would have too. One word is split, as it may be cut. */
function clues(text: Bytes): string[] {
  const words = (text.match(/[A-Za-z\x80-\xff]{3,}/g) ?? []).sort((a, b) => b.length - a.length);
  const [only = ""] = words;
  const halves = words.length === 1 && only.length >= 8
    ? [only.slice(0, only.length / 2), only.slice(only.length / 2)]
    : words;
  const written = text.match(/\d[\d.,:]*\d/g) ?? [];
  const numbers = [
    ...written,
    ...numbersIn(text).filter((number) => number >= 10 || number % 1).map(String),
  ];
  return [...new Set([...halves.slice(0, MAX_WORDS), ...numbers.slice(0, MAX_WORDS)])];
}

export function isNearProject(trace: Trace, { kind, call }: RowMatch): boolean {
  return trace.isProject(call) || (kind !== "assignment" && trace.isFromProject(call));
}

/** The best first, each value once, at the row that had it first. */
export async function nearRows(trace: Trace, given: string, before: number): Promise<NearRow[]> {
  const text = toBytes(given.trim());
  const words = clues(text);
  if (words.length === 0) return [];
  const pattern = new RegExp(words.map(regexEscape).join("|"), "gi");
  const found = new Map<Bytes, NearRow>();
  const autoloaders = autoloadersOf(trace);
  let examined = 0;
  let loadedUntil = 0;
  for await (const matches of trace.search(pattern, 0, before)) {
    for (const match of matches) {
      const { kind, call, offset } = match;
      if (offset < loadedUntil) continue;
      if (examined > (isNearProject(trace, match) ? MAX_ROWS : MAX_VENDOR_ROWS)) continue;
      // A class loader reads names, line numbers and doc comments, in which any word turns up.
      const loader = trace.stack(call).find((frame) => autoloaders.has(trace.callee(frame)));
      if (loader !== undefined) {
        loadedUntil = trace.end(loader);
        continue;
      }
      examined++;
      const fields = kind === "entry" ? trace.tracedArguments(call) : [
        kind === "result" ? trace.tracedResult(call) ?? "" : trace.assignment(offset, call).traced,
      ];
      for (const [position, traced] of fields.entries()) {
        if (traced.search(pattern) < 0) continue;
        for (const { leaf } of leavesOf(parseTracedValue(traced))) {
          const other = leafText(leaf) ?? "";
          if (found.has(other) || other.search(pattern) < 0) continue;
          const isPart = text.includes(other);
          const share = shareIn(text, other) / (1 + Math.max(0, other.length - text.length) / 200);
          if (share > (isNearProject(trace, match) ? 0.45 : 0.7) || isPart) {
            found.set(other, { row: { ...match, position }, leaf, share, isPart });
          }
        }
      }
    }
  }
  const score = ({ share, row }: NearRow): number => share + (isNearProject(trace, row) ? 0.1 : 0);
  const best = [...found.values()].sort((a, b) => score(b) - score(a));
  const texts = best.slice(0, 20).map(({ leaf }) => leafText(leaf) ?? "");
  // A page that holds a better one says nothing new.
  return best.filter(({ isPart }, index) =>
    isPart || !texts.slice(0, index).some((better) => texts[index]?.includes(better))
  );
}
