/** Built-ins that drop or miss a value by PHP's rules of types, where the caller most likely wanted it. */

import { entriesIn, type Entry, leafText, textOf, type Value } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure, SilentFault } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue } from "../reader/values.ts";
import { settingsFilesChecked } from "../track/generated-literals.ts";
import { literalsIn, quotedLine } from "../track/literals.ts";
import { Needle } from "../track/needle.ts";
import { firstOfEach, siteKey } from "./repeats.ts";
import { unhashedProperty } from "./unhashed-properties.ts";

const MAX_EXAMINED = 2000;
const SEARCHES = /^(in_array|array_search)$/;
const HASHES = /^(md5|sha1|crc32|hash)$/;

export async function lossyBuiltins(trace: Trace): Promise<SilentFailure[]> {
  const found = trace.callsOf(({ kind, name }) =>
    kind === "builtin" &&
    (/^array_(filter|unique)$/.test(name) || SEARCHES.test(name) || HASHES.test(name))
  ).filter((call) => trace.isFromProject(call) || isInCollectionMethod(trace, call))
    .take(MAX_EXAMINED).flatMap((call) => {
      const { name } = trace.callee(call);
      const fault = name === "array_filter"
        ? droppedZero(trace, call)
        : name === "array_unique"
        ? looseDuplicate(trace, call)
        : SEARCHES.test(name)
        ? otherType(trace, call) ?? looseMatch(trace, call)
        : unhashedProperty(trace, call);
      return fault ? [{ asked: leadingCall(trace, call), fault }] : [];
    }).filter(({ asked }) => asked > 0);
  const firsts = firstOfEach(found, ({ asked }) => siteKey(trace, asked));
  return await Promise.all(firsts.map(async ({ asked, fault, count }) => ({
    call: describeCall(trace, asked),
    count,
    isGrave: fault.kind !== "droppedZero",
    fault,
    lines: fault.kind === "otherType" && fault.isTimestamp
      ? await settingsWith(trace, fault.sought)
      : [],
  })));
}

async function settingsWith(trace: Trace, value: Value): Promise<QuotedLine[]> {
  const needle = Needle.ofValue(value);
  const steps = needle ? await literalsIn(trace, settingsFilesChecked(trace), needle) : [];
  return steps.slice(0, 1).map(({ place }) => quotedLine(trace, place));
}

/** A collection's `whereIn` searches in a closure that it gives to a built-in. */
function isInCollectionMethod(trace: Trace, call: number): boolean {
  const caller = trace.callee(trace.parent(call));
  if (caller.kind !== "function" || !/collection|enumerates/i.test(caller.definition?.file ?? "")) {
    return false;
  }
  const { name } = trace.callee(leadingCall(trace, call));
  return trace.frameworks.copiers.some((copiers) => copiers.test(name));
}

/** In a plain list a 0 is most often an id that was missing, and meant to go. */
function droppedZero(trace: Trace, call: number): SilentFault | undefined {
  const [traced, callback] = trace.tracedArguments(call);
  if (callback !== undefined || !/=> ('0'|0)[,\]]/.test(traced ?? "")) return undefined;
  const zero = entriesIn(trace.argument(call, 0)).find(({ name, value }) =>
    leafText(value) === "0" && (value.kind === "string" || /\D/.test(name))
  );
  return zero && { kind: "droppedZero", key: zero.name, value: zero.value };
}

function otherType(trace: Trace, call: number): SilentFault | undefined {
  if (trace.tracedResult(call) !== "FALSE") return undefined;
  const [sought, list] = trace.arguments(call);
  const plainText = (value: Value | undefined): string | undefined =>
    value?.kind === "scalar" && value.backing || leafText(value);
  const text = plainText(sought);
  // YAML reads a day without quotes as its timestamp.
  const timestamp = /^\d{4}-\d\d-\d\d$/.test(text ?? "") && String(Date.parse(text ?? "") / 1000);
  const twin = entriesIn(list).find(({ value }) => [text, timestamp].includes(plainText(value)))
    ?.value;
  // A trace writes a whole float as an integer, so two numbers that read alike say nothing.
  const differs = twin && (twin.kind !== sought?.kind || leafText(twin) !== leafText(sought));
  return sought && twin && differs && !/^(|true|false|null)$/.test(text ?? "")
    ? { kind: "otherType", sought, twin, isTimestamp: plainText(twin) === timestamp }
    : undefined;
}

/** PHP takes two texts for equal if they read as one number, as `3E1` and `30` do. */
function numericTwinOf(
  value: Value | undefined,
  others: readonly Entry[],
): SilentFault | undefined {
  const text = textOf(value);
  if (!value || !text || others.some((other) => leafText(other.value) === text)) return undefined;
  const twin = others.find((other) => Number(textOf(other.value)) === Number(text))?.value;
  // `10.00` and `10` are one amount, while a code may look like a number.
  const isCode = [text, textOf(twin) ?? ""].some((each) => /^0\d|e/i.test(each));
  if (!isCode) return undefined;
  return twin && { kind: "looseMatch", sought: value, twin };
}

function looseMatch(trace: Trace, call: number): SilentFault | undefined {
  const [sought, list] = trace.tracedResult(call) === "FALSE" ? [] : trace.arguments(call);
  return list && !isCutValue(list) ? numericTwinOf(sought, entriesIn(list)) : undefined;
}

function looseDuplicate(trace: Trace, call: number): SilentFault | undefined {
  const kept = trace.result(call);
  return kept && !isCutValue(kept)
    ? entriesIn(trace.argument(call, 0)).values()
      .map(({ value }) => numericTwinOf(value, entriesIn(kept))).find(Boolean)
    : undefined;
}
