/** A function answered from its memo, though the query behind that went by an argument that now differs. */

import type { Bytes } from "../../bytes.ts";
import { tokensOfSql } from "../../php/sql.ts";
import { leafText, textOf, type Value } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { type Body, bodyOf, routineOf } from "../flow/body.ts";
import { possibleReturns } from "../flow/returns.ts";
import { describeCall } from "../reader/describe.ts";
import { isRepeatedResult } from "../reader/repeated-result.ts";
import type { Trace } from "../reader/trace.ts";
import { leavesOf } from "../track/leaves.ts";
import { quotedLine } from "../track/literals.ts";
import { isExecution, queryAt, sentSql } from "../track/queries.ts";

const MAX_QUERIES = 200;
const MAX_CALLERS = 4;
const MAX_CALLS_COMPARED = 30;
const MAX_LINES = 4;

interface ArgumentLeaf {
  readonly position: number;
  readonly keys: readonly Bytes[];
  readonly leaf: Value;
  readonly text: Bytes | undefined;
}

export async function reusedResults(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  const queries = sentSql(trace).take(MAX_QUERIES).map(({ call }) => call).toArray();
  const senders = queries.flatMap((sent) =>
    trace.stack(sent).filter((frame) => trace.isProject(frame)).take(MAX_CALLERS).toArray()
  );
  // The innermost function is the one that has the memo.
  for (const first of new Set(senders)) {
    if (found.some(({ fault }) => "first" in fault && trace.contains(first, fault.first))) continue;
    const own = queries.filter((sent) => trace.contains(first, sent));
    const failure = await reuseOf(trace, first, own);
    if (failure) found.push(failure);
  }
  return found;
}

async function reuseOf(
  trace: Trace,
  first: number,
  queries: readonly number[],
): Promise<SilentFailure | undefined> {
  const callee = trace.callee(first);
  if (callee.kind !== "function" || trace.tracedArguments(first).length === 0) return undefined;
  const later = trace.callsOf((each) => each === callee, { from: trace.after(first) })
    .take(MAX_CALLS_COMPARED).filter((call) =>
      isRepeatedResult(trace, first, call) && !trace.hasSameArguments(first, call) &&
      !reachesDatabase(trace, call)
    ).toArray();
  const used = new Set(later.length > 0 ? queries.flatMap((sent) => valuesOf(trace, sent)) : []);
  for (const call of later) {
    const difference = differenceUsed(leavesOfCall(trace, first), leavesOfCall(trace, call), used);
    const body = difference && await bodyOf(trace, call);
    if (!difference || !body || mayGiveLiteral(trace, body)) continue;
    const { routine, file: { path } } = body;
    const [before, now] = difference;
    const parameter = routine.parameters[now.position]?.name ?? `argument ${now.position + 1}`;
    return {
      call: describeCall(trace, call),
      count: 1,
      isGrave: true,
      fault: {
        kind: "reusedResult",
        first,
        name: nameOfLeaf(parameter, trace.argument(call, now.position), now.keys),
        before: before.leaf,
        now: now.leaf,
        place: trace.place(path, routine.line),
      },
      lines: await linesOfKey(trace, call),
    };
  }
  return undefined;
}

/** The keys between a parameter and its leaf are mostly a model's own, and so are left out. */
function nameOfLeaf(parameter: string, whole: Value | undefined, keys: readonly Bytes[]): string {
  const key = keys.at(-1);
  if (key === undefined) return parameter;
  if (keys.length > 1) return `${key} in ${parameter}`;
  if (whole?.kind === "object") return `${parameter}->${key}`;
  return `${parameter}[${/^\d+$/.test(key) ? key : `'${key}'`}]`;
}

/** The start of the function that has the memo, and of the first one that gave it a text. */
async function linesOfKey(trace: Trace, call: number): Promise<QuotedLine[]> {
  const maker = trace.children(call).filter((child) =>
    trace.isProject(child) && textOf(trace.result(child)) !== undefined &&
    trace.tracedResult(child) !== trace.tracedResult(call)
  );
  const starts = await Promise.all([call, ...maker.take(1)].map(async (frame) => {
    const path = trace.home(frame)?.path ?? "";
    const statements = (await routineOf(trace, frame))?.statements.slice(0, MAX_LINES) ?? [];
    const numbers = statements.flatMap(({ line, endLine }) =>
      Array.from({ length: endLine - line + 1 }, (_, at) => line + at)
    );
    return [...new Set(numbers)].slice(0, MAX_LINES)
      .map((line) => quotedLine(trace, trace.place(path, line)));
  }));
  return starts.flat();
}

/** A guard that gives 0 for a bad argument remembers nothing. */
function mayGiveLiteral(trace: Trace, body: Body): boolean {
  return possibleReturns(trace, body).some(({ reads: [read] }) =>
    read?.kind === "literal" || read?.kind === "constant"
  );
}

function reachesDatabase(trace: Trace, call: number): boolean {
  return !sentSql(trace, call).next().done ||
    trace.callsOf(() => true, { from: call, to: trace.after(call) })
      .some((inner) => isExecution(trace, inner));
}

function valuesOf(trace: Trace, sent: number): Bytes[] {
  const query = queryAt(trace, sent);
  const literals = tokensOfSql(textOf(query?.sql) ?? "")
    .flatMap((token) => /^'(.*)'$|^(\d+)$/s.exec(token)?.slice(1).join("") ?? []);
  return [...literals, ...query?.bound.flatMap((value) => leafText(value) ?? []) ?? []];
}

function leavesOfCall(trace: Trace, call: number): ArgumentLeaf[] {
  return trace.arguments(call).flatMap((value, position) =>
    [...leavesOf(value)].map(({ keys, leaf }) => ({ position, keys, leaf, text: leafText(leaf) }))
  );
}

/** A value that an unchanged argument also has, or a record's 0 or 1, may be in a query by chance. */
function differenceUsed(
  earlier: readonly ArgumentLeaf[],
  later: readonly ArgumentLeaf[],
  used: ReadonlySet<Bytes>,
): readonly [ArgumentLeaf, ArgumentLeaf] | undefined {
  const pathOf = ({ position, keys }: ArgumentLeaf): string => [position, ...keys].join("\0");
  const byPath = new Map(later.map((leaf) => [pathOf(leaf), leaf]));
  const pairs = earlier.flatMap((before) => {
    const now = byPath.get(pathOf(before));
    return now ? [[before, now] as const] : [];
  });
  const unchanged = new Set(pairs.flatMap(([a, b]) => a.text === b.text ? [a.text] : []));
  return pairs.find(([{ text = "", keys }, now]) =>
    text !== "" && !areSpellingsOfOne(text, now.text ?? "") && used.has(text) &&
    !used.has(now.text ?? "") && !unchanged.has(text) &&
    (keys.length === 0 || !/^[01]$/.test(text))
  );
}

/** A memo rightly takes these for one key. */
function areSpellingsOfOne(a: Bytes, b: Bytes): boolean {
  return a.trim().toLowerCase() === b.trim().toLowerCase() || Number(a) === Number(b);
}
