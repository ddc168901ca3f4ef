import { entriesIn } from "../../php/value.ts";
import { nearest } from "../../suggest.ts";
import type { HookAnswer, HookFiring } from "../answers/hook.ts";
import { describeWithResult } from "../flow/returns.ts";
import { type Callee, signatureOf } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { Needle } from "../track/needle.ts";
import { callbacksOf, courseOf, describeCallbacks, type Firing } from "./hook-callbacks.ts";
import { isHookNamed, mayBeCallback, nameOfCallback, namesOfFiring } from "./hook-names.ts";
import {
  type CallbackRegistration,
  describeIdle,
  isFor,
  misspeltHook,
  registrations,
  selfRemovalBefore,
  withoutCalled,
} from "./hook-registrations.ts";
import { namesakeCalls } from "./unknown-hook.ts";

const MAX_FIRINGS_READ = 2000;
const MAX_COURSES = 20;
const MAX_SIMILAR = 12;
const MAX_OTHERS = 20;

/** The firings that went the same way. `firing` and `calls` are the first one and its callbacks. */
interface LikeFirings {
  readonly firing: Firing;
  readonly calls: readonly number[];
  readonly holdsTracked: boolean;
  /** The first firing with each set of arguments and result. */
  readonly byValues: Map<string, number>;
  count: number;
}

export async function hook(
  trace: Trace,
  { name: given, tracked }: { readonly name: string; readonly tracked?: string },
): Promise<HookAnswer> {
  const wanted = given.trim();
  const { firings, others } = await findFirings(trace, wanted);
  const courses = new Map<string, LikeFirings>();
  const needle = tracked?.trim() ? await Needle.spelled(tracked) : undefined;
  const ran = new Map<string, Set<Callee>>();
  for (const firing of firings.slice(0, MAX_FIRINGS_READ)) {
    await trace.giveWay();
    const calls = callbacksOf(trace, firing);
    const called = ran.get(firing.name) ?? new Set();
    for (const call of calls) called.add(trace.callee(call));
    ran.set(firing.name, called);
    const values = [...trace.tracedArguments(firing.call), trace.tracedResult(firing.call)];
    const holdsTracked = values.some((traced) => needle?.findTraced(traced));
    const course = [
      firing.name,
      holdsTracked,
      ...calls.map((call) => courseOf(trace, firing, call)),
    ].join("\n");
    const known = courses.get(course) ??
      { firing, calls, holdsTracked, count: 0, byValues: new Map() };
    courses.set(course, known);
    known.count++;
    const key = values.join("\t");
    if (known.byValues.size <= MAX_OTHERS && !known.byValues.has(key)) {
      known.byValues.set(key, firing.call);
    }
  }
  // Two events may have one short name, and only the one that fired has these callbacks.
  const isShortened = firings.some(({ name }) => name.includes("\\") && !name.includes(": "));
  const names = [...isShortened ? [] : [wanted], ...new Set(firings.map(({ name }) => name))];
  const added = await registrations(
    trace,
    names,
    trace.frameworks.dispatchers.map(({ adds }) => adds),
    firings,
  );
  const removals = await registrations(
    trace,
    names,
    trace.frameworks.dispatchers.map(({ removes }) => removes),
    firings,
  );
  const removed: CallbackRegistration[] = [];
  for (const removal of removals) {
    const { result } = await describeWithResult(trace, removal.call);
    if (result?.kind !== "scalar" || result.text !== "false") removed.push(removal);
  }
  const hasRun = (registration: CallbackRegistration): boolean =>
    ran.entries().some(([name, callees]) =>
      isFor(registration.hook, { name }) &&
      callees.values().some((callee) => mayBeCallback(trace, registration, callee))
    );
  const removalOf = ({ call, name }: CallbackRegistration): CallbackRegistration | undefined =>
    removed.find((removal) => removal.call > call && (removal.name ?? name) === name);

  const described: HookFiring[] = [];
  const skippedOnce = new Set<CallbackRegistration>();
  const kept = [...courses.values()].sort((a, b) => Number(b.holdsTracked) - Number(a.holdsTracked))
    .slice(0, MAX_COURSES).sort((a, b) => a.firing.call - b.firing.call);
  for (const { firing, calls, count, holdsTracked, byValues } of kept) {
    const callbacks = await describeCallbacks(trace, firing, calls);
    const callees = calls.map((call) => trace.callee(call));
    const due = !callbacks.at(-1)?.stop ? [] : withoutCalled(
      trace,
      added.filter((each) =>
        each.call < firing.call && isFor(each.hook, firing) &&
        (removalOf(each)?.call ?? Infinity) > firing.call
      ),
      callees,
    );
    for (const each of due) skippedOnce.add(each);
    const skipped = firing.dispatcher.lists
      ? listedFor(trace, firing).slice(calls.length)
      : due.flatMap(({ label }) => label ?? []);
    const { dispatcher: { kind }, name } = firing;
    described.push({
      kind,
      name,
      call: describeCall(trace, firing.call),
      count,
      others: [...byValues.values()].slice(1).map((call) => describeCall(trace, call)),
      holdsTracked,
      callbacks,
      skipped,
    });
  }
  const isComplete = firings.length <= MAX_FIRINGS_READ;
  const idle = added.filter((each) => isComplete && !skippedOnce.has(each) && !hasRun(each))
    .map((each) => {
      const overrun = selfRemovalBefore(trace, each, { added, removed });
      return describeIdle(trace, each, { removal: removalOf(each), overrun }, firings);
    });
  return {
    kind: "hook",
    name: wanted,
    count: firings.length,
    firings: described,
    idle,
    misspelt: await misspeltHook(
      trace,
      wanted,
      (name) => others.has(name) || names.includes(name),
    ),
    namesakes: firings.length + added.length > 0 ? [] : await namesakeCalls(trace, wanted),
    hasKnownHooks: firings.length + others.size + added.length > 0,
    similar: firings.length > 0 ? [] : similarHooks(trace, wanted, others),
  };
}

