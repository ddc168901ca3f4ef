/** Symfony and Laravel find listeners by an event's exact class, so those of its parent do not get it. */

import { textOf } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { fileBeside } from "../reader/class-files.ts";
import { describeCall } from "../reader/describe.ts";
import { givenArguments } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { quotedLine } from "../track/literals.ts";
import { callbacksOf } from "./hook-callbacks.ts";
import { callsMatching, mayBeCallback, namesOfFiring } from "./hook-names.ts";
import { authorOf, registrations } from "./hook-registrations.ts";
import { projectFirings } from "./project-firings.ts";
import { quotedCall } from "./quoted-statements.ts";

export async function unreachedParentListeners(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const { call, asked, name, dispatcher } of projectFirings(trace)) {
    const parent = trace.files[0]?.parents.get(name);
    if (!parent) continue;
    // The project may send the same event again, under its parent's name.
    const again = callsMatching(trace, dispatcher.fires).filter((other) =>
      other > call && trace.parent(authorOf(trace, other)) === trace.parent(asked) &&
      namesOfFiring(trace, other, dispatcher)[0] === parent
    );
    const ran = [call, ...again].flatMap((each) =>
      callbacksOf(trace, { call: each, name, dispatcher })
    );
    const unreached = (await registrations(trace, [parent], [dispatcher.adds], [])).filter((
      added,
    ) => added.name && !ran.some((each) => mayBeCallback(trace, added, trace.callee(each))));
    // A subscriber that got the event by another method has thought of it.
    const isServed = ({ name = "" }: { name?: string }): boolean =>
      ran.some((each) => trace.callee(each).name.startsWith(name.replace(/::.*/, "::")));
    const first = unreached.find((added) => !isServed(added)) ?? unreached[0];
    if (!first) continue;
    const listeners = unreached.flatMap((added) => added.name ?? []);
    const author = authorOf(trace, first.call);
    const isAddedByCall = trace.isFromProject(author) &&
      textOf(givenArguments(trace, author)[0]) === parent;
    found.push({
      call: describeCall(trace, asked),
      count: 1,
      isGrave: true,
      fault: { kind: "parentListeners", event: name, parent, listeners },
      lines: isAddedByCall ? [await quotedCall(trace, author)] : [
        ...linesNamingBoth(trace, parent, first.name ?? ""),
        ...linesOfListener(trace, parent, first.name ?? ""),
      ].slice(0, 1),
    });
  }
  return found;
}

/** A provider's table of listeners leaves no row, but its line names the event and the listener. */
function linesNamingBoth(trace: Trace, event: string, listener: string): QuotedLine[] {
  const [key = "", value = ""] = [event, listener].map((name) =>
    `${name.replace(/::.*/, "").replace(/.*\\/, "")}::class`
  );
  return trace.filesRunOfProject.flatMap((path) => {
    const lines = trace.source(path)?.lines ?? [];
    const at = [1, 2].map((length) =>
      lines.findIndex((line, index) =>
        line.includes(key) && lines.slice(index, index + length).join().includes(value)
      )
    ).find((index) => index >= 0);
    return at === undefined ? [] : quotedLine(trace, trace.place(path, at + 1));
  }).slice(0, 1);
}

/** A subscriber names its events itself, and a compiled container has read that without loading it again. */
function linesOfListener(trace: Trace, event: string, listener: string): QuotedLine[] {
  const path = fileBeside(trace, listener.replace(/::.*/, ""), event) ?? "";
  const name = `${event.replace(/.*\\/, "")}::class`;
  const at = trace.source(path)?.lines.findIndex((line) => line.includes(name)) ?? -1;
  return at < 0 ? [] : [quotedLine(trace, trace.place(path, at + 1))];
}
