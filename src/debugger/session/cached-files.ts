import type { Engine } from "../../dbgp/engine.ts";
import { FRESHNESS } from "../../php/facts.ts";
import type { Place } from "../../project/place.ts";
import type { SessionFiles } from "./session-files.ts";

/**
 * The engine moves a breakpoint onto a statement as it sees the file compiled. It sees no file that
 * is preloaded, nor one from an OPcache that was loaded after it, as PHP 8.5's always is. So such
 * a file is dropped from the cache, and where that comes too late the syntax tree gives the line.
 */
export class CachedFiles {
  /** This PHP may have such files. */
  mayBeUnseen = false;
  readonly #engine: Engine;
  readonly #files: SessionFiles;
  readonly #examined = new Set<string>();
  readonly #haltLines = new Map<string, (line: number) => number>();

  constructor(engine: Engine, files: SessionFiles) {
    this.#engine = engine;
    this.#files = files;
  }

  /** Must come before the first breakpoint in each of these files. */
  async examine(
    paths: readonly string[],
    { mayEvaluate }: { mayEvaluate: boolean },
  ): Promise<void> {
    const fresh = [...new Set(paths).difference(this.#examined)];
    if (fresh.length === 0) return;
    for (const path of fresh) this.#examined.add(path);
    const call = FRESHNESS.call(
      "exposeToDebugger",
      fresh.map((path) => this.#files.enginePath(path)),
    );
    const areSeen = mayEvaluate ? await this.#engine.call<boolean[]>(call) : undefined;
    for (const path of fresh.filter((_, index) => !areSeen?.[index])) {
      const source = await this.#files.source(path, { mayEvaluate });
      if (!source) continue;
      const [flow, outline] = await Promise.all([source.flow(), source.outline()]);
      this.#haltLines.set(
        path,
        (line) => flow.haltsOn(line) ? line : outline.anchorAt(line)?.haltLine ?? line,
      );
    }
  }

  /** Where PHP halts for a breakpoint at `place`, if the engine cannot find that out. */
  haltPlace(place: Place): Place | undefined {
    const haltLine = this.#haltLines.get(place.path);
    return haltLine && { ...place, line: haltLine(place.line) };
  }
}
