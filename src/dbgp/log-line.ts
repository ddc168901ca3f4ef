import { fromBase64, toBytes, toText } from "../bytes.ts";

const LONGEST_TRACE = 20_000;

/** DBGp traffic for the log, with its base64 decoded: that can be read, and can be masked. */
export function logLineOf(line: string): string {
  const decoded = line.replace(
    /(encoding="base64"[^<>]*><!\[CDATA\[)([\w+/=]*)/g,
    (_, start: string, data: string) => `${start}${fromBase64(data)}${toBytes("…")}`,
  );
  const text = line.startsWith("<-")
    ? toText(decoded.slice(0, LONGEST_TRACE))
    : decoded.slice(0, LONGEST_TRACE);
  return decoded.length > LONGEST_TRACE ? `${text}…` : text;
}
