import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n|\r|\n/).length;
}

const WORDING: Readonly<Record<string, string>> = {
  InvalidSymbol: "this is not JSON (keys and texts need straight double quotes)",
  PropertyNameExpected: "a key in double quotes is missing",
  InvalidEscapeCharacter: "a backslash must be doubled (\\\\)",
  InvalidUnicode: "a backslash must be doubled (\\\\)",
  UnexpectedEndOfString: "a closing quote is missing",
  UnexpectedEndOfComment: "a comment is not closed",
  CommaExpected: "a comma is missing before this",
  ColonExpected: "a colon is missing",
  ValueExpected: "a value is missing",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "there is more after the closing }",
};

/** Parses an object with comments and trailing commas. A file with no value has no `object`. */
export function parseObject(text: string): { object?: Node } | { line: number; problem: string } {
  const errors: ParseError[] = [];
  const object = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const code = printParseErrorCode(first.error);
    return { line: lineAt(text, first.offset), problem: WORDING[code] ?? `not JSON (${code})` };
  }
  return object && object.type !== "object"
    ? { line: lineAt(text, object.offset), problem: "the file must hold one object, { … }" }
    : { object };
}
