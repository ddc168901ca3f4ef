import type { Bytes } from "../bytes.ts";
import { type Element, parseXml } from "./xml.ts";

const WORTH_KEEPING = 2000;
const MAX_KEPT_BYTES = 2 * 1024 * 1024;
const END = "</response>";
/** Only a variable's own name is its full name. Values are base64, so none can look like this. */
const BEFORE_VARIABLE = /(?=<property name="(\$\w+)" fullname="\1" )/g;

/** From one step to the next most variables do not change, so each large one is parsed only once. */
export class PacketParser {
  readonly #kept = new Map<Bytes, Element["children"]>();
  #keptBytes = 0;

  parse(packet: Bytes): Element {
    const isVariables = packet.length > WORTH_KEEPING && packet.endsWith(END) &&
      /^[^>]*>\s*<response [^>]*command="(context|property)_get"[^>]*><property /.test(
        packet.slice(0, 500),
      );
    const starts = isVariables
      ? [...packet.matchAll(BEFORE_VARIABLE)].map(({ index }) => index)
      : [];
    if (starts.length === 0) return parseXml(packet);
    const reply = parseXml(packet.slice(0, starts[0]) + END);
    const variables = starts.flatMap((start, index) =>
      this.#elementsOf(packet.slice(start, starts[index + 1] ?? -END.length), packet.length)
    );
    return { ...reply, children: [...reply.children, ...variables] };
  }

  #elementsOf(xml: Bytes, packetBytes: number): Element["children"] {
    const isLarge = xml.length > WORTH_KEEPING && packetBytes <= MAX_KEPT_BYTES;
    const known = isLarge && this.#kept.get(xml);
    if (known) return known;
    const { children } = parseXml(`<response>${xml}${END}`);
    if (!isLarge) return children;
    // A slice keeps its whole packet alive.
    this.#keptBytes += packetBytes;
    if (this.#keptBytes > MAX_KEPT_BYTES) {
      this.#kept.clear();
      this.#keptBytes = packetBytes;
    }
    this.#kept.set(xml, children);
    return children;
  }
}
