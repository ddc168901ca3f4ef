import { type FlowGraph, flowGraph, type Vertex } from "./flow-graph.ts";
import type { HaltPoint, Head } from "./halt-point.ts";
import {
  child,
  children,
  endLine,
  isClosure,
  isFunction,
  type Node,
  startLine,
  text,
  walk,
} from "./syntax.ts";
import { unionOfUses, type VariableUse } from "./variable-use.ts";

/** One way from a halt to the next halt of the same call. */
export interface Move {
  readonly from: HaltPoint;
  readonly to: HaltPoint;
  /** The heads that run on the way, in order. */
  readonly heads: readonly Head[];
  /** The heads of the `foreach` loops that end on the way. */
  readonly endedHeads: readonly Head[];
  /** It stays on its line, with no turn of a loop on the way. */
  readonly isSamePass: boolean;
  readonly isThrow: boolean;
  /** From an `if`: what its test must give for this move. */
  readonly when: boolean | undefined;
}

/**
 * Where one call stands. Xdebug names only a line, so this holds each point there that fits the
 * halts so far. It is empty at a halt that the source does not explain.
 */
export type Position = readonly HaltPoint[];

/** The halts of one function, or of a file's own code, and the moves between them. */
export class Routine {
  /** Undefined for a file's own code. */
  readonly node: Node | undefined;
  readonly #statements: readonly Node[];
  readonly #moves = new Map<HaltPoint, readonly Move[]>();
  readonly #byLine = new Map<number, Position>();
  #built: FlowGraph | undefined;
  #entry: HaltPoint | undefined;
  #isGenerator: boolean | undefined;
  #incoming: ReadonlyMap<HaltPoint, readonly Move[]> | undefined;

  constructor(statements: readonly Node[], node?: Node) {
    this.#statements = statements;
    this.node = node;
  }

  get isClosure(): boolean {
    return isClosure(this.node);
  }

  get parameters(): string[] {
    return children(this.node, "arguments").map((parameter) =>
      `$${text(child(parameter, "name"))}`
    );
  }

  get points(): HaltPoint[] {
    return [...this.#graph.vertices.keys()];
  }

  get #graph(): FlowGraph {
    return this.#built ??= flowGraph(this.#statements, this.node);
  }

  get isGenerator(): boolean {
    return this.#isGenerator ??= this.points.some(({ use }) => use.yields);
  }

  /** The first halt of a call. */
  entry(): HaltPoint | undefined {
    return this.#entry ??= reach([this.#graph.entry])[0]?.to;
  }

  /** The entry, if a halt on `line` can be that. */
  entryAt(line: number): Position {
    return this.pointsAt(line).filter((point) => point === this.entry());
  }

  pointsAt(line: number): Position {
    const points = this.#byLine.get(line) ?? onLine(this.points, line, (point) => point);
    this.#byLine.set(line, points);
    return points;
  }

  /**
   * Where a call may stand when a pass through `line` begins. `isFromElsewhere` rules out the turn
   * of a loop that never left the line.
   */
  arrivalsAt(line: number, isFromElsewhere: boolean): Position {
    const here = this.pointsAt(line);
    if (here.length < 2) return here;
    const arrivals = this.movesInto(here).filter(({ from, isSamePass }) =>
      !isSamePass && !(isFromElsewhere && here.includes(from) && !from.use.yields)
    );
    return [...new Set([...this.entryAt(line), ...positionAfter(arrivals)])];
  }

