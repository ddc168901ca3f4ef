/** From PHP 8.1, the heirs of a class share the static variables of the methods that they inherit. */

import { partsRead } from "../../php/source/routine-statements.ts";
import type { SilentFailure } from "../answers/story.ts";
import { routineOf } from "../flow/body.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_CALLS_COMPARED = 20;

export async function sharedStatics(trace: Trace): Promise<SilentFailure[]> {
  const heirs = Map.groupBy(trace.files[0]?.parents ?? [], ([, parent]) => parent);
  const heirsOf = ({ name }: Callee): string[] =>
    heirs.get(name.split("::")[0] ?? "")?.map(([heir]) => heir) ?? [];
  const found: SilentFailure[] = [];
  for (const callee of trace.callees) {
    if (!trace.isProjectCallee(callee) || heirsOf(callee).length < 2) continue;
    if (!trace.mentions(callee, "static $")) continue;
    const [first = 0, ...later] = trace.callsOf((other) => other === callee).take(
      MAX_CALLS_COMPARED,
    );
    const sizeOf = (call: number): number => trace.after(call) - call;
    const reuse = later.find((call) =>
      2 * sizeOf(call) < sizeOf(first) && trace.tracedResult(first) &&
      trace.tracedResult(call) === trace.tracedResult(first)
    );
    if (reuse === undefined || !await isFilledByHeir(trace, first)) continue;
    const fault = { kind: "sharedStatic", filledBy: first, heirs: heirsOf(callee) } as const;
    found.push({ call: describeCall(trace, reuse), count: 1, isGrave: true, fault });
  }
  return found;
}

/** What it keeps depends on the class, through `static::` or a method of `$this`, and is kept under no key. */
async function isFilledByHeir(trace: Trace, call: number): Promise<boolean> {
  const { statements = [], declared = [], globals = [] } = await routineOf(trace, call) ??
    {};
  const parts = statements.flatMap(partsRead);
  const isKeyed =
    statements.some(({ kind, reads }) => kind === "return" && reads[0]?.kind === "member") ||
    statements.some(({ targets }) => targets[0]?.kind === "member");
  return declared.length > 0 && globals.length === 0 && !isKeyed &&
    parts.some((part) =>
      part.code.startsWith("static::") || part.kind === "call" && part.receiver?.code === "$this"
    );
}
