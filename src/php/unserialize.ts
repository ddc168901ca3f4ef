import type { Bytes } from "../bytes.ts";

/** A list is an array, any other PHP array an object, and a string is `Bytes`. */
export type PhpData = null | boolean | number | Bytes | PhpData[] | { [key: Bytes]: PhpData };

const HEAD = /N;|([bid]):([^;]*);|([sa]):(\d+):["{]/y;
const MAX_DEPTH = 64;

/** Reads what `serialize` makes of scalars and arrays. Unlike JSON, it keeps every byte. */
export function unserialize(bytes: Bytes): PhpData | undefined {
  let at = 0;
  const read = (depth: number): PhpData | undefined => {
    HEAD.lastIndex = at;
    const [head, scalar, text, container, size] = HEAD.exec(bytes) ?? [];
    if (head === undefined || depth > MAX_DEPTH) return undefined;
    at += head.length;
    if (scalar) return scalar === "b" ? text === "1" : Number(text);
    if (!container) return null;
    if (container === "s") return bytes.slice(at, (at += Number(size) + 2) - 2);
    const pairs: [string, PhpData][] = [];
    while (pairs.length < Number(size)) {
      const [key, value] = [read(depth + 1), read(depth + 1)];
      if (value === undefined) return undefined;
      pairs.push([String(key), value]);
    }
    at++;
    const isList = pairs.every(([key], index) => key === String(index));
    return isList ? pairs.map(([, value]) => value) : Object.fromEntries(pairs);
  };
  return read(0);
}
