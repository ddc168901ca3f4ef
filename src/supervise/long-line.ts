import { parse } from "jsonc-parser";
import { encode, field, idAt, INVALID_REQUEST } from "./message.ts";

export const MAX_LINE_CHARACTERS = 64 * 1024 * 1024;
/** How much of each end of a longer line is kept, in order to find its id. */
export const KEPT_CHARACTERS = 4096;

/** What is left of a line that was past the limit. */
export interface LongLine {
  readonly head: string;
  readonly tail: string;
}

export const TOO_LONG = `it is longer than the limit of ${MAX_LINE_CHARACTERS / 1024 ** 2} MB`;

/** The TypeScript SDK writes the id last. Only the outermost object ends in a single brace. */
const ID_AT_END = /"id"\s*:\s*(-?\d+|"(?:[^"\\]|\\.)*")\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

/**
 * The error that stands for a dropped line, so that nobody waits for it. It goes back to the sender
 * of a request, and on in place of a reply. A line without an id gets none.
 */
export function refusalOf(
  { head, tail }: LongLine,
): { text: string; isReply: boolean } | undefined {
  // This parser gives the members that come before the cut.
  const start: unknown = parse(head);
  const id = idAt(start, "id") ?? idAt({ id: parse(ID_AT_END.exec(tail)?.[1] ?? "") }, "id");
  if (id === undefined) return undefined;
  const isReply = field(start, "method") === undefined && field(start, "params") === undefined;
  const message = isReply
    ? `Cannot pass the reply on: ${TOO_LONG}. The request has been served; ask for less.`
    : `Cannot pass this request on: ${TOO_LONG}. Send less.`;
  return { text: encode({ id, error: { code: INVALID_REQUEST, message } }), isReply };
}
