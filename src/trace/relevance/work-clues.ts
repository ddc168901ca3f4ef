/** In a run with no sign of a fault, the functions that did the work are all that there is to read. */

import type { StoryNode } from "../answers/story.ts";
import type { Trace } from "../reader/trace.ts";
import { scaled } from "./dependencies.ts";
import type { Clue } from "./rank.ts";

const MAX_FUNCTIONS = 40;
const NO_RESULT = /^(FALSE|NULL|\[\]|''|0)$/;

/** One that answered with no or with nothing most often ended the work. */
export function cluesOfWork(trace: Trace, roots: readonly StoryNode[]): Clue[] {
  const calls = workCalls(roots).filter((call) =>
    trace.isProject(call) &&
    trace.publishedFolderOf(trace.home(call)?.path ?? "") === undefined
  ).slice(0, MAX_FUNCTIONS);
  return scaled(
    calls.map((call) => ({
      call,
      offset: trace.end(call),
      weight: NO_RESULT.test(trace.tracedResult(call) ?? "-") ? 3 : 1,
      isFromAbove: true,
    })),
    1,
  );
}

function workCalls(nodes: readonly StoryNode[]): number[] {
  return nodes.flatMap(({ call, isWork, isRoutine, children }) => [
    ...isWork && !isRoutine ? [call.number] : [],
    ...workCalls(children),
  ]);
}
