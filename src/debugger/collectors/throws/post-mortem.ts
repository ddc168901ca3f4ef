import { isSamePlace } from "../../../project/place.ts";
import type { PostMortem, ThrowRecord } from "../../api.ts";
import type { RunFacts } from "../collector.ts";
import {
  isKnownRoutine,
  isLate,
  isRescued,
  leftProjectCode,
  reachedHandler,
  stayedInVendorCode,
  unwoundBy,
} from "./fate.ts";
import { isSameThrow, siteKey, type ThrowLog } from "./throw-log.ts";

const QUOTE_LENGTH = 60;
const GUESS_SCORE = 2;
const HANDLED_SCORE = 6;
const QUOTED_SCORE = 8;
/** A front controller catches with no more than this many frames left. */
const FRONT_CONTROLLER_HEIGHT = 2;

interface ScoredThrow {
  readonly record: ThrowRecord;
  readonly score: number;
}

/** Chooses the cause among the throws. Error pages and logs tend to quote the exception that mattered. */
export function postMortemOf(log: ThrowLog, run: RunFacts): PostMortem {
  const records = log.records().filter((record) => !isKnownRoutine(record));
  const best = likeliest(candidatesAmong(records, run), records);
  const outer = best?.record;
  const inner = outer && !outer.place.isProject ? wrappedBy(outer, records) : undefined;
  const causes = [outer, inner].flatMap((record) => record ?? []);
  const previous = causes.flatMap((record) => record.previous);
  const bySite = Map.groupBy(records.filter((record) => !causes.includes(record)), siteKey);
  const others = new Map<string, ThrowRecord>();
  for (const record of records) {
    const isTold = previous.some((thrown) => isSameThrow(thrown, record.thrown)) ||
      causes.some((cause) => isSameOrPassedOn(record, cause));
    const isPluginsOwn = record.place.isPublished && record.caught?.frame.isPublished &&
      !record.projectPlace;
    if (isTold || isPluginsOwn || stayedInVendorCode(record) || others.has(siteKey(record))) {
      continue;
    }
    others.set(siteKey(record), record);
  }
  return {
    cause: inner ?? outer,
    isGuess: !!best &&
      (best.score <= GUESS_SCORE || (best.score < QUOTED_SCORE && log.isOverflowing(best.record))),
    wrapper: inner && outer,
    others: [...others.values()].map((record) => ({
      record,
      isOwn: isOwn(record),
      isVaried: (bySite.get(siteKey(record)) ?? []).some((other) =>
        !isAlike(other, record) || other.caught?.frame.line !== record.caught?.frame.line
      ),
      count: log.countOf(record) -
        causes.filter((cause) => siteKey(cause) === siteKey(record)).length,
    })),
    // A command that fails with no exception is ordinary. A 500 seldom is.
    unexplained: run.hasFailed && run.status && !best
      ? records.filter(stayedInVendorCode).length
      : 0,
    explorable: [inner ?? outer, ...[...others.values()].filter(isOwn), ...others.values()]
      .find((record) => record?.snapshots.size),
    total: log.total,
    isCapped: log.isCapped,
  };
}

/** A throw past the cap on snapshots is not followed to its catch. */
function isAlike(other: ThrowRecord, { thrown, caught }: ThrowRecord): boolean {
  return isSameThrow(other.thrown, thrown) &&
    (!other.caught || !caught || isSamePlace(other.caught.frame, caught.frame));
}

/** On its way to the error page, a framework may throw the cause again, or wrap it. */
function isSameOrPassedOn(record: ThrowRecord, cause: ThrowRecord): boolean {
  const isSame = isSameThrow(cause.thrown, record.thrown);
  if (siteKey(cause) === siteKey(record)) return isSame;
  return !record.place.isProject && record.order > cause.order &&
    (isSame
      ? record.origin === cause.origin && !record.projectPlace
      : record.previous.some((thrown) => isSameThrow(thrown, cause.thrown)));
}

