import type { SourceText } from "./source-text.ts";
import {
  child,
  children,
  endLine,
  isClass,
  type Node,
  spans,
  startLine,
  text,
  walk,
} from "./syntax.ts";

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

/** The declarations of a property in the file's classes, promoted ones included. */
async function propertiesNamed(source: SourceText, name: string): Promise<Node[]> {
  return walk((await source.syntax()).statements)
    .filter((node) => node.kind === "property" || node.kind === "parameter" && Boolean(node.flags))
    .filter((node) => text(node) === name).toArray();
}

export async function typesOfProperty(source: SourceText, name: string): Promise<string[]> {
  return (await propertiesNamed(source, name)).map((node) =>
    text(child(node, "type")).toLowerCase()
  );
}

export async function linesDeclaringProperty(source: SourceText, name: string): Promise<number[]> {
  return (await propertiesNamed(source, name)).map(endLine);
}
