import { parse } from "txml/txml";
import { Failure } from "../failure.ts";
import { type Bytes, fromBase64 } from "../bytes.ts";

export const MAX_XML_DEPTH = 64;

export interface Element {
  readonly tagName: string;
  readonly attributes: Readonly<Record<string, Bytes | null | undefined>>;
  readonly children: readonly (Element | Bytes)[];
}

/** txml starts over, for ever, at one of these two HTML elements if it is never closed. */
const BACKSTOP = "</script></style>";

const DECLARATION = '<?xml version="1.0" encoding="iso-8859-1"?>\n';

/** Lenient, because Xdebug sends `&#0;` and raw control bytes. */
export function parseXml(packet: Bytes): Element {
  let root: Element | undefined;
  try {
    // Each halt brings several packets, so the declaration and needless decoding are skipped.
    const nodes = parse(packet + BACKSTOP, {
      pos: packet.startsWith(DECLARATION) ? DECLARATION.length : 0,
      decodeEntities: packet.includes("&"),
      selfClosingTags: [],
    });
    root = elementsOf(nodes).find(({ tagName }) => !tagName.startsWith("?"));
  } catch {
    // Malformed, or nested deeply enough to overflow the stack: both are refused below.
  }
  if (!root) throw new Failure("a packet is not XML");
  if (isDeeperThan(root, MAX_XML_DEPTH)) {
    throw new Failure(`a packet nests deeper than the limit of ${MAX_XML_DEPTH} levels`);
  }
  return root;
}

function isDeeperThan({ children }: Element, levels: number): boolean {
  return levels === 0 ||
    children.some((node) => typeof node !== "string" && isDeeperThan(node, levels - 1));
}

function elementsOf(nodes: readonly (Element | Bytes)[]): Element[] {
  return nodes.filter((node) => typeof node !== "string");
}

export function childrenNamed(parent: Element, tagName: string): Element[] {
  return elementsOf(parent.children).filter((node) => node.tagName === tagName);
}

export function childNamed(parent: Element, tagName: string): Element | undefined {
  return parent.children.find((node): node is Element =>
    typeof node !== "string" && node.tagName === tagName
  );
}

export function contentOf(element: Element | undefined): Bytes {
  const content = element?.children.filter((node) => typeof node === "string").join("") ?? "";
  return element?.attributes.encoding === "base64" ? fromBase64(content) : content;
}
