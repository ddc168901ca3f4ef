import type { Expression, MemberExpression } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { type Compound, entriesIn, entryNamed, textOf, type Value } from "../../php/value.ts";
import type { Pitfall } from "../answers/track.ts";
import { type Body, isAssignment } from "../flow/body.ts";
import { Operands, operandsAt } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";

const MAX_CALLERS = 4;

/** Gives the class of the written object, if a clone's value holds it. */
type SharedClassFinder = (clone: Compound) => string | undefined;

/** For a write to an object: a clone that holds such an object, and so shares it with its original. */
export async function shallowCloneAbove(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
): Promise<Pitfall | undefined> {
  const [className, method] = trace.callee(body.frame).name.split("::");
  const object = statement.targets[0] && objectWrittenBy(statement.targets[0]);
  if (!object || method === "__construct") return undefined;
  if (object.code === "$this") {
    return await cloneInCallers(
      trace,
      body.frame,
      (clone) =>
        clone.className === className
          ? undefined
          : classesIn(clone).find((inner) => inner === className),
    );
  }
  const property = propertyHolding(object, statement);
  const name = property?.key?.kind === "literal" ? textOf(property.key.value) : undefined;
  if (!property || name === undefined) return undefined;
  const find: SharedClassFinder = ({ entries }) => classesOf(entryNamed(entries, name)?.value)[0];
  return property.of.code === "$this"
    ? await cloneInCallers(trace, body.frame, find)
    : cloneAmong(trace, new Operands(trace, body, statement), [property.of], find);
}

/** What stands before a target's last `->`, as `$line` does in `$line->prices['net']`. */
function objectWrittenBy(target: Expression): Expression | undefined {
  if (target.kind !== "member") return undefined;
  return target.isProperty ? target.of : objectWrittenBy(target.of);
}

/** The property of a variable in which `object` lies, also by way of a `foreach`. */
function propertyHolding(
  object: Expression,
  statement: RoutineStatement,
): MemberExpression | undefined {
  if (object.kind === "member") {
    return object.of.kind === "variable" && object.isProperty
      ? object
      : propertyHolding(object.of, statement);
  }
  let loop = statement.parent;
  while (loop && loop.item?.name !== object.code) loop = loop.parent;
  return loop?.reads[0] && propertyHolding(loop.reads[0], loop);
}

async function cloneInCallers(
  trace: Trace,
  frame: number,
  find: SharedClassFinder,
): Promise<Pitfall | undefined> {
  const calls = trace.stack(frame).filter((call) => trace.isFromProject(call));
  for (const call of calls.take(MAX_CALLERS)) {
    const operands = await operandsAt(trace, call);
    const found = operands && cloneAmong(trace, operands, partsRead(operands.statement), find);
    if (found) return found;
  }
  return undefined;
}

function cloneAmong(
  trace: Trace,
  operands: Operands,
  parts: readonly Expression[],
  find: SharedClassFinder,
): Pitfall | undefined {
  const { events, file } = operands.body;
  if (events.some((event) => !isAssignment(event) && trace.callee(event).shortName === "__clone")) {
    return undefined;
  }
  for (const part of parts) {
    const [clone, value] = [cloneBehind(part, operands), operands.valueOf(part)?.value];
    const className = clone && value?.kind === "object" && find(value);
    if (!className) continue;
    const place = trace.place(file.path, clone.line);
    return { kind: "shallowClone", code: clone.code, place, className };
  }
  return undefined;
}

/** `part` itself, or what its variable was last assigned. */
function cloneBehind(part: Expression, { body, statement }: Operands): Expression | undefined {
  const made = part.kind !== "variable"
    ? part
    : body.routine.statements.findLast((other) =>
      other.line < statement.line && other.targets[0]?.code === part.name
    )?.reads[0];
  return made?.kind === "operation" && made.operator === "clone" ? made : undefined;
}

function classesIn(value: Value | undefined): string[] {
  return entriesIn(value).flatMap(({ value: inner }) => classesOf(inner));
}

function classesOf(value: Value | undefined): string[] {
  return [...value?.kind === "object" ? [value.className] : [], ...classesIn(value)];
}
