/** The project's own calls as a tree, in which repeats are one node. */

import type { Value } from "../../php/value.ts";
import { needsText } from "../answers/failures.ts";
import type { StoryAnswer, StoryNode } from "../answers/story.ts";
import { routineOf } from "../flow/body.ts";
import { describeWithResult } from "../flow/returns.ts";
import { type Callee, signatureOf } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import { publishedFolderOf } from "../reader/published-code.ts";
import type { Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { silentFailures } from "./failures.ts";
import { hookThatCalled } from "./hook-names.ts";
import { oddOneOut } from "../flow/odd-one.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import { isRefusal } from "./refusals.ts";
import { writesByCall } from "./sent-writes.ts";
import { stoppedEvents } from "./stopped-events.ts";
import { type RunEnding, whatEnded } from "./story-ending.ts";
import {
  FIRST_STAGE,
  isProbedGetter,
  isRoutine,
  PUBLISHED_SHARE,
  shareOfCall,
  stageOf,
  statusCalls,
  type StoryStage,
  WEIGHT_OF_REFUSAL,
  WEIGHT_OF_WRITE,
  weightOf,
} from "./story-weights.ts";

/** Blade requires a compiled view, and Twig calls these methods of it. */
const TEMPLATE_BODY = /^(require|include|dodisplay|(block|macro)_.*)$/;
const MAX_GROUPS = 3000;
/** Calls this near the top have as many again, so that a long start-up cannot hide the run's end. */
const OUTER_DEPTH = 4;
/** Of the lines from which one call calls a function, the later ones share a row. */
const MAX_SITES = 6;
const MAX_DEPTH = 60;
/** Only so many calls are read in the search for odd ones. */
const MAX_COMPARED = 50_000;
const MAX_RESULTS = 6;
/** Inferring a result parses a file. */
const MAX_INFERRED = 60;

/** The calls behind one node. */
interface CallGroup {
  readonly callee: Callee | undefined;
  readonly parent: CallGroup | undefined;
  readonly depth: number;
  readonly children: Map<string, CallGroup>;
  /** By function, the lines whose calls of it have a group of their own. */
  readonly sites: Map<string, Set<number>>;
  readonly calls: number[];
  count: number;
}

export async function story(trace: Trace, ending: RunEnding): Promise<StoryAnswer> {
  const autoloaders = autoloadersOf(trace);
  const top = newGroup(undefined, undefined);
  const open: { after: number; group: CallGroup | undefined }[] = [];
  let [projectCalls, dropped, groups, kept, skipUntil] = [0, 0, 0, 0, 0];
  const isWanted = (callee: Callee): boolean =>
    autoloaders.has(callee) || trace.isProjectCallee(callee);
  const writes = await writesByCall(trace);
  for (const call of Uint32Array.from([...trace.callsOf(isWanted), ...writes.keys()]).sort()) {
    const callee = trace.callee(call);
    if (autoloaders.has(callee)) skipUntil = Math.max(skipUntil, trace.after(call));
    if (call < skipUntil) continue;
    if (!writes.has(call) && ++projectCalls % 1000 === 0) await trace.giveWay();
    while ((open.at(-1)?.after ?? Infinity) <= call) open.pop();
    const parent = open.length > 0 ? open.at(-1)?.group : top;
    const line = trace.isFromProject(call) ? trace.line(call) : 0;
    const { file, line: from, endLine } = callee.definition ?? {};
    const name = `${callee.name} ${from}-${endLine} ${callee.startOffset} ${file}`;
    const sites = parent?.sites.get(name) ?? new Set();
    parent?.sites.set(name, sites.size < MAX_SITES ? sites.add(line) : sites);
    const key = `${name} ${sites.has(line) ? line : "later"}`;
    let group = parent?.children.get(key) ?? recursionOf(parent, callee);
    const room = parent && parent.depth < OUTER_DEPTH ? 2 * MAX_GROUPS : MAX_GROUPS;
    if (!group && parent && parent.depth < MAX_DEPTH && groups < room) {
      groups++;
      parent.children.set(key, group = newGroup(callee, parent));
    }
    open.push({ after: trace.after(call), group });
    if (!group) dropped++;
    else if (++group.count <= MAX_RESULTS || kept++ < MAX_COMPARED) group.calls.push(call);
  }
  const telling = {
    writes,
    statusSetters: statusCalls(trace),
    inferencesLeft: MAX_INFERRED,
  };
  const roots = await nodesBelow(trace, top, FIRST_STAGE, telling);
  return {
    kind: "story",
    calls: trace.count,
    projectCalls,
    dropped,
    foldedFolders: trace.foldedFolders,
    roots,
    stoppedEvents: await stoppedEvents(trace),
    failures: (await silentFailures(trace)).filter(({ fault, isAside }) =>
      !(isAside && hasWork(roots)) && !needsText(fault)
    ),
    ...await whatEnded(trace, roots, telling.statusSetters, ending),
  };
}

function hasWork(nodes: readonly StoryNode[]): boolean {
  return nodes.some(({ isWork, children }) => isWork || hasWork(children));
}

function newGroup(callee: Callee | undefined, parent: CallGroup | undefined): CallGroup {
  const depth = (parent?.depth ?? 0) + 1;
  return { callee, parent, depth, children: new Map(), sites: new Map(), calls: [], count: 0 };
}

/** A function that calls itself stays one node. */
function recursionOf(parent: CallGroup | undefined, callee: Callee): CallGroup | undefined {
  return parent?.callee === callee ? parent : undefined;
}

/** A trace has a call each time that a generator goes on. Only other arguments show that another began. */
async function withoutResumptions(
  trace: Trace,
  group: CallGroup,
): Promise<Pick<CallGroup, "calls" | "count">> {
  const [first = 0] = group.calls;
  const mayYield = group.count > 1 && trace.isProject(first) &&
    trace.mentions(trace.callee(first), "yield");
  if (!mayYield || !(await routineOf(trace, first))?.isGenerator) return group;
  const identity = (call: number): string =>
    trace.home(call)?.compiled ? "" : trace.tracedArguments(call).join();
  const calls = Map.groupBy(group.calls, identity).values().flatMap((same) => same.slice(0, 1))
    .toArray();
  return { calls, count: calls.length };
}

async function nodesBelow(
  trace: Trace,
  { children }: CallGroup,
  above: StoryStage,
  telling: {
    readonly writes: ReadonlyMap<number, readonly string[]>;
    readonly statusSetters: readonly number[];
    inferencesLeft: number;
  },
): Promise<StoryNode[]> {
  const nodes: StoryNode[] = [];
  for (const group of children.values()) {
    await trace.giveWay();
    const [first = 0] = group.calls;
    const { calls, count } = await withoutResumptions(trace, group);
    let call = describeCall(trace, first);
    if (isProbedGetter(trace, call)) continue;
    // A file that only declares things or returns its settings is no part of the story.
    const isCompiled = call.home?.compiled !== undefined;
    const isShownFile = isCompiled
      ? TEMPLATE_BODY.test(trace.callee(first).shortName)
      : isTemplate(trace, first);
    const hook = hookThatCalled(trace, first);
    const isPassedOver = call.isFile && !isShownFile;
    const stage = isPassedOver
      ? above
      : stageOf(trace, { call, hook }, above, telling.statusSetters);
    const below = (await nodesBelow(trace, group, stage, telling))
      .map((node) => onlyHandsUp(trace, node, first) ? { ...node, weight: node.weight / 2 } : node);
    if (isPassedOver || call.isFile && !isCompiled && below.length === 0) {
      nodes.push(...below);
      continue;
    }
    const isWorthInferring = trace.isProject(first) && !call.result && !call.isFile &&
      call.args.length > 0 &&
      !call.name.endsWith("__construct");
    if (isWorthInferring && telling.inferencesLeft-- > 0) {
      call = await describeWithResult(trace, first);
    }
    const oddNumber = oddOneOut(trace, calls);
    const odd = oddNumber === undefined ? undefined : describeCall(trace, oddNumber);
    const writes = [...new Set(calls.flatMap((each) => telling.writes.get(each) ?? []))];
    const own = writes.length > 0
      ? WEIGHT_OF_WRITE
      : isRefusal(trace, first)
      ? WEIGHT_OF_REFUSAL
      : weightOf(call, stage) * shareOfCall(trace, first) +
        (odd && !isRoutine(call, stage) ? 3 : 0);
    const weights = below.map(({ weight }) => weight);
    const isPublished = publishedFolderOf(trace, trace.callee(first)) !== undefined;
    const share = isPublished && stage.kind !== "work" ? PUBLISHED_SHARE : 1;
    const weight = Math.max(own * share, ...weights) + share * Math.log2(1 + weights.length) / 2;
    nodes.push({
      call,
      count,
      writes,
      hook,
      isRepeatedInFiring: hook !== undefined && areInOneFiring(trace, calls),
      results: resultsOf(trace, calls),
      hasOtherArguments: differInArguments(trace, calls),
      odd,
      weight,
      isWork: stage.kind === "work",
      isStartUp: stage.kind === "startUp" && !call.isAborted,
      isRoutine: isRoutine(call, stage) && writes.length === 0 &&
        below.every((node) => node.isRoutine),
      children: below,
    });
  }
  return nodes;
}

/** The caller's own row shows the text that this call gave it. */
function onlyHandsUp(trace: Trace, { call, children, odd }: StoryNode, caller: number): boolean {
  return children.length === 0 && !odd && call.result?.kind === "string" &&
    trace.tracedResult(call.number) === trace.tracedResult(caller);
}

/** A callback that was added twice runs twice for one event. */
function areInOneFiring(trace: Trace, calls: readonly number[]): boolean {
  const pair = calls.slice(0, 2);
  // Closures of one line, and filters of two objects, are not one callback.
  if (trace.callee(pair[0] ?? 0).shortName === "{closure}" || differInArguments(trace, pair)) {
    return false;
  }
  const [first, second] = pair.map((call) =>
    trace.stack(trace.parent(call)).find((frame) =>
      trace.frameworks.dispatchers.some(({ fires, kind }) =>
        kind !== "middleware" && fires.test(signatureOf(trace.callee(frame)))
      )
    )
  );
  return first !== undefined && first === second;
}

/** A file that a function includes, as a view is, and not one that loads the application. */
function isTemplate(trace: Trace, call: number): boolean {
  return trace.callee(trace.parent(call)).kind === "function";
}

function resultsOf(trace: Trace, calls: readonly number[]): Value[] {
  const traced = calls.slice(0, MAX_RESULTS).flatMap((call) => trace.tracedResult(call) ?? []);
  return new Set(traced).size > 1 ? traced.map(parseTracedValue) : [];
}

function differInArguments(trace: Trace, calls: readonly number[]): boolean {
  const traced = calls.slice(0, MAX_RESULTS).map((call) => trace.tracedArguments(call).join("\t"));
  return new Set(traced).size > 1;
}
