import {
  type PhpWarning,
  type PostMortem,
  type Reports,
  SNAPSHOTS_PER_PLACE,
  SNAPSHOTS_PER_RUN,
  type ThrowRecord,
  THROWS_WATCHED,
} from "../debugger/api.ts";
import { formatCallers, formatVariables, sourceAround } from "./frame.ts";
import { at, clip, firstRows, lines } from "./text.ts";

const VARIABLES_BUDGET = 800;
const SEE_ALL = 'output with stream "errors"';

function headline({ className, message }: ThrowRecord["thrown"], length: number): string {
  return `${className}${message && `: ${clip(message, length)}`}`;
}

function fateOf({ caught }: ThrowRecord): string {
  if (!caught) return "";
  return caught.frame.isProject ? `, caught at ${at(caught.frame)}` : ", caught in vendor code";
}

export function formatPostMortem({ cause, wrapper, isGuess }: PostMortem, scale: number): string {
  if (!cause) return "";
  const { thrown, place, frames, snapshots, previous } = cause;
  const [[depth, snapshot] = [0, undefined]] = snapshots;
  const isSyntax = /^(Parse|Compile)Error$/.test(thrown.className) && cause.origin &&
    cause.origin !== at(place);
  const throwing = snapshots.get(0);
  const statement = depth > 0 &&
    throwing?.source.find(({ number }) => number === throwing.place.line)?.text.trim();
  const others = [...snapshots].filter(([other, { variables }]) =>
    other !== depth && variables.some(({ value }) => value.kind !== "unset")
  ).map(([other]) => other).sort((a, b) => a - b);
  const chain = previous.map((earlier) =>
    `previous: ${headline(earlier, 200 * scale)} at ${earlier.at}`
  );
  return lines(
    `post-mortem${isGuess ? " (a guess: little ties it to the failure)" : ""}: ${
      headline(thrown, 600 * scale)
    }${isSyntax ? ` in ${cause.origin}` : ""}`,
    `at ${at(place)}${depth === 0 && snapshot?.name ? ` in ${snapshot.name}` : ""}${
      fateOf(wrapper ?? cause)
    }`,
    statement && `> ${clip(statement, 140)}`,
    snapshot && depth > 0 && `#${depth} ${snapshot.name} ${at(snapshot.place)}`,
    snapshot
      ? [
        ...sourceAround(snapshot),
        ...formatVariables(snapshot, VARIABLES_BUDGET * scale),
        ...formatCallers(frames, depth + 1, 5),
      ]
      : "(its variables were not captured: rerun with stopOnException)",
    others.length > 0 && `(also captured: context with stackDepth ${others.join(", ")})`,
    wrapper && `wrapped in ${headline(wrapper.thrown, 200 * scale)}`,
    firstRows(chain, 4, (more) => `(${more} more previous: ${SEE_ALL})`),
  );
}

function throwRows({ others, explorable }: PostMortem, length: number): string[] {
  // What the project threw or caught is more likely of interest than a library's own business.
  return others.toSorted((a, b) => Number(b.isOwn) - Number(a.isOwn)).map((
    { record, count },
  ) =>
    `${record.caught ? "thrown and caught" : "thrown"}${count > 1 ? ` ×${count}` : ""}: ${
      headline(record.thrown, length)
    } at ${at(record.place)}` +
    (record.caught?.frame.isProject ? fateOf(record) : "") +
    (record === explorable ? " (its variables: context)" : "")
  );
}

export function formatOtherThrows(postMortem: PostMortem): string[] {
  const { total, isCapped } = postMortem;
  const rows = firstRows(throwRows(postMortem, 80), 4, (more) => `(${more} more: ${SEE_ALL})`);
  if (!isCapped || (rows.length === 0 && !postMortem.cause)) return rows;
  const unwatched = total >= THROWS_WATCHED ? "; later throws were not watched" : "";
  return [
    ...rows,
    `(${total} throws: snapshots are capped at ${SNAPSHOTS_PER_PLACE} a place and ${SNAPSHOTS_PER_RUN} a run${unwatched})`,
  ];
}

function warningRows(warnings: readonly PhpWarning[], length: number): string[] {
  return warnings.toSorted((a, b) => Number(b.place.isProject) - Number(a.place.isProject)).map((
    { thrown, place, count },
  ) => `PHP ${headline(thrown, length)} at ${at(place)}${count > 1 ? ` (×${count})` : ""}`);
}

export function formatWarnings(warnings: readonly PhpWarning[]): string[] {
  const own = warnings.filter(({ place, thrown }) =>
    place.isProject || thrown.className === "Warning"
  );
  const rows = warningRows(own, 160).slice(0, 5);
  return warnings.length > rows.length
    ? [...rows, `(${warnings.length - rows.length} more PHP notices: ${SEE_ALL})`]
    : rows;
}

/** Everything that a run threw or warned of, uncut. */
export function errorRows({ throws, warnings }: Reports): string[] {
  const thrown = throws.records.flatMap((record) => [
    `${headline(record.thrown, 2000)} at ${at(record.place)}${fateOf(record)}`,
    ...record.previous.map((earlier) => `  previous: ${headline(earlier, 2000)} at ${earlier.at}`),
  ]);
  return [...thrown, ...warningRows(warnings, 2000)];
}
