import { Failure } from "../../failure.ts";
import { readsAsPhp } from "../../php/source/expression.ts";
import { parseFunctionName } from "../../project/functions/functions.ts";
import type { BreakpointTarget, HitCount, Launch, LogTemplate } from "../api.ts";

/** What the user asks of a breakpoint. */
export interface BreakpointSpec {
  readonly target: BreakpointTarget;
  readonly condition?: string;
  readonly hitCount?: HitCount;
  readonly temporary?: boolean;
  readonly log?: LogTemplate;
}

const MAX_EXPRESSIONS = 20;
const MAX_CONDITION_TRIES = 4;
const PLACE = /^(.+?):(\d+)(?=\s|$)/s;

/** `src/Cart.php:42` or `App\Cart::total`, either with an optional ` if $sum < 0`. */
export function parseBreakpoint(text: string): BreakpointSpec {
  const [target, rest] = splitTarget(text);
  if (rest === "") return { target };
  const condition = /^if\b\s*(\S.*)$/s.exec(rest)?.[1];
  if (condition) return { target, condition };
  throw new Failure(
    `Cannot read the breakpoint "${text}": only "if CONDITION" may follow the place. ` +
      "To print values, use log.",
  );
}

/** `src/Cart.php:42 sum={$sum}`, with an optional `if $sum < 0` before or after the message. */
export async function parseLogpoint(text: string): Promise<BreakpointSpec> {
  const [target, rest] = splitTarget(text);
  const leading = /^if\s+(?!\s)([^{}]*?[^{}\s])\s+((?:[\w$]+[=:]\s?)?\{.*)$/s.exec(rest);
  if (leading?.[1] && leading[2] && await isCondition(leading[1])) {
    return { target, condition: leading[1], log: parseTemplate(leading[2]) };
  }
  let mistaken: number | undefined;
  for (const at of wordsIfOutsideBraces(rest)) {
    const tail = rest.slice(at + "if".length);
    if (await readsAsPhp(tail)) return withCondition(target, rest, at);
    if (tail.includes("$") && !tail.includes("{")) mistaken ??= at;
  }
  // What names a variable was meant as a condition, and its mistake is reported at the first pass.
  if (mistaken !== undefined) return withCondition(target, rest, mistaken);
  return { target, condition: undefined, log: parseTemplate(rest) };
}

async function isCondition(code: string): Promise<boolean> {
  return code.includes("$") || await readsAsPhp(code);
}

function withCondition(target: BreakpointTarget, text: string, at: number): BreakpointSpec {
  const condition = text.slice(at + "if".length).trim();
  return { target, condition, log: parseTemplate(text.slice(0, at).trimEnd()) };
}

/** The first few, since each costs a parse. */
function wordsIfOutsideBraces(text: string): number[] {
  const found: number[] = [];
  const next = /\{|(?<![\w$])if(?=[\s(])/g;
  for (let match; found.length < MAX_CONDITION_TRIES && (match = next.exec(text));) {
    if (match[0] === "if") found.push(match.index);
    else next.lastIndex = closingBrace(text, match.index) + 1 || text.length;
  }
  return found;
}

export function parsePlace(text: string): BreakpointTarget {
  const [target, rest] = splitTarget(text);
  if (target.kind === "line" && rest === "") return target;
  throw new Failure(
    `Cannot read the place "${text}". Give it as file:line, such as src/Cart.php:42.`,
  );
}

function splitTarget(given: string): [BreakpointTarget, rest: string] {
  const text = given.trim();
  const [first = ""] = text.split(/\s/);
  const place = PLACE.exec(text);
  // `Cart::total if $a ?:1` holds something like a place too, but no file name has a `$` after a space.
  if (place?.[1] && !/\sif\s|^\S*\s.*[${]/s.test(place[1])) {
    const line = Number(place[2]);
    if (line < 1) throw new Failure(`Cannot break at "${place[0]}": lines start at 1.`);
    return [{ kind: "line", file: place[1], line }, text.slice(place[0].length).trim()];
  }
  if (first === "" || /[/.]/.test(first)) {
    throw new Failure(
      `Cannot read the place in "${given}". Give file:line, such as src/Cart.php:42, or a function, ` +
        "such as App\\Cart::total.",
    );
  }
  parseFunctionName(first);
  return [{ kind: "function", name: first, onReturn: false }, text.slice(first.length).trim()];
}

export function parseTemplate(source: string): LogTemplate {
  // A bare expression is the natural thing to write when only one value is wanted.
  const template = source.startsWith("$") && !source.includes("{") ? `{${source}}` : source;
  const texts: string[] = [];
  const expressions: string[] = [];
  let from = 0;
  for (let open; (open = template.indexOf("{", from)) >= 0;) {
    const close = closingBrace(template, open);
    const expression = template.slice(open + 1, close).trim();
    if (close < 0 || expression === "") {
      throw new Failure(
        `Cannot read the log message "${source}": each { needs an expression and a }, as in sum={$sum}.`,
      );
    }
    texts.push(template.slice(from, open));
    expressions.push(expression);
    from = close + 1;
  }
  if (expressions.length > MAX_EXPRESSIONS) {
    throw new Failure(
      `Cannot log more than ${MAX_EXPRESSIONS} expressions at one place. Use record for all variables.`,
    );
  }
  return { source, texts: [...texts, template.slice(from)], expressions };
}

function closingBrace(text: string, open: number): number {
  let depth = 0;
  let quote: string | undefined;
  for (let at = open; at < text.length; at++) {
    const char = text[at];
    if (quote && char === "\\") at++;
    else if (quote) quote = char === quote ? undefined : quote;
    else if (char === '"' || char === "'") quote = char;
    else if (char === "{") depth++;
    else if (char === "}" && --depth === 0) return at;
  }
  return -1;
}

export function parseHitCount(text: string): HitCount {
  const [, sign, digits] = /^(==?|>=|>|%)?\s*(\d{1,9})$/.exec(text.trim()) ?? [];
  const count = Number(digits) + (sign === ">" ? 1 : 0);
  if (!(count >= 1)) {
    throw new Failure(
      `Cannot read the hit count "${text}". Give 5 (only the fifth hit), >=5 or %5 (every fifth).`,
    );
  }
  return { operator: sign === "%" ? "%" : sign?.startsWith(">") ? ">=" : "", count };
}

export function isDue(hitCount: HitCount | undefined, hit: number): boolean {
  return nextDue(hitCount, hit - 1) === hit;
}

/** The first hit after `hits` at which the breakpoint acts. */
export function nextDue(hitCount: HitCount | undefined, hits: number): number {
  if (!hitCount) return hits + 1;
  const { operator, count } = hitCount;
  if (operator === "%") return (Math.floor(hits / count) + 1) * count;
  if (hits < count) return count;
  return operator === ">=" ? hits + 1 : Infinity;
}

export function exceptionTarget(className: string | undefined): BreakpointTarget {
  const name = className === "*" ? "Throwable" : className?.trim();
  if (name === undefined || /^[\p{L}\d_\\]+$|^(Fatal|Parse) error$/iu.test(name)) {
    return { kind: "exception", className: name };
  }
  throw new Failure(
    `Cannot stop on "${className}": give one class, such as RuntimeException or Throwable.`,
  );
}

/** The breakpoints and logpoints that a launch brings. */
export async function specsOf(
  { breakpoints = [], log = [], stopOnException }: Launch,
): Promise<BreakpointSpec[]> {
  const className = typeof stopOnException === "string" ? stopOnException : undefined;
  return [
    ...breakpoints.map(parseBreakpoint),
    ...await Promise.all(log.map(parseLogpoint)),
    ...stopOnException ? [{ target: exceptionTarget(className) }] : [],
  ];
}
