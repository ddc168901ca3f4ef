import {
  child,
  children,
  endLine,
  isFunction,
  type Node,
  startLine,
  type Syntax,
  text,
} from "./syntax.ts";

/** A statement that holds an `exit` or a `die`. */
export interface ExitStatement {
  /** Where the statement starts, which is where the engine halts. */
  readonly line: number;
  readonly exitLine: number;
  /** If the script ends right after this statement, then the `exit` ended it. */
  readonly isConclusive: boolean;
  /** The `exit` is a statement of its own, within one that starts on its line, as in `if ($x) exit;`. */
  readonly isNested: boolean;
  /** The next statement starts on its line too, so a second halt there may be at either. */
  readonly sharesLine: boolean;
  /** It is the last statement of the file, where an entry script only passes on its exit code. */
  readonly isClosing: boolean;
  /** The file ends on its line, and halts there as often whether or not the `exit` runs. */
  readonly isUndecidable: boolean;
}

/** The exits of one function, or of a file's top level. */
export interface ExitScope {
  readonly kind: "file" | "closure" | "named";
  /** For a named function, the line of its name. */
  readonly line: number;
  readonly endLine: number;
  readonly namespace: string;
  readonly exits: readonly ExitStatement[];
  /** At the top level, the first statement that comes after all exits. */
  readonly safeLine?: number;
}

const STATEMENTS = new Set(["expressionstatement", "return", "if", "while", "echo", "switch"]);

export function exitScopesIn({ statements: parsed }: Syntax): ExitScope[] {
  const statements = parsed.flatMap((node) =>
    node.kind === "namespace" ? children(node, "children") : node
  );
  const namespaces = parsed.filter(({ kind }) => kind === "namespace");
  const closing = statements.findLast(({ kind }) => kind !== "inline" && kind !== "noop");
  const scopes: ExitScope[] = [];
  const visit = (
    nodes: readonly Node[],
    exits: ExitStatement[],
    holder?: HoldingStatement,
  ): void => {
    for (const [index, node] of nodes.entries()) {
      const inner = Object.values(node).map((field) => children({ kind: "", field }, "field"));
      if (isFunction(node)) {
        const own: ExitStatement[] = [];
        visit(children(node, "body"), own, { node });
        const name = child(node, "name");
        const line = startLine(name ?? node);
        const namespace = text(namespaces.findLast((each) => startLine(each) <= line));
        const span = { line, endLine: endLine(node), namespace };
        if (own.length > 0) scopes.push({ kind: name ? "named" : "closure", ...span, exits: own });
        continue;
      }
      if (node.kind === "exit" && holder) exits.push(exitOf(node, holder, closing));
      // The engine cannot tell the statements of one line apart, so the outermost stands for all.
      const isNew = STATEMENTS.has(node.kind) &&
        (!holder || isFunction(holder.node) || startLine(holder.node) !== startLine(node));
      const around = isNew
        ? { node, next: nodes[index + 1] }
        : holder && { ...holder, isNested: holder.isNested || STATEMENTS.has(node.kind) };
      for (const group of inner) visit(group, exits, around);
    }
  };
  const exits: ExitStatement[] = [];
  visit(statements, exits);
  if (exits.length === 0) return scopes;
  const last = Math.max(...exits.map(({ exitLine }) => exitLine));
  const safe = statements.find((node) => startLine(node) > last && RUNS.has(node.kind));
  const end = endLine(statements.at(-1) ?? { kind: "" });
  const span = { line: 1, endLine: end, namespace: "" };
  return [...scopes, { kind: "file", ...span, exits, safeLine: safe && startLine(safe) }];
}

/** Top-level statements at which the engine halts. */
const RUNS = new Set([...STATEMENTS, "for", "foreach"]);

interface HoldingStatement {
  readonly node: Node;
  /** The statement after it in the same block. */
  readonly next?: Node;
  readonly isNested?: boolean;
}

function exitOf(exit: Node, holder: HoldingStatement, closing?: Node): ExitStatement {
  const { node, next, isNested = false } = holder;
  const line = startLine(node);
  const isSure = child(node, "expression") === exit;
  const sharesLine = !isSure && next !== undefined && startLine(next) === line;
  return {
    line,
    exitLine: startLine(exit),
    isConclusive: isSure || next !== undefined && !sharesLine,
    isNested,
    sharesLine,
    isClosing: node === closing && isSure,
    isUndecidable: node === closing && node.kind === "expressionstatement" ||
      sharesLine && next === closing,
  };
}
