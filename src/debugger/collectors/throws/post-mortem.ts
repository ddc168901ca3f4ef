import type { PostMortem, ThrowRecord } from "../../api.ts";
import type { RunFacts } from "../collector.ts";
import { isSameThrow, siteKey, type ThrowLog } from "./throw-log.ts";

const QUOTE_LENGTH = 60;
const GUESS_SCORE = 2;
const QUOTED_SCORE = 8;

/** Chooses the cause among the throws. Error pages and logs tend to quote the exception that mattered. */
export function postMortemOf(
  log: ThrowLog,
  run: RunFacts,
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
    const isTold = told.some((thrown) => isSameThrow(thrown, record.thrown));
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
      isOwn: isOwn(record),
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
  records: readonly ThrowRecord[],
  output: string,
): { record: ThrowRecord; score: number } | undefined {
  const scored = records.map((record) => ({ record, score: scoreOf(record, output) }));
  const height = ({ caught }: ThrowRecord): number => caught?.height ?? Number.MAX_SAFE_INTEGER;
  // Among equal scores, the throw that unwound furthest wins, and then the latest.
  const [best] = scored.sort((a, b) =>
    b.score - a.score || height(a.record) - height(b.record) || b.record.order - a.record.order
  );
  if (!best || best.score === 0) return undefined;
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
  return inner.find((record) => projectFrames(record) > projectFrames(outer));
}
