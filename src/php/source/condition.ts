import type { SourceText } from "./source-text.ts";
import { child, type Node, offsetOf, spans, walk } from "./syntax.ts";

/** The test of the `if` whose block has `line` among its own statements. */
export async function conditionAround(
  source: SourceText,
  line: number,
): Promise<string | undefined> {
  const holds = (node: Node): boolean => spans(node, line);
  const holders = [...walk((await source.syntax()).statements, holds)].filter(holds);
  const block = holders.findLast(({ kind }) => kind === "block");
  const owner = holders.find((node) => node.kind === "if" && child(node, "body") === block);
  const test = child(owner, "test");
  return test && source.lines.join("\n").slice(offsetOf(test, "start"), offsetOf(test, "end"));
}
