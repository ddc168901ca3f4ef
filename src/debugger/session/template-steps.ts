import type { Motion } from "../../dbgp/engine.ts";
import { isSamePlace, type Place } from "../../project/place.ts";
import type { SessionContext } from "./context.ts";
import { placesOfCalls } from "./delegators.ts";
import type { Halt } from "./halt.ts";

/** Tells the halts that begin a template's line from the many that its compiled code has besides. */
export class TemplateSteps {
  readonly #context: SessionContext;
  /** By the stack's depth, the compiled line on which each template on the stack last halted. */
  readonly #latest = new Map<number, Place>();

  constructor(context: SessionContext) {
    this.#context = context;
  }

  /** `motion` led to `halt`. After a `run`, the same line may have been left and reached again. */
  async isWithinLine(halt: Halt, motion: Motion): Promise<boolean> {
    if (motion === "run") this.#latest.clear();
    const { compiled } = halt.place;
    if (halt.kind !== "statement" || (!compiled && this.#latest.size === 0)) return false;
    const depth = await halt.depth();
    const latest = this.#latest.get(depth);
    for (const known of this.#latest.keys()) if (known >= depth) this.#latest.delete(known);
    if (!compiled) return false;
    this.#latest.set(depth, compiled);
    const { map, language } = this.#context.files.templates.of(compiled.path) ?? {};
    if (!map) return false;
    // Twig gives each statement a line of its own, so there the same line is a loop's next turn.
    const isRepeat = language === "blade" && latest !== undefined && isSamePlace(latest, compiled);
    return isRepeat || !map.stepLines.has(compiled.line);
  }
}

/** An included template or a block runs at the depth of the line whose `yield from` waits for it. */
export async function isDelegatedFrom(
  origin: Place,
  halt: Halt,
  context: SessionContext,
): Promise<boolean> {
  const [, ...outer] = await placesOfCalls(await halt.depth(), context);
  return outer.some((place) => isSamePlace(place, origin));
}
