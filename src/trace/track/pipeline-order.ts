/** A value that passed through several steps of one loop or pipeline depends on their order. */

import { posix } from "node:path";
import type { QuotedLine } from "../answers/calls.ts";
import type { PipelineOrder } from "../answers/source-lines.ts";
import { type OriginStep, stepsIn } from "../answers/track.ts";
import { fileOfClass } from "../reader/class-files.ts";
import { withParents } from "../reader/class-parents.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { linesMatching } from "./literals.ts";
import { regexEscape } from "./patterns.ts";

const MAX_STEPS = 12;
/** A step that is not on the way may be the misplaced one, so up to this many are all looked for. */
const FEW_STEPS = 6;
/** A class that more lines name than this is not only listed. */
const MAX_MENTIONS = 2;
const MAX_ENTRY_LINES = 4;
const PRIORITY = /priority/i;

export function orderOfSteps(
  trace: Trace,
  origins: readonly OriginStep[],
): PipelineOrder | undefined {
  const steps = stepsIn(origins).filter(({ isGuess, event }) => !isGuess && event.kind !== "read");
  const frames = steps.flatMap(({ call }) => {
    const methods = trace.stack(call).filter((frame) => isMethodOfProject(trace, frame));
    // The steps of a pipeline lie within each other, and the innermost did the work.
    return [...Map.groupBy(methods, (frame) => dispatchOf(trace, frame)).values()]
      .flatMap((same) => same.slice(0, 1));
  });
  const groups = [...Map.groupBy(frames, (frame) => dispatchOf(trace, frame)).values()]
    .map((same) => [...new Map(same.map((frame) => [classOf(trace, frame), frame])).values()]);
  const onWay = groups.find((distinct) => distinct.length > 1)?.sort((a, b) => a - b) ??
    groups.find(([only = 0]) => isBeforeOtherWriter(trace, only, steps));
  const all = onWay && roundAround(trace, onWay);
  if (!onWay || !all) return undefined;
  const naming = inOrderOfSource(
    (all.length <= FEW_STEPS ? all : onWay).flatMap((call) => linesThatOrder(trace, call)),
  );
  return {
    place: trace.site(trace.stack(all[0] ?? 0).find((call) => trace.isFromProject(call)) ?? 0),
    names: all.map((call) => classOf(trace, call)),
    lines: [...naming, ...listOfHolders(trace, naming)],
  };
}

/** A later step of its round writes by the same function, and so the value lacks what that step adds. */
function isBeforeOtherWriter(trace: Trace, step: number, way: readonly OriginStep[]): boolean {
  const lines = way.flatMap(({ call, place }) => call === step ? place.line : []);
  const writers = trace.children(step).filter((call) =>
    lines.includes(trace.line(call)) && trace.isProject(call) &&
    (trace.tracedResult(call) ?? "NULL") === "NULL"
  ).map((call) => trace.callee(call)).toArray();
  return writers.length > 0 &&
    (roundAround(trace, [step]) ?? []).some((later) =>
      later > step && trace.children(later).some((call) => writers.includes(trace.callee(call)))
    );
}

