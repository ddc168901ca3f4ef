import { type Header, isPlainHeader } from "./header.ts";
import type { HttpRequest, ResponseHead } from "./http.ts";

const REDIRECTS = [301, 302, 303, 307, 308];

export function headerOf(headers: readonly Header[], lowerName: string): string | undefined {
  return headers.find(([name]) => name.toLowerCase() === lowerName)?.[1];
}

/** The URL as the application sees it: a `Host` header stands in for the address. */
export function publicUrl({ url, headers }: HttpRequest): URL {
  const { protocol, host, pathname, search } = new URL(url);
  const named = URL.parse(`${protocol}//${headerOf(headers, "host") ?? host}`);
  return new URL(`${protocol}//${named?.host ?? host}${pathname}${search}`);
}

/** Where a response sends a browser, if it is a redirect. */
export function locationOf({ status, headers }: ResponseHead): string | undefined {
  return REDIRECTS.includes(status) ? headerOf(headers, "location") : undefined;
}

export function isSameOrigin(first: HttpRequest, url: URL): boolean {
  return [publicUrl(first).origin, new URL(first.url).origin].includes(url.origin);
}

/**
 * The request that a browser makes after `previous` was redirected. Only the first request's origin
 * gets that request's credentials, which are all headers that are not known to be plain.
 */
export function redirected(
  { first, previous }: { first: HttpRequest; previous: HttpRequest },
  { status, target }: { status: number; target: URL },
): HttpRequest {
  const becomesGet = status === 303
    ? previous.method !== "HEAD"
    : status < 303 && previous.method === "POST";
  const body = becomesGet ? undefined : previous.body;
  const isHome = isSameOrigin(first, target);
  const headers = first.headers.filter(([name]) =>
    (body !== undefined || !/^content-/i.test(name)) &&
    (isHome || (isPlainHeader(name) && !/^(host|referer|origin|(x-)?forwarded.*)$/i.test(name)))
  );
  // The first URL holds the address that a `Host` header stands in for, and any password.
  const url = new URL(isHome ? first.url : target.origin);
  Object.assign(url, { pathname: target.pathname, search: target.search, hash: "" });
  return { ...first, url: url.href, method: becomesGet ? "GET" : previous.method, headers, body };
}
