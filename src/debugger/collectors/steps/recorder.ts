import type { Motion } from "../../../dbgp/engine.ts";
import { changesBetween } from "../../../php/changes.ts";
import { unexplainedNames } from "../../../php/source/loop-turn.ts";
import { languageOf } from "../../../php/templates/line-map.ts";
import { type Entry, entryNamed } from "../../../php/value.ts";
import type { Codebase } from "../../../project/codebase.ts";
import { parseFunctionName, type ResolvedFunction } from "../../../project/functions/functions.ts";
import type { BindingRequest, LineRequest } from "../../session/bindings.ts";
import type { SessionContext } from "../../session/context.ts";
import { fiberOf, successorLines } from "../../session/fibers.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import {
  canContinue,
  mayBeEntry,
  type OpenCall,
  type SeenStatement,
  statementAt,
  type StepLogWriter,
} from "./step-log.ts";
import { TemplateCalls } from "./template-calls.ts";

const MAX_SUSPENDED = 50;

export type RecordSubject =
  | { readonly kind: "function"; readonly display: string; readonly resolved: ResolvedFunction }
  | {
    readonly kind: "file";
    readonly display: string;
    readonly entries: readonly LineRequest[];
  };

export async function findSubject(given: string, codebase: Codebase): Promise<RecordSubject> {
  if (!/[/.]/.test(given)) {
    parseFunctionName(given);
    const resolved = await codebase.functions.resolve(given);
    return { kind: "function", display: resolved.display, resolved };
  }
  const { file, source } = await codebase.open(given);
  // A template's blocks and macros can be entered from elsewhere, so any of its lines is an entry.
  const lines = languageOf(file.path)
    ? source.lines.map((_, index) => ({ line: index + 1, isExact: false }))
    : (await source.outline()).entryLines();
  const entries = lines.map(({ line, isExact }): LineRequest => ({
    type: "line",
    place: { ...file, line },
    isExact,
  }));
  return { kind: "file", display: file.shown, entries };
}

/** A recorded call that is on a stack. */
interface RunningCall {
  readonly call: OpenCall;
  readonly fiber: string;
  /** The stack's height at it. */
  readonly height: number;
}

/** Steps through the subject's statements, and lets everything else run at full speed. */
export class Recorder implements SessionObserver {
  readonly #subject: RecordSubject;
  readonly #recording: StepLogWriter;
  readonly #context: SessionContext;
  readonly #requests: BindingRequest[];
  readonly #templateCalls: TemplateCalls;
  /** Outermost first within each fiber. */
  #open: RunningCall[] = [];
  #fiber = "";
  #suspended: OpenCall[] = [];
  /** An exception was thrown since the latest recorded step, and may have cut that short. */
  #hasThrown = false;
  /** Evaluated code makes a halt read its variables anew. */
  #latest: { halt: Halt; variables: readonly Entry[] } | undefined;

  constructor(subject: RecordSubject, recording: StepLogWriter, context: SessionContext) {
    this.#subject = subject;
    this.#recording = recording;
    this.#context = context;
    this.#templateCalls = new TemplateCalls(context);
    const types = context.engine.can.separatesReturns
      ? ["call", "return"] as const
      : ["call"] as const;
    this.#requests = subject.kind === "file"
      ? [...subject.entries]
      : subject.resolved.engineNames.flatMap((name) => types.map((type) => ({ type, name })));
  }