  movesInto(position: Position): Move[] {
    this.#incoming ??= Map.groupBy(this.movesFrom(this.points), ({ to }) => to);
    return position.flatMap((point) => this.#incoming?.get(point) ?? []);
  }

  movesFrom(position: Position): Move[] {
    return position.flatMap((point) => {
      const moves = this.#moves.get(point) ?? this.#findMoves(point);
      this.#moves.set(point, moves);
      return moves;
    });
  }

  /** The moves that explain a halt on `line`. Throws count after one was seen, or if nothing else fits. */
  movesTo(position: Position, line: number, mayHaveThrown = false): Move[] {
    const here = this.pointsAt(line);
    const all = this.movesFrom(position);
    const exact = all.filter(({ to }) => here.includes(to));
    const moves = exact.length > 0 ? exact : onLine(all, line, ({ to }) => to);
    const ordinary = moves.filter(({ isThrow }) => !isThrow);
    return mayHaveThrown || ordinary.length === 0 ? moves : ordinary;
  }

  #findMoves(from: HaltPoint): Move[] {
    const { next = [], onThrow = [] } = this.#graph.vertices.get(from) ?? {};
    const moves = (starts: readonly Vertex[], isThrow: boolean, when?: boolean): Move[] =>
      reach(starts).map(({ turns, ...way }) => {
        const { to } = way;
        const isOnward = to.line === from.line && !turns;
        return { ...way, from, isSamePass: isOnward || to.isOnBorrowedLine, isThrow, when };
      });
    const ordinary = from.node.kind === "if"
      ? next.flatMap((branch, index) => moves([branch], false, index === 0))
      : moves(next, false);
    return [...ordinary, ...moves(onThrow, true)];
  }
}

interface Way extends Pick<Move, "to" | "heads" | "endedHeads"> {
  readonly turns: boolean;
}

/** The first halts from these vertices on. */
function reach(starts: readonly Vertex[]): Way[] {
  const ways: Way[] = [];
  const seen = new Set<Vertex>();
  const none: readonly Head[] = [];
  const pending = starts.map((vertex) => ({ vertex, heads: none, endedHeads: none, turns: false }));
  for (const { vertex, ...before } of pending) {
    if (seen.has(vertex)) continue;
    seen.add(vertex);
    const heads = vertex.head ? [...before.heads, vertex.head] : before.heads;
    const endedHeads = vertex.endedHead
      ? [...before.endedHeads, vertex.endedHead]
      : before.endedHeads;
    const turns = before.turns || vertex.beginsTurn === true;
    if (vertex.point) ways.push({ to: vertex.point, heads, endedHeads, turns });
    if (vertex.point && !vertex.isOptional) continue;
    for (const next of vertex.next) pending.push({ vertex: next, heads, endedHeads, turns });
  }
  return ways;
}

/** Those expected on `line`, or else those whose code spans it. */
function onLine<T>(items: readonly T[], line: number, pointOf: (item: T) => HaltPoint): T[] {
  const expected = items.filter((item) => pointOf(item).line === line);
  return expected.length > 0
    ? expected
    : items.filter((item) => pointOf(item).firstLine <= line && line <= pointOf(item).lastLine);
}

export function positionAfter(moves: readonly Move[]): Position {
  return [...new Set(moves.map(({ to }) => to))];
}

/** The names that Xdebug gives to a frame of a file's own code. */
const FILE_FRAME = /^(\{main\}|eval|(include|require)(_once)?)$/;

export function isFileFrame(frameName: string): boolean {
  return FILE_FRAME.test(frameName);
}

/** What the engine tells of the code that a frame runs. */
export interface FrameIdentity {
  readonly name: string;
  /** A closure's last line. */
  readonly closureEnd?: number;
}

/** How the halts on one line make up its passes. */
export interface LineShape {
  readonly haltsOnceAPass: boolean;
  /** No closure halts there beside the code around it. */
  readonly isOneRoutine: boolean;
  /** It lies in a named function or a method. */
  readonly isInDeclaration: boolean;
  /** The variables that are written before a later halt of the same pass. */
  readonly writtenMidPass: readonly string[];
  /** Other lines after which PHP halts here with no statement of this line about to run. */
  readonly leadIns: readonly number[];
  /** Where a `switch` begins that may halt here, on its first `case`, before it has chosen one. */
  readonly switchLine?: number;
}

/** The control flow of a whole file. Each function's part is worked out when first needed. */
export class Flow {
  readonly #file: Routine;
  readonly #functions: readonly Routine[];
  readonly #byLine = new Map<number, readonly Routine[]>();
  readonly #uses = new Map<number, VariableUse>();
  readonly #shapes = new Map<number, LineShape>();

