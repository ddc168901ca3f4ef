/** The project's calls that ask a cache for a key, and give it a closure for when that is missing. */

import type { Bytes } from "../../bytes.ts";
import { textOf } from "../../php/value.ts";
import { leadingCall } from "../reader/describe.ts";
import { givenArguments, writtenCall } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";
import { siteKey } from "./repeats.ts";

const MAX_EXAMINED = 300;

export interface CacheAsk {
  readonly key: Bytes;
  /** The project's call of the library. */
  readonly asked: number;
  /** The call in whose brackets the closure may stand. It is a helper's, if the project has one. */
  readonly given: number;
}

/** The asks of each line, in order. */
export function cacheAsks(trace: Trace): CacheAsk[][] {
  const { cacheReaders, cacheGetters } = trace.frameworks;
  const patterns = [...cacheReaders, ...cacheGetters];
  const asks = trace.callsOf(({ name }) => patterns.some((pattern) => pattern.test(name)))
    .flatMap((reader) => {
      const asked = writtenCall(trace, leadingCall(trace, reader));
      const key = asked ? textOf(trace.argument(reader, 0)) : undefined;
      // A library also keeps caches for its own ends, under keys that its caller never gave.
      const isOwn = key !== undefined && textOf(givenArguments(trace, asked)[0]) === key;
      const given = isOwn ? outermostWithClosure(trace, asked) : undefined;
      return key === undefined || given === undefined ? [] : [{ key, asked, given }];
    }).take(MAX_EXAMINED);
  return [...Map.groupBy(asks, ({ given }) => siteKey(trace, given)).values()];
}

function outermostWithClosure(trace: Trace, asked: number): number | undefined {
  const hasClosure = (call: number): boolean =>
    trace.isFromProject(call) &&
    givenArguments(trace, call).some((value) =>
      value.kind === "object" && value.className === "Closure"
    );
  let call = asked;
  while (trace.isProject(trace.parent(call)) && hasClosure(trace.parent(call))) {
    call = trace.parent(call);
  }
  return hasClosure(call) ? call : undefined;
}
