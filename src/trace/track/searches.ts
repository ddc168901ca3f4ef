import { type Bytes, toBytes, toText } from "../../bytes.ts";
import type { RunText } from "../answers/track.ts";
import { isAssignment } from "../flow/body.ts";
import { parseTarget } from "../reader/rows.ts";
import type { Assignment, RowMatch, Trace } from "../reader/trace.ts";
import { channelRead } from "./crossings.ts";
import { isNearProject } from "./nearest.ts";
import { holdingIn, type Lead, leadAt, type Sought } from "./leads.ts";
import type { Holding } from "./leaves.ts";
import { regexEscape } from "./patterns.ts";

const VARIABLE = /^(self::)?\$/;
const MAX_LIBRARY_ROWS = 50;
/** Each search reads the trace once, so one question may make only so many. */
const MAX_SEARCHES = 12;
const MAX_WRITES_KEPT = 2000;
const MAX_PROJECT_EVENTS = 50_000;

/** A library's own tables have many numbers as keys, such as the HTTP statuses. */
function isLibrarysKey(trace: Trace, { call }: RowMatch, { isKey }: Holding): boolean {
  return isKey === true && !trace.isProject(call) && !trace.isFromProject(call);
}

function isNamed(write: Assignment, name: Bytes): boolean {
  const { root, keys } = parseTarget(toBytes(write.target));
  return VARIABLE.test(name) ? root === name : keys.some((key) => key.name === name);
}

/** Undefined if the project's own code did too much to read it all. */
function projectWritesIn(trace: Trace): Assignment[] | undefined {
  const events = trace.callsOf((callee) => trace.isProjectCallee(callee))
    .flatMap((call) => trace.body(call)).take(MAX_PROJECT_EVENTS).toArray();
  return events.length < MAX_PROJECT_EVENTS
    ? events.filter(isAssignment).sort((a, b) => a.offset - b.offset)
    : undefined;
}

function isRead(trace: Trace, { kind, call }: RowMatch): boolean {
  const callee = trace.callee(call);
  return kind === "result" && (channelRead(callee) !== undefined || callee.name === "unserialize");
}

function isLibrarysOwn(trace: Trace, match: RowMatch): boolean {
  return !isRead(trace, match) && !isNearProject(trace, match);
}

/** The searches of the whole trace that one `track` makes. */
export class Searches {
  readonly trace: Trace;
  readonly inputs: readonly RunText[];
  readonly #writes = new Map<Bytes, Promise<Assignment[] | undefined>>();
  #left = MAX_SEARCHES;
  #project: { readonly writes: Assignment[] | undefined } | undefined;

  constructor(trace: Trace, inputs: readonly RunText[]) {
    this.trace = trace;
    this.inputs = inputs;
  }

  /** Gives nothing when no search is left. */
  async *rowsMatching(pattern: RegExp, before: number): AsyncGenerator<RowMatch[]> {
    if (this.#left-- > 0) yield* this.trace.search(pattern, 0, before);
  }

  /**
   * The first row before `before` that holds the value: under its key if it can, else anywhere. A
   * library's own word or counter gives way to a later read from outside.
   */
  async firstHolder({ needle, key }: Sought, before: number): Promise<Lead | undefined> {
    // A name that is sought as a key is also a word of many texts, none of which made the key.
    if (!needle || needle.isKeyName) return undefined;
    const patterns = [
      ...key !== undefined && needle.text.length < 12 ? [needle.inRowsUnder(key)] : [],
      ...needle.isDistinctive ? [needle.inRows] : [],
    ];
    for (const pattern of patterns) {
      if (this.#left-- <= 0) break;
      const isKeyed = pattern !== needle.inRows;
      let librarysOwn: Lead | undefined;
      let left = MAX_LIBRARY_ROWS;
      for await (const matches of this.trace.search(pattern, 0, before)) {
        for (const match of matches) {
          const holding = holdingIn(this.trace, needle, match);
          if (
            !holding || needle.isByChanceIn(holding) || isLibrarysKey(this.trace, match, holding)
          ) continue;
          const isGuess = isKeyed ? !needle.isDistinctive : /^\D{0,7}$/.test(needle.text);
          const sought = { needle, key: holding.keys.at(-1) ?? key, isFirst: true, isGuess };
          const lead = leadAt(this.trace, { ...match, position: holding.position }, sought);
          if (!isLibrarysOwn(this.trace, match)) {
            return librarysOwn && !isRead(this.trace, match) ? librarysOwn : lead;
          }
          librarysOwn ??= lead;
          if (--left === 0) return librarysOwn;
        }
      }
      if (librarysOwn) return librarysOwn;
    }
    return undefined;
  }

  /**
   * The latest assignments to or into a variable (`$name`), or any property or key (`name`).
   * Undefined when no search is left.
   */
  writesNamed(name: Bytes): Promise<Assignment[] | undefined> {
    const known = this.#writes.get(name) ?? this.#findWrites(name);
    this.#writes.set(name, known);
    return known;
  }

  /** Those of project code, which can often be read without a search. */
  async projectWritesNamed(name: Bytes): Promise<Assignment[] | undefined> {
    const { trace } = this;
    const all = await this.writesNamed(name);
    if (all) return all.filter(({ file }) => trace.place(file, 0).isProject);
    this.#project ??= { writes: projectWritesIn(trace) };
    return this.#project.writes?.filter((write) => isNamed(write, name));
  }

  async #findWrites(name: Bytes): Promise<Assignment[] | undefined> {
    if (this.#left-- <= 0) return undefined;
    const word = regexEscape(name.replace(VARIABLE, ""));
    const pattern = this.trace.withNamelessWrites(
      `${word}(?:'\\])?(?:\\[|\\+\\+|--|\\n| \\S{0,2}=[& ])`,
      toText(name),
    );
    let writes: Assignment[] = [];
    for await (const matches of this.trace.search(pattern)) {
      for (const { offset, call } of matches.filter(({ kind }) => kind === "assignment")) {
        const write = this.trace.assignment(offset, call);
        if (isNamed(write, name)) writes.push(write);
      }
      if (writes.length > 2 * MAX_WRITES_KEPT) writes = writes.slice(-MAX_WRITES_KEPT);
    }
    return writes;
  }
}
