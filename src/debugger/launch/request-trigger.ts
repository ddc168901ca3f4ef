import type { Header } from "../../host/header.ts";
import type { HttpRequest } from "../../host/http-request.ts";
import { checkRequest, type Exchange, sendRequest } from "../../host/http.ts";
import type { RequestResult, RequestSpec } from "../api.ts";
import type { DialOptions, Trigger } from "./trigger.ts";

export const TOKEN_HEADER = "X-Xdbg";

/** An HTTP request that carries the run's token in a header, and Xdebug's trigger in a cookie. */
export class RequestTrigger implements Trigger {
  readonly tokenCarrier = "header";
  readonly isPassive = false;
  readonly repeats = false;
  readonly ownsProcesses = false;
  readonly #request: HttpRequest;
  #exchange: Exchange | undefined;
  #error: string | undefined;

  constructor({ request }: RequestSpec) {
    checkRequest(request);
    this.#request = request;
  }

  get streams(): Trigger["streams"] {
    return { body: this.#exchange?.body };
  }

  get result(): RequestResult {
    const head = this.#exchange?.head;
    return { kind: "request", head, error: this.#error, hasFailed: (head?.status ?? 500) >= 500 };
  }

  get proxyTimeout(): number | undefined {
    const status = this.#exchange?.head?.status ?? 0;
    return status > 502 ? status : undefined;
  }

  start({ token, settings, engineSettings }: DialOptions): Promise<void> {
    // XDEBUG_SESSION starts only the debugger; the other modes need XDEBUG_TRIGGER.
    const names = ["XDEBUG_SESSION", ...engineSettings.length > 0 ? ["XDEBUG_TRIGGER"] : []];
    const given = this.#request.headers.filter(([name]) => !/^x-xdbg$/i.test(name));
    const headers = withCookies(given, names, settings.triggerValue ?? "xdbg");
    this.#exchange = sendRequest({
      ...this.#request,
      headers: [...headers, [TOKEN_HEADER, token]],
    });
    return this.#exchange.finished.then(({ error }) => {
      this.#error = error;
    });
  }

  async end(): Promise<void> {
    this.#exchange?.abort();
    await this.#exchange?.finished;
  }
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
