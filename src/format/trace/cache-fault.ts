import { type Bytes, toText } from "../../bytes.ts";
import type { Entry } from "../../php/value.ts";
import type { TracedCall } from "../../trace/answers/calls.ts";
import type { CacheFault } from "../../trace/answers/failures.ts";
import { clip } from "../text.ts";
import { shortName, showValue } from "./parts.ts";

export function describeCacheFault(call: TracedCall, fault: CacheFault): string {
  switch (fault.kind) {
    case "incompleteKey":
      return `${showKey(call, fault.key)} holds nothing of ${
        fault.variables.slice(0, 3).map(showVariable).join(" or ")
      }, which its callback uses`;
    case "joinedKey":
      return `${showKey(call, fault.key)} has nothing between ${
        fault.variables.map(showVariable).join(" and ")
      }, so other numbers can share a key`;
    case "sharedKey":
      return `${showKey(call, fault.key)} is the same for ${showVariable(fault.variable)} as for ${
        showValue(fault.earlier, 40)
      } before it`;
    case "reusedResult":
      return `#${call.number} ${shortName(call.name)}() had ${clip(toText(fault.name), 60)} = ${
        showValue(fault.now, 40)
      }, sent no query, and gave the same as #${fault.first}, whose query had ${
        showValue(fault.before, 40)
      }`;
  }
}

function showKey(call: TracedCall, key: Bytes): string {
  return `#${call.number} the cache key ${JSON.stringify(clip(toText(key), 60))}`;
}

function showVariable({ name, value }: Entry): string {
  return `${name} = ${showValue(value, 40)}`;
}
