import { Buffer } from "node:buffer";
import type { Header } from "./header.ts";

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
  return new Set([...encoded].flatMap((form) => [form, asPhp(form), asJson(form)]));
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
