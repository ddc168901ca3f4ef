import { Buffer } from "node:buffer";
import { hint } from "../../audience.ts";
import type { StreamExcerpt } from "../../debugger/api.ts";
import { formatExcerpt } from "../excerpt.ts";
import { clip, lines } from "../text.ts";
import { fieldValuesIn } from "./forms.ts";
import {
  BLOCK_SEPARATOR,
  elementsIn,
  type HtmlNode,
  isHtml,
  parseHtml,
  textBlocks,
} from "./html.ts";
import { withoutTraces } from "./json-error.ts";
import { jsonShape, withoutIndentation } from "./json-shape.ts";
import { formatLivewire } from "./livewire.ts";
import { digestPage, formatPage } from "./page.ts";

/** A body up to this size is shown as it is, since a summary would save nothing. */
const SMALL_BODY = 200;
/** JSON up to this length is worth its tokens, since the wrong value may be anywhere in it. */
const SMALL_JSON = 1200;
/** The room for the two ends of JSON that is too long to have come here whole. */
const JSON_ENDS_BUDGET = 480;
const TEXT_BUDGET = 320;
/** With less room than this, as beside a post-mortem, a page is reduced to its title and messages. */
const FULL_PAGE_BUDGET = 500;
const CHANGE_BUDGET = 160;
const JSON_CHANGE_BUDGET = 60;
/** Shortened paths and removed colours make a whole text a little smaller than its stream. */
const CUT_MARGIN = 1000;
/** These types are known by their first bytes. */
const MUST_START_AT_ONCE = /^image\/(?!svg)|pdf|zip|officedocument/;

export interface BodyContext {
  readonly status: number;
  readonly contentType: string;
  readonly budget: number;
}

/** A summary names the type itself, so that the header need not be shown. */
export function isSummarised({ text, total }: StreamExcerpt, contentType: string): boolean {
  return total > 0 && isHtml(text, contentType) &&
    (total > SMALL_BODY || /<(html|body)\b/i.test(text));
}

function sizeOf(bytes: number): string {
  return bytes < 2000 ? `${bytes} bytes` : `${Math.round(bytes / 1000)} KB`;
}

export function formatBody(body: StreamExcerpt, context: BodyContext): string {
  return lines(formatContent(body, context), describeStart(body.text, context.contentType));
}

/** A PHP file that begins with a byte-order mark or a blank line sends that first, where nobody sees it. */
function describeStart(text: string, contentType: string): string | undefined {
  if (text.trim() === "") return undefined;
  const mustStartAtOnce = MUST_START_AT_ONCE.test(contentType) || /^\s*<\?xml\b/.test(text);
  if (text.startsWith("\uFEFF")) {
    const isHarmful = /json/.test(contentType) || MUST_START_AT_ONCE.test(contentType);
    return isHarmful
      ? "(it begins with a byte-order mark, which its reader may refuse)"
      : undefined;
  }
  return mustStartAtOnce && /^\s/.test(text)
    ? "(it begins with white space, which its reader may refuse)"
    : undefined;
}

function formatContent(body: StreamExcerpt, context: BodyContext): string {
  const { status, contentType, budget } = context;
  const { text, total, earlier } = body;
  const isRedirect = status >= 300 && status < 400;
  if (total === 0) return isRedirect ? "" : "(empty body)";
  if (text.trim() === "") return `(empty body, but for ${sizeOf(total)} of white space)`;
  if (total > SMALL_BODY && isBinary(text)) return `(${sizeOf(total)} of binary data)`;
  const page = isSummarised(body, contentType) ? digestPage(text) : undefined;
  // Symfony and Laravel repeat the Location header as a page.
  if (isRedirect && page?.title.startsWith("Redirecting to") && !page.stray && !page.dumps[0]) {
    return "";
  }
  if (earlier?.isSame && total > SMALL_BODY) {
    return `same body as in the last run${page?.title ? `: ${clip(page.title, 120)}` : ""} (${
      sizeOf(total)
    }: ${hint("output", "--show body")})`;
  }
  if (!page) {
    const size = `${sizeOf(total)} of JSON: ${hint("output", "--show body")}`;
    return formatLivewire(text, size, budget) ?? formatText(body, context);
  }
  const summary = formatPage(page, {
    label: status >= 400 && page.dumps.length === 0 ? "error page" : "page",
    size: `${sizeOf(total)} of HTML: ${hint("output", "--show body")}`,
    budget,
    textBudget: budget >= FULL_PAGE_BUDGET ? TEXT_BUDGET : 0,
  });
  const isComparable = earlier && !earlier.isSame && earlier.status === status &&
    budget >= FULL_PAGE_BUDGET;
  const isBlank = !page.text && !page.data && page.messages.length + page.dumps.length === 0;
  const blank = lacksMiddle(body) ? "(no visible text near its start or end)" : "(no visible text)";
  return lines(
    summary,
    isBlank && status < 300 && !/<(input|img)\b/i.test(text) && blank,
    isComparable && describeChange(earlier.text, text),
  );
}

