import { hint } from "../audience.ts";
import { toText } from "../bytes.ts";
import type { FrameSnapshot } from "../debugger/api.ts";
import { isPassingOn } from "../frameworks/stacks.ts";
import type { SourceLine } from "../php/source/source-text.ts";
import { languageOf } from "../php/templates/line-map.ts";
import { type Entry, isCompound, type Value, viewOf } from "../php/value.ts";
import type { Frame } from "../project/place.ts";
import { cycleAt } from "./recursion.ts";
import { at, clip, firstRows, plural } from "./text.ts";
import { labelled, render, type Rendered } from "./value.ts";

const LONGEST_LINE = 160;
const BUDGET_IN_USE = 260;
const BUDGET_OTHERWISE = 110;
/** Among more variables than this, as in a CMS's global scope, the first by name say nothing. */
const CROWD = 60;
/** The distance of a variable that the lines around do not name. */
const NOT_NAMED = 9;

export function numberedLines(all: readonly string[], first: number, last: number): SourceLine[] {
  const start = Math.max(1, first);
  return all.slice(start - 1, last).map((text, index) => ({ number: start + index, text }));
}

/** Numbered lines, with `>` at `current`, and without the indentation that they share. */
export function formatSource(
  source: readonly SourceLine[],
  current: number | undefined,
  longest = LONGEST_LINE,
): string[] {
  const indents = source.filter(({ text }) => text.trim()).map(({ text }) => text.search(/\S/));
  const indent = Math.min(...indents);
  const width = String(source.at(-1)?.number ?? 0).length;
  return source.map(({ number, text }) =>
    `${number === current ? ">" : " "} ${String(number).padStart(width)} | ${
      clip(text.slice(indent), longest)
    }`.trimEnd()
  );
}

