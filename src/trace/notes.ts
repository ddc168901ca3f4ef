import { Buffer } from "node:buffer";
import type { Definition, ThrowMark } from "./trace-file.ts";

/** What the probe in one script writes down. `probe.php` has the format. */
export class Notes {
  readonly definitions = new Map<string, Definition>();
  readonly parents = new Map<string, string>();
  readonly classFiles = new Map<string, string>();
  /** For each class that has a `__debugInfo`, the file of that method. */
  readonly debugInfoFiles = new Map<string, string>();
  /** For each file, whether each of its lines with code ran. */
  readonly hits = new Map<string, Map<number, boolean>>();
  readonly throwMarks: ThrowMark[] = [];
  /** The script got as far as its shutdown functions. */
  hasEnded = false;
  diedInDebugInfo = false;
  #unread = Buffer.alloc(0);

  /** Takes the next bytes, which may end within a row. */
  add(bytes: Uint8Array): void {
    const all = Buffer.concat([this.#unread, bytes]);
    const end = all.lastIndexOf("\n") + 1;
    this.#unread = all.subarray(end);
    for (const row of all.toString("utf8", 0, end).split("\n")) this.#addRow(row);
  }

  #addRow(row: string): void {
    const [topic, first = "", second = "", ...rest] = row.split("\t");
    const file = rest.join("\t");
    if (topic === "function") {
      const [line = 0, endLine = 0] = second.split("-").map(Number);
      this.definitions.set(first, { file, line, endLine });
    } else if (topic === "class") {
      this.classFiles.set(first, file);
      if (second !== "") this.parents.set(first, second);
    } else if (topic === "throw") {
      this.throwMarks.push({ offset: Number(first), line: Number(second), property: file });
    } else if (topic === "debugInfo") this.debugInfoFiles.set(first, file);
    else if (topic === "covered") this.#cover(file, first);
    else if (topic === "debugInfoFailed") this.diedInDebugInfo = true;
    else if (topic === "end") this.hasEnded = true;
  }

  /** A line that did not run has a minus sign. */
  #cover(file: string, lines: string): void {
    const hits = this.hits.get(file) ?? new Map<number, boolean>();
    for (const signed of lines.split(",").map(Number).filter(Boolean)) {
      hits.set(Math.abs(signed), signed > 0 || hits.get(-signed) === true);
    }
    this.hits.set(file, hits);
  }
}
