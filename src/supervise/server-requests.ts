import {
  CANCELLED,
  cancelledBy,
  encode,
  type Id,
  idAt,
  type Message,
  type Notification,
  PROGRESS,
  type RpcRequest,
  withField,
} from "./message.ts";

const ALIAS_PREFIX = "xdbg-server-";
let aliasCount = 0;

/**
 * One server's open requests to the client. Every server counts its ids from the start, so the
 * client sees an alias that is never used again, and a late reply cannot match another request.
 */
export class ServerRequests {
  readonly #byAlias = new Map<Id | undefined, RpcRequest>();

  get open(): boolean {
    return this.#byAlias.size > 0;
  }

  /** The text for the client. */
  outward(message: RpcRequest | Notification): string {
    if (message.kind === "request") {
      const alias = `${ALIAS_PREFIX}${++aliasCount}`;
      this.#byAlias.set(alias, message);
      const text = withField(message.text, ["id"], alias);
      if (progressTokenOf(message) === undefined) return text;
      return withField(text, ["params", "_meta", "progressToken"], alias);
    }
    const cancelled = cancelledBy(message);
    const [alias] = this.#byAlias.entries().find(([, { id }]) => id === cancelled) ?? [];
    if (alias === undefined) return message.text;
    this.#byAlias.delete(alias);
    return withField(message.text, ["params", "requestId"], alias);
  }

  /** Whether a client's message is the reply to, or progress of, a request of any server. */
  static concern(message: Message): boolean {
    return message.kind === "reply" ||
      (message.kind === "notification" && message.method === PROGRESS);
  }

  /** The text for the server, or nothing when this server is not waiting for it. */
  inward(message: Message): string | undefined {
    if (message.kind === "reply") {
      const request = this.#byAlias.get(message.id);
      this.#byAlias.delete(message.id);
      return request && withField(message.text, ["id"], request.id);
    }
    const request = this.#byAlias.get(idAt(message.params, "progressToken"));
    const token = request && progressTokenOf(request);
    return token === undefined
      ? token
      : withField(message.text, ["params", "progressToken"], token);
  }

  /** What tells the client to stop working for a server that has ended. */
  cancellations(): string[] {
    return [...this.#byAlias.keys()].map((requestId) =>
      encode({ method: CANCELLED, params: { requestId, reason: "The server has ended." } })
    );
  }
}

function progressTokenOf({ params }: RpcRequest): Id | undefined {
  return idAt(params, "_meta", "progressToken");
}
