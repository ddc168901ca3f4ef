/** Built-ins that drop or miss a value by PHP's rules of types, where the caller most likely wanted it. */

import { entriesIn, entryNamed, leafText, type Value } from "../../php/value.ts";
import type { SilentFailure, SilentFault } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_EXAMINED = 2000;
const SEARCHES = /^(in_array|array_search)$/;
const HASHES = /^(md5|sha1|crc32|hash)$/;
const HIDDEN_PROPERTY = /(?:private|protected)(?: [^ $]+){0,2} \$(\w+) = /g;

export function lossyBuiltins(trace: Trace): SilentFailure[] {
  const found = trace.callsOf(({ kind, name }) =>
    kind === "builtin" && (name === "array_filter" || SEARCHES.test(name) || HASHES.test(name))
  ).filter((call) => trace.isFromProject(call) || isInCollectionMethod(trace, call))
    .take(MAX_EXAMINED).flatMap((call) => {
      const { name } = trace.callee(call);
      const fault = name === "array_filter"
        ? droppedZero(trace, call)
        : SEARCHES.test(name)
        ? otherType(trace, call)
        : unhashedProperty(trace, call);
      return fault ? [{ asked: leadingCall(trace, call), fault }] : [];
    }).filter(({ asked }) => asked > 0);
  return firstOfEach(found, ({ asked }) => siteKey(trace, asked)).map((
    { asked, fault, count },
  ) => ({ call: describeCall(trace, asked), count, isGrave: fault.kind !== "droppedZero", fault }));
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
  const twin = entriesIn(list).find(({ value }) => plainText(value) === text)?.value;
  // A trace writes a whole float as an integer, so two numbers that read alike say nothing.
  const differs = twin && (twin.kind !== sought?.kind || leafText(twin) !== leafText(sought));
  return sought && twin && differs && !/^(|true|false|null)$/.test(text ?? "")
    ? { kind: "otherType", sought, twin }
    : undefined;
}

/** A key that is hashed from JSON lacks the properties that are not public. */
function unhashedProperty(trace: Trace, call: number): SilentFault | undefined {
  const json = trace.tracedArguments(call).find((traced) => /^'[[{]/.test(traced));
  const [encoder] = trace.earlierSiblings(call);
  const isEncoded = encoder !== undefined && trace.callee(encoder).name.endsWith("json_encode") &&
    trace.tracedResult(encoder) === json;
  if (!json || !isEncoded) return undefined;
  // The trace cuts an object that lies deep in the encoder's argument, but the caller may have got it.
  for (const giver of [encoder, trace.parent(call)]) {
    const hidden = [...trace.tracedArguments(giver).join().matchAll(HIDDEN_PROPERTY)]
      .map(([, name = ""]) => name).filter((name) => !json.includes(`"${name}":`));
    const objects = trace.arguments(giver)
      .flatMap((value) => [value, ...entriesIn(value).map((entry) => entry.value)]);
    for (const object of objects) {
      if (object.kind !== "object") continue;
      const isInJson = object.entries.some(({ name }) => json.includes(`"${name}":`));
      const [entry] = hidden.flatMap((name) => entryNamed(object.entries, name) ?? []);
      if (isInJson && entry && leafText(entry.value) !== undefined) {
        const { name: property, value } = entry;
        return { kind: "unhashedProperty", className: object.className, property, value };
      }
    }
  }
  return undefined;
}