/** Text in another encoding than UTF-8 has some bytes that do not decode, and no control characters. */
function isBinary(text: string): boolean {
  const start = text.slice(0, 2000);
  return start.replace(/[^\P{Cc}\s]/gu, "").length < 0.97 * start.length && !isHtml(text, "");
}

/** A very long body comes here without its middle. */
function lacksMiddle({ text, total }: StreamExcerpt): boolean {
  return total > Buffer.byteLength(text) + CUT_MARGIN;
}

function formatText(body: StreamExcerpt, { status, budget }: BodyContext): string {
  const { text, total, earlier } = body;
  const flat = text.length <= 4 * budget ? withoutIndentation(text) : text;
  const short = (status >= 400 ? withoutTraces(text) : undefined) ??
    (flat !== text && flat.length <= Math.min(budget, SMALL_JSON) ? flat : undefined);
  const shown = short ? { text: short, total: Math.min(total, short.length) } : body;
  const isLongJson = shown.text.length > SMALL_JSON && /^\s*[[{]/.test(text);
  const shape = isLongJson && jsonShape(shown.text, budget);
  if (!shape) {
    const room = isLongJson && lacksMiddle(body) ? Math.min(budget, JSON_ENDS_BUDGET) : budget;
    return formatExcerpt(shown, { name: "body", budget: room, tailShare: 0.2 });
  }
  return lines(
    shape,
    `(${sizeOf(total)} of JSON, shortened: ${hint("output", "--show body")} has the whole)`,
    earlier?.status === status && budget >= FULL_PAGE_BUDGET && earlier.text !== text &&
      `since the last run, first: ${quoteChange(earlier.text, text, JSON_CHANGE_BUDGET)}`,
  );
}

/** A summary shows only a page's start, so the effect of an edit further down would go unseen. */
function describeChange(earlierHtml: string, html: string): string {
  const pages = [earlierHtml, html].map(parseHtml);
  const [before = [], after = []] = pages.map((page) => textBlocks(page));
  const change = quoteDifference(before, after);
  if (change) return `since the last run: ${change}`;
  if (before.join("\n") !== after.join("\n")) {
    return "since the last run: the same texts, in another order or number";
  }
  const [old = [], now = []] = pages.map((page) => [...fieldValuesIn(page), ...targetsIn(page)]);
  const inMarkup = quoteDifference(old, now);
  return `since the last run: the same visible text, ${
    inMarkup ? `but ${inMarkup}` : "in other markup"
  }`;
}

function targetsIn(page: HtmlNode[]): string[] {
  return elementsIn(page, ({ name }) => name === "a" || name === "img")
    .flatMap(({ attribs }) => attribs.href ?? attribs.src ?? []);
}

/** The items that only one of the lists has. */
function quoteDifference(before: readonly string[], after: readonly string[]): string | undefined {
  const onlyIn = (these: readonly string[], those: readonly string[]): string => {
    const known = new Set(those);
    return these.filter((item) => !known.has(item)).join(BLOCK_SEPARATOR);
  };
  const [old, now] = [onlyIn(before, after), onlyIn(after, before)];
  return old || now ? quoteChange(old, now, CHANGE_BUDGET) : undefined;
}

/** Both texts, from a little before where they part. */
function quoteChange(old: string, now: string, length: number): string {
  let alike = 0;
  while (alike < old.length && old[alike] === now[alike]) alike++;
  const from = alike > length / 3 ? alike - 20 : 0;
  const quote = (part: string): string =>
    part ? `"${from > 0 ? "…" : ""}${clip(part.slice(from).toWellFormed(), length)}"` : "nothing";
  return `${quote(old)} → ${quote(now)}`;
}