export function isTelling(line: string): boolean {
  return !/^\s*(\{|<\?php|\/\*\*|\*\/)?\s*$/.test(line);
}

export function sourceAround({ source, place }: FrameSnapshot): string[] {
  const telling = source.filter(({ text, number }) => number === place.line || isTelling(text));
  return formatSource(telling, place.line);
}

/** The variables that are set, those that the lines around use first, and then what was cut, or `advice` in its place. */
export function formatVariables(
  { variables, source, place }: FrameSnapshot,
  budget: number,
  advice?: string,
): string[] {
  const distanceOf = ({ name }: Entry): number => {
    // Twig names its variables without a dollar sign.
    const spelled = toText(name).replace(languageOf(place.path) === "twig" ? /^\$/ : /^static/, "");
    const use = new RegExp(`${/^\w/.test(spelled) ? "\\b" : ""}${RegExp.escape(spelled)}(?!\\w)`);
    return Math.min(
      ...source.filter(({ text }) => use.test(text)).map(({ number }) =>
        Math.abs(number - place.line)
      ),
    );
  };
  const ranked = variables.filter(({ value }) => value.kind !== "unset")
    .map((entry) => ({ ...entry, distance: Math.min(distanceOf(entry), NOT_NAMED) }))
    .filter(({ name, value, distance }) =>
      distance < NOT_NAMED || !(name.startsWith("static::") || isSilentService(value))
    )
    .sort((a, b) =>
      a.distance - b.distance || Number(a.name === "$this") - Number(b.name === "$this")
    );
  const context = source.map(({ text }) => text.slice(0, 1000)).join();
  const rows: Rendered[] = [];
  let left = budget;
  for (const [index, { name, value, distance }] of ranked.entries()) {
    if (distance === NOT_NAMED && ranked.length > CROWD) break;
    // Each of those still to come is owed a few characters.
    const spare = left - Math.min(ranked.length - index - 1, 15) * 30;
    const room = Math.min(
      // What a view shows is all worth its room.
      distance <= 1 || viewOf(value) !== value
        ? BUDGET_IN_USE
        : BUDGET_OTHERWISE * (ranked.length <= 6 ? 2 : 1),
      spare,
    );
    const row = labelled(`${clip(toText(name), 60)} = `, render(value, room, { context }));
    if (row.text.length > left && rows.length > 0) break;
    rows.push(row);
    left -= row.text.length + 1;
  }
  const missing = ranked.length - rows.length;
  const cuts = [
    missing > 0 && `${plural(missing, "more variable")}${hint(": context", "")}`,
    rows.some(({ isCut }) => isCut) &&
    hint("cut values: property_get", "cut values: --log prints a part"),
  ].filter(Boolean);
  return [
    ...rows.map(({ text }) => text),
    ...cuts.length > 0 ? [`(${advice ?? cuts.join("; ")})`] : [],
  ];
}

/** A framework's container and the like, which would show as a bare class. `context` lists them. */
function isSilentService(value: Value): boolean {
  const view = isCompound(value) ? value.view : undefined;
  return view?.isVendor === true && view.entries.every(({ isQuiet }) => isQuiet);
}

/**
 * The frames from `from` on. Runs of vendor frames and of recursive calls are folded. With
 * `foldsMiddleware`, the project's middleware that only passed the request on joins the vendor frames.
 */
export function foldFrames(
  frames: readonly Frame[],
  from: number,
  { foldsMiddleware = false } = {},
): string[] {
  const isPlumbing = frames.map(({ isProject }, depth) =>
    !isProject || (foldsMiddleware && isPassingOn(frames, depth))
  );
  const labels = frames.map(frameLabel);
  const rows: string[] = [];
  for (let depth = from; depth < frames.length; depth++) {
    const cycle = cycleAt(labels, depth);
    if (cycle && cycle.length > 1) {
      const { length, end } = cycle;
      rows.push(
        ...foldFrames(frames.slice(0, depth + length), depth),
        `#${depth + length}–${end - 1} those ${length} calls again and again`,
      );
      depth = end - 1;
      continue;
    }
    const first = depth;
    const isOwn = !isPlumbing[depth];
    const label = labels[depth];
    const joins = (next: Frame | undefined): boolean =>
      next !== undefined &&
      (isOwn ? frameLabel(next) === label : isPlumbing[depth + 1] === true && first > 0);
    while (joins(frames[depth + 1])) depth++;
    rows.push(
      first === depth
        ? `#${depth} ${label}`
        : `#${first}–${depth} ${isOwn ? label : vendorLabel(frames.slice(first, depth + 1))}`,
    );
  }
  return rows;
}

/** Of a framework's frames, a developer thinks only of the hooks and events that they fire. */
function vendorLabel(frames: readonly Frame[]): string {
  const fired = [...new Set(frames.flatMap(({ dispatch }) => dispatch ? clip(dispatch, 120) : []))];
  const shown = firstRows(fired, 3, (more) => `${more} more`).join(" ← ");
  const middleware = frames.filter(({ isProject }) => isProject)
    .map(({ name }) => clip(name.replace(/->.*/, "").replace(/.*\\/, ""), 60));
  const passed = firstRows(middleware, 4, (more) => `${more} more`).join(", ");
  return `in vendor code${shown && `: ${shown}`}${passed && `, through middleware ${passed}`}`;
}

export function frameLabel(frame: Frame): string {
  return `${clip(frame.dispatch ?? frame.name, 120)} ${clip(at(frame), 200)}`;
}

export function formatCallers(frames: readonly Frame[], from: number, most: number): string[] {
  return firstRows(
    foldFrames(frames, from, { foldsMiddleware: true }),
    most,
    () => `(${frames.length} frames in all${hint(": stack", "")})`,
  );
}

/** Every variable of a scope, a row each. */
export function variableRows(variables: readonly Entry[]): string[] {
  const set = variables.filter(({ value }) => value.kind !== "unset");
  const unset = variables.filter(({ value }) => value.kind === "unset").map(({ name }) =>
    toText(name)
  );
  const share = Math.min(400, Math.max(80, 4000 / set.length));
  const rows = set.map(({ name, value }) =>
    labelled(`${clip(toText(name), 200)} = `, render(value, share))
  );
  return [
    ...rows.map(({ text }) => text),
    ...unset.length > 0 ? [`unset: ${unset.join(", ")}`] : [],
    ...rows.some(({ isCut }) => isCut) ? ["(cut values: property_get)"] : [],
  ];
}
