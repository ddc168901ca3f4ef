/** The project fired a hook, and a callback waits under nearly that name. */

import { type Bytes, toText } from "../../bytes.ts";
import { callsIn } from "../../php/source/routine-statements.ts";
import { routinesIn } from "../../php/source/routines.ts";
import { textOf } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import { calledName } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import type { FoundStep } from "../track/leads.ts";
import { literalsIn, projectFilesRun, quotedLine } from "../track/literals.ts";
import { Needle } from "../track/needle.ts";
import { callbacksOf } from "./hook-callbacks.ts";
import { likenessOfHooks } from "./hook-likeness.ts";
import { callsMatching, namesOfFiring } from "./hook-names.ts";
import { authorOf, hooksOfRegistration, registrations } from "./hook-registrations.ts";
import { type ProjectFiring, projectFirings } from "./project-firings.ts";
import { quotedCall } from "./quoted-statements.ts";

const MAX_HOOKS = 30;

export async function misnamedHooks(trace: Trace): Promise<SilentFailure[]> {
  if (!trace.isWhole) return [];
  const found: SilentFailure[] = [];
  const firings = Map.groupBy(projectFirings(trace), ({ dispatcher }) => dispatcher);
  for (const [{ adds }, own] of firings) {
    const names = callsMatching(trace, adds?.function)
      .flatMap((call) => hooksOfRegistration(trace, call));
    const added = [...new Set(names)];
    for (const firing of own.slice(0, MAX_HOOKS)) {
      const failure = await namesakeOf(trace, firing, added);
      if (failure) found.push(failure);
    }
  }
  return found;
}

async function namesakeOf(
  trace: Trace,
  firing: ProjectFiring,
  added: readonly string[],
): Promise<SilentFailure | undefined> {
  const { name, asked, dispatcher } = firing;
  const alike = Map.groupBy(added, (other) => likenessOfHooks(name, other));
  // Two names that both have callbacks are most often both meant.
  const isHeard = added.includes(name);
  const slips = alike.get("respelling") ?? (isHeard ? [] : alike.get("slip"));
  const near = slips ?? alike.get("sibling");
  const [other, second] = near ?? (isHeard ? [] : alike.get("family")) ?? [];
  // Several names of one pattern are a family, in which some have no callback.
  if (other === undefined || second !== undefined || hasFired(trace, other)) return undefined;
  const callback = (await registrations(trace, [other], [dispatcher.adds], [])).find(({ hook }) =>
    hook === other
  );
  if (!callback) return undefined;
  const author = authorOf(trace, callback.call);
  const isOwn = trace.isFromProject(author);
  const spelled = await linesNaming(trace, other);
  // A second line with that name most likely fires it.
  if (!slips && (!isOwn || spelled.length > 1)) return undefined;
  if (
    await isFiredBySource(
      trace,
      spelled.map(({ place }) => place),
      calledName(trace, asked),
      other,
    )
  ) return undefined;
  return {
    call: describeCall(trace, asked),
    count: 1,
    isGrave: slips !== undefined,
    fault: {
      kind: "misnamedHook",
      hook: name,
      // A listener may have been added for a pattern of names.
      isHeard: isHeard || callbacksOf(trace, firing).length > 0,
      isOfFamily: near === undefined,
      other,
      callback: callback.label ?? "{closure}",
    },
    lines: [
      await quotedCall(trace, asked),
      ...spelled.slice(0, 1).map(({ place }) => quotedLine(trace, place)),
      ...isOwn ? [await quotedCall(trace, author)] : [],
    ],
  };
}

/** A project may put a prefix of its own before the names in a table. */
async function linesNaming(trace: Trace, hook: Bytes): Promise<FoundStep[]> {
  const linesWith = async (text: Bytes): Promise<FoundStep[]> =>
    literalsIn(trace, projectFilesRun(trace), await Needle.spelled(toText(text)));
  const whole = await linesWith(hook);
  const rest = /^[a-z\d]+[^a-z\d](.+[^a-z\d].+)/i.exec(hook)?.[1];
  return whole.length > 0 || !rest ? whole : await linesWith(rest);
}

/** WordPress adds a filter's callback as it adds an action's, so every dispatcher counts. */
function hasFired(trace: Trace, name: string): boolean {
  return trace.frameworks.dispatchers.some((dispatcher) =>
    callsMatching(trace, dispatcher.fires)
      .some((call) => namesOfFiring(trace, call, dispatcher)[0] === name)
  );
}

/** A line that did not run may fire the other hook, as a bulk action's does beside a single one's. */
async function isFiredBySource(
  trace: Trace,
  places: readonly Place[],
  firer: string,
  hook: string,
): Promise<boolean> {
  for (const path of new Set(places.map(({ path }) => path))) {
    const source = trace.source(path);
    const statements = (source ? await routinesIn(source) : []).flatMap(({ statements }) =>
      statements
    );
    const isFired = statements.flatMap(callsIn).some(({ name, args: [first] }) =>
      name === firer && first?.kind === "literal" && textOf(first.value) === hook
    );
    if (isFired) return true;
  }
  return false;
}
