import { quoted } from "../snippets.ts";

const STRINGS = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/gs;
/** A variable with any keys, properties and calls, of which the last is no call. */
const VARIABLE = /^(?=.*[$[])(?:[\w$\\\u0080-\uffff]|\??->|::|\(\)|\[\]|\{\})*(?<!\(\))$/;

/**
 * A compile error in evaluated code cannot be caught, and crashes PHP. This swaps code that has the
 * commonest one, `isset` of something that is no variable, for code that throws.
 */
export function defused(code: string): string {
  const bare = code.replace(STRINGS, '""');
  for (const { 0: call, index } of bare.matchAll(/(?<![\w$>:])isset\s*\(/gi)) {
    const list = outermostLevel(bare, index + call.length)?.replace(/\s+/g, "").replace(/,$/, "");
    if (!list || list.split(",").every((argument) => VARIABLE.test(argument))) continue;
    const message = "isset() takes only variables. Use null !== (expression)";
    return `(static function(){throw new \\CompileError(${quoted(message)});})()`;
  }
  return code;
}

/** The text up to the bracket that closes, with what lies in inner brackets left out. */
function outermostLevel(code: string, from: number): string | undefined {
  let text = "";
  for (let at = from, depth = 0; at < code.length; at++) {
    const char = code.charAt(at);
    if (")]}".includes(char) && --depth < 0) return text;
    if (depth === 0) text += char;
    if ("([{".includes(char)) depth++;
  }
  return undefined;
}
