import { type Bytes, toText } from "../bytes.ts";
import { keyLiteral, stringLiteral } from "../php/literal.ts";
import { isIdentifier, isPartial } from "../php/path.ts";
import {
  type Attempt,
  type Compound,
  entriesIn,
  type Entry,
  entryNamed,
  isCompound,
  isEmpty,
  isStatic,
  type Omission,
  type Value,
} from "../php/value.ts";
import { clip } from "./text.ts";

export const SHORTEST_STRING = 24;
const LONGEST_KEY = 60;
const LONGEST_NESTED_CLASS = 32;

/** What stands for the part of an object that cannot be read without harm. */
export const OMITTED: Readonly<Record<Omission, string>> = {
  lazy: "lazy, not loaded",
  simpleXml: "unread, as that would rewind it: property_get reads a copy",
  tooLarge: "items too many to copy: use eval",
  computed: "others by name",
  unready: "not constructed",
  hooked: "get hooks not run",
};

export interface Style {
  /** Source text. The properties that it names are shown first. */
  readonly context?: string;
  readonly isNested?: boolean;
  /** Objects show their raw properties and static members, and no views. */
  readonly isRaw?: boolean;
}

/** Text that stands for a value, and whether it leaves some of the value out. */
export interface Rendered {
  readonly text: string;
  readonly isCut: boolean;
}

/** A value on one line, as PHP would write it, in about `budget` characters. Every cut shows. */
export function render(value: Value, budget: number, style: Style = {}): Rendered {
  if (value.kind === "scalar") return whole(value.text);
  if (value.kind === "unset") return whole("(unset)");
  if (value.kind === "string") return renderString(value, budget);
  if (value.isRecursion) return whole("*RECURSION*");
  const shown = shownOf(value, style);
  if (shown.kind === "object") return renderObject(shown, budget, style);
  const name = shown.className && `${headOf(shown, style)} `;
  if (shown.state && shown.size === 0) return whole(name.trimEnd());
  const items = renderArray(shown, budget - name.length, { ...style, isNested: true });
  return labelled(name, items);
}

/** An object's view, with the raw properties that the source names. Static members need that too. */
export function shownOf(value: Compound, style: Style): Compound {
  if (style.isRaw || value.kind === "array") return value;
  const { view } = value;
  if (view?.kind === "array") return view;
  const unasked = value.entries.filter((entry) => isStatic(entry) && !isInUse(entry, style));
  if (!view && unasked.length === 0) return value;
  const extra = view
    ? value.entries.filter((entry) =>
      isInUse(entry, style) && !entryNamed(view.entries, entry.name) &&
      !view.sources?.includes(entry.name)
    )
    : [];
  const { entries, size } = view ?? value;
  const kept = entries.filter((entry) => !isStatic(entry) || isInUse(entry, style));
  return {
    ...view ?? value,
    entries: [...kept, ...extra],
    size: size - entries.length + kept.length + extra.length,
  };
}

function isInUse(entry: Entry, { context }: Style): boolean {
  if (!context) return false;
  const use = isStatic(entry) ? toText(entry.name) : `->${toText(entry.name)}`;
  for (let at = context.indexOf(use); at >= 0; at = context.indexOf(use, at + 1)) {
    if (!/\w/.test(context[at + use.length] ?? "")) return true;
  }
  return false;
}

/** The class, and what is said of the object. */
export function headOf({ className, state }: Compound, style: Style): string {
  const name = style.isNested && className.length > LONGEST_NESTED_CLASS
    ? className.replace(/.*\\/, "…\\")
    : className;
  return state ? `${name} (${state})` : name;
}

/** An entry's value, with what it was when it was loaded or saved. */
export function renderEntry(entry: Entry, budget: number, style: Style): Rendered {
  const { value, original } = entry;
  const { text, isCut } = render(value, budget, style);
  const was = original && original.kind !== "unset" ? `, was ${inline(original, budget / 2)}` : "";
  return { text: text + castNote(entry) + (original ? ` (dirty${was})` : ""), isCut };
}

