import { addressesShell, seeStream } from "../audience.ts";
import type { Outcome, ThrowRecord } from "../debugger/api.ts";
import { compiledPlace, type Frame } from "../project/place.ts";
import { formatExcerpt } from "./excerpt.ts";
import { formatVariables } from "./frame.ts";
import { placeOfThrow } from "./post-mortem.ts";
import { readTestReport, type TestFailure } from "./test-report.ts";
import { at, clip, describeThrown, lines } from "./text.ts";

const LIST_BUDGET = 6000;
const LONGEST_MESSAGE = 700;
const SHORTEST_MESSAGE = 60;
const END_SHARE = 0.4;
const VARIABLES_BUDGET = 800;
const PRINTED_BUDGET = 800;
/** So much of a message tells one throw from another at the same line. */
const MESSAGE_START = 60;

/** The failure's places in the project, innermost first. Paths that are not under the root stay absolute. */
function projectTrace({ trace }: TestFailure): string[] {
  const own = trace.filter((place) => /\.php:\d+$/.test(place) && !/(^|\/)vendor\//.test(place));
  const mapped = own.filter((place) => !/^(\/|phar:)/.test(place));
  return mapped.length > 0 ? mapped : own;
}

function isThrowOf(failure: TestFailure, { thrown, frames, test }: ThrowRecord): boolean {
  const squeeze = (text: string): string => text.replace(/\s+/g, "");
  const firstLine = thrown.message.slice(0, MESSAGE_START).split("\n")[0] ?? "";
  const places = projectTrace(failure);
  return (places.length > 0 || test !== undefined) &&
    squeeze(failure.message).includes(squeeze(firstLine)) &&
    places.every((place) => frameAt(frames, place));
}

/** A runner names a template by its compiled file. */
function frameAt(frames: readonly Frame[], place: string): Frame | undefined {
  return frames.find((frame) =>
    [frame, compiledPlace(frame)].some((each) => at(each).endsWith(place))
  );
}

/** What the application's own handler caught during the failing test, as behind a 500 that it did not expect. */
function throwBehind(
  failed: ThrowRecord,
  handled: readonly ThrowRecord[],
): ThrowRecord | undefined {
  const earlier = handled.findLast(({ order }) => order < failed.order);
  const height = failed.frames.length - failed.frames.findIndex(({ isProject }) => isProject);
  const [its, own] = [earlier, failed].map((record) => record?.frames.at(-height));
  // Pest's tests are closures, which only their last lines tell apart.
  const isInTest = earlier?.caught && earlier.caught.height > height &&
    its?.name === own?.name && its?.path === own?.path && its?.closureEnd === own?.closureEnd;
  return isInTest ? earlier : undefined;
}

/** A library may wrap what a project line threw, as Laravel does for a template. */
function placeOfCause(record: ThrowRecord): string {
  const wrapped = !record.place.isProject && record.previous.find(({ place }) => place?.isProject);
  return wrapped ? wrapped.at : placeOfThrow(record);
}

/** Collision cuts a name at the terminal's edge. The stack has it whole, unless the test is a closure. */
function nameOf({ name }: TestFailure, record: ThrowRecord | undefined): string {
  const test = record?.frames.findLast(({ isProject, name }) => isProject && name.includes("->"));
  return name.endsWith("…") && test && !test.name.includes("{closure")
    ? test.name.replace("->", "::")
    : name;
}

/** An assertion prints its subject first, and what it expected of it last. */
function clipMiddle(message: string, room: number): string {
  const end = Math.floor(room * END_SHARE);
  return message.startsWith("Failed asserting that") && message.length > 2 * room
    ? `${clip(message.slice(0, -end).toWellFormed(), room - end)} ${
      clip(message.slice(-end).toWellFormed(), end)
    }`
    : clip(message, room);
}

/** Takes the place of the output and the post-mortem when a test runner names failures. */
export function formatTestFailures(
  { output, reports }: Outcome,
  scale: number,
): string | undefined {
  const report = output.stdout && readTestReport(output.stdout.text);
  if (!report) return undefined;
  const { failures, summary, printed } = report;
  const { handled } = reports.throws;
  const unclaimed = new Set(handled.filter(({ snapshots }) => snapshots.size > 0));
  // The exception that wraps a template's takes its place and its message.
  const wrapped = new Set(
    reports.throws.records.filter(({ place, projectPlace = place, snapshots }) =>
      projectPlace.compiled && snapshots.size > 0
    ),
  );
  const records = failures.map((failure) => {
    const record = unclaimed.values().find((each) => isThrowOf(failure, each)) ??
      wrapped.values().find((each) => isThrowOf(failure, each));
    if (record) [unclaimed, wrapped].forEach((records) => records.delete(record));
    return record;
  });
  const share = LIST_BUDGET * scale / failures.length;
  const rows = failures.map((failure, index) => {
    const record = records[index];
    const places = record?.test ? [at(record.test)] : projectTrace(failure).map((place) => {
      const frame = frameAt(record?.frames ?? [], place);
      return frame?.compiled ? at(frame) : place;
    });
    const where = [...new Set([places[0], places.at(-1)])].filter(Boolean).join(" ← ");
    const head = `FAILED ${clip(nameOf(failure, record), 160)}${where && ` at ${where}`}${
      record && !record.test ? ` (throw ${record.order})` : ""
    }`;
    const room = Math.min(LONGEST_MESSAGE, Math.max(SHORTEST_MESSAGE, share - head.length));
    // The rows of a data provider share one stack, so a passing row's throw would look the same.
    const behind = record && !/ with (data|\()/.test(failure.name) && throwBehind(record, handled);
    return lines(
      head,
      `  ${clipMiddle(failure.message, room)}`,
      behind &&
        `  during it, throw ${behind.order}: ${describeThrown(behind.thrown, room)} at ${
          placeOfCause(behind)
        }`,
    );
  });
  let left = LIST_BUDGET * scale;
  const shown = rows.filter((row, index) => (left -= row.length + 1) > -200 || index === 0);
  const only = failures.length === 1 && !records[0]?.test
    ? records[0]?.snapshots.values().next().value
    : undefined;
  const side = (name: string, text: string | undefined): string | undefined =>
    text?.trim() && `${name}: ${
      formatExcerpt({ text, total: text.length }, {
        name: name === "printed" ? "stdout" : name,
        budget: PRINTED_BUDGET * scale / 2,
        tailShare: 0.5,
      })
    }`;
  return lines(
    summary,
    shown,
    shown.length < rows.length &&
      `(${rows.length - shown.length} more failures: ${seeStream("stdout")})`,
    only
      ? formatVariables(only, VARIABLES_BUDGET * scale)
      : records.some((record) => record && !record.test) && !addressesShell() &&
        "(variables: context with throw)",
    side("printed", printed),
    side("stderr", output.stderr?.text),
  );
}
