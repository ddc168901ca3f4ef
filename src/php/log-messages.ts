import { type Bytes, toText } from "../bytes.ts";
import { decodeAttempt } from "./decode-values.ts";
import { Snippet } from "./snippet.ts";
import LOG_PHP from "./snippets/log.php" with { type: "text" };
import { type PhpData, unserialize } from "./unserialize.ts";
import type { Attempt } from "./value.ts";

export const LOG: Snippet = new Snippet("XdbgLog", LOG_PHP);

const PREFIX = "xdbg-log ";
const ROWS = `${PREFIX}rows `;
const STATES = ["holding", "flushed", "halting"] as const;

/** The function that was called, and the place of that call. */
interface SentCall {
  readonly name: string;
  readonly path: string;
  readonly line: number;
}

export interface SentRow {
  readonly key: string;
  /** True, or what the logpoint's condition threw. */
  readonly verdict: true | string;
  readonly cells: readonly Attempt[];
  /** For vendor code. A stack's calls, innermost first, come only with its first row. */
  readonly stack: { readonly number: number; readonly calls?: readonly SentCall[] } | undefined;
}

export type LogMessage =
  | { readonly kind: "rows"; readonly rows: readonly SentRow[] }
  | { readonly kind: typeof STATES[number] };

/** Undefined for a message that the application itself gave to `xdebug_notify`. */
export function readLogMessage(bytes: Bytes): LogMessage | undefined {
  if (bytes.startsWith(ROWS)) return { kind: "rows", rows: rowsIn(bytes) };
  const kind = STATES.find((state) => bytes === PREFIX + state);
  return kind && { kind };
}

/** Each row is its length, a colon, and a serialized list. */
function rowsIn(bytes: Bytes): SentRow[] {
  const rows: SentRow[] = [];
  for (let at = ROWS.length, start; (start = bytes.indexOf(":", at) + 1) > 0;) {
    const length = Number(bytes.slice(at, start - 1));
    const row = length > 0 && unserialize(bytes.slice(start, at = start + length));
    if (!Array.isArray(row)) break;
    const [key, verdict, cells, number, calls] = row;
    rows.push({
      key: String(key),
      verdict: typeof verdict === "string" ? toText(verdict) : true,
      cells: Array.isArray(cells) ? cells.map((cell) => decodeAttempt(String(cell))) : [],
      stack: typeof number === "number" ? { number, calls: callsIn(calls) } : undefined,
    });
  }
  return rows;
}

function callsIn(calls: PhpData | undefined): SentCall[] | undefined {
  if (!Array.isArray(calls)) return undefined;
  return calls.filter((call) => Array.isArray(call)).map(([name, path, line]) => ({
    name: toText(String(name)),
    path: toText(String(path)),
    line: Number(line),
  }));
}
