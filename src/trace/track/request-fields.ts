/** The fields of a request's query string or body. */

import { toText } from "../../bytes.ts";
import type { RunText } from "../answers/track.ts";

export const SUPERGLOBAL = /^\$_(GET|POST|REQUEST|COOKIE|FILES|SERVER|ENV)$/;

/** Each name with its text. A JSON or XML body has no such fields. */
export function formFields({ bytes }: RunText): [name: string, text: string][] {
  return [...new URLSearchParams(toText(bytes).replace(/^[^=]*\?/, ""))]
    .filter(([name]) => !/[{"<]/.test(name));
}

/** The text is the name of a field in a query string, a form or a JSON body. */
export function namesField(inputs: readonly RunText[], text: string): boolean {
  const wanted = text.trim();
  return inputs.some((input) =>
    formFields(input).some(([name]) => name === wanted && input.bytes.includes("=")) ||
    jsonKeys(input).has(wanted)
  );
}

/** The keys of objects at any depth. */
function jsonKeys({ bytes }: RunText): Set<string> {
  const keys = new Set<string>();
  try {
    JSON.parse(toText(bytes), function (this: unknown, key: string, value: unknown): unknown {
      if (!Array.isArray(this)) keys.add(key);
      return value;
    });
  } catch {
    // Most inputs are not JSON.
  }
  return keys;
}
