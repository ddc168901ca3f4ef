import type { Bytes } from "../../bytes.ts";
import type { Trace } from "../reader/trace.ts";

const NUMBER = /^-?[\d.]+(E|$)/;
/** Among fewer numbers than this, none is the exception. */
const MANY = 5;
/** A number stands out if it is this many times the next largest. */
const FAR = 10;

/** What is left of a result without its particular digits and letters. It is not parsed, for speed. */
function kindOfResult(traced: Bytes): string {
  if (NUMBER.test(traced)) return String(Math.sign(Number(traced)));
  return /^(''|'|\[\]|\[|class \S+|.{0,60})/.exec(traced)?.[0] ?? "";
}

/** The one call among several whose result stands out. */
export function oddOneOut(trace: Trace, calls: readonly number[]): number | undefined {
  if (calls.length < 3) return undefined;
  const resultOf = (call: number): Bytes => trace.tracedResult(call) ?? "";
  const kinds = Map.groupBy(calls, (call) => kindOfResult(resultOf(call)));
  const [rarest = []] = [...kinds.values()].sort((a, b) => a.length - b.length);
  return kinds.size > 1 && rarest.length <= calls.length / 3
    ? rarest[0]
    : oddByNumber(calls, resultOf);
}

/** Of items that all have a number: one of the few that differ from all the rest, or one far above them. */
export function oddByNumber<T>(items: readonly T[], tracedOf: (item: T) => Bytes): T | undefined {
  if (items.length < MANY) return undefined;
  const numbers: number[] = [];
  for (const item of items) {
    const traced = tracedOf(item);
    if (!NUMBER.test(traced)) return undefined;
    numbers.push(Number(traced));
  }
  const sorted = numbers.toSorted((a, b) => a - b);
  const [median = 0, next = 0, most = 0] = [sorted[sorted.length >> 1], ...sorted.slice(-2)];
  if (next > 0 && most > FAR * next) return items[numbers.indexOf(most)];
  const others = items.filter((_, at) => numbers[at] !== median);
  return others.length <= items.length / MANY ? others[0] : undefined;
}
