import { insideFramework } from "../../../frameworks/stacks.ts";
import type { FrameSnapshot } from "../../api.ts";
import { snapshotFrame } from "../../session/frame-snapshot.ts";
import type { Halt } from "../../session/halt.ts";
import { tellingDepth } from "./fate.ts";
import type { OpenThrow } from "./throw-log.ts";

const PROJECT_FRAMES_KEPT = 3;
/** Later throws keep only their nearest project frame. */
const THROWS_KEPT_IN_FULL = 30;

/** Keeps the stack of a throw, and the variables of the frames that say most about it. */
export async function takeSnapshots(record: OpenThrow, halt: Halt): Promise<void> {
  const frames = record.frames = await halt.shownFrames();
  const wanted = record.order > THROWS_KEPT_IN_FULL ? 1 : PROJECT_FRAMES_KEPT;
  const depths: number[] = [];
  for (const [depth, frame] of insideFramework(frames).entries()) {
    if (depths.length > wanted) break;
    if (frame.isProject && !await halt.isBuiltin(frames, depth)) depths.push(depth);
  }
  // A handler that turns a warning into an exception is not at fault, nor a function given a bad argument.
  const { className, message } = record.thrown;
  const blamesCaller = className.endsWith("ErrorException") ||
    (className === "TypeError" && /, called in /.test(message));
  const chosen = depths.slice(blamesCaller && depths[0] === 0 && depths.length > 1 ? 1 : 0).slice(
    0,
    wanted,
  );
  // The throwing frame is kept too, unless this is a late throw that has a project frame.
  const kept = new Set(
    wanted > 1 || chosen.length === 0 ? [...chosen, tellingDepth(frames), 0] : chosen,
  );
  // All frames are asked for at once, so that PHP reads the next while the last is decoded.
  for (const depth of kept) halt.variables(depth).catch(() => {});
  const snapshots = new Map<number, FrameSnapshot>();
  record.snapshots = snapshots;
  for (const depth of kept) snapshots.set(depth, await snapshotFrame(halt, depth));
}
