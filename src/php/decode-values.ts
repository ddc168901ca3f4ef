import { Buffer } from "node:buffer";
import { type Bytes, toText } from "../bytes.ts";
import { floatLiteral } from "./literal.ts";
import { type Attempt, type Entry, type Omission, OMISSIONS, UNSET, type Value } from "./value.ts";

const NULL: Value = { kind: "scalar", text: "null" };
const TRUE: Value = { kind: "scalar", text: "true" };
const FALSE: Value = { kind: "scalar", text: "false" };
const RECURSION: Value = { kind: "array", className: "", size: 1, entries: [], isRecursion: true };

/**
 * Reads what `snippets/values.php` writes: a series of tables, `OWNER:` and entries up to a `;`.
 * Arrays and objects are numbered from 1 as they appear, and table 0 holds the value itself.
 */
export function decodeValue(encoded: Bytes): Value {
  const cursor = new TableCursor(encoded);
  const root: Entry[] = [];
  const owners = [{ entries: root, className: "" }];
  const entriesOf = (className: Bytes): Entry[] => {
    const entries: Entry[] = [];
    owners.push({ entries, className });
    return entries;
  };
  const readValue = (): Value => {
    const tag = cursor.take(1);
    if (tag === "s") return { kind: "string", size: cursor.number(), bytes: cursor.counted() };
    if (tag === "i") return { kind: "scalar", text: cursor.field() };
    if (tag === "a") {
      return { kind: "array", className: "", size: cursor.number(), entries: entriesOf("") };
    }
    if (tag === "o") {
      const [size, omission] = [cursor.number(), omissionNamed(cursor.field())];
      // An anonymous class's name goes on after a NUL with the container's path and an id.
      const [name = ""] = cursor.counted().split("\0", 1);
      const object: Value = {
        kind: "object",
        className: toText(name),
        size,
        entries: entriesOf(name),
      };
      return omission ? { ...object, omission } : object;
    }
    if (tag === "d") {
      const number = Buffer.from(cursor.take(8).padEnd(8), "latin1").readDoubleBE();
      return { kind: "scalar", text: floatLiteral(number) };
    }
    if (tag === "x") return { kind: "scalar", text: toText(cursor.counted()) };
    return tag === "t" ? TRUE : tag === "f" ? FALSE : tag === "r" ? RECURSION : NULL;
  };
  while (!cursor.isAtEnd) {
    const index = cursor.number();
    // A table can only belong to a value that came before it, so none comes to hold itself.
    const owner = owners[index];
    if (!owner || owner.entries.length > 0) break;
    while (!cursor.isAtEnd && !cursor.skips(";")) {
      owner.entries.push({ name: cursor.counted(), value: readValue() });
    }
    if (owner.className) unmangle(owner.entries, owner.className);
  }
  return root[0]?.value ?? UNSET;
}

/** One cell of `XdbgCode`: a value, or `!` and an error. */
export function decodeAttempt(encoded: Bytes): Attempt {
  return encoded.startsWith("!")
    ? { error: toText(encoded.slice(1)) }
    : { value: decodeValue(encoded) };
}

function omissionNamed(name: string): Omission | undefined {
  return OMISSIONS.find((omission) => omission === name);
}

/** PHP puts a private property's class, or `*`, between two NULs before its name. */
function unmangle(entries: Entry[], className: Bytes): void {
  if (!entries.some(({ name }) => name.startsWith("\0"))) return;
  const plain = entries.map(({ name }) =>
    name.startsWith("\0") ? name.slice(name.lastIndexOf("\0") + 1) : name
  );
  const hasTwins = new Set(plain).size < plain.length;
  for (const [index, { name, value }] of entries.entries()) {
    const own = plain[index] ?? name;
    const owner = hasTwins && name.startsWith("\0") ? name.split("\0")[1] : className;
    const isHidden = owner !== className && owner !== "*" &&
      plain.indexOf(own) !== plain.lastIndexOf(own);
    entries[index] = { name: isHidden ? `${owner}::${own}` : own, value };
  }
}

class TableCursor {
  readonly #text: Bytes;
  #at = 0;

  constructor(text: Bytes) {
    this.#text = text;
  }

  get isAtEnd(): boolean {
    return this.#at >= this.#text.length;
  }

  take(length: number): Bytes {
    return this.#text.slice(this.#at, this.#at += length);
  }

  skips(mark: string): boolean {
    const isThere = this.#text[this.#at] === mark;
    if (isThere) this.#at++;
    return isThere;
  }

  /** The text up to the next colon. */
  field(): string {
    const end = this.#text.indexOf(":", this.#at);
    const field = this.take((end < 0 ? this.#text.length : end) - this.#at);
    this.#at++;
    return field;
  }

  number(): number {
    return Math.max(0, Math.trunc(Number(this.field())) || 0);
  }

  counted(): Bytes {
    return this.take(this.number());
  }
}