export function castNote({ castTo }: Entry): string {
  return castTo ? ` (before its cast ${castTo})` : "";
}

export function inline(value: Value, budget: number, style: Style = {}): string {
  return render(value, budget, style).text;
}

export function labelled(label: string, { text, isCut }: Rendered): Rendered {
  return { text: label + text, isCut };
}

function whole(text: string): Rendered {
  return { text, isCut: false };
}

function joined(parts: readonly Rendered[]): string {
  return parts.map(({ text }) => text).join(", ");
}

export function inlineAttempt(attempt: Attempt, budget: number): string {
  return "value" in attempt ? inline(attempt.value, budget) : `(${clip(attempt.error, 120)})`;
}

/** A cut must not look like a broken character. */
export function wholeCharacters(bytes: Bytes, isCut: boolean): Bytes {
  return isCut
    ? bytes.replace(/([\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})$/, "")
    : bytes;
}

function renderString(
  { bytes, size, isSizeUnknown }: { bytes: Bytes; size: number; isSizeUnknown?: boolean },
  budget: number,
): Rendered {
  const room = Math.max(SHORTEST_STRING, Math.floor(budget));
  // Saying that a few bytes are missing would take more room than they do.
  if (bytes.length === size && size <= room + 16) {
    const literal = stringLiteral(bytes);
    if (literal.length <= room + 24) return whole(literal);
  }
  let end = Math.min(room, bytes.length);
  while (end > 8 && stringLiteral(bytes.slice(0, end)).length > room + 8) {
    end = Math.floor(end * 0.7);
  }
  const literal = stringLiteral(wholeCharacters(bytes.slice(0, end), end < size));
  const length = isSizeUnknown ? `${bytes.length}+` : size;
  return { text: `${literal.slice(0, -1)}…${literal[0]} (${length} bytes)`, isCut: true };
}

export function inlineKey(key: Bytes): string {
  return key.length > LONGEST_KEY
    ? renderString({ bytes: key, size: key.length }, LONGEST_KEY).text
    : keyLiteral(key);
}

/** A few items in some detail say more than many that are each closed. */
function renderArray(
  { size, entries, isSizeUnknown }: Compound,
  budget: number,
  style: Style,
): Rendered {
  if (size === 0) return whole("[]");
  const isList = entries.every(({ name }, index) => name === String(index));
  const parts: Rendered[] = [];
  let left = budget - 2;
  for (const [index, { name, value }] of entries.entries()) {
    const key = isList ? "" : `${inlineKey(name)} => `;
    const share = (left - key.length) / Math.min(entries.length - index, isList ? 2 : 3);
    const room = Math.max(share, isCompound(value) ? Math.min(left - key.length, 60) : 0);
    const part = labelled(key, render(value, room, style));
    const isLast = index === size - 1;
    const isClosedAgain = size > 3 && part.isCut && part.text === parts.at(-1)?.text;
    if (isClosedAgain || part.text.length > left + (isLast && index > 0 ? 12 : 0)) break;
    parts.push(part);
    left -= part.text.length + 2;
  }
  if (parts.length === size) {
    return {
      text: `[${joined(parts)}]`,
      isCut: parts.some(({ isCut }) => isCut),
    };
  }
  const count = !isSizeUnknown ? size : entries.length > 0 ? `${entries.length}+` : "…";
  return {
    text: `array(${count})${parts.length === 0 ? "" : ` [${joined(parts)}, …]`}`,
    isCut: true,
  };
}

