export type Header = readonly [name: string, value: string];

/** Whether `text` may be a header's name or a method. */
export function isToken(text: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(text);
}

/** Whether `text` is free of line breaks and other control characters, tabs aside. */
export function isHeaderValue(text: string): boolean {
  return /^[\t -~\x80-\uFFFF]*$/.test(text);
}

const PLAIN_PREFIXES = ["accept", "content-", "sec-", "if-", "access-control-", "x-forwarded-"];
const PLAIN_NAMES = new Set([
  "cache-control",
  "connection",
  "date",
  "dnt",
  "expect",
  "forwarded",
  "host",
  "keep-alive",
  "origin",
  "pragma",
  "prefer",
  "priority",
  "range",
  "referer",
  "te",
  "transfer-encoding",
  "upgrade",
  "upgrade-insecure-requests",
  "user-agent",
  "via",
  "x-http-method-override",
  "x-real-ip",
  "x-requested-with",
]);

/** Whether a header is known to carry no secret. All others may. */
export function isPlainHeader(name: string): boolean {
  const lower = name.trim().toLowerCase();
  return PLAIN_NAMES.has(lower) || PLAIN_PREFIXES.some((prefix) => lower.startsWith(prefix));
}
