import type { WaitOptions } from "../../deadline.ts";
import { Failure } from "../../failure.ts";
import type { View } from "../../php/page.ts";
import type { Lookup } from "../../php/path.ts";
import type { Entry, Evaluation, Written } from "../../php/value.ts";
import type { Codebase } from "../../project/codebase.ts";
import { type Frame, type Place } from "../../project/place.ts";
import type { FrameChoice, Inspected, ScopeName, SourceView, ThrowRecord } from "../api.ts";
import { ThrowSnapshot } from "../collectors/throws/throw-snapshot.ts";
import type { RunRegistry } from "../launch/run-registry.ts";
import type { Inspectable } from "../session/inspector.ts";
import { notPaused, withPaused } from "./paused.ts";

/** Reads the paused script, or else the last run's post-mortem, and changes a paused script. */
export class Inspection {
  readonly #registry: RunRegistry;
  readonly #codebase: (wait: WaitOptions) => Promise<Codebase>;

  constructor(registry: RunRegistry, codebase: (wait: WaitOptions) => Promise<Codebase>) {
    this.#registry = registry;
    this.#codebase = codebase;
  }

  frames(choice: FrameChoice, wait: WaitOptions): Promise<Inspected<readonly Frame[]> | undefined> {
    return this.#look({ ...choice, stackDepth: 0 }, wait, (subject) => subject.frames());
  }

  /** Finds `undefined` where a post-mortem did not capture them. */
  async variables(
    frame: FrameChoice,
    scope: ScopeName,
    wait: WaitOptions,
  ): Promise<Inspected<readonly Entry[] | undefined>> {
    return await this.#look(frame, wait, (subject, depth) => subject.variables(depth, scope)) ??
      this.#refuse("read variables");
  }

  async read(
    name: string,
    frame: FrameChoice,
    view: View,
    wait: WaitOptions,
  ): Promise<Inspected<Lookup>> {
    return await this.#look(frame, wait, (subject, depth) => subject.read(name, depth, view)) ??
      this.#refuse(`read ${name.slice(0, 80)}`);
  }

  /** Gives the value as it was read back. */
  async write(
    name: string,
    expression: string,
    frame: number,
    wait: WaitOptions,
  ): Promise<Written> {
    return await withPaused(
      this.#registry,
      wait,
      (inspector) => inspector.write(name, expression, frame),
    ) ??
      this.#refuse(`set ${name.slice(0, 80)}`);
  }

  async evaluate(code: string, frame: number, view: View, wait: WaitOptions): Promise<Evaluation> {
    return await withPaused(this.#registry, wait, async (inspector, { files }) => {
      const evaluation = await inspector.evaluate(code, frame, view);
      return {
        ...evaluation,
        error: evaluation.error && files.showPlacesIn(evaluation.error),
      };
    }) ?? this.#refuse("evaluate");
  }

  /** The file that the user named, or else that of the current stop or post-mortem. */
  async source(given: string | undefined, wait: WaitOptions): Promise<SourceView> {
    const codebase = await this.#codebase(wait);
    const current = this.#currentPlace();
    const file = given ? codebase.name(given) : current;
    if (!file) throw new Failure("Cannot show source: nothing is paused. Give file.");
    const source = codebase.sources.onHost(file.path) ??
      await withPaused(this.#registry, wait, (inspector) => inspector.source(file.path)) ??
      // A path that only a peer has named must not lead us to a file outside the project.
      (given ? (await codebase.open(given)).source : undefined);
    if (!source) {
      throw new Failure(
        `Cannot show ${file.shown}: the host does not have it. Give it as file to read it from the container.`,
      );
    }
    const currentLine = current?.path === file.path ? current.line : undefined;
    return { shown: file.shown, lines: source.lines, currentLine };
  }

  async #look<T>(
    frame: FrameChoice,
    wait: WaitOptions,
    work: (subject: Inspectable, depth: number) => Promise<T>,
  ): Promise<Inspected<T> | undefined> {
    const live = frame.throw ? undefined : await withPaused(
      this.#registry,
      wait,
      async (inspector) => ({ found: await work(inspector, frame.stackDepth ?? 0) }),
    );
    if (live) return live;
    const record = frame.throw ? this.#numberedThrow(frame.throw) : this.#explorableThrow();
    if (!record) return undefined;
    const snapshot = new ThrowSnapshot(record);
    const depth = frame.stackDepth ?? snapshot.focus;
    return {
      found: await work(snapshot, depth),
      postMortem: { place: record.place, frame: depth },
    };
  }

  #numberedThrow(number: number): ThrowRecord {
    const throws = this.#registry.lastSeen?.view(undefined).reports.throws;
    const total = throws?.postMortem.total ?? 0;
    const record = throws?.records.find(({ order }) => order === number);
    if (record?.frames.length) return record;
    throw new Failure(
      number > total
        ? `There is no throw ${number}: the last run had ${total}. output with stream "errors" lists them.`
        : `Throw ${number} has no snapshot. rerun with stopOnException and its class pauses there.`,
    );
  }

  #explorableThrow(): ThrowRecord | undefined {
    const run = this.#registry.lastSeen;
    const hasPostMortem = run?.isFinished || run?.hasWorker;
    return hasPostMortem ? run.view(undefined).reports.throws.postMortem.explorable : undefined;
  }

  #currentPlace(): Place | undefined {
    const state = this.#registry.session?.state;
    if (state?.kind === "paused") return state.stop.place;
    const record = this.#explorableThrow();
    return record?.snapshots.values().next().value?.place ?? record?.place;
  }

  #refuse(action: string): never {
    throw notPaused(action, this.#registry);
  }
}
