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

const encoder = new TextEncoder();

export function encodeCommand({ name, options = {}, data }: Command, id: number): Uint8Array {
  let line = `${name} -i ${id}`;
  for (const [letter, value] of Object.entries(options)) {
    if (value !== undefined) line += ` -${letter} ${quote(value)}`;
  }
  if (data !== undefined) line += ` -- ${toBase64(data)}`;
  const encoded = encoder.encode(`${line}\0`);
  if (encoded.length > MAX_UNANSWERED_BYTES) {
    throw new Failure(
      "Cannot send that to Xdebug: it is over 40 KB. Put the code in a file and include it.",
    );
  }
  return encoded;
}

function quote(value: string | number): string {
  if (typeof value === "number") return String(value);
  if (value.includes("\0")) {
    throw new Failure("Cannot send a name or path with a NUL byte to Xdebug. Remove the byte.");
  }
  return `"${value.replace(/["\\]/g, "\\$&")}"`;
}
