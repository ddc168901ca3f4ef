import type { Engine } from "php-parser";

export interface Token {
  /** PHP's name for it, such as `T_COMMENT`, or the character itself. */
  readonly kind: string;
  readonly text: string;
  readonly line: number;
}

let Lexer: typeof Engine | undefined;

/** The parser is large, so start-up does not load it. */
export async function loadLexer(): Promise<void> {
  Lexer ??= (await import("php-parser")).Engine;
}

/** Empty until `loadLexer` is done, and for a source that the lexer refuses. */
export function tokensOf(source: string): Token[] {
  let line = 1;
  try {
    return (Lexer ? new Lexer({}).tokenGetAll(source) : []).map((token) => {
      const [kind = "", text = ""] = typeof token === "string" ? [token, token] : token;
      const found = { kind, text, line };
      line += countLineBreaks(text);
      return found;
    });
  } catch {
    return [];
  }
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
