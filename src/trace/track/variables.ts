/** Where a variable, an element or a property got its value. */

import { type Bytes, toText } from "../../bytes.ts";
import { type Expression, rootVariable } from "../../php/source/expressions.ts";
import { routinesIn } from "../../php/source/routines.ts";
import type { Value } from "../../php/value.ts";
import { type Body, bodyOf, lineOfEvent, offsetOfEvent, rewound, spans } from "../flow/body.ts";
import { type AccessPath, pathOfWrite } from "../flow/access-path.ts";
import { loopTurnedSince } from "../flow/loop-turns.ts";
import { Operands } from "../flow/operands.ts";
import { type PropertyChange, untracedChanges } from "../flow/property-changes.ts";
import { writesOfOwner } from "../flow/static-owners.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { constructedValue } from "./constructed-value.ts";
import { leadsOfDeclaration, leadsOfRedeclarations, mayBeCoerced } from "./declarations.ts";
import { leadsOfDefault } from "./default-arguments.ts";
import { leadOfHydration } from "./hydration.ts";
import { leadsOfIdleLoop } from "./idle-loops.ts";
import type { Lead, Sought } from "./leads.ts";
import { SUPERGLOBAL } from "./request-fields.ts";
import type { Searches } from "./searches.ts";
import {
  isToOtherKey,
  keysBelow,
  latestWrites,
  withoutNamesakes,
  writesThatReach,
} from "./reaching-writes.ts";
import { leadOfContext } from "./template-engine.ts";
import { updatesOfOneEntry, withoutOtherUpdates, withoutStartOfSum } from "./updates.ts";
import { leadOfIncluder, leadsOfViewData } from "./view-data.ts";
import { leadsOfWrites } from "./write-leads.ts";

const MAX_CHANGES = 2;

/** The name under which code elsewhere could write to `part`. */
function sharedName(operands: Operands, part: Expression): Bytes | undefined {
  if (part.kind === "variable") return part.name.startsWith("self::") ? part.name : undefined;
  if (part.kind !== "member") return undefined;
  return part.isProperty ? operands.keyOf(part) : sharedName(operands, part.of);
}

/** A part's value, unless a property of that name was written since the trace recorded it. */
export async function trustedValue(
  searches: Searches,
  operands: Operands,
  part: Expression,
): Promise<Value | undefined> {
  const { value, asOf } = operands.valueOf(part) ?? {};
  if (!value) return await fittingValue(searches, operands, part);
  if (asOf === undefined) return value;
  const name = sharedName(operands, part);
  const writes = name === undefined ? undefined : await searches.writesNamed(name);
  const later = writes?.filter(({ offset }) => asOf < offset && offset < operands.body.before);
  const owner = operands.pathOf(part)?.owner;
  const own = later && owner ? await writesOfOwner(searches.trace, later, owner) : later;
  const isCurrent = own?.length === 0 &&
    (await changesOf(searches.trace, operands, part)).length === 0;
  const isCoerced = isCurrent && value && part.kind === "member" && part.isProperty &&
    name !== undefined && await mayBeCoerced(searches.trace, name, value);
  return isCurrent && !isCoerced ? value : undefined;
}

async function fittingValue(
  searches: Searches,
  operands: Operands,
  part: Expression,
): Promise<Value | undefined> {
  const value = await constructedValue(searches, operands, part);
  const name = value && sharedName(operands, part);
  return value && name && !await mayBeCoerced(searches.trace, name, value) ? value : undefined;
}

/** What may have changed a property without a row, since the trace recorded its value. */
async function changesOf(
  trace: Trace,
  operands: Operands,
  part: Expression,
): Promise<PropertyChange[]> {
  if (part.kind === "member" && !part.isProperty) return await changesOf(trace, operands, part.of);
  const [name, since] = [sharedName(operands, part), operands.valueOf(part)?.asOf];
  return name === undefined || since === undefined
    ? []
    : await untracedChanges(trace, operands.body, name, since);
}

