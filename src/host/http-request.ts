import { Buffer } from "node:buffer";
import type { ClientRequest, RequestOptions } from "node:http";
import type { LookupFunction } from "node:net";
import type { Header } from "./header.ts";

export interface HttpRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: readonly Header[];
  readonly body?: Uint8Array;
  /** Accept any TLS certificate. */
  readonly insecure: boolean;
}

export const MAX_RESPONSE_HEADER_BYTES = 1024 * 1024;

const METHODS_WITHOUT_BODY = ["GET", "HEAD", "DELETE", "OPTIONS", "TRACE", "CONNECT"];

let authorities: Promise<string[]> | undefined;

/** Opens the connection. Nothing is sent until the request is ended. */
export async function openRequest(request: HttpRequest, url: URL): Promise<ClientRequest> {
  const headers = headersToSend(request, url);
  const options: RequestOptions = {
    hostname: url.hostname.replace(/^\[|\]$/g, ""),
    port: url.port || undefined,
    path: url.pathname + url.search,
    method: request.method,
    // A flat list keeps order and repeats. node:http sends each character as one byte.
    headers: headers.flatMap(([name, value]) => [name, Buffer.from(value).toString("latin1")]),
    agent: false,
    maxHeaderSize: MAX_RESPONSE_HEADER_BYTES,
    lookup: /(^|\.)localhost\.?$/.test(url.hostname) ? lookUpLoopback : undefined,
  };
  if (url.protocol === "http:") return (await import("node:http")).request(options);
  const host = valueOf(headers, "host")?.replace(/:\d+$/, "") ?? "";
  return (await import("node:https")).request({
    ...options,
    servername: /^\[|^[\d.]*$/.test(host) ? undefined : host,
    rejectUnauthorized: !request.insecure,
    ca: request.insecure ? undefined : await (authorities ??= loadAuthorities()),
  });
}

function headersToSend({ headers, method, body }: HttpRequest, url: URL): Header[] {
  const sent = headers.filter(([name]) => !/^(content-length|transfer-encoding)$/i.test(name));
  if (valueOf(sent, "host") === undefined) sent.unshift(["Host", url.host]);
  if ((url.username || url.password) && valueOf(sent, "authorization") === undefined) {
    const credentials = `${url.username}:${url.password}`
      .replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    sent.push(["Authorization", `Basic ${btoa(credentials)}`]);
  }
  if (body?.length || !METHODS_WITHOUT_BODY.includes(method.toUpperCase())) {
    sent.push(["Content-Length", String(body?.length ?? 0)]);
  }
  return sent;
}

function valueOf(headers: readonly Header[], lowerName: string): string | undefined {
  return headers.find(([name]) => name.toLowerCase() === lowerName)?.[1];
}

/** Browsers and curl send `*.localhost` to loopback. Many system resolvers do not. */
const lookUpLoopback: LookupFunction = (_hostname, { all }, answer) => {
  const both = [{ address: "127.0.0.1", family: 4 }, { address: "::1", family: 6 }];
  queueMicrotask(() => all ? answer(null, both) : answer(null, "127.0.0.1", 4));
};

/** The system's store is where mkcert, Caddy and DDEV put their authority. */
async function loadAuthorities(): Promise<string[]> {
  const { getCACertificates } = await import("node:tls");
  return [...new Set([...getCACertificates("default"), ...getCACertificates("system")])];
}
