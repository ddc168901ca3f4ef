import type { SourceText } from "./source-text.ts";
import { child, type Node, startLine, text, walk } from "./syntax.ts";

/** An assignment such as `$object->$name = 1`, whose property a variable names. */
export interface NamedWrite {
  /** The line for a breakpoint on its statement. */
  readonly line: number;
  /** With its `$`. */
  readonly variable: string;
}

export async function namedWritesIn(source: SourceText): Promise<NamedWrite[]> {
  const [{ statements }, outline] = await Promise.all([source.syntax(), source.outline()]);
  return [...walk(statements)].flatMap((node) => {
    const name = namingVariable(node);
    const anchor = name ? outline.anchorAt(startLine(node)) : undefined;
    return anchor ? { line: anchor.engineLine, variable: `$${name}` } : [];
  });
}

function namingVariable(node: Node): string | undefined {
  const isPlain = node.kind === "assignref" ||
    (node.kind === "assign" && (node.operator === "=" || node.operator === "??="));
  const target = isPlain ? child(node, "left") : undefined;
  const offset = target?.kind === "propertylookup" ? child(target, "offset") : undefined;
  const name = offset?.kind === "encapsedpart" ? child(offset, "expression") : offset;
  return name?.kind === "variable" && typeof name.name === "string" ? text(name) : undefined;
}
