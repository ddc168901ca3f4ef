/** A statement often joins many values, of which a text takes in only those between its own words. */

import type { Bytes } from "../../bytes.ts";
import type { Expression } from "../../php/source/expressions.ts";
import { leafText } from "../../php/value.ts";

/** Two letters, such as a unit's, are enough to place a text. Punctuation is in most literals. */
const PLACES_TEXT = /[a-z\x80-\xff]{2}/i;
const WORD_EDGE = /(?<![\w\x80-\xff])(?=\S)|(?<=\S)(?![\w\x80-\xff])/g;

/** It makes one string of its operands. */
export function isJoin(part: Expression): boolean {
  return part.kind === "operation" && /^(\.|string|heredoc)$/.test(part.operator);
}

/** The operands of the joins in `parts`, without those that their literals put before or after `text`. */
export function joinedPiecesOf(parts: readonly Expression[], text: Bytes): Expression[] {
  const pieces = parts.flatMap(operandsOfJoin);
  const words = pieces.map(wordsOf);
  const wanted = text.trim();
  const placesOf = (fits: (own: Bytes, edge: number) => boolean): number[] =>
    words.flatMap((own, at) =>
      [...own.matchAll(WORD_EDGE)].some(({ index }) => fits(own, index)) ? at : []
    );
  const starts = placesOf((own, edge) => isEdgeOf(own.slice(edge), wanted, "startsWith"));
  const ends = placesOf((own, edge) => isEdgeOf(own.slice(0, edge), wanted, "endsWith"));
  // A text that fits in two places may be either.
  if (starts.length > 1 || ends.length > 1) return pieces;
  const isOutside = (own: Bytes): boolean => PLACES_TEXT.test(own) && !wanted.includes(own);
  const [start, end] = [starts[0], ends[0]];
  if (start === undefined && end === undefined) return pieces;
  const from = start ?? words.findLastIndex((own, at) => at < (end ?? 0) && isOutside(own));
  const to = end ?? words.findIndex((own, at) => at > from && isOutside(own));
  const kept = pieces.slice(Math.max(0, from), to < 0 ? undefined : to + 1);
  return kept.some(({ kind }) => kind !== "literal") ? kept : pieces;
}

function isEdgeOf(words: Bytes, text: Bytes, side: "startsWith" | "endsWith"): boolean {
  return PLACES_TEXT.test(words) && words !== text && text[side](words);
}

export function operandsOfJoin(part: Expression): Expression[] {
  return part.kind === "operation" && isJoin(part) ? part.operands.flatMap(operandsOfJoin) : [part];
}

/** What a reader sees of a literal, which may begin or end within a tag. */
function wordsOf(piece: Expression): Bytes {
  const text = piece.kind === "literal" ? leafText(piece.value) ?? "" : "";
  return text.replace(/<\/?[a-z][^<>]*(>|$)|^[^<>]*"\s*\/?>/gi, " ").replace(/\s+/g, " ").trim();
}
