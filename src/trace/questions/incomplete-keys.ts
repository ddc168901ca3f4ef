/** A cache's callback goes by a value of which the key holds nothing, so another request gets its result. */

import type { Bytes } from "../../bytes.ts";
import { rootVariable } from "../../php/source/expressions.ts";
import { leafText, textOf, type Value } from "../../php/value.ts";
import type { QuotedLine } from "../answers/calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { lineOfEvent } from "../flow/body.ts";
import { isDate, timeOf } from "../flow/date-changes.ts";
import { type Operands, operandsAt } from "../flow/operands.ts";
import { describeCall } from "../reader/describe.ts";
import { givenArguments } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { leavesOf } from "../track/leaves.ts";
import { quotedLine } from "../track/literals.ts";
import { regexEscape } from "../track/patterns.ts";
import { type CacheAsk, cacheAsks } from "./cache-asks.ts";
import { type CapturedVariable, capturesOf } from "./captured-variables.ts";
import { quotedCall } from "./quoted-statements.ts";

const MAX_ASKS = 20;
const MAX_CALLS = 300;
const MAX_LINES = 3;
const LEAST_DIGITS = 4;
const HASHES = ["md5", "sha1", "crc32", "hash", "hash_hmac"];
const DIGEST = /\b(?=\d*[a-f])[\da-f]{8,}\b/g;

export async function incompleteKeys(trace: Trace): Promise<SilentFailure[]> {
  const found: SilentFailure[] = [];
  for (const ask of cacheAsks(trace).slice(0, MAX_ASKS)) {
    const operands = await operandsAt(trace, ask.given);
    const making = callsBefore(trace, ask);
    const parts = operands && partsOfKey(trace, ask, making);
    if (!operands || parts === undefined) continue;
    const implied = await fieldsBesideId(trace, operands, parts);
    const left = (await capturesOf(trace, operands, ask.given)).filter((capture) =>
      !implied.includes(capture.name) && isLeftOut(trace, capture, parts, making)
    );
    if (!left[0]) continue;
    const variables = left.map(({ name, value }) => ({ name, value }));
    found.push({
      call: describeCall(trace, ask.given),
      count: 1,
      isGrave: true,
      fault: { kind: "incompleteKey", key: ask.key, variables },
      lines: [await quotedCall(trace, ask.given), ...lastHolder(trace, left[0].value, making)],
    });
  }
  return found;
}

/** The calls that project lines made, from the start of the closure's function up to the cache's. */
function callsBefore(trace: Trace, { asked, given }: CacheAsk): number[] {
  return trace.callsOf(() => true, { from: trace.parent(given) + 1, to: asked + 1 })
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
  if (parts.search(DIGEST) >= 0) return undefined;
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

function isLeftOut(
  trace: Trace,
  { value, isUsedWhole }: CapturedVariable,
  parts: Bytes,
  making: readonly number[],
): boolean {
  const words = wordsOf(parts);
  const isIn = (text: Bytes | undefined): boolean =>
    text !== undefined && text.length > 0 && words.includes(wordsOf(text));
  // A key may have a date in any format, and each has its year or is a long number.
  if (isDate(value)) {
    return !parts.includes(timeOf(value)?.slice(0, 4) ?? "") && !/\d{6}/.test(parts);
  }
  if (value.kind === "object") {
    const leaves = [...leavesOf(value)];
    const className = value.className.replace(/.*\\/, "");
    // A proxy shows only its id, and its getters tell the rest.
    const got = making.filter((call) => trace.callee(call).name.includes(`\\${className}::`))
      .map((call) => trace.result(call));
    return isUsedWhole && leaves.some(({ keys }) => /^id$/i.test(keys.at(-1) ?? "")) &&
      ![...leaves.map(({ leaf }) => leaf), ...got].some((each) => isIn(leafText(each)));
  }
  const text = value.kind === "string" || /^-?[\d.]+$/.test(leafText(value) ?? "")
    ? leafText(value)
    : undefined;
  // A function may have turned it into what the key has, as an e-mail address into a user's id.
  const isTurned = (call: number): boolean =>
    trace.arguments(call).some((given) => leafText(given) === text) &&
    [...leavesOf(trace.result(call) ?? value)].some(({ leaf }) => isIn(leafText(leaf)));
  // A store may have been made for it, as with a folder or a namespace of its own.
  const makesStore = (call: number): boolean =>
    trace.callee(call).shortName === "__construct" && !trace.isProject(call) &&
    trace.arguments(call).some((given) =>
      wordsOf(textOf(given) ?? "").includes(wordsOf(text ?? ""))
    );
  return Boolean(text) && !isIn(text) && !making.some((call) => isTurned(call) || makesStore(call));
}

/** In lower case, with one space around each word and each number. */
function wordsOf(text: Bytes): Bytes {
  return ` ${text.toLowerCase().match(/[a-z\x80-\xff]+|\d+/g)?.join(" ") ?? ""} `;
}

/** What the last project function that was given the value did, if that one made the key. */
function lastHolder(trace: Trace, value: Value, making: readonly number[]): QuotedLine[] {
  const mark = value.kind === "object" ? `class ${value.className} ` : leafText(value) ?? "";
  const holder = making.findLast((call) =>
    trace.isProject(call) && trace.after(call) <= (making.at(-1) ?? 0) &&
    trace.tracedResult(call)?.startsWith("'") &&
    trace.tracedArguments(call).some((traced) => traced.includes(mark))
  );
  const path = holder && trace.home(holder)?.path;
  if (!path) return [];
  const numbers = new Set(trace.body(holder).take(MAX_CALLS).map((e) => lineOfEvent(trace, e)));
  return [...numbers].slice(0, MAX_LINES).map((line) => quotedLine(trace, trace.place(path, line)));
}
