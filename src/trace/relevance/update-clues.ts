/** An ORM saves what was changed long before, and its `flush()` says nothing of who changed it. */

import { toText } from "../../bytes.ts";
import { writesIn } from "../../php/sql-writes.ts";
import { leafText } from "../../php/value.ts";
import type { StoryNode } from "../answers/story.ts";
import { hookThatCalled } from "../questions/hook-names.ts";
import { leadingCall } from "../reader/describe.ts";
import { projectCallsBelow } from "../reader/own-calls.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { Trace } from "../reader/trace.ts";
import { Needle } from "../track/needle.ts";
import { queryAt, sentSql } from "../track/queries.ts";
import type { Clue } from "./rank.ts";

/** Each value costs a search of the trace. */
const MAX_VALUES = 2;
const WEIGHT = 2;
const MAX_LISTENERS = 4;
const LISTENERS_WEIGHT = 6;

/** The project's last writes to a property of the values that such a call sent in an UPDATE. */
export async function cluesOfUpdates(trace: Trace, roots: readonly StoryNode[]): Promise<Clue[]> {
  const sent = savingCalls(roots).values().flatMap((saving) => sentSql(trace, saving))
    .flatMap(({ call, sql }) => {
      const { columns = [] } = writesIn(toText(sql))[0] ?? {};
      const bound = queryAt(trace, call)?.bound ?? [];
      return bound.slice(0, columns.length).flatMap((value) => {
        const needle = Needle.ofValue(value);
        return needle ? { needle, before: trace.start(call) } : [];
      });
    });
  const clues: Clue[] = [];
  for (const { needle, before } of sent.take(MAX_VALUES)) {
    let last: Clue | undefined;
    for await (const matches of trace.search(needle.inRows, 0, before)) {
      for (const { kind, call, offset } of matches) {
        if (kind !== "assignment" || !trace.isProject(call)) continue;
        const { target, traced } = trace.assignment(offset, call);
        const isIt = target.includes("->") && leafText(parseTracedValue(traced)) === needle.text;
        if (isIt) last = { call, offset, weight: WEIGHT };
      }
    }
    if (last) clues.push(last);
  }
  return clues;
}

/** The project's listeners that ran within a library's call that sent an UPDATE after the call `since`. */
export function cluesOfSavingCallbacks(trace: Trace, since: number): Clue[] {
  const update = sentSql(trace).find(({ call, sql }) =>
    call > since && writesIn(toText(sql))[0]?.verb === "UPDATE"
  );
  const saving = update ? leadingCall(trace, update.call) : 0;
  const listeners = [...saving ? projectCallsBelow(trace, saving) : []]
    .filter((call) => call < (update?.call ?? 0) && trace.after(call) > call + 1)
    .filter((call) => !trace.isFromProject(call) && trace.callee(call).kind === "function")
    .slice(-MAX_LISTENERS);
  return listeners.map((call) => {
    const last = [...trace.children(call)].at(-1) ?? call;
    // One that ends by handing an object back to the library may have changed what is saved.
    const isTelling = !trace.isProject(last) && trace.callee(last).kind === "function" &&
      trace.tracedResult(last) === undefined &&
      trace.tracedArguments(last).some((traced) => traced.startsWith("class "));
    const weight = LISTENERS_WEIGHT / listeners.length;
    const line = isTelling ? trace.line(last) : undefined;
    return { call, offset: trace.end(call), line, weight, isTelling, isFromAbove: true };
  });
}

/** The project's listeners of a save that made no call of the project's own, and so may have let a change pass. */
export function cluesOfIdleListeners(trace: Trace, nodes: readonly StoryNode[]): Clue[] {
  const listeners = (within: readonly StoryNode[]): number[] =>
    within.flatMap(({ call, writes, children }) =>
      writes.length === 0 || trace.isProject(call.number) ? listeners(children) : children
        .filter((child) => child.children.length === 0 && child.writes.length === 0)
        .map((child) => child.call.number)
        .filter((child) => trace.isProject(child) && hookThatCalled(trace, child))
    );
  const idle = listeners(nodes).slice(0, MAX_LISTENERS);
  return idle.map((call) => ({
    call,
    offset: trace.end(call),
    weight: LISTENERS_WEIGHT / idle.length,
    isFromAbove: true,
  }));
}

/** A call with arguments shows by itself what it wrote. */
function savingCalls(nodes: readonly StoryNode[]): number[] {
  return nodes.flatMap(({ call, writes, children }) =>
    writes.length > 0 && call.args.length === 0 ? call.number : savingCalls(children)
  );
}
