import { type HaltPoint, type Head, headOf } from "./halt-point.ts";
import { hasMatchArmsBelow, pipeStages } from "./line-parts.ts";
import { opcodeLine } from "./opcode-line.ts";
import { child, children, endLine, isClass, type Node, startLine, text } from "./syntax.ts";
import { type VariableUse, variableUse } from "./variable-use.ts";

/** A place in a function's control flow. One with neither a point nor a head only joins others. */
export interface Vertex {
  readonly point?: HaltPoint;
  /** Some versions of PHP do not halt at this point. */
  readonly isOptional?: boolean;
  readonly head?: Head;
  /** A `foreach` that finds no further item, and so sets no variable of its own. */
  readonly endedHead?: Head;
  readonly beginsTurn?: boolean;
  /** After an `if`, the first is taken when its test is true. */
  readonly next: Vertex[];
  /** The `catch` or `finally` blocks that an exception from here may reach. */
  readonly onThrow?: readonly Vertex[];
}

/** The control flow of a function, or of a file's own code. */
export interface FlowGraph {
  readonly entry: Vertex;
  readonly exit: Vertex;
  readonly vertices: ReadonlyMap<HaltPoint, Vertex>;
}

/** What a jump may leave: a loop or a `switch`, or a `try` that has a `finally`. */
type Enclosure =
  | { readonly onBreak: Vertex; readonly onContinue: Vertex }
  | { readonly cleanUp: Vertex; readonly afterCleanUp: Vertex };

interface Surroundings {
  /** Innermost first. */
  readonly enclosures: readonly Enclosure[];
  readonly onThrow: readonly Vertex[];
}

interface PointOptions
  extends Partial<Pick<HaltPoint, "line" | "headLine" | "isOnBorrowedLine" | "replaced">> {
  readonly targets?: readonly Node[];
  readonly isOptional?: boolean;
}

/** PHP compiles these as one statement for each item in the field. */
const ITEM_FIELDS: Readonly<Record<string, string>> = {
  echo: "expressions",
  global: "items",
  static: "variables",
  unset: "variables",
};
const CODELESS = new Set(["usegroup", "noop", "halt", "error"]);
const CODELESS_VALUES = new Set(["string", "number", "boolean", "nullkeyword", "variable"]);

/** `owner` is the function, or undefined for a file's own `statements`. */
export function flowGraph(statements: readonly Node[], owner?: Node): FlowGraph {
  const builder = new GraphBuilder();
  const outermost = { enclosures: [], onThrow: [] };
  const [body] = statements;
  let entry: Vertex;
  if (!owner) {
    entry = builder.sequence(withoutDeclarations(statements), builder.exit, outermost);
  } else if (body && body.kind !== "block") {
    entry = builder.halt(body, [body], [builder.exit], outermost);
  } else {
    const brace = builder.halt(owner, [], [builder.exit], outermost, { line: endLine(owner) });
    entry = builder.sequence(statements, brace, outermost);
  }
  return { entry, exit: builder.exit, vertices: builder.vertices };
}

/** PHP declares a file's outermost functions and classes with no halt. */
function withoutDeclarations(statements: readonly Node[]): Node[] {
  return statements.flatMap((node) => {
    if (node.kind === "namespace") return withoutDeclarations(children(node, "children"));
    return node.kind === "function" || isClass(node) ? [] : [node];
  });
}

/** Builds backwards: each method is given what follows a statement, and gives where that begins. */
class GraphBuilder {
  readonly exit: Vertex = { next: [] };
  readonly vertices = new Map<HaltPoint, Vertex>();
  readonly #labels = new Map<string, Vertex>();

