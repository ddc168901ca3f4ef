/** Where a template got a variable that it never sets, and that a library put into its scope. */

import { type Bytes, toBytes } from "../../bytes.ts";
import { entryNamed, leafText } from "../../php/value.ts";
import { type Body, routineOf } from "../flow/body.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead, Sought } from "./leads.ts";

/** These keep variables for a template that runs later, from an array or by a name and a value. */
const KEEPS_FOR_VIEW = /^(view|with|set_query_var)$/;

/** The array among a call's arguments that has `key`. */
export function argumentNaming(trace: Trace, call: number, key: Bytes): Lead | undefined {
  const position = trace.arguments(call).findIndex((value) =>
    value.kind === "array" && entryNamed(value.entries, key)
  );
  return position < 0 ? undefined : { kind: "argument", call, position, key };
}

function isIncludedByLibrary(trace: Trace, frame: number): boolean {
  return trace.callee(frame).kind === "include" && !trace.isFromProject(frame);
}

/** The including function shares its parameters, such as WordPress's `$args`, with the file. */
export async function leadOfIncluder(
  trace: Trace,
  { frame }: Body,
  variable: Bytes,
  sought: Sought,
): Promise<Lead | undefined> {
  if (!isIncludedByLibrary(trace, frame)) return undefined;
  const includer = trace.parent(frame);
  const parameters = (await routineOf(trace, includer))?.parameters ?? [];
  const given =
    trace.tracedArguments(includer)[parameters.findIndex(({ name }) => toBytes(name) === variable)];
  const call = given === undefined ? 0 : leadingCall(trace, frame);
  const position = call && given ? trace.tracedArguments(call).indexOf(given) : -1;
  return position < 0 ? undefined : { ...sought, kind: "argument", call, position };
}

/** Blade renders after `view()` has returned, so the project's latest such call that named the variable gave it. */
export function leadsOfViewData(trace: Trace, { file, frame }: Body, variable: Bytes): Lead[] {
  const isIncluded = isIncludedByLibrary(trace, frame);
  if (!isIncluded && trace.templateOf(file.path) === undefined) return [];
  const key = variable.slice(1);
  const keepers = trace.callsOf(({ shortName }) => KEEPS_FOR_VIEW.test(shortName), { to: frame })
    .filter((call) => trace.isFromProject(call)).toArray();
  const leads = keepers.flatMap((call): Lead | [] =>
    leafText(trace.argument(call, 0)) === key && trace.callee(call).shortName !== "view" &&
      trace.argument(call, 1)
      ? { kind: "argument", call, position: 1 }
      : argumentNaming(trace, call, key) ?? []
  );
  const rendering = leads.length === 0 && isIncluded ? leadingCall(trace, frame) : 0;
  const given = rendering ? argumentNaming(trace, rendering, key) : undefined;
  return given ? [given] : leads.slice(-1).map((lead) => ({ ...lead, isGuess: leads.length > 1 }));
}
