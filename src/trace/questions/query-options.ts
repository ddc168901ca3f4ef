/** A query whose options are not those that its caller meant: overridden, added to, or left out. */

import { entriesIn, entryNamed, leafText, textOf, type Value } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { sentSql } from "../track/queries.ts";
import { quotedCall } from "./quoted-statements.ts";
import { firstOfEach, graveFailuresByLine, siteKey } from "./repeats.ts";

const MAX_SETTINGS = 500;

/** The project's calls of `setter` within a running query, each with the project's call that made that query, or 0. */
function settingsByProject(
  trace: Trace,
  setter: string,
  runner: string,
): IteratorObject<{ call: number; query: number; asked: number }> {
  return trace.callsNamed(setter).filter((call) => trace.isFromProject(call))
    .take(MAX_SETTINGS).flatMap((call) => {
      const query = trace.stack(call).find((frame) => trace.callee(frame).name === runner);
      return query ? [{ call, query, asked: leadingCall(trace, query) }] : [];
    });
}

/** A callback that is meant for the page's own query also gets each query that other code makes. */
export function overriddenOptions(trace: Trace): SilentFailure[] {
  const found = trace.frameworks.queryOptions.flatMap(({ runner, setter }) =>
    settingsByProject(trace, setter, runner).flatMap(({ call, query, asked }) => {
      const [name, value] = trace.arguments(call);
      const wanted = asked &&
        entryNamed(entriesIn(trace.argument(query, 0)), textOf(name) ?? "")?.value;
      const isOverridden = wanted && leafText(wanted) && leafText(wanted) !== leafText(value);
      // A size that the query's rows did not reach made no difference.
      const rows = trace.result(query);
      const hadRoom = leafText(wanted || undefined) === "-1" && rows?.kind === "array" &&
        !rows.isSizeUnknown &&
        rows.size < Number(leafText(value));
      return isOverridden && !hadRoom ? [{ call, wanted, askedAt: trace.site(asked) }] : [];
    }).toArray()
  );
  return firstOfEach(
    found,
    ({ call, askedAt }) => `${siteKey(trace, call)} ${askedAt.line} ${askedAt.path}`,
  )
    .map(({ call, wanted, askedAt, count }) => ({
      call: describeCall(trace, call),
      count,
      isGrave: true,
      fault: { kind: "overriddenOption", wanted, askedAt },
    }));
}

export function emptyIdLists(trace: Trace): SilentFailure[] {
  const found = trace.frameworks.queryOptions.flatMap(({ runner, idList: option }) =>
    trace.callsNamed(runner).take(MAX_SETTINGS).flatMap((query) => {
      const asked = leadingCall(trace, query);
      const isEmpty = (call: number): boolean => {
        const ids = entryNamed(entriesIn(trace.argument(call, 0)), option)?.value;
        return ids?.kind === "array" && ids.size === 0 && !ids.isSizeUnknown;
      };
      const fault = { kind: "emptyIdList", option } as const;
      return asked && isEmpty(asked) && isEmpty(query) ? [{ asked, fault }] : [];
    }).toArray()
  );
  return graveFailuresByLine(trace, found);
}

/** A callback that does not ask which query it has narrows each one, also those that other code makes. */
export function addedConditions(trace: Trace): SilentFailure[] {
  const found = trace.frameworks.queryOptions.flatMap(({ runner, setter, conditions, mainTest }) =>
    settingsByProject(trace, setter, runner).flatMap(({ call, asked }) => {
      const hasAsked = trace.earlierSiblings(call).some((other) =>
        trace.callee(other).shortName === mainTest
      );
      const narrows = conditions.includes(textOf(trace.argument(call, 0)) ?? "");
      if (!asked || hasAsked || !narrows) return [];
      const fault = { kind: "addedCondition", askedAt: trace.site(asked), mainTest } as const;
      return [{ asked: call, fault }];
    }).toArray()
  );
  return graveFailuresByLine(trace, found);
}

/** `set` replaces a list of conditions, so a callback that does not read it first drops another's. */
export async function replacedConditions(trace: Trace): Promise<SilentFailure[]> {
  const found = trace.frameworks.queryOptions.flatMap(({ runner, setter, conditions, store }) => {
    const settings = trace.callsNamed(setter).take(MAX_SETTINGS)
      .flatMap((call) => {
        const [name, value] = trace.tracedArguments(call);
        const query = trace.stack(call).find((frame) => trace.callee(frame).name === runner);
        const isList = conditions.includes(textOf(trace.argument(call, 0)) ?? "") &&
          entriesIn(trace.argument(call, 1)).length > 0;
        return query && isList && trace.isFromProject(call) ? [{ call, query, name, value }] : [];
      }).toArray();
    return settings.flatMap(({ call, query, name, value }, index) => {
      const replaced = settings.slice(0, index)
        .findLast((other) => other.query === query && other.name === name);
      if (!replaced || replaced.value === value) return [];
      const callback = trace.parent(call);
      const hasRead = trace.contains(callback, replaced.call) ||
        trace.callsOf(() => true, { from: replaced.call + 1, to: call }).some((other) =>
          trace.tracedArguments(other)[0] === name ||
          trace.isProject(other) && trace.mentions(trace.callee(other), store)
        );
      return hasRead ? [] : [{ call, replaced: replaced.call }];
    });
  });
  const firsts = firstOfEach(found, ({ call }) => siteKey(trace, call));
  return await Promise.all(firsts.map(async ({ call, replaced, count }) => ({
    call: describeCall(trace, call),
    count,
    isGrave: true,
    fault: { kind: "replacedCondition", setAt: trace.site(replaced) } as const,
    lines: [await quotedCall(trace, call), await quotedCall(trace, replaced)],
  })));
}

/** A query that names no size gets the framework's, and its caller most often wants every row. */
export function unaskedLimits(trace: Trace): SilentFailure[] {
  const found = trace.frameworks.queryOptions.flatMap(({ runner, sizes, total }) =>
    trace.callsNamed(runner).take(MAX_SETTINGS).flatMap((query) => {
      const asked = leadingCall(trace, query);
      const options = optionNamesIn(trace.argument(asked, 0));
      const isDirect = asked === query || trace.parent(query) === asked;
      if (!asked || !isDirect || !options) return [];
      if (options.some((name) => sizes.includes(name))) return [];
      if (trace.mentions(trace.callee(trace.parent(asked)), total)) return [];
      const rows = trace.result(query) ?? trace.result(lastChildWithList(trace, query));
      const size = rows?.kind === "array" ? rows.size : 0;
      const isFull = size > 1 &&
        sentSql(trace, query).some(({ sql }) => sql.trim().endsWith(`LIMIT 0, ${size}`));
      return isFull ? [{ asked, fault: { kind: "unaskedLimit", size } as const }] : [];
    }).toArray()
  );
  return graveFailuresByLine(trace, found);
}

/** Options come as an array, or as a query string. */
function optionNamesIn(options: Value | undefined): string[] | undefined {
  if (options?.kind === "string") return [...new URLSearchParams(options.bytes).keys()];
  return options?.kind === "array" ? options.entries.map(({ name }) => name) : undefined;
}

function lastChildWithList(trace: Trace, call: number): number {
  return [...trace.children(call)].findLast((child) =>
    trace.tracedResult(child)?.startsWith("[")
  ) ??
    0;
}
