import { type Bytes, hexEscape, toBytes, toText } from "../bytes.ts";

const ESCAPES: Record<string, string> = {
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\x1b": "\\e",
  "\v": "\\v",
  "\f": "\\f",
  "\\": "\\\\",
  '"': '\\"',
  $: "\\$",
};
const UNESCAPES = new Map(Object.entries(ESCAPES).map(([byte, escape]) => [escape, byte]));

// A dollar sign needs its backslash only where PHP would start to interpolate.
const NEEDS_ESCAPE = /[^ -~\x80-\xff]|["\\]|\$(?=[A-Za-z_{\x80-\xff])|(?<=\{)\$/g;
/** A well-formed UTF-8 character, which a literal can hold as it is, or else a byte to escape. */
const CHARACTER_OR_BYTE =
  /([\xc2-\xdf][\x80-\xbf]|\xe0[\xa0-\xbf][\x80-\xbf]|\xed[\x80-\x9f][\x80-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]{2}|\xf0[\x90-\xbf][\x80-\xbf]{2}|[\xf1-\xf3][\x80-\xbf]{3}|\xf4[\x80-\x8f][\x80-\xbf]{2})|[\x80-\xff]/g;
const INVISIBLE = /[\u0080-\u00a0\u00ad\u200b-\u200f\u2028-\u202e\u2060\ufeff]/g;

/** A PHP string literal for any bytes: fit to show, and safe to put into PHP code. */
export function stringLiteral(bytes: Bytes): string {
  // JSON and HTML read better, and cost fewer tokens, without a backslash at every quote.
  if (bytes.includes('"') && /^[ -&(-[\]-~]*$/.test(bytes)) return `'${bytes}'`;
  const text = toText(
    bytes.replace(NEEDS_ESCAPE, (byte) => ESCAPES[byte] ?? hexEscape(byte))
      .replace(CHARACTER_OR_BYTE, (byte, character) => character ?? hexEscape(byte)),
  );
  return `"${text.replace(INVISIBLE, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`)}"`;
}

/** The bytes of a single- or double-quoted PHP literal, given with its quotes. */
export function parseStringLiteral(literal: string): Bytes {
  const body = toBytes(literal.slice(1, -1));
  if (literal.startsWith("'")) return body.replace(/\\(['\\])/g, "$1");
  return body.replace(
    /\\(?:x([0-9a-f]{1,2})|u\{([0-9a-f]{1,5})\}|([0-7]{1,3})|.)/gis,
    (escape, hex?: string, codePoint?: string, octal?: string) => {
      if (codePoint) return toBytes(String.fromCodePoint(parseInt(codePoint, 16)));
      if (hex) return String.fromCharCode(parseInt(hex, 16));
      if (octal) return String.fromCharCode(parseInt(octal, 8) & 0xff);
      return UNESCAPES.get(escape) ?? escape;
    },
  );
}

/** An array key as PHP writes it. PHP itself turns `"5"` into `5`, so the text decides. */
export function keyLiteral(key: Bytes): string {
  const isInteger = /^(0|-?[1-9]\d{0,18})$/.test(key) &&
    BigInt.asIntN(64, BigInt(key)) === BigInt(key);
  return isInteger ? key : stringLiteral(key);
}

/** The shortest text that reads back as the same float, as var_export writes it. */
export function floatLiteral(number: number): string {
  if (Number.isNaN(number)) return "NAN";
  if (!Number.isFinite(number)) return number > 0 ? "INF" : "-INF";
  const isPlain = number === 0 || (Math.abs(number) >= 1e-4 && Math.abs(number) < 1e15);
  const text = Object.is(number, -0)
    ? "-0"
    : isPlain
    ? String(number)
    : number.toExponential().toUpperCase();
  return text.replace(/^-?\d+(?=E|$)/, "$&.0");
}
