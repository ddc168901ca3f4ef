/** A test that said yes to some records and no to others decided what a page has. */

import type { StoryNode } from "../answers/story.ts";
import type { Trace } from "../reader/trace.ts";
import type { Clue } from "./rank.ts";

const MAX_TESTS = 2;
const MAX_CALLS = 3000;

/** For the first such tests in the controller's work, the call that gave the rarer answer. */
export function cluesOfOddAnswers(trace: Trace, roots: readonly StoryNode[]): Clue[] {
  const calls = [
    ...new Map(oddAnswersIn(trace, roots).map((call) => [trace.callee(call), call])).values(),
  ];
  return calls.slice(0, MAX_TESTS)
    .map((call) => ({ call, offset: trace.end(call), weight: 1, isFromAbove: true }));
}

function oddAnswersIn(trace: Trace, nodes: readonly StoryNode[]): number[] {
  return nodes.flatMap(({ odd, isWork, children }) =>
    odd && isWork && /^(TRUE|FALSE)$/.test(trace.tracedResult(odd.number) ?? "")
      ? [odd.number]
      : oddAnswersIn(trace, children)
  );
}

/** For a text that did not come out: the first no of each test that project code put to a few records. */
export function cluesOfRefusedRecords(trace: Trace): Clue[] {
  const calls = trace.callsOf((callee) =>
    callee.kind === "function" && trace.isProjectCallee(callee)
  )
    .filter((call) => trace.isFromProject(call) && trace.after(call) > call + 1).take(MAX_CALLS)
    .filter((call) => trace.tracedArguments(call)[0]?.startsWith("class "));
  return [...Map.groupBy(calls, (call) => trace.callee(call)).values()].flatMap((same) => {
    const { TRUE: passed, FALSE: [refused] = [], ...others } = Object.groupBy(
      same,
      (call) => trace.tracedResult(call) ?? "",
    );
    return passed && refused && Object.keys(others).length === 0 ? refused : [];
  }).slice(-MAX_TESTS).map((call) => ({
    call,
    offset: trace.end(call),
    weight: 4,
    isFromAbove: true,
    isTelling: true,
  }));
}
