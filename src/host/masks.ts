export const MASK = "[masked]";

/** Puts one mask for each stretch of `text` that `hidden` marks with 1. */
export function withMasks(text: string, hidden: Uint8Array): string {
  let masked = "";
  let shownFrom = 0;
  for (let start = hidden.indexOf(1); start >= 0; start = hidden.indexOf(1, shownFrom)) {
    masked += text.slice(shownFrom, start) + MASK;
    const end = hidden.indexOf(0, start);
    shownFrom = end < 0 ? text.length : end;
  }
  return masked + text.slice(shownFrom);
}

export function* positionsOf(part: string, text: string): Generator<number> {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) yield at;
}
