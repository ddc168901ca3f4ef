import type { Token } from "../source/tokens.ts";
import { FOOTERS, SIGNATURES } from "./blade-directives.ts";
import { type OutputCode, outputOf, type OutputPiece, wordsOf } from "./blade-output.ts";
import { type BladePiece, piecesOf } from "./blade-source.ts";
import { type CompiledTemplate, type LineMap, withInnerLines } from "./line-map.ts";

/** These directives become no statement, so PHP never halts for them. */
const WITHOUT_STATEMENT = /^<\?php (else:|default:|case ?\(.*\):|end(if|for|while|switch);) \?>/s;
/** `@empty` ends its loop, so its statements run also when its branch does not. */
const EMPTY_BRANCH = /^<\?php endforeach;.* if \(\$__empty_\d+\): \?>/s;

type Counterparts = ReadonlyMap<BladePiece, number>;

/** Blade ends a compiled file with a comment that holds its template's path. */
export function readBlade(tokens: readonly Token[]): CompiledTemplate | undefined {
  const last = tokens.findLast(({ kind }) => kind === "T_COMMENT" || kind === "T_DOC_COMMENT");
  const path = /^\/\*\*PATH (.+) ENDPATH\*\*\/$/.exec(last?.text ?? "")?.[1];
  if (!path) return undefined;
  return {
    language: "blade",
    path,
    holdsSource: false,
    mapTo: (template) => template && mapLines(template, tokens),
  };
}

/**
 * Blade keeps no line numbers. But the template's pieces come in the same order in the compiled
 * file, so a piece's place is certain where the earliest and the latest fit of them all agree.
 */
function mapLines(template: readonly string[], tokens: readonly Token[]): LineMap | undefined {
  const { pieces: withPath, printed } = outputOf(tokens);
  const output = withPath.slice(0, -1);
  const written = piecesOf(template.join("\n"), printed);
  const isFooter = (piece: BladePiece): boolean =>
    piece.kind === "directive" && FOOTERS.has(piece.name);
  const pieces = [
    ...written.filter((piece) => !isFooter(piece)),
    ...written.filter(isFooter).reverse(),
  ]
    // The first `@case` shares the block of its `@switch`.
    .filter((piece, index, all) => !(isNamed(piece, "case") && isNamed(all[index - 1], "switch")));
  // An application's own directive may become any PHP, or none. It may also replace one of Blade's.
  const known = pieces.filter((piece) => piece.kind !== "directive" || SIGNATURES.has(piece.name));
  const certain = counterparts(known, output) ??
    counterparts(pieces.filter(({ kind }) => kind !== "directive"), output);
  return certain &&
    withInnerLines(toLineMap(pieces, output, ownersOf(pieces, output, certain)), pieces);
}

function isNamed(piece: BladePiece | undefined, name: string): boolean {
  return piece?.kind === "directive" && piece.name === name;
}

/** Whether `found` can be what Blade made of `piece`. It must hold for the true counterpart. */
function fits(piece: BladePiece, found: OutputPiece): boolean {
  if (piece.kind === "text" || found.kind === "text") {
    return piece.kind === "text" && found.kind === "text" && piece.character === found.character;
  }
  if (!("code" in piece)) return piece.kind === found.kind;
  const signature = piece.kind === "directive" ? SIGNATURES.get(piece.name) : "";
  const code = piece.code.replace(/\{\{--.*?--\}\}/gs, "");
  const needed = wordsOf(`${piece.kind === "echo" ? "echo" : signature ?? ""} ${code}`);
  return found.kind === "code" && needed.isSubsetOf(found.words);
}

/** The index in `output` of each piece that can be at one place only. */
function counterparts(
  pieces: readonly BladePiece[],
  output: readonly OutputPiece[],
): Counterparts | undefined {
  const fit = (ordered: readonly BladePiece[], start: number, step: number): number[] => {
    let at = start - step;
    return ordered.map((piece) => {
      for (let found; (found = output[at += step]);) if (fits(piece, found)) return at;
      return at = step * Infinity;
    });
  };
  const earliest = fit(pieces, 0, 1);
  if (earliest.at(-1) === Infinity) return undefined;
  const latest = fit(pieces.toReversed(), output.length - 1, -1).reverse();
  return new Map(pieces.flatMap((piece, index) => {
    const at = earliest[index];
    return at !== undefined && at === latest[index] ? [[piece, at]] : [];
  }));
}

