import { toBytes } from "../bytes.ts";
import { toPhp } from "./snippet.ts";

/** With our wrapper and in base64, this much still fits into one command to Xdebug. */
const MAX_CODE_BYTES = 40_000;

/** Says so if `code` is too long to send. It travels as a string, in which some characters count twice. */
export function oversizeError(code: string): string | undefined {
  const isOver = code.length > MAX_CODE_BYTES || toBytes(toPhp(code)).length > MAX_CODE_BYTES;
  return isOver ? "The code is over 40 KB. Put it in a file and include that" : undefined;
}
