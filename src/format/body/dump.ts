import { FRAMEWORKS } from "../../frameworks/all.ts";
import { squeeze } from "../text.ts";
import { hasClass, type HtmlElement, type HtmlNode } from "./html.ts";

/** Reads what `dump()`, `dd()` or `var_dump()` printed as HTML. */

const PROPERTY_CLASSES = ["sf-dump-public", "sf-dump-protected", "sf-dump-private"];
const MODELS = FRAMEWORKS.flatMap(({ views = [] }) => views).flatMap(({ marks, members }) =>
  marks && members ? [{ marks, members }] : []
);

export function textOfDump(dump: HtmlElement): string {
  return squeeze(textOf(dump)).replace(/^\^ /, "");
}

function textOf(node: HtmlNode): string {
  if (node.type === "text") return node.data;
  if (!("attribs" in node) || node.type !== "tag") return "";
  return modelText(node) ?? node.children.map(textOf).join("");
}

/** A model's settings come first in its dump, and would use up the room before its attributes. */
function modelText({ children }: HtmlElement): string | undefined {
  const starts = children.flatMap((node, at) =>
    "attribs" in node && hasClass(node, PROPERTY_CLASSES) ? [{ name: textOf(node), at }] : []
  );
  const model = MODELS.find(({ marks }) =>
    marks.every((mark) => starts.some(({ name }) => name === mark))
  );
  if (!model) return undefined;
  const kept = starts.flatMap(({ name, at }, index) => {
    if (!model.members.includes(name)) return [];
    const text = children.slice(at, starts[index + 1]?.at).map(textOf).join("");
    // The next property's sign of visibility stands before its name.
    return text.replace(/[#+-]"?$/, "");
  });
  return ` ${kept.join(" ")} …`;
}
