import { Buffer } from "node:buffer";
import { hint } from "../../audience.ts";
import type { StreamExcerpt } from "../../debugger/api.ts";
import { formatExcerpt } from "../excerpt.ts";
import { clip, lines } from "../text.ts";
import { BLOCK_SEPARATOR, isHtml, parseHtml, textBlocks } from "./html.ts";
import { withoutTraces } from "./json-error.ts";
import { jsonShape } from "./json-shape.ts";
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
  const short = status >= 400 ? withoutTraces(text) : undefined;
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
  const [before = [], after = []] = [earlierHtml, html].map((each) => textBlocks(parseHtml(each)));
  const onlyIn = (these: readonly string[], those: readonly string[]): string[] => {
    const known = new Set(those);
    return these.filter((block) => !known.has(block));
  };
  const [gone, added] = [onlyIn(before, after), onlyIn(after, before)];
  if (gone.length + added.length === 0) {
    const isSame = before.join("\n") === after.join("\n");
    return `since the last run: ${
      isSame
        ? "the same visible text, in other markup"
        : "the same texts, in another order or number"
    }`;
  }
  const [old = "", now = ""] = [gone, added].map((blocks) => blocks.join(BLOCK_SEPARATOR));
  return `since the last run: ${quoteChange(old, now, CHANGE_BUDGET)}`;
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