/** The throws that could explain how the run ended. */
function candidatesAmong(records: readonly ThrowRecord[], run: RunFacts): ScoredThrow[] {
  const { hasFailed, status = 0 } = run;
  const hasDied = records.some(({ endedTheScript }) => endedTheScript);
  if (records.length === 0 || !(hasFailed || hasDied || status >= 300)) return [];
  const output = letters(run.output());
  const scored = records.map((record) => ({ record, score: scoreOf(record, output) }))
    // A framework that we do not know may have caught it for its error page.
    .filter(({ record, score }) => score >= (stayedInVendorCode(record) ? QUOTED_SCORE : 1));
  const timely = scored.filter(({ record }) => !isLate(record));
  const strong = timely.filter(({ record, score }) =>
    score >= QUOTED_SCORE || reachedHandler(record) || (hasFailed && score >= HANDLED_SCORE)
  );
  // What decided the status beats whatever went wrong afterwards.
  if (strong.length > 0 && (hasFailed || status >= 300)) return strong;
  if (hasFailed || hasDied) return scored;
  // A redirect or a refusal is often made without any exception, so it takes more to blame one.
  return timely.filter(({ record }) =>
    status >= 400 && leftProjectCode(record) &&
    (record.caught?.height ?? 0) <= FRONT_CONTROLLER_HEIGHT
  );
}

/** The project threw it or caught it. */
function isOwn({ place, caught }: ThrowRecord): boolean {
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
  candidates: readonly ScoredThrow[],
  records: readonly ThrowRecord[],
): ScoredThrow | undefined {
  const height = ({ caught }: ThrowRecord): number => caught?.height ?? Number.MAX_SAFE_INTEGER;
  // Among equal scores, the throw that unwound furthest wins, and then the latest.
  const [best] = candidates.toSorted((a, b) =>
    b.score - a.score || height(a.record) - height(b.record) || b.record.order - a.record.order
  );
  if (!best) return undefined;
  // The page may quote an exception that the project went on to wrap in another.
  const wrapper = records.findLast(({ previous, place }) =>
    place.isProject && previous.some((cause) => isSameThrow(cause, best.record.thrown))
  );
  return { ...best, record: wrapper ?? best.record };
}

/** "row 7" is not quoted by "row 777". */
function isQuoted(message: string, output: string): boolean {
  const mayGoOn = /\d$/.test(message) && message.length < QUOTE_LENGTH;
  return mayGoOn ? new RegExp(`${message}(?!\\d)`).test(output) : output.includes(message);
}

function scoreOf(record: ThrowRecord, output: string): number {
  const { thrown, frames, caught, endedTheScript } = record;
  const message = letters(thrown.message).slice(0, QUOTE_LENGTH);
  const className = letters(thrown.className.replace(/.*\\/, ""));
  const unwound = unwoundBy(record);
  const signs: [isThere: boolean | undefined, weight: number][] = [
    [endedTheScript, 100],
    [record.failedJob !== undefined, QUOTED_SCORE],
    // A short message may be on the page by chance.
    [message.length >= 4 && isQuoted(message, output), message.length >= 8 ? QUOTED_SCORE : 2],
    [className.length > "exception".length && output.includes(className), 1],
    [reachedHandler(record), HANDLED_SCORE],
    [leftProjectCode(record) && !caught?.frame.isProject && !isRescued(record), 4],
    [isOwn(record) || leftProjectCode(record), 2],
    // A harmless one is handled close to its throw.
    [
      !isRescued(record) &&
      (unwound.length >= 3 || (unwound.length > 0 && frames.length - unwound.length <= 2)),
      1,
    ],
  ];
  return signs.reduce((sum, [isThere, weight]) => isThere ? sum + weight : sum, 0);
}

/** The exception that vendor code wrapped in `outer`, if that one lies deeper in project code. */
function wrappedBy(outer: ThrowRecord, records: readonly ThrowRecord[]): ThrowRecord | undefined {
  const inner = outer.previous.flatMap((cause) =>
    records.findLast(({ thrown, order, snapshots }) =>
      order < outer.order && snapshots.size > 0 && isSameThrow(thrown, cause)
    ) ?? []
  );
  // A library's wrapper around its own lower layer says more than that layer does.
  const projectFrames = ({ frames }: ThrowRecord): number =>
    frames.filter(({ isProject }) => isProject).length;
  return inner.find((record) =>
    record.isMadeElsewhere || projectFrames(record) > projectFrames(outer)
  );
}
