import { type Bytes, toText } from "../../bytes.ts";
import { type Compound, type Entry, entryNamed, UNSET, type Value } from "../../php/value.ts";
import { VALUE_LIMITS } from "../trace-settings.ts";

const ESCAPED: Readonly<Record<string, string>> = {
  "\x07": "a",
  "\b": "b",
  "\t": "t",
  "\n": "n",
  "\v": "v",
  "\f": "f",
  "\r": "r",
  "'": "'",
  "\\": "\\",
};
const UNESCAPED = new Map(Object.entries(ESCAPED).map(([byte, letter]) => [letter, byte]));

const STRING = /'([^'\\]*(?:\\.[^'\\]*)*)'/sy;
const CLASS = /class ([^ ]*) \{ /y;
const ENUM = /enum ([^ :]+::[\w\x80-\xff]+)(?:\((?:-?\d+|'([^'\\]*(?:\\.[^'\\]*)*)')\))?/y;
const RESOURCE = /resource\((\d+)\) of type \(([^)]*)\)/y;
const SCALAR = /NULL|TRUE|FALSE|-?(?:INF|NAN|\d+(?:[.,]\d+)?(?:E[+-]\d+)?)/y;
const INTEGER_KEY = /-?\d+/y;
/** Its name comes after words such as `readonly` and its type. */
const PROPERTY = /(?:public|protected|private)(?: [^ $]+){0,3} \$(?:\{([^ }]*)\})?(.*?) = /sy;
const RECURSION: Value = { kind: "array", className: "", size: 0, entries: [], isRecursion: true };

/** A string's bytes as they stand between the quotes in a trace. */
export function escapeAsTraced(bytes: Bytes): Bytes {
  return bytes.replace(
    /[^ -\xff]|['\\]/g,
    (byte) => `\\${ESCAPED[byte] ?? byte.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
}

function unescaped(body: Bytes): Bytes {
  if (!body.includes("\\")) return body;
  return body.replace(
    /\\([0-7]{3}|.)/gs,
    (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : UNESCAPED.get(code) ?? code,
  );
}

/**
 * A value in the notation of Xdebug's traces. What cannot be read counts as cut. A trace does not
 * say how much it cut, so a cut value has `isSizeUnknown`.
 */
export function parseTracedValue(text: Bytes): Value {
  return new TracedValueParser(text).value() ?? UNSET;
}

/** Since PHP 8.2, Xdebug writes this in place of a `#[SensitiveParameter]` argument. */
export function isWithheld(value: Value | undefined): boolean {
  return value?.kind === "string" && value.bytes === "[Sensitive Parameter]";
}

/** An array, or the one that a collection keeps its items in. */
export function listIn(value: Value | undefined): Compound | undefined {
  const list = value?.kind === "object" ? entryNamed(value.entries, "items")?.value : value;
  return list?.kind === "array" ? list : undefined;
}

/** True when the trace holds only a part of the value. */
export function isCutValue(value: Value): boolean {
  if (value.kind === "scalar" || value.kind === "unset") return false;
  if (value.isSizeUnknown) return true;
  return value.kind !== "string" && value.entries.some((entry) => isCutValue(entry.value));
}

class TracedValueParser {
  readonly #text: Bytes;
  #at = 0;

  constructor(text: Bytes) {
    this.#text = text;
  }

  value(): Value | undefined {
    const quoted = this.#match(STRING)?.[1];
    if (quoted !== undefined) {
      const bytes = unescaped(quoted);
      // Xdebug 3.0 does not mark a string that it cut.
      const isCut = this.#take("...") || bytes.length === VALUE_LIMITS.bytes;
      return isCut
        ? { kind: "string", bytes, size: bytes.length + 1, isSizeUnknown: true }
        : { kind: "string", bytes, size: bytes.length };
    }
    if (this.#take("[")) return this.#array();
    const scalar = this.#match(SCALAR)?.[0];
    if (scalar) {
      // Xdebug 3.0 follows the application's locale.
      const text = /^[TF]|^NU/.test(scalar) ? scalar.toLowerCase() : scalar.replace(",", ".");
      return { kind: "scalar", text };
    }
    const className = this.#match(CLASS)?.[1];
    if (className !== undefined) return this.#object(toText(className));
    const [, enumCase, backing] = this.#match(ENUM) ?? [];
    if (enumCase) {
      return {
        kind: "scalar",
        text: toText(enumCase),
        ...backing && { backing: unescaped(backing) },
      };
    }
    const resource = this.#match(RESOURCE);
    if (resource) return { kind: "scalar", text: `resource(${resource[2]}) #${resource[1]}` };
    if (this.#take("*uninitialized*")) return UNSET;
    return this.#take("...") ? RECURSION : undefined;
  }

  #array(): Compound {
    const entries: Entry[] = [];
    while (!this.#take("]")) {
      this.#take(", ");
      const name = this.#match(INTEGER_KEY)?.[0] ?? this.#match(STRING)?.[1];
      const value = name !== undefined && this.#take(" => ") ? this.value() : undefined;
      if (name === undefined || !value) return this.#cut("array", "", entries, "...]");
      entries.push({ name: unescaped(name), value });
    }
    return { kind: "array", className: "", size: entries.length, entries };
  }

  #object(className: string): Compound {
    const entries: Entry[] = [];
    const owners = new Map<string, string>();
    while (!this.#take(" }")) {
      this.#take("; ");
      const [, owner, name] = this.#match(PROPERTY) ?? [];
      const value = name === undefined ? undefined : this.value();
      if (name === undefined || !value) {
        this.#take("*uninitialized ghost* }");
        return this.#cut("object", className, entries, "... }");
      }
      if (value.kind === "unset") continue;
      // A parent's private property of the same name comes after the class's own, or from PHP 8.1 before it.
      const at = entries.findIndex((entry) => entry.name === name);
      const [earlier, earlierOwner] = [entries[at], owners.get(name)];
      if (earlier && !owner) entries[at] = { ...earlier, name: `${earlierOwner}::${name}` };
      entries.push({ name: earlier && owner ? `${owner}::${name}` : name, value });
      if (owner && !earlier) owners.set(name, owner);
    }
    return { kind: "object", className, size: entries.length, entries };
  }

  #cut(kind: Compound["kind"], className: string, entries: Entry[], closing: string): Compound {
    this.#take(closing);
    return { kind, className, size: entries.length + 1, entries, isSizeUnknown: true };
  }

  #take(expected: string): boolean {
    const isThere = this.#text.startsWith(expected, this.#at);
    if (isThere) this.#at += expected.length;
    return isThere;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }
}

/** The class of an object as a trace spells it, which spares parsing the value. */
export function classInTraced(text: Bytes = ""): string | undefined {
  return /^class (\S+) /.exec(text)?.[1];
}
