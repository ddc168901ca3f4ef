import { type Id, type Message, parseLine } from "./message.ts";

const MESSAGE_START = /\{\s*"(?:jsonrpc|id|method|result|error|params)"/g;
const MAX_STARTS_TRIED = 16;
const SENT_ONLY_BY_SERVERS =
  /^(notifications\/(progress|message|(tools|prompts|resources|subscriptions)\/)|sampling\/|elicitation\/|roots\/)/;

export interface SortedOutput {
  readonly noise: string;
  readonly messages: readonly Message[];
}

/**
 * Splits a line of the server's stdout into JSON-RPC and the rest. An `echo` without a newline
 * lands in front of the next message, which is saved, unless it is only a quoted client message.
 */
export function separateNoise(line: string, isAwaited: (id: Id) => boolean): SortedOutput {
  const whole = parseLine(line);
  if (whole) return { noise: "", messages: [whole].flat() };
  for (const { index } of line.matchAll(MESSAGE_START).take(MAX_STARTS_TRIED)) {
    const message = parseLine(line.slice(index));
    if (!message || Array.isArray(message)) continue;
    const isGenuine = message.kind === "reply"
      ? message.id !== undefined && isAwaited(message.id)
      : SENT_ONLY_BY_SERVERS.test(message.method);
    if (isGenuine) return { noise: line.slice(0, index), messages: [message] };
  }
  return { noise: line, messages: [] };
}
