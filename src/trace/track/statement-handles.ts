/** With several statements open, the source tells on which of them project code made a call. */

import { entriesIn, entryNamed, textOf, type Value } from "../../php/value.ts";
import type { Crossing } from "../answers/track.ts";
import { isAssignment } from "../flow/body.ts";
import { operandsAt } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { describeCrossing } from "./crossings.ts";
import type { Searches } from "./searches.ts";
import { BINDS, isOneOf, SENDS_SQL, sentSql } from "./queries.ts";

/** So many calls that bind or execute are examined on either side of a call. */
const NEARBY_BINDS = 12;
/** These are asked of a connection, and are about its latest query. */
const OF_CONNECTION = /insert_?id$|^pg_execute$/i;

/** As `describeCrossing`, with the query that the source names. */
export async function describeUse(
  searches: Searches,
  call: number,
  channel: Crossing["channel"],
): Promise<Crossing> {
  const { trace } = searches;
  const sent = channel === "database" ? await sendingCallOf(searches, call) : undefined;
  if (sent === undefined) return describeCrossing(trace, call, channel);
  const binds = (from: number, to: number): IteratorObject<number> =>
    trace.callsOf(({ name }) => BINDS.test(name), { from, to });
  const others = new Set<number>();
  const nearby = [
    ...binds(sent, call).toArray().slice(-NEARBY_BINDS),
    ...binds(call + 1, Infinity).take(NEARBY_BINDS),
  ];
  for (const bind of nearby) {
    if (!trace.isFromProject(bind) || (await sendingCallOf(searches, bind) ?? sent) !== sent) {
      others.add(bind);
    }
  }
  return describeCrossing(trace, call, channel, { sent, others });
}

/** The call that sent or prepared the statement on which project code made `call`. */
export async function sendingCallOf(searches: Searches, call: number): Promise<number | undefined> {
  const { trace } = searches;
  if (!trace.isFromProject(call) || isOneOf(trace, call, OF_CONNECTION)) return undefined;
  if (isOneOf(trace, call, SENDS_SQL)) return call;
  const operands = await operandsAt(trace, call);
  const expression = operands?.expressionOf(call);
  const handle = expression?.receiver ?? expression?.args[0];
  if (!operands || !handle) return undefined;
  const path = operands.pathOf(handle);
  const property = handle.kind === "member" && handle.isProperty ? path?.keys.at(-1) : undefined;
  const stored = property && (await searches.writesNamed(property))
    ?.findLast(({ offset }) => offset < trace.start(call));
  const value = stored ? parseTracedValue(stored.traced) : operands.valueOf(handle)?.value;
  const byText = sentWithText(trace, value, call);
  if (byText !== undefined) return byText;
  // Only PDO's statements carry their text. Any other is known by the call whose result was assigned.
  const { events } = operands.body;
  const write = stored || (path && operands.writesTo(path)[0]);
  const before =
    events[events.findIndex((event) => isAssignment(event) && event.offset === write?.offset) - 1];
  const maker = operands.callOf(handle) ?? (typeof before === "number" ? before : undefined);
  if (maker === undefined) return undefined;
  return trace.callee(maker).kind === "builtin"
    ? await sendingCallOf(searches, maker)
    : sentSql(trace, maker).toArray().at(-1)?.call;
}

function sentWithText(
  trace: Trace,
  statement: Value | undefined,
  before: number,
): number | undefined {
  const text = textOf(entryNamed(entriesIn(statement), "queryString")?.value);
  if (text === undefined) return undefined;
  return trace.callsOf(({ name }) => SENDS_SQL.test(name), { to: before }).toArray()
    .findLast((call) => textOf(trace.argument(call, 0)) === text);
}
