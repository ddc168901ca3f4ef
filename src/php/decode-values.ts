import { Buffer } from "node:buffer";
import { type Bytes, toBytes, toText } from "../bytes.ts";
import { floatLiteral } from "./literal.ts";
import {
  type Attempt,
  type Compound,
  type Entry,
  type Omission,
  OMISSIONS,
  textOf,
  UNSET,
  type Value,
} from "./value.ts";

const NULL: Value = { kind: "scalar", text: "null" };
const TRUE: Value = { kind: "scalar", text: "true" };
const FALSE: Value = { kind: "scalar", text: "false" };
const RECURSION: Value = { kind: "array", className: "", size: 1, entries: [], isRecursion: true };

/** What the project knows of a path that PHP gave. */
export type FileNamer = (
  path: string,
  line: number,
) => { readonly shown: string; readonly line: number; readonly isProject: boolean };

type OpenCompound = { -readonly [Key in keyof Compound]: Compound[Key] } & { entries: Entry[] };

/**
 * Reads what `snippets/values.php` writes: a series of tables, `OWNER:` and entries up to a `;`.
 * Arrays and objects are numbered from 1 as they appear, and table 0 holds the value itself.
 * A `|` comes before an array's last entries, or the properties that an object's view does not need.
 */
export function decodeValue(encoded: Bytes, fileNamed?: FileNamer): Value {
  const cursor = new TableCursor(encoded);
  const root: OpenCompound = { kind: "array", className: "", size: 1, entries: [] };
  const owners = [root];
  const vendorClasses = new Set<Bytes>();
  const readObject = (): OpenCompound => {
    const [size, omission, viewClass] = [
      cursor.number(),
      omissionNamed(cursor.field()),
      cursor.field(),
    ];
    const [fullName, file] = [cursor.counted(), cursor.counted()];
    if (file && fileNamed?.(toText(file), 0).isProject === false) vendorClasses.add(fullName);
    // An anonymous class's name goes on after a NUL with the container's path and an id.
    const className = toText(fullName.split("\0", 1)[0] ?? "");
    const object: OpenCompound = { kind: "object", className, size, entries: [] };
    if (omission) object.omission = omission;
    if (viewClass) object.viewClass = viewClass;
    if (vendorClasses.has(fullName)) object.isVendor = true;
    return object;
  };
  const readValue = (): Value => {
    const tag = cursor.take(1);
    if (tag === "s" || tag === "S") {
      const string = { kind: "string", size: cursor.number(), bytes: cursor.counted() } as const;
      const tail = tag === "S" && cursor.counted();
      return tail ? { ...string, tail } : string;
    }
    if (tag === "i") return { kind: "scalar", text: cursor.field() };
    if (tag === "a" || tag === "o") {
      const compound: OpenCompound = tag === "o"
        ? readObject()
        : { kind: "array", className: "", size: cursor.number(), entries: [] };
      owners.push(compound);
      return compound;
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
    const { entries } = owner;
    let bar = Infinity;
    while (!cursor.isAtEnd && !cursor.skips(";")) {
      if (cursor.skips("|")) bar = entries.length;
      entries.push({ name: cursor.counted(), value: readValue() });
    }
    if (owner.kind === "object") unmangle(entries, toBytes(owner.className));
    const last = entries.splice(bar);
    if (owner.kind === "object") {
      entries.push(...last.map((entry) => ({ ...entry, isQuiet: true })));
    } else if (last.length > 0) owner.tail = last;
    if (owner.className === "Closure" && fileNamed) placeClosure(entries, fileNamed);
  }
  return root.entries[0]?.value ?? UNSET;
}

/** Gives a closure's file and line as results name them. */
function placeClosure(entries: Entry[], fileNamed: FileNamer): void {
  const [file, line] = entries.slice(-2);
  const path = file?.name === "file" ? textOf(file.value) : undefined;
  if (path === undefined || line?.value.kind !== "scalar") return;
  const place = fileNamed(path, Number(line.value.text));
  const bytes = toBytes(place.shown);
  entries.splice(-2, 2, { name: "file", value: { kind: "string", bytes, size: bytes.length } }, {
    name: "line",
    value: { kind: "scalar", text: String(place.line) },
  });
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
