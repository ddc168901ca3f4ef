import { clip, firstRows, lines, runsOf } from "../text.ts";
import { textOfDump } from "./dump.ts";
import { formsIn, isEntryField, isPasswordField, nameForm, type PageForm } from "./forms.ts";
import {
  BLOCK_SEPARATOR,
  elementsIn,
  hasClass,
  type HtmlElement,
  type HtmlNode,
  outermost,
  parseHtml,
  textBlocks,
  titleOf,
} from "./html.ts";

/** What is worth reading on an HTML page. */
export interface PageDigest {
  readonly title: string;
  /** The text of each `dump()`, `dd()` or `var_dump()`. */
  readonly dumps: readonly string[];
  /** What PHP printed before the document began, such as a forgotten `echo`. */
  readonly stray: string;
  /** The message of a debug error page or of `wp_die()`, or else the page's own alerts. */
  readonly messages: readonly string[];
  /** The main content, without navigation. It is empty on a debug error page. */
  readonly text: string;
  /** The form that the page is there for. */
  readonly form: PageForm | undefined;
  /** What an Inertia page hands to its script, which draws all of it. */
  readonly data: string;
}

const DUMP_CLASSES = ["sf-dump", "xdebug-var-dump"];
/** Where Symfony, Whoops and WordPress put an error's message. The rest of their page is a trace. */
const ERROR_CLASSES = ["exception-message", "exc-message", "wp-die-message"];
const ALERT_CLASSES = ["alert-danger", "invalid-feedback", "notice-error", "woocommerce-error"];
const NAVIGATION_CLASSES = ["skip-link", "screen-reader-text", "sr-only", "visually-hidden"];
const NAVIGATION_IDS = ["wpadminbar", "screen-meta", "screen-meta-links"];
const DUMPS_SHOWN = 8;
/** With no more main text than this beside it, a form is the point of its page. */
const LITTLE_TEXT = 120;

const isDump = (element: HtmlElement): boolean => hasClass(element, DUMP_CLASSES);

function isAlert(element: HtmlElement): boolean {
  const { role, id } = element.attribs;
  return role === "alert" || id === "login_error" || hasClass(element, ALERT_CLASSES);
}

function isNavigation(element: HtmlElement): boolean {
  const { name, attribs: { role, id } } = element;
  return name === "nav" || role === "navigation" || NAVIGATION_IDS.includes(id ?? "") ||
    hasClass(element, NAVIGATION_CLASSES);
}

function isMain({ name, attribs }: HtmlElement): boolean {
  return name === "main" || attribs.role === "main";
}

function isForm({ name }: HtmlElement): boolean {
  return name === "form";
}

/** What a site repeats around the content of every page. */
function isSurround(element: HtmlElement): boolean {
  const { name, attribs: { role = "" } } = element;
  return isNavigation(element) || /^(header|footer|aside|search)$/.test(name) ||
    /^(banner|contentinfo|complementary|search)$/.test(role) || hasClass(element, ["comment-form"]);
}

/** A form with a password field, or else the largest in main content that has little else. */
function leadingForm(page: HtmlNode[]): PageForm | undefined {
  const visible = outermost(page, isForm);
  if (visible.length === 0) return undefined;
  const forms = formsIn(page).filter(({ form }) => visible.includes(form));
  const mains = outermost(page, isMain);
  const content = mains.length > 0 ? mains : page;
  const endsContent = (element: HtmlElement): boolean => isForm(element) || isSurround(element);
  const inContent = outermost(content, endsContent).filter((element) => !isSurround(element));
  const sizeOf = ({ controls }: PageForm): number => controls.filter(isEntryField).length;
  const own = forms.filter((each) => inContent.includes(each.form) && sizeOf(each) > 0);
  const login = [...own, ...forms].find(({ controls }) => controls.some(isPasswordField));
  if (login || textBlocks(content, endsContent).join(" ").length > LITTLE_TEXT) return login;
  return own.toSorted((a, b) => sizeOf(b) - sizeOf(a))[0];
}

