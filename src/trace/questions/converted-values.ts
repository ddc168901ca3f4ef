/** Values that WordPress changed without a word as it stored them. */

import { mentionsSecret } from "../../php/sql.ts";
import { entriesIn, entryNamed, leafText, textOf } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure, SilentFault } from "../answers/failures.ts";
import { bodyOf, statementOf } from "../flow/body.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { leavesOf } from "../track/leaves.ts";
import { Searches } from "../track/searches.ts";
import { firstOfEach, graveFailuresByLine } from "./repeats.ts";

const MAX_EXAMINED = 1000;
const LONGEST_QUOTED = 40;
/** For each format, the texts that it keeps whole. */
const KEPT: Readonly<Record<string, RegExp>> = {
  "%d": /^(-?\d+(\.0+)?|true|false|null)?$/,
  "%f": /^(-?\d*\.?\d+(E[+-]\d+)?|true|false|null)?$/,
};
/** Slashing puts a backslash only before a quote, a NUL or another backslash. */
const UNSLASHED = /(?<!\\)(\\\\)*\\[^\\'"0]/;

export async function convertedValues(trace: Trace): Promise<SilentFailure[]> {
  const found = trace.frameworks.valueConversions.flatMap(({ formatter, unslasher }) =>
    trace.callsNamed([formatter, unslasher])
      .filter((call) => !trace.isFromProject(call)).take(MAX_EXAMINED).flatMap((call) => {
        const asked = leadingCall(trace, call);
        const fault = asked &&
          (trace.callee(call).name === formatter
            ? cutField(trace, call)
            : lostBackslash(trace, call, asked));
        return fault ? [{ asked, fault }] : [];
      }).toArray()
  );
  // One call may unslash its value twice.
  const failures = graveFailuresByLine(trace, firstOfEach(found, ({ asked }) => asked));
  return await Promise.all(failures.map(async (failure) => ({
    ...failure,
    lines: await linesOfFormat(trace, failure),
  })));
}

/** The project's line that set the column's format for all calls that give none. */
async function linesOfFormat(trace: Trace, { call, fault }: SilentFailure): Promise<QuotedLine[]> {
  if (fault.kind !== "cutField") return [];
  const hasOwnFormats = trace.tracedArguments(call.number).some((traced) =>
    traced.includes(`'${fault.format}'`)
  );
  const searches = new Searches(trace, []);
  const writes = await Promise.all(
    trace.frameworks.valueConversions.map(({ formatTable }) =>
      searches.projectWritesNamed(formatTable)
    ),
  );
  const write = !hasOwnFormats &&
    writes.flatMap((each) => each ?? []).findLast(({ target, traced }) =>
      `${target} ${traced}`.includes(`'${fault.field}'`)
    );
  if (!write) return [];
  const body = await bodyOf(trace, write.frame);
  const statement = body && statementOf(trace, body.routine, write);
  // A loop's head has the names of the columns.
  const statements = statement ? [statement.parent ?? [], statement].flat() : [];
  return statements.map(({ line, code }) => ({
    place: trace.place(write.file, line),
    code,
  }));
}

function cutField(trace: Trace, call: number): SilentFault | undefined {
  for (const { name: field, value: described } of entriesIn(trace.result(call))) {
    const [value, format] = ["value", "format"].map((key) =>
      entryNamed(entriesIn(described), key)?.value
    );
    const isCut = KEPT[textOf(format) ?? ""]?.test(leafText(value) ?? "") === false;
    if (value && isCut) return { kind: "cutField", field, value, format: textOf(format) ?? "" };
  }
  return undefined;
}

function lostBackslash(trace: Trace, call: number, asked: number): SilentFault | undefined {
  if (!trace.tracedArguments(call)[0]?.includes("\\\\")) return undefined;
  const texts = (of: number): string[] =>
    trace.arguments(of).flatMap((value) => [...leavesOf(value)]).flatMap(({ leaf, keys }) =>
      mentionsSecret(keys.at(-1) ?? "") ? [] : textOf(leaf) ?? []
    );
  const given = texts(asked);
  const text = texts(call).find((each) => UNSLASHED.test(each) && given.includes(each));
  if (text === undefined) return undefined;
  // A secret is masked only where it is whole, so a long text gives no more than its escape.
  const part = text.length <= LONGEST_QUOTED ? text : /\\(u[\da-f]{4}|.)/s.exec(text)?.[0] ?? "";
  return { kind: "unslashed", part };
}
