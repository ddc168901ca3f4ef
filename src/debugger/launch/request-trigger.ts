import type { Header } from "../../host/header.ts";
import { RequestChain } from "../../host/http-chain.ts";
import type { HttpRequest } from "../../host/http-request.ts";
import { ResendableExchange } from "../../host/http-resend.ts";
import { checkRequest, sendRequest } from "../../host/http.ts";
import { MASK } from "../../host/masks.ts";
import type { RequestResult, RequestSpec } from "../api.ts";
import type { DialOptions, Trigger } from "./trigger.ts";

export const TOKEN_HEADER = "X-Xdbg";

/** An HTTP request that carries the run's token in a header, and Xdebug's trigger in a cookie. */
export class RequestTrigger implements Trigger {
  readonly tokenCarrier = "header";
  readonly isPassive = false;
  readonly repeats = false;
  readonly persists = false;
  readonly ownsProcesses = false;
  readonly #spec: RequestSpec;
  #chain: RequestChain | undefined;
  #hop: ResendableExchange | undefined;
  #error: string | undefined;

  constructor(spec: RequestSpec) {
    checkRequest(spec.request);
    this.#spec = spec;
  }

  get streams(): Trigger["streams"] {
    return { body: this.#chain?.body };
  }

  get result(): RequestResult {
    const name = this.#spec.jar?.name;
    const { head, hops = [], isLoop = false, cookieChanges = [] } = this.#chain ?? {};
    return {
      kind: "request",
      head: head && name ? { ...head, headers: head.headers.map(withoutCookieValue) } : head,
      hops,
      isLoop,
      jar: name ? { name, changes: cookieChanges } : undefined,
      error: this.#error,
      hasFailed: (head?.status ?? 500) >= 500,
    };
  }

  get proxyTimeout(): number | undefined {
    const status = this.#chain?.head?.status ?? 0;
    return status > 502 ? status : undefined;
  }

  async start(options: DialOptions): Promise<void> {
    const { request, jar, followsRedirects = false } = this.#spec;
    this.#chain = new RequestChain(request, {
      jar: jar?.cookies,
      followsRedirects,
      send: (hop, { isOtherOrigin }) =>
        this.#hop = new ResendableExchange(() =>
          sendRequest(isOtherOrigin ? hop : withToken(hop, options))
        ),
    });
    this.#error = (await this.#chain.finished).error;
  }

  sendAgain(): boolean {
    return this.#hop?.discard() ?? false;
  }

  async end(): Promise<void> {
    this.#chain?.abort();
    await this.#chain?.finished;
  }
}

function withToken(
  request: HttpRequest,
  { token, settings, engineSettings }: DialOptions,
): HttpRequest {
  // XDEBUG_SESSION starts only the debugger; the other modes need XDEBUG_TRIGGER.
  const names = [
    "XDEBUG_SESSION",
    ...engineSettings.some(({ needsTrigger }) => needsTrigger) ? ["XDEBUG_TRIGGER"] : [],
  ];
  const given = request.headers.filter(([name]) => !/^x-xdbg$/i.test(name));
  const headers = withCookies(given, names, settings.triggerValue ?? "xdbg");
  return { ...request, headers: [...headers, [TOKEN_HEADER, token]] };
}

function withoutCookieValue([name, value]: Header): Header {
  return [name, /^set-cookie$/i.test(name) ? value.replace(/=[^;]*/, `=${MASK}`) : value];
}

/** Adds the cookies that the caller has not given, in one header: servers treat a second one unevenly. */
function withCookies(
  headers: readonly Header[],
  names: readonly string[],
  value: string,
): Header[] {
  const isCookie = ([name]: Header): boolean => name.toLowerCase() === "cookie";
  const given = headers.filter(isCookie).map(([, text]) => text.replace(/[;\s]+$/, "")).filter(
    Boolean,
  ).join("; ");
  const added = names.filter((name) => !new RegExp(`(^|;)\\s*${name}=`).test(given))
    .map((name) => `${name}=${encodeURIComponent(value)}`);
  return [...headers.filter((header) => !isCookie(header)), [
    "Cookie",
    [given, ...added].filter(Boolean).join("; "),
  ]];
}
