import { Buffer } from "node:buffer";
import { toBytes } from "../../bytes.ts";
import { Failure } from "../../failure.ts";
import { overwriteOf } from "../../php/sql-overwrites.ts";
import type { TraceAnswer, TraceQuestion } from "../../trace/answers/answer.ts";
import type { RunText } from "../../trace/answers/track.ts";
import { type TracedRun, TraceReader } from "../../trace/ask.ts";
import type { DoubtfulQuery } from "../../trace/relevance/query-clues.ts";
import type { TraceFile } from "../../trace/trace-file.ts";
import type { Effect, EffectsReport, TriggerSpec } from "../api.ts";
import type { EventReader } from "../launch/event-reader.ts";
import type { RunRegistry } from "../launch/run-registry.ts";
import type { Run } from "../launch/run.ts";

const STREAM_NAMES = { body: "the response", stdout: "stdout", stderr: "stderr" } as const;
/** A script that exits after less than this has more likely given up with a message. */
const PAGE_BYTES = 500;

/** Asks questions of the traces that runs have kept. */
export class Tracing {
  readonly #registry: RunRegistry;
  readonly #events: EventReader;
  readonly #reader = new TraceReader();

  constructor(registry: RunRegistry, events: EventReader) {
    this.#registry = registry;
    this.#events = events;
  }

  ask(run: number, question: TraceQuestion, signal?: AbortSignal): Promise<TraceAnswer> {
    const earlier = question.kind === "compare" ? this.#traced(question.earlierRun) : undefined;
    const tracked = question.kind === "track" ? question.subject : undefined;
    return this.#reader.answer(question, { run: this.#traced(run, tracked), earlier }, signal);
  }

  /** Reads the trace of a run that has one while `work` waits for that run. */
  async readingAhead<T>(run: Run, work: Promise<T>): Promise<T> {
    if (!run.launch.trace && !run.launch.track) return await work;
    const done = new AbortController();
    const firstFile = (): TraceFile | undefined => this.#events.view(run).reports.trace?.files[0];
    const [result] = await Promise.all([
      work.finally(() => done.abort()),
      this.#reader.readAhead(firstFile, run.launch.track, done.signal),
    ]);
    return result;
  }

  #traced(number: number, tracked?: string): TracedRun {
    const run = this.#registry.find(number);
    const view = run && this.#events.view(run);
    const report = view?.reports.trace;
    if (!run || !report) {
      throw new Failure(`Run ${number} has no trace. Call rerun with trace: true.`);
    }
    const { trigger } = view.launch;
    const head = view.result?.kind === "request" ? view.result.head : undefined;
    const streams = (["body", "stdout", "stderr"] as const).flatMap((name) => {
      const text = run.trigger.streams[name]?.text();
      return text === undefined ? [] : { name: STREAM_NAMES[name], bytes: toBytes(text) };
    });
    const { ending } = view.reports.effects;
    const headers = head
      ? [{ name: "the response's headers", bytes: headerBytes(head.headers) }]
      : [];
    return {
      number,
      files: report.files,
      code: report.code,
      tracesAssignments: !report.lacksAssignments && !report.followsCrash,
      texts: { inputs: inputsOf(trigger), outputs: [...streams, ...headers] },
      queries: doubtfulQueriesIn(view.reports.effects, tracked),
      hasServedPage: head !== undefined && head.status < 300 &&
        (streams[0]?.bytes.length ?? 0) >= PAGE_BYTES,
      exitedAt: ending?.by === "exit" && !ending.isOfChild ? ending.origin.leads[0] : undefined,
      isFormRedirect: trigger.kind === "request" && trigger.request.body !== undefined &&
        head !== undefined && head.status >= 300 && head.status < 400,
    };
  }
}

function doubtfulQueriesIn(
  { effects, queryFindings, statuses }: EffectsReport,
  tracked: string | undefined,
): TracedRun["queries"] {
  const { openTransaction = [], shiftedPage, missortedPage, likelyMisses = [] } = queryFindings ??
    {};
  const doubted = (doubt: DoubtfulQuery["doubt"]) => (query: Effect | undefined): DoubtfulQuery[] =>
    query
      ? [{
        doubt,
        text: query.text,
        values: query.values,
        lead: query.origin.leads[0],
        sender: query.origin.name,
      }]
      : [];
  const overwrite = tracked === undefined ? undefined : overwriteOf(effects, tracked);
  return {
    faulty: [
      // The nearest line most often saves any row, and the one before it chose what to save.
      ...doubted("overwrite")(overwrite).map((query) => ({
        ...query,
        lead: overwrite?.origin.leads.at(-1),
      })),
      ...openTransaction.toReversed().flatMap(doubted("unended")),
      ...doubted("page")(shiftedPage?.page ?? missortedPage?.page),
      ...doubted("miss")(statuses.at(-1)?.emptyQuery),
    ],
    likelyMisses: likelyMisses.flatMap(doubted("miss")),
  };
}

function headerBytes(headers: readonly (readonly [string, string])[]): string {
  return toBytes(headers.map((header) => header.join(": ")).join("\n"));
}

function inputsOf(trigger: TriggerSpec): RunText[] {
  if (trigger.kind === "command") {
    return [{ name: "the command line", bytes: toBytes(trigger.command) }];
  }
  if (trigger.kind !== "request") return [];
  const { url, headers, body = new Uint8Array() } = trigger.request;
  return [
    { name: "the request's body", bytes: Buffer.from(body).toString("latin1") },
    { name: "the URL", bytes: toBytes(url.replace(/^\w+:\/\/[^/]*/, "")) },
    { name: "the request's headers", bytes: headerBytes(headers) },
  ];
}
