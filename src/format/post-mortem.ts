import { addressesShell, hint, seeStream } from "../audience.ts";
import {
  type PostMortem,
  type Reports,
  SNAPSHOTS_PER_PLACE,
  SNAPSHOTS_PER_RUN,
  type ThrowRecord,
  THROWS_WATCHED,
} from "../debugger/api.ts";
import { insideFramework, isExpected, isSelfExplaining } from "../frameworks/stacks.ts";
import type { Thrown } from "../php/thrown.ts";
import type { Frame } from "../project/place.ts";
import { formatCallers, formatVariables, sourceAround } from "./frame.ts";
import { formatCycle } from "./recursion.ts";
import { at, clip, describeThrown, firstRows, ledBy, lines, plural } from "./text.ts";
import { warningRows } from "./warnings.ts";

const MESSAGE_LENGTH = 80;
const VARIABLES_BUDGET = 800;
/** A vendor frame's variables are mostly its own services. */
const VENDOR_VARIABLES_BUDGET = 300;

function fateOf({ caught, failedJob }: ThrowRecord): string {
  const failedJobAt = failedJob?.by;
  if (!caught) return failedJobAt ? ", where the job failed itself with it" : "";
  const { by, frame } = caught;
  if (by === "finally") return `, dropped by the return in a finally at ${at(frame)}`;
  if (by) return `, uncaught, so it went to the exception handler at ${at(frame)}`;
  const catcher = frame.isProject ? `at ${at(frame)}` : "in vendor code";
  return `, caught ${catcher}${
    failedJobAt ? `; the job failed itself with it at ${at(failedJobAt)}` : ""
  }`;
}

/** A place in vendor code comes with the project line that led to it. */
export function placeOfThrow({ place, projectPlace }: ThrowRecord): string {
  return `${at(place)}${ledBy(projectPlace)}`;
}

export function formatPostMortem({ cause, wrapper, isGuess }: PostMortem, scale: number): string {
  if (!cause) return "";
  const { thrown, place, frames, snapshots, previous } = cause;
  const [[depth, snapshot] = [0, undefined]] = snapshots;
  const namesPlace = (/^(Parse|Compile)Error$/.test(thrown.className) || cause.isMadeElsewhere) &&
    cause.origin && cause.origin !== at(place);
  const throwing = snapshots.get(0);
  // A library's `throw` statement says no more than its message. A line that PHP itself refused does.
  const isTelling = place.isProject || /^\w*Error$/.test(thrown.className);
  const statement = depth > 0 && isTelling &&
    throwing?.source.find(({ number }) => number === throwing.place.line)?.text.trim();
  const others = [...snapshots].filter(([other, { variables }]) =>
    other !== depth && variables.some(({ value }) => value.kind !== "unset")
  ).map(([other]) => other).sort((a, b) => a - b);
  const isPlain = frames[depth] !== undefined && isSelfExplaining(frames[depth]);
  const cycle = formatCycle(frames);
  const chain = previous.map(({ className, message, at }) => {
    const news = thrown.message.slice(0, 600 * scale).includes(message) ? "" : message;
    return `previous: ${describeThrown({ className, message: news }, 200 * scale)} at ${at}`;
  });
  return lines(
    `post-mortem${isGuess ? " (a guess: little ties it to the failure)" : ""}: ${
      describeThrown(thrown, 600 * scale)
    }${namesPlace ? ` in ${cause.origin}` : ""}`,
    cause.originText && `> ${clip(cause.originText.trim(), 140)}`,
    cause.detail && `  ${clip(cause.detail, 600 * scale)}`,
    `at ${at(place)}${depth === 0 && snapshot?.name ? ` in ${snapshot.name}` : ""}${
      fateOf(wrapper ?? cause)
    }`,
    cycle,
    thrown.message.startsWith("Maximum call stack size") &&
      "(Under Xdebug every call takes C stack, so a deep recursion that ends may pass without it.)",
    statement && `> ${clip(statement, 140)}`,
    snapshot && depth > 0 && `#${depth} ${snapshot.name} ${at(snapshot.place)}`,
    // Beside a broken line of the project, the library's `require` of its file says nothing.
    cause.originText && thrown.className === "ParseError" || isPlain ? undefined : snapshot
      ? [
        ...sourceAround(snapshot),
        ...formatVariables(
          snapshot,
          scale * (snapshot.place.isProject ? VARIABLES_BUDGET : VENDOR_VARIABLES_BUDGET),
        ),
        ...cycle || isCalledByRoutine(frames, depth) ? [] : formatCallers(frames, depth + 1, 5),
      ]
      : !cause.failedJob &&
        `(its variables were not captured: ${
          hint("rerun with stopOnException", "--stop-on-exception")
        })`,
    others.length > 0 && !isPlain && !addressesShell() &&
      `(also captured: context with stackDepth ${others.join(", ")})`,
    wrapper && `wrapped in ${describeThrown(wrapper.thrown, 200 * scale)}`,
    firstRows(chain, 4, (more) => `(${more} more previous: ${seeStream("errors")})`),
  );
}

