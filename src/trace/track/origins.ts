/** Follows a value back through the run, to the lines that made it and the data that they read. */

import { isSamePlace } from "../../project/place.ts";
import type { CallPoint } from "../answers/calls.ts";
import type { OriginStep } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";
import { explainLead } from "./explain-lead.ts";
import type { FoundStep, Lead } from "./leads.ts";
import type { Searches } from "./searches.ts";

/** A step that only passes the value on counts half. */
const MAX_STEPS = 10;
/** A chain that would end at such a step may go on for so many more. */
const MAX_EXTRA_STEPS = 4;
const MAX_LEADS = 200;

/** A step whose own origins are still being found. `order` is its place among its siblings. */
interface OriginBranch {
  readonly order: number;
  readonly step: Omit<OriginStep, "from">;
  readonly branches: OriginBranch[];
}

interface PendingLead {
  readonly lead: Lead;
  readonly cost: number;
  readonly isGuess: boolean;
  readonly order: number;
  /** The number of the root that it leads back from. */
  readonly root: number;
  /** The step that it explains only passed the value on. */
  readonly isAfterCopy?: boolean;
  /** Where its step goes. */
  readonly into: OriginBranch[];
  /** Where it is noted if there is no room for it. */
  readonly unfollowed: CallPoint[];
}

/** One tree for each root. The cheapest lead is followed first, until there are enough steps. */
export async function findOrigins(
  searches: Searches,
  roots: readonly Lead[],
): Promise<OriginStep[]> {
  const top: OriginBranch[] = [];
  const queue: PendingLead[] = roots.map((lead, order) => ({
    lead,
    cost: 2 * order,
    isGuess: false,
    into: top,
    unfollowed: [],
    order,
    root: order,
  }));
  const seen = new Set<string>();
  const rootOfStep = new Map<string, number>();
  let [room, order] = [MAX_STEPS, roots.length];
  for (let turn = 0; turn < MAX_LEADS && room > -MAX_EXTRA_STEPS; turn++) {
    const next = queue.sort((a, b) => a.cost - b.cost).shift();
    if (!next) break;
    if (room <= 0 && !next.isAfterCopy) {
      next.unfollowed.push(...pointsOf(searches.trace, next.lead));
      continue;
    }
    if (!isNew(seen, identityOf(next.lead))) continue;
    const { step, leads, isLoop, isGuess: isOneOfSeveral } = await explainLead(searches, next.lead);
    let { into, unfollowed, cost, isAfterCopy } = next;
    let isGuess = next.isGuess || next.lead.isGuess === true || isOneOfSeveral === true;
    const isBlank = step !== undefined && isSourceless(step) && into !== top;
    // Another root's tree has this step with these values, and what it was made from.
    const isToldElsewhere = step?.event.kind === "statement" && !step.event.isCopy &&
      (rootOfStep.get(identityOfStep(step)) ?? next.root) !== next.root;
    // One formatter may print equal values that its callers got in different ways.
    const isFormatter = into === top && leads.some(({ kind }) => kind === "argument");
    if (isToldElsewhere && !isFormatter) continue;
    if (step) rootOfStep.set(identityOfStep(step), next.root);
    const isShown = step && !isBlank && isNew(seen, identityOfStep(step)) &&
      isNew(seen, codeOfStep(step));
    if (isShown) {
      const branches: OriginBranch[] = [];
      unfollowed = [];
      into.push({ order: next.order, step: { ...step, isGuess, unfollowed }, branches });
      const weight = step.event.kind === "statement" && step.event.isCopy ? 0.5 : 1;
      [into, cost, isGuess] = [branches, cost + weight, false];
      isAfterCopy = weight < 1 || isLoop ||
        leads.length === 1 && (room <= 0 || leads.every(isToLoop));
      room -= weight;
    }
    for (const [index, lead] of isShown && next.lead.isAside ? [] : leads.entries()) {
      const place = into === next.into && index === 0 ? next.order : order++;
      queue.push({
        lead: next.lead.isAside ? { ...lead, isAside: true } : lead,
        cost: cost + index / 4,
        isGuess,
        isAfterCopy,
        into,
        unfollowed,
        order: place,
        root: next.root,
      });
    }
  }
  const telling = top.filter(({ step, branches }) => !isLibraryWord(step) || branches.length > 0);
  return finished(telling.length > 0 ? telling : top);
}

function isToLoop(lead: Lead): boolean {
  return lead.kind === "statement" && lead.statement.kind === "foreach";
}

function pointsOf(trace: Trace, lead: Lead): CallPoint[] {
  const point = lead.kind === "result"
    ? { call: lead.call, offset: trace.end(lead.call) }
    : lead.kind === "assignment" && { call: lead.assignment.frame, offset: lead.assignment.offset };
  return point && trace.isProject(point.call) ? [point] : [];
}

/** A line of a library whose source is not at hand tells nothing. */
function isSourceless({ event }: FoundStep): boolean {
  return event.kind === "first" && event.code === "";
}

/** A library has many words of its own, such as the names of months, that no project line asked for. */
function isLibraryWord(step: FoundStep): boolean {
  return isSourceless(step) || step.event.kind === "first" && !step.place.isProject && !step.lead;
}

/** A library's line that only has a like value, and that no project line led to. */
function isGuessInLibrary({ isGuess, place, lead, event, from }: OriginStep): boolean {
  return isGuess && !place.isProject && !lead && from.length === 0 &&
    event.kind !== "read" && event.kind !== "input";
}

function finished(branches: readonly OriginBranch[]): OriginStep[] {
  return branches.toSorted((a, b) => a.order - b.order)
    .map(({ step, branches }) => ({
      ...step,
      // A line that has the text in its source need not be named twice.
      from: finished(branches).filter(({ event, place, from }) =>
        event.kind !== "literal" || event.leftOutAt || from.length > 0 ||
        !isSamePlace(place, step.place)
      ).filter((earlier) => !isGuessInLibrary(earlier)),
    }));
}

function isNew(seen: Set<string>, identity: string): boolean {
  return seen.size < seen.add(identity).size;
}

function identityOf(lead: Lead): string {
  const sought = `${lead.key} ${lead.needle?.text} ${lead.isFirst}`;
  switch (lead.kind) {
    case "assignment":
      return `${lead.assignment.offset} ${sought}`;
    case "statement":
      return `${lead.body.frame}:${lead.statement.line} ${lead.statement.kind} ${sought}`;
    case "found":
      return `found ${identityOfStep(lead.step)}`;
    default:
      return `${lead.kind} ${lead.call} ${lead.kind === "argument" && lead.position} ${sought}`;
  }
}

/** One line may have several statements. A template's all read as that line. */
function codeOfStep({ place, event, call }: FoundStep): string {
  const code = event.kind === "statement" ? event.statement.code : "";
  return `${call} ${place.line} ${event.kind} ${place.path} ${code}`;
}

/** A statement is shown once for each set of values, however many calls ran it. */
function identityOfStep({ place, event, call }: FoundStep): string {
  if (event.kind === "input") return JSON.stringify(event);
  const values = event.kind === "statement"
    ? event.statement.operands
    : event.kind === "read" && event.value;
  if (event.kind === "statement" && event.isUpdate) return `${place.path}:${place.line} #${call}`;
  const isPlain = event.kind === "statement" && event.isCopy;
  return `${place.path}:${place.line} ${event.kind} ${isPlain ? "" : JSON.stringify(values)}`;
}
