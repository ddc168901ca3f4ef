/** What a template's compiler adds for its own ends, which the template's author never wrote. */

import { type Bytes, toText } from "../../bytes.ts";
import type { Expression } from "../../php/source/expressions.ts";
import type { RoutineStatement } from "../../php/source/routine-statements.ts";
import { entriesIn, entryNamed, isCompound, leafText, type Value } from "../../php/value.ts";
import { compiledPlace } from "../../project/place.ts";
import { isAssignment, routineOf, spans } from "../flow/body.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { type Operands } from "../flow/operands.ts";
import type { Assignment, RowMatch, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import type { Lead, Sought } from "./leads.ts";
import { codeAt } from "./literals.ts";
import { Needle } from "./needle.ts";
import { argumentNaming } from "./view-data.ts";

/** Twig keeps a template's variables in `$context`, and saves and restores it around each loop. */
const BOOKKEEPING = /^\$(context|_parent|context\[['"]_parent['"]\]|__data|__path)$/;

/** Twig passes these to its filters and tests. */
const ENGINE_OPERAND = /^\$this->(env(->getCharset\(\))?|source)$/;

export function isEngineOperand(trace: Trace, { body }: Operands, { code }: Expression): boolean {
  return ENGINE_OPERAND.test(code) && trace.templateOf(body.file.path) !== undefined;
}

/** `parts` are the expressions of the statement that gave the value. */
export function isEngineStatement(
  trace: Trace,
  { body, statement }: Operands,
  parts: readonly Expression[],
): boolean {
  const { path } = body.file;
  if (trace.templateOf(path) === undefined) return false;
  const hasNoTemplateLine = trace.place(path, statement.line).path === path;
  return hasNoTemplateLine ||
    [...statement.targets, ...parts].some(({ code }) => BOOKKEEPING.test(code));
}

/** Blade asks this of every component, around all that stands in its tags. */
export function isEngineTest({ reads: [test] }: RoutineStatement): boolean {
  return test?.code === "$component->shouldRender()";
}

/** The compiled file assigns to a variable that the template's line does not name, as Blade's `$component`. */
export function isEngineWrite(trace: Trace, { kind, offset, call }: RowMatch): boolean {
  if (kind !== "assignment") return false;
  const write = trace.assignment(offset, call);
  const place = trace.place(write.file, write.line);
  const { root, keys: [key] } = pathOfWrite(write);
  const name = toText(root === "$context" ? key ?? root : root);
  return place.compiled !== undefined && !codeAt(trace, place).includes(name);
}

/** Blade's `@forelse` sets a flag for its `@empty`, and then takes the list that decides it. */
export function listAfterEmptyFlag(trace: Trace, flag: Assignment): Assignment | undefined {
  if (!flag.target.startsWith("$__empty_") || !trace.templateOf(flag.file)) return undefined;
  return trace.body(flag.frame).filter(isAssignment).find(({ offset, line, target }) =>
    offset > flag.offset && line === flag.line && target === "$__currentLoopData"
  );
}

/** Twig's loops keep their item in `$context`, so each turn leaves an assignment. */
export async function isTurnOfTemplateLoop(
  trace: Trace,
  { file, line, frame }: Assignment,
): Promise<boolean> {
  const routine = trace.templateOf(file) === undefined ? undefined : await routineOf(trace, frame);
  return routine?.statements.some((each) => each.kind === "foreach" && spans(each, line)) === true;
}

/** Twig keeps a loop's item under the variable's name. In the list, it has a key of its own. */
export function itemOfTemplateLoop(operands: Operands, write: Assignment, sought: Sought): Sought {
  const { kind, reads: [list] } = operands.statement;
  const { root, keys } = pathOfWrite(write);
  if (kind !== "foreach" || !list || root !== "$context" || keys[0] !== sought.key) return {};
  const item = parseTracedValue(write.traced);
  const key = entriesIn(operands.valueOf(list)?.value)
    .find(({ value }) => leafText(value) === leafText(item))?.name;
  return isCompound(item) ? {} : { key, needle: Needle.ofValue(item, key) };
}

/** A Twig variable that still has the value that the template was given leads straight there. */
export function leadOfContext(
  trace: Trace,
  operands: Operands,
  part: Expression,
  sought: Sought,
): Lead | undefined {
  const { maker, file, events } = operands.body;
  const path = operands.pathOf(part);
  if (path?.root !== "$context" || trace.templateOf(file.path) === undefined) return undefined;
  const key = path.keys[0] ?? sought.key;
  const position = operands.parameterPosition(path.root);
  const given = key === undefined
    ? undefined
    : entryNamed(entriesIn(trace.argument(maker, position)), key);
  const maySet = (write: Assignment): boolean => {
    const [name] = pathOfWrite(write).keys;
    // The whole context is handed on to a block, and any of its variables may hold the value.
    return name === key || path.keys.length === 0 && /^[^_]/.test(name ?? "") &&
        sought.needle?.findTraced(write.traced) !== undefined;
  };
  const isNeverSet = trace.hasAssignments && key !== undefined &&
    !events.filter(isAssignment).some(maySet);
  const needle = sought.needle ??
    (path.keys.length === 1 ? Needle.ofValue(given?.value, key) : undefined);
  const rendering = isNeverSet ? leadOfRendering(trace, maker, key) : undefined;
  // In `totals.vat`, the variable's name is only the key above the one that is sought.
  const isInner = sought.key !== undefined && sought.key !== key;
  const keys = isInner ? { key: sought.key, parentKey: key } : {};
  if (rendering) return { ...sought, needle, ...rendering, ...keys };
  return sought.needle?.find(given?.value) || isNeverSet
    ? { ...sought, needle, kind: "argument", call: maker, position }
    : undefined;
}

/** The project's call that named a variable. A list or a common number cannot be followed through Twig by its value. */
function leadOfRendering(trace: Trace, template: number, key: Bytes): Lead | undefined {
  for (const call of trace.stack(template)) {
    if (!trace.isFromProject(call)) continue;
    const site = trace.site(call);
    const isInTemplate = trace.templateOf(compiledPlace(site).path) !== undefined;
    // Another template may have set the variable, or passed its own under that name.
    if (isInTemplate && setsInContext(trace, call, key)) return undefined;
    if (!isInTemplate) return argumentNaming(trace, call, key);
  }
  return undefined;
}

function setsInContext(trace: Trace, call: number, key: Bytes): boolean {
  return codeAt(trace, trace.site(call)).includes(toText(key)) ||
    trace.body(trace.parent(call)).some((event) =>
      isAssignment(event) && pathOfWrite(event).keys[0] === key
    );
}

/** What the template was given under the name that a Twig `set` writes. */
export function givenUnderTarget(trace: Trace, operands: Operands): Value | undefined {
  const { body: { maker, file }, statement: { targets: [target] } } = operands;
  const path = target && operands.pathOf(target);
  const [name] = path?.root === "$context" ? path.keys : [];
  if (name === undefined || trace.templateOf(file.path) === undefined) return undefined;
  const context = trace.argument(maker, operands.parameterPosition("$context"));
  return entryNamed(entriesIn(context), name)?.value;
}
