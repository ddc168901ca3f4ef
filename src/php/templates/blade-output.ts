import { countLineBreaks, type Token } from "../source/tokens.ts";

/** One printed character of a compiled Blade template. */
export interface OutputText {
  readonly kind: "text";
  readonly character: string;
  /** Where the statement that prints it begins. */
  readonly line: number;
}

/** PHP between its tags. The several blocks that Blade writes for a component's tag are one. */
export interface OutputCode {
  readonly kind: "code" | "componentStart" | "componentEnd";
  readonly line: number;
  readonly lastLine: number;
  readonly text: string;
  readonly words: ReadonlySet<string>;
}

export type OutputPiece = OutputText | OutputCode;

/** Livewire prints these marks around conditions and loops, in later versions under a condition. */
const LIVEWIRE_MARK = /<!--\[if (END)?BLOCK\]><!\[endif\]-->/g;
const LIVEWIRE_CONDITION = /^<\?php if ?\(\\Livewire\\.*isRenderingLivewireComponent/;

export function wordsOf(code: string): Set<string> {
  return new Set(code.toLowerCase().match(/\$?\w+/g));
}

/** The pieces of a compiled file, without white space, and all the text that it prints. */
export function outputOf(tokens: readonly Token[]): { pieces: OutputPiece[]; printed: string } {
  const pieces: OutputPiece[] = [];
  let printed = "";
  let block: { line: number; text: string } | undefined;
  for (const [index, { kind, text, line }] of tokens.entries()) {
    if (kind === "T_INLINE_HTML") {
      printed += `${text}\n`;
      for (const character of text.replace(LIVEWIRE_MARK, "").replace(/\s+/g, "")) {
        pieces.push({ kind: "text", character, line });
      }
      continue;
    }
    block ??= { line, text: "" };
    block.text += text;
    if (kind !== "T_CLOSE_TAG" && index < tokens.length - 1) continue;
    const lastLine = block.line + countLineBreaks(block.text.trimEnd());
    pieces.push({ kind: "code", ...block, lastLine, words: wordsOf(block.text) });
    block = undefined;
  }
  return { pieces: joinComponents(withoutLivewire(pieces)), printed };
}

function withoutLivewire(pieces: readonly OutputPiece[]): OutputPiece[] {
  let isInside = false;
  return pieces.filter((piece) => {
    const text = piece.kind === "code" ? piece.text : "";
    const isDropped = isInside ||= LIVEWIRE_CONDITION.test(text);
    if (text.includes("endif;")) isInside = false;
    return !isDropped;
  });
}

function joinComponents(pieces: readonly OutputPiece[]): OutputPiece[] {
  const joined: OutputPiece[] = [];
  const holds = (index: number, text: string): boolean => {
    const piece = pieces[index];
    return piece?.kind === "code" && piece.text.includes(text);
  };
  const restoresAt = (index: number): boolean =>
    holds(index, "<?php if (isset($__") && holds(index, "Original");
  for (let index = 0, piece; (piece = pieces[index]); index++) {
    let kind: OutputCode["kind"] | undefined;
    if (holds(index, "(isset($component)) { $__componentOriginal")) {
      kind = "componentStart";
      let last = index;
      while (pieces[last]?.kind === "code" && !holds(last, "$component->withAttributes(")) last++;
      if (pieces[last]?.kind === "code") index = last;
    } else if (holds(index, "->renderComponent()") && restoresAt(index + 2)) {
      // After its own `endif`, four blocks put back each variable that the component has hidden.
      kind = "componentEnd";
      for (index++; restoresAt(index + 1);) index += 4;
    }
    const last = pieces[index];
    if (kind && piece.kind === "code" && last?.kind === "code") {
      joined.push({ ...piece, kind, lastLine: last.lastLine });
    } else joined.push(piece);
  }
  return joined;
}
