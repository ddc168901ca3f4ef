import { type Bytes, toBytes, toText } from "../bytes.ts";
import { Failure } from "../failure.ts";
import { keyLiteral, parseStringLiteral, stringLiteral } from "./literal.ts";
import {
  type Compound,
  entriesIn,
  type Entry,
  entryNamed,
  isCompound,
  type Value,
  viewOf,
} from "./value.ts";

/** A way to a value that needs none of the application's code: `$order->lines[2]["sku"]`. */
export interface Path {
  /** A variable, `Class::$static` or a constant. */
  readonly root: Bytes;
  /** Names of entries, or a variable whose value is the name. */
  readonly keys: readonly (Bytes | { readonly variable: Bytes })[];
}

const NAME = String.raw`[A-Za-z_\u0080-\u{10ffff}][\w\u0080-\u{10ffff}]*`;
const QUALIFIED = String.raw`\\?${NAME}(?:\\${NAME})*`;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const ROOT = new RegExp(
  String.raw`^(?:\$${NAME}|\$\{(${QUOTED})\}|${QUALIFIED}(?:::\$?${NAME})?)`,
  "su",
);
const KEY = new RegExp(
  String
    .raw`\[\s*(-?\d+|${QUOTED}|\$${NAME})\s*\]|\??->(?:(${NAME})|\{(\d+|${QUOTED})\})|(::\$${NAME})`,
  "suy",
);
const IDENTIFIER = new RegExp(`^${NAME}$`, "u");

export function tryParsePath(text: string): Path | undefined {
  const trimmed = text.trim();
  const [root, quotedName] = ROOT.exec(trimmed) ?? [];
  if (root === undefined) return undefined;
  const keys: Path["keys"][number][] = [];
  for (KEY.lastIndex = root.length; KEY.lastIndex < trimmed.length;) {
    const key = KEY.exec(trimmed)?.slice(1).find((group) => group !== undefined);
    if (key === undefined) return undefined;
    if (key.startsWith("$")) keys.push({ variable: toBytes(key) });
    else keys.push(/^["']/.test(key) ? parseStringLiteral(key) : toBytes(key));
  }
  if (quotedName) return { root: variableNamed(parseStringLiteral(quotedName)), keys };
  return { root: toBytes(root.replace(/^\\/, "")), keys };
}

export function parsePath(text: string): Path {
  const path = tryParsePath(text);
  if (path) return path;
  throw new Failure(
    `Cannot read ${
      text.slice(0, 200)
    }: it is not a variable path such as $order->lines[0]["sku"]. ` +
      "Expressions go to eval.",
  );
}

/** A name in another encoding than UTF-8 is none: it could not be shown and given back. */
export function isIdentifier(name: Bytes): boolean {
  if (/^[A-Za-z_]\w*$/.test(name)) return true;
  const text = toText(name);
  return IDENTIFIER.test(text) && toBytes(text) === name;
}

/** A variable as PHP code and `parsePath` name it: `$total`, or else `${"gr\xF6\xDFe"}`. */
export function variableNamed(name: Bytes): Bytes {
  return isIdentifier(name) ? `$${name}` : toBytes(`\${${stringLiteral(name)}}`);
}

/** The reverse of `variableNamed`. */
export function nameOfVariable(variable: Bytes): Bytes {
  return variable.startsWith("${")
    ? parseStringLiteral(toText(variable.slice(2, -1)))
    : variable.slice(1);
}

/** The path of one of `parent`'s entries, as `parsePath` accepts it back. */
export function childPath(parentPath: string, parent: Compound, name: Bytes): string {
  if (parent.kind === "array") return `${parentPath}[${keyLiteral(name)}]`;
  if (name.startsWith("::$") && isIdentifier(name.slice(3))) return parentPath + toText(name);
  return `${parentPath}->${isIdentifier(name) ? toText(name) : `{${stringLiteral(name)}}`}`;
}

/** The entry name that a value stands for when it is used as a key. */
export function keyOf(value: Value | undefined): Bytes | undefined {
  if (value?.kind === "string") return value.bytes;
  return value?.kind === "scalar" && /^-?\d+$/.test(value.text) ? value.text : undefined;
}

export type Lookup = Value | "not found" | "not captured";

/** Follows `keys` through a value that was read earlier. */
export function descend(from: Value, keys: readonly Bytes[], isRaw = false): Lookup {
  const [key, ...rest] = keys;
  if (key === undefined) return from.kind === "unset" ? "not found" : from;
  if (!isCompound(from)) return "not found";
  const storage = from.kind === "object" ? storageOf(from) : undefined;
  let isUnsure = false;
  for (const holder of [isRaw ? undefined : from.view, from, storage]) {
    const entry = holder && entryNamed([...holder.entries, ...holder.tail ?? []], key);
    const found = entry && descend(entry.value, rest, isRaw);
    if (found && found !== "not found") return found;
    isUnsure ||= holder !== undefined && !entry && isPartial(holder);
  }
  return isUnsure ? "not captured" : "not found";
}

/** Looks a path up among a snapshot's variables. */
export function lookUp(variables: readonly Entry[], { root, keys }: Path, isRaw = false): Lookup {
  const names = keys.map((key) =>
    typeof key === "string" ? key : keyOf(entryNamed(variables, key.variable)?.value)
  );
  const start = entryNamed(variables, root) ?? entryNamed(variables, `$${root}`) ??
    ownStatic(variables, root);
  if (!start) return /^\$(_[A-Z]+|GLOBALS)$|^[^$]/.test(root) ? "not captured" : "not found";
  return names.every((name) => name !== undefined)
    ? descend(start.value, names, isRaw)
    : "not found";
}

/** A snapshot has its own class's static members: beside the variables, or else within `$this`. */
function ownStatic(variables: readonly Entry[], root: Bytes): Entry | undefined {
  const [owner = "", member] = root.split("::");
  const self = entryNamed(variables, "$this")?.value;
  const className = self?.kind === "object" ? toBytes(self.className) : "";
  const isOwn = ["self", "static", className, className.split("\\").at(-1)].includes(owner);
  if (!member || !isOwn) return undefined;
  return entryNamed(variables, `static::${member}`) ?? entryNamed(entriesIn(self), `::${member}`);
}

export function isPartial({ entries, size }: Compound): boolean {
  return entries.length < size;
}

/** The omissions of an object that holds more than was read. */
const UNREAD: ReadonlySet<unknown> = new Set(["simpleXml", "tooLarge", "computed"]);

/** At any depth. */
export function isPartlyRead(value: Value): boolean {
  if (value.kind === "string") return value.bytes.length < value.size;
  const shown = viewOf(value);
  return isCompound(shown) &&
    (isPartial(shown) || UNREAD.has(shown.omission) ||
      shown.entries.some((entry) => isPartlyRead(entry.value)));
}

/** The items of an ArrayObject or a list of the SPL, which PHP code reaches with `[key]`. */
function storageOf({ entries }: Compound): Compound | undefined {
  const storage = (entryNamed(entries, "storage") ?? entryNamed(entries, "dllist"))?.value;
  return storage?.kind === "array" ? storage : undefined;
}
