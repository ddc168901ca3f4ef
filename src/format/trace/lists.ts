import { hint } from "../../audience.ts";
import type { TracedPlace } from "../../trace/answers/calls.ts";
import type {
  CallsAnswer,
  ListedCall,
  ListedWrite,
  WritesAnswer,
} from "../../trace/answers/lists.ts";
import { unusualness } from "../outliers.ts";
import { at, clip, lines, plural } from "../text.ts";
import {
  fullPlace,
  PlaceNames,
  rowsWithin,
  shortName,
  showCall,
  showValue,
  showWrite,
} from "./parts.ts";
import { untracedWriteRow } from "./silent-loss.ts";

const UNSEEN_WRITES =
  "A trace has no row for a parameter, a foreach variable, extract, an array literal's key, unset, or a write by reference or reflection.";

/** How the items of one list are told and ranked. */
interface ListStyle<Item> {
  readonly noun: string;
  readonly show: (item: Item, budget: number) => string;
  /** The values in which one item may stand out among those of its line. */
  readonly cells: (item: Item) => string[];
  /** The lower, the sooner it gets room. */
  readonly rank: (item: Item) => number;
  /** The hook that stands for its place, which is then only a line of the dispatcher. */
  readonly hook?: (item: Item) => string | undefined;
}

function nearness({ place, lead }: TracedPlace): number {
  return place.isProject ? 0 : lead ? 1 : 2;
}

/** Each line's first, last and oddest items get room before its others. */
function chooseItems<Item extends TracedPlace>(
  items: readonly Item[],
  style: ListStyle<Item>,
  budget: number,
): Set<Item> {
  const ranked = [...Map.groupBy(items, fullPlace).values()].flatMap((group) => {
    const scores = unusualness(group.map(style.cells));
    const oddest = scores.indexOf(Math.max(...scores.filter((score) => score > 0)));
    const seen = new Set<string>();
    return group.map((item, index) => {
      const isNew = seen.size < seen.add(style.cells(item).join()).size;
      const turn = index === 0
        ? 0
        : !isNew
        ? 6
        : index === oddest
        ? 0.3
        : index === group.length - 1
        ? 0.6
        : 1.5;
      return { item, rank: style.rank(item) + turn };
    });
  }).sort((a, b) => a.rank - b.rank);
  const best = ranked[0]?.rank ?? 0;
  const worthy = ranked.length <= 8 ? ranked : ranked.filter(({ rank }) => rank < best + 5);
  const lengthOf = ({ item }: { item: Item }): number =>
    style.show(item, 70).length + fullPlace(item).length;
  return new Set(rowsWithin(worthy, budget, lengthOf).map(({ item }) => item));
}

function listRows<Item extends TracedPlace>(
  items: readonly Item[],
  count: number,
  style: ListStyle<Item>,
  budget: number,
): string[] {
  const isWhole = !Number.isFinite(budget);
  const chosen = isWhole ? new Set(items) : chooseItems(items, style, budget);
  const places = new PlaceNames();
  const valueBudget = chosen.size === 1 ? 300 : chosen.size <= 5 ? 110 : 70;
  const placeOf = (item: Item): string => {
    const hook = style.hook?.(item);
    if (!hook) return places.withLead(item);
    return `by hook ${clip(hook, 120)}${item.lead ? ` ← ${places.of(item.lead)}` : ""}`;
  };
  const rows = items.filter((item) => chosen.has(item))
    .map((item) => `${style.show(item, valueBudget)}  ${placeOf(item)}`);
  const hidden = items.filter((item) => !chosen.has(item));
  const area = hidden.some(({ place }) => place.isProject) ? "" : " in vendor code";
  const missing = plural(count - chosen.size, `more ${style.noun}`);
  const rest = isWhole
    ? `(${missing} are too many to list)`
    : `(${missing}${area}${hint(": add page 1", "")})`;
  return [...rows, ...count > chosen.size ? [rest] : []];
}

function didYouMean(similar: readonly string[]): string {
  return similar.length > 0
    ? ` Did you mean ${similar.map((name) => clip(name, 100)).join(" or ")}?`
    : "";
}

export function formatWrites(
  { name, count, writes, refused, untraced, similar }: WritesAnswer,
  budget: number,
): string {
  const shown = clip(name, 80);
  if (count + refused.length === 0) {
    return `The trace has no assignment to ${shown}.${
      didYouMean(similar)
    } ${UNSEEN_WRITES} track follows the value itself.`;
  }
  const hasGlobal = writes.some(({ isGlobal }) => isGlobal);
  const hasOwn = writes.some((write) => nearness(write) === 0);
  const style: ListStyle<ListedWrite> = {
    noun: "write",
    show: (write, room) =>
      `${write.isGlobal ? "global " : ""}${showWrite(write, room)}  in #${write.call}${
        write.within && ` ${shortName(write.within)}`
      }`,
    cells: ({ value }) => [value ? showValue(value, 70) : ""],
    // A vendor function's own variable only happens to have the name.
    rank: (write) =>
      nearness(write) +
      ((hasGlobal || hasOwn) && !write.isGlobal && !write.place.isProject && /^\$\w+$/.test(name)
        ? 6
        : 0),
  };
  const isMember = /->|\[/.test(name) && writes.length > 1;
  return lines(
    `${plural(count, "write")} to ${shown}${isMember ? ", of any object or array" : ""}:`,
    listRows(writes, count, style, budget),
    refused.length > 0 && `${plural(refused.length, "assignment")} threw instead:`,
    listRows(refused, refused.length, style, budget / 3),
    untraced.map((write) => `then probably: ${untracedWriteRow(write)}`),
    /^\$\w+$/.test(name) && "(not counted: foreach, extract, unset and writes by reference)",
  );
}

export function formatCalls(answer: CallsAnswer, budget: number): string {
  const { count, calls, inheritedFrom, filtered, definedAt, mayBeUntraced, similar } = answer;
  const name = clip(answer.name, 120);
  const untraced = mayBeUntraced
    ? " PHP compiles most calls of this built-in away, so a trace lacks them."
    : "";
  if (count === 0) {
    if (filtered > 0) return `None of ${plural(filtered, "call")} shows such an argument: ${name}.`;
    if (definedAt) {
      return `The trace has no call of ${name}, though it was loaded: ${at(definedAt)}.`;
    }
    return `The trace has no call of ${name}.${untraced || didYouMean(similar)}`;
  }
  const isOneFunction = calls.every((call) => call.name === calls[0]?.name);
  const home = isOneFunction && calls[0]?.home;
  const style: ListStyle<ListedCall> = {
    noun: "call",
    hook: ({ hook }) => hook,
    show: (call, room) => showCall(isOneFunction ? { ...call, name: "" } : call, room),
    cells: (call) => [call.result, ...call.args].map((value) => value ? showValue(value, 70) : ""),
    rank: (call) => nearness(call) * (calls.some(({ place }) => place.isProject) ? 5 : 1),
  };
  return lines(
    `${plural(count, "call")} of ${isOneFunction ? calls[0]?.name : name}${
      home ? ` (${at(home)})` : ""
    }${inheritedFrom ? ", on objects of any class that inherits it" : ""}${
      answer.isGenerator ? ", counting each time that this generator went on" : ""
    }, each with the line that made it:${untraced}`,
    listRows(calls, count, style, budget),
  );
}
