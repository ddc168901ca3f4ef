import type { ConditionVariable } from "./condition.ts";
import { PendingMessages } from "./pending-messages.ts";
import { type LongLine, refusalOf, TOO_LONG } from "./long-line.ts";
import {
  cancelledBy,
  errorReply,
  type Id,
  INVALID_REQUEST,
  type Message,
  parseLine,
  type RpcError,
  type RpcRequest,
} from "./message.ts";
import { OutputQueue, readLines } from "./streams.ts";

const NOT_JSON_RPC: RpcError = {
  code: INVALID_REQUEST,
  message: "Cannot pass this line on: it is not JSON-RPC 2.0. Send one message on each line.",
};

/** The server gets a batch's members one by one, and the client gets their replies together. */
interface Batch {
  readonly awaited: Set<Id>;
  readonly replies: string[];
}

/** The MCP client, at the other end of our stdin, stdout and stderr. */
export class Client {
  readonly pending: PendingMessages;
  readonly stdout: OutputQueue;
  readonly stderr: OutputQueue;
  readonly #changes: ConditionVariable;
  readonly #batches = new Map<Id, Batch>();
  #inputEnded = false;

  constructor(changes: ConditionVariable) {
    this.#changes = changes;
    this.pending = new PendingMessages(changes);
    this.stdout = new OutputQueue(Deno.stdout.writable, changes);
    this.stderr = new OutputQueue(Deno.stderr.writable, changes);
  }

  get inputEnded(): boolean {
    return this.#inputEnded;
  }

  /** Queues the client's messages until stdin ends. */
  async read(): Promise<void> {
    let warned = false;
    for await (const line of readLines(Deno.stdin.readable.getReader())) {
      if (this.pending.empty) warned = false;
      if (typeof line !== "string") this.#refuseLongLine(line);
      else if (line.trim()) this.#receive(line);
      if (this.pending.full && !warned) {
        this.log(`buffer full (${this.pending.use}): not reading until there is room`);
        warned = true;
      }
      await this.#changes.until(() => !this.pending.full && !this.stdout.congested);
    }
    this.#inputEnded = true;
    this.#changes.notify();
  }

  send(text: string): void {
    this.stdout.write(`${text}\n`);
  }

  answer(request: RpcRequest, text: string): void {
    if (this.#batches.has(request.id)) this.#settleInBatch(request.id, [text]);
    else this.send(text);
  }

  refuse(request: RpcRequest, error: RpcError): void {
    this.answer(request, errorReply(request.text, error));
  }

  refuseHeldRequests(error: RpcError): void {
    for (let held = this.pending.take(isRequest); held; held = this.pending.take(isRequest)) {
      if (isRequest(held)) this.refuse(held, error);
    }
  }

  log(text: string): void {
    this.stderr.write(`xdbg supervise: ${text}\n`);
  }

  #receive(line: string): void {
    const parsed = parseLine(line);
    if (!parsed) return this.send(errorReply(line, NOT_JSON_RPC));
    if (Array.isArray(parsed)) {
      const awaited = new Set(parsed.filter(isRequest).map(({ id }) => id));
      const batch: Batch = { awaited, replies: [] };
      for (const id of awaited) this.#batches.set(id, batch);
    }
    for (const message of [parsed].flat()) {
      const cancelled = cancelledBy(message);
      if (cancelled !== undefined) this.#settleInBatch(cancelled, []);
      this.pending.add(message);
    }
  }

  #refuseLongLine(line: LongLine): void {
    this.log(`dropped a line of the client's: ${TOO_LONG}`);
    const refusal = refusalOf(line);
    if (refusal?.isReply) return this.#receive(refusal.text);
    const message = `Cannot pass this line on: ${TOO_LONG}. Send less.`;
    this.send(refusal?.text ?? errorReply("", { code: INVALID_REQUEST, message }));
  }

  #settleInBatch(id: Id, replies: readonly string[]): void {
    const batch = this.#batches.get(id);
    if (!batch) return;
    this.#batches.delete(id);
    batch.awaited.delete(id);
    batch.replies.push(...replies);
    if (batch.awaited.size === 0 && batch.replies.length > 0) this.send(`[${batch.replies}]`);
  }
}

export function isRequest(message: Message): message is RpcRequest {
  return message.kind === "request";
}
