import type { SourceText } from "./source-text.ts";

/** The engine does not say why PHP is where it is after a throw, so the source has to. */

const LINES_SEARCHED = 60;
const NOT_CODE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|^\s*\/?\*.*|(?:\/\/|#).*/g;

function codeAbove(source: SourceText, line: number): { code: string; number: number }[] {
  return source.range(line - LINES_SEARCHED, line).reverse()
    .map(({ text, number }) => ({ code: text.slice(0, 2000).replace(NOT_CODE, ""), number }));
}

export function isInFinally(source: SourceText, line: number): boolean {
  const [own, ...above] = codeAbove(source, line);
  if (/\bfinally\b/.test(own?.code ?? "")) return true;
  const code = above.reverse().map((each) => each.code).join("\n");
  let closed = 0;
  for (const { 0: brace, index } of [...code.matchAll(/[{}]/g)].reverse()) {
    closed += brace === "}" ? 1 : -1;
    if (closed >= 0) continue;
    closed = 0;
    const head = code.slice(0, index).split(/[;{}]/).at(-1) ?? "";
    if (/\b(finally|function)\b/.test(head)) return !head.includes("function");
  }
  return false;
}

/** The `catch` at or above a statement. An empty one has no statement of its own. */
export function catchLine(source: SourceText, line: number): number {
  const found = codeAbove(source, line).find(({ code }) => /\b(catch|function)\b/.test(code));
  return found && /\bcatch\b/.test(found.code) ? found.number : line;
}