  sequence(statements: readonly Node[], next: Vertex, around: Surroundings): Vertex {
    return statements.reduceRight((after, node) => this.#statement(node, after, around), next);
  }

  halt(
    node: Node,
    code: readonly Node[],
    next: Vertex[],
    around: Surroundings,
    options: PointOptions = {},
  ): Vertex {
    return this.#point(node, code, this.#stages(node, code, next, around), around, options);
  }

  /** PHP halts again before each call of a pipe. Without one, this gives `next`. */
  #stages(node: Node, code: readonly Node[], next: Vertex[], around: Surroundings): Vertex[] {
    return pipeStages(code).reduceRight(
      (after, stage) => [this.#point(node, code, after, around, stage)],
      next,
    );
  }

  #point(
    node: Node,
    code: readonly Node[],
    next: Vertex[],
    { onThrow }: Surroundings,
    options: PointOptions,
  ): Vertex {
    const { line = opcodeLine(node), targets = [], isOptional, isOnBorrowedLine = false } = options;
    const isPart = options.line !== undefined;
    let use: VariableUse | undefined;
    const point: HaltPoint = {
      line,
      firstLine: Math.min(line, ...(isPart ? code : [node]).map(startLine)),
      lastLine: Math.max(line, ...code.map(endLine)),
      node,
      isOnBorrowedLine,
      headLine: options.headLine ?? (hasMatchArmsBelow(node, code) ? startLine(node) : undefined),
      replaced: options.replaced,
      get use(): VariableUse {
        return use ??= variableUse(code, targets);
      },
    };
    const vertex = { point, next, onThrow, isOptional };
    this.vertices.set(point, vertex);
    return vertex;
  }

