import type { UserCode } from "../snippets.ts";
import type { SourceText } from "./source-text.ts";

const CLASS_MENTION =
  /(?<![\\\w$>])(?:([A-Z]\w*)(?=::)|(?<=\b(?:new|instanceof)\s+)([A-Z]\w*)(?![\w\\]))/g;

/**
 * Xdebug evaluates in the global namespace, where `Status::Paid` copied from the file would fail.
 * `hasSibling` tells whether the file's folder holds a class of that name.
 */
export function withImports(
  code: string,
  source: SourceText | undefined,
  hasSibling: (className: string) => boolean,
): UserCode {
  const mentioned = new Set([...code.matchAll(CLASS_MENTION)].map(([name]) => name));
  if (!source || mentioned.size === 0) return { code, imports: "" };
  const text = source.lines.join("\n");
  const namespace = /^(?:<\?php\s+)?namespace\s+([\w\\]+)/m.exec(text)?.[1];
  const imported = importsOf(text);
  const imports = [...mentioned].map((name) => {
    const declaration = new RegExp(`^\\s*(?:[a-z]+ )*(?:class|enum|interface) ${name}\\b`, "m");
    const isNeighbour = namespace && (declaration.test(text) || hasSibling(name));
    const full = imported.get(name) ?? (isNeighbour ? `${namespace}\\${name}` : name);
    return full === name ? "" : `use ${full} as ${name};`;
  });
  return { code, imports: imports.join("") };
}

function importsOf(text: string): Map<string, string> {
  const imported = new Map<string, string>();
  const statements = text.matchAll(/^use\s+(?!function |const )\\?(?:([\w\\]+\\)\{)?([^;}]+)/gm);
  for (const [, prefix = "", list = ""] of statements) {
    for (const [, name = "", alias] of list.matchAll(/([\w\\]+)(?:\s+as\s+(\w+))?/g)) {
      imported.set(alias ?? name.replace(/.*\\/, ""), prefix + name);
    }
  }
  return imported;
}
