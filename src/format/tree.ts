import { stringLiteral } from "../php/literal.ts";
import { BYTES_PER_PAGE, ENTRIES_PER_PAGE } from "../php/page.ts";
import { childPath } from "../php/path.ts";
import { isCompound, isEmpty, type Value, viewOf } from "../php/value.ts";
import { clip, lines, shrinkToFit } from "./text.ts";
import { headOf, inline, labelled, OMITTED, render, renderEntry, shownOf } from "./value.ts";

const ONE_LINE = 240;

export interface TreeOptions {
  /** What comes before the value, such as `$order = `. */
  readonly label: string;
  readonly page: number;
  readonly budget: number;
  /** How to see a child that is cut. */
  readonly hint: string;
  readonly isRaw?: boolean;
}

export function pageCountOf(read: Value, isRaw = false): number {
  const value = isRaw ? read : viewOf(read);
  // A view gathers its entries from several arrays, which cannot be paged as one.
  if (value !== read && value.kind === "object" && read.kind === "object" && read.viewClass) {
    return 1;
  }
  if (value.kind === "string") return Math.max(1, Math.ceil(value.size / BYTES_PER_PAGE));
  return isCompound(value) ? Math.max(1, Math.ceil(value.size / ENTRIES_PER_PAGE)) : 1;
}

/** One page of a value, with a line for each child if one line will not do. */
export function formatTree(read: Value, { label, page, budget, hint, isRaw }: TreeOptions): string {
  const style = { isRaw };
  const value = isCompound(read) ? shownOf(read, style) : read;
  const isString = value.kind === "string";
  if (!isString && !isCompound(value)) return label + inline(value, 0);
  const perPage = isString ? BYTES_PER_PAGE : ENTRIES_PER_PAGE;
  const pages = pageCountOf(value, isRaw);
  const from = (page - 1) * perPage;
  const to = from + (isString ? value.bytes.length : value.entries.length);
  const isWhole = to >= Math.min(value.size, from + perPage);
  const unit = isString ? "bytes" : "entries";
  const next = page < pages && isWhole ? `; next: page ${page + 1}` : "";
  const position = (from > 0 || to < value.size) &&
    (to > from
      ? `(${unit} ${from + 1}–${to} of ${value.size}, page ${page} of ${pages}${next})`
      : `(its ${value.size} ${unit} were not captured)`);
  if (isString) {
    const literal = stringLiteral(value.bytes);
    const quote = literal[0];
    return lines(
      `${label}${quote}${from > 0 ? "…" : ""}${literal.slice(1, -1)}${
        to < value.size ? "…" : ""
      }${quote}`,
      position,
    );
  }
  const short = render(value, ONE_LINE, style);
  const isSummary = value.className === "Closure" && value.size > 0;
  if (page === 1 && ((!short.isCut && !isSummary) || value.isRecursion)) return label + short.text;
  return shrinkToFit((scale) => {
    const share = Math.max(60 * scale, budget * scale / Math.max(1, value.entries.length));
    const children = value.entries.filter((entry) => !entry.isQuiet || !isEmpty(entry.value)).map((
      entry,
    ) =>
      labelled(
        `  ${clip(childPath("", value, entry.name), 400 * scale)} = `,
        renderEntry(entry, Math.min(share, budget / 2), style),
      )
    );
    const head = [
      headOf(value, style),
      value.kind === "array" && `array(${value.size})`,
      value.omission && `(${OMITTED[value.omission]})`,
    ].filter(
      Boolean,
    ).join(" ");
    return lines(
      label + head,
      children.map(({ text }) => text),
      position,
      children.some(({ isCut }) => isCut) && `(cut values: ${hint})`,
    );
  });
}
