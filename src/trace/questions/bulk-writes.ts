/** A query that writes to rows directly makes no models, and so none of their listeners run. */

import { toText } from "../../bytes.ts";
import { routinesIn } from "../../php/source/routines.ts";
import { writesIn } from "../../php/sql-writes.ts";
import { textOf } from "../../php/value.ts";
import type { BulkWrite } from "../../project/framework-calls.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { fileOfClass } from "../reader/class-files.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { sentSql } from "../track/queries.ts";
import { registrations } from "./hook-registrations.ts";
import { firstOfEach, siteKey } from "./repeats.ts";

const MAX_WRITES = 200;
const MAX_SITES = 10;
const STATEMENTS_QUOTED = 5;

export async function bulkWrites(trace: Trace): Promise<SilentFailure[]> {
  const writes = trace.frameworks.bulkWrites.flatMap((kind) =>
    trace.callsNamed(kind.method).take(MAX_WRITES).flatMap((call) => {
      const asked = leadingCall(trace, call);
      const isOfOne = trace.stack(call).some((frame) =>
        frame >= asked && kind.ofOneModel.test(trace.callee(frame).name)
      );
      return asked && !isOfOne && trace.tracedResult(call) !== "0" ? [{ kind, call, asked }] : [];
    }).toArray()
  );
  const found: SilentFailure[] = [];
  const sites = firstOfEach(
    writes,
    ({ asked }) => siteKey(trace, asked),
  );
  for (const { kind, call, asked, count } of sites.slice(0, MAX_SITES)) {
    const model = modelOf(trace, call, kind);
    const hooks = model ? kind.events.map((event) => event + model) : [];
    const added = await registrations(
      trace,
      hooks,
      trace.frameworks.dispatchers.map(({ adds }) => adds),
      [],
    );
    const listeners = [...new Set(added.flatMap((each) => each.call < call && each.label || []))];
    if (listeners.length === 0) continue;
    const fault = { kind: "bulkWrite", listeners } as const;
    const lines = await statementsOfListener(trace, listeners.at(-1) ?? "");
    found.push({ call: describeCall(trace, asked), count, isGrave: true, fault, lines });
  }
  return found;
}

/** The start of a method that never ran, which says what was not done. */
async function statementsOfListener(trace: Trace, listener: string): Promise<QuotedLine[]> {
  const [className = "", method] = listener.split("::");
  const file = fileOfClass(trace, className);
  const routine = file && (await routinesIn(file.source)).find(({ name }) => name === method);
  return file && routine
    ? routine.statements.slice(0, STATEMENTS_QUOTED)
      .map(({ line, code }) => ({ place: trace.place(file.path, line), code }))
    : [];
}

/** A trace lacks the query's own model, so it is the latest that had the written table. */
function modelOf(trace: Trace, call: number, { modelSetter }: BulkWrite): string | undefined {
  const tables = sentSql(trace, call).flatMap(({ sql }) => writesIn(toText(sql)))
    .flatMap(({ tables }) => tables).toArray();
  const setter = trace.callsNamed(modelSetter, { to: call }).toArray()
    .findLast((each) =>
      trace.children(each).some((child) => tables.includes(textOf(trace.argument(child, 0)) ?? ""))
    );
  const model = setter === undefined ? undefined : trace.argument(setter, 0);
  return model?.kind === "object" ? model.className : undefined;
}
