/** A test that said yes to some records and no to others decided what a page has. */

import type { StoryNode } from "../answers/story.ts";
import type { Trace } from "../reader/trace.ts";
import type { Clue } from "./rank.ts";

const MAX_TESTS = 2;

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
