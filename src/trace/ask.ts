/** Answers questions about traces, each of which is indexed once. */

import { sleep } from "../deadline.ts";
import { Failure } from "../failure.ts";
import type { TraceAnswer, TraceFindings, TraceQuestion } from "./answers/answer.ts";
import type { Excerpt } from "./answers/call-view.ts";
import { defineFromSource } from "./flow/body.ts";
import { nameGlobalUpdates } from "./flow/global-variables.ts";
import { separateClosures } from "./flow/line-closures.ts";
import { applyThrows } from "./flow/throws.ts";
import { markSensitive } from "./flow/sensitive.ts";
import { viewCall } from "./questions/call-view.ts";
import { calls } from "./questions/calls.ts";
import { compare } from "./questions/compare.ts";
import { hook } from "./questions/hook.ts";
import { withNearFailures } from "./questions/near-failures.ts";
import type { RunEnding } from "./questions/story-ending.ts";
import { story } from "./questions/story.ts";
import { writes } from "./questions/writes.ts";
import { IndexBuilder, type IndexedTrace, statOfTrace } from "./reader/indexer.ts";
import { buryingFolders } from "./reader/published-code.ts";
import { Trace } from "./reader/trace.ts";
import type { TracedCode } from "./reader/traced-files.ts";
import { cluesIn } from "./relevance/clues.ts";
import { excerptsFor } from "./relevance/excerpts.ts";
import { cluesOfQueries, type DoubtfulQuery } from "./relevance/query-clues.ts";
import type { TraceFile } from "./trace-file.ts";
import { Needle } from "./track/needle.ts";
import { secretsOfQueries } from "./track/queries.ts";
import type { RunTexts } from "./track/sightings.ts";
import { track } from "./track/track.ts";

/** Two serve a comparison. An older index is made again when it is asked about. */
const INDEXES_KEPT = 2;
const READ_AHEAD_MS = 30;

/** All that a question needs of a run. */
export interface TracedRun extends RunEnding {
  readonly number: number;
  readonly files: readonly TraceFile[];
  readonly code: TracedCode;
  /** Xdebug wrote a row for each assignment, so a trace without any means that there was none. */
  readonly tracesAssignments: boolean;
  readonly texts: RunTexts;
  /** Those that lost writes or rows, or found none for a 404, and those that may have missed a text. */
  readonly queries: Readonly<Record<"faulty" | "likelyMisses", readonly DoubtfulQuery[]>>;
}

type KeptIndex = IndexedTrace & Record<"secrets" | "foldedFolders", readonly string[]>;

export class TraceReader {
  /** By the files' paths and sizes, the one last used at the end. */
  readonly #indexes = new Map<string, KeptIndex>();
  /** The index that was begun while the latest traced run was under way. */
  #ahead: { readonly path: string; readonly builder: IndexBuilder } | undefined;

  /** Indexes a run's first file as it grows, until `signal` ends that. */
  async readAhead(
    firstFile: () => TraceFile | undefined,
    tracked: string | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const builder = new IndexBuilder(tracked ? (await Needle.spelled(tracked)).inRows : undefined);
    let file: TraceFile | undefined;
    try {
      for (; !signal.aborted; await sleep(READ_AHEAD_MS, signal)) {
        file ??= firstFile();
        if (file) await builder.readAhead(file, signal);
      }
    } catch (error) {
      // It was cancelled between two chunks, or the file is gone, which a question will tell.
      if (!(error instanceof Failure)) throw error;
    }
    if (file) this.#ahead = { path: file.path, builder };
  }

