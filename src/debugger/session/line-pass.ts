import type { Motion } from "../../dbgp/engine.ts";
import { isSamePlace, type Place } from "../../project/place.ts";
import type { Halt } from "./halt.ts";

/** Follows a pass through a line of several statements, so that it counts as one hit. */
export class LinePass {
  #open: { place: Place; depth: number; halts: number } | undefined;

  /** We must see where the engine goes next, to know when the pass is over. */
  async motion(halt: Halt): Promise<Motion | undefined> {
    return this.#open && (await halt.depth() > this.#open.depth ? "step_out" : "step_over");
  }

  async begin(halt: Halt, halts: number): Promise<void> {
    if (halts > 0) this.#open ??= { place: halt.place, depth: await halt.depth(), halts };
  }

  /** Whether `halt` is a later statement of a pass that has been counted. */
  async includes(halt: Halt): Promise<boolean> {
    const open = this.#open;
    if (!open || halt.kind !== "statement") return false;
    const depth = await halt.depth();
    if (depth > open.depth) return false;
    const isIncluded = depth === open.depth && isSamePlace(open.place, halt.place);
    if (!isIncluded || --open.halts === 0) this.#open = undefined;
    return isIncluded;
  }
}