  #statement(node: Node, next: Vertex, around: Surroundings): Vertex {
    const itemField = ITEM_FIELDS[node.kind];
    if (itemField) {
      return children(node, itemField).reduceRight(
        (after, item) =>
          this.halt(node, [item], [after], around, {
            line: opcodeLine(item),
            targets: node.kind === "echo" ? [] : [item],
          }),
        next,
      );
    }
    if (CODELESS.has(node.kind)) return next;
    const halt = (to: Vertex[]): Vertex => this.halt(node, [node], to, around);
    switch (node.kind) {
      case "block":
      case "declare":
        return this.sequence(children(node, "children"), next, around);
      case "if":
        return this.#branch(node, next, around, false);
      case "foreach":
      case "while":
      case "do":
      case "for":
        return this.#loop(node, next, around);
      case "switch":
        return this.#switch(node, next, around);
      case "try":
        return this.#try(node, next, around);
      case "return":
        return halt([this.#jump(Infinity, "onBreak", around)]);
      case "break":
      case "continue": {
        const levels = Number(child(node, "level")?.value ?? 1);
        return halt([this.#jump(levels, node.kind === "break" ? "onBreak" : "onContinue", around)]);
      }
      case "throw":
        return halt([]);
      case "goto":
        return halt([{ beginsTurn: true, next: [this.#label(text(node, "label"))] }]);
      case "label":
        this.#label(text(node)).next.push(next);
        return next;
      case "expressionstatement": {
        const kind = child(node, "expression")?.kind ?? "";
        if (CODELESS_VALUES.has(kind)) return next;
        return halt(kind === "exit" || kind === "throw" ? [] : [next]);
      }
      default:
        return node.kind === "function" || isClass(node)
          ? this.halt(node, [], [next], around)
          : halt([next]);
    }
  }

  #branch(node: Node, next: Vertex, around: Surroundings, isElse: boolean): Vertex {
    const alternate = child(node, "alternate");
    const otherwise = alternate?.kind === "if"
      ? this.#branch(alternate, next, around, true)
      : this.sequence(children(node, "alternate"), next, around);
    const to = [this.sequence(children(node, "body"), next, around), otherwise];
    // PHP 7 does not halt at an `elseif`.
    return this.halt(node, children(node, "test"), to, around, { isOptional: isElse });
  }

  #loop(node: Node, next: Vertex, around: Surroundings): Vertex {
    const test = children(node, "test");
    const again: Vertex = { next: [] };
    const enclosures = [{ onBreak: next, onContinue: again }, ...around.enclosures];
    const body = this.sequence(children(node, "body"), again, { ...around, enclosures });
    if (node.kind === "foreach") {
      const head = headOf(node, [], children(node, "key", "value"));
      const ended = { endedHead: headOf(node, []), next: [next] };
      again.next.push({ head, beginsTurn: true, next: [body] }, ended);
      return this.halt(node, children(node, "source"), [again], around, {
        replaced: head.use.written,
      });
    }
    const isEndless = test.every(({ kind, value }) => kind === "boolean" && value === true);
    const after = isEndless ? [] : [next];
    if (node.kind !== "for") {
      const head = headOf(node, test);
      const tested = { head, next: [{ beginsTurn: true, next: [body] }, ...after] };
      again.next.push(...this.#stages(node, test, [tested], around));
      if (node.kind === "do") return body;
      const line = startLine(test[0] ?? node);
      return this.#point(node, test, [again], around, { line });
    }
    // A `for` also halts after each test, on the last line that PHP had compiled by then.
    const repeated = [...children(node, "increment"), ...test];
    const last = repeated.at(-1) ?? lastStatement(node);
    const line = repeated.length > 0 ? endLine(last) : opcodeLine(last);
    const isOnBorrowedLine = repeated.length === 0 && line !== startLine(node);
    const turn = { beginsTurn: isOnBorrowedLine, next: [body] };
    const tested = this.halt(node, [], [turn, ...after], around, {
      line,
      isOnBorrowedLine,
      headLine: isOnBorrowedLine ? startLine(node) : undefined,
    });
    const beginsTurn = !isOnBorrowedLine;
    const testing = this.#stages(node, test, [tested], around);
    const advancing = this.#stages(node, children(node, "increment"), testing, around);
    again.next.push({ head: headOf(node, repeated), beginsTurn, next: advancing });
    const init = children(node, "init");
    return this.halt(node, init, [{ beginsTurn, next: testing }], around, {
      line: startLine(init[0] ?? node),
    });
  }

  #switch(node: Node, next: Vertex, around: Surroundings): Vertex {
    const enclosures = [{ onBreak: next, onContinue: next }, ...around.enclosures];
    const cases = children(child(node, "body"), "children");
    const to = cases.every((each) => child(each, "test")) ? [next] : [];
    let following = next;
    for (const each of cases.toReversed()) {
      following = this.sequence(children(each, "body"), following, { ...around, enclosures });
      to.push(following);
    }
    // PHP may halt on the line of the first `case`.
    return this.halt(node, children(node, "test"), to, around, { headLine: startLine(node) });
  }

  #try(node: Node, next: Vertex, around: Surroundings): Vertex {
    let [after, inner] = [next, around];
    if (child(node, "always")) {
      const afterCleanUp = { next: [next] };
      after = this.sequence(children(node, "always"), afterCleanUp, around);
      inner = {
        enclosures: [{ cleanUp: after, afterCleanUp }, ...around.enclosures],
        onThrow: [after],
      };
    }
    const catches = children(node, "catches").map((clause) => ({
      head: headOf(clause, [], children(clause, "variable")),
      next: [this.sequence(children(clause, "body"), after, inner)],
    }));
    const onThrow = [...catches, ...inner.onThrow];
    return this.sequence(children(node, "body"), after, { ...inner, onThrow });
  }

  /** Where a jump out of `levels` loops goes first, which is any `finally` on its way. */
  #jump(levels: number, way: "onBreak" | "onContinue", { enclosures }: Surroundings): Vertex {
    const start: Vertex = { next: [] };
    let from = start;
    for (const enclosure of enclosures) {
      if ("cleanUp" in enclosure) {
        from.next.push(enclosure.cleanUp);
        from = enclosure.afterCleanUp;
      } else if (--levels === 0) {
        from.next.push(enclosure[way]);
        return start;
      }
    }
    from.next.push(this.exit);
    return start;
  }

  #label(name: string): Vertex {
    const label = this.#labels.get(name) ?? { next: [] };
    this.#labels.set(name, label);
    return label;
  }
}

function lastStatement(node: Node): Node {
  const inner = children(node, "children", "body", "alternate", "catches", "always").at(-1);
  return inner ? lastStatement(inner) : node;
}
