/** Project calls that nearly every run makes on the way to its fault, and that are seldom the fault. */

import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { isCompound, leafText, type Value } from "../../php/value.ts";
import type { RunText } from "../answers/track.ts";
import type { Body } from "../flow/body.ts";
import { isCommonHelper } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { leavesOf } from "../track/leaves.ts";
import { isDistinctive, Needle } from "../track/needle.ts";

const PERMITS =
  /^(can|allows?|grants?|isgranted|authorize|voteonattribute|has_?(permission|role|access))$/;
const LISTS_CALLBACKS = /^get(filters|functions|tests)$/;
const BOOTS = /^boot\w*$/;
const READS_SETTING = /^get$|(setting|config|option)$/;
const DECLARES_RELATION = /^(has(one|many)|belongsto|morph\w+)$/;
const RESPONSE = /^class \S*(Response|View) /;
const REQUEST = /^\$(_GET|_POST|_REQUEST|request)$/;

export function isRoutineCall(trace: Trace, body: Body, inputs: readonly RunText[]): boolean {
  const { frame, routine: { statements } } = body;
  const { shortName } = trace.callee(frame);
  const [result, traced] = [trace.result(frame), trace.tracedResult(frame)];
  if (shortName.startsWith("supports") || LISTS_CALLBACKS.test(shortName)) return true;
  if (!trace.isFromProject(frame) && BOOTS.test(shortName)) return true;
  if (PERMITS.test(shortName)) return traced === "TRUE";
  const [only, second] = statements;
  if (only && !second && isOwnProperty(only) || isCommonHelper(trace, frame)) return true;
  if (onlyHandsOn(trace, body)) return true;
  const parts = only && !second ? partsRead(only) : [];
  const calls = parts.filter((part) => part.kind === "call");
  const unpacksRequest = result?.kind === "object" &&
    parts.some((part) => part.kind === "variable" && REQUEST.test(part.name));
  const declaresRelation = calls.length === 1 &&
    calls.every(({ name, args }) => DECLARES_RELATION.test(name) && args.length <= 2);
  const readsSetting = parts.length > 0 && READS_SETTING.test(shortName) && traced !== "NULL";
  return unpacksRequest || declaresRelation || readsSetting || isSentField(result, inputs) ||
    isRecordAskedFor(result, trace.arguments(frame));
}

function isOwnProperty({ kind, reads: [read] }: RoutineStatement): boolean {
  return kind === "return" && read?.kind === "member" && read.of.code === "$this";
}

/** A thin controller only calls the project's functions, and wraps their result in a response. */
function onlyHandsOn(trace: Trace, { frame, routine: { statements }, events }: Body): boolean {
  const makesResponse = (call: number): boolean => RESPONSE.test(trace.tracedResult(call) ?? "");
  const calls = events.filter((event) => typeof event === "number");
  return makesResponse(frame) && calls.some((call) => trace.isProject(call)) &&
    calls.every((call) => trace.isProject(call) || makesResponse(call)) &&
    statements.flatMap(partsRead).every(({ kind }) => kind !== "operation" && kind !== "choice") &&
    statements.every(({ parent }) => !parent);
}

function isSentField(result: Value | undefined, inputs: readonly RunText[]): boolean {
  const needle = result?.kind === "string" ? Needle.ofValue(result) : undefined;
  const sent = inputs.map(({ bytes }) => bytes.replaceAll("+", " "));
  return needle?.isDistinctive === true && sent.some((bytes) => needle.isIn(bytes));
}

function isRecordAskedFor(result: Value | undefined, args: readonly Value[]): boolean {
  const fields = result?.kind === "object" ? [...leavesOf(result)] : [];
  const asked = args.filter((value) => !isCompound(value) || value.kind === "array")
    .flatMap((value) => [...leavesOf(value)]);
  return fields.some(({ keys }) => keys.at(-1) === "id") &&
    asked.some(({ leaf, keys }) => {
      const text = leafText(leaf) ?? "";
      return fields.some((field) =>
        leafText(field.leaf) === text &&
        (isDistinctive(text) || field.keys.at(-1) === (keys.at(-1) ?? "id"))
      );
    });
}
