import type * as Tough from "tough-cookie";
import type { SavedCookie } from "./cookie-file.ts";

export interface Cookie {
  readonly name: string;
  readonly value: string;
  /** The origin whose response set it. A cookie from a file has none. */
  readonly origin: string | undefined;
}

/** What one `Set-Cookie` header did to a jar. */
export interface CookieChange {
  readonly name: string;
  readonly effect: "set" | "removed" | "refused";
  /** Why a browser would refuse it too. */
  readonly reason?: string;
}

/** The latest time that a `Date` can hold. */
const LAST_DATE = 8.64e15;

/** Keeps and chooses cookies by a browser's rules. */
export class CookieJar {
  readonly #library: typeof Tough;
  readonly #jar: Tough.CookieJar;
  readonly #origins = new WeakMap<Tough.Cookie, string>();
  readonly #onValue: (value: string) => void;

  /** `onValue` hears of each value that enters or leaves the jar, so that it can be masked. */
  static async create(onValue: (value: string) => void = () => {}): Promise<CookieJar> {
    return new CookieJar(await import("tough-cookie"), onValue);
  }

  private constructor(library: typeof Tough, onValue: (value: string) => void) {
    this.#library = library;
    this.#jar = new library.CookieJar(undefined, { prefixSecurity: "strict" });
    this.#onValue = onValue;
  }

  cookiesFor(url: URL): Cookie[] {
    const cookies = this.#jar.getCookiesSync(url.href);
    for (const { value } of cookies) this.#onValue(value);
    return cookies.map((cookie) => ({
      name: cookie.key,
      value: cookie.value,
      origin: this.#origins.get(cookie),
    }));
  }

  /** Takes in one `Set-Cookie` header of a response from `url`. */
  keep(header: string, url: URL): CookieChange {
    const cookie = this.#library.Cookie.parse(header);
    if (!cookie) return { name: "a cookie", effect: "refused", reason: "it is malformed" };
    const { key: name, domain } = cookie;
    this.#onValue(cookie.value);
    // The library counts Max-Age from a cookie's last use, and browsers from its arrival.
    const expiresAt = Math.min(cookie.expiryTime(new Date()) ?? Infinity, LAST_DATE);
    if (cookie.maxAge !== null) {
      Object.assign(cookie, { maxAge: null, expires: new Date(Math.max(0, expiresAt)) });
    }
    // The library takes these two for public suffixes, and browsers take them for the host.
    if (domain === url.hostname && /^[\d.]+$|^[^.]+$/.test(domain)) cookie.domain = null;
    try {
      this.#jar.setCookieSync(cookie, url.href);
    } catch {
      const reason = domain && !this.#library.domainMatch(url.hostname, domain)
        ? `its Domain is ${domain}, and the host is ${url.hostname}`
        : cookie.secure && url.protocol === "http:"
        ? "it is Secure, and the URL is not https"
        : "its Domain is a public suffix, or it breaks the rules of its name's prefix";
      return { name, effect: "refused", reason };
    }
    this.#origins.set(cookie, url.origin);
    return { name, effect: expiresAt <= Date.now() ? "removed" : "set" };
  }

  async load(cookies: readonly SavedCookie[]): Promise<void> {
    for (const saved of cookies) {
      this.#onValue(saved.value);
      await this.#jar.store.putCookie(
        new this.#library.Cookie({
          key: saved.name,
          value: saved.value,
          domain: saved.domain,
          hostOnly: !saved.includesSubdomains,
          path: saved.path,
          secure: saved.isSecure,
          httpOnly: saved.isHttpOnly,
          expires: saved.expiresAt === 0
            ? "Infinity"
            : new Date(Math.min(saved.expiresAt * 1000, LAST_DATE)),
        }),
      );
    }
  }

  /** The cookies that have not expired. */
  async saved(): Promise<SavedCookie[]> {
    const cookies = await this.#jar.store.getAllCookies();
    return cookies.filter((cookie) => cookie.TTL() > 0).map((cookie) => ({
      domain: cookie.domain ?? "",
      includesSubdomains: !cookie.hostOnly,
      path: cookie.path ?? "/",
      isSecure: cookie.secure,
      isHttpOnly: cookie.httpOnly,
      expiresAt: cookie.expires instanceof Date ? Math.ceil(cookie.expires.getTime() / 1000) : 0,
      name: cookie.key,
      value: cookie.value,
    }));
  }
}
