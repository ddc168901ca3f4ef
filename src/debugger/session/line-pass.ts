import { toText } from "../../bytes.ts";
import type { Motion } from "../../dbgp/engine.ts";
import { isPartlyRead } from "../../php/path.ts";
import { pureTestOf } from "../../php/source/expression.ts";
import { type Move, type Position, positionAfter, type Routine } from "../../php/source/flow.ts";
import { likelyOrigins, provenMoves, unexplainedNames } from "../../php/source/loop-turn.ts";
import { unionOfUses } from "../../php/source/variable-use.ts";
import type { Entry, Value } from "../../php/value.ts";
import { compiledPlace, type Place } from "../../project/place.ts";
import type { HitDoubt } from "../api.ts";
import { attemptAt } from "./attempt.ts";
import type { BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import { fiberOf, successorLines } from "./fibers.ts";
import type { Halt } from "./halt.ts";

/** A call whose next halt may belong to the same pass as its last one. */
interface OpenPass {
  readonly halt: Halt;
  readonly fiber: string;
  readonly depth: number;
  readonly place: Place;
  readonly routine: Routine;
  readonly position: Position;
  /** Where the call stands instead, if its last halt was wrongly taken for a loop's next turn. */
  readonly alternative: Position;
  /** Only where the next halt on this line could be either the same pass or a loop's next turn. */
  readonly clues: { readonly variables?: readonly Entry[]; readonly test?: boolean };
  hasThrown: boolean;
}

export interface PassVerdict {
  /** The halt is a later part of a pass that began at an earlier one. */
  readonly isCounted: boolean;
  /** The halt before this one was that of a `switch`. */
  readonly followsSwitch?: boolean;
  /** Set when nothing told the two apart. */
  readonly doubt?: HitDoubt;
  /** The next halt of this call may show that this one began no pass. */
  readonly isProvisional?: boolean;
  /** A provisional halt that has turned out to be the rest of a pass. */
  readonly refuted?: Halt;
}

const LEAVES_LOOP = new Set(["break", "return", "throw"]);
const MAX_SUSPENDED = 20;
const NEW_PASS: PassVerdict = { isCounted: false };

/**
 * Follows a pass through a line of several statements, so that it counts as one hit. The engine
 * names only the line of a halt; the file's control flow says which statement that can be.
 */
export class LinePasses {
  readonly #context: SessionContext;
  /** Outermost first within each fiber. */
  #open: OpenPass[] = [];
  /** The passes of generators that have yielded in the middle of their line. */
  #suspended: OpenPass[] = [];
  #fiber = "";
  /** Where the latest halt stands, if an open pass led to it. */
  #reached: Position = [];
  #alternative: Position = [];

  constructor(context: SessionContext) {
    this.#context = context;
  }

  /** A step does not survive a switch of fibers, so a pass in another one waits by breakpoints. */
  bindings(): BindingRequest[] {
    return this.#open.filter(({ fiber }) => fiber !== this.#fiber)
      .flatMap(({ place, routine, position }) => successorLines(place, routine, position));
  }

  /** We must see where the engine goes next, to know when the pass is over. */
  async motion(halt: Halt): Promise<Motion | undefined> {
    const open = this.#open.findLast(({ fiber }) => fiber === this.#fiber);
    return open && (await halt.depth() > open.depth ? "step_out" : "step_over");
  }

  /** Every halt comes here, before any `follow`. */
  async review(halt: Halt): Promise<PassVerdict> {
    this.#reached = this.#alternative = [];
    if (this.#open.length + this.#suspended.length === 0) return NEW_PASS;
    const [frames, depth] = await Promise.all([halt.frames(), halt.depth()]);
    const fiber = this.#fiber = fiberOf(frames);
    if (halt.kind === "throw") { for (const open of this.#open) open.hasThrown = true; }
    if (halt.kind !== "statement") return NEW_PASS;
    const left = this.#open.filter((each) => each.fiber === fiber && each.depth >= depth);
    this.#open = this.#open.filter((each) => !left.includes(each));
    const yielded = left.filter(({ position }) => position.every(({ use }) => use.yields));
    this.#suspended = [...this.#suspended, ...yielded].slice(-MAX_SUSPENDED);
    const open = await this.#resumed(halt) ??
      left.find((each) => each.depth === depth && !yielded.includes(each));
    const { path, line } = compiledPlace(halt.place);
    if (!open || open.place.path !== path) return NEW_PASS;
    const isRefuted = await fitsOnlyAlternative(open, line, halt);
    const position = isRefuted ? open.alternative : open.position;
    const fitting = open.routine.movesTo(position, line, open.hasThrown);
    const { moves, doubt, others = [] } = await choose(fitting, open, halt);
    this.#reached = positionAfter(moves);
    this.#alternative = positionAfter(others);
    const followsSwitch = moves.some(({ from, isSamePass }) =>
      isSamePass && from.node.kind === "switch"
    );
    return {
      isCounted: moves.some(({ isSamePass }) => isSamePass),
      followsSwitch,
      doubt,
      isProvisional: others.length > 0,
      refuted: isRefuted ? open.halt : undefined,
    };
  }

  /** Watches where this call goes next, if that matters. `seesEveryPass`: no condition hides one. */
  async follow(halt: Halt, seesEveryPass: boolean): Promise<void> {
    const place = compiledPlace(halt.place);
    const source = await halt.source(place.path);
    const flow = await source?.flow();
    if (!source || !flow?.hasOnwardMoves(place.line)) return;
    const [frames, depth] = await Promise.all([halt.frames(), halt.depth()]);
    const routine = frames[0] && flow.routineOf(frames[0], place.line);
    if (!routine) return;
    const position = this.#reached.length > 0
      ? this.#reached
      : routine.arrivalsAt(place.line, seesEveryPass);
    const here = routine.pointsAt(place.line);
    const all = routine.movesFrom(position);
    const onwardLines = all.filter(({ isSamePass }) => isSamePass).map(({ to }) => to.line);
    const moves = all.filter(({ from, to, isSamePass }) =>
      isSamePass || ((here.includes(to) || onwardLines.includes(to.line)) && !from.use.yields)
    );
    if (moves.length === 0) return;
    const isAmbiguous = new Set(moves.map(({ isSamePass }) => isSamePass)).size > 1 ||
      position.some(({ use }) => use.yields);
    const alternative = this.#alternative;
    const variables = isAmbiguous || alternative.length > 0 ? await halt.variables() : undefined;
    const test = variables &&
      await this.#foreseeTest(halt, position.concat(alternative), source.lines, variables);
    const fiber = this.#fiber = fiberOf(frames);
    const clues = { variables, test };
    this.#open.push({
      halt,
      fiber,
      depth,
      place,
      routine,
      position,
      alternative,
      clues,
      hasThrown: false,
    });
  }

  /** The engine does not say which generator resumes. It is one whose variables are as it left them. */
  async #resumed(halt: Halt): Promise<OpenPass | undefined> {
    const { path, line } = compiledPlace(halt.place);
    const here = this.#suspended.filter(({ place }) => place.path === path && place.line === line);
    const now = here.length > 0 ? await halt.variables() : [];
    const resumed = here.findLast(({ routine, position, clues: { variables = [] } }) =>
      unexplainedNames(routine.movesTo(position, line), variables, now).size === 0
    );
    this.#suspended = this.#suspended.filter((each) => each !== resumed);
    return resumed;
  }

  /** What the `if` at this halt will find, where asking cannot run any of the application's code. */
  async #foreseeTest(
    halt: Halt,
    [point, ...others]: Position,
    lines: readonly string[],
    variables: readonly Entry[],
  ): Promise<boolean | undefined> {
    const code = point?.node.kind === "if" && others.length === 0 && pureTestOf(point.node, lines);
    const operands = variables.filter(({ name }) => point?.use.named.has(toText(name)));
    if (!code || !operands.every(({ value }) => !isPartlyRead(value) && hasNoObject(value))) {
      return undefined;
    }
    const [result] = await attemptAt(halt, [`(bool)${code}`], this.#context);
    return result && "value" in result && result.value.kind === "scalar"
      ? result.value.text === "true"
      : undefined;
  }
}

function hasNoObject(value: Value): boolean {
  if (value.kind === "array") return value.entries.every((entry) => hasNoObject(entry.value));
  return value.kind !== "object";
}

async function fitsOnlyAlternative(open: OpenPass, line: number, halt: Halt): Promise<boolean> {
  const { routine, position, alternative, clues: { variables }, hasThrown } = open;
  if (alternative.length === 0 || !variables) return false;
  const moves = routine.movesTo(position.concat(alternative), line, hasThrown);
  const origins = likelyOrigins(moves, variables, await halt.variables());
  return origins.length > 0 && !origins.some((point) => position.includes(point));
}

/** Where a line is a loop's whole body, the rest of a pass and the next turn halt alike. */
async function choose(
  fitting: readonly Move[],
  { clues: { variables, test } }: OpenPass,
  halt: Halt,
): Promise<{ moves: readonly Move[]; doubt?: HitDoubt; others?: readonly Move[] }> {
  const isThrown = halt.arrivedBy !== undefined && fitting.some(({ isThrow }) => isThrow);
  const moves = fitting.filter(({ when, isThrow }) =>
    isThrown ? isThrow : test === undefined || when === test
  );
  const onward = moves.filter(({ isSamePass }) => isSamePass);
  const turns = moves.filter(({ isSamePass }) => !isSamePass);
  if (onward.length === 0 || turns.length === 0) return { moves };
  const proven = variables ? provenMoves(turns, variables, await halt.variables()) : [];
  if (proven.length > 0) {
    const byHeads = unionOfUses(proven.flatMap(({ heads }) => heads.map(({ use }) => use)));
    const others = onward.filter(({ from }) => !from.use.written.isDisjointFrom(byHeads.written));
    return { moves: proven, doubt: others.length > 0 ? "sharedVariable" : undefined, others };
  }
  // A stop too many is better than a `break` that is never reported.
  if (onward.every(({ to }) => to.isOnBorrowedLine)) return { moves: turns, doubt: "endlessLoop" };
  // With no variable to tell a turn by, a way out is the less likely: it is taken only once.
  const isUntold = turns.every(({ heads }) => heads.every(({ use }) => use.written.size === 0));
  if (isUntold && onward.every(({ to }) => LEAVES_LOOP.has(to.node.kind))) {
    return { moves: turns, doubt: "lastTurn" };
  }
  const isSure = turns.every(({ heads }) => heads.some(({ hasKey }) => hasKey));
  return { moves: onward, doubt: isSure ? undefined : "equalItems" };
}
