import type { SourceText } from "./source-text.ts";
import { children, endLine, isFunction, type Node, startLine, text, walk } from "./syntax.ts";

const ATTRIBUTE = "sensitiveparameter";

/** A parameter that has `#[SensitiveParameter]`. */
export interface SensitiveParameter {
  /** With its `$`. */
  readonly name: string;
  readonly position: number;
  readonly isVariadic: boolean;
  /** The name of its function or method, which is empty for a closure. */
  readonly owner: string;
  readonly firstLine: number;
  readonly lastLine: number;
}

const known = new WeakMap<SourceText, Promise<readonly SensitiveParameter[]>>();

export function sensitiveParameters(source: SourceText): Promise<readonly SensitiveParameter[]> {
  const parameters = known.get(source) ?? find(source);
  known.set(source, parameters);
  return parameters;
}

async function find(source: SourceText): Promise<SensitiveParameter[]> {
  // Most files lack the word, and need no parsing.
  if (!source.lines.some((line) => line.toLowerCase().includes(ATTRIBUTE))) return [];
  const { statements } = await source.syntax();
  const aliases = [...walk(statements)]
    .filter((node) => node.kind === "useitem" && isAttribute(text(node)))
    .map((node) => text(node, "alias"));
  const isMarked = (parameter: Node): boolean =>
    children(parameter, "attrGroups").flatMap((group) => children(group, "attrs"))
      .some((attribute) => isAttribute(text(attribute)) || aliases.includes(text(attribute)));
  return [...walk(statements)].filter(isFunction).flatMap((owner) =>
    children(owner, "arguments").flatMap((parameter, position) =>
      isMarked(parameter)
        ? [{
          name: `$${text(parameter)}`,
          position,
          isVariadic: parameter.variadic === true,
          owner: text(owner),
          firstLine: startLine(owner),
          lastLine: Math.max(endLine(owner), ...children(owner, "body").map(endLine)),
        }]
        : []
    )
  );
}

function isAttribute(name: string): boolean {
  return name.split("\\").at(-1)?.toLowerCase() === ATTRIBUTE;
}
