import { Buffer } from "node:buffer";

/** PHP's strings are bytes, and need not be UTF-8. Each character here is one of them. */
export type Bytes = string;

export function toBytes(text: string): Bytes {
  return Buffer.from(text, "utf8").toString("latin1");
}

export function hexEscape(byte: string): string {
  return `\\x${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
}

/** Reads UTF-8. Where every byte matters, as in a value, `stringLiteral` shows it. */
export function toText(bytes: Bytes): string {
  return Buffer.from(bytes, "latin1").toString("utf8");
}

export function fromBase64(encoded: string): Bytes {
  return Buffer.from(encoded, "base64").toString("latin1");
}

export function toBase64(text: string): string {
  return Buffer.from(text, "utf8").toString("base64");
}
