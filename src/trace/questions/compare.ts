/** Walks the project code of two runs side by side. */

import { valueChanges } from "../../php/changes.ts";
import { leafText, type Value } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { ComparisonAnswer, RunDifference } from "../answers/comparison.ts";
import { isAssignment, lineOfEvent } from "../flow/body.ts";
import type { Callee } from "../reader/call-index.ts";
import type { BodyEvent, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { channelRead } from "../track/crossings.ts";
import { autoloadersOf, projectCallsBelow } from "../reader/own-calls.ts";
import { type Both, sideOf, sidesAtReturns } from "./branch-sides.ts";

const MAX_VALUES = 5;
const MAX_BRANCHES = 3;
const MAX_DEPTH = 200;
const MAX_STEPS = 200_000;
/** How far ahead the runs are searched for the step at which they agree again. */
const LOOKAHEAD = 50;
/** Clocks, random numbers and handles differ in any two runs. */
const VOLATILE =
  /^(date|gmdate|hrtime|memory_get_\w+|spl_object_(id|hash)|getmypid|session_id|tempnam|wp_create_nonce|csrf_token|now)$/;
const VOLATILE_VALUE = /^(resource\(|1\d{9}\.\d+$)/;

/** One of the two runs. */
interface ComparedRun {
  readonly trace: Trace;
  readonly autoloaders: ReadonlySet<Callee>;
}

export async function compare(
  earlier: Trace,
  later: Trace,
  runs: Both<number>,
): Promise<ComparisonAnswer> {
  const walk = new Walk([
    { trace: earlier, autoloaders: autoloadersOf(earlier) },
    { trace: later, autoloaders: autoloadersOf(later) },
  ]);
  await walk.frames([0, 0], 0);
  return {
    kind: "compare",
    runs,
    steps: walk.steps,
    differences: walk.differences,
    hasMore: walk.hasMore,
  };
}

/** What a project frame did, or for a vendor frame, the project calls below it. */
function stepsOf({ trace, autoloaders }: ComparedRun, frame: number): BodyEvent[] {
  const events: IteratorObject<BodyEvent> = trace.isProject(frame)
    ? trace.body(frame).filter((event) =>
      isAssignment(event) || !autoloaders.has(trace.callee(event))
    )
    : projectCallsBelow(trace, frame);
  return [...events.take(MAX_STEPS)];
}

class Walk {
  readonly differences: RunDifference[] = [];
  steps = 0;
  hasMore = false;
  readonly #runs: Both<ComparedRun>;
  /** A pair of values is told where it first appears, and not wherever it is passed on to. */
  readonly #told = new Set<string>();
  #branches = 0;

  constructor(runs: Both<ComparedRun>) {
    this.#runs = runs;
  }

  async frames(frames: Both<number>, depth: number): Promise<void> {
    const [a, b] = this.#runs;
    const [left, right] = [stepsOf(a, frames[0]), stepsOf(b, frames[1])];
    const file = a.trace.callee(frames[0]).definition?.file ?? "";
    // After an edit, the same statement may stand on another line.
    const hasLines = a.trace.isProject(frames[0]) && a.trace.source(file) !== undefined;
    const keys = ({ trace }: ComparedRun, events: readonly BodyEvent[]): string[] =>
      events.map((event) => `${hasLines && lineOfEvent(trace, event)} ${keyOf(trace, event)}`);
    const [leftKeys, rightKeys] = [keys(a, left), keys(b, right)];
    for (let i = 0, j = 0; i < left.length || j < right.length;) {
      if (++this.steps > MAX_STEPS || depth > MAX_DEPTH) return void (this.hasMore = true);
      if (this.steps % 200 === 0) await a.trace.giveWay();
      const [first, second] = [left[i], right[j]];
      if (first !== undefined && second !== undefined && leftKeys[i] === rightKeys[j]) {
        await this.#step([first, second], frames, depth);
        [i, j] = [i + 1, j + 1];
        continue;
      }
      const [skipLeft, skipRight] =
        nextAgreement(leftKeys.slice(i, i + LOOKAHEAD), rightKeys.slice(j, j + LOOKAHEAD)) ??
          [left.length - i, right.length - j];
      await this.#branch(frames, [first, second], [left[i - 1], right[j - 1]]);
      [i, j] = [i + skipLeft, j + skipRight];
    }
  }

  async #step(
    [first, second]: Both<BodyEvent>,
    frames: Both<number>,
    depth: number,
  ): Promise<void> {
    const [{ trace: a }, { trace: b }] = this.#runs;
    if (isAssignment(first) && isAssignment(second)) {
      const place = b.place(second.file, second.line);
      // A row of `+=` has what was added, and not the sum.
      const name = second.operator === "=" ? second.target : `${second.target} ${second.operator}`;
      return this.#values(place, name, frames, [first.traced, second.traced]);
    }
    if (isAssignment(first) || isAssignment(second)) return;
    const callee = b.callee(second);
    const name = callee.name.replace(/.*\\/, "");
    const place = b.isFromProject(second) ? b.site(second) : b.home(second) ?? b.site(second);
    const calls = [first, second] as const;
    const given = a.tracedArguments(first);
    for (const [position, traced] of b.tracedArguments(second).entries()) {
      this.#values(place, `${name}() argument ${position + 1}`, calls, [given[position], traced]);
    }
    const branches = this.#branches;
    await this.frames(calls, depth + 1);
    if (this.#branches === branches) await this.#returns(calls);
    const isVolatile = VOLATILE.test(callee.shortName) ||
      channelRead(callee) === "system" && callee.name !== "getenv";
    const magic = callee.shortName === "__get" ? b.argument(second, 0) : undefined;
    const label = magic?.kind === "string" ? `->${magic.bytes}` : `${name}()`;
    this.#values(place, label, calls, [a.tracedResult(first), b.tracedResult(second)], isVolatile);
  }

  #values(
    place: Place,
    label: string,
    calls: Both<number>,
    [before, after]: Both<string | undefined>,
    isVolatile = false,
  ): void {
    if (before === after || before === undefined || after === undefined) return;
    const whole = [parseTracedValue(before), parseTracedValue(after)] as const;
    // Containers and requests hold a little of everything, and project code reads what matters from them.
    if (
      whole.every((value) => value.kind === "object" && value.className !== "stdClass") &&
      classOf(whole[0]) === classOf(whole[1])
    ) return;
    const fresh = valueChanges(label, ...whole).filter(({ before, after }) => {
      const pair = [before, after].map(textOfValue);
      const isNoise = pair.some((text) => VOLATILE_VALUE.test(text));
      const isDerived = this.differences.some((other) =>
        other.kind === "value" &&
        other.values.map(textOfValue).every((text, side) =>
          text.length > 2 && pair[side]?.includes(text)
        )
      );
      return !isNoise && !isDerived && this.#told.size < this.#told.add(pair.join("\0")).size;
    });
    const [change] = fresh;
    if (!change || isVolatile || !this.#hasRoomFor("value", MAX_VALUES)) return;
    this.differences.push({
      kind: "value",
      place,
      label: change.path,
      calls,
      values: [change.before, change.after],
    });
  }

  async #branch(
    frames: Both<number>,
    next: Both<BodyEvent | undefined>,
    previous: Both<BodyEvent | undefined>,
  ): Promise<void> {
    const [{ trace: a }, { trace: b }] = this.#runs;
    const lines = [next[0] && lineOfEvent(a, next[0]), next[1] && lineOfEvent(b, next[1])];
    const within = b.callee(frames[1]).name;
    this.#branches++;
    const isNew = this.#told.size < this.#told.add(`${within} ${lines}`).size;
    if (!isNew || !this.#hasRoomFor("branch", MAX_BRANCHES)) return;
    const from = previous[1] === undefined ? 0 : lineOfEvent(b, previous[1]);
    const ahead = lines.flatMap((line) => line !== undefined && line >= from ? line : []);
    const stretch = { from, to: Math.min(...ahead) };
    this.differences.push({
      kind: "branch",
      within,
      home: b.isProject(frames[1])
        ? b.home(frames[1])
        : b.isFromProject(frames[1])
        ? b.site(frames[1])
        : undefined,
      sides: [
        await sideOf(a, frames[0], next[0], stretch),
        await sideOf(b, frames[1], next[1], stretch),
      ],
    });
  }

  /** A branch whose arms only return leaves no row, and shows by its result. */
  async #returns(calls: Both<number>): Promise<void> {
    const [{ trace: a }, { trace: b }] = this.#runs;
    if (!b.isProject(calls[1]) || a.tracedResult(calls[0]) === b.tracedResult(calls[1])) return;
    const sides = await sidesAtReturns([a, b], calls);
    const within = b.callee(calls[1]).name;
    const lines = sides?.map(({ next }) => next?.place.line);
    const isNew = this.#told.size < this.#told.add(`${within} ${lines}`).size;
    if (!sides || !isNew || !this.#hasRoomFor("branch", MAX_BRANCHES)) return;
    this.differences.push({ kind: "branch", within, home: b.home(calls[1]), sides });
  }

  #hasRoomFor(kind: RunDifference["kind"], most: number): boolean {
    const hasRoom = this.differences.filter((difference) => difference.kind === kind).length < most;
    this.hasMore ||= !hasRoom;
    return hasRoom;
  }
}

function classOf(value: Value): string {
  return value.kind === "object" ? value.className : "";
}

function textOfValue(value: Value): string {
  return leafText(value) ?? JSON.stringify(value);
}

function keyOf(trace: Trace, event: BodyEvent): string {
  if (isAssignment(event)) return event.target.replace(/\[.*/s, "");
  const { name, kind, definition } = trace.callee(event);
  return kind === "function" && !name.endsWith("{closure}") ? name : `${name} ${definition?.file}`;
}

/** How many steps each run must skip to agree again, with as few as can be. */
function nextAgreement(
  left: readonly string[],
  right: readonly string[],
): Both<number> | undefined {
  const pairs = left.flatMap((key, i) =>
    right.includes(key) ? [[i, right.indexOf(key)] as const] : []
  );
  return pairs.sort((a, b) => a[0] + a[1] - b[0] - b[1])[0];
}