/** For a property, a global or a variable that a template or closure was given. */
async function leadsOfShared(
  searches: Searches,
  operands: Operands,
  name: Bytes,
  sought: Sought,
  path?: AccessPath,
): Promise<Lead[]> {
  const [{ trace }, { body, statement }] = [searches, operands];
  const isVariable = name.startsWith("$");
  const isToEarlierItem = (write: Assignment): boolean =>
    write.frame === body.frame && pathOfWrite(write).root === path?.root &&
    loopTurnedSince(trace, body, statement, path.root, write) !== undefined;
  const named = (await searches.projectWritesNamed(name) ?? []).filter((write) =>
    write.offset < body.before &&
    (isVariable || write.target.includes(name.includes("::") ? "::" : `->${toText(name)}`)) &&
    !isToEarlierItem(write)
  );
  const fitting = named.filter((write) =>
    !isToOtherKey(keysBelow(name, pathOfWrite(write)), path && keysBelow(name, path), write, sought)
  );
  const earlier = path ? await writesThatReach(trace, fitting, body, path) : fitting;
  const own = withoutNamesakes(earlier, body.file.path, sought);
  const writes = latestWrites(await withoutOtherUpdates(trace, own, sought), name, sought);
  // An operator's input need not hold the value that was made from it.
  if (writes.length === 0 && sought.needle && sought.isInput) {
    return await leadsOfShared(searches, operands, name, {}, path);
  }
  const isAmbiguous = new Set(earlier.map(({ traced }) => traced)).size > 1 &&
    writes.length < earlier.length;
  return leadsOfWrites(writes, { ...sought, isGuess: isAmbiguous && !sought.needle });
}

/** An object that holds the value may have got it in any function that the object was passed to. */
export function leadsOfProperty(
  searches: Searches,
  operands: Operands,
  name: Bytes,
  { needle }: Sought,
): Promise<Lead[]> {
  return leadsOfShared(searches, operands, name, { needle: needle?.under(name) });
}

export async function leadsOfVariable(
  searches: Searches,
  operands: Operands,
  part: Expression,
  sought: Sought,
): Promise<Lead[]> {
  const changes = await changesOf(searches.trace, operands, part);
  return [
    ...changes.slice(0, MAX_CHANGES).map((change): Lead => ({
      ...change,
      kind: "statement",
      isGuess: true,
    })),
    ...await leadsOfTracedWrites(searches, operands, part, sought),
  ];
}

async function leadsOfTracedWrites(
  searches: Searches,
  operands: Operands,
  part: Expression,
  sought: Sought,
): Promise<Lead[]> {
  const path = operands.pathOf(part);
  if (!path || SUPERGLOBAL.test(path.root)) return [];
  if (path.keys.length === 0 && operands.holdsCaught(path.root)) return [];
  const { body } = operands;
  const given = leadOfContext(searches.trace, operands, part, sought);
  if (given) return [given];
  const shared = sharedName(operands, part);
  const written = shared === undefined
    ? []
    : await leadsOfShared(searches, operands, shared, sought, path);
  // An heir may have declared the property anew, and then has a value of its own.
  const redeclared = part.code.startsWith("static::") && written.length > 0 && shared !== undefined
    ? await leadsOfRedeclarations(searches.trace, body, shared, part.code)
    : [];
  if (redeclared.length > 0) {
    return [...written, ...redeclared].map((lead) => ({ ...lead, isGuess: true }));
  }
  if (written.length > 0) return written;
  const local = await localLeads(searches, operands, path, sought);
  if (local) return [...local, ...await leadsOfCopies(searches, body, path.root)];
  const passed = await leadOfIncluder(searches.trace, body, path.root, {
    ...sought,
    parentKey: path.keys[0] === sought.key ? sought.parentKey : path.keys[0],
  });
  if (passed) return [passed];
  const isOwn = path.root === "$this" || path.root.startsWith("self::");
  const global = isOwn ? [] : await leadsOfShared(searches, operands, path.root, sought, path);
  if (global.length > 0) return global;
  const viewData = isOwn || sought.needle ? [] : leadsOfViewData(searches.trace, body, path.root);
  if (viewData.length > 0) return viewData;
  const declared = isOwn && shared !== undefined
    ? await leadsOfInitialValue(searches, body, { shared, code: part.code }, sought)
    : [];
  const hydration = path.root === "$this" && leadOfHydration(searches.trace, body, sought);
  const last: Lead[] = hydration ? [hydration] : declared;
  // An earlier sighting says less than the fetched row that has the value, and nothing of a common one.
  const isFetched = hydration && hydration.kind === "result" &&
    (!sought.needle?.isDistinctive ||
      sought.needle.findTraced(searches.trace.tracedResult(hydration.call)));
  if (!sought.needle || isFetched || declared.some(({ step }) => mayDeclare(step.event, sought))) {
    return last;
  }
  const key = sought.key ?? path.root.slice(1);
  const first = await searches.firstHolder({ needle: sought.needle?.under(key), key }, body.before);
  return first ? [first] : last;
}

/** A property's declaration. One that lacks the value is only a guess once anything may have written over it. */
async function leadsOfInitialValue(
  searches: Searches,
  body: Body,
  { shared, code }: { readonly shared: Bytes; readonly code: string },
  sought: Sought,
): Promise<(Lead & { kind: "found" })[]> {
  const name = `$${toText(shared).replace(/.*\$/, "")}`;
  const leads = await leadsOfDeclaration(searches.trace, body, { name, code }, sought.needle);
  const writes = await searches.projectWritesNamed(shared);
  const mayBeWritten = !writes ||
    sought.needle && writes.some(({ offset }) => offset < body.before);
  return leads.map((lead) =>
    mayBeWritten && !mayDeclare(lead.step.event, sought) ? { ...lead, isGuess: true } : lead
  );
}

