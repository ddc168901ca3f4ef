import type { SourceText } from "./source-text.ts";
import { endLine, startLine, walk } from "./syntax.ts";

/** Whether an expression under `@` lies on this line. */
export async function isSilencedAt(source: SourceText, line: number): Promise<boolean> {
  // Most files need not be parsed for the answer.
  if (!source.range(line - 5, line).some(({ text }) => text.includes("@"))) return false;
  const { statements } = await source.syntax();
  return walk(statements).some((node) =>
    node.kind === "silent" && startLine(node) <= line && line <= endLine(node)
  );
}
