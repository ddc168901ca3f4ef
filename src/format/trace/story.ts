import { posix } from "node:path";
import { hint } from "../../audience.ts";
import { isCompound } from "../../php/value.ts";
import type { Excerpt } from "../../trace/answers/call-view.ts";
import type { StoryAnswer, StoryNode } from "../../trace/answers/story.ts";
import { at, clip, lines, plural } from "../text.ts";
import { formatExcerpts, hasTellingPart } from "./excerpts.ts";
import { formatFailures } from "./failures.ts";
import { formatStoppedEvent } from "./hook.ts";
import { PlaceNames, rowsWithin, shortName, showCall, showValue, times } from "./parts.ts";

const MAX_FAILURES = 5;
const VALUE_BUDGET = 44;
/** A guess at what a row's place adds, for choosing rows before their order is known. */
const PLACE_LENGTH = 24;

interface StoryRow {
  readonly node: StoryNode;
  readonly parent: StoryRow | undefined;
  readonly depth: number;
  readonly text: string;
}

/** `told` is how many times this story was given before. Each time adds the next rows by weight. */
export function formatStory(
  answer: StoryAnswer,
  excerpts: readonly Excerpt[],
  budget: number,
  told = 0,
): string {
  const { calls, projectCalls, dropped, roots, failures, stoppedEvents, foldedFolders } = answer;
  const news = [
    ...stoppedEvents.flatMap(formatStoppedEvent),
    ...formatFailures(failures, Number.isFinite(budget) ? MAX_FAILURES : Infinity),
  ];
  // What ended the run early or made a doubtful query is the question, and the story only its background.
  const wasDiverted = (answer.diverters.length > 0 || answer.exit) && !answer.isFormRedirect ||
    hasTellingPart(excerpts);
  const rows = rowsOf(roots, undefined);
  const worthRoom = withoutRoutine(rows, budget);
  const spare = budget - lengthOf(worthRoom) - lines(news).length;
  const code = formatExcerpts(
    excerpts,
    wasDiverted ? budget * 0.75 : Math.max(budget * 0.45, spare),
    new Set(
      failures.slice(0, MAX_FAILURES).flatMap(({ lines = [] }) =>
        lines.map(({ place }) => at(place))
      ),
    ),
  );
  const given = new Set<StoryRow>();
  let chosen = choose(
    worthRoom,
    given,
    wasDiverted && code.length > 0
      ? budget / 4
      : Math.max(budget / 2, budget - lines(news, code).length),
  );
  for (let turn = 0; turn < told && chosen.size > 0; turn++) {
    for (const row of chosen) given.add(row);
    chosen = choose(rows, given, budget);
  }
  if (told > 0 && chosen.size === 0) {
    return "The story has no more rows than were given. Open one with call: NUMBER, or add page 1 to read it all again.";
  }
  const places = new PlaceNames();
  const missing = rows.filter((row) => !chosen.has(row) && !given.has(row));
  return lines(
    told > 0
      ? "The rows that were left out before, below their callers:"
      : rows.length === 0
      ? `No project function is among the ${plural(calls, "traced call")}.`
      : `${projectCalls} of ${calls} calls were the project's. In order, each with where it is defined:`,
    rows.filter((row) => chosen.has(row)).map((row) => {
      const { call } = row.node;
      if (given.has(row)) return reminderOf(row);
      const place = row.node.writes.length > 0 ? call.place : !call.isFile && call.home;
      return place ? `${row.text}  ${places.of(place)}` : row.text;
    }),
    missing.length > 0 &&
      `(${missing.length} lesser rows left out${
        hint(": trace gives the next, and with page 1 all", "")
      })`,
    told === 0 && dropped > 0 && `(${plural(dropped, "call")} did not fit the tree)`,
    told === 0 && foldedFolders.length > 0 &&
      `(published, and so read as vendor code here: ${
        clip(foldedFolders.map((folder) => posix.basename(folder)).join(", "), 240)
      })`,
    told === 0 ? [...news, ...code] : [],
  );
}

