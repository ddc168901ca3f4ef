import type { Bytes } from "../bytes.ts";

/** A list is an array, any other PHP array an object, and a string is `Bytes`. */
export type PhpData = null | boolean | number | Bytes | PhpData[] | { [key: Bytes]: PhpData };

const MAX_DEPTH = 64;

/** Reads what `serialize` makes of scalars and arrays. Unlike JSON, it keeps every byte. */
export function unserialize(bytes: Bytes): PhpData | undefined {
  let at = 0;
  const read = (depth: number): PhpData | undefined => {
    const tag = bytes[at];
    const end = bytes.indexOf(tag === "s" || tag === "a" ? ":" : ";", tag === "N" ? at : at + 2);
    if (end < 0 || depth > MAX_DEPTH) return undefined;
    const number = Number(bytes.slice(at + 2, end));
    at = end + 1;
    if (tag === "N") return null;
    if (tag === "b") return number === 1;
    if (tag === "i" || tag === "d") return number;
    if (!(number >= 0)) return undefined;
    if (tag === "s") return bytes.slice(at + 1, (at += number + 3) - 2);
    return tag === "a" ? readArray(number, depth) : undefined;
  };
  const readArray = (size: number, depth: number): PhpData | undefined => {
    const keys: unknown[] = [];
    const values: PhpData[] = [];
    for (at++; values.length < size;) {
      keys.push(read(depth + 1));
      const value = read(depth + 1);
      if (value === undefined) return undefined;
      values.push(value);
    }
    at++;
    if (keys.every((key, index) => key === index)) return values;
    return Object.fromEntries(values.map((value, index) => [keys[index], value]));
  };
  return read(0);
}