function renderObject(object: Compound, budget: number, style: Style): Rendered {
  const entries = object.entries.filter((entry) =>
    !entry.isQuiet || !isEmpty(entry.value) || isInUse(entry, style)
  );
  const size = object.size - object.entries.length + entries.length;
  const name = headOf(object, style);
  const omitted = object.omission && OMITTED[object.omission];
  if (omitted && size === 0) return whole(`${name} {${omitted}}`);
  const summary = builtinSummary(object);
  if (summary) {
    return { text: `${name}(${summary.text})${placeOfClosure(object)}`, isCut: summary.isCut };
  }
  if (size === 0) return whole(`${name} {}`);
  const nested = { ...style, isNested: true };
  const property = (entry: Entry, room: number): Rendered =>
    labelled(`${propertyName(entry.name)}: `, renderEntry(entry, room, nested));
  const isException = ["message", "file", "line", "trace"].every((part) =>
    entryNamed(entries, part)
  );
  const ranked = entries.filter((entry) =>
    (!isException || !isBookkeeping(entry)) && (!entry.isQuiet || isInUse(entry, style))
  ).sort((a, b) => rankOf(a, style) - rankOf(b, style));
  const shown = new Map<Entry, Rendered>();
  let left = budget - name.length - 3;
  for (const entry of ranked) {
    const part = property(entry, rankOf(entry, style) === 0 ? left / 2 : 0);
    if (part.text.length > left) break;
    shown.set(entry, part);
    left -= part.text.length + 2;
  }
  // What room is left goes to opening the properties that were cut.
  const closed = [...shown].filter(([, part]) => part.isCut && shown.size === ranked.length);
  for (const [index, [entry, { text }]] of closed.entries()) {
    const share = rankOf(entry, style) === 0
      ? left * 0.7
      : left / Math.min(closed.length - index, 2);
    const opened = property(entry, text.length - `${propertyName(entry.name)}: `.length + share);
    if (opened.text.length - text.length > left) continue;
    shown.set(entry, opened);
    left -= opened.text.length - text.length;
  }
  const parts = entries.flatMap((entry) => shown.get(entry) ?? []);
  const rest = parts.length === 0 || object.isSizeUnknown ? "…" : `…${size - parts.length} more`;
  if (parts.length < size) parts.push({ text: rest, isCut: true });
  if (omitted) parts.push(whole(omitted));
  return { text: `${name} {${joined(parts)}}`, isCut: parts.some(({ isCut }) => isCut) };
}

/** When not all properties fit: those in use or dirty, then plain data, then the rest, and empty ones last. */
function rankOf(entry: Entry, style: Style): number {
  if (entry.original || isInUse(entry, style)) return 0;
  if (isStatic(entry)) return 4;
  if (isEmpty(entry.value)) return 3;
  return isCompound(entry.value) ? 2 : 1;
}

/** The properties of an exception that seldom tell anything. */
function isBookkeeping({ name, value }: Entry): boolean {
  const isEmpty = value.kind === "scalar" && /^(0|null)$/.test(value.text);
  return /^(string|file|line|trace|xdebug_message)$/.test(name) ||
    (isEmpty && /^(code|previous)$/.test(name));
}

function propertyName(name: Bytes): string {
  if (name.startsWith("::$")) return `static ${toText(name.slice(2))}`;
  return isIdentifier(name) ? toText(name) : inlineKey(name);
}

function placeOfClosure({ className, entries }: Compound): string {
  const [file, line] = ["file", "line"].map((name) => entryNamed(entries, name)?.value);
  return className === "Closure" && file?.kind === "string" && line?.kind === "scalar"
    ? ` at ${clip(toText(file.bytes), 200)}:${line.text}`
    : "";
}

function builtinSummary({ className, entries, size }: Compound): Rendered | undefined {
  if (className === "Closure") {
    const parameters = entryNamed(entries, "parameter")?.value;
    const names = entriesIn(parameters).map(({ name }) => toText(name));
    const isCut = parameters && isCompound(parameters)
      ? isPartial(parameters)
      : entries.length < size;
    return { text: [...names, ...isCut ? ["…"] : []].join(", "), isCut };
  }
  const [date, zone] = ["date", "timezone"].map((name) => entryNamed(entries, name)?.value);
  if (zone?.kind !== "string" || !entryNamed(entries, "timezone_type")) return undefined;
  if (date?.kind !== "string") return size === 2 ? whole(zone.bytes) : undefined;
  return whole(`${date.bytes.replace(/\.0{6}$/, "")} ${zone.bytes}`);
}
