import type { Capture } from "./capture.ts";
import type { Cookie, CookieChange, CookieJar } from "./cookie-jar.ts";
import type { Header } from "./header.ts";
import type { Exchange, HttpRequest, ResponseHead } from "./http.ts";
import { headerOf, isSameOrigin, locationOf, publicUrl, redirected } from "./http-redirect.ts";

/** As many as browsers follow. */
export const MAX_REDIRECTS = 20;

/** One request of a chain. */
export interface Hop {
  readonly method: string;
  /** Without the origin where that is the first request's. */
  readonly target: string;
  readonly isOtherOrigin: boolean;
  readonly status: number | undefined;
}

export interface ChainOptions {
  readonly jar: CookieJar | undefined;
  readonly followsRedirects: boolean;
  /** Sends one hop. Another origin must get nothing of ours either. */
  readonly send: (request: HttpRequest, hop: { isOtherOrigin: boolean }) => Exchange;
}

/** A request with its cookies and its redirects. As an exchange, it is the latest of them. */
export class RequestChain implements Exchange {
  readonly finished: Promise<{ error?: string }>;
  readonly #first: HttpRequest;
  readonly #options: ChainOptions;
  readonly #sent: { request: HttpRequest; exchange: Exchange; hop: Omit<Hop, "status"> }[] = [];
  readonly #changes = new Map<string, CookieChange>();
  #latest: Exchange;
  #keptHead: ResponseHead | undefined;
  #isAborted = false;
  #isLoop = false;

  constructor(first: HttpRequest, options: ChainOptions) {
    this.#first = first;
    this.#options = options;
    this.#latest = this.#send(first);
    this.finished = this.#follow();
  }

  get head(): ResponseHead | undefined {
    this.#keepCookies();
    return this.#latest.head;
  }

  get body(): Capture {
    return this.#latest.body;
  }

  get isLoop(): boolean {
    return this.#isLoop;
  }

  get hops(): Hop[] {
    return this.#sent.map(({ hop, exchange }) => ({ ...hop, status: exchange.head?.status }));
  }

  /** The last thing that happened to each cookie. */
  get cookieChanges(): CookieChange[] {
    this.#keepCookies();
    return [...this.#changes.values()];
  }

  #hopOf(request: HttpRequest): Omit<Hop, "status"> {
    const url = publicUrl(request);
    const isOtherOrigin = !isSameOrigin(this.#first, url);
    const target = isOtherOrigin ? url.href : url.pathname + url.search;
    return { method: request.method, target, isOtherOrigin };
  }

  abort(): void {
    this.#isAborted = true;
    this.#latest.abort();
  }

  async #follow(): Promise<{ error?: string }> {
    for (let previous = this.#first;;) {
      const ending = await this.#latest.finished;
      const { head } = this;
      const location = head && this.#options.followsRedirects && locationOf(head);
      if (!head || !location || ending.error || this.#isAborted) return ending;
      const target = URL.parse(location, publicUrl(previous));
      if (!target || !/^https?:$/.test(target.protocol)) {
        return { error: "its Location is not an HTTP address, so it was not followed." };
      }
      if (this.#sent.length > MAX_REDIRECTS) {
        this.#isLoop = true;
        return {
          error: `a redirect loop, ended after ${MAX_REDIRECTS} redirects. ` +
            "Send one of them alone, without following, to see what redirects it.",
        };
      }
      const next = redirected({ first: this.#first, previous }, { status: head.status, target });
      if (next.body?.length && !isSameOrigin(this.#first, target)) {
        return {
          error: `its ${head.status} would send the body to another origin, so it was not ` +
            "followed. If that is meant, send the request to the Location.",
        };
      }
      this.#latest = this.#send(previous = next);
    }
  }

  #send(request: HttpRequest): Exchange {
    const isOtherOrigin = !isSameOrigin(this.#first, publicUrl(request));
    const headers = this.#options.jar ? this.#withCookies(request, isOtherOrigin) : request.headers;
    const exchange = this.#options.send({ ...request, headers }, { isOtherOrigin });
    this.#sent.push({ request, exchange, hop: this.#hopOf(request) });
    return exchange;
  }

  /** A paused script may have sent its headers, so this runs whenever they are looked at. */
  #keepCookies(): void {
    const { head } = this.#latest;
    const { jar } = this.#options;
    const request = this.#sent.at(-1)?.request;
    if (!jar || !head || !request || head === this.#keptHead) return;
    this.#keptHead = head;
    for (const [name, value] of head.headers) {
      if (name.toLowerCase() !== "set-cookie") continue;
      const change = jar.keep(value, publicUrl(request));
      this.#changes.set(change.name, change);
    }
  }

  /** A cookie that the caller gave wins over the jar's, until a response of this chain changes it. */
  #withCookies(request: HttpRequest, isOtherOrigin: boolean): Header[] {
    const isCookie = ([name]: Header): boolean => name.toLowerCase() === "cookie";
    const given = request.headers.filter(isCookie).flatMap(([, text]) => text.split(";"))
      .map((pair) => pair.trim()).filter((pair) => pair && !this.#isReplaced(nameOf(pair)));
    const kept = this.#jarCookies(publicUrl(request), isOtherOrigin)
      .filter(({ name }) => !given.some((pair) => nameOf(pair) === name));
    const pairs = [...given, ...kept.map(({ name, value }) => `${name}=${value}`)];
    const headers = request.headers.filter((header) => !isCookie(header));
    if (pairs.length > 0) headers.push(["Cookie", pairs.join("; ")]);
    const xsrf = kept.find(({ name }) => name === "XSRF-TOKEN");
    if (xsrf && !isOtherOrigin && headerOf(headers, "x-xsrf-token") === undefined) {
      headers.push(["X-XSRF-TOKEN", percentDecoded(xsrf.value)]);
    }
    return headers;
  }

  #isReplaced(name: string): boolean {
    return (this.#changes.get(name)?.effect ?? "refused") !== "refused";
  }

  /** Cookies ignore ports and schemes, so another origin on the same host gets only its own. */
  #jarCookies(url: URL, isOtherOrigin: boolean): Cookie[] {
    const cookies = this.#options.jar?.cookiesFor(url) ?? [];
    const sharesHost = isOtherOrigin && url.hostname === publicUrl(this.#first).hostname;
    return sharesHost ? cookies.filter(({ origin }) => origin === url.origin) : cookies;
  }
}

function nameOf(pair: string): string {
  return pair.split("=", 1).join().trim();
}

/** Only printable ASCII is decoded, since a header cannot hold a line break. */
function percentDecoded(text: string): string {
  return text.replace(/%([2-6][0-9a-f]|7[0-9a-e])/gi, (escape) => decodeURIComponent(escape));
}
