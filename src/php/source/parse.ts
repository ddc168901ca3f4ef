import { fillGaps } from "./parser-gaps.ts";
import { expandShortForms } from "./short-forms.ts";
import { children, isNode, type Node, type Syntax } from "./syntax.ts";

const MAX_LINES_DROPPED = 3;

/** Parses as much of `source` as it can, and never throws. */
export async function parse(source: string): Promise<Syntax> {
  for (const version of ["8.5", "7.4"]) {
    const { statements } = await attempt(source, { version, suppressErrors: false });
    if (statements) return { statements, isComplete: true };
  }
  const lines = source.split("\n");
  for (let dropped = 0; dropped <= MAX_LINES_DROPPED; dropped++) {
    const tolerant = { version: "8.5", suppressErrors: true };
    const { statements, line } = await attempt(lines.join("\n"), tolerant);
    if (statements) return { statements, isComplete: false };
    // Even the tolerant parser throws on some errors. The braces keep the file's structure.
    lines[line - 1] = lines[line - 1]?.replace(/[^{}]/g, "") ?? "";
  }
  return { statements: [], isComplete: false };
}

/** The statements, unless the parser threw, and the line of the last token that it took. */
async function attempt(
  source: string,
  parser: { version: string; suppressErrors: boolean },
): Promise<{ statements?: Node[]; line: number }> {
  const { Engine } = await import("php-parser");
  const engine = new Engine({
    parser: { ...parser },
    lexer: { short_tags: /<\?\s/.test(source) },
    ast: { withPositions: true },
  });
  if (parser.version === "7.4") {
    // The lexer reserves these in every version, but PHP 7 takes them for plain names.
    for (const word of ["match", "readonly"]) Reflect.deleteProperty(engine.lexer.keywords, word);
  }
  fillGaps(engine.parser);
  limitCalls(engine.lexer, "lex", source.length * 4 + 1000);
  limitCalls(engine.lexer, "input", source.length * 20 + 1000);
  limitCalls(engine.parser, "raiseError", 1000);
  let statements: Node[] | undefined;
  try {
    const program: unknown = engine.parseCode(source, "source");
    if (isNode(program)) statements = children(program, "children");
    if (statements) expandShortForms(statements, source);
  } catch {
    statements = undefined;
  }
  return { statements, line: Number(Reflect.get(engine.parser, "prev")?.[0]) || 1 };
}

/** On some truncated sources the parser loops for ever, which would freeze the whole server. */
function limitCalls(target: object, method: string, limit: number): void {
  const original: (...values: unknown[]) => unknown = Reflect.get(target, method);
  let calls = 0;
  Reflect.set(target, method, (...values: unknown[]): unknown => {
    if (++calls > limit) throw new RangeError("The parser makes no progress");
    return original.apply(target, values);
  });
}
