import { clip, lines, plural } from "../text.ts";
import { formatForm, formsIn, isHiddenField } from "./forms.ts";
import { BLOCK_SEPARATOR, type HtmlElement, parseHtml, textBlocks } from "./html.ts";

/** Finds a text in a stream, in any letter case. */

const AROUND = 60;
/** A line that is no longer than this is shown whole. */
const WHOLE_LINE = 300;
/** A match is shown to the end of its word, which may be a token or a URL, within this length. */
const LONGEST_WORD = 400;
const MAX_MATCHES = 2000;

type MatchRange = readonly [from: number, to: number];

function matchesOf(content: string, wanted: string): MatchRange[] {
  // A page wraps its lines and writes no-break spaces wherever it likes.
  const pattern = wanted.trim().split(/\s+/).map(RegExp.escape).join("\\s+");
  return content.matchAll(new RegExp(pattern, "giu")).take(MAX_MATCHES).map((match): MatchRange => [
    match.index,
    match.index + match[0].length,
  ]).toArray();
}

function widen(content: string, [from, to]: MatchRange): MatchRange {
  const before = content.slice(Math.max(0, from - WHOLE_LINE), from);
  const after = content.slice(to, to + AROUND + LONGEST_WORD);
  const left = before.length - before.lastIndexOf("\n") - 1;
  const right = `${after}\n`.indexOf("\n");
  if (left + right < WHOLE_LINE) return [from - left, to + right];
  const word = after.slice(AROUND).search(/[\s"'<>,]|$/);
  return [from - Math.min(left, AROUND), to + Math.min(right, AROUND + word)];
}

/** A row for each match with a little around it. Matches that are close share a row. */
function excerpts(content: string, matches: readonly MatchRange[], isNumbered: boolean): string[] {
  const spans: MatchRange[] = [];
  for (const match of matches) {
    const [from, to] = widen(content, match);
    const last = spans.at(-1);
    if (last && match[1] <= last[1]) continue;
    if (last && from < last[1] && to - last[0] < 2 * WHOLE_LINE) {
      spans[spans.length - 1] = [last[0], to];
    } else spans.push([from, to]);
  }
  let [line, lineEnd] = [1, content.indexOf("\n")];
  return spans.map(([from, to]) => {
    for (; lineEnd >= 0 && lineEnd < from; lineEnd = content.indexOf("\n", lineEnd + 1)) line++;
    const cut = (next: string | undefined): string =>
      next === undefined || next === "\n" ? "" : "…";
    const text = content.slice(from, to).toWellFormed().replace(/\s*\n\s*/g, " ").trim();
    return `${isNumbered ? `${line}: ` : ""}${cut(content[from - 1])}${text}${cut(content[to])}`;
  });
}

function report(count: number, where: string, rows: readonly string[]): string {
  const amount = count === 1 ? "1 match" : `${count} matches`;
  return lines(`${count < MAX_MATCHES ? "" : "The first "}${amount} in ${where}:`, rows);
}

/** A match in a form's own tag or in one of its hidden fields gives that form, ready to submit. */
function findInPage(html: string, matches: readonly MatchRange[]): string[] {
  const forms = /<form\b/i.test(html) ? formsIn(parseHtml(html)) : [];
  const tagOf = ({ startIndex, endIndex, children }: HtmlElement): MatchRange => [
    startIndex ?? 0,
    children[0]?.startIndex ?? (endIndex ?? 0) + 1,
  ];
  const rest = new Set(matches);
  const found = forms.filter(({ form, controls }) => {
    const tags = [form, ...controls.filter(isHiddenField)].map(tagOf);
    const inside = matches.filter(([at]) => tags.some(([from, to]) => from <= at && at < to));
    for (const match of inside) rest.delete(match);
    return inside.length > 0;
  });
  return [...new Set(found.map(formatForm)), ...excerpts(html, [...rest], true)];
}

/** As `json_encode` writes the text by default. */
function jsonSpelling(text: string): string {
  return JSON.stringify(text).slice(1, -1).replaceAll("/", "\\/").replace(
    /[^\0-\x7f]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** For a list, such as the queries: a row is of use only with its end, which names its place. */
export function findRows(content: string, wanted: string, name: string): string {
  const rows = content.split("\n").filter((row) => matchesOf(row, wanted).length > 0);
  return rows.length > 0
    ? lines(`${plural(rows.length, "row")} of ${name}:`, rows)
    : notFound(content, wanted, name);
}

function notFound(content: string, wanted: string, name: string): string {
  return `"${clip(wanted, 100)}" is not in ${name} (${plural(content.length, "character")}).`;
}

/** `name` is the stream's. A page is also searched as it reads, without its tags and entities. */
export function findIn(
  content: string,
  wanted: string,
  { name, isPage }: { name: string; isPage: boolean },
): string {
  for (const spelling of new Set([wanted, jsonSpelling(wanted)])) {
    const matches = matchesOf(content, spelling);
    if (matches.length === 0) continue;
    const rows = isPage ? findInPage(content, matches) : excerpts(content, matches, true);
    return report(matches.length, name, rows);
  }
  const blocks = isPage ? textBlocks(parseHtml(content)) : [];
  for (const visible of [blocks.join(BLOCK_SEPARATOR), blocks.join(" ")]) {
    const matches = matchesOf(visible, wanted);
    if (matches.length === 0) continue;
    return report(matches.length, "the page's visible text", excerpts(visible, matches, false));
  }
  return notFound(content, wanted, name);
}
