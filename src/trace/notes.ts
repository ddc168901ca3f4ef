import { readLines } from "./lines.ts";

const MAX_LINE_BYTES = 4 * 1024 * 1024;

/** What the probes write down when their scripts end, all put together. */
export class Notes {
  /** The files of the profiler. */
  readonly profiles = new Set<string>();
  /** The file of each class and function. */
  readonly definitions = new Map<string, string>();
  readonly hits = new Map<string, Map<number, boolean>>();

  /** Adds one probe's notes, and says whether they were finished. */
  async read(stream: ReadableStream<Uint8Array>): Promise<boolean> {
    let isFinished = false;
    await readLines(stream, MAX_LINE_BYTES, (line) => {
      const [, topic, detail = "", file = ""] = /^(\w+)\t([^\t]*)\t(.*)$/s.exec(line) ?? [];
      if (topic === "profile" && file !== "") this.profiles.add(file);
      if (topic === "defined") this.definitions.set(detail, file);
      if (topic === "covered") this.#cover(file, detail);
      if (topic === "end") isFinished = true;
    });
    return isFinished;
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
