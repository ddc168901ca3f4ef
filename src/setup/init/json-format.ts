import { getNodeValue, type Node } from "jsonc-parser";
import { Failure } from "../../failure.ts";
import { parseObject } from "../../project/settings-jsonc.ts";
import { type ConfigFormat, lineEndOf } from "./config-format.ts";

/** jsonc-parser's own `modify` lays the neighbouring entry out anew, so the edits are made here. */
export const JSON_FORMAT: ConfigFormat = {
  read(text) {
    const object = treeOf(text);
    return object ? getNodeValue(object) : {};
  },
  set(text, section, name, keys) {
    const end = lineEndOf(text);
    const lead = text.trim() === "" ? "" : text.endsWith("\n") ? text : text + end;
    const start = treeOf(text) ? text : `${lead}{}${end}`;
    return Object.entries(keys)
      .reduce((edited, [key, value]) => setValue(edited, [section, name, key], value), start);
  },
};

function treeOf(text: string): Node | undefined {
  const parsed = parseObject(text);
  if ("problem" in parsed) throw new Failure(`line ${parsed.line}: ${parsed.problem}`);
  return parsed.object;
}

function setValue(text: string, path: readonly string[], value: unknown): string {
  const visit = (node: Node, [key, ...deeper]: readonly string[]): string => {
    if (key === undefined) {
      return text.slice(0, node.offset) + inline(value) + text.slice(node.offset + node.length);
    }
    // Of two equal keys, clients read the last.
    const child = node.children?.findLast(({ children }) => children?.[0]?.value === key);
    const next = child?.children?.[1];
    return next ? visit(next, deeper) : insert(text, node, [key, ...deeper], value);
  };
  const object = treeOf(text);
  return object ? visit(object, path) : text;
}

function inline(value: unknown): string {
  return JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
}

function insert(text: string, object: Node, path: readonly string[], value: unknown): string {
  const close = object.offset + object.length - 1;
  const last = object.children?.at(-1);
  const lastEnd = last ? last.offset + last.length : object.offset + 1;
  const gap = text.slice(lastEnd, close);
  const hasTrailingComma = gap.replace(/\/\/.*|\/\*[^]*?\*\//g, "").includes(",");
  const head = text.slice(0, lastEnd) + (last && !hasTrailingComma ? "," : "") + gap.trimEnd();
  const padding = gap.slice(gap.trimEnd().length);
  const tail = text.slice(close);
  const trailing = hasTrailingComma ? "," : "";

  const end = lineEndOf(text);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const property = ([key, ...deeper]: readonly string[], indent?: string): string => {
    const name = JSON.stringify(key);
    if (deeper.length === 0) return `${name}: ${inline(value)}`;
    if (indent === undefined) return `${name}: {${property(deeper)}}`;
    return `${name}: {${end}${indent}${unit}${property(deeper, indent + unit)}${end}${indent}}`;
  };
  if (last && !text.slice(object.offset, close).includes("\n")) {
    return `${head} ${property(path)}${trailing}${padding}${tail}`;
  }
  const outer = indentAt(text, object.offset);
  const indent = last ? indentAt(text, last.offset) : outer + unit;
  const closing = padding.includes("\n") ? padding : end + outer;
  return `${head}${end}${indent}${property(path, indent)}${trailing}${closing}${tail}`;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}