/** A row that was given before, and now only shows where its children belong. */
function reminderOf({ node: { call }, depth }: StoryRow): string {
  return `${" ".repeat(depth)}#${call.number} ${call.isFile ? call.name : shortName(call.name)}`;
}

/** Routine rows get room at first only in a short story, and start-up only where there is no other. */
function withoutRoutine(rows: readonly StoryRow[], budget: number): readonly StoryRow[] {
  if (!Number.isFinite(budget)) return rows;
  const length = lengthOf(rows);
  const rest = rows.filter(({ node }) => !node.isRoutine || (length <= budget && !node.isStartUp));
  return rest.length === 0 ? rows : rest;
}

function lengthOf(rows: readonly StoryRow[]): number {
  return rows.reduce((sum, { text }) => sum + text.length + PLACE_LENGTH, 0);
}

function rowsOf(nodes: readonly StoryNode[], parent: StoryRow | undefined): StoryRow[] {
  return nodes.flatMap((node) => {
    const depth = parent ? parent.depth + 1 : 0;
    const row = { node, parent, depth, text: " ".repeat(depth) + describe(node) };
    return [row, ...rowsOf(node.children, row)];
  });
}

function describe(node: StoryNode): string {
  const { call, hook, odd } = node;
  // A dispatcher takes the result of every callback, also of one that has none.
  const isVoid = call.result?.kind === "scalar" && call.result.text === "null" &&
    !call.place.isProject &&
    call.args.every((value) =>
      value.kind === "object" || value.kind === "string" && value.size === 0
    );
  // WordPress gives an action without arguments an empty string.
  const args = hook ? call.args.filter(({ kind }) => kind !== "string") : call.args;
  return [
    hook && `[${shortName(hook)}] `,
    showCall(isVoid ? { ...call, args, result: undefined } : call, VALUE_BUDGET),
    describeLaterCalls(node),
    node.writes.length > 0 && ` → ${clip(node.writes.join(", "), 120)}`,
    node.isRepeatedInFiring && ", twice in one firing",
    odd && odd.number !== call.number &&
    `; odd one: ${showCall({ ...odd, name: "" }, VALUE_BUDGET)}`,
  ].filter(Boolean).join("");
}

/** Only calls that look alike are multiplied, since `×` would give all the first one's values. */
function describeLaterCalls({ count, results, hasOtherArguments, odd }: StoryNode): string {
  if (results.length === 0 && !hasOtherArguments && !odd) return times(count);
  const [first, ...later] = results.map((value) =>
    value.kind === "unset"
      ? "(did not return)"
      : showValue(value, isCompound(value) ? VALUE_BUDGET : 0)
  );
  const isNews = later.some((text) => text !== first);
  const listed = isNews ? rowsWithin(later, 50, ({ length }) => length) : [];
  const values = listed.length + 1 < count ? [...listed, "…"] : listed;
  return `, then ${count - 1} more${hasOtherArguments ? " with other arguments" : ""}${
    isNews ? `: ${values.join(", ")}` : ""
  }`;
}

/** The heaviest rows that fit and were not `given` yet, each with the rows above it. */
function choose(
  rows: readonly StoryRow[],
  given: ReadonlySet<StoryRow>,
  budget: number,
): Set<StoryRow> {
  const chosen = new Set<StoryRow>();
  const rank = ({ node, depth }: StoryRow): number => node.weight - depth / 20;
  let left = budget;
  for (const row of rows.toSorted((a, b) => rank(b) - rank(a))) {
    if (given.has(row)) continue;
    const needed: StoryRow[] = [];
    for (let each: StoryRow | undefined = row; each && !chosen.has(each); each = each.parent) {
      needed.push(each);
    }
    const cost = needed.reduce(
      (sum, each) =>
        sum + (given.has(each) ? reminderOf(each).length : each.text.length + PLACE_LENGTH),
      0,
    );
    if (cost > left) continue;
    left -= cost;
    for (const each of needed) chosen.add(each);
  }
  return chosen;
}
