import { TEMPLATES } from "../facts.ts";
import { PhpCode } from "../snippet.ts";
import { tokensOf } from "../source/tokens.ts";

const OPEN_TAG = "<?php ";
const OF_PHP = /^\$(this|context|GLOBALS|_[A-Z]+)$/;

/**
 * PHP for what the user wrote with a Twig template in mind. Code with a `$variable` is PHP, in
 * which the template's variables have their own names. Any other is an expression in Twig.
 */
export function phpInTwig(code: string): string {
  const tokens = tokensOf(OPEN_TAG + code).slice(1);
  if (!tokens.some(({ kind }) => kind === "T_VARIABLE" || kind === "T_DOUBLE_COLON")) {
    const expression = code.replace(/^\s*\{\{(.*)\}\}\s*$/s, "$1").replace(/[\s;]+$/, "");
    return `eval(${TEMPLATES.bareCall("twigToPhp", new PhpCode("$this->env"), expression)})`;
  }
  // A closure's parameters and variables are its own, and must keep their names.
  const parameters = new Set<string>();
  let [inHead, inString] = [false, false];
  return tokens.map(({ kind, text }, index) => {
    if (kind === "T_FN" || kind === "T_FUNCTION") inHead = true;
    else if (kind === ")") inHead = false;
    else if (kind === '"') inString = !inString;
    if (kind !== "T_VARIABLE") return text;
    if (inHead) parameters.add(text);
    const before = tokens[index - 1]?.kind;
    if (parameters.has(text) || OF_PHP.test(text) || before === "T_DOUBLE_COLON") return text;
    const item = `$context['${text.slice(1)}']`;
    return inString && before !== "T_CURLY_OPEN" ? `{${item}}` : item;
  }).join("");
}
