import { toBytes, toText } from "../../bytes.ts";
import { type Change, changesBetween, valueChanges } from "../changes.ts";
import { type Entry, entryNamed, isCompound, UNSET, type Value } from "../value.ts";
import type { HaltPoint, Head } from "./halt-point.ts";
import type { Move } from "./flow.ts";
import { unionOfUses, type VariableUse } from "./variable-use.ts";

const NOT_SEEN: Value = { kind: "scalar", text: "(not seen)" };
const PERHAPS_UNCHANGED: Value = { kind: "scalar", text: "(not seen, perhaps unchanged)" };

/** Stands for what a statement wrote, when a head replaced it or the call ended before PHP halted again. */
export function unseenValue(isSurelyWritten: boolean): Value {
  return isSurelyWritten ? NOT_SEEN : PERHAPS_UNCHANGED;
}

/** A head that ran between two halts, with the variables as they were before it did. */
export interface HeadRun {
  readonly head: Head;
  readonly variables: readonly Entry[];
}

/** Variables that either a statement or the loop's head on `line` has changed. */
export interface Doubt {
  readonly line: number;
  readonly names: ReadonlySet<string>;
}

/** The variables that differ, by name. */
function changedNames(before: readonly Entry[], after: readonly Entry[]): Set<string> {
  const changed = earlierValues(before, after).filter(([old, { value }]) =>
    valueChanges("", old, value).length > 0
  );
  return new Set(changed.map(([, { name }]) => toText(name)));
}

/** The variables that may have changed, each after the value that it had. */
function earlierValues(before: readonly Entry[], after: readonly Entry[]): [Value, Entry][] {
  return after.flatMap((entry, index): [Value, Entry][] => {
    const old = before[index]?.name === entry.name ? before[index] : entryNamed(before, entry.name);
    return old?.value === entry.value ? [] : [[old?.value ?? UNSET, entry]];
  });
}

function writtenBy({ from, heads }: Move): ReadonlySet<string> {
  return unionOfUses([from.use, ...heads.map(({ use }) => use)]).written;
}

/** The variables that have changed although none of `moves` writes them. */
export function unexplainedNames(
  moves: readonly Move[],
  before: readonly Entry[],
  after: readonly Entry[],
): ReadonlySet<string> {
  return changedNames(before, after).difference(
    new Set(moves.flatMap((move) => [...writtenBy(move)])),
  );
}

/** Those of `moves` that a changed variable points to, since only a head on their way writes it. */
export function provenMoves(
  moves: readonly Move[],
  before: readonly Entry[],
  after: readonly Entry[],
): Move[] {
  const changed = changedNames(before, after);
  const byHeads = changed.difference(unionOfUses(moves.map(({ from }) => from.use)).written);
  return moves.filter(({ heads }) => heads.some(({ use }) => !use.written.isDisjointFrom(byHeads)));
}

/**
 * Narrows down the moves that fit a halt, by what changed on the way. A changed variable needs a
 * move that writes it, and a statement that assigns has seldom run if nothing of its own changed.
 */
export function likelyMoves(
  moves: readonly Move[],
  before: readonly Entry[],
  after: readonly Entry[],
): readonly Move[] {
  if (moves.length < 2) return moves;
  const changed = changedNames(before, after);
  const explained = moves.map((move) => writtenBy(move).intersection(changed).size);
  const best = moves.filter((_, index) => explained[index] === Math.max(...explained));
  const plausible = best.filter(({ from: { use: { written } } }) =>
    written.size === 0 || !written.isDisjointFrom(changed)
  );
  return plausible.length > 0 ? plausible : best;
}

/**
 * Where a call stood at its last halt, as far as the way to the next one tells. A turn of a
 * `foreach` that left its variables as they were counts only if nothing else fits.
 */
export function likelyOrigins(
  moves: readonly Move[],
  before: readonly Entry[],
  after: readonly Entry[],
): HaltPoint[] {
  const likely = likelyMoves(moves, before, after);
  const changed = changedNames(before, after);
  const shown = likely.filter(({ heads }) =>
    heads.every(({ replaces, use }) => !replaces || !use.written.isDisjointFrom(changed))
  );
  return (shown.length > 0 ? shown : likely).map(({ from }) => from);
}

/**
 * The engine does not halt before a loop takes its next item, runs `$i++` or a `catch` takes its
 * exception. Those changes would be put down to the statement before, so they are split off here.
 * The second argument is what that statement may have done.
 */
export function headsRun(
  move: Move,
  done: VariableUse,
  before: readonly Entry[],
  after: readonly Entry[],
): HeadRun[] {
  const { written, surelyWritten, passed } = done;
  const runs: HeadRun[] = [];
  let later = after;
  for (const head of headsAfter(move).reverse()) {
    const subject = [...subjectWrittenBy(head, done), ...changedByCalls(head, done, before, later)];
    const touched = new Set([...head.use.written, ...head.use.passed, ...subject].map(toBytes));
    const variables = later.map((entry) => {
      if (!touched.has(entry.name)) return entry;
      const name = toText(entry.name);
      if (head.use.written.has(name) && written.has(name)) {
        return { ...entry, value: unseenValue(surelyWritten.has(name) && !move.isThrow) };
      }
      const isHeads = head.use.written.has(name) || subject.includes(name) ||
        (head.use.passed.has(name) && !written.has(name) && !passed.has(name) && name !== "$this");
      return isHeads ? entryNamed(before, entry.name) ?? { ...entry, value: UNSET } : entry;
    });
    if (changesBetween(variables, later).length === 0) continue;
    runs.unshift({ head, variables });
    later = variables;
  }
  return runs;
}

