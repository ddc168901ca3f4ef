// Any text here may be a secret, so errors give a line's number and nothing of the line.
import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { Failure } from "../failure.ts";
import { type Header, isHeaderValue, isPlainHeader, isToken } from "./header.ts";
import { decodeSavedText } from "./saved-text.ts";

interface Line {
  readonly text: string;
  readonly number: number;
}

type Refuse = (line: number, problem: string) => never;

const REQUEST_LINE = /^[A-Z]+ +(\/|\*|https?:\/\/)\S*( +HTTP\/[\d.]+)?$/i;
const NOT_A_HEADER = 'is not of the form "Name: value". Put each header on one line.';
const NOT_JSON_HEADERS = 'is not a header. Write a JSON object such as {"Name": "value"}.';

/** Headers given inline, each as `Name: value`. */
export function parseHeaderLines(lines: readonly string[]): Header[] {
  return parseLines(contentOf(lines), refuser("the headers"));
}

/** A headers file as people save it: lines, a block copied from a browser, or JSON. */
export function parseHeaderFile(bytes: Uint8Array): Header[] {
  const refuse = refuser("the headers file");
  const all = decodeSavedText(bytes, "the headers file").split(/\r\n?|\n/);
  const lines = contentOf(all);
  if (/^([{[]|\/[/*])/.test(lines[0]?.text ?? "")) {
    return parseJson(all.map((line) => isComment(line.trim()) ? "" : line).join("\n"), refuse);
  }
  if (REQUEST_LINE.test(lines[0]?.text ?? "")) lines.shift();
  return parseLines(joinNamesAndValues(lines) ?? lines, refuse);
}

function refuser(source: string): Refuse {
  return (line, problem) => {
    throw new Failure(`Cannot read ${source}: line ${line} ${problem}`);
  };
}

function contentOf(lines: readonly string[]): Line[] {
  return lines.map((text, index) => ({ text: text.trim(), number: index + 1 }))
    .filter(({ text }) => text !== "" && !isComment(text));
}

function isComment(text: string): boolean {
  return text.startsWith("#");
}

function parseLines(lines: readonly Line[], refuse: Refuse): Header[] {
  return lines.flatMap(({ text, number }) => {
    const colon = text.indexOf(":", 1);
    if (colon < 0 || /^https?:\/\//i.test(text)) refuse(number, NOT_A_HEADER);
    return headerAt(number, [text.slice(0, colon), text.slice(colon + 1)], refuse);
  });
}

function headerAt(line: number, [rawName, rawValue]: Header, refuse: Refuse): Header[] {
  const [name, value] = [rawName.trim(), rawValue.trim()];
  if (isPseudoHeader(name)) return [];
  if (!isToken(name)) refuse(line, 'has a malformed header name. Write "Name: value".');
  if (!isHeaderValue(value)) {
    refuse(line, "holds a line break or another control character in its value. Remove it.");
  }
  return [[name, value]];
}

/** HTTP/2's form of the request line. The call's own URL and method take their place. */
function isPseudoHeader(name: string): boolean {
  return /^:(authority|method|path|scheme|protocol|status)$/i.test(name);
}

/** Chrome copies a name on one line and its value on the next. Nothing if that is in doubt. */
function joinNamesAndValues(lines: readonly Line[]): Line[] | undefined {
  const joined: Line[] = [];
  let hasKnownName = false;
  for (const [index, { text, number }] of lines.entries()) {
    if (index % 2 === 1) continue;
    const name = text.replace(/:$/, "");
    const value = lines[index + 1];
    if (!isToken(name) && !isPseudoHeader(name)) return undefined;
    if (value?.number !== number + 1 || /^[\w-]+:(\s|$)/.test(value.text)) return undefined;
    hasKnownName ||= isPlainHeader(name) || /^(:|x-|authorization$|cookie$)/i.test(name);
    joined.push({ text: `${name}: ${value.text}`, number });
  }
  return hasKnownName ? joined : undefined;
}

function parseJson(text: string, refuse: Refuse): Header[] {
  // The line is counted only for an error: doing so for each header would take quadratic time.
  const refuseAt: Refuse = (offset, problem) =>
    refuse(text.slice(0, offset).split("\n").length, problem);
  const errors: ParseError[] = [];
  try {
    const root = parseTree(text, errors, { allowTrailingComma: true });
    if (root && errors.length === 0) return headersIn(root, text, refuseAt);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    refuse(1, `starts JSON that is nested too deeply and ${NOT_JSON_HEADERS}`);
  }
  return refuseAt(errors[0]?.offset ?? 0, "is not valid JSON. Check its quotes and commas.");
}

/** Takes an object, a list of lines, and the `{name, value}` lists of HAR files and Firefox. */
function headersIn(node: Node, text: string, refuseAt: Refuse): Header[] {
  const header = (name: string, value: Node): Header[] => {
    if (value.type === "array") return (value.children ?? []).flatMap((item) => header(name, item));
    if (value.type === "object" || value.type === "null") refuseAt(value.offset, NOT_JSON_HEADERS);
    // A number is taken as it is written, since a long one would lose digits.
    const written = text.slice(value.offset, value.offset + value.length);
    return headerAt(
      value.offset,
      [name, value.type === "string" ? value.value : written],
      refuseAt,
    );
  };
  if (node.type === "object") {
    return propertiesOf(node).flatMap(([name, value]) =>
      /^(request )?headers( \(.*\))?$/i.test(name) && value.children
        ? headersIn(value, text, refuseAt)
        : header(name, value)
    );
  }
  if (node.type !== "array") return refuseAt(node.offset, NOT_JSON_HEADERS);
  return (node.children ?? []).flatMap((item) => {
    if (item.type === "string") {
      return parseLines([{ text: item.value.trim(), number: item.offset }], refuseAt);
    }
    const { name, value } = item.type === "object" ? Object.fromEntries(propertiesOf(item)) : {};
    if (name?.type !== "string" || !value) return refuseAt(item.offset, NOT_JSON_HEADERS);
    return header(name.value, value);
  });
}

function propertiesOf(object: Node): [string, Node][] {
  return (object.children ?? []).flatMap(({ children: [key, value] = [] }): [string, Node][] =>
    key && value ? [[key.value, value]] : []
  );
}