/** The piece behind each piece of output. Between certain ones, only one may be possible. */
function ownersOf(
  pieces: readonly BladePiece[],
  output: readonly OutputPiece[],
  certain: Counterparts,
): (BladePiece | undefined)[] {
  const owners: (BladePiece | undefined)[] = output.map(() => undefined);
  let [gapStart, open] = [0, [] as BladePiece[]];
  for (const piece of [...pieces, undefined]) {
    const at = piece ? certain.get(piece) : output.length;
    if (at === undefined) {
      if (piece) open.push(piece);
      continue;
    }
    const isOneLine = open.every(({ line }) => line === open[0]?.line);
    for (const [offset, found] of output.slice(gapStart, at).entries()) {
      owners[gapStart + offset] = isOneLine ? open[0] : byArguments(open, found);
    }
    if (piece) owners[at] = piece;
    [gapStart, open] = [at + 1, []];
  }
  return owners;
}

/** The one candidate whose arguments `found` holds. */
function byArguments(open: readonly BladePiece[], found: OutputPiece): BladePiece | undefined {
  const fitting = open.filter((piece) =>
    "code" in piece && /\w/.test(piece.code) && fits(piece, found)
  );
  return fitting.length === 1 ? fitting[0] : undefined;
}

function toLineMap(
  pieces: readonly BladePiece[],
  output: readonly OutputPiece[],
  owners: readonly (BladePiece | undefined)[],
): LineMap {
  const ofCode = new Map<number, number | undefined>();
  const ofEnds = new Map<number, number | undefined>();
  const ofText = new Map<number, number | undefined>();
  const codeStarts = new Map<number, number>();
  const textStarts = new Map<number, number>();
  for (const [index, found] of output.entries()) {
    const owner = owners[index];
    if (found.kind === "text") {
      if (!ofText.has(found.line)) ofText.set(found.line, owner?.line);
      if (owner && !textStarts.has(owner.line)) textStarts.set(owner.line, found.line);
      continue;
    }
    for (let at = found.line; at <= found.lastLine; at++) {
      const line = owner && lineWithin(owner, found, at);
      // The end of a long directive may share its line with the next piece, which then names it.
      if (at > found.line && found.kind === "code" && owner?.kind !== "php") ofEnds.set(at, line);
      else ofCode.set(at, ofCode.has(at) && ofCode.get(at) !== line ? undefined : line);
      const beginsNothing = WITHOUT_STATEMENT.test(found.text) || EMPTY_BRANCH.test(found.text);
      if (line === undefined || beginsNothing) continue;
      if (!codeStarts.has(line)) codeStarts.set(line, at);
    }
  }
  const lines = new Map<number, number>();
  const unknown: number[] = [];
  for (const [at, line] of new Map([...ofText, ...ofEnds, ...ofCode])) {
    if (line === undefined) unknown.push(at);
    else lines.set(at, line);
  }
  const starts = [...new Map([...textStarts, ...codeStarts])].filter(([, at]) => lines.has(at));
  const placed = new Set(owners);
  const lost = [
    ...pieces.filter((piece) => !placed.has(piece)).map(({ line }) => line),
    ...[...codeStarts].filter(([, at]) => !lines.has(at)).map(([line]) => line),
  ];
  const isFirst = ([line, at]: [number, number]): boolean => lines.get(at) === line;
  return {
    lines,
    starts: new Map(starts.map(([line, at]) => [line, [at]])),
    stepLines: new Set([...starts.filter(isFirst).map(([, at]) => at), ...unknown]),
    lostLines: new Set(lost),
  };
}

/** A block of PHP keeps its lines. Any other piece is one statement, named by its first line. */
function lineWithin(
  owner: BladePiece,
  found: OutputCode,
  at: number,
): number | undefined {
  if (owner.kind !== "php") return owner.line;
  const isWhole = owner.code.split("\n").length === found.lastLine - found.line + 1;
  return isWhole ? owner.line + at - found.line : undefined;
}
