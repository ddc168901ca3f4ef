import type { SourceText } from "./source-text.ts";
import { children, type Node, startLine, text, walk } from "./syntax.ts";

/** The line that gives a constant (`NAME`) or a property (`$name`) its first value. */
export async function lineDeclaring(source: SourceText, name: string): Promise<number | undefined> {
  const kinds = name.startsWith("$") ? ["property"] : ["constant", "enumcase"];
  const isMeant = (node: Node): boolean =>
    kinds.includes(node.kind) && text(node) === name.replace("$", "") &&
    children(node, "value").length > 0;
  const declaration = [...walk((await source.syntax()).statements)].find(isMeant);
  return declaration && startLine(declaration);
}
