import { toText } from "../../bytes.ts";
import type { TracedPlace } from "../../trace/answers/calls.ts";
import type { SilentFailure } from "../../trace/answers/failures.ts";
import { at, clip, firstRows, lines, squeeze } from "../text.ts";
import { describeCacheFault } from "./cache-fault.ts";
import {
  PlaceNames,
  shortName,
  showArguments,
  showCall,
  showCode,
  showValue,
  times,
} from "./parts.ts";
import { describeSqlPitfall } from "./sql-pitfall.ts";

export function formatFailures(failures: readonly SilentFailure[], most: number): string[] {
  const rows = failures.map((failure) => {
    const places = new PlaceNames();
    return lines(
      `${describeFailure(failure)}${repeatsOf(failure)}  ${places.withLead(placeOf(failure))}`,
      [...new Map(failure.lines?.map((line) => [at(line.place), line])).values()]
        .map(({ place, code }) => ` ${places.of(place)}  ${showCode(squeeze(code), 240)}`),
    );
  });
  return rows.length > 0
    ? ["Failed without a word:", ...firstRows(rows, most, (missing) => `(${missing} more)`)]
    : [];
}

/** Where in the framework its check stands tells nothing. */
function placeOf({ call, fault }: SilentFailure): TracedPlace {
  if ("place" in fault) return fault;
  if (fault.kind === "doubled") return { place: call.home ?? call.place };
  return fault.kind === "veto" ? { place: call.lead ?? call.place } : call;
}