/** Below this frame there is only the framework's usual way from its front controller. */
function isCalledByRoutine(frames: readonly Frame[], depth: number): boolean {
  const inside = insideFramework(frames);
  return inside.length < frames.length &&
    inside.slice(depth + 1).every(({ isProject, dispatch }) => !isProject && !dispatch);
}

function throwRows({ others }: PostMortem, queryErrors: readonly string[]): string[] {
  // A driver's message begins with words that fit any query, and the error comes after the cut.
  const describe = ({ className, message }: Thrown): string =>
    message.length > MESSAGE_LENGTH && queryErrors.some((error) => message.includes(error))
      ? `${describeThrown({ className, message: "" }, 0)} for a failed query below,`
      : describeThrown({ className, message }, MESSAGE_LENGTH * (others.length === 1 ? 2 : 1));
  // What the project threw or caught is more likely of interest than a library's own business.
  return others.toSorted((a, b) => Number(b.isOwn) - Number(a.isOwn)).map((
    { record, count, isVaried },
  ) =>
    `throw ${record.order}${count > 1 ? ` (×${count}${isVaried ? ", not all alike" : ""})` : ""}: ${
      describe(record.thrown)
    } at ${placeOfThrow(record)}${fateOf(record)}`
  );
}

/** `queryErrors` are those that the same result tells of. */
export function formatOtherThrows(
  postMortem: PostMortem,
  queryErrors: readonly string[] = [],
): string {
  const { total, isCapped, cause, others, unexplained } = postMortem;
  const rows = firstRows(
    throwRows(postMortem, queryErrors),
    4,
    (more) => `(${more} more: ${seeStream("errors")})`,
  );
  const unwatched = total >= THROWS_WATCHED ? "; later throws were not watched" : "";
  return lines(
    rows,
    others.some(({ record }) => record.snapshots.size > 0) && !addressesShell() &&
      "(variables: context with throw)",
    unexplained > 0 &&
      `(${plural(unexplained, "throw")} stayed in vendor code: ${seeStream("errors")})`,
    isCapped && (rows.length > 0 || cause?.snapshots.size === 0) &&
      `(${total} throws: snapshots are capped at ${SNAPSHOTS_PER_PLACE} a place and ${SNAPSHOTS_PER_RUN} a run${unwatched})`,
  );
}

/** Everything that a run threw or warned of, uncut. Of what a framework throws by routine, one of each class. */
export function errorRows({ throws, warnings }: Reports): string[] {
  const { routine = [], others = [] } = Object.groupBy(
    throws.records,
    ({ thrown, frames, endedTheScript }) =>
      !endedTheScript && isExpected(thrown, frames) ? "routine" : "others",
  );
  const describe = (record: ThrowRecord): string =>
    `${describeThrown(record.thrown, 2000)} at ${placeOfThrow(record)}${fateOf(record)}`;
  // Each of the project's own throws keeps its number, since their variables differ.
  const alike = Map.groupBy(
    others,
    (record) =>
      record.place.isProject || record.caught?.frame.isProject ? record : describe(record),
  );
  const thrown = alike.values().toArray().flatMap(([record, ...more]) =>
    !record ? [] : [
      `throw ${record.order}${more.length > 0 ? ` (×${more.length + 1})` : ""}: ${
        describe(record)
      }`,
      ...record.detail ? [`  ${clip(record.detail, 2000)}`] : [],
      ...record.previous.map((earlier) =>
        `  previous: ${describeThrown(earlier, 2000)} at ${earlier.at}`
      ),
    ]
  );
  const usual = Map.groupBy(routine, ({ thrown }) => thrown.className).values().flatMap((
    [record],
  ) => record ? [`by routine, throw ${record.order}: ${describeThrown(record.thrown, 160)}`] : []);
  return [...thrown, ...warningRows(warnings, 2000), ...usual];
}
