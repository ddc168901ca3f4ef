import {
  cancelledBy,
  encode,
  field,
  type Id,
  idAt,
  type Message,
  type Notification,
  type RpcRequest,
  withField,
} from "./message.ts";

export const LISTEN = "subscriptions/listen";
export const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

interface Subscription {
  readonly request: RpcRequest;
  isAcknowledged: boolean;
}

/**
 * The client's `subscriptions/listen` requests, of protocol 2026-07-28. Each stays open for as long
 * as the client wants, so it is no call in flight, and every new server is given it again.
 */
export class Subscriptions {
  readonly #open = new Map<Id | undefined, Subscription>();

  get requests(): RpcRequest[] {
    return [...this.#open.values()].map(({ request }) => request);
  }

  add(request: RpcRequest): void {
    this.#open.set(request.id, { request, isAcknowledged: false });
  }

  /** Gives the request, unless it was not open. */
  remove(id: Id | undefined): RpcRequest | undefined {
    const request = this.#open.get(id)?.request;
    this.#open.delete(id);
    return request;
  }

  /** Removes those that no server has accepted: reading one may be what killed the server. */
  takeUnacknowledged(): RpcRequest[] {
    const taken = [...this.#open.values()].filter(({ isAcknowledged }) => !isAcknowledged);
    return taken.flatMap(({ request }) => this.remove(request.id) ?? []);
  }

  /** The open subscription that this message of the server's ends, if it does. */
  endedBy(message: Message): Id | undefined {
    const id = message.kind === "reply" ? message.id : cancelledBy(message);
    return this.#open.has(id) ? id : undefined;
  }

  /**
   * The text for the client, or nothing when an earlier server has acknowledged it. The changes of
   * `lists` are granted whatever the server says, since we announce them.
   */
  acknowledge({ text, params }: Notification, lists: readonly string[]): string | undefined {
    const subscription = this.#open.get(idAt(params, "_meta", SUBSCRIPTION_ID));
    if (!subscription || subscription.isAcknowledged) return undefined;
    subscription.isAcknowledged = true;
    const granted = lists.filter((list) => wants(subscription, list)).map(filterOf);
    if (granted.every((key) => field(params, "notifications", key))) return text;
    const added = Object.fromEntries(granted.map((key) => [key, true]));
    const filter = Object.assign({}, field(params, "notifications"), added);
    return withField(text, ["params", "notifications"], filter);
  }

  /** The notification, once for each subscription that asked for the list's changes. */
  notices(list: string, method: string): string[] {
    return [...this.#open.values()].filter((one) => one.isAcknowledged && wants(one, list))
      .map(({ request }) => encode({ method, params: metaOf(request) }));
  }

  /** The replies that tell the client that its subscriptions have ended in good order. */
  closingReplies(): string[] {
    return this.requests.map((request) =>
      encode({ id: request.id, result: { resultType: "complete", ...metaOf(request) } })
    );
  }
}

function filterOf(list: string): string {
  return `${list}ListChanged`;
}

function wants({ request }: Subscription, list: string): boolean {
  return field(request.params, "notifications", filterOf(list)) === true;
}

function metaOf({ id }: RpcRequest): object {
  return { _meta: { [SUBSCRIPTION_ID]: id } };
}
