import { Buffer } from "node:buffer";
import { Failure } from "../failure.ts";
import { toBase64 } from "../bytes.ts";

/** Xdebug 3.5 drops the connection when more than 64 KiB of commands wait to be read. */
export const MAX_UNANSWERED_BYTES = 62 * 1024;

export interface Command {
  readonly name: string;
  /** By their letter. */
  readonly options?: Readonly<Record<string, string | number | undefined>>;
  /** It waits for the next command, to share its write. */
  readonly isDeferred?: boolean;
  readonly data?: string;
  /** Its reply holds secrets that cannot be masked yet, so it stays out of the log. */
  readonly isConfidential?: boolean;
}

/** The command's line, with the NUL that ends it. */
export function encodeCommand({ name, options = {}, data }: Command, id: number): string {
  let line = `${name} -i ${id}`;
  for (const [letter, value] of Object.entries(options)) {
    if (value !== undefined) line += ` -${letter} ${quote(value)}`;
  }
  if (data !== undefined) line += ` -- ${toBase64(data)}`;
  if (Buffer.byteLength(line) >= MAX_UNANSWERED_BYTES) {
    throw new Failure(
      "Cannot send that to Xdebug: it is over 40 KB. Put the code in a file and include it.",
    );
  }
  return `${line}\0`;
}

function quote(value: string | number): string {
  if (typeof value === "number") return String(value);
  if (value.includes("\0")) {
    throw new Failure("Cannot send a name or path with a NUL byte to Xdebug. Remove the byte.");
  }
  return `"${value.replace(/["\\]/g, "\\$&")}"`;
}

export type EngineBreakpoint =
  | {
    readonly type: "line";
    readonly uri: string;
    readonly line: number;
    readonly condition?: string;
    /** Lets the passes before this one go by. */
    readonly fromPass?: number;
    /** In a file that is loaded, the engine leaves it on this line. */
    readonly isExact?: boolean;
  }
  | { readonly type: "call" | "return" | "exception"; readonly name: string };

export function breakpointCommand(breakpoint: EngineBreakpoint): Command {
  const name = "breakpoint_set";
  if (breakpoint.type !== "line") {
    const letter = breakpoint.type === "exception" ? "x" : "m";
    return { name, options: { t: breakpoint.type, [letter]: breakpoint.name } };
  }
  const { uri, line, condition, fromPass } = breakpoint;
  const skipping = fromPass === undefined ? {} : { h: fromPass, o: ">=" };
  return { name, options: { t: "line", f: uri, n: line, ...skipping }, data: condition };
}
