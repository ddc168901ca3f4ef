import type { SourceText } from "./source-text.ts";
import { child, children, isClass, type Node, spans, startLine, text, walk } from "./syntax.ts";

/** The lines that give a constant (`NAME`) or a property (`$name`) its first value, each with its class. */
export async function linesDeclaring(
  source: SourceText,
  name: string,
): Promise<{ line: number; owner: string }[]> {
  const kinds = name.startsWith("$") ? ["property"] : ["constant", "enumcase"];
  const isMeant = (node: Node): boolean =>
    kinds.includes(node.kind) && text(node) === name.replace("$", "") &&
    children(node, "value").length > 0;
  const nodes = [...walk((await source.syntax()).statements)];
  return nodes.filter(isMeant).map(startLine).map((line) => ({
    line,
    owner: text(nodes.findLast((node) => isClass(node) && spans(node, line))).toLowerCase(),
  }));
}

/** The types that the file's classes declare for a property of that name, promoted ones included. */
export async function typesOfProperty(source: SourceText, name: string): Promise<string[]> {
  return walk((await source.syntax()).statements)
    .filter((node) => node.kind === "property" || node.kind === "parameter" && Boolean(node.flags))
    .filter((node) => text(node) === name)
    .map((node) => text(child(node, "type")).toLowerCase()).toArray();
}
