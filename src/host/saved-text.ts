import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Failure } from "../failure.ts";

/** A file in UTF-8, or in UTF-16 with a byte-order mark. `name` is what a refusal calls it. */
export function decodeSavedText(bytes: Uint8Array, name: string): string {
  const text = legacyHookDecode(bytes, "utf-8");
  const line = text.split(/\r\n?|\n/).findIndex((one) => /[\0\uFFFD]/.test(one)) + 1;
  if (line === 0) return text;
  throw new Failure(`Cannot read ${name}: line ${line} is not UTF-8. Save the file as UTF-8.`);
}
