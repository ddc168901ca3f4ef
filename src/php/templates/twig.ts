import { toText } from "../../bytes.ts";
import { parseStringLiteral } from "../literal.ts";
import { countLineBreaks, type Token } from "../source/tokens.ts";
import { type CompiledTemplate, type LineMap, withInnerLines } from "./line-map.ts";

/** One statement of a compiled template, or the head of a compound one. */
interface TwigStatement {
  readonly method: string;
  /** Its tokens without white space and comments. */
  readonly code: string;
  /** The template's line for each of its compiled lines, the first line first. */
  readonly lines: ReadonlyMap<number, number>;
  /** What it prints, if that is only the template's text. */
  readonly literal: string | undefined;
  /** It is the first after a line mark, a method's head or a loop's. */
  readonly opensRun: boolean;
}

const STRING = "T_CONSTANT_ENCAPSED_STRING";
const RENDERING_METHOD = /^(doDisplay|doGetParent|block_.*|macro_.*|loadDeclaredMacros)$/;
/** Newer versions declare each macro as a closure, whose head comes before its mark. */
const MACRO_HEAD = /new\\Twig\\TwigMacro\(/;
/** What a method does before its template's first line. */
const PROLOGUE =
  /^(\$macros=|\$context=(\$this->env->mergeGlobals\()?\[|\$blocks=\[\]|ob_start\(|try\{|\$__internal_\w+(=\$this->extensions|->enter\()|return\(''===\$tmp=.*function)/;
/** What ends a loop's turn, a loop or a method. It stands under the mark of whatever came last. */
const EPILOGUE =
  /^(\}(?!elseif)|(\+\+|--|if\(!?(isset\()?|unset\(|\$_parent=)\$context\['|\$context\['(loop|_iterated)'\]|\$context=(array_intersect_key|\$__internal_)|\$__internal_\w+->leave\(|return(;|\(''===)|yield('')?;|\$context\+=\$_parent|yieldfrom\[\]|ob_end_clean|else\{|finally\{)/;

/** Twig marks the template's lines with comments, and names the template in `getSourceContext`. */
export function readTwig(tokens: readonly Token[]): CompiledTemplate | undefined {
  const isTemplate = tokens.some(({ kind, text }) =>
    kind === "T_STRING" && text.startsWith("__TwigTemplate_")
  );
  const start = tokens.findLastIndex(({ kind, text }) =>
    kind === "T_STRING" && text === "getSourceContext"
  );
  if (!isTemplate || start < 0) return undefined;
  const [code, , path] = tokens.slice(start).filter(({ kind }) => kind === STRING)
    .map(({ text }) => toText(parseStringLiteral(text)));
  if (!path) return undefined;
  return {
    language: "twig",
    path,
    holdsSource: Boolean(code),
    mapTo(template) {
      if (template && code && !isSameText(code, template)) return undefined;
      const statements = statementsOf(tokens).map((each) =>
        template ? placed(each, template) : each
      );
      const fitting = statements.filter((each) => each !== undefined);
      // Outside debug mode the file lacks the template's source, and its text is the only check.
      if (!code && fitting.length < statements.length) return undefined;
      return withInnerLines(toLineMap(fitting), tagsOf(template?.join("\n") ?? ""));
    },
  };
}

function tagsOf(template: string): { line: number; lastLine: number }[] {
  let line = 1;
  return template.split(/(\{#.*?#\}|\{\{.*?\}\}|\{%.*?%\})/s).flatMap((part) => {
    const span = { line, lastLine: line += countLineBreaks(part) };
    return /^\{[{%]/.test(part) ? [span] : [];
  });
}

function isSameText(code: string, template: readonly string[]): boolean {
  const tidy = (text: string): string => text.replace(/^\uFEFF/, "").trimEnd();
  return tidy(code.replace(/\r\n?/g, "\n")) === tidy(template.join("\n"));
}

/** The statement, if the text that it prints is at its line. Twig marks `verbatim` text by its end. */
function placed(statement: TwigStatement, template: readonly string[]): TwigStatement | undefined {
  const [at, mark] = firstLineOf(statement);
  const rows = statement.literal?.split("\n") ?? [];
  const isAt = (first: number): boolean =>
    rows.every((row, index) => (template[first - 1 + index] ?? "").includes(row.trim()));
  // A constant in `{{ }}` compiles like text, but may be spelled otherwise.
  if (rows.length < 2 || isAt(mark)) return statement;
  const first = mark - rows.length + 1;
  if (isAt(first)) return { ...statement, lines: new Map([[at, first]]) };
  return /\{\{|verbatim/.test(template[mark - 1] ?? "") ? { ...statement, literal: "" } : undefined;
}

function firstLineOf({ lines }: TwigStatement): [compiled: number, template: number] {
  const [first = [0, 0]] = lines;
  return first;
}

function statementsOf(tokens: readonly Token[]): TwigStatement[] {
  const statements: TwigStatement[] = [];
  let [method, mark, opensRun] = ["", 0, false];
  let open: Token[] = [];
  let macroLine: number | undefined;
  let lines = new Map<number, number>();
  for (const token of tokens) {
    const { kind, text, line } = token;
    if (kind === "T_WHITESPACE" || kind === "T_DOC_COMMENT") continue;
    // A closing brace belongs to a statement only when `else` or the like follows on its line.
    if (open.length === 1 && open[0]?.kind === "}" && open[0].line !== line) {
      [open, lines] = [[], new Map()];
    }
    if (kind === "T_COMMENT") {
      const marked = Number(/^\/\/ line (\d+)\s*$/.exec(text)?.[1]);
      if (!marked) continue;
      mark = marked;
      if (macroLine) {
        const head = { method, code: "$macros=", literal: undefined, opensRun: true };
        statements.push({ ...head, lines: new Map([[macroLine, mark]]) });
      }
      if (open.length === 0) opensRun = macroLine === undefined;
      // An `elseif` has no mark before it, only one within its condition.
      else if (open[1]?.kind === "T_ELSEIF" && lines.size === 1) lines.set(open[1].line, mark);
      macroLine = undefined;
      continue;
    }
    open.push(token);
    if (!lines.has(line)) lines.set(line, mark);
    if (kind !== ";" && kind !== "{") continue;
    if (isInsideOneLineClosure(open)) continue;
    const [first, second, third] = open;
    const code = open.map((each) => each.text).join("");
    const isMethod = second?.kind === "T_FUNCTION" && third?.kind === "T_STRING";
    if (isMethod) method = third.text;
    else if (MACRO_HEAD.test(code)) macroLine = line;
    else if (RENDERING_METHOD.test(method) && mark > 0) {
      const isText = open.length === 3 && second?.kind === STRING && second.text[0] === '"' &&
        /^(echo|yield)$/.test(first?.text ?? "");
      const literal = isText ? toText(parseStringLiteral(second.text)) : undefined;
      opensRun ||= second?.kind === "T_ELSEIF";
      statements.push({ method, code, lines, literal, opensRun });
    }
    opensRun = isMethod || first?.kind === "T_FOREACH";
    [open, lines] = [[], new Map()];
  }
  return statements;
}

/** A strict variable is read through a closure that throws, in the middle of its statement. */
function isInsideOneLineClosure(open: readonly Token[]): boolean {
  const brace = open.findLastIndex(({ kind }) => kind === "{" || kind === "}");
  return open[brace]?.kind === "{" && open[brace - 3]?.kind === "T_FUNCTION";
}

function toLineMap(statements: readonly TwigStatement[]): LineMap {
  const lines = new Map<number, number>();
  const starts = new Map<number, number[]>();
  const stepLines = new Set<number>();
  const printedBy = new Map<number, number[]>();
  const runs: TwigStatement[][] = [];
  for (const statement of statements) {
    if (statement.opensRun || runs.length === 0) runs.push([]);
    if (!EPILOGUE.test(statement.code) || PROLOGUE.test(statement.code)) {
      runs.at(-1)?.push(statement);
    }
  }
  let previous = { method: "", line: 0 };
  for (const run of runs) {
    const isPrologue = ({ code }: TwigStatement): boolean => PROLOGUE.test(code);
    // A block's or a macro's head has a mark of its own. Before `doDisplay` stands another's.
    const own = run.filter((each) => each.method !== "doDisplay" || !isPrologue(each));
    for (const statement of own) for (const [at, line] of statement.lines) lines.set(at, line);
    const start = own.find((each) => each.literal === undefined && !isPrologue(each)) ??
      own.find(({ literal }) => literal?.trim()) ??
      own.findLast((each) => isPrologue(each) && !each.code.startsWith("try"));
    if (!start || start.method === "doGetParent") continue;
    const [at, line] = firstLineOf(start);
    const first = line + countLineBreaks(/^\s*/.exec(start.literal ?? "")?.[0] ?? "");
    lines.set(at, first);
    // Twig comes back to the line of an `apply` at its end, and to an `embed` in the class made of it.
    const isReturn = start.code.startsWith("$this->parent=") ||
      (start.method === previous.method && first < previous.line);
    if (isReturn && starts.has(first)) continue;
    previous = { method: start.method, line: first };
    starts.set(first, [...starts.get(first) ?? [], at]);
    for (const each of start.lines.keys()) stepLines.add(each);
    for (const statement of own) {
      const [textAt, textLine] = firstLineOf(statement);
      for (const [index, row] of statement.literal?.split("\n").entries() ?? []) {
        if (row.trim()) printedBy.set(textLine + index, [textAt]);
      }
    }
  }
  return { lines, starts: new Map([...printedBy, ...starts]), stepLines, lostLines: new Set() };
}
