import type { Bytes } from "../../bytes.ts";
import { leafText, type Value } from "../../php/value.ts";
import { type Holding, leavesOf } from "./leaves.ts";

const COMPARED_BYTES = 300;

/** The readings of the numbers in a text, with a point or a comma before the decimals. */
export function numbersIn(text: Bytes): number[] {
  return (text.match(/\d+(?:[.,]\d+)*/g) ?? []).flatMap((digits) => [
    Number(digits.replaceAll(",", "")),
    Number(digits.replaceAll(".", "").replace(",", ".")),
  ]).filter(Number.isFinite);
}

function piecesOf(text: Bytes): string[] {
  const length = text.length < 8 ? 2 : 3;
  const count = Math.max(1, Math.min(text.length, COMPARED_BYTES) - length + 1);
  return Array.from({ length: count }, (_, at) => text.slice(at, at + length));
}

/** How much of `text` is also in `other`, from 0 to 1. A number is in what it rounds from. */
export function shareIn(text: Bytes, other: Bytes): number {
  if (text === "" || other === "") return 0;
  if (/^-?\d+(\.\d+)?$/.test(other)) {
    const number = Math.abs(Number(other));
    const isSource = (shown: number): boolean =>
      [number, number / 100].some((each) => Math.abs(each - shown) < 0.0051);
    return text.length <= 40 && numbersIn(text).some(isSource) ? 0.9 : 0;
  }
  const [pieces, whole] = [piecesOf(text.toLowerCase()), other.toLowerCase()];
  return pieces.filter((piece) => whole.includes(piece)).length / pieces.length;
}

/** The string or number in `value` that has most of `text`. */
export function mostAlike(text: Bytes, value: Value): (Holding & { share: number }) | undefined {
  let best: (Holding & { share: number }) | undefined;
  for (const holding of leavesOf(value)) {
    const other = leafText(holding.leaf) ?? "";
    // A long string holds most pieces of any short one by chance.
    const share = shareIn(text, other) * (other.length > 20 * text.length + 200 ? 0.5 : 1);
    if (share > (best?.share ?? 0)) best = { ...holding, share };
  }
  return best;
}
