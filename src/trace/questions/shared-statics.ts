/** From PHP 8.1, the heirs of a class share the static variables of the methods that they inherit. */

import type { Expression } from "../../php/source/expressions.ts";
import { partsRead } from "../../php/source/routine-statements.ts";
import type { RoutineSummary } from "../../php/source/routines.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { routineOf } from "../flow/body.ts";
import { operandsAt } from "../flow/operands.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { quotedCall } from "./quoted-statements.ts";

const MAX_CALLS_COMPARED = 60;

export async function sharedStatics(trace: Trace): Promise<SilentFailure[]> {
  const heirs = Map.groupBy(trace.files[0]?.parents ?? [], ([, parent]) => parent);
  const heirsOf = ({ name }: Callee): string[] =>
    heirs.get(name.split("::")[0] ?? "")?.map(([heir]) => heir) ?? [];
  const found: SilentFailure[] = [];
  for (const callee of trace.callees) {
    if (!trace.isProjectCallee(callee) || heirsOf(callee).length === 0) continue;
    if (!trace.mentions(callee, "static $")) continue;
    const calls = trace.callsOf((other) => other === callee).take(MAX_CALLS_COMPARED).toArray();
    const routine = await routineOf(trace, calls[0] ?? 0);
    const variable = routine?.declared.find(({ name }) => !routine.globals.includes(name));
    if (!routine || !variable || !isFilledByHeir(routine)) continue;
    const reuse = await reuseAmong(trace, calls, routine);
    if (!reuse) continue;
    const { call, filledBy, heirs = usersOf(trace, callee, filledBy, heirsOf(callee)) } = reuse;
    if (heirs.length < 2) continue;
    const place = trace.place(callee.definition?.file ?? "", variable.line);
    const fault = {
      kind: "sharedStatic",
      filledBy,
      heirs,
      variable: variable.name,
      place,
    } as const;
    // The first line outside the class's file says on which heir each call was made.
    const callers = [filledBy, call].flatMap((each) =>
      trace.stack(each).find((frame) =>
        trace.isFromProject(frame) && trace.site(frame).path !== place.path
      ) ?? []
    );
    const lines = await Promise.all(callers.map((each) => quotedCall(trace, each)));
    found.push({ call: describeCall(trace, call), count: 1, isGrave: true, fault, lines });
  }
  return found;
}

/** The declaring class counts beside its one heir if both have a method of their own that the filling asked. */
function usersOf(trace: Trace, callee: Callee, filledBy: number, heirs: string[]): string[] {
  if (heirs.length > 1) return heirs;
  const family = [callee.name.replace(/::.*/, ""), ...heirs];
  const hasBoth = trace.children(filledBy).some((child) =>
    family.every((owner) =>
      trace.callees.some(({ name }) =>
        name.toLowerCase() === `${owner}::${trace.callee(child).shortName}`.toLowerCase()
      )
    )
  );
  return hasBoth ? family : heirs;
}

/** The first call that gave, with far less work, what one on another class had given. */
async function reuseAmong(
  trace: Trace,
  calls: readonly number[],
  routine: RoutineSummary,
): Promise<{ call: number; filledBy: number; heirs?: string[] } | undefined> {
  if (routine.statements.flatMap(partsRead).some(namesCalledClass) && isKeyed(routine)) {
    return undefined;
  }
  const sizeOf = (call: number): number => trace.after(call) - call;
  for (const call of calls) {
    const result = trace.tracedResult(call);
    const filledBy = calls.findLast((other) =>
      other < call && 2 * sizeOf(call) < sizeOf(other) && result &&
      trace.tracedResult(other) === result
    );
    if (filledBy === undefined) continue;
    const filler = await classNamedBy(trace, filledBy);
    const taker = await classNamedBy(trace, call);
    if (filler && taker) {
      if (filler !== taker) return { call, filledBy, heirs: [filler, taker] };
    } else if (!isKeyed(routine)) return { call, filledBy };
  }
  return undefined;
}

/** A trace names the class that declares a method, and only the source says on which it was called. */
async function classNamedBy(trace: Trace, call: number): Promise<string | undefined> {
  const operands = trace.isFromProject(call) ? await operandsAt(trace, call) : undefined;
  const { className, code = "" } = operands?.expressionOf(call) ?? {};
  // `static::` and `self::` hand the caller's own class on.
  return /^(static|self)::/.test(code) ? await classNamedBy(trace, trace.parent(call)) : className;
}

/** What it keeps depends on the class, through `static::` or a method of `$this`. */
function isFilledByHeir({ statements }: RoutineSummary): boolean {
  return statements.flatMap(partsRead).some((part) =>
    part.code.startsWith("static::") || part.kind === "call" && part.receiver?.code === "$this"
  );
}

function isKeyed({ statements }: RoutineSummary): boolean {
  return statements.some(({ kind, reads: [read], targets }) => {
    const given = read?.kind === "choice" && read.isMemo ? read.options[0] : read;
    return kind === "return" && given?.kind === "member" || targets[0]?.kind === "member";
  });
}

function namesCalledClass(part: Expression): boolean {
  return part.code === "static::class" || part.kind === "call" && part.name === "get_called_class";
}
