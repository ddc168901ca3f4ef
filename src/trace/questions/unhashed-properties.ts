/** A key that is hashed from JSON lacks the properties that are not public. */

import { mentionsSecret } from "../../php/sql.ts";
import { entriesIn, entryNamed, leafText } from "../../php/value.ts";
import type { SilentFault } from "../answers/failures.ts";
import type { Trace } from "../reader/trace.ts";

const HIDDEN_PROPERTY = /(?:private|protected)(?: [^ $]+){0,2} \$(\w+) = /g;

export function unhashedProperty(trace: Trace, call: number): SilentFault | undefined {
  const json = trace.tracedArguments(call).find((traced) => /^'[[{]/.test(traced));
  const [encoder] = trace.earlierSiblings(call);
  const isEncoded = encoder !== undefined && trace.callee(encoder).name.endsWith("json_encode") &&
    trace.tracedResult(encoder) === json;
  if (!json || !isEncoded) return undefined;
  // An object's `jsonSerialize` chooses its own keys, so a name that is absent says nothing.
  if (trace.after(encoder) > encoder + 1) return undefined;
  // The trace cuts an object that lies deep in the encoder's argument, but the caller may have got it.
  for (const giver of [encoder, trace.parent(call)]) {
    const hidden = [...trace.tracedArguments(giver).join().matchAll(HIDDEN_PROPERTY)]
      .map(([, name = ""]) => name).filter((name) => !json.includes(`"${name}":`));
    const objects = trace.arguments(giver)
      .flatMap((value) => [value, ...entriesIn(value).map((entry) => entry.value)]);
    for (const object of objects) {
      if (object.kind !== "object") continue;
      const isInJson = json.includes("{}") ||
        object.entries.some(({ name }) => json.includes(`"${name}":`));
      const [entry] = hidden.flatMap((name) => entryNamed(object.entries, name) ?? []);
      const isTelling = entry && (leafText(entry.value) ?? "null") !== "null" &&
        !mentionsSecret(entry.name);
      if (isInJson && isTelling) {
        const { name: property, value } = entry;
        return { kind: "unhashedProperty", className: object.className, property, value };
      }
    }
  }
  return undefined;
}
