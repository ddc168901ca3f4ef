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
