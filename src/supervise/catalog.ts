import { isDeepStrictEqual } from "node:util";
import type { SendRequest } from "./handshake.ts";
import { encode, field, type Notification, type Reply, withField } from "./message.ts";
import type { Subscriptions } from "./subscriptions.ts";

/** The lists that the server's code defines. Its resources are data, and may be endless. */
const LISTS = ["tools", "prompts"];
const MAX_PAGES = 1000;

/** Notices when a new server offers other tools or prompts than the one before. */
export class CatalogWatcher {
  readonly #send: (text: string) => void;
  readonly #subscriptions: Subscriptions;
  /** All of them until a greeting says otherwise: a client need not ask for one. */
  #offered: readonly string[] = LISTS;
  readonly #known = new Map<string, unknown[]>();

  constructor(send: (text: string) => void, subscriptions: Subscriptions) {
    this.#send = send;
    this.#subscriptions = subscriptions;
  }

  get offered(): readonly string[] {
    return this.#offered;
  }

  /** Adds `listChanged` to the server's capabilities: without it, clients ignore our notice. */
  advertise(greeting: Reply): string {
    const capabilityOf = (list: string): unknown => field(greeting.result, "capabilities", list);
    this.#offered = LISTS.filter(capabilityOf);
    return this.#offered.reduce(
      (text, list) =>
        withField(
          text,
          ["result", "capabilities", list],
          Object.assign({}, capabilityOf(list), { listChanged: true }),
        ),
      greeting.text,
    );
  }

  /** After a server has changed a list by itself, the next one's start undoes that change. */
  noteAnnounced({ method }: Notification): void {
    for (const list of this.#offered) {
      if (method === noticeOf(list)) this.#known.delete(list);
    }
  }

  /** Reads a server's lists. With `announce`, tells the client of each that may have changed. */
  async compare(
    ask: SendRequest,
    { announce, envelope }: { announce: boolean; envelope: object | undefined },
  ): Promise<void> {
    for (const list of this.#offered) {
      const entries = await readList(ask, list, envelope);
      if (!entries) return;
      if (announce && !isDeepStrictEqual(entries, this.#known.get(list))) {
        const method = noticeOf(list);
        const notices = envelope ? this.#subscriptions.notices(list, method) : [encode({ method })];
        for (const notice of notices) this.#send(notice);
      }
      this.#known.set(list, entries);
    }
  }
}

function noticeOf(list: string): string {
  return `notifications/${list}/list_changed`;
}

async function readList(
  ask: SendRequest,
  list: string,
  _meta: object | undefined,
): Promise<unknown[] | undefined> {
  const pages: unknown[] = [];
  let cursor: unknown;
  do {
    const reply = await ask(encode({ method: `${list}/list`, params: { cursor, _meta } }));
    if (!reply) return undefined;
    pages.push(field(reply.result, list));
    cursor = field(reply.result, "nextCursor");
  } while (cursor && pages.length < MAX_PAGES);
  return pages.flat();
}
