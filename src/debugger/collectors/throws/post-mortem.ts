import { readCaptured, type View } from "../../../php/page.ts";
import type { Lookup } from "../../../php/path.ts";
import type { Entry } from "../../../php/value.ts";
import type { Frame } from "../../../project/place.ts";
import { checkDepth, type Inspectable, type ScopeName } from "../../session/inspector.ts";
import { siteKey, type ThrowLog, type ThrowRecord } from "./throw-log.ts";
import { isSame } from "./throw-observer.ts";

const QUOTE_LENGTH = 60;
const GUESS_SCORE = 2;
const QUOTED_SCORE = 8;

export interface PostMortem {
  /** The throw that most likely made the run fail. */
  readonly cause: ThrowRecord | undefined;
  /** The signs that point to it are weak. */
  readonly isGuess: boolean;
  /** The exception that vendor code wrapped it in. */
  readonly wrapper: ThrowRecord | undefined;
  /** One for each other class and place. */
  readonly others: readonly { record: ThrowRecord; count: number }[];
  /** What `context` and the like show: the cause, or else the first that the project threw or caught. */
  readonly explorable: ThrowRecord | undefined;
  readonly total: number;
  readonly isCapped: boolean;
}

/** `output` is what the run printed: error pages and logs tend to quote the exception that mattered. */
export function examine(
  log: ThrowLog,
  run: { hasFailed: boolean; output: () => string },
): PostMortem {
  const records = log.records();
  const isFailure = run.hasFailed || records.some(({ endedTheScript }) => endedTheScript);
  const best = isFailure && records.length > 0
    ? likeliest(records, letters(run.output()))
    : undefined;
  const outer = best?.record;
  const inner = outer && !outer.place.isProject ? wrappedBy(outer, records) : undefined;
  const told = [outer, inner].flatMap((record) =>
    record ? [record.thrown, ...record.previous] : []
  );
  const others = new Map<string, ThrowRecord>();
  for (const record of records) {
    const isTold = told.some((thrown) => isSame(thrown, record.thrown));
    // After a success, only what the project threw or swallowed is worth a line.
    const matters = isFailure || isOwn(record);
    if (!isTold && matters && !others.has(siteKey(record))) others.set(siteKey(record), record);
  }
  return {
    cause: inner ?? outer,
    isGuess: !!best &&
      (best.score <= GUESS_SCORE || (best.score < QUOTED_SCORE && log.isOverflowing(best.record))),
    wrapper: inner && outer,
    others: [...others.values()].map((record) => ({
      record,
      count: log.countOf(record) -
        [outer, inner].filter((cause) => cause && siteKey(cause) === siteKey(record)).length,
    })),
    explorable: [inner ?? outer, ...[...others.values()].filter(isOwn)].find((record) =>
      record?.snapshots.size
    ),
    total: log.total,
    isCapped: log.isCapped,
  };
}

/** The project threw it or caught it. */
export function isOwn({ place, caught }: ThrowRecord): boolean {
  return place.isProject || caught?.frame.isProject === true;
}

/** Escaping and line wrapping differ from one error page to the next. Letters and digits do not. */
function letters(text: string): string {
  return text.replace(/&#?\w+;|\\u[0-9a-f]{4}|\\[nrt]/gi, " ").replace(
    /(\d)[^a-z0-9]+(?=\d)/gi,
    "$1_",
  ).replace(/\W/g, "").toLowerCase();
}

function likeliest(
  records: readonly ThrowRecord[],
  output: string,
): { record: ThrowRecord; score: number } | undefined {
  const scored = records.map((record) => ({ record, score: scoreOf(record, output) }));
  const height = ({ caught }: ThrowRecord): number => caught?.height ?? Number.MAX_SAFE_INTEGER;
  const [best] = scored.sort((a, b) =>
    b.score - a.score || height(a.record) - height(b.record) || b.record.order - a.record.order
  );
  if (!best || best.score === 0) return undefined;
  // The page may quote an exception that the project went on to wrap in another.
  const wrapper = records.findLast(({ previous, place }) =>
    place.isProject && previous.some((cause) => isSame(cause, best.record.thrown))
  );
  return { ...best, record: wrapper ?? best.record };
}

/** "row 7" is not quoted by "row 777". */
function isQuoted(message: string, output: string): boolean {
  const mayGoOn = /\d$/.test(message) && message.length < QUOTE_LENGTH;
  return mayGoOn ? new RegExp(`${message}(?!\\d)`).test(output) : output.includes(message);
}

function scoreOf(
  { thrown, place, frames, caught, endedTheScript }: ThrowRecord,
  output: string,
): number {
  const message = letters(thrown.message).slice(0, QUOTE_LENGTH);
  const className = letters(thrown.className.replace(/.*\\/, ""));
  const unwound = caught ? frames.slice(0, Math.max(0, frames.length - caught.height)) : [];
  const leftProjectCode = unwound.some(({ isProject }) => isProject);
  const signs: [isThere: boolean | undefined, weight: number][] = [
    [endedTheScript, 100],
    // A short message may be on the page by chance.
    [message.length >= 4 && isQuoted(message, output), message.length >= 8 ? QUOTED_SCORE : 2],
    [className.length > "exception".length && output.includes(className), 1],
    [leftProjectCode && !caught?.frame.isProject, 4],
    [place.isProject || leftProjectCode || caught?.frame.isProject, 2],
    // A harmless one is handled close to its throw.
    [unwound.length >= 3 || (unwound.length > 0 && frames.length - unwound.length <= 2), 1],
  ];
  return signs.reduce((sum, [isThere, weight]) => isThere ? sum + weight : sum, 0);
}

function wrappedBy(outer: ThrowRecord, records: readonly ThrowRecord[]): ThrowRecord | undefined {
  const inner = outer.previous.flatMap((cause) =>
    records.findLast(({ thrown, order, snapshots }) =>
      order < outer.order && snapshots.size > 0 && isSame(thrown, cause)
    ) ?? []
  );
  // A library's wrapper around its own lower layer says more than that layer does.
  const projectFrames = ({ frames }: ThrowRecord): number =>
    frames.filter(({ isProject }) => isProject).length;
  return inner.find((record) => projectFrames(record) > projectFrames(outer));
}

/** A throw's snapshot, to be explored like a core dump. */
export class CoreDump implements Inspectable {
  readonly record: ThrowRecord;

  constructor(record: ThrowRecord) {
    this.record = record;
  }

  /** The nearest project frame. */
  get focus(): number {
    return this.record.snapshots.keys().next().value ?? 0;
  }

  frames(): Promise<readonly Frame[]> {
    return Promise.resolve(this.record.frames);
  }

  variables(depth: number, scope: ScopeName): Promise<readonly Entry[] | undefined> {
    checkDepth(this.record.frames, depth);
    return Promise.resolve(
      scope === "locals" ? this.record.snapshots.get(depth)?.variables : undefined,
    );
  }

  async read(name: string, depth: number, view: View): Promise<Lookup> {
    const variables = await this.variables(depth, "locals");
    return variables ? readCaptured(variables, name, view) : "not captured";
  }
}
