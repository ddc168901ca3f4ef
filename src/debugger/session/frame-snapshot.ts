import { insideFramework, leadOf } from "../../frameworks/stacks.ts";
import type { FrameSnapshot, Stop } from "../api.ts";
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

/** The part of a stop that the halt alone decides. */
export async function snapshotHalt(
  halt: Halt,
): Promise<FrameSnapshot & Pick<Stop, "frames" | "lead" | "thrown" | "projectFrame">> {
  return {
    ...await snapshotFrame(halt),
    frames: await halt.shownFrames(),
    lead: leadOf(await halt.frames()),
    thrown: halt.thrown,
    projectFrame: await snapshotProjectFrame(halt),
  };
}

/** A library's own variables seldom say why it threw, and those of the line that called it do. */
async function snapshotProjectFrame(halt: Halt): Promise<Stop["projectFrame"]> {
  if (halt.kind !== "throw" || halt.place.isProject) return undefined;
  const frames = await halt.frames();
  for (const [depth, frame] of insideFramework(frames).entries()) {
    if (frame.isProject && !await halt.isBuiltin(frames, depth)) {
      return { ...await snapshotFrame(halt, depth), depth };
    }
  }
  return undefined;
}
