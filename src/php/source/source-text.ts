import { type Bytes, toText } from "../../bytes.ts";
import { type Outline, outline } from "./statements.ts";

export interface SourceLine {
  readonly number: number;
  readonly text: string;
}

/** One version of a PHP file, split into lines as PHP counts them. */
export class SourceText {
  readonly lines: readonly string[];
  readonly modifiedAt: number;
  #outline: Promise<Outline> | undefined;

  constructor(bytes: Bytes, modifiedAt = 0) {
    const text = toText(bytes).replace(/^\uFEFF/, "");
    this.lines = text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/);
    this.modifiedAt = modifiedAt;
  }

  line(number: number): string {
    return this.lines[number - 1] ?? "";
  }

  range(first: number, last: number): SourceLine[] {
    const start = Math.max(1, first);
    return this.lines.slice(start - 1, last).map((text, index) => ({
      number: start + index,
      text,
    }));
  }

  outline(): Promise<Outline> {
    return this.#outline ??= outline(this.lines.join("\n"));
  }
}