function textOfEach(elements: readonly HtmlNode[]): string[] {
  return elements.map((element) => textBlocks([element]).join(" ")).filter(Boolean);
}

function inertiaDataIn(nodes: HtmlNode[]): string {
  const [holder] = elementsIn(
    nodes,
    ({ name, attribs }) =>
      "data-page" in attribs && (name === "script" || attribs["data-page"].startsWith("{")),
  );
  const [content] = holder?.name === "script" ? holder.children : [];
  return content && "data" in content ? content.data : holder?.attribs["data-page"] ?? "";
}

export function digestPage(html: string): PageDigest {
  const nodes = parseHtml(html);
  const title = titleOf(nodes);
  const start = nodes.findIndex((node) => "name" in node && /^(!doctype|html)$/.test(node.name));
  const [before, page] = [nodes.slice(0, Math.max(0, start)), nodes.slice(Math.max(0, start))];
  const errors = textOfEach(outermost(page, (element) => hasClass(element, ERROR_CLASSES)));
  const skips = (element: HtmlElement): boolean =>
    isDump(element) || isAlert(element) || isNavigation(element);
  const main = textBlocks(outermost(page, isMain), skips);
  const blocks = errors.length > 0 ? [] : main.length > 0 ? main : textBlocks(page, skips);
  const messages = errors.length > 0 ? errors.slice(0, 1) : textOfEach(outermost(page, isAlert));
  return {
    title,
    form: errors.length > 0 ? undefined : leadingForm(page),
    data: inertiaDataIn(nodes),
    // A debug error page dumps the whole request beside its trace.
    dumps: outermost(errors.length > 0 ? before : nodes, isDump).map(textOfDump).filter(Boolean),
    stray: textBlocks(before, isDump).join(" "),
    messages: [...new Set(messages)].filter((message) => !title.includes(message)),
    text: withRepeatsCounted(blocks.filter((block) => block !== title)).join(BLOCK_SEPARATOR),
  };
}

/** A row that stands twice is often the bug, so a run of equal blocks keeps its length. */
function withRepeatsCounted(blocks: readonly string[]): string[] {
  return runsOf(blocks).flatMap((run) => {
    const counted = `${run[0]} (×${run.length})`;
    return counted.length < run.join(BLOCK_SEPARATOR).length ? counted : run;
  });
}

function opening(text: string, length: number): string {
  return clip(text.slice(0, length).toWellFormed(), length) + (text.length > length ? "…" : "");
}

export interface PageLayout {
  /** What comes before and after the title. */
  readonly label: string;
  readonly size: string;
  /** The room for dumps and messages. */
  readonly budget: number;
  /** The room for the page's own text. A page that has nothing else to show gets a little anyway. */
  readonly textBudget: number;
}

export function formatPage(
  { title, dumps, stray, messages, text, form, data }: PageDigest,
  { label, size, budget, textBudget }: PageLayout,
): string {
  const share = budget / Math.min(dumps.length, DUMPS_SHOWN + 1);
  const room = textBudget || (title || messages.length > 0 ? 0 : 120);
  const formLine = room > 0 && form ? nameForm(form) : "";
  // The form takes its room from the text, which is then mostly its labels.
  const textRoom = Math.max(room / 3, room - formLine.length);
  return lines(
    `${label}${title && `: ${clip(title, Math.max(120, budget / 4))}`} (${size})`,
    stray && `before the page: ${clip(stray, budget / 2)}`,
    firstRows(
      dumps.map((dump) => `dump: ${clip(dump, share)}`),
      DUMPS_SHOWN,
      (more) => `(${more} more dumps)`,
    ),
    messages.length > 0 &&
      `message: ${clip(messages.join(BLOCK_SEPARATOR), Math.max(120, budget / 4))}`,
    formLine,
    room > 0 && text && `text: ${opening(text, Math.floor(textRoom))}`,
    room > 0 && data && `data-page: ${opening(data, 2 * room)}`,
  );
}
