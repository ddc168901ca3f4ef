import type { ClientRequest, IncomingMessage } from "node:http";
import { toText } from "../bytes.ts";
import { Failure } from "../failure.ts";
import { Capture } from "./capture.ts";
import { type Header, isHeaderValue, isToken } from "./header.ts";
import { readBody } from "./http-body.ts";
import { explainHttpError } from "./http-errors.ts";
import { type HttpRequest, openRequest } from "./http-request.ts";

export type { Header, HttpRequest };

export interface ResponseHead {
  readonly status: number;
  readonly statusText: string;
  readonly headers: readonly Header[];
}

export interface Exchange {
  /** Set when it arrives. */
  readonly head: ResponseHead | undefined;
  /** Decompressed, and growing until `finished`. */
  readonly body: Capture;
  /** Never rejects. `error` gives the cause and the next step. */
  readonly finished: Promise<{ error?: string }>;
  abort(): void;
}

/** Refuses a malformed request. Its messages repeat no value, since any may be a secret. */
export function checkRequest({ url, method, headers }: HttpRequest): void {
  const refuse = (reason: string): never => {
    throw new Failure(`Cannot send the request: ${reason}`);
  };
  const example = "Give one such as http://localhost:8080/orders.";
  if (!/^\s*https?:\/\//i.test(url)) {
    refuse(`the URL does not start with http:// or https://. ${example}`);
  }
  // The URL parser would silently drop a line break.
  if (!URL.canParse(url) || /[\t\r\n]/.test(url.trim())) refuse(`the URL is malformed. ${example}`);
  if (!isToken(method)) refuse("the method is malformed. Give one word, such as GET or POST.");
  headers.forEach(([name, value], index) => {
    if (!isToken(name)) {
      refuse(`the name of header ${index + 1} is malformed. Use letters, digits and dashes.`);
    }
    if (!isHeaderValue(value)) {
      refuse(`the value of ${name} holds a line break or another control character. Remove it.`);
    }
  });
}

/** Sends the request, with no deadline: PHP may stay paused for as long as it likes. */
export function sendRequest(request: HttpRequest): Exchange {
  checkRequest(request);
  const url = new URL(request.url);
  const body = new Capture();
  let head: ResponseHead | undefined;
  let outgoing: ClientRequest | undefined;
  let isAborted = false;

  const exchange = async (): Promise<string | undefined> => {
    outgoing = await openRequest(request, url);
    const response = responseTo(outgoing);
    if (isAborted) outgoing.destroy();
    else outgoing.end(request.body);
    head = headOf(await response);
    return await readBody(await response, body);
  };
  const finished = exchange().catch((error) => explainHttpError(error, url)).then((error) => {
    outgoing?.destroy();
    if (isAborted) return { error: "the request was cancelled. Send it again if needed." };
    return error === undefined ? {} : { error };
  });
  return {
    get head(): ResponseHead | undefined {
      return head;
    },
    body,
    finished,
    abort(): void {
      isAborted = true;
      outgoing?.destroy();
    },
  };
}

function responseTo(outgoing: ClientRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const declineTunnel = (response: IncomingMessage): void => {
      response.socket.destroy();
      resolve(response);
    };
    outgoing.on("response", resolve).on("upgrade", declineTunnel).on("connect", declineTunnel);
    outgoing.on("error", reject);
  });
}

function headOf({ statusCode = 0, statusMessage = "", rawHeaders }: IncomingMessage): ResponseHead {
  const headers = rawHeaders.flatMap((name, index): Header[] =>
    index % 2 === 0 ? [[name, toText(rawHeaders[index + 1] ?? "")]] : []
  );
  return { status: statusCode, statusText: toText(statusMessage), headers };
}
