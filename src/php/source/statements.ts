import { codeLines } from "./line-parts.ts";
import { opcodeLine } from "./opcode-line.ts";
import {
  allStops,
  BRANCHING,
  entryOf,
  exitOf,
  firstStop,
  type HaltingNode,
  headOf,
  isGenerator,
  isStop,
  opensClosure,
  partsOf,
} from "./stops.ts";
import {
  child,
  children,
  endLine,
  isClass,
  isClosure,
  isFunction,
  type Node,
  nodesSpanning,
  startLine,
  type Syntax,
  text,
  walk,
} from "./syntax.ts";

export interface EntryLine {
  readonly line: number;
  /** The engine would move it into a closure, and an earlier entry lets us set it again. */
  readonly isExact: boolean;
}

/** What a breakpoint stands on. */
export interface Anchor {
  /** The line to give the engine, which moves it down onto an opcode. */
  readonly engineLine: number;
  /** Where the statement begins. */
  readonly line: number;
  /** Where PHP is expected to halt for it. */
  readonly haltLine: number;
  /** Undefined in a file that does not parse. */
  readonly statement: Node | undefined;
  /**
   * Set where the engine would move the breakpoint into a closure. PHP halts on this line before it
   * gets to the statement, and by then the breakpoint can be set so that it stays.
   */
  readonly earlierLine?: number;
}

/** How far down Xdebug looks for an opcode. After that it looks upwards, at other statements. */
const ENGINE_REACH = 5;
const CONSTANT_EXPRESSIONS = new Set(["constant", "property", "parameter", "attribute"]);

/** Where a file's code runs. Its lines are for the engine, which moves each onto an opcode. */
export class Outline {
  readonly #lines: readonly string[];
  readonly #syntax: Syntax;
  readonly #functions: readonly Node[];
  /** An arrow function's body can itself be a function, which then does not stand for its brace. */
  readonly #arrowBodies: ReadonlySet<Node>;

