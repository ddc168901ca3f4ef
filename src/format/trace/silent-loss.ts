import type { UntracedWrite } from "../../trace/answers/calls.ts";
import type { SilentLoss } from "../../trace/answers/track.ts";
import { at } from "../text.ts";
import { showCall, showCode, showValue, showWrite } from "./parts.ts";

export function formatSilentLoss(loss: SilentLoss): string {
  switch (loss.kind) {
    case "overwrite":
      return `Probably replaced: ${untracedWriteRow(loss.overwrite)}`;
    case "refused":
      return `Lost at ${at(loss.write.lead ?? loss.write.place)}, where ${
        showWrite(loss.write, 60)
      } threw.`;
    case "copy":
      return `Probably lost: ${at(loss.place)}  ${
        showCode(loss.code)
      }  ⇒ into a copy, as the loop has no &`;
    case "unset":
      return `Perhaps lost: ${at(loss.place)}  ${showCode(loss.code)}`;
    case "unlisted":
      return `Perhaps left out by ${showCall(loss.call, 120)}  ${
        at(loss.call.home ?? loss.call.place)
      }`;
    case "discard":
      return `If it was echoed, ${loss.call.name}() at ${
        at(loss.call.place)
      } may have discarded it.`;
    case "captured":
      return `It was echoed, but into a buffer that began at ${at(loss.place)}  ${
        showCode(loss.code)
      }`;
    case "session": {
      const { write, closedBy } = loss;
      const why = closedBy
        ? `${closedBy.name}() at ${at(closedBy.lead ?? closedBy.place)} had closed the session`
        : "no session_start() came before, so only session.auto_start would keep it";
      return `It went into $_SESSION at ${at(write.place)}, but ${why}.`;
    }
  }
}

export function untracedWriteRow(
  { place, code, variable, value, call, isReference }: UntracedWrite,
): string {
  const effect = value ? `${variable} = ${showValue(value, 60)}` : `each turn writes ${variable}`;
  return `${at(place)}  ${showCode(code)}  ⇒ ${effect}${
    isReference ? ", which an earlier loop left a reference into its array" : ""
  }  #${call}`;
}
