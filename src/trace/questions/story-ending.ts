/** The calls that took a run off its usual course. */

import type { Place } from "../../project/place.ts";
import type { StoryAnswer, StoryNode } from "../answers/story.ts";
import { routineOf, spans } from "../flow/body.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { exceptionsMade, refusingCalls } from "./refusals.ts";

const CALLS_BEFORE_STATUS = 10;

/** How a run ended, as far as its trace does not tell. */
export interface RunEnding {
  /** A request with a body got a redirect, as it does when all went well. */
  readonly isFormRedirect: boolean;
  /** A request got a whole page with a status of success, whatever ended its script. */
  readonly hasServedPage: boolean;
  /** The project's `exit` that ended the script. */
  readonly exitedAt: Place | undefined;
}

export async function whatEnded(
  trace: Trace,
  roots: readonly StoryNode[],
  statusSetters: readonly number[],
  { isFormRedirect, hasServedPage, exitedAt }: RunEnding,
): Promise<Pick<StoryAnswer, "diverters" | "refusers" | "exit" | "isFormRedirect">> {
  const aborted = abortedIn(roots).filter((call) =>
    !hasServedPage || describeCall(trace, call).hasThrown
  );
  return {
    diverters: aborted.length > 0
      ? aborted
      : statusSetters.slice(0, 1).map((setter) => refusalBefore(trace, setter) ?? setter),
    refusers: [...refusingCalls(trace), ...exceptionsMade(trace)],
    exit: exitedAt && await exitAt(trace, exitedAt, { hasServedPage }),
    isFormRedirect,
  };
}

/** After a whole page, only an `exit` in a branch of a file's top level has kept something from running. */
async function exitAt(
  trace: Trace,
  { path, line }: Place,
  { hasServedPage }: Pick<RunEnding, "hasServedPage">,
): Promise<StoryAnswer["exit"]> {
  const call = trace.callsOf(({ definition }) =>
    definition?.file === path && spans(definition, line)
  ).reduce((_, each) => each, 0);
  const statement = call &&
    (await routineOf(trace, call))?.statements.findLast((each) => spans(each, line));
  const isEarly = statement && statement.parent && trace.callee(call).kind !== "function";
  return statement && (isEarly || !hasServedPage) ? { call, line } : undefined;
}

/** Where no project line set the status, the framework may have just asked a project function that said no. */
function refusalBefore(trace: Trace, setter: number): number | undefined {
  if (leadingCall(trace, setter)) return undefined;
  const own = trace.callsOf((callee) => trace.isProjectCallee(callee), { to: setter });
  return [...own].slice(-CALLS_BEFORE_STATUS).findLast((call) =>
    trace.tracedResult(call) === "FALSE" && !trace.isFromProject(call) &&
    !trace.callee(call).shortName.startsWith("supports") &&
    // A function that is given the exception comes after the refusal.
    !trace.tracedArguments(call).some((traced) => /^class \S*Exception /.test(traced))
  );
}

/** The innermost calls that threw or did not return. */
function abortedIn(nodes: readonly StoryNode[]): number[] {
  return nodes.flatMap(({ call, children }) => {
    const below = abortedIn(children);
    return below.length === 0 && call.isAborted ? call.number : below;
  });
}
