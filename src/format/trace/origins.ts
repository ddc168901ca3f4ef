/** The steps back from a tracked text, a row each. */

import { toText } from "../../bytes.ts";
import { isCompound, textOf, type Value } from "../../php/value.ts";
import type {
  Crossing,
  OriginEvent,
  OriginStep,
  Pitfall,
  SkippedTurns,
} from "../../trace/answers/track.ts";
import { isSamePlace } from "../../project/place.ts";
import { at, clip, plural, runsOf } from "../text.ts";
import { shortenedSql } from "../sql-text.ts";
import {
  PlaceNames,
  shortName,
  showCall,
  showCode,
  showOperands,
  showValue,
  times,
} from "./parts.ts";

const MAX_LISTED = 8;

/** Leaves out the steps that only handed the value on. A template's line stays, as it is where the value shows. */
export function withoutCopies(step: OriginStep): OriginStep {
  const from = step.from.map(withoutCopies).flatMap((earlier) => {
    const { event, from, isGuess } = earlier;
    const isCopy = event.kind === "statement" && !event.guard && !event.rightSides &&
      !event.skipped &&
      !event.pitfall && !event.statement.skippedCallbackOf &&
      !earlier.place.compiled &&
      (event.isCopy || event.statement.operands.length === 0);
    return isCopy && from.length > 0
      ? from.map((each) => ({ ...each, isGuess: isGuess || each.isGuess }))
      : earlier;
  });
  return { ...step, from };
}