function isMethodOfProject(trace: Trace, call: number): boolean {
  const { name, shortName, kind } = trace.callee(call);
  return kind === "function" && trace.isProject(call) && name.includes("::") &&
    !trace.home(call)?.compiled && !/^(\{closure|__construct)/.test(shortName) &&
    trace.stack(call).some((frame) => isCalledByFunction(trace, frame, call));
}

/** A project function made the call, itself or through a library's loop. That leaves out middleware, which `hook` tells of. */
function isCalledByFunction(trace: Trace, frame: number, call: number): boolean {
  const caller = trace.parent(frame);
  return trace.isFromProject(frame) && trace.callee(caller).kind === "function" &&
    (frame === call || !trace.isProject(frame) && leadingCall(trace, frame) === frame);
}

function dispatchOf(trace: Trace, call: number): string {
  return `${trace.callee(call).shortName} ${trace.line(call)} ${trace.site(call).path}`;
}

/** A trace names an inherited method by the class that declares it. The methods that it calls tell the heir. */
function classOf(trace: Trace, call: number): string {
  const ownerOf = (each: number): string => trace.callee(each).name.replace(/::.*/, "");
  const own = ownerOf(call);
  const heirs = trace.children(call).take(MAX_STEPS).filter((child) => trace.isProject(child))
    .map(ownerOf).filter((name) => withParents(trace, name).includes(own));
  return heirs.reduce(
    (known, name) => withParents(trace, name).includes(known) ? name : known,
    own,
  );
}

/** All steps of the one round in which these ran. Undefined if a class ran twice in it, as for a list of records. */
function roundAround(trace: Trace, onWay: readonly number[]): number[] | undefined {
  const [first = 0] = onWay;
  const dispatch = dispatchOf(trace, first);
  const runner = trace.stack(first).find((frame) =>
    trace.isProject(frame) && dispatchOf(trace, frame) !== dispatch &&
    onWay.every((call) => trace.contains(frame, call))
  );
  if (runner === undefined) return undefined;
  const { shortName } = trace.callee(first);
  const calls = trace.callsOf(
    (callee) => callee.shortName === shortName && trace.isProjectCallee(callee),
    { from: runner, to: trace.after(runner) },
  ).filter((call) => dispatchOf(trace, call) === dispatch).take(MAX_STEPS + 1).toArray();
  const classes = new Set(calls.map((call) => classOf(trace, call)));
  return calls.length <= MAX_STEPS && classes.size === calls.length ? calls : undefined;
}

/** Where other code or the settings name its class, and where that or its nearest parent names a priority. */
function linesThatOrder(trace: Trace, call: number): QuotedLine[] {
  const className = classOf(trace, call);
  const files = withParents(trace, className).flatMap((name) =>
    fileOfClass(trace, name)?.path ?? []
  );
  const others = trace.filesRunOfProject.filter((path) => path !== files[0]);
  const mentions = linesMatching(trace, others, namingPattern(className));
  return [
    ...mentions.length <= MAX_MENTIONS ? mentions : [],
    ...serviceEntries(trace, className, trace.home(call)?.path ?? ""),
    ...linesMatching(trace, files, PRIORITY).slice(0, 1).map((line) => withItsNumber(trace, line)),
  ];
}

/** The head of a method that gives a priority comes with the next line that has a number. */
function withItsNumber(trace: Trace, { place, code }: QuotedLine): QuotedLine {
  const below = trace.source(place.path)?.range(place.line, place.line + 2) ?? [];
  const { number = place.line, text = code } = below.find((line) => /\d/.test(line.text)) ?? {};
  return number === place.line
    ? { place, code }
    : { place: { ...place, line: number }, code: `${code} … ${text.trim()}` };
}

function namingPattern(className: string): RegExp {
  const name = regexEscape(className.replace(/.*\\/, ""));
  return new RegExp(`\\b${name}::class|\\bnew [\\w\\\\]*\\b${name}\\b|['"\\\\]${name}['"]`);
}

/** A container is compiled from files that no run reads. An entry goes on over the deeper lines below it. */
function serviceEntries(trace: Trace, className: string, file: string): QuotedLine[] {
  const folders = posix.dirname(file).split("/").map((_, at, parts) =>
    parts.slice(0, parts.length - at).join("/")
  );
  const paths = folders.flatMap((folder) =>
    trace.frameworks.serviceFiles.map((name) => `${folder}/${name}`)
  ).filter((path) => trace.file(path).isProject);
  const pattern = new RegExp(`${regexEscape(className)}\\b(?!\\\\)`);
  return linesMatching(trace, paths, pattern).slice(0, MAX_MENTIONS).map(({ place, code }) => {
    const [head = "", ...below] = trace.source(place.path)?.lines
      .slice(place.line - 1, place.line + MAX_ENTRY_LINES) ?? [];
    const end = below.findIndex((line) => line.search(/\S/) <= head.search(/\S/));
    const rest = below.slice(0, end < 0 ? undefined : end).map((line) => line.trim());
    return { place, code: [code, ...rest].join(" ") };
  });
}

/** Classes that several providers add are in the order of the list that names those providers. */
function listOfHolders(trace: Trace, naming: readonly QuotedLine[]): QuotedLine[] {
  const holders = [...new Set(naming.map(({ place }) => place.path))];
  const found = holders.map((path) =>
    linesMatching(trace, trace.filesRunOfProject, namingPattern(posix.basename(path, ".php")))
  );
  const isOneList = holders.length > 1 &&
    found.every(([line, other]) => line && !other && line.place.path === found[0]?.[0]?.place.path);
  return isOneList ? found.flat().sort((a, b) => a.place.line - b.place.line) : [];
}

/** Each file's lines stand together and in its order, so that two lists do not mix. */
function inOrderOfSource(lines: readonly QuotedLine[]): QuotedLine[] {
  return [...Map.groupBy(lines, ({ place }) => place.path).values()].flatMap((same) =>
    [...new Map(same.map((line) => [line.place.line, line])).values()]
      .sort((a, b) => a.place.line - b.place.line)
  );
}
