import { applyEdits, modify, parseTree } from "jsonc-parser";
import { parseJson } from "../json.ts";

export type Id = string | number;

/**
 * Messages travel as the text they came in: a trip through JavaScript's values would round
 * PHP's 64-bit integers and turn 1.0 into 1.
 */
interface MessageText {
  readonly text: string;
}

export interface RpcRequest extends MessageText {
  readonly kind: "request";
  readonly id: Id;
  readonly method: string;
  readonly params: unknown;
}

export interface Notification extends MessageText {
  readonly kind: "notification";
  readonly method: string;
  readonly params: unknown;
}

export interface Reply extends MessageText {
  readonly kind: "reply";
  /** Absent when the sender could not read the request. */
  readonly id: Id | undefined;
  readonly result: unknown;
  readonly error: unknown;
}

export type Message = RpcRequest | Notification | Reply;

export const CANCELLED = "notifications/cancelled";
export const PROGRESS = "notifications/progress";

/** One message, the members of a batch, or nothing when the line is not JSON-RPC. */
export function parseLine(line: string): Message | Message[] | undefined {
  const value = parseJson(line);
  if (!Array.isArray(value)) return classify(value, line);
  if (value.length === 0 || !value.every((member) => classify(member, ""))) return undefined;
  return parseTree(line)?.children?.flatMap(({ offset, length }, index) =>
    classify(value[index], line.slice(offset, offset + length)) ?? []
  );
}

function classify(value: unknown, text: string): Message | undefined {
  if (field(value, "jsonrpc") !== "2.0") return undefined;
  const id = idAt(value, "id");
  const method = field(value, "method");
  if (typeof method === "string") {
    const params = field(value, "params");
    return id === undefined
      ? { kind: "notification", method, params, text }
      : { kind: "request", id, method, params, text };
  }
  const result = field(value, "result");
  const error = field(value, "error") ?? undefined;
  if (result === undefined && error === undefined) return undefined;
  return { kind: "reply", id, result, error, text };
}

export function field(value: unknown, ...path: string[]): unknown {
  return path.reduce<unknown>(
    (parent, key) => typeof parent === "object" && parent ? Reflect.get(parent, key) : undefined,
    value,
  );
}

export function idAt(value: unknown, ...path: string[]): Id | undefined {
  const id = field(value, ...path);
  return typeof id === "string" || typeof id === "number" ? id : undefined;
}

/** The request that a message cancels, if it is a cancellation. */
export function cancelledBy(message: Message): Id | undefined {
  const cancels = message.kind === "notification" && message.method === CANCELLED;
  return cancels ? idAt(message.params, "requestId") : undefined;
}

/** Sets one field and leaves every other byte as it was. */
export function withField(text: string, path: string[], value: unknown): string {
  return applyEdits(text, modify(text, path, value, {}));
}

export function encode(fields: Record<string, unknown>): string {
  return JSON.stringify({ jsonrpc: "2.0", ...fields });
}

export interface RpcError {
  readonly code: number;
  readonly message: string;
  readonly data?: unknown;
}

export const INVALID_REQUEST = -32600;
export const INTERNAL_ERROR = -32603;

/** The error reply to the request in `text`. An id beyond 2^53 keeps its digits. */
export function errorReply(text: string, error: RpcError): string {
  const id = idAt(parseJson(text), "id") ?? null;
  const written = text.matchAll(/"id"\s*:\s*(-?[1-9]\d*)/g).map(([, digits]) => digits)
    .find((digits) => Number(digits) === id) ?? JSON.stringify(id);
  return `{"jsonrpc":"2.0","id":${written},"error":${JSON.stringify(error)}}`;
}