/** A single chain stays flat, and only a fork is indented. */
export function originRows(
  all: readonly OriginStep[],
  places: PlaceNames,
  depth: number,
  isRoot = true,
): string[] {
  // A line that is given for its literal text says nothing beside the same line with its values.
  // Nor does the whole request beside its field.
  const isRepeat = ({ event, place }: OriginStep): boolean =>
    all.some((other) =>
      event.kind === "literal"
        ? other.event.kind === "statement" && isSamePlace(other.place, place)
        : event.kind === "input" && other.event.kind === "input" && !event.key && other.event.key
    );
  const steps = all.filter((step) => !isRepeat(step));
  return steps.flatMap((step) => {
    const head = `${" ".repeat(depth)}${isRoot ? "" : "← "}${step.isGuess ? "(a guess) " : ""}`;
    const isNumbered = step.call > 0 && !/^(call|read|input)$/.test(step.event.kind);
    // Where in a library a query ran, or the request was unpacked, tells nothing.
    const { kind } = step.event;
    const isQuery = step.event.kind === "read" && step.event.crossing.query !== undefined;
    const isPlaceless = kind === "input" && step.isGuess ||
      !step.place.isProject && (kind === "input" || (isQuery && !step.lead));
    const place = isPlaceless
      ? ""
      : `${kind === "read" ? places.of(step.lead ?? step.place) : places.withLead(step)}  `;
    const row = `${head}${place}${describeEvent(withoutToldGuard(step))}${
      isNumbered ? `  #${step.call}` : ""
    }`;
    const isFork = step.from.length > 1 || steps.length > 1;
    return [row, ...originRows(step.from, places, depth + Number(isFork), false)];
  });
}

/** The next step may be the test around this one. */
function withoutToldGuard({ event, from }: OriginStep): OriginEvent {
  const isTold = event.kind === "statement" &&
    from.some((earlier) =>
      earlier.event.kind === "statement" && earlier.event.statement.code === event.guard?.code
    );
  return isTold ? { ...event, guard: undefined } : event;
}

function describeEvent(event: OriginEvent): string {
  switch (event.kind) {
    case "statement": {
      const { statement, guard, rightSides } = event;
      const guardValues = guard && showOperands(guard, 40);
      const values = showOperands(statement, 50);
      const notes = [
        values && (rightSides && event.turn ? `${values} in turn ${event.turn}` : values),
        statement.skippedCallbackOf && `${statement.skippedCallbackOf}() did not call its closure`,
        event.pitfall && describePitfall(event.pitfall),
        event.replaced && `over the ${showValue(event.replaced, 40)} that the template was given`,
        rightSides && `each time: ${listValues(rightSides)}`,
        event.skipped && describeSkipped(event.skipped),
        guard &&
        `${guard.isElse ? "in the else of" : "under"} ${showCode(guard.code, 100)}${
          guardValues && ` with ${guardValues}`
        }`,
      ].filter(Boolean);
      return `${showCode(statement.code)}${notes.length > 0 ? `  ⇒ ${notes.join("; ")}` : ""}`;
    }
    case "call":
      return showCall(event.call, 80);
    case "read": {
      const { crossing, key, value, rows } = event;
      const field = key !== undefined && value
        ? `${clip(columnNamed(toText(key), crossing), 60)} = ${showValue(value, 60)} `
        : rows === undefined
        ? ""
        : `${rows === 0 ? "no row" : plural(rows, "row")} `;
      return `${field}read from the ${crossing.channel}: ${describeCrossing(crossing)}`;
    }
    case "input":
      return `from ${event.name}: ${
        event.key === undefined ? "" : `${clip(toText(event.key), 60)} = `
      }${showValue(event.value, 60)}`;
    case "literal":
      if (event.leftOutAt) {
        return `${showCode(event.code)}  ⇒ the default, as ${
          at(event.leftOutAt.place)
        } gave none: ${showCode(event.leftOutAt.code, 100)}`;
      }
      if (event.uncalled) {
        return `${showCode(event.code)}  ⇒ in ${event.uncalled}, which has no traced call`;
      }
      return showCode(event.code) + (event.isInElse ? "  ⇒ in the else" : "") +
        (event.condition ? `  ⇒ under if (${showCode(event.condition, 100)})` : "");
    case "end":
      return `${shortName(event.name)} ended here without a return, and so gave null`;
    case "first":
      return `first seen at ${showCode(event.code)}`;
  }
}

/** An ORM reads `t0.amount AS amount_4`, and its user knows only the first name. */
function columnNamed(key: string, { query }: Crossing): string {
  const column = key.replace(/_\d+$/, "");
  return textOf(query?.sql)?.includes(`.${column} AS ${key}`) ? column : key;
}

function describePitfall(pitfall: Pitfall): string {
  switch (pitfall.kind) {
    case "copy":
      return `into a copy${
        pitfall.mayBeObject ? " unless it is an object" : ""
      }, as the ${pitfall.of} has no &`;
    case "reference":
      return `writes through the reference that line ${pitfall.line} left`;
    case "fallThrough":
      return `fell through from ${showCode(pitfall.from, 60)}`;
    case "shallowClone":
      return `${showCode(pitfall.code, 60)} at ${at(pitfall.place)} shares each ${
        shortName(pitfall.className)
      } with its original`;
    case "idleLoop":
      return `it never wrote to ${showCode(pitfall.variable, 60)}${
        pitfall.skipped ? `: ${describeSkipped(pitfall.skipped)}` : ""
      }`;
    case "renumbered":
      return `the ... ${
        pitfall.areNew ? "numbered the integer keys anew, as" : "renumbered the keys"
      } ${clip(pitfall.keys.join(", "), 60)}`;
    case "twinKey":
      return `beside ${JSON.stringify(clip(toText(pitfall.key), 60))} its table has ${
        JSON.stringify(clip(toText(pitfall.twin.name), 60))
      } => ${showValue(pitfall.twin.value, 40)}${
        pitfall.place ? `, as ${at(pitfall.place)} spells it` : ""
      }`;
    case "finallyReturn":
      return "in a finally, so it replaces any other return or throw";
  }
}

function describeSkipped({ code, count, total, call }: SkippedTurns): string {
  return `${showCode(code, 100)} left out ${count} of ${total}, first by ${showCall(call, 100)}`;
}

function listValues(values: readonly Value[]): string {
  const texts = values.map((value) => showValue(value, 24));
  if (texts.length <= MAX_LISTED) return texts.join(", ");
  // Values that only read alike are not counted as equal.
  const runs = values.some(isCompound) ? [] : runsOf(texts);
  return runs.length > 0 && runs.length <= MAX_LISTED
    ? runs.map((run) => `${run[0]}${times(run.length)}`).join(", ")
    : `${texts.slice(0, 6).join(", ")}, …, ${texts.at(-1)} (${texts.length} in all)`;
}

export function describeCrossing({ call, query, file }: Crossing): string {
  if (file) return `${clip(file, 120)}  #${call.number}`;
  if (query?.sql.kind !== "string") {
    return showCall(call.result?.kind === "scalar" ? call : { ...call, result: undefined }, 120);
  }
  // The row above names the column that matters.
  const brief = shortenedSql(toText(query.sql.bytes), 200);
  return `${query.isGuess ? "probably " : ""}${clip(brief, 220)}${
    query.bound.length > 0
      ? ` [${query.areValuesEarly ? "when bound: " : ""}${listValues(query.bound)}]`
      : ""
  }${query.hasFailed ? ", which failed" : ""}  #${call.number}`;
}
