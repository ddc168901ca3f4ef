import { closest, distance } from "fastest-levenshtein";

/** The valid name that `typed` most likely meant, if any is near. */
export function nearest(typed: string, valid: readonly string[]): string | undefined {
  if (valid.length === 0) return undefined;
  const folded = valid.map((name) => name.toLowerCase());
  const best = closest(typed.toLowerCase(), folded);
  const isNear = distance(typed.toLowerCase(), best) <= Math.max(2, typed.length / 3);
  return isNear ? valid[folded.indexOf(best)] : undefined;
}