  constructor(lines: readonly string[], syntax: Syntax) {
    this.#lines = lines;
    this.#syntax = syntax;
    this.#functions = [...walk(syntax.statements)].filter((node) =>
      isFunction(node) && child(node, "body")
    );
    this.#arrowBodies = new Set(this.#functions.flatMap((node) => children(node, "body")));
  }

  /** The statement at `line`, or else the next one to run. Undefined when nothing can run there. */
  anchorAt(line: number): Anchor | undefined {
    if (!this.#syntax.isComplete) {
      return { engineLine: line, line, haltLine: line, statement: undefined };
    }
    const stop = this.#among(this.#syntax.statements, line, undefined);
    if (!stop) return undefined;
    const first = this.#isBrace(stop) ? endLine(stop) : startLine(stop);
    const engineLine = this.#engineLine(stop);
    const haltLine = this.#isBrace(stop) ? first : opcodeLine(stop);
    return {
      engineLine,
      line: Math.max(first, engineLine),
      haltLine,
      statement: stop,
      earlierLine: this.#earlierLine(stop),
    };
  }

  /** The lines on which breakpoints catch every entry into the file's code. */
  entryLines(): readonly EntryLine[] {
    const resumptions = this.#functions.filter(isGenerator)
      .flatMap((generator) => [...allStops(children(generator, "body")), exitOf(generator)]);
    const stops = [
      ...resumptions,
      firstStop(this.#syntax.statements),
      ...this.#functions.map(entryOf),
    ];
    const byLine = new Map(
      stops.filter((stop) => stop !== undefined).map((stop) => [this.#engineLine(stop), stop]),
    );
    return [...byLine].sort(([a], [b]) => a - b)
      .map(([line, stop]) => ({ line, isExact: this.#earlierLine(stop) !== undefined }));
  }

  #isBrace(stop: Node): boolean {
    return isFunction(stop) && !this.#arrowBodies.has(stop);
  }

  #engineLine(stop: Node): number {
    if (this.#isBrace(stop)) return endLine(stop);
    const [start, opcode] = [startLine(stop), opcodeLine(stop)];
    if (opcode - start > ENGINE_REACH) return opcode;
    return opcode - start < ENGINE_REACH && this.#needsRunUp(stop) ? start - 1 : start;
  }

  /**
   * The engine gives a line to the smallest function around it, so a breakpoint on
   * `return array_map(function () {` would slide into the closure. From the line above it lands
   * on the statement, provided that no code is there.
   */
  #needsRunUp(stop: Node): boolean {
    const line = startLine(stop);
    if (!opensClosure(stop) || line === 1) return false;
    if (this.#functions.some((node) => endLine(node) === line - 1)) return false;
    return !codeLines(this.#syntax).has(line - 1) || stop === firstStop(this.#syntax.statements) ||
      this.#functions.some((node) =>
        entryOf(node) === stop && startLine(node) < line && !isClosure(node)
      );
  }

  #slides(stop: Node): boolean {
    return this.#isInConstantClosure(stop) ||
      !this.#isBrace(stop) && opensClosure(stop) && opcodeLine(stop) === startLine(stop) &&
        !this.#needsRunUp(stop);
  }

  /** The engine knows no lines of a closure in a constant, a default or an attribute. */
  #isInConstantClosure(stop: Node): boolean {
    return nodesSpanning(this.#syntax, startLine(stop)).some((node) =>
      CONSTANT_EXPRESSIONS.has(node.kind) &&
      walk(children(node, "value", "args")).some((inner) => inner === stop)
    );
  }

  /** For a statement that slides: the first halt of the named function around it, or of the file. */
  #earlierLine(stop: Node): number | undefined {
    if (!this.#slides(stop)) return undefined;
    const line = startLine(stop);
    const outermost = this.#functions.find((node) =>
      !isClosure(node) && startLine(node) <= line && line <= endLine(node)
    );
    const entry = outermost ? entryOf(outermost) : firstStop(this.#syntax.statements);
    return entry && !this.#slides(entry) ? this.#engineLine(entry) : undefined;
  }

  /** The stop for `line` in a list of statements, which is followed by `after`. */
  #among(statements: readonly Node[], line: number, after: HaltingNode): HaltingNode {
    const starting = statements.find((node) => startLine(node) === line && isStop(node));
    if (starting) return starting;
    const index = statements.findLastIndex((node) => startLine(node) <= line);
    const current = statements[index];
    const rest = statements.slice(index + 1);
    const next = firstStop(rest) ?? after;
    if (current && line <= this.#lastLine(current)) return this.#inside(current, line, next);
    const [below] = rest;
    if (below?.kind === "function" && (!next || this.#touches(line, below))) return entryOf(below);
    return below && isClass(below) && this.#touches(line, below) ? undefined : next;
  }

  #inside(statement: Node, line: number, after: HaltingNode): HaltingNode {
    if (isFunction(statement)) return this.#inFunction(statement, line);
    if (isClass(statement)) return this.#inClass(statement, line);
    const parts = partsOf(statement);
    const head = headOf(statement);
    const nested = this.#inExpressions(head, line);
    if (nested) return nested;
    if (statement.kind === "do" && head.some((test) => line >= startLine(test))) {
      return firstStop(parts) ?? after;
    }
    if (isStop(statement)) {
      const isInHead = line === startLine(statement) || head.some((node) => line <= endLine(node));
      if (isInHead || !BRANCHING.has(statement.kind)) return statement;
    }
    if (statement.kind === "switch") return this.#inCases(parts, line, after);
    if (statement.kind !== "if" && statement.kind !== "try") return this.#among(parts, line, after);
    const branch = parts.findLast((part, index) => {
      const previous = parts[index - 1];
      return !previous || line >= startLine(part) || line > endLine(previous);
    });
    const cleanUp = children(statement, "always").filter((part) => part !== branch);
    return branch ? this.#inside(branch, line, firstStop(cleanUp) ?? after) : after;
  }

  /** A case without statements falls through to the next. */
  #inCases(cases: readonly Node[], line: number, after: HaltingNode): HaltingNode {
    const index = Math.max(0, cases.findLastIndex((node) => startLine(node) <= line));
    const statements = cases.slice(index, index + 1).flatMap(partsOf);
    return this.#among(statements, line, firstStop(cases.slice(index + 1)) ?? after);
  }

  #inFunction(node: Node, line: number): HaltingNode {
    const body = child(node, "body");
    const inHead = line > startLine(node) &&
      this.#inExpressions(children(node, "arguments", "attrGroups"), line);
    if (inHead || !body) return inHead || undefined;
    if (body.kind === "block") return this.#among(partsOf(body), line, exitOf(node));
    return line > startLine(body) && this.#inExpressions([body], line) || body;
  }

  #inClass(node: Node, line: number): HaltingNode {
    const members = children(node, "body").flatMap((member) => {
      const hooks = children(member, "properties").flatMap((field) => children(field, "hooks"));
      return hooks.length > 0 ? hooks : [member];
    });
    const member = members.find((each) => isFunction(each) && startLine(each) === line) ??
      members.find((candidate) => line <= endLine(candidate));
    if (!member || !isFunction(member)) {
      return this.#inExpressions(
        [...children(node, "attrGroups"), ...member ? [member] : []],
        line,
      );
    }
    const head = [node, ...children(node, "name", "extends", "implements")];
    const isInHead = line < startLine(member) && head.some((part) => line <= startLine(part));
    return isInHead ? undefined : this.#inFunction(member, line);
  }

  #inExpressions(expressions: readonly Node[], line: number): HaltingNode {
    const isScope = (node: Node): boolean => isFunction(node) || isClass(node);
    const scope = [...walk(expressions, (node) => !isScope(node))]
      .findLast((node) => isScope(node) && startLine(node) <= line && line <= endLine(node));
    return scope && this.#inside(scope, line, undefined);
  }

  /** Text between PHP tags ends on the line of the next tag, which belongs to what that opens. */
  #lastLine(statement: Node): number {
    const last = endLine(statement);
    const endsAtTag = statement.kind === "inline" && /(^|\n)[ \t]*$/.test(text(statement, "raw"));
    return endsAtTag ? last - 1 : last;
  }

  /** Whether no blank line parts `line` from a declaration, as with its docblock or attributes. */
  #touches(line: number, declaration: Node): boolean {
    const between = this.#lines.slice(line - 1, startLine(declaration) - 1);
    return between.every((content) => content.trim() !== "");
  }
}
