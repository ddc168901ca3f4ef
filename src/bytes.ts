import { Buffer } from "node:buffer";

/** PHP's strings are bytes, and need not be UTF-8. Each character here is one of them. */
export type Bytes = string;

const NON_ASCII = /[^\0-\x7f]/;

export function toBytes(text: string): Bytes {
  return NON_ASCII.test(text) ? Buffer.from(text, "utf8").toString("latin1") : text;
}

const UTF8_OR_STRAY_BYTE =
  /((?:[\xc2-\xdf][\x80-\xbf]|\xe0[\xa0-\xbf][\x80-\xbf]|\xed[\x80-\x9f][\x80-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]{2}|\xf0[\x90-\xbf][\x80-\xbf]{2}|[\xf1-\xf3][\x80-\xbf]{3}|\xf4[\x80-\x8f][\x80-\xbf]{2}){1,999})|[\x80-\xff]/g;

export function hexEscape(byte: string): string {
  return `\\x${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

/** Reads UTF-8. A byte that is no part of a character becomes `\xFF`, unless `stray` says otherwise. */
export function toText(bytes: Bytes, stray: (byte: string) => string = hexEscape): string {
  if (!NON_ASCII.test(bytes)) return bytes;
  return bytes.replace(
    UTF8_OR_STRAY_BYTE,
    (match, valid) => valid ? Buffer.from(match, "latin1").toString("utf8") : stray(match),
  );
}

export function fromBase64(encoded: string): Bytes {
  return Buffer.from(encoded, "base64").toString("latin1");
}

export function toBase64(text: string): string {
  return Buffer.from(text, "utf8").toString("base64");
}
