import { encode, field, type Notification, type Reply, type RpcRequest } from "./message.ts";

/** Sends the text of a request under an id of our own. Nothing comes back if the server ends. */
export type SendRequest = (text: string) => Promise<Reply | undefined>;

export interface HandshakePeer {
  readonly ask: SendRequest;
  tell(text: string): void;
}

export const DISCOVER = "server/discover";
const PROTOCOL_VERSION = "io.modelcontextprotocol/protocolVersion";
const ENVELOPE_KEYS = [
  PROTOCOL_VERSION,
  "io.modelcontextprotocol/clientInfo",
  "io.modelcontextprotocol/clientCapabilities",
];

/** What the client has set up with the server, kept in order to set it up with the next one. */
export class Handshake {
  #initialize: RpcRequest | undefined;
  #initialized: Notification | undefined;
  /** The log level and the subscriptions. */
  readonly #settings = new Map<string, RpcRequest>();
  #envelope: object | undefined;

  get complete(): boolean {
    return this.#initialize ? this.#initialized !== undefined : this.#envelope !== undefined;
  }

  /** From protocol 2026-07-28 on there is no `initialize`, and each request carries this `_meta`. */
  get envelope(): object | undefined {
    return this.#initialize ? undefined : this.#envelope;
  }

  noteDelivered(notification: Notification): void {
    if (notification.method === "notifications/initialized") this.#initialized = notification;
  }

  noteAccepted(request: RpcRequest): void {
    const { method, params } = request;
    if (method === "initialize") this.#initialize = request;
    // Discovery settles nothing: the client may still fall back to `initialize`.
    if (method !== DISCOVER && field(params, "_meta", PROTOCOL_VERSION)) {
      const entries = ENVELOPE_KEYS.map((key) => [key, field(params, "_meta", key)]);
      this.#envelope = Object.fromEntries(entries);
    }
    if (method === "logging/setLevel") this.#settings.set(method, request);
    if (method === "resources/subscribe") this.#settings.set(`${field(params, "uri")}`, request);
    if (method === "resources/unsubscribe") this.#settings.delete(`${field(params, "uri")}`);
  }

  /** Returns why the server is of no use, if it is. A refused setting only gets a warning. */
  async replay(
    { ask, tell }: HandshakePeer,
    warn: (text: string) => void,
  ): Promise<string | undefined> {
    if (this.envelope) {
      const error = (await ask(encode({ method: DISCOVER, params: { _meta: this.envelope } })))
        ?.error;
      return error ? `refused ${DISCOVER} (${field(error, "message")})` : undefined;
    }
    if (!this.#initialize) return undefined;
    const greeting = await ask(this.#initialize.text);
    if (greeting?.error) return `refused initialize (${field(greeting.error, "message")})`;
    if (this.#initialized) tell(this.#initialized.text);
    await Promise.all([...this.#settings.values()].map(async ({ method, params, text }) => {
      const error = (await ask(text))?.error;
      if (!error) return;
      warn(`the server refused ${method} ${JSON.stringify(params)}: ${field(error, "message")}`);
    }));
    return undefined;
  }
}
