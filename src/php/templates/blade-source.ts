import { countLineBreaks } from "../source/tokens.ts";

/** One piece of a Blade template that leaves something in the compiled file. */
export type BladePiece =
  & { readonly line: number; readonly lastLine?: number }
  & (
    | { readonly kind: "text"; readonly character: string }
    | { readonly kind: "echo" | "php"; readonly code: string }
    | { readonly kind: "directive"; readonly name: string; readonly code: string }
    | { readonly kind: "componentStart" | "componentEnd" }
  );

const CONSTRUCT = new RegExp(
  [
    String.raw`\{\{--.*?--\}\}`,
    String.raw`@verbatim(?<verbatim>.*?)@endverbatim`,
    String.raw`@php(?<block>.*?)@endphp`,
    String.raw`<\?(?:php(?=\s)|=)(?<raw>.*?)(?:\?>|$)`,
    String.raw`@(?<escaped>\{\{.+?\}\}|\{!!.+?!!\}|@\w+)`,
    String.raw`\{!!(?<unescaped>.+?)!!\}|\{\{(?<echoed>.+?)\}\}`,
    String.raw`\B@(?<directive>\w+(?:::\w+)?)`,
    String.raw`<(?<closing>/?)\s*(?<tag>x[-:]|[a-z]+:)(?<name>[\w:.-]*)` +
    String.raw`(?:"[^"]*"|'[^']*'|\{\{.*?\}\}|[=-]>|[^"'>])*?(?<empty>/?)>`,
  ].join("|"),
  "gs",
);

/**
 * Splits a template into its pieces, without comments and white space. `printed` is the text of the
 * compiled file: Blade leaves there what only looks like its own, such as `@media` or `<svg:path>`.
 */
export function piecesOf(template: string, printed: string): BladePiece[] {
  const pieces: BladePiece[] = [];
  const printedNames = new Set(printed.match(/\B@\w+(?:::\w+)?|<(?:x-|[a-z]+:)/g));
  for (const escaped of template.match(/(?<=@)@\w+/g) ?? []) printedNames.delete(escaped);
  const pattern = new RegExp(CONSTRUCT);
  let [at, line] = [0, 1];
  const addText = (text: string): void => {
    for (const [index, row] of text.split("\n").entries()) {
      for (const character of row.replace(/\s+/g, "")) {
        pieces.push({ kind: "text", character, line: line + index });
      }
    }
  };
  const moveTo = (end: number): void => {
    line += countLineBreaks(template.slice(at, end));
    at = pattern.lastIndex = end;
  };
  for (let match; (match = pattern.exec(template));) {
    const { verbatim, block, raw, escaped, unescaped, echoed, directive, tag, ...parts } =
      match.groups ?? {};
    if (printedNames.has(directive ? `@${directive}` : `<${tag}`)) {
      pattern.lastIndex = match.index + 1;
      continue;
    }
    addText(template.slice(at, match.index));
    moveTo(match.index);
    let end = at + match[0].length;
    const [php, echo] = [block ?? raw, unescaped ?? echoed];
    const lastLine = line + countLineBreaks(match[0]);
    if (php !== undefined) pieces.push({ kind: "php", code: php, line });
    else if (echo !== undefined) pieces.push({ kind: "echo", code: echo, line, lastLine });
    else if (directive) {
      const code = argumentsAt(template, end);
      const name = directive.toLowerCase();
      pieces.push({ kind: "directive", name, code, line, lastLine: line + countLineBreaks(code) });
      end += code.length;
    } else if (tag) {
      pieces.push(...piecesOfTag(tag, parts, line).map((piece) => ({ ...piece, lastLine })));
    } else addText(verbatim ?? escaped ?? "");
    moveTo(end);
  }
  addText(template.slice(at));
  return pieces;
}

function piecesOfTag(
  tag: string,
  { closing, name = "", empty }: Record<string, string | undefined>,
  line: number,
): BladePiece[] {
  if (tag === "livewire:") {
    return closing ? [] : [{ kind: "directive", name: "livewire", code: "", line }];
  }
  if (/^slot(:|$)/.test(name)) {
    return [{ kind: "directive", name: closing ? "endslot" : "slot", code: "", line }];
  }
  return [
    ...closing ? [] : [{ kind: "componentStart", line } as const],
    ...closing || empty ? [{ kind: "componentEnd", line } as const] : [],
  ];
}

/** The text in balanced brackets that follows a directive, with the brackets. */
function argumentsAt(template: string, start: number): string {
  const opening = /[ \t]*\(/y;
  opening.lastIndex = start;
  if (!opening.test(template)) return "";
  const significant = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[()]/gs;
  significant.lastIndex = opening.lastIndex;
  for (let depth = 1, match; (match = significant.exec(template));) {
    depth += match[0] === "(" ? 1 : match[0] === ")" ? -1 : 0;
    if (depth === 0) return template.slice(start, significant.lastIndex);
  }
  return "";
}