  /** `earlier` is the other run of a comparison. */
  async answer(
    question: TraceQuestion,
    { run, earlier }: { run: TracedRun; earlier?: TracedRun },
    signal?: AbortSignal,
  ): Promise<TraceAnswer> {
    const indexed = await this.#index(run, signal);
    using trace = openTrace(indexed, run, signal);
    const before = earlier && await this.#index(earlier, signal);
    using other = before && openTrace(before, earlier, signal);
    const findings = await this.#find(question, trace, {
      trace: other ?? trace,
      run: earlier ?? run,
    }, run);
    const secrets = [...indexed.secrets, ...before?.secrets ?? []];
    return {
      findings,
      excerpts: await this.#excerptsOn(findings, trace, run),
      isPartial: !trace.isWhole || other?.isWhole === false,
      hasAssignments: trace.hasAssignments,
      editedFiles: trace.editedFiles,
      hasListedOwnFile: hasListedOwnFile(trace),
      secrets,
    };
  }

  async #excerptsOn(findings: TraceFindings, trace: Trace, run: TracedRun): Promise<Excerpt[]> {
    const { inputs } = run.texts;
    const clues = [
      ...await cluesIn(trace, findings),
      ...await cluesOfQueries(trace, queriesInDoubt(findings, run), inputs),
    ];
    const asksWhyItEnded = findings.kind === "story" &&
      (findings.diverters.length > 0 || findings.exit !== undefined);
    const tracked = findings.kind === "track" ? findings.text : undefined;
    return await excerptsFor(trace, clues, { inputs, asksWhyItEnded, tracked });
  }

  async #find(
    question: TraceQuestion,
    trace: Trace,
    earlier: { trace: Trace; run: TracedRun },
    run: TracedRun,
  ): Promise<TraceFindings> {
    switch (question.kind) {
      case "story":
        return story(trace, run);
      case "track":
        return withNearFailures(
          trace,
          await track(trace, question.subject, run.texts),
          run.queries.likelyMisses.map(({ lead }) => lead),
        );
      case "writes":
        return writes(trace, question.subject);
      case "calls":
        return calls(trace, question.subject);
      case "hook":
        return hook(trace, { name: question.subject, tracked: question.tracked });
      case "call":
        return viewCall(trace, question.number);
      case "compare":
        return {
          ...await compare(earlier.trace, trace, [question.earlierRun, run.number]),
          otherOutput: run.texts.outputs.slice(0, 1)
            .find(({ bytes }) => bytes !== earlier.run.texts.outputs[0]?.bytes)?.name,
        };
    }
  }

  /** The trace of a paused script grows, and is then indexed anew. */
  async #index(run: TracedRun, signal: AbortSignal | undefined): Promise<KeptIndex> {
    const { files, code } = run;
    const key = files.map((file) =>
      `${file.path} ${statOfTrace(file).size} ${file.definitions.size}`
    ).join("\n");
    let kept = this.#indexes.get(key);
    this.#indexes.delete(key);
    for (const old of [...this.#indexes.keys()].slice(0, 1 - INDEXES_KEPT)) {
      this.#indexes.delete(old);
    }
    if (!kept) {
      const ahead = this.#ahead?.path === files[0]?.path ? this.#ahead?.builder : undefined;
      if (ahead) this.#ahead = undefined;
      const indexed = await (ahead ?? new IndexBuilder()).finish(files, signal);
      indexed.index.hasAssignments ||= run.tracesAssignments;
      using trace = new Trace(indexed, files, code, signal);
      await defineFromSource(trace);
      await separateClosures(trace);
      await nameGlobalUpdates(trace);
      await applyThrows(trace);
      const secrets = [...await markSensitive(trace), ...secretsOfQueries(trace)];
      kept = { ...indexed, secrets, foldedFolders: buryingFolders(trace) };
    }
    this.#indexes.set(key, kept);
    return kept;
  }
}

/** The project asked for its included files, among which a private server had prepended one. */
function hasListedOwnFile(trace: Trace): boolean {
  return trace.files.some(({ ownFiles }) => ownFiles.length > 0) &&
    trace.callsOf(({ name }) => /^get_(included|required)_files$/.test(name))
      .some((call) => trace.isFromProject(call));
}

function openTrace(index: KeptIndex, { files, code }: TracedRun, signal?: AbortSignal): Trace {
  return new Trace(index, files, { ...code, foldedFolders: index.foldedFolders }, signal);
}

function queriesInDoubt(findings: TraceFindings, { queries }: TracedRun): readonly DoubtfulQuery[] {
  if (findings.kind !== "track") return findings.kind === "story" ? queries.faulty : [];
  return [...queries.faulty, ...findings.hasLikelyMisses ? queries.likelyMisses : []];
}
