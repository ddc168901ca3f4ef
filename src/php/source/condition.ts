import type { SourceText } from "./source-text.ts";
import { child, nodesSpanning, offsetOf } from "./syntax.ts";

/** The test of the `if` whose block has `line` among its own statements. */
export async function conditionAround(
  source: SourceText,
  line: number,
): Promise<string | undefined> {
  const holders = nodesSpanning(await source.syntax(), line);
  const block = holders.findLast(({ kind }) => kind === "block");
  const owner = holders.find((node) => node.kind === "if" && child(node, "body") === block);
  const test = child(owner, "test");
  return test && source.lines.join("\n").slice(offsetOf(test, "start"), offsetOf(test, "end"));
}
