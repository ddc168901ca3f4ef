import type { Motion } from "../../../dbgp/engine.ts";
import { namedWritesIn } from "../../../php/source/named-writes.ts";
import type { Codebase } from "../../../project/codebase.ts";
import type { Place } from "../../../project/place.ts";
import type { Probe } from "../../../trace/probe.ts";
import type { LineRequest } from "../../session/bindings.ts";
import type { SessionContext } from "../../session/context.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";

/** Each line breakpoint slows every statement of the script. */
const MAX_LINES = 24;

/** Its condition is true when the statement there would crash the tracer. */
export type GuardedLine = LineRequest & { readonly condition: string };

/** The first lines of these files on which a variable names the property that is assigned. */
export async function guardedLines(
  files: readonly string[],
  codebase: Codebase,
): Promise<GuardedLine[]> {
  const lines: GuardedLine[] = [];
  for (const path of files) {
    const source = lines.length < MAX_LINES && codebase.sources.onHost(path, codebase.paths);
    const writes = source ? await namedWritesIn(source) : [];
    for (const [line, here] of Map.groupBy(writes, (write) => write.line)) {
      const tests = here.map(({ variable }) => `isset(${variable})&&!\\is_string(${variable})`);
      const condition = `(${tests.join("||")})`;
      lines.push({ type: "line", place: codebase.placeOf(path, line), condition });
    }
  }
  return lines.slice(0, MAX_LINES);
}

interface GuardSetup {
  readonly lines: readonly GuardedLine[];
  readonly session: SessionContext;
  /** Undefined while the script is not traced. */
  readonly probe: () => Probe | undefined;
  readonly onSkip: (place: Place) => void;
}

/**
 * Xdebug's tracer crashes PHP at `$object->$name = …` unless the name is a string. This keeps
 * assignments out of the trace for the length of such a statement.
 */
export class WriteGuard implements SessionObserver {
  readonly #setup: GuardSetup;
  /** The depth of the statement whose assignments are being left out. */
  #depth: number | undefined;

  constructor(setup: GuardSetup) {
    this.#setup = setup;
  }

  bindings(): readonly LineRequest[] {
    return this.#setup.probe() ? this.#setup.lines : [];
  }

  async motion(halt: Halt): Promise<Motion | undefined> {
    if (this.#depth === undefined) return undefined;
    return await halt.depth() > this.#depth ? "step_out" : "step_over";
  }

  async onHalt(halt: Halt): Promise<void> {
    const { lines, session: { bindings, engine }, probe, onSkip } = this.#setup;
    const wasSkipping = this.#depth !== undefined;
    if (halt.kind !== "statement" || !probe()) return;
    if (this.#depth !== undefined && await halt.depth() > this.#depth) return;
    const line = lines.find(({ place }) => bindings.covers(place, halt.place));
    const verdict = line && await engine.evaluate(line.condition);
    const skips = verdict?.kind === "scalar" && verdict.text === "true";
    this.#depth = skips ? await halt.depth() : undefined;
    if (skips) onSkip(halt.place);
    if (skips !== wasSkipping) await probe()?.traceAssignments(!skips);
  }
}