  constructor(statements: readonly Node[]) {
    this.#file = new Routine(statements);
    this.#functions = [...walk(statements)]
      .filter((node) => isFunction(node) && child(node, "body"))
      .map((node) => new Routine(children(node, "body"), node));
  }

  /** The file's own code and the functions around `line`, outermost first. */
  around(line: number): readonly Routine[] {
    const routines = this.#byLine.get(line) ?? [
      this.#file,
      ...this.#functions.filter(({ node }) =>
        node && startLine(node) <= line && line <= endLine(node)
      ),
    ];
    this.#byLine.set(line, routines);
    return routines;
  }

  shapeOf(line: number): LineShape {
    const known = this.#shapes.get(line);
    if (known) return known;
    const spanning = this.around(line).filter((routine) => routine.pointsAt(line).length > 0);
    const expected = spanning.filter((routine) =>
      routine.pointsAt(line).some((point) => point.line === line)
    );
    const halting = expected.length > 0 ? expected : spanning;
    const onward = halting.flatMap((routine) => routine.movesInto(routine.pointsAt(line)))
      .filter(({ isSamePass }) => isSamePass).map(({ from }) => from);
    const switchLine = onward.find(({ node, firstLine }) =>
      node.kind === "switch" && firstLine < line
    )
      ?.firstLine;
    const shape = {
      switchLine,
      haltsOnceAPass: onward.length === 0,
      isOneRoutine: halting.length < 2,
      isInDeclaration: this.around(line).some(({ node }) => node && !isClosure(node)),
      writtenMidPass: [...unionOfUses(onward.map(({ use }) => use)).written],
      leadIns: [...new Set(onward.map((from) => from.line).concat(switchLine ?? []))].filter((
        other,
      ) => other !== line),
    };
    this.#shapes.set(line, shape);
    return shape;
  }

  /** Whether each pass of `routine` through `line` is a call of it, and a breakpoint stays there. */
  isEntryLine(routine: Routine, line: number): boolean {
    const here = routine.pointsAt(line);
    // The engine gives a line to the smallest function around it.
    const inner = this.around(line).at(-1);
    return routine.entryAt(line).length > 0 && !routine.isGenerator &&
      routine.movesInto(here).every(({ from, isSamePass }) => isSamePass && here.includes(from)) &&
      inner?.pointsAt(line).some((point) => point.line === line) === true;
  }

  haltsOn(line: number): boolean {
    return this.around(line).some((routine) =>
      routine.pointsAt(line).some((point) => point.line === line)
    );
  }

  /** Whether a pass can go on after a halt on `line`, there or on a borrowed line. */
  hasOnwardMoves(line: number): boolean {
    return this.around(line).some((routine) =>
      routine.movesFrom(routine.pointsAt(line)).some(({ isSamePass }) => isSamePass)
    );
  }

  /** What the statements on `line`, and those that lead to them, do with their variables. */
  useAround(line: number): VariableUse {
    const known = this.#uses.get(line);
    if (known) return known;
    const routine = this.around(line).findLast((each) => each.pointsAt(line).length > 0);
    const here = routine?.pointsAt(line) ?? [];
    const before = routine?.movesInto(here).filter(({ isThrow }) => !isThrow) ?? [];
    const use = unionOfUses([...here, ...before.map(({ from }) => from)].map(({ use }) => use));
    this.#uses.set(line, use);
    return use;
  }

  /** What a frame is running when it halts on `line`. */
  routineOf({ name, closureEnd }: FrameIdentity, line: number): Routine | undefined {
    if (isFileFrame(name)) return this.#file;
    const isAnonymous = name.includes("{closure");
    const candidates = this.around(line).filter((routine) =>
      routine.node && routine.isClosure === isAnonymous
    );
    if (candidates.length < 2) return candidates[0];
    const named = candidates.filter(({ node }) =>
      node && (isAnonymous ? endLine(node) === closureEnd : name.endsWith(text(node)))
    );
    const halting = (named.length > 0 ? named : candidates).filter((routine) =>
      routine.pointsAt(line).some((point) => point.line === line)
    );
    return halting.at(-1) ?? candidates.findLast((routine) => routine.pointsAt(line).length > 0);
  }
}
