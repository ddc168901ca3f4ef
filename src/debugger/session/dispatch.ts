import { type Bytes, toText } from "../../bytes.ts";
import type { Engine } from "../../dbgp/engine.ts";
import { DISPATCHERS } from "../../frameworks/all.ts";
import { DISPATCH } from "../../php/facts.ts";
import type { HookDispatcher } from "../../project/dispatcher.ts";
import { type Frame, functionOf } from "../../project/place.ts";

function dispatcherOf({ name, isProject }: Frame): HookDispatcher | undefined {
  if (isProject) return undefined;
  const method = name.replace("->", "::");
  return DISPATCHERS.find(({ fires, nameAt }) => nameAt.length > 0 && fires.test(method));
}

/** Gives each frame that fires a hook or an event its `dispatch`. Other stacks cost nothing. */
export async function withDispatches(
  frames: readonly Frame[],
  engine: Engine,
): Promise<readonly Frame[]> {
  const functions = [...new Set(frames.filter(dispatcherOf).map(functionOf))];
  if (functions.length === 0) return frames;
  const calls = await engine.call<(Bytes | null)[][][]>(DISPATCH.call("namesPassedTo", functions));
  return frames.map((frame) => {
    const called = functionOf(frame);
    const passed = calls?.[functions.indexOf(called)]?.shift();
    const hook = dispatcherOf(frame)?.nameAt.map((at) => passed?.[at]).find(Boolean);
    if (!hook) return frame;
    const name = toText(hook);
    return { ...frame, dispatch: `${called}(${name.includes("\\") ? name : `"${name}"`})` };
  });
}