/** A loop's first turn belongs to the halt at its own head. */
function headsAfter({ from, heads, endedHeads }: Move): Head[] {
  return [...endedHeads, ...heads].filter(({ statement }) =>
    statement !== from.node || from.node.kind === "for"
  );
}

/** What the head's calls or its generator have changed, since the statement cannot have. */
function changedByCalls(
  head: Head,
  done: VariableUse,
  before: readonly Entry[],
  after: readonly Entry[],
): string[] {
  const isIterator = head.statement.kind === "foreach" && subjectOf(head, after)?.kind !== "array";
  const runsCode = head.use.runsCode || isIterator || usesObject(head.use, before);
  const isStatements = reachesOthers(done) || usesObject(done, before) || writesItem(head, done);
  return runsCode && !isStatements ? unwritten(done, before, after) : [];
}

/** An array's element may be a reference to any variable. */
function reachesOthers({ runsCode, writesElsewhere, writtenByKey }: VariableUse): boolean {
  return runsCode || writesElsewhere || writtenByKey.size > 0;
}

/** The loop's variable may have been a reference, which the head has since moved on. */
function writesItem({ use }: Head, done: VariableUse): boolean {
  return !use.written.isDisjointFrom(done.written);
}

/** An object runs code of its own when it is read, printed or freed. */
function usesObject({ named, written }: VariableUse, variables: readonly Entry[]): boolean {
  return variables.some(({ name, value }) =>
    isCompound(value) && (named.has(toText(name)) || written.has(toText(name))) &&
    holdsObject(value)
  );
}

/** The changed variables that a statement's own assignments do not explain, even through a reference. */
function unwritten(done: VariableUse, before: readonly Entry[], after: readonly Entry[]): string[] {
  const written = after.filter(({ name }) => done.written.has(toText(name)));
  const writesCompound = written.some(({ value }) => isCompound(value));
  const mayBeReference = ({ after }: Change): boolean =>
    written.some(({ value }) => valueChanges("", after, value).length === 0);
  return earlierValues(before, after).filter(([old, { name, value }]) =>
    !done.written.has(toText(name)) && !(isCompound(value) && writesCompound) &&
    !valueChanges("", old, value).some(mayBeReference)
  ).map(([, { name }]) => toText(name));
}

function subjectOf({ subject }: Head, variables: readonly Entry[]): Value | undefined {
  return subject === undefined ? undefined : entryNamed(variables, toBytes(subject))?.value;
}

function holdsObject(value: Value): boolean {
  return value.kind === "object" ||
    (value.kind === "array" && value.entries.some((entry) => holdsObject(entry.value)));
}

/** Of the changes that are put down to a statement, those that a head's calls may have made. */
export function doubtAbout(
  move: Move,
  done: VariableUse,
  before: readonly Entry[],
  after: readonly Entry[],
): Doubt | undefined {
  const heads = headsAfter(move);
  const head = heads.find((each) => {
    const subject = subjectOf(each, after);
    return each.use.runsCode || (subject?.kind === "object" && subject.className === "Generator");
  });
  if (!head) return reachesOthers(done) ? undefined : doubtAboutObjects(heads, done, before, after);
  const names = earlierValues(before, after).map(([, { name }]) => toText(name)).filter((name) =>
    !done.written.has(name) && (!done.passed.has(name) || head.use.passed.has(name))
  );
  return names.length > 0 ? { line: head.line, names: new Set(names) } : undefined;
}

/** Where neither calls anything, an object's own code has run in the statement or in a head. */
function doubtAboutObjects(
  heads: readonly Head[],
  done: VariableUse,
  before: readonly Entry[],
  after: readonly Entry[],
): Doubt | undefined {
  const head = heads.find((each) =>
    !writesItem(each, done) &&
    (subjectOf(each, after)?.kind === "object" || usesObject(each.use, before))
  );
  return head && { line: head.line, names: new Set(unwritten(done, before, after)) };
}

/** `changes` are those of the variable `name`. */
export function withDoubt(changes: Change[], name: string, doubt: Doubt | undefined): Change[] {
  return doubt?.names.has(name)
    ? changes.map((change) => ({ ...change, otherLine: doubt.line }))
    : changes;
}

/**
 * A reference that an earlier loop left behind makes each turn write into the array. That is the
 * head's doing if the statement before it cannot have reached the array.
 */
function subjectWrittenBy({ subject, use, replaces }: Head, done: VariableUse): string[] {
  if (subject === undefined || !replaces || done.calls.size + done.writtenInto.size > 0) return [];
  const isTouched = (name: string): boolean => done.written.has(name) || done.passed.has(name);
  return [subject, ...use.written].some(isTouched) ? [] : [subject];
}

/**
 * The changes of a step. A variable in `replaced`, or one that was assigned an object, got another
 * value, which changed no old one.
 */
export function changesOfStep(
  { variables: before, replaced, doubt, use }: {
    variables: readonly Entry[];
    replaced?: ReadonlySet<string>;
    doubt?: Doubt;
    use: VariableUse;
  },
  after: readonly Entry[],
): Change[] {
  if (!replaced && !doubt && use.reassigned.size === 0) return changesBetween(before, after);
  return earlierValues(before, after).flatMap(([old, { name, value }]) => {
    const path = toText(name);
    const changes = withDoubt(valueChanges(path, old, value), path, doubt);
    const isAnother = replaced?.has(path) || (old.kind === "object" && use.reassigned.has(path));
    return changes.length > 0 && isAnother ? [{ path, before: old, after: value }] : changes;
  });
}
