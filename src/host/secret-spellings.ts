import { Buffer } from "node:buffer";
import { toBytes } from "../bytes.ts";
import { stringLiteral } from "../php/literal.ts";
import type { Header } from "./header.ts";
import { isSecretName } from "./secret-names.ts";

/** Text this long does not turn up twice by chance. */
export const UNIQUE_LENGTH = 16;

/** The secret parts of a header's value, without the words around them, such as `Bearer`. */
export function secretParts([name, value]: Header): string[] {
  if (/^cookie$/i.test(name)) {
    return value.split(";").filter((cookie) => !/^\s*XDEBUG_\w+=/.test(cookie))
      .map((cookie) => unquote(cookie.slice(cookie.indexOf("=") + 1).trim()));
  }
  const [, scheme = "", token = ""] = /^([A-Za-z][\w-]*) +(.+)$/.exec(value) ?? [];
  const hasScheme = /authorization$/i.test(name) || /^(bearer|basic|token)$/i.test(scheme);
  if (!token || !hasScheme) return [value];
  if (/^basic$/i.test(scheme)) {
    const credentials = Buffer.from(token, "base64").toString();
    return [token, credentials, credentials.slice(credentials.indexOf(":") + 1)];
  }
  // Digest, OAuth and their like send a list of name=value.
  if (!/^\w+=("|[^,]+,)/.test(token)) return [token];
  return token.split(",").map((pair) => unquote(pair.slice(pair.indexOf("=") + 1).trim()));
}

/** A URL's password, and what follows a name such as `token` in its query or its path. */
export function secretsInUrl(text: string): string[] {
  const url = URL.parse(text);
  if (!url) return [];
  const segments = url.pathname.split("/");
  const parameters = [...url.searchParams, ...new URLSearchParams(url.hash.slice(1))];
  return [
    // A key may stand alone in the user's place, as in Sentry's DSN.
    ...url.password ? [urlDecode(url.password)] : randomStretchesOf(url.username),
    ...parameters.filter(([name]) => isSecretName(name)).map(([, value]) => value),
    ...segments.filter((_, index) => isSecretName(segments[index - 1] ?? ""))
      .flatMap(randomStretchesOf),
  ].filter((secret) => secret !== "");
}

/** A shorter prefix is too little to be taken for a part of the secret. */
const LEAST_PREFIX = 6;
const LEADING_WORDS = /^(?:(?:[A-Za-z][a-z]*|\d+)(?:%[\dA-F]{2}|[^A-Za-z\d%]))+/;
const LONG_NUMBER = /(?:^|%[\dA-F]{2}|[^A-Za-z\d])\d{8,}(?![A-Za-z\d])/;

/**
 * A secret without what others of its kind have too: a prefix such as `sk_live_`, a user's name, a
 * timestamp. Only these parts may be masked where the secret is not whole.
 */
export function ownPartsOf(secret: string): string[] {
  const shared = LEADING_WORDS.exec(secret)?.[0] ?? "";
  const parts = secret.slice(shared.length < LEAST_PREFIX ? 0 : shared.length).split(LONG_NUMBER)
    .filter((part) => part.length >= UNIQUE_LENGTH);
  if (parts.length > 0) return parts;
  return /^\d+$/.test(secret) ? [secret] : secret.split(LONG_NUMBER);
}

/** The parts of a cookie's value that look like a key or a hash, and not like words. */
export function randomStretchesOf(value: string): string[] {
  return (urlDecode(value).match(/[A-Za-z\d+/=_-]{16,}/g) ?? []).filter((stretch) =>
    (stretch.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g) ?? []).length >=
      stretch.length / 8
  );
}

function unquote(text: string): string {
  return text.replace(/^"(.*)"$/, "$1");
}

const percent = (character: string): string =>
  `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
const unicode = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

const asJson = (text: string): string => JSON.stringify(text).slice(1, -1);
const asPhp = (text: string): string => text.replace(/[\\"$]/g, "\\$&").replaceAll("\t", "\\t");
const asShown = (text: string): string => stringLiteral(toBytes(text)).slice(1, -1);
const asRawUrl = (text: string): string => encodeURIComponent(text).replace(/[!'()*]/g, percent);

const ENCODINGS: readonly ((text: string) => string)[] = [
  (text) => text,
  asJson,
  (text) => asJson(text).replaceAll("/", "\\/").replace(/[\x80-\uFFFF]/g, unicode),
  (text) => text.replace(/[\\']/g, "\\$&"),
  encodeURIComponent,
  asRawUrl,
  (text) => asRawUrl(text).replaceAll("%20", "+").replaceAll("~", "%7E"),
  (text) =>
    text.replaceAll("&", "&amp;").replaceAll('"', "&quot;").replaceAll("'", "&#039;")
      .replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
];

/** How a secret reads once PHP has decoded or encoded it, and we have shown that as a string. */
export function spellingsOf(secret: string): Set<string> {
  const text = secret.toWellFormed();
  const decoded = new Set([text, urlDecode(text), urlDecode(text.replaceAll("+", " "))]);
  const encoded = new Set([...decoded].flatMap((form) => ENCODINGS.map((encode) => encode(form))));
  return new Set([...encoded].flatMap((form) => [form, asPhp(form), asShown(form), asJson(form)]));
}

function urlDecode(text: string): string {
  return text.replace(
    /(%[0-9a-f]{2})+/gi,
    (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString(),
  );
}

/** How a secret reads inside base64, in which DBGp carries values, at each of three offsets. */
export function base64SpellingsOf(secret: string): string[] {
  return [secret, urlDecode(secret)].flatMap((form) =>
    [0, 1, 2].map((offset) => {
      const bytes = Buffer.from(" ".repeat(offset) + form);
      // The characters at either end also depend on the neighbouring bytes.
      return bytes.toString("base64")
        .slice(Math.ceil(offset * 4 / 3), Math.floor(bytes.length * 4 / 3));
    })
  );
}
