/** All that went wrong in a run without raising anything, the surest first. */

import type { SilentFailure } from "../answers/failures.ts";
import type { Trace } from "../reader/trace.ts";
import { bulkWrites } from "./bulk-writes.ts";
import { emptiedFilters, stoppedLoops } from "./callback-results.ts";
import { changedDates } from "./changed-dates.ts";
import { convertedValues } from "./converted-values.ts";
import { copiedReferences } from "./copied-references.ts";
import { cutFloats } from "./cut-floats.ts";
import { doubledListeners } from "./doubled-listeners.ts";
import { failedResults } from "./failed-results.ts";
import { replacedZeros, zeroPositions } from "./falsy-zeros.ts";
import { incompleteKeys } from "./incomplete-keys.ts";
import { joinedIds } from "./joined-ids.ts";
import { listsSentAsObjects } from "./json-lists.ts";
import { keyedLists } from "./keyed-lists.ts";
import { lateCallbacks } from "./late-callbacks.ts";
import { looseFilters } from "./loose-filters.ts";
import { lossyBuiltins } from "./lossy-builtins.ts";
import { misnamedHooks } from "./misnamed-hooks.ts";
import { misusedCalls } from "./misused-calls.ts";
import { missedRemovals } from "./missed-removals.ts";
import { missingFields } from "./missing-fields.ts";
import { missingSettings } from "./missing-settings.ts";
import { overrunHooks } from "./overrun-hooks.ts";
import { overwrittenGlobals } from "./overwritten-globals.ts";
import { overwrittenKeys } from "./overwritten-keys.ts";
import { unreachedParentListeners } from "./parent-listeners.ts";
import { partialCollections } from "./partial-collections.ts";
import { partialEntities } from "./partial-entities.ts";
import { proxyClasses } from "./proxy-classes.ts";
import {
  addedConditions,
  emptyIdLists,
  overriddenOptions,
  replacedConditions,
  unaskedLimits,
} from "./query-options.ts";
import { queryPitfalls } from "./query-pitfalls.ts";
import { renumberedKeys } from "./renumbered-keys.ts";
import { reusedResults } from "./reused-results.ts";
import { shallowMerges } from "./shallow-merges.ts";
import { sharedStatics } from "./shared-statics.ts";
import { spreadKeys } from "./spread-keys.ts";
import { staleEntities } from "./stale-entities.ts";
import { uncheckedConstraints, unvalidatedParts } from "./unchecked-constraints.ts";
import { uncomparedEntities } from "./uncompared-entities.ts";
import { unheardHooks } from "./unheard-hooks.ts";
import { unpairedCalls } from "./unpaired-calls.ts";
import { unrestoredSwitches } from "./unrestored.ts";
import { unsavedEntities } from "./unsaved-entities.ts";
import { fallbackTranslations, untranslatedKeys } from "./untranslated.ts";
import { untriedRoutes } from "./untried-routes.ts";
import { vetoedCalls } from "./vetoes.ts";
import { withheldArguments } from "./withheld-arguments.ts";

export async function silentFailures(trace: Trace): Promise<SilentFailure[]> {
  const unpaired = await unpairedCalls(trace);
  const unrestored = await unrestoredSwitches(trace);
  const removals = await missedRemovals(trace);
  return [
    ...removals,
    ...await overrunHooks(trace),
    ...await lateCallbacks(trace),
    ...await withheldArguments(trace),
    ...untriedRoutes(trace),
    ...await unheardHooks(trace),
    ...await misnamedHooks(trace),
    ...await incompleteKeys(trace),
    ...await reusedResults(trace),
    ...await queryPitfalls(trace),
    ...uncheckedConstraints(trace),
    ...await unvalidatedParts(trace),
    ...await unsavedEntities(trace),
    ...await bulkWrites(trace),
    ...await convertedValues(trace),
    ...overriddenOptions(trace),
    ...addedConditions(trace),
    ...await cutFloats(trace),
    ...await proxyClasses(trace),
    ...emptyIdLists(trace),
    ...unaskedLimits(trace),
    ...await emptiedFilters(trace),
    ...await stoppedLoops(trace),
    ...await zeroPositions(trace),
    ...staleEntities(trace),
    ...listsSentAsObjects(trace),
    ...keyedLists(trace),
    ...await copiedReferences(trace),
    ...(await failedResults(trace)).filter(({ call }) =>
      !removals.some((removal) => removal.call.number === call.number)
    ),
    ...vetoedCalls(trace),
    ...await unreachedParentListeners(trace),
    ...unpaired,
    // The outer call is the one whose caller has the fault.
    ...unrestored.filter((inner) =>
      !unpaired.some(({ call }) => trace.contains(call.number, inner.call.number))
    ),
    ...await changedDates(trace),
    ...await sharedStatics(trace),
    ...await missingFields(trace),
    ...await missingSettings(trace),
    ...untranslatedKeys(trace),
    ...fallbackTranslations(trace),
    ...await overwrittenKeys(trace),
    ...await overwrittenGlobals(trace),
    ...doubledListeners(trace),
    ...await joinedIds(trace),
    ...await looseFilters(trace),
    ...await replacedConditions(trace),
    ...await partialCollections(trace),
    ...await partialEntities(trace),
    ...uncomparedEntities(trace),
    ...renumberedKeys(trace),
    ...await shallowMerges(trace),
    ...await spreadKeys(trace),
    ...await lossyBuiltins(trace),
    ...await replacedZeros(trace),
    ...await misusedCalls(trace),
  ];
}
