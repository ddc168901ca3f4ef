import { toText } from "../../bytes.ts";
import type { TracedCall } from "../../trace/answers/calls.ts";
import type { CacheFault } from "../../trace/answers/failures.ts";
import { clip } from "../text.ts";
import { shortName, showValue } from "./parts.ts";

export function describeCacheFault(call: TracedCall, fault: CacheFault): string {
  switch (fault.kind) {
    case "incompleteKey":
      return `#${call.number} the cache key ${
        JSON.stringify(clip(toText(fault.key), 60))
      } holds nothing of ${
        fault.variables.slice(0, 3).map(({ name, value }) => `${name} = ${showValue(value, 40)}`)
          .join(" or ")
      }, which its callback uses`;
    case "sharedKey":
      return `#${call.number} the cache key ${
        JSON.stringify(clip(toText(fault.key), 60))
      } is the same for ${fault.variable.name} = ${showValue(fault.variable.value, 40)} as for ${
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
