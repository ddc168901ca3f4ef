import { FRAMEWORK_CALLS } from "../../frameworks/all.ts";
import type { PathMap } from "../../project/paths.ts";
import type { Instrument, ScriptOutput } from "../../trace/instrument.ts";
import type { Probe } from "../../trace/probe.ts";
import type { TracedCode } from "../../trace/reader/traced-files.ts";
import type { InstrumentReport } from "../api.ts";
import type { SessionContext } from "../session/context.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { SessionFiles } from "../session/session-files.ts";
import type { CollectorSetup, EngineSettings } from "./collector.ts";

/** How Xdebug starts a list of elements. One element shows its children by name instead. */
const XML_LIST = "class SimpleXMLElement { public $0 = ";

/** The part that the trace and the profile collectors share. */
export class InstrumentedRun {
  readonly instrument: Instrument;
  readonly #setup: CollectorSetup;
  readonly #returns: SessionContext["returns"][] = [];
  #paths: () => PathMap;
  #files: SessionFiles | undefined;

  constructor(instrument: Instrument, setup: CollectorSetup) {
    this.instrument = instrument;
    this.#setup = setup;
    this.#paths = () => setup.codebase.paths;
  }

  /** The code that ran, under the names that the latest session has for it. */
  get code(): TracedCode {
    const { codebase } = this.#setup;
    return {
      paths: this.paths,
      sources: codebase.sources,
      frameworks: FRAMEWORK_CALLS,
      placeOf: (path, line) => (this.#files ?? codebase).placeOf(path, line),
      compiledSource: (path) =>
        this.#files?.templates.of(this.#files.commonPath(path))?.compiledSource,
    };
  }

  /** A session learns the real paths of symlinked folders only after it has begun. */
  get paths(): PathMap {
    return this.#paths();
  }

  /** PHP can start a trace or coverage by itself, but the profiler needs a trigger and a file name. */
  get engineSettings(): EngineSettings {
    const { mode, name } = this.instrument;
    if (mode !== "profile") return { modes: [mode], config: "", needsTrigger: false };
    const hasTmp = !this.#setup.container.isLocal || Deno.build.os !== "windows";
    const config = `profiler_output_name=${name}-%p-%r${hasTmp ? " output_dir=/tmp" : ""}`;
    return { modes: [mode], config, needsTrigger: true };
  }

  /** `probe` gives the script's probe for as long as its trace runs. */
  observe(
    { engine, files, returns }: SessionContext,
  ): SessionObserver & { probe(): Probe | undefined } {
    const { instrument } = this;
    const { cookie, pid } = engine.info;
    const token = this.#setup.canSetEngine ? cookie : undefined;
    let probe: Probe | undefined;
    this.#files = files;
    this.#returns.push(returns);
    this.#paths = () => files.enginePaths;
    const stopAtCap = async (): Promise<void> => {
      if (!instrument.cap) return;
      await probe?.stopTrace();
      probe = undefined;
    };
    return {
      probe: () => probe,
      start: async () => {
        const started = await instrument.attach(engine, token !== undefined);
        if (instrument.mode !== "trace" || !started) return;
        probe = started;
        // A hot loop may never halt, and would stay ten times slower for nothing.
        instrument.capped.then(async () => {
          if (!token || !(await started.facts()).hasSignals) return;
          await this.#setup.container.signalMarked({ pid, token, signal: "WINCH" });
        });
      },
      onFunctionHit: stopAtCap,
      onHalt: stopAtCap,
      async onStop(): Promise<void> {
        await probe?.note();
        await instrument.sync();
      },
    };
  }

  /** Each call reads only what has arrived since the last. */
  report(): InstrumentReport {
    const { difference, cap, failure, scripts, mode } = this.instrument;
    const traced = mode === "trace" ? scripts : [];
    return {
      server: difference,
      cap,
      debugInfoClasses: [...new Set(traced.flatMap((script) => this.#debugInfoClasses(script)))],
      diedInDebugInfo: traced.some(({ notes }) => notes.diedInDebugInfo),
      // The search of a large trace takes a tenth of a second.
      readXmlList: this.#returns.some(({ mayHaveXml }) => mayHaveXml) &&
        traced.some(({ facts, file }) => facts.rewindsXml && file?.holds(XML_LIST)),
      lacksAssignments: traced.some(({ tracesAssignments }) => !tracesAssignments),
      failure,
    };
  }

  /** Libraries have many harmless ones, such as Carbon's, which would be named in every result. */
  #debugInfoClasses({ notes, file }: ScriptOutput): string[] {
    return [...notes.debugInfoFiles]
      .filter(([name, path]) => this.paths.isProjectCode(path) && file?.holds(`class ${name} {`))
      .map(([name]) => name);
  }
}
