import type { Motion } from "../../dbgp/engine.ts";
import { isInSignature } from "../../php/source/line-parts.ts";
import { functionOf } from "../../project/place.ts";
import type { Halt } from "./halt.ts";

/**
 * The engine reports a function's entry at the next statement that runs. That is a constructor's
 * or an autoloader's where a parameter's default needs one. This gives the hit to the function's
 * own first statement as well.
 */
export class DelayedEntry {
  #pending: { readonly hit: Halt["hit"]; readonly depth: number } | undefined;

  get motion(): Motion | undefined {
    return this.#pending && "step_out";
  }

  async onHalt(halt: Halt): Promise<void> {
    const { hit, kind } = halt;
    if (kind !== "statement") return;
    const pending = this.#pending;
    if (pending && await halt.depth() <= pending.depth) {
      if (await halt.depth() === pending.depth) halt.hit ??= pending.hit;
      this.#pending = undefined;
    } else if (!pending && hit?.type === "call") {
      const frames = await halt.frames();
      // The engine names a breakpoint after the object's class, and a frame after the method's.
      const index = frames.map(functionOf).indexOf(functionOf(hit));
      const frame = index > 0 ? frames[index] : undefined;
      const syntax = frame && await (await halt.source(frame.path))?.syntax();
      if (syntax && isInSignature(syntax, frame.line)) {
        this.#pending = { hit, depth: frames.length - index };
      }
    }
  }
}
