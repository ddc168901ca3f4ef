import { DomHandler, DomUtils, Parser } from "htmlparser2";
import { squeeze } from "../text.ts";

/** Reads an HTML page as its visitor would see it. */

export type HtmlNode = DomHandler["root"]["children"][number];
export type HtmlElement = ReturnType<typeof DomUtils.findAll>[number];

/** Browsers stop nesting here too. Deeper pages cost the parser quadratic time. */
const MAX_NESTING = 512;
const CHUNK = 2048;

const UNSEEN = new Set(["script", "style", "svg", "template", "title", "noscript", "datalist"]);
const HIDING_CLASSES = ["hidden", "hide", "d-none", "is-hidden"];
/** Tailwind's and Bootstrap's way to show on a large screen what is hidden on a small one. */
const SHOWN_WHEN_WIDE = /\b(d-)?(sm|md|lg|\w?xl)[:-](block|flex|grid|inline|table)/;
const INLINE = new Set(
  "a abbr b bdi bdo cite code del dfn em font i ins kbd mark q s samp small span strong sub sup time u var wbr"
    .split(" "),
);
/** Stands between blocks of text, which would otherwise read as one sentence. */
export const BLOCK_SEPARATOR = " | ";

class DepthTrackingHandler extends DomHandler {
  get isTooDeep(): boolean {
    return this.tagStack.length > MAX_NESTING;
  }
}

/** The page's nodes, each with its place in `html`. It ends where the page nests too deeply. */
export function parseHtml(html: string): HtmlNode[] {
  const handler = new DepthTrackingHandler(undefined, {
    withStartIndices: true,
    withEndIndices: true,
  });
  const parser = new Parser(handler);
  for (let from = 0; from < html.length && !handler.isTooDeep; from += CHUNK) {
    parser.write(html.slice(from, from + CHUNK));
  }
  parser.end();
  return handler.root.children;
}

/** PHP calls every response HTML unless told otherwise, so the text has to look like it too. */
export function isHtml(text: string, contentType: string): boolean {
  if (!/html|^$/i.test(contentType)) return false;
  return /^\s*<[a-z!]/i.test(text) ||
    (!/^\s*[{["]/.test(text) &&
      /<(!doctype html|html|body|pre class=sf-dump)\b/i.test(text.slice(0, 50_000)));
}

export function elementsIn(
  nodes: HtmlNode[],
  isWanted: (element: HtmlElement) => boolean,
): HtmlElement[] {
  return DomUtils.findAll(isWanted, nodes);
}

/** Those that are wanted and can be seen, without looking inside them. */
export function outermost(
  nodes: readonly HtmlNode[],
  isWanted: (element: HtmlElement) => boolean,
): HtmlElement[] {
  return nodes.flatMap((node) => {
    if (!("attribs" in node) || isUnseen(node)) return [];
    return isWanted(node) ? [node] : outermost(node.children, isWanted);
  });
}

export function hasClass({ attribs }: HtmlElement, names: readonly string[]): boolean {
  return attribs.class?.split(/\s+/).some((name) => names.includes(name)) ?? false;
}

export function titleOf(nodes: HtmlNode[]): string {
  const title = DomUtils.findOne(({ name }) => name === "title" || name === "body", nodes);
  return title?.name === "title" ? squeeze(DomUtils.textContent(title)) : "";
}

function isUnseen(element: HtmlElement): boolean {
  const { name, attribs } = element;
  return UNSEEN.has(name) || "hidden" in attribs || name === "dialog" && !("open" in attribs) ||
    /display:\s*none|visibility:\s*hidden/.test(attribs.style ?? "") ||
    (hasClass(element, HIDING_CLASSES) && !SHOWN_WHEN_WIDE.test(attribs.class ?? ""));
}

/** The visible text, block by block, without the elements that `skips`. */
export function textBlocks(
  nodes: readonly HtmlNode[],
  skips: (element: HtmlElement) => boolean = () => false,
): string[] {
  const blocks: string[] = [];
  let current = "";
  const endBlock = (): void => {
    blocks.push(squeeze(current));
    current = "";
  };
  const visit = (node: HtmlNode): void => {
    if (node.type === "text") current += node.data;
    if (!("attribs" in node) || isUnseen(node) || skips(node)) return;
    const isBlock = !INLINE.has(node.name);
    if (isBlock) endBlock();
    // A list of choices shows only the chosen one.
    const options = node.name === "select" && outermost([node], ({ name }) => name === "option");
    const shown = options
      ? [options.find(({ attribs }) => "selected" in attribs) ?? options[0] ?? []].flat()
      : node.children;
    const isStruck = node.name === "del" || node.name === "s";
    // Unmarked, `<del>19</del>9` and `10<sup>2</sup>` would read as one number.
    const isRaised = node.name === "sup" && /^\d/.test(DomUtils.textContent(node)) &&
      /\d/.test(current.at(-1) ?? "");
    current += isStruck ? " ~~" : isRaised ? "^" : "";
    shown.forEach(visit);
    if (isStruck) current += "~~ ";
    // Without an empty cell, the next ones would read as of other columns.
    if (node.name === "td" && shown.every((each) => each.type === "text") && !current.trim()) {
      current = "(empty)";
    }
    if (isBlock) endBlock();
  };
  nodes.forEach(visit);
  endBlock();
  return blocks.filter(Boolean);
}
