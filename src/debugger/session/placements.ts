import type { Flow, LineShape, Routine } from "../../php/source/flow.ts";
import { languageOf } from "../../php/templates/line-map.ts";
import type { Place } from "../../project/place.ts";
import type { Breakpoint } from "../breakpoints/breakpoint.ts";
import type { Bindings } from "./bindings.ts";
import type { Halt } from "./halt.ts";

/** A line on which the engine stands in for one of our breakpoints. */
export interface Placement {
  /** What the engine is given. */
  readonly place: Place;
  readonly shape: LineShape;
  /** The engine must not move it, which takes a halt on this line once the file is loaded. */
  readonly earlierLine?: number;
  /** It stands on a `case`'s statement, on a line where the `switch` itself halts first. */
  readonly isInCase?: boolean;
  /** For a function's entry: the function, since closures may halt on its first line too. */
  readonly entered?: { readonly flow: Flow; readonly routine: Routine };
}

/** A template's line may compile to any number of statements. */
const TEMPLATE_LINE: LineShape = {
  haltsOnceAPass: false,
  isOneRoutine: false,
  isInDeclaration: false,
  writtenMidPass: [],
  leadIns: [],
};

/**
 * The lines of one session's breakpoints. The engine ignores a condition on a function's entry, so
 * such a breakpoint moves to the line on which the engine first reported that entry.
 */
export class Placements {
  readonly #bindings: Bindings;
  readonly #entries = new WeakMap<Breakpoint, Map<Routine, Placement>>();
  readonly #loaded = new Set<string>();

  constructor(bindings: Bindings) {
    this.#bindings = bindings;
  }

  /** Empty for a breakpoint that is not on lines, or not yet. */
  of(breakpoint: Breakpoint): Placement[] {
    const { site } = breakpoint;
    if (site.kind === "line") {
      const { place, flow, haltLine, earlierLine, statementLine } = site;
      if (languageOf(place.path)) return [{ place, shape: TEMPLATE_LINE }];
      const shape = flow.shapeOf(this.#bindings.resolved(place)?.line ?? haltLine);
      return [{
        place,
        shape,
        earlierLine,
        isInCase: statementLine > (shape.switchLine ?? Infinity),
      }];
    }
    const entries = this.#entries.get(breakpoint);
    const isComplete = site.kind === "function" &&
      entries?.size === site.resolved.declarations.length;
    return isComplete ? [...entries.values()] : [];
  }

  /** The other lines on which the engine must halt for the sake of a placement. */
  auxiliaryLines({ place, shape, earlierLine }: Placement): readonly number[] {
    if (earlierLine === undefined) return shape.leadIns;
    // A file that declares no function may be included again, which moves the breakpoint anew.
    const isSettled = shape.isInDeclaration && this.#loaded.has(place.path);
    return isSettled ? shape.leadIns : [...shape.leadIns, earlierLine];
  }

  noteHalt({ place }: Halt): void {
    this.#loaded.add(place.path);
  }

  async covers({ place, entered }: Placement, halt: Halt): Promise<boolean> {
    if (halt.kind !== "statement" || !this.#bindings.covers(place, halt.place)) return false;
    if (!entered) return true;
    const [frame] = await halt.frames();
    return frame !== undefined &&
      entered.flow.routineOf(frame, halt.place.line) === entered.routine;
  }

  /** `halt` is a hit of the function breakpoint. */
  async noteEntry(breakpoint: Breakpoint, halt: Halt): Promise<void> {
    const { site, condition, log } = breakpoint;
    if (site.kind !== "function" || !site.resolved.isEveryCall || !(condition || log)) return;
    if (halt.kind !== "statement") return;
    const { place } = halt;
    const [[frame], source] = await Promise.all([halt.frames(), halt.source()]);
    const flow = await source?.flow();
    const routine = frame && flow?.routineOf(frame, place.line);
    if (!flow || !routine || !flow.isEntryLine(routine, place.line)) return;
    const entries = this.#entries.get(breakpoint) ?? new Map<Routine, Placement>();
    entries.set(routine, { place, shape: flow.shapeOf(place.line), entered: { flow, routine } });
    this.#entries.set(breakpoint, entries);
  }
}
