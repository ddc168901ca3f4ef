/** A trace records an argument as it was passed, before PHP fits it to the parameter's type. */

import { toBytes } from "../../bytes.ts";
import type { Value } from "../../php/value.ts";
import { keyText } from "./access-path.ts";

/** `undefined` where the result depends on how PHP rounds or writes a number. */
export function coerced(given: Value, type: string): Value | undefined {
  const text = keyText(given);
  const isString = given.kind === "string";
  // Null, an enum case and a mask stay as they are.
  if (text === undefined || !isString && !/^(true|false|-?\d.*)$/.test(text)) return given;
  if (type === "bool") {
    const falsy = isString ? ["", "0"] : ["false", "0", "0.0"];
    return { kind: "scalar", text: String(!falsy.includes(text)) };
  }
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
