/** A cache's callback goes by a value of which the key holds nothing, so another request gets its result. */

import type { Bytes } from "../../bytes.ts";
import { rootVariable } from "../../php/source/expressions.ts";
import { leafText, textOf, type Value } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { lineOfEvent } from "../flow/body.ts";
import { type Operands, operandsAt } from "../flow/operands.ts";
import { describeCall } from "../reader/describe.ts";
import { givenArguments } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { idOfRecord, leavesOf } from "../track/leaves.ts";
import { quotedLine } from "../track/literals.ts";
import { regexEscape } from "../track/patterns.ts";
import { type CacheAsk, cacheAsks } from "./cache-asks.ts";
import { type CapturedVariable, capturesOf } from "./captured-variables.ts";
import { numbersRunTogether, partsLeftOut, wordsOf } from "./key-contents.ts";
import { quotedCall } from "./quoted-statements.ts";

const MAX_ASKS = 20;
const MAX_COMPARED = 5;
const MAX_CALLS = 300;
const CALLS_BACK = 50_000;
const MAX_LINES = 3;
const LEAST_DIGITS = 4;
const HASHES = ["md5", "sha1", "crc32", "hash", "hash_hmac"];
const DIGEST = /\b(?=\d*[a-f])[\da-f]{8,}\b/;

export async function incompleteKeys(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const asks of cacheAsks(trace).slice(0, MAX_ASKS)) {
    const failure = asks[0] && await omissionOf(trace, asks[0]) || await sharingAmong(trace, asks);
    if (failure) found.push(failure);
  }
  return found;
}

async function omissionOf(trace: Trace, ask: CacheAsk): Promise<SilentFailure | undefined> {
  const operands = await operandsAt(trace, ask.given);
  const making = callsBefore(trace, ask);
  const parts = operands && partsOfKey(trace, ask, making);
  if (!operands || parts === undefined) return undefined;
  const implied = await fieldsBesideId(trace, operands, parts);
  const captures = (await capturesOf(trace, operands, ask.given)).filter(({ name }) =>
    !implied.includes(name)
  );
  const left = captures.flatMap((capture) =>
    partsLeftOut(trace, capture, parts, making, captures).map((entry) => ({
      entry,
      whole: capture.value,
    }))
  );
  const joined = numbersRunTogether(trace, captures, parts, making);
  const subject = left[0]?.whole ?? joined[0]?.value;
  return subject && {
    call: describeCall(trace, ask.given),
    count: 1,
    isGrave: true,
    fault: left.length > 0
      ? { kind: "incompleteKey", key: ask.key, variables: left.map(({ entry }) => entry) }
      : { kind: "joinedKey", key: ask.key, variables: joined },
    lines: [await quotedCall(trace, ask.given), ...linesOfKey(trace, ask, subject, making)],
  };
}

/** Two records under one key may well be meant, if the closure reads only what they share. */
async function sharingAmong(
  trace: Trace,
  asks: readonly CacheAsk[],
): Promise<SilentFailure | undefined> {
  const recordsOf = async ({ given }: CacheAsk): Promise<CapturedVariable[]> => {
    const operands = await operandsAt(trace, given);
    return (operands ? await capturesOf(trace, operands, given) : [])
      .filter(({ value, isUsedWhole }) => isUsedWhole && idOfRecord(value) !== undefined);
  };
  for (const [first, ...later] of Map.groupBy(asks, ({ key }) => key).values()) {
    const earlier = first && later.length > 0 ? await recordsOf(first) : [];
    for (const ask of earlier.length > 0 ? later.slice(0, MAX_COMPARED) : []) {
      for (const { name, value } of await recordsOf(ask)) {
        const before = earlier.find((each) => each.name === name)?.value;
        if (!before || idOfRecord(before) === idOfRecord(value)) continue;
        return {
          call: describeCall(trace, ask.given),
          count: 1,
          isGrave: false,
          fault: { kind: "sharedKey", key: ask.key, variable: { name, value }, earlier: before },
          lines: linesOfKey(trace, ask, value, callsBefore(trace, ask)),
        };
      }
    }
  }
  return undefined;
}

/** The calls that project lines made, from the start of the closure's function up to the cache's. */
function callsBefore(trace: Trace, { asked, given }: CacheAsk): number[] {
  const from = Math.max(trace.parent(given) + 1, asked - CALLS_BACK);
  return trace.callsOf(() => true, { from, to: asked + 1 })
    .filter((call) => trace.isFromProject(call)).toArray().slice(-MAX_CALLS);
}

