import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../json.ts";
import { valueChanges } from "../php/changes.ts";
import { textOf, type Value } from "../php/value.ts";

/** Whether an attribute still has the value that the database gave, which may be of another type. */
export function isAsSaved(value: Value, original: Value, cast: Value | undefined): boolean {
  if (valueChanges("", original, value).length === 0) return true;
  const [now, before] = [value, original].map((each) =>
    each.kind === "scalar" && each.text !== "null" ? each.text : textOf(each)
  );
  if (now === undefined || before === undefined) return false;
  const type = textOf(cast) ?? "";
  if (/^bool/.test(type)) return isTruthy(now) === isTruthy(before);
  if (/^(int|real|float|double|decimal)/.test(type)) return Number(now) === Number(before);
  if (/^(array|json|object|collection)$|\\As(ArrayObject|Collection)/.test(type)) {
    return isSameJson(now, before);
  }
  return value.kind !== original.kind && now.replace(/\.0$/, "") === before.replace(/\.0$/, "") &&
    Number.isFinite(Number(now));
}

function isTruthy(text: string): boolean {
  return !["", "0", "false"].includes(text);
}

function isSameJson(a: string, b: string): boolean {
  const parsed = parseJson(a);
  return parsed !== undefined && isDeepStrictEqual(parsed, parseJson(b));
}