/** The writes that the call's own closures made to their copy of a variable, and so not to the variable. */
async function leadsOfCopies(searches: Searches, body: Body, root: Bytes): Promise<Lead[]> {
  const { trace } = searches;
  const { file, routine, frame, before } = body;
  const source = trace.source(file.path);
  const variable = toText(root);
  const closures = (source && !trace.templateOf(file.path) ? await routinesIn(source) : []).filter((
    closure,
  ) =>
    closure.copies.includes(variable) && spans(routine, closure.line) && closure !== routine &&
    closure.statements.some(({ targets }) => targets.some((one) => rootVariable(one) === variable))
  );
  const writes = closures.length === 0 ? [] : await searches.projectWritesNamed(root) ?? [];
  const lost = writes.filter((write) =>
    write.offset < before && write.frame !== frame && trace.contains(frame, write.frame) &&
    write.file === file.path && !write.target.includes("->") &&
    closures.some((closure) => spans(closure, write.line))
  );
  return leadsOfWrites(lost.toReversed(), {}).slice(0, 1);
}

/** Reflection and references write a property and leave no row, so a default may not be the value. */
function mayDeclare(event: { kind: string; code?: string }, { needle }: Sought): boolean {
  return needle?.isIn(event.code ?? "") === true;
}

/** Undefined when the call's own body does not settle it. */
async function localLeads(
  searches: Searches,
  operands: Operands,
  path: AccessPath,
  sought: Sought,
): Promise<Lead[] | undefined> {
  const { trace } = searches;
  const { body } = operands;
  const writes = operands.writesTo(path).filter((write) =>
    !isToOtherKey(pathOfWrite(write).keys, path.keys, write, sought)
  );
  const altering = operands.alteredBy(path.root, writes[0]);
  const isRead = (target: Expression): boolean =>
    JSON.stringify(operands.pathOf(target)) === JSON.stringify(path);
  if (altering && (altering.kind !== "unset" || altering.targets.some(isRead))) {
    const isInside = (event: typeof body.events[number]): boolean =>
      lineOfEvent(trace, event) > altering.endLine;
    const next = body.events[body.events.findLastIndex((event) => !isInside(event)) + 1];
    const then = next === undefined ? body : rewound(trace, body, offsetOfEvent(trace, next));
    // Without assignments, a trace does not show whether one under a condition ran.
    const isGuess = sought.isGuess ||
      !trace.hasAssignments && altering.parent?.kind === "condition";
    return [{ ...sought, isGuess, kind: "statement", body: then, statement: altering }];
  }
  const holders = writes.filter(({ traced }) => sought.needle?.findTraced(traced));
  if (holders.length > 0 && sought.needle?.isDistinctive) return leadsOfWrites(holders, sought);
  const summands = updatesOfOneEntry(writes, sought);
  if (summands !== writes) return leadsOfWrites(summands, {});
  const isAsSought = writes.length === 1 || writes.every(({ operator }) => operator === "=");
  const leads = leadsOfWrites(
    withoutStartOfSum(trace, body, writes),
    isAsSought ? sought : { field: sought.field },
  );
  const oldest = writes.at(-1);
  if (oldest?.operator === "=" && pathOfWrite(oldest).keys.length <= path.keys.length) {
    const isOnlyWrite = operands.writesTo(path).length === 1;
    return isOnlyWrite ? [...leads, ...await leadsOfIdleLoop(trace, operands, oldest)] : leads;
  }
  const position = path.isGlobal ? -1 : operands.parameterPosition(path.root);
  if (position >= 0) {
    const isPassed = trace.argument(body.frame, position) !== undefined;
    const kept = writes.length === 0 ? sought : {};
    return [
      ...leads,
      ...isPassed
        ? [{ ...kept, kind: "argument", call: body.frame, position } as const]
        : await leadsOfDefault(trace, body.frame, position),
    ];
  }
  if (leads.length > 0) return leads;
  // An included file shares the variables of the code that includes it.
  const includer = trace.callee(body.frame).kind === "include" && trace.isFromProject(body.frame) &&
    await bodyOf(trace, trace.parent(body.frame), trace.start(body.frame));
  const statement = { ...operands.statement, line: trace.line(body.frame), reads: [] };
  return includer
    ? await localLeads(searches, new Operands(trace, includer, statement), path, sought)
    : undefined;
}
