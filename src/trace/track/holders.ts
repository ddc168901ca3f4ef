/** A trace has no object ids, but the source often names the variable that a method was called on. */

import { toBytes } from "../../bytes.ts";
import type { RoutineSummary } from "../../php/source/routines.ts";
import { bodyOf, routineOf } from "../flow/body.ts";
import { Operands, operandsAt } from "../flow/operands.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import type { Assignment, Trace } from "../reader/trace.ts";

const MAX_WRITES_EXAMINED = 60;
const MAX_CALLERS = 4;

/** A variable of one call that holds an object. */
interface Holder {
  readonly frame: number;
  readonly variable: string;
}

/** Leaves out the writes to a property of the objects that other variables of the same call hold. */
export async function withoutOtherObjects(
  trace: Trace,
  given: readonly Assignment[],
  read: Holder & { readonly before: number },
): Promise<readonly Assignment[]> {
  const all = read.variable === "$this"
    ? await withoutLocalObjects(trace, given, read.frame)
    : given;
  const wanted = all.length > 1 && await holderOf(trace, read);
  if (!wanted) return all;
  const constructs = ({ frame }: Assignment): boolean =>
    trace.callee(frame).shortName === "__construct";
  const heldSince = await offsetOfBinding(trace, wanted, read.before);
  // An object that was made after the variable got its own is another one.
  const writes = all.filter((write) => !constructs(write) || write.offset < heldSince);
  const routine = await routineOf(trace, wanted.frame);
  const holders = new Map<Assignment, Holder | undefined>();
  for (const write of writes.slice(-MAX_WRITES_EXAMINED)) {
    const { root, keys } = pathOfWrite(write);
    const isDirect = keys.length === 1 || root === "$this";
    const holder = isDirect
      ? await holderOf(trace, { frame: write.frame, variable: root })
      : undefined;
    const isOther = holder?.frame === wanted.frame && holder.variable !== wanted.variable;
    if (!isOther || !mayBeOne(routine, holder.variable, wanted.variable)) {
      holders.set(write, holder);
    }
  }
  const isOwn = (write: Assignment): boolean | undefined => {
    const holder = holders.get(write);
    return holder?.frame === wanted.frame ? holder.variable === wanted.variable : undefined;
  };
  // With no write under its own name, the variable may be another name for one of the others.
  if (!writes.some(isOwn)) return writes;
  const wasConstructed = writes.some((write) => constructs(write) && isOwn(write));
  return writes.filter((write) => isOwn(write) ?? !(wasConstructed && constructs(write)));
}

/** In a method, a write to an object that one of its variables holds is none to `$this`. */
async function withoutLocalObjects(
  trace: Trace,
  writes: readonly Assignment[],
  frame: number,
): Promise<readonly Assignment[]> {
  const routine = await routineOf(trace, frame);
  const others = new Set<Assignment>();
  for (const write of writes.slice(-MAX_WRITES_EXAMINED)) {
    const holder = trace.contains(frame, write.frame) &&
      await holderOf(trace, { frame: write.frame, variable: pathOfWrite(write).root });
    const isOther = holder && holder.frame === frame && holder.variable !== "$this" &&
      !mayBeOne(routine, holder.variable);
    if (isOther) others.add(write);
  }
  return writes.filter((write) => !others.has(write));
}

/** Where the variable was last assigned. Infinite if anything else may have changed it. */
async function offsetOfBinding(
  trace: Trace,
  { frame, variable }: Holder,
  before: number,
): Promise<number> {
  const body = await bodyOf(trace, frame, before);
  const [statement] = body?.routine.statements ?? [];
  if (
    !body || !statement || body.routine.statements.some(({ alters }) => alters.includes(variable))
  ) {
    return Infinity;
  }
  const writes = new Operands(trace, body, statement).writesTo({
    root: toBytes(variable),
    keys: [],
  });
  return writes.find(({ target }) => target === variable)?.offset ?? Infinity;
}

/** Either variable may name an object that was there before it, as a loop's item or a method's result does. */
function mayBeOne(routine: RoutineSummary | undefined, ...variables: string[]): boolean {
  return routine?.statements.some(({ item, targets: [target], reads: [value] }) => {
    if (item) return variables.includes(item.name);
    const isMade = value?.kind === "operation" || value?.kind === "literal" ||
      value?.kind === "call" && !value.receiver;
    return target?.kind === "variable" && variables.includes(target.name) && !isMade;
  }) === true;
}

/** For `$this`, the variable of the nearest caller that is not the object's own. */
async function holderOf(
  trace: Trace,
  holder: Holder,
  callers = MAX_CALLERS,
): Promise<Holder | undefined> {
  const { frame, variable } = holder;
  if (variable !== "$this") return holder;
  const operands = callers > 0 && trace.isFromProject(frame) && await operandsAt(trace, frame);
  const call = operands && operands.expressionOf(frame);
  if (!call) return undefined;
  const { reads, targets } = operands.statement;
  const named = call.receiver ??
    (call.name === "__construct" && reads[0] === call ? targets[0] : undefined);
  return named?.kind === "variable"
    ? await holderOf(trace, { frame: trace.parent(frame), variable: named.name }, callers - 1)
    : undefined;
}
