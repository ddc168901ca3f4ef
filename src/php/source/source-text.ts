import { type Bytes, toText } from "../../bytes.ts";
import { Flow } from "./flow.ts";
import { Outline } from "./statements.ts";
import { parse } from "./parse.ts";
import type { Syntax } from "./syntax.ts";

export interface SourceLine {
  readonly number: number;
  readonly text: string;
}

/** One version of a PHP file, split into lines as PHP counts them. */
export class SourceText {
  readonly lines: readonly string[];
  readonly modifiedAt: number;
  #syntax: Promise<Syntax> | undefined;
  #outline: Promise<Outline> | undefined;
  #flow: Promise<Flow> | undefined;

  constructor(bytes: Bytes, modifiedAt = 0) {
    const text = toText(bytes).replace(/^\uFEFF/, "");
    this.lines = text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/);
    this.modifiedAt = modifiedAt;
  }

  get isParsed(): boolean {
    return this.#syntax !== undefined;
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

  /** The file is parsed when this is first asked for, and never again. */
  syntax(): Promise<Syntax> {
    return this.#syntax ??= parse(this.lines.join("\n"));
  }

  outline(): Promise<Outline> {
    return this.#outline ??= this.syntax().then((syntax) => new Outline(this.lines, syntax));
  }

  flow(): Promise<Flow> {
    return this.#flow ??= this.syntax().then(({ statements }) => new Flow(statements));
  }
}