async function findFirings(
  trace: Trace,
  wanted: string,
): Promise<{ firings: Firing[]; others: Map<string, Firing> }> {
  const dispatcherOf = new Map(trace.callees.map((callee) => [
    callee,
    trace.frameworks.dispatchers.find(({ fires }) => fires.test(signatureOf(callee))),
  ]));
  const firings: Firing[] = [];
  const others = new Map<string, Firing>();
  for (const call of trace.callsOf((callee) => dispatcherOf.get(callee) !== undefined)) {
    await trace.giveWay();
    const dispatcher = dispatcherOf.get(trace.callee(call));
    // A dispatcher that decorates another fires the same event twice.
    const isRelayed = dispatcher?.passesEvent &&
      dispatcherOf.get(trace.callee(trace.parent(call))) === dispatcher;
    if (!dispatcher || isRelayed) continue;
    const names = namesOfFiring(trace, call, dispatcher);
    const [name] = names;
    if (name === undefined) continue;
    if (dispatcher.lists) names.push(...listedFor(trace, { call, name, dispatcher }));
    if (names.some((each) => isHookNamed(each, wanted))) firings.push({ call, name, dispatcher });
    else if (!others.has(name)) others.set(name, { call, name, dispatcher });
  }
  // Doctrine's invoker may only hand an event on to its manager.
  const onlyHandsOn = (firing: Firing, next: Firing | undefined): boolean =>
    next !== undefined && trace.parent(next.call) === firing.call &&
    callbacksOf(trace, firing).length === 0;
  return { firings: firings.filter((each, at) => !onlyHandsOn(each, firings[at + 1])), others };
}

/** The middleware that a stack was given just before it ran. */
function listedFor(trace: Trace, { call, dispatcher: { lists } }: Firing): string[] {
  const listing = [...trace.children(trace.parent(call))]
    .findLast((other) => other < call && lists?.test(signatureOf(trace.callee(other))));
  return entriesIn(trace.argument(listing ?? 0, 0)).flatMap(({ value }) =>
    nameOfCallback(value) ?? []
  );
}

function similarHooks(trace: Trace, wanted: string, fired: ReadonlyMap<string, Firing>): string[] {
  const names = [...fired.keys()];
  const meant = nearest(wanted, names);
  const similar = new Set([
    ...meant ? [meant] : [],
    ...names.filter((name) => name.toLowerCase().includes(wanted.toLowerCase())),
  ]);
  const isOwn = (firing: Firing): boolean =>
    trace.isFromProject(firing.call) ||
    callbacksOf(trace, firing).some((call) => trace.isProject(call));
  const listed = similar.size > 0
    ? [...similar]
    : [...fired.values()].filter(isOwn).map(({ name }) => name);
  return listed.slice(0, MAX_SIMILAR);
}
