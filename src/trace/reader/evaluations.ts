import type { Bytes } from "../../bytes.ts";
import { skipFields } from "./rows.ts";
import type { TraceBytes } from "./trace-bytes.ts";

/** The file name of the code that the debugger evaluates. */
export const EVALUATED = "xdebug://debug-eval";
const NAME_FIELD = 5;

/**
 * Since 3.3, Xdebug writes each evaluation of the debugger's as a call: of the function in which
 * PHP has halted, with no arguments. Only the row after it, from evaluated code, gives it away.
 */
export class EvaluationRows {
  readonly #bytes: TraceBytes;
  readonly #areWritten: boolean;

  /** `start` is the offset of the trace's header. */
  constructor(bytes: TraceBytes, start: number) {
    this.#bytes = bytes;
    this.#areWritten = !/^Version: 3\.[012]\./.test(bytes.row(start));
  }

  /** For the entry row at `at` of a chunk that starts at `offset`, and that of its caller. */
  has(text: Bytes, at: number, offset: number, callerOffset: number): boolean {
    if (!this.#areWritten) return false;
    const next = text.indexOf("\n", at) + 1;
    if (!text.startsWith("\t0\n", next - 3)) return false;
    const following = next < text.length
      ? text.slice(next, text.indexOf("\n", next))
      : this.#bytes.row(offset + next);
    if (!following.includes(`\t${EVALUATED}\t`)) return false;
    const caller = this.#bytes.row(callerOffset);
    // At a return, the function has its exit row already, and so a level seems to be skipped.
    return nameAt(text, at) === nameAt(caller, 0) ||
      parseInt(text.slice(at, next)) > parseInt(caller) + 1;
  }
}

function nameAt(text: Bytes, at: number): Bytes {
  const from = skipFields(text, at, NAME_FIELD);
  return text.slice(from, skipFields(text, from, 1));
}
