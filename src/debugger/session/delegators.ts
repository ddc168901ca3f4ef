import { type Bytes, toText } from "../../bytes.ts";
import type { Engine } from "../../dbgp/engine.ts";
import type { EngineFrame } from "../../dbgp/packets.ts";
import { FRAMES } from "../../php/readers.ts";
import { delegatesAt } from "../../php/source/line-parts.ts";
import { compiledPlace, isSamePlace, type Place } from "../../project/place.ts";
import type { SessionFiles } from "./session-files.ts";

interface SessionAccess {
  readonly engine: Engine;
  readonly files: SessionFiles;
}

/** Where each function stands by PHP's own list, innermost first, to some way past `depth`. */
export async function placesOfCalls(
  depth: number,
  { engine, files }: SessionAccess,
): Promise<Place[]> {
  const standing = await engine.call<[Bytes, number][]>(FRAMES.call("places", depth)) ?? [];
  return standing.map(([file, line]) => files.placeOf(toText(file), line));
}

/**
 * How many generators wait in a `yield from` between the frames at `inner` and `outer`. The engine's
 * stack leaves them out, but code that is evaluated in the outer frame finds them above it.
 */
export async function countDelegators(
  frames: readonly EngineFrame[],
  { inner, outer }: { inner: number; outer: number },
  { engine, files }: SessionAccess,
): Promise<number> {
  const [generator, consumer] = [frames[inner], frames[outer]];
  if (!generator || !consumer) return 0;
  const [from, to] = [compiledPlace(files.place(generator)), compiledPlace(files.place(consumer))];
  if (files.onHost(from.path)?.lines.every((line) => !line.includes("yield"))) return 0;
  const places = (await placesOfCalls(outer, { engine, files })).map(compiledPlace);
  const earlier = frames.slice(0, inner)
    .filter(({ name, line }) => name === generator.name && line === generator.line).length;
  const start = places.flatMap((place, index) => isSamePlace(place, from) ? index : [])[earlier];
  let count = 0;
  for (const place of start === undefined ? [] : places.slice(start + 1)) {
    const source = !isSamePlace(place, to) && await files.source(place.path);
    if (!source || !delegatesAt(await source.syntax(), place.line)) break;
    count++;
  }
  return count;
}
