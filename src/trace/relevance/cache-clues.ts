/** What a cache answers was made by an earlier request, so only its key tells whether it fits this one. */

import { textOf } from "../../php/value.ts";
import type { StoryNode } from "../answers/story.ts";
import { leadingCall } from "../reader/describe.ts";
import { projectCallsBelow } from "../reader/own-calls.ts";
import type { Trace } from "../reader/trace.ts";
import type { Clue } from "./rank.ts";

const MAX_HITS = 2;
const MAX_EXAMINED = 200;

/** The reader within a project's call that found its key, and so ran no project code. */
export function cacheHitIn(trace: Trace, asked: number): number | undefined {
  if (trace.isProject(asked) || !projectCallsBelow(trace, asked).next().done) return undefined;
  const [reader] = readersOf(trace, asked);
  if (reader === undefined) return undefined;
  // A callback that is a library's function runs no project code either.
  const [writer] = callsWithin(trace, asked, trace.frameworks.cacheWriters);
  if (writer !== undefined) return undefined;
  const [key] = trace.tracedArguments(reader);
  // A library also keeps caches for its own ends, under keys that its caller never gave.
  return key && trace.tracedArguments(asked).some((traced) => traced.includes(key))
    ? reader
    : undefined;
}

function readersOf(trace: Trace, within: number): Generator<number> {
  return callsWithin(trace, within, trace.frameworks.cacheReaders);
}

function callsWithin(trace: Trace, within: number, names: readonly RegExp[]): Generator<number> {
  return trace.callsOf(
    ({ name }) => names.some((pattern) => pattern.test(name)),
    { from: within, to: trace.after(within) },
  );
}

/** The first hits in the controller's work, each with the project functions that made its key. */
export function cluesOfCacheHits(trace: Trace, roots: readonly StoryNode[]): Clue[] {
  const asks = workIn(roots).flatMap((work) =>
    readersOf(trace, work).take(MAX_EXAMINED).map((reader) => leadingCall(trace, reader)).toArray()
  );
  return [...new Set(asks)].flatMap((asked) => {
    const reader = asked && cacheHitIn(trace, asked);
    return reader ? { asked, key: textOf(trace.argument(reader, 0)) ?? "" } : [];
  }).slice(0, MAX_HITS).flatMap(({ asked, key }) => {
    const makers = trace.earlierSiblings(asked).take(MAX_EXAMINED).filter((call) => {
      const part = trace.isProject(call) ? textOf(trace.result(call)) : undefined;
      return part && key.includes(part);
    });
    return [
      { call: asked, offset: trace.start(asked), weight: 4 },
      ...makers.map((call) => ({ call, offset: trace.end(call), weight: 1, isFromAbove: true })),
    ];
  });
}

function workIn(nodes: readonly StoryNode[]): number[] {
  return nodes.flatMap(({ call, isWork, children }) => isWork ? call.number : workIn(children));
}