/** The key with what its digests were made of, and its group or tags. Undefined if some of that is hidden. */
function partsOfKey(
  trace: Trace,
  { key, asked }: CacheAsk,
  making: readonly number[],
): Bytes | undefined {
  let parts = key;
  for (const call of making.toReversed()) {
    const { name } = trace.callee(call);
    if (name.startsWith("spl_object_")) return undefined;
    const digest = HASHES.includes(name) && leafText(trace.result(call));
    // A key may have only the start of a digest.
    if (!digest || !parts.includes(digest.slice(0, LEAST_DIGITS))) continue;
    const input = trace.argument(call, name.startsWith("hash") ? 1 : 0);
    if (input?.kind === "string" && input.isSizeUnknown) return undefined;
    const start = new RegExp(`${regexEscape(digest.slice(0, LEAST_DIGITS))}[\\da-f]*`);
    parts = parts.replace(start, () => ` ${leafText(input)} `);
  }
  if (DIGEST.test(parts)) return undefined;
  const beside = making.filter((call) =>
    trace.parent(call) === trace.parent(asked) && !trace.isProject(call) &&
    (call === asked || trace.callee(call).name.includes("::") && givesObject(trace, call))
  );
  const names = beside.flatMap((call) => givenArguments(trace, call))
    .flatMap((value) => [...leavesOf(value)])
    .flatMap(({ leaf, isInObject }) => isInObject ? [] : textOf(leaf) ?? []);
  return [parts, ...names.filter((name) => name !== key)].join(" ");
}

function givesObject(trace: Trace, call: number): boolean {
  return trace.tracedResult(call)?.startsWith("class ") === true;
}

/** The parameters that the caller took from a record whose id the key has. */
async function fieldsBesideId(trace: Trace, { body }: Operands, parts: Bytes): Promise<string[]> {
  const caller = trace.isFromProject(body.frame) ? await operandsAt(trace, body.frame) : undefined;
  const args = caller?.expressionOf(body.frame)?.args ?? [];
  const recordOf = (position: number): string | undefined => {
    const given = args[position];
    const owner = given?.kind === "call"
      ? given.receiver
      : given?.kind === "member"
      ? given.of
      : undefined;
    return owner && rootVariable(owner) && owner.code;
  };
  const records = args.flatMap(({ code }, position) => {
    const id = /(->|get|['"])id\W*$/i.test(code) && leafText(trace.argument(body.frame, position));
    return id && wordsOf(parts).includes(wordsOf(id)) ? recordOf(position) ?? [] : [];
  });
  return body.routine.parameters.flatMap(({ name }, position) =>
    records.includes(recordOf(position) ?? "") ? name : []
  );
}

/** The lines of the last function that was given the value and made a text, or else of one that gave a part of the key. */
function linesOfKey(
  trace: Trace,
  { key, asked }: CacheAsk,
  value: Value,
  making: readonly number[],
): QuotedLine[] {
  const mark = value.kind === "object" ? `class ${value.className} ` : leafText(value) ?? "";
  const makers = trace.callsOf((callee) => trace.isProjectCallee(callee), {
    from: making[0],
    to: asked,
  })
    .filter((call) => trace.after(call) <= asked && trace.tracedResult(call)?.startsWith("'"))
    .toArray();
  const holder = makers.findLast((call) =>
    trace.tracedArguments(call).some((traced) => traced.includes(mark))
  );
  // A method of the value itself has no argument to show that.
  const method = makers.findLast((call) =>
    (holder === undefined || trace.contains(holder, call)) &&
    trace.tracedArguments(call).length === 0 &&
    /\D/.test(textOf(trace.result(call)) ?? "") && key.includes(textOf(trace.result(call)) ?? "") &&
    trace.tracedResult(call) === trace.tracedResult(holder ?? call)
  );
  const frame = method ?? holder;
  const path = frame && trace.home(frame)?.path;
  if (!path) return [];
  const numbers = new Set(trace.body(frame).take(MAX_CALLS).map((e) => lineOfEvent(trace, e)));
  return [...numbers].slice(0, MAX_LINES).map((line) => quotedLine(trace, trace.place(path, line)));
}
