import { tokensWithValues } from "../../../php/sql.ts";
import type { Effect } from "../../api.ts";

/** A query's tokens, with names bare and in lower case, and each bound value in its placeholder's place. */
export function wordsOf({ text, values = [] }: Effect): string[] {
  return tokensWithValues(text, values).map((token) =>
    token.startsWith("'") ? token : token.replace(/^["`]|["`]$/g, "").toLowerCase()
  );
}

/** A bound number may stand in quotes. */
export function unquoted(word: string | undefined): string | undefined {
  return word?.replaceAll("'", "");
}

/** The last LIMIT among a query's words, in either of `LIMIT 10 OFFSET 20` and `LIMIT 20, 10`. */
export function limitIn(
  words: readonly string[],
): { at: number; size: number; offset: number } | undefined {
  const at = words.lastIndexOf("limit");
  if (at < 0) return undefined;
  const [first, link, second] = words.slice(at + 1, at + 4).map(unquoted);
  const [size, offset] = link === "," ? [second, first] : [first, link === "offset" && second];
  return { at, size: Number(size), offset: Number(offset) || 0 };
}
