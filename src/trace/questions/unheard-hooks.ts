/** The project fired a hook of its own, and the line that adds its callback had not run. */

import { toText } from "../../bytes.ts";
import { callsIn } from "../../php/source/routine-statements.ts";
import { routinesIn, type RoutineSummary } from "../../php/source/routines.ts";
import { textOf } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { IdleOnHook } from "../answers/hook.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { codeAt, projectFilesRun } from "../track/literals.ts";
import { callsMatching } from "./hook-names.ts";
import { idleCallbackAround } from "./idle-holder.ts";
import { firstOfEach } from "./repeats.ts";

const MAX_FIRINGS = 500;
const MAX_HOOKS = 30;
const MAX_FILES = 300;

export async function unheardHooks(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const { fires, addersInSource } of trace.frameworks.dispatchers) {
    if (!addersInSource) continue;
    const firings = callsMatching(trace, fires)
      .filter((call) => trace.isFromProject(call) && ranNoCallback(trace, call))
      .filter((call) => trace.publishedFolderOf(trace.site(call).path) === undefined)
      .take(MAX_FIRINGS)
      .map((call) => ({ call, hook: toText(textOf(trace.argument(call, 0)) ?? "") }));
    for (const { call, hook } of firstOfEach(firings, ({ hook }) => hook).slice(0, MAX_HOOKS)) {
      const adder = await lineThatCalls(
        trace,
        `'${hook}'`,
        (name, first) => addersInSource.includes(name) && first === hook,
      );
      const cause = adder && await idleCauseOf(trace, adder);
      if (!adder || !cause) continue;
      found.push({
        call: describeCall(trace, call),
        count: 1,
        isGrave: true,
        fault: { kind: "unheardHook", hook, holder: cause.holder },
        lines: cause.lines,
      });
    }
  }
  return found;
}

function ranNoCallback(trace: Trace, firing: number): boolean {
  return trace.children(firing).every((child) => trace.callee(child).kind === "builtin");
}

interface CallingLine extends QuotedLine {
  readonly routine: RoutineSummary;
}

/** The first project statement that has the text `mark` on its line, and makes the wanted call. */
async function lineThatCalls(
  trace: Trace,
  mark: string,
  isWanted: (name: string, firstArgument: string | undefined) => boolean,
): Promise<CallingLine | undefined> {
  const hasMark = (line = ""): boolean => line.replaceAll('"', "'").includes(mark);
  for (const path of projectFilesRun(trace).slice(-MAX_FILES)) {
    const source = trace.source(path);
    if (!source?.lines.some(hasMark)) continue;
    for (const routine of await routinesIn(source)) {
      const call = routine.statements.flatMap(callsIn).find(({ name, args: [first], code }) =>
        hasMark(code) && isWanted(name, first?.kind === "literal" ? textOf(first.value) : undefined)
      );
      const place = call && trace.place(path, call.line);
      if (place) return { place, code: codeAt(trace, place), routine };
    }
  }
  return undefined;
}

/** The callback that never ran, and that holds the line or the call of its method. */
async function idleCauseOf(
  trace: Trace,
  adder: CallingLine,
): Promise<{ holder: IdleOnHook; lines: QuotedLine[] } | undefined> {
  const quoted = ({ place, code }: QuotedLine): QuotedLine => ({ place, code });
  const own = await idleCallbackAround(trace, adder.place);
  if (own) return { holder: own, lines: [quoted(adder)] };
  // A class is named after its file, in all but old plugins.
  const className = /(\w+)\.php$/.exec(adder.place.path)?.[1];
  const method = adder.routine.name.toLowerCase();
  const caller = className && method &&
    await lineThatCalls(trace, className, (name) => name === method);
  const holder = caller && await idleCallbackAround(trace, caller.place);
  return caller && holder ? { holder, lines: [quoted(adder), quoted(caller)] } : undefined;
}
