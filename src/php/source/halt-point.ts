import { child, type Node, startLine, text } from "./syntax.ts";
import { type VariableUse, variableUse } from "./variable-use.ts";

/** Code that sets variables with no halt before it: a loop's head, or that of a `catch`. */
export interface Head {
  readonly statement: Node;
  readonly line: number;
  readonly use: VariableUse;
  /** A `foreach` or a `catch` puts another value into its variable, and leaves the old one as it was. */
  readonly replaces: boolean;
  /** The variable that a `foreach` runs over, into which its own variable may be a reference. */
  readonly subject: string | undefined;
  /** A `foreach` with a key, which tells its turns apart even where the items are equal. */
  readonly hasKey: boolean;
}

export function headOf(node: Node, code: readonly Node[], targets: readonly Node[] = []): Head {
  const source = child(node, "source");
  return {
    statement: node,
    subject: source?.kind === "variable" ? `$${text(source)}` : undefined,
    line: startLine(node.kind === "do" ? code[0] ?? node : node),
    use: variableUse(code, targets),
    replaces: targets.length > 0,
    hasKey: child(node, "key") !== undefined,
  };
}

/** Where Xdebug halts: before a statement, one item of an `echo`, or a function's closing brace. */
export interface HaltPoint {
  /** The line that PHP is expected to report. Versions differ, but stay within the next two. */
  readonly line: number;
  readonly firstLine: number;
  readonly lastLine: number;
  /** The statement, whose kind tells a loop's head from a `return`. */
  readonly node: Node;
  /** What runs from here to the next halt, leaving out the heads on the way. */
  readonly use: VariableUse;
  /** The test of a `for (;;)` has no line of its own: PHP reports that of the body's last statement. */
  readonly isOnBorrowedLine: boolean;
  /** The statement's line, where PHP may report that of code inside it which has not run. */
  readonly headLine: number | undefined;
  /** For a `foreach`: the variables that its first turn puts other values into. */
  readonly replaced: ReadonlySet<string> | undefined;
}
