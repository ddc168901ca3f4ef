import type { CatalogWatcher } from "./catalog.ts";
import { Child, type ChildExit } from "./child.ts";
import type { Client } from "./client.ts";
import type { ConditionVariable } from "./condition.ts";
import { DISCOVER, type Handshake } from "./handshake.ts";
import type { ServerCommand } from "./server-command.ts";
import { type LongLine, refusalOf, TOO_LONG } from "./long-line.ts";
import {
  cancelledBy,
  type Id,
  type Message,
  type Notification,
  type Reply,
  type RpcError,
  type RpcRequest,
  withField,
} from "./message.ts";
import { separateNoise } from "./noise.ts";
import { ServerRequests } from "./server-requests.ts";
import { ACKNOWLEDGED, LISTEN, type Subscriptions } from "./subscriptions.ts";

/** A server that ends a subscription and exits within this time has only been shutting down. */
const EXIT_AFTER_CLOSING_MS = 500;

/** What outlives each server. */
export interface ClientState {
  readonly client: Client;
  readonly handshake: Handshake;
  readonly subscriptions: Subscriptions;
  readonly catalog: CatalogWatcher;
  readonly changes: ConditionVariable;
}

/** The traffic between the client and one server process. */
export class ServerRelay {
  readonly #clientState: ClientState;
  readonly #child: Child;
  readonly #inFlight = new Map<Id | undefined, RpcRequest>();
  readonly #ownRequests = new Map<Id | undefined, (reply?: Reply) => void>();
  readonly #serverRequests = new ServerRequests();
  /** While `holding`, only what calls in flight need is delivered. */
  #delivery: "holding" | "open" | "closed" = "holding";
  #ownRequestCount = 0;
  #writing = false;
  #listsRead = false;
  #hasAnswered = false;

  constructor(launch: ServerCommand, clientState: ClientState) {
    this.#clientState = clientState;
    this.#child = new Child(launch, { ...clientState, onLine: (line) => this.#receive(line) });
    this.#deliverInbox();
  }

  get pid(): number {
    return this.#child.pid;
  }

  get gone(): boolean {
    return this.#child.gone;
  }

  get idle(): boolean {
    return this.#inFlight.size === 0 && !this.#writing;
  }

  get awaitsClient(): boolean {
    return this.#serverRequests.open;
  }

  /** Whether the server has answered any request of the client's. */
  get hasAnswered(): boolean {
    return this.#hasAnswered;
  }

