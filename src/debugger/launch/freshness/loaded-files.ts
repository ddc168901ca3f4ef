import { type Bytes, toText } from "../../../bytes.ts";
import { statOf } from "../../../host/files.ts";
import { FRESHNESS } from "../../../php/facts.ts";
import type { SessionContext } from "../../session/context.ts";

/** The project's files that one long-lived process has loaded, and will not read again. */
export class LoadedFiles {
  readonly #context: SessionContext;
  /** By path: when the process last went on, before it loaded the file. */
  readonly #loadedAt = new Map<string, number>();
  #count = 0;
  #resumedAt = Date.now();

  constructor(context: SessionContext) {
    this.#context = context;
  }

  noteResume(): void {
    this.#resumedAt = Date.now();
  }

  /** The engine must be waiting. True if the process has loaded more of the project. */
  async update(): Promise<boolean> {
    const { engine, files } = this.#context;
    const included = await engine.call<Bytes[]>(FRESHNESS.call("includedAfter", this.#count)) ?? [];
    const { size } = this.#loadedAt;
    this.#count += included.length;
    for (const path of included.map((each) => files.commonPath(toText(each)))) {
      const template = files.templates.of(path);
      // Blade reads a view again for each use. Twig makes a class of it.
      if (template?.language === "blade") continue;
      const source = template?.path ?? path;
      if (files.paths.isProjectCode(source)) this.#loadedAt.set(source, this.#resumedAt);
    }
    this.noteResume();
    return this.#loadedAt.size > size;
  }

  edited(): string[] {
    const { paths } = this.#context.files;
    return [...this.#loadedAt].filter(([path, loadedAt]) => {
      const modifiedAt = statOf(paths.toHost(path) ?? "")?.mtime?.getTime() ?? 0;
      return loadedAt < modifiedAt && modifiedAt <= Date.now();
    }).map(([path]) => path);
  }
}
