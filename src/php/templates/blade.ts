import type { Token } from "../source/tokens.ts";
import { type OutputCode, outputOf, type OutputPiece, wordsOf } from "./blade-output.ts";
import { type BladePiece, piecesOf } from "./blade-source.ts";
import type { CompiledTemplate, LineMap } from "./line-map.ts";

/** A word that the PHP of each of these directives holds, beside the words of its arguments. */
const SIGNATURES: ReadonlyMap<string, string> = new Map([
  ..."if elseif else endif for endfor foreach endforeach while endwhile switch endswitch break continue unset"
    .split(" ").map((name) => [name, name] as const),
  ..."unless isset".split(" ").map((name) => [name, "if"] as const),
  ..."endunless endisset endempty endforelse endauth endguest endcan endcannot endcanany enderror"
    .split(" ").map((name) => [name, "endif"] as const),
  ["forelse", "foreach"],
  ["empty", "if"],
  ["include", "make"],
  ["section", "startsection"],
  ["endsection", "stopsection"],
  ["yield", "yieldcontent"],
  ["push", "startpush"],
  ["endpush", "stoppush"],
  ["slot", "slot"],
  ["endslot", "endslot"],
  ["csrf", "csrf_field"],
]);

/** Blade moves these to the file's end. */
const FOOTERS = new Set(["extends", "extendsfirst"]);
/** These directives become no statement, so PHP never halts for them. */
const WITHOUT_STATEMENT = /^<\?php (else:|default:|case ?\(.*\):|end(if|for|while|switch);) \?>/s;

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
  // An application's own directive may become no PHP at all.
  const isKnown = (piece: BladePiece): boolean =>
    piece.kind !== "directive" || SIGNATURES.has(piece.name) || isFooter(piece);
  const certain = counterparts(pieces, output) ?? counterparts(pieces.filter(isKnown), output);
  return certain && toLineMap(pieces, output, ownersOf(pieces, output, certain));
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
  if (piece.kind === "directive" && /component/.test(piece.name)) return true;
  const signature = piece.kind === "directive" ? SIGNATURES.get(piece.name) : "";
  const needed = signature === undefined
    ? ""
    : `${piece.kind === "echo" ? "echo" : signature} ${
      piece.code.replace(/\{\{--.*?--\}\}/gs, "")
    }`;
  return found.kind === "code" && wordsOf(needed).isSubsetOf(found.words);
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

/** The piece behind each piece of output. Between certain ones, there may be one candidate line. */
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
    if (open.every(({ line }) => line === open[0]?.line)) owners.fill(open[0], gapStart, at);
    if (piece) owners[at] = piece;
    [gapStart, open] = [at + 1, []];
  }
  return owners;
}

function toLineMap(
  pieces: readonly BladePiece[],
  output: readonly OutputPiece[],
  owners: readonly (BladePiece | undefined)[],
): LineMap {
  const ofCode = new Map<number, number | undefined>();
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
      ofCode.set(at, ofCode.has(at) && ofCode.get(at) !== line ? undefined : line);
      if (line === undefined || WITHOUT_STATEMENT.test(found.text)) continue;
      if (!codeStarts.has(line)) codeStarts.set(line, at);
    }
  }
  const lines = new Map<number, number>();
  const unknown: number[] = [];
  for (const [at, line] of new Map([...ofText, ...ofCode])) {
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