  /**
   * A step does not survive a switch of fibers, so a call in another one is met by breakpoints. The
   * engine heeds those only in a call that was running as one was set, hence one at its first step.
   */
  bindings(): BindingRequest[] {
    if (this.#recording.isFull) return [];
    const waiting = this.#open.filter(({ fiber, call }) =>
      fiber !== this.#fiber || (fiber !== "" && !call.last?.previous)
    );
    if (waiting.length === 0) return this.#requests;
    return this.#requests.concat(
      waiting.flatMap(({ call: { last, routine, position } }) =>
        last && routine ? successorLines(last.place, routine, position) : []
      ),
    );
  }

  async motion(halt: Halt): Promise<Motion | undefined> {
    const innermost = this.#innermost();
    if (!innermost || this.#recording.isFull) return undefined;
    const variables = this.#latest?.halt === halt && await halt.variables();
    if (variables && variables !== this.#latest?.variables) {
      this.#recording.noteEdit(innermost.call, variables);
    }
    return await halt.depth() > innermost.height ? "step_out" : "step_over";
  }

  async onHalt(halt: Halt): Promise<void> {
    if (this.#recording.isFull || halt.isWithinTemplateLine) return;
    const isEntry = halt.kind === "statement" && await this.#isEntry(halt);
    if (!isEntry && this.#open.length === 0) return;
    // Where the statement is likely to be recorded, its variables travel with the stack.
    const isLikely = halt.kind === "statement" &&
      (isEntry || this.#innermost()?.call.last?.place.path === halt.place.path);
    const [frames] = await Promise.all([halt.frames(), isLikely && halt.variables()]);
    const fiber = this.#fiber = fiberOf(frames);
    this.#hasThrown ||= halt.kind === "throw" || halt.isDying;
    if (halt.kind === "return") return await this.#noteReturn(halt);
    if (halt.kind !== "statement") return;
    const height = frames.length;
    const left = this.#open.filter((open) => open.fiber === fiber && open.height > height);
    // A generator that has given way to its caller stands at a `yield`, whatever else its line holds.
    for (const { call } of left.filter(({ call }) => isAtYield(call))) {
      call.position = call.position.filter(({ use }) => use.yields);
    }
    this.#closeWhere((open) => left.includes(open));
    const known = this.#innermost()?.height === height ? this.#innermost() : undefined;
    if (!known && !isEntry) return;
    const seen = await statementAt(halt);
    // Only a place's first throws are followed to their catch.
    const statement = { ...seen, isAfterThrow: seen.isAfterThrow || this.#hasThrown };
    // The engine tells of each call of a function. After a `yield`, any generator may be resuming.
    const isOver = known && (
      (isEntry && await hasBegunAnew(known.call, statement, halt)) ||
      (isEntry && (this.#subject.kind === "function" || isAtYield(known.call))) ||
      !canContinue(known.call, statement)
    );
    if (isOver) this.#closeWhere((open) => open === known);
    if (isOver && !isEntry) return;
    const variables = await halt.variables();
    let call = isOver ? undefined : known?.call;
    if (!call) {
      const open = (): OpenCall => this.#recording.openCall(statement);
      call = languageOf(statement.place.path) === "twig"
        ? await this.#templateCalls.callAt(statement, halt, open)
        : this.#resumed(statement, variables) ?? open();
      this.#open.push({ call, fiber, height });
    }
    this.#recording.add(call, statement, variables);
    this.#latest = { halt, variables };
    this.#hasThrown = false;
  }

  onScriptEnd(): void {
    // A call in another fiber was left suspended, and a full recording has lost track of its calls.
    if (!this.#recording.isFull) this.#closeWhere(({ fiber }) => fiber === "");
  }

  #innermost(): RunningCall | undefined {
    return this.#open.findLast(({ fiber }) => fiber === this.#fiber);
  }

  /** Whether a call of the subject may begin or resume at this halt. */
  async #isEntry(halt: Halt): Promise<boolean> {
    const subject = this.#subject;
    return subject.kind === "function"
      ? await halt.isHitOf(subject.resolved, "call")
      : subject.entries.some(({ place }) => this.#context.bindings.covers(place, halt.place));
  }

  async #noteReturn(halt: Halt): Promise<void> {
    const innermost = this.#innermost();
    if (!innermost || await halt.depth() !== innermost.height) return;
    const { value, withheldFor } = !isAtYield(innermost.call) && await halt.returned() || {};
    innermost.call.withheldFor = withheldFor;
    if (value?.kind !== "unset") innermost.call.returned = value;
    this.#closeWhere((open) => open === innermost);
  }

  #closeWhere(isOver: (open: RunningCall) => boolean): void {
    const over = this.#open.filter(isOver);
    if (over.length === 0) return;
    for (const { call } of over) call.hasReturned = !this.#hasThrown && !isAtYield(call);
    this.#open = this.#open.filter((open) => !over.includes(open));
    this.#suspended = [...this.#suspended, ...over.map(({ call }) => call).filter(isAtYield)].slice(
      -MAX_SUSPENDED,
    );
  }

  /**
   * The engine does not say which generator resumes. It is the one whose variables are most alike,
   * leaving aside at first those that its way here writes.
   */
  #resumed(statement: SeenStatement, variables: readonly Entry[]): OpenCall | undefined {
    const candidates = this.#suspended.filter((call) => canContinue(call, statement))
      .flatMap((call) => {
        const before = call.last?.variables ?? [];
        const changes = changesBetween(before, variables);
        const moves = call.routine?.movesTo(call.position, statement.place.line);
        const unexplained = unexplainedNames(moves ?? [], before, variables);
        // Other code may change an object while a generator waits, but seldom its plain variables.
        const isFresh = mayBeEntry(statement) &&
          changes.some(({ path, after }) =>
            after.kind === "unset" || after.kind !== "object" && unexplained.has(path)
          );
        if (isFresh || moves?.length === 0) return [];
        return [{ call, unexplained: unexplained.size, changes: changes.length }];
      });
    const call = candidates.sort((a, b) =>
      a.unexplained - b.unexplained || a.changes - b.changes
    )[0]
      ?.call;
    this.#suspended = this.#suspended.filter((other) => other !== call);
    return call;
  }
}

/** After a line that may return, a loop's head at the entry may be the next call's. Its variables tell. */
async function hasBegunAnew(
  { position, last }: OpenCall,
  statement: SeenStatement,
  halt: Halt,
): Promise<boolean> {
  const kinds = position.map(({ node }) => node.kind);
  if (!last || !kinds.includes("return") || kinds.includes("unset")) return false;
  if (!mayBeEntry(statement)) return false;
  const variables = await halt.variables();
  return last.variables.some(({ name, value }) =>
    value.kind !== "unset" && (entryNamed(variables, name)?.value.kind ?? "unset") === "unset"
  );
}

function isAtYield({ position }: OpenCall): boolean {
  return position.some(({ use }) => use.yields);
}
