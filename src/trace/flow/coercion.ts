/** What PHP makes of a traced value where it needs another type. */

import { toBytes } from "../../bytes.ts";
import { leafText, type Value } from "../../php/value.ts";

export function isTruthy(value: Value | undefined): boolean | undefined {
  if (value?.kind === "string") return value.bytes !== "" && value.bytes !== "0";
  if (value?.kind === "array") {
    return value.isSizeUnknown && value.entries.length === 0 ? undefined : value.size > 0;
  }
  if (value?.kind === "object") return value.className.startsWith("SimpleXML") ? undefined : true;
  return value?.kind === "scalar" ? !/^(false|null|-?0)$/.test(value.text) : undefined;
}

/**
 * A trace records an argument as it was passed, before PHP fits it to the parameter's type.
 * `undefined` where the result depends on how PHP rounds or writes a number.
 */
export function coerced(given: Value, type: string): Value | undefined {
  const text = leafText(given);
  const isString = given.kind === "string";
  // Null, an enum case and a mask stay as they are.
  if (text === undefined || !isString && !/^(true|false|-?\d.*)$/.test(text)) return given;
  if (type === "bool") return { kind: "scalar", text: String(isTruthy(given)) };
  if (type === "string") {
    if (isString) return given;
    return /^-?\d+$/.test(text)
      ? { kind: "string", bytes: toBytes(text), size: text.length }
      : undefined;
  }
  if (type !== "int" && type !== "float") return given;
  if (type === "float" && !isString && /\d/.test(text)) return given;
  const plain = type === "int" ? /^(0|-?[1-9]\d*)$/ : /^-?(0|[1-9]\d*)(\.\d*[1-9])?$/;
  return plain.test(text) ? { kind: "scalar", text } : undefined;
}
