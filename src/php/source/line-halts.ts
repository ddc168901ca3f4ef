import type { SourceText } from "./source-text.ts";

const LITERALS_AND_COMMENTS = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\*.*?\*\/|(?:\/\/|#).*/g;
const INNERMOST_BRACKETS = /\([^()[\]]*\)|\[[^()[\]]*\]/g;

/** How many more times the engine may halt on a line within one pass, as for `echo $a, "\n";`. */
export function furtherHalts(source: SourceText, line: number): number {
  let code = source.line(line).slice(0, 2000).replace(LITERALS_AND_COMMENTS, "");
  // Each turn of a loop on one line is a pass, and so is each call of a function declared there.
  if (/\b(for|foreach|while|do|function|goto)\b/.test(code)) return 0;
  for (let outer = ""; outer !== code; code = code.replace(INNERMOST_BRACKETS, "")) outer = code;
  const branches = code.match(/\b(if|elseif|switch)\b/g)?.length ?? 0;
  // A loop's whole body follows itself, and we could not tell a short pass from half a long one.
  const isWholeBody = /\b(foreach|while|do)\b|^\s*\{\s*$/.test(source.line(line - 1)) &&
    /^\s*(\}|end)/.test(source.line(line + 1));
  if (branches > 0 && isWholeBody) return 0;
  const echoed = [...code.matchAll(/\becho\b[^;]*/g)].join("").split(",").length - 1;
  return Math.max(0, code.split(";").length - 1 + branches + echoed - 1);
}
