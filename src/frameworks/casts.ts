import { toText } from "../bytes.ts";
import { textOf, type Value } from "../php/value.ts";

/** The name of an attribute's cast, if code reads the attribute as something else than what is stored. */
export function tellingCast(stored: Value, cast: Value | undefined): string | undefined {
  const [type = ""] = toText(textOf(cast) ?? "").split(":");
  const text = stored.kind === "scalar" ? stored.text : textOf(stored);
  if (text === undefined || text === "null") return undefined;
  const isCut = /^int(eger)?$/.test(type) && !Number.isInteger(Number(text));
  const isDecoded = /^(array|json|object|collection|encrypted)$/.test(type);
  return isCut || isDecoded || /^[A-Z]|\\/.test(type) ? type.replace(/.*\\/, "") : undefined;
}