  /** Returns why the server is of no use, if it is. */
  replayHandshake(): Promise<string | undefined> {
    const { handshake, client } = this.#clientState;
    return handshake.replay(
      { ask: (text) => this.#ask(text), tell: (text) => this.#child.send(text) },
      (text) => client.log(text),
    );
  }

  open(): void {
    for (const { text } of this.#clientState.subscriptions.requests) this.#child.send(text);
    this.#readLists({ announce: true });
    this.#delivery = "open";
    this.#clientState.changes.notify();
  }

  hold(): void {
    this.#delivery = "holding";
  }

  end(): Promise<ChildExit> {
    this.#delivery = "closed";
    this.#clientState.changes.notify();
    return this.#child.end();
  }

  /** Settles whatever the ended server left open. */
  abandonCalls(error: RpcError, { crashed }: { crashed: boolean }): void {
    const { client, subscriptions } = this.#clientState;
    if (crashed) {
      for (const one of subscriptions.takeUnacknowledged()) {
        client.refuse(one, error);
      }
    }
    for (const request of this.#inFlight.values()) client.refuse(request, error);
    this.#inFlight.clear();
    for (const text of this.#serverRequests.cancellations()) client.send(text);
    for (const resolve of this.#ownRequests.values()) resolve();
  }

  async #deliverInbox(): Promise<void> {
    const { client: { pending }, changes } = this.#clientState;
    const isOver = (): boolean => this.#delivery === "closed" || this.gone;
    const isDue = (message: Message): boolean =>
      this.#delivery === "open" || ServerRequests.concern(message) ||
      this.#inFlight.has(cancelledBy(message));
    while (true) {
      await changes.until(() => isOver() || pending.has(isDue));
      if (isOver()) return;
      this.#writing = true;
      const message = pending.take(isDue);
      if (message) await this.#deliver(message);
      this.#writing = false;
      changes.notify();
    }
  }

  async #deliver(message: Message): Promise<void> {
    const { client, handshake, subscriptions } = this.#clientState;
    if (ServerRequests.concern(message)) {
      const text = this.#serverRequests.inward(message);
      if (text) await this.#child.send(text);
      return;
    }
    if (message.kind === "request" && message.method === LISTEN) {
      subscriptions.add(message);
      await this.#child.send(message.text);
      return;
    }
    subscriptions.remove(cancelledBy(message));
    if (message.kind === "request") this.#inFlight.set(message.id, message);
    else this.#inFlight.delete(cancelledBy(message));
    if (!await this.#child.send(message.text)) {
      // This server never saw it, so the next one may, unless it has had its error already.
      if (message.kind !== "request") client.pending.putBack(message);
      else if (this.#inFlight.has(message.id) && client.pending.putBack(message)) {
        this.#inFlight.delete(message.id);
      }
    } else if (message.kind === "notification") {
      handshake.noteDelivered(message);
      this.#readLists({ announce: false });
    }
  }

  #receive(line: string | LongLine): void {
    if (typeof line !== "string") return this.#refuseLongLine(line);
    const { client, catalog, subscriptions, changes } = this.#clientState;
    const { noise, messages } = separateNoise(
      line,
      (id) => this.#inFlight.has(id) || this.#ownRequests.has(id),
    );
    if (noise.trim()) this.#child.toStderr(`${noise}\n`);
    for (const message of messages) {
      if (message.kind === "notification") catalog.noteAnnounced(message);
      const ended = subscriptions.endedBy(message);
      if (ended !== undefined) this.#endSubscription(ended, message);
      else if (message.kind === "reply") this.#receiveReply(message);
      else if (message.kind === "notification" && message.method === ACKNOWLEDGED) {
        this.#acknowledge(message);
      } else client.send(this.#serverRequests.outward(message));
    }
    changes.notify();
  }

  #refuseLongLine(line: LongLine): void {
    this.#clientState.client.log(`dropped a line of the server's: ${TOO_LONG}`);
    const refusal = refusalOf(line);
    if (refusal?.isReply) this.#receive(refusal.text);
    else if (refusal) this.#child.send(refusal.text);
  }

  #acknowledge(acknowledgement: Notification): void {
    const { client, catalog, subscriptions } = this.#clientState;
    const text = subscriptions.acknowledge(acknowledgement, catalog.offered);
    if (text) client.send(text);
  }

  /** The client learns of the end only if the server lives on. Otherwise the next one takes over. */
  async #endSubscription(id: Id, message: Message): Promise<void> {
    const { client, subscriptions, changes } = this.#clientState;
    const isLeaving = (): boolean => this.#delivery === "closed" || this.gone;
    const isRefusal = message.kind === "reply" && message.error !== undefined;
    if (!isRefusal && await changes.until(isLeaving, EXIT_AFTER_CLOSING_MS)) return;
    const request = subscriptions.remove(id);
    if (request) client.answer(request, message.text);
  }

  #receiveReply(reply: Reply): void {
    const { client, handshake, catalog } = this.#clientState;
    if (reply.id === undefined) return client.send(reply.text);
    this.#ownRequests.get(reply.id)?.(reply);
    this.#ownRequests.delete(reply.id);
    const request = this.#inFlight.get(reply.id);
    // Otherwise it is ours, or its request was cancelled or has been answered.
    if (!request) return;
    this.#inFlight.delete(reply.id);
    this.#hasAnswered = true;
    if (!reply.error) handshake.noteAccepted(request);
    const isGreeting = ["initialize", DISCOVER].includes(request.method) && !reply.error;
    client.answer(request, isGreeting ? catalog.advertise(reply) : reply.text);
    this.#readLists({ announce: false });
  }

  #ask(text: string): Promise<Reply | undefined> {
    if (this.#delivery === "closed") return Promise.resolve(undefined);
    const id = `xdbg-${++this.#ownRequestCount}`;
    this.#child.send(withField(text, ["id"], id));
    return new Promise((resolve) => this.#ownRequests.set(id, resolve));
  }

  /** Once for each server, as soon as it is initialised. No call waits for the result. */
  #readLists({ announce }: { announce: boolean }): void {
    const { handshake, catalog } = this.#clientState;
    if (this.#listsRead || !handshake.complete) return;
    this.#listsRead = true;
    catalog.compare((text) => this.#ask(text), { announce, envelope: handshake.envelope });
  }
}
