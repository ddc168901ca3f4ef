import type { FrameSnapshot } from "../api.ts";
import type { Halt } from "./halt.ts";

const LINES_AROUND = 2;

export async function snapshotFrame(halt: Halt, depth = 0): Promise<FrameSnapshot> {
  const [frames, variables] = await Promise.all([halt.frames(), halt.variables(depth)]);
  const frame = frames[depth];
  const place = depth === 0 || !frame ? halt.place : frame;
  const source = await halt.source(place.path);
  return {
    place,
    name: frame?.name ?? "",
    source: source?.range(place.line - LINES_AROUND, place.line + LINES_AROUND) ?? [],
    variables,
  };
}