function describeFailure({ call, fault }: SilentFailure): string {
  switch (fault.kind) {
    case "droppedZero":
      return `#${call.number} ${shortName(call.name)}() had no callback, and so dropped ${
        clip(toText(fault.key), 60)
      } = ${showValue(fault.value, 10)}`;
    case "otherType":
      return `#${call.number} ${shortName(call.name)}() did not take ${
        showValue(fault.sought, 60)
      } for the ${showValue(fault.twin, 60)} in its list, ${
        fault.isTimestamp
          ? "which is that day's timestamp, as YAML reads a day without quotes"
          : "as their types differ"
      }`;
    case "cutFloat":
      return `${showCall({ ...call, result: undefined }, 60)} cut the float ${fault.exact} to ${
        Math.trunc(fault.exact)
      }`;
    case "proxyClass":
      return `#${call.number} was given a proxy, whose ${clip(fault.code, 60)} is ${
        clip(fault.className, 120)
      }`;
    case "addedCondition":
      return `${showCall({ ...call, result: undefined }, 120)} narrowed the query at ${
        at(fault.askedAt)
      }, with no ${fault.mainTest}() before it`;
    case "replacedCondition":
      return `#${call.number} ${shortName(call.name)}() replaced the conditions that ${
        at(fault.setAt)
      } had set, without reading them`;
    case "looseFilter":
      return `#${call.number} ${shortName(call.name)}() dropped ${clip(toText(fault.key), 60)} = ${
        showValue(fault.value, 10)
      }, as ${clip(fault.code, 60)} compares loosely`;
    case "looseMatch":
      return `#${call.number} ${shortName(call.name)}() took ${showValue(fault.sought, 40)} and ${
        showValue(fault.twin, 40)
      } for equal, as both read as one number`;
    case "replacedZero":
      return `${showCall(call, 60)}, which is falsy, so ?: took ${clip(fault.fallback, 60)}`;
    case "unsavedEntity":
      return `#${call.number} persisted a new ${shortName(fault.className)}${
        fault.isInFlush ? " within a flush that was already writing" : ""
      }, and no flush followed, so it was not inserted`;
    case "uncomparedEntity":
      return `#${call.number} ${shortName(call.name)}() was not saved: the flush compared no ${
        shortName(fault.className)
      }, as for an entity that is read-only, detached, or DEFERRED_EXPLICIT and not persisted`;
    case "unvalidatedPart":
      return `#${call.number} validated ${shortName(fault.className)}, but not the ${
        shortName(fault.partClass)
      } that was filled in its $${clip(fault.field, 60)}, which needs a Valid constraint for that`;
    case "unhashedProperty":
      return `#${call.number} ${call.name}() hashed JSON that lacks ${
        shortName(fault.className)
      }::$${clip(toText(fault.property), 60)} = ${
        showValue(fault.value, 40)
      }, which is not public, so its other values get the same hash`;
    case "uncheckedConstraints":
      return `#${call.number} validated the group ${
        clip(toText(fault.groups.join(", ")), 100)
      }, and never checked ${clip(fault.constraints.map(shortName).join(", "), 160)}`;
    case "unheardHook":
      return `#${call.number} fired ${
        clip(fault.hook, 100)
      } with no callback; the line that adds one waits for the callback of ${
        clip(fault.holder.hook, 100)
      } at ${at(fault.holder.place)}, ${
        fault.holder.reason === "unfired" ? "and that hook never fired" : "which never ran"
      }`;
    case "misnamedHook":
      return `#${call.number} fired ${clip(toText(fault.hook), 100)}${
        fault.isHeard ? "" : ", which has no callback"
      }; ${clip(shortName(fault.callback), 80)} waits for ${
        clip(toText(fault.other), 100)
      }, which never fired`;
    case "partialEntity":
      return `#${call.number} loaded ${shortName(fault.className)} as partial, without $${
        clip(fault.field, 60)
      }; later look-ups give the same object, and ${at(fault.readAt)} read that field`;
    case "incompleteKey":
    case "joinedKey":
    case "sharedKey":
    case "reusedResult":
      return describeCacheFault(call, fault);
    case "lateCallback":
      return `#${call.number} added ${clip(shortName(fault.callback), 80)} to ${
        clip(fault.hook, 100)
      }, which had ${
        fault.passed === undefined ? "fired" : `reached priority ${fault.passed}`
      } already, so it never ran`;
    case "zeroPosition":
      return `${showCall(call, 60)}, the first position, which a test takes for not found`;
    case "emptiedFilter":
      return `#${call.number} ${shortName(call.name)}() returned nothing, so the filter ${
        clip(fault.hook, 100)
      } went on with null`;
    case "stoppedLoop":
      return `#${call.number} ${
        shortName(call.name)
      }() stopped at item ${fault.turn}, as its callback gave false`;
    case "listAsObject":
      return `#${call.number} ${shortName(call.name)}() kept the keys ${
        clip(fault.keys.join(", "), 60)
      }, so the JSON has an object and no list`;
    case "unaskedLimit":
      return `#${call.number} ${
        shortName(call.name)
      }() was given no size, and stopped at the usual ${fault.size}`;
    case "limitedJoin":
      return `#${call.number} has a limit, which counts the joined rows of ${
        shortName(fault.className)
      }::$${clip(fault.field, 60)} and not the entities`;
    case "staleEntity":
      return `#${call.number} fetched ${clip(fault.field, 60)} = ${
        showValue(fault.fetched, 40)
      }, but gave the ${shortName(fault.className)} that was loaded earlier, which keeps ${
        showValue(fault.kept, 40)
      }`;
    case "query":
      return `#${call.number} ${describeSqlPitfall(fault.pitfall)}`;
    case "unrestored":
      return `${showCall(call, 60)}, and its caller ended without ${fault.restorer}()${
        fault.line ? ` of line ${fault.line}` : ""
      }`;
    case "sharedStatic":
      return `#${call.number} ${
        shortName(call.name)
      }() gave what #${fault.filledBy} had put in its static ${
        clip(fault.variable, 60)
      }, which from PHP 8.1 is one for ${clip(fault.heirs.map(shortName).join(" and "), 100)}`;
    case "overrun":
      return `#${call.number} removed the running callback of ${
        clip(fault.hook, 100)
      }, so the hook skipped the next priority: ${
        clip(fault.skipped.map(({ name }) => shortName(name)).join(", "), 160)
      } never ran`;
    case "parentListeners":
      return `#${call.number} ${shortName(fault.event)} did not reach the listeners of its parent ${
        shortName(fault.parent)
      }: ${clip(fault.listeners.map(shortName).join(", "), 160)}`;
    case "renumbered": {
      const keys = clip(fault.keys.join(", "), 60);
      return `#${call.number} ${shortName(call.name)}() renumbered the keys ${keys}`;
    }
    case "shallowMerge":
      return `#${call.number} ${shortName(call.name)}() replaced the inner array ${
        clip(toText(fault.key), 60)
      } whole, and so lost its ${clip(toText(fault.lost.join(", ")), 80)}`;
    case "spreadKeys":
      return `#${call.number} the ... in ${shortName(call.name)}() renumbered the keys ${
        clip(fault.keys.join(", "), 60)
      }`;
    case "restartedKeys":
      return `#${call.number} iterator_to_array() kept the keys, which each yield from begins anew, so items may be overwritten`;
    case "repeatedKeys":
      return `#${call.number} ${
        shortName(call.name)
      }() kept ${fault.kept} of ${fault.given} items, as their keys repeat`;
    case "overwrittenKey":
      return `#${call.number} a loop wrote ${clip(fault.target, 60)} twice, so ${
        showValue(fault.later, 60)
      } replaced ${showValue(fault.earlier, 60)}`;
    case "overwrittenGlobal":
      return `#${call.number} a loop overwrote the global ${fault.variable}, and later code went by it`;
    case "doubled":
      return `#${call.number} ${
        shortName(call.name)
      } ran twice for one event, as if it was added twice`;
    case "missedRemoval":
      return `${showCall({ ...call, result: undefined }, 90)} removed nothing: ${
        at(fault.addedAt)
      } added it with priority ${fault.priority}`;
    case "joinedId":
      return `#${call.number} selected * over a join, so each model got the id of ${
        clip(fault.table, 60)
      }`;
    case "partialCollection":
      return `#${call.number} filled ${shortName(fault.className)}::$${
        clip(fault.field, 60)
      } with only the joined rows that met its conditions, and ${at(fault.readAt)} read it later`;
    case "bulkWrite":
      return `#${call.number} wrote by a query, which fires no model events, so ${
        clip(fault.listeners.map(shortName).join(", "), 160)
      } did not run`;
    case "untriedRoute":
      return `#${call.number} ${call.name}() added ${
        clip(toText(fault.route), 100)
      }, which fits the URL and was not tried: the stored rules lack it until they are flushed, or an earlier one matched`;
    case "withheldArgument":
      return `#${call.number} ${shortName(call.name)}() was not given ${
        clip(fault.parameter, 60)
      }, as it was added for fewer arguments than its hook has`;
    case "keyedList":
      return `#${call.number} kept ${fault.kept} of ${fault.given} records, as the key ${
        clip(toText(fault.key), 40)
      } repeats: ${fault.reason}`;
    case "overriddenOption":
      return `${showCall(call, 60)} replaced the ${showValue(fault.wanted, 40)} of the query at ${
        at(fault.askedAt)
      }`;
    case "emptyIdList":
      return `#${call.number} ${
        shortName(call.name)
      }() was given an empty ${fault.option}, which matches every id`;
    case "cutField":
      return `#${call.number} ${shortName(call.name)}() sent ${clip(toText(fault.field), 60)} = ${
        showValue(fault.value, 60)
      } as a number, by the format ${fault.format}`;
    case "unslashed":
      return `#${call.number} ${shortName(call.name)}() took the backslash out of ${
        clip(toText(fault.part), 40)
      }, as it expects slashed data`;
    case "copiedReference":
      return `#${call.number} ${shortName(call.name)}() changed only the closure's copy of ${
        clip(fault.variable, 60)
      }`;
    case "timeOfDay":
      return `${showCall(call, 60)} has the clock's time, as its format lacks a !`;
    case "cutOrder":
      return `#${call.number} ${call.name}() took its callback's ${fault.order} for 0, as equal`;
    case "unusedResult":
      return `${
        showCall({ ...call, result: undefined }, 60)
      } changes nothing, and its result was not used`;
    case "untranslated":
      return `#${call.number} found no translation of ${call.result && showValue(call.result, 80)}`;
    case "fallbackLocale":
      return `#${call.number} found no ${clip(fault.wanted, 20)} translation of ${
        showArguments(call.args.slice(0, 1), 80)
      }, and took the ${clip(fault.used, 20)} one`;
    case "missingSetting":
      return `#${call.number} found no setting ${showArguments(call.args.slice(0, 1), 80)}${
        fault.similar ? `, but there is ${clip(fault.similar, 80)}` : ""
      }`;
    case "veto":
      return `#${call.number} ${fault.meaning}`;
    case "missingField": {
      const field = showArguments(call.args.slice(0, 1), 60);
      const query = fault.loadedBy && `: the query at ${at(fault.loadedBy.place)} left it out`;
      return `#${call.number} read ${field}, which the record has not loaded${query ?? ""}`;
    }
    case "changedDate": {
      const date = call.result ? `, to ${showValue(call.result, 60)}` : "";
      return `#${call.number} changed ${clip(fault.date, 60)} in place${date}${
        fault.unsavedField
          ? `; the entity keeps the same object, so flush found no change in ${
            clip(fault.unsavedField, 60)
          }`
          : ""
      }`;
    }
    case "result": {
      const { error } = fault;
      const made = error
        ? ` made ${shortName(error.name).replace(/::.*/, "")}(${showArguments(error.args, 120)})`
        : "";
      return showCall(call, call.result?.kind === "object" ? 160 : 90) + made;
    }
  }
}

function repeatsOf({ count, hasOtherArguments }: SilentFailure): string {
  return hasOtherArguments ? `, then ${count - 1} more with other arguments` : times(count);
}
