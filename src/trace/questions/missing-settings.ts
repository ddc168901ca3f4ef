/** Settings that project code asked for by a key which is not there, and so got null or its default. */

import { toBytes, toText } from "../../bytes.ts";
import { partsRead } from "../../php/source/routine-statements.ts";
import { entriesIn, textOf } from "../../php/value.ts";
import type { SettingLookup } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf, statementOf } from "../flow/body.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import { calledName, givenArguments } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { isSimilar } from "../track/similar-names.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_EXAMINED = 2000;

interface MissingSetting {
  readonly ask: number;
  readonly key: string;
  readonly similar: string | undefined;
}

export async function missingSettings(trace: Trace): Promise<SilentFailure[]> {
  const misses = trace.frameworks.settingLookups.flatMap((kind) =>
    trace.callsNamed(kind.method)
      .filter((lookup) => leadingCall(trace, lookup) !== 0).take(MAX_EXAMINED)
      .flatMap((lookup) => missOf(trace, lookup, kind)).toArray()
  );
  const found: SilentFailure[] = [];
  for (const { ask, key, similar, count } of firstOfEach(misses, ({ key }) => key)) {
    if (similar === undefined && await hasFallback(trace, ask, key)) continue;
    const fault = { kind: "missingSetting", similar } as const;
    found.push({ call: describeCall(trace, ask), count, isGrave: false, fault });
  }
  return found;
}

/** `config('shop.fee') ?? 0` has a default too. */
async function hasFallback(trace: Trace, ask: number, key: string): Promise<boolean> {
  const routine = await routineOf(trace, trace.parent(ask));
  const statement = routine && statementOf(trace, routine, ask);
  return (statement ? partsRead(statement) : []).some((part) => {
    const [first] = part.kind === "choice" && part.tests.length === 0 ? part.options : [];
    if (first?.kind !== "call" || first.name !== calledName(trace, ask)) return false;
    const [asked] = first.args;
    return asked?.kind !== "literal" || textOf(asked.value) === key;
  });
}

function missOf(trace: Trace, lookup: number, { test }: SettingLookup): MissingSetting[] {
  const tests = trace.children(lookup).flatMap((walk) => trace.children(walk))
    .filter((call) => trace.callee(call).name === test).toArray();
  const last = tests.at(-1);
  if (last === undefined || trace.tracedResult(last) !== "FALSE") return [];
  const [ask, key] = [leadingCall(trace, lookup), textOf(trace.argument(lookup, 0))];
  const given = givenArguments(trace, ask);
  // A library's own settings are its own business.
  if (key === undefined || textOf(given[0]) !== key) return [];
  // The first test is of the whole key.
  const [parts, level] = [toText(key).split("."), Math.max(0, tests.length - 2)];
  const name = entriesIn(trace.argument(last, 0)).map(({ name }) => toText(name))
    .find((name) => isSimilar(parts[level] ?? "", name));
  // A default means that the setting is optional, unless its key is misspelt.
  if (name === undefined && given.length > 1) return [];
  if (name === undefined && isUnneededDefault(trace, ask)) return [];
  const similar = name && [...parts.slice(0, level), name].join(".");
  // The similar key is known to a caller that takes it for its default.
  const [before] = trace.earlierSiblings(ask);
  const isDefault = similar && before && given.length > 1 &&
    textOf(trace.argument(before, 0)) === toBytes(similar);
  return isDefault ? [] : [{ ask, key, similar }];
}

/** In `config('shop.vat', config('defaults.vat'))`, the outer call comes next, and may have its own. */
function isUnneededDefault(trace: Trace, ask: number): boolean {
  const outer = trace.after(ask);
  return trace.parent(outer) === trace.parent(ask) && trace.callee(outer) === trace.callee(ask) &&
    trace.tracedArguments(outer)[1] === "NULL" && trace.tracedResult(outer) !== "NULL";
}
