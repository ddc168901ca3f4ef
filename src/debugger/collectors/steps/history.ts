import { toText } from "../../../bytes.ts";
import { type Change, changesBetween, valueChanges } from "../../../php/changes.ts";
import { isPartlyRead, lookUp, parsePath, type Path } from "../../../php/path.ts";
import { unseenValue, withDoubt } from "../../../php/source/loop-turn.ts";
import { UNSET, type Value } from "../../../php/value.ts";
import type {
  Comparison,
  Difference,
  HistoryEvent,
  LoggedStep,
  Recording,
  VariableHistory,
} from "../../api.ts";

export function historyOf({ steps }: Recording, given: string): VariableHistory {
  const path = parsePath(given);
  const events: HistoryEvent[] = [];
  let hasGaps = false;
  let latest: Value = UNSET;
  const valueAt = ({ variables }: LoggedStep): Value | undefined => {
    const found = lookUp(variables, path);
    hasGaps ||= found === "not captured" || (typeof found === "object" && isPartlyRead(found));
    return found === "not captured" ? undefined : found === "not found" ? UNSET : found;
  };
  const noteArrival = (step: LoggedStep): void => {
    if (step.variables === step.previous?.variables) return;
    const now = valueAt(step);
    const before = step.previous && valueAt(step.previous);
    if (!now) return;
    if (step.previous && before) {
      const found = valueChanges(given.trim(), before, now);
      const changes = withDoubt(found, toText(path.root), step.previous.doubt);
      // The variables of a step are read before it runs, so the one before made the change.
      if (changes.length > 0) events.push({ kind: "change", step: step.previous, changes });
    } else if (now.kind !== "unset" && valueChanges("", latest, now).length > 0) {
      events.push({ kind: "entry", step, value: now });
    }
    latest = now;
  };
  const lastOfCall = new Map(steps.map((step) => [step.call, step]));
  for (const step of steps) {
    noteArrival(step);
    const isLast = step.call.hasReturned && lastOfCall.get(step.call) === step;
    const target = isLast ? targetOf(step, path) : undefined;
    if (target) {
      const after = unseenValue(target === "same" && step.use.surelyWritten.has(toText(path.root)));
      const change = { path: given.trim(), before: valueAt(step) ?? UNSET, after };
      events.push({ kind: "change", step, changes: [change] });
    }
  }
  return { events, hasGaps };
}

/** Whether a statement assigns to the path itself, or to something that holds it or lies in it. */
function targetOf({ use }: LoggedStep, { root, keys }: Path): "same" | "overlapping" | undefined {
  const known = keys.every((key) => typeof key === "string") ? keys : [];
  const wanted = toText([root, ...known].join("\0"));
  if (use.targets.has(wanted)) return "same";
  const overlaps = (target: string): boolean =>
    target.startsWith(`${wanted}\0`) || wanted.startsWith(`${target}\0`);
  return use.targets.values().some(overlaps) ? "overlapping" : undefined;
}

/** The names of the variables that were ever set. */
export function variablesIn({ steps }: Recording): string[] {
  const names = new Set<string>();
  for (const { variables, previous } of steps) {
    if (variables === previous?.variables) continue;
    for (const { name, value } of variables) if (value.kind !== "unset") names.add(toText(name));
  }
  return [...names];
}

/** A resource's number and an object's hash differ between any two runs. */
const IDENTITY = /^(resource\(.*\) #)\d+$|^[0-9a-f]{16}0{16}$/;
const ID_FUNCTIONS = ["spl_object_id", "spl_object_hash"];

function isIdentity({ before, after }: Change): boolean {
  const textOf = (value: Value): string =>
    value.kind === "scalar" ? value.text : value.kind === "string" ? value.bytes : "";
  const [a, b] = [IDENTITY.exec(textOf(before)), IDENTITY.exec(textOf(after))];
  return a !== null && b !== null && a[1] === b[1];
}

export function compareRecordings(earlier: Recording, later: Recording): Comparison {
  const differences: Difference[] = [];
  const seen = new Set<string>();
  const partlyCompared = new Set<string>();
  const lastOfCall = new Map(later.steps.map((step) => [step.call, step]));
  const resultWith = (fork: Comparison["fork"]): Comparison => ({
    differences,
    partlyCompared: [...partlyCompared],
    fork,
  });
  for (let index = 0; index < Math.max(earlier.steps.length, later.steps.length); index++) {
    const [a, b] = [earlier.steps[index], later.steps[index]];
    if (!a || !b || !isSameStatement(a, b)) {
      const [lastA, lastB] = [earlier.steps[index - 1], later.steps[index - 1]];
      const isCutShort = (!a && earlier.isFull) || (!b && later.isFull);
      const fork = { earlier: a, later: b, branch: lastA && lastB && [lastA, lastB] as const };
      return resultWith(isCutShort ? undefined : fork);
    }
    for (const entry of b.variables) {
      const isNew = !b.previous?.variables.includes(entry);
      if (isNew && isPartlyRead(entry.value)) partlyCompared.add(toText(entry.name));
    }
    const isIdLine = ID_FUNCTIONS.some((name) => b.previous?.use.calls.has(name));
    const changes = changesBetween(a.variables, b.variables).filter((change) =>
      !seen.has(change.path) && seen.add(change.path) && !isIdentity(change) && !isIdLine
    );
    if (changes.length > 0) differences.push({ cause: b.previous, step: b, changes });
    const [before, after] = [a.call.returned, b.call.returned];
    if (!before || !after || lastOfCall.get(b.call) !== b || differences.length > 0) continue;
    const returned = valueChanges("returned", before, after).filter((one) => !isIdentity(one));
    if (returned.length > 0) differences.push({ cause: b, step: b, changes: returned });
  }
  return resultWith(undefined);
}

/** The file may have been edited between the runs. */
function isSameStatement(a: LoggedStep, b: LoggedStep): boolean {
  if (a.call.number !== b.call.number) return false;
  if (a.source?.modifiedAt === b.source?.modifiedAt) return a.place.line === b.place.line;
  if (a.text === b.text) return true;
  // A line that only one version has was rewritten. One that both have is another branch.
  const isIn = (step: LoggedStep, other: LoggedStep): boolean =>
    other.source?.lines.some((line) => line.trim() === step.text) ?? false;
  return !isIn(a, b) && !isIn(b, a);
}
