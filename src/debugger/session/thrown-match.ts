import { type Bytes, toText } from "../../bytes.ts";
import { isExpected } from "../../frameworks/stacks.ts";
import { THROWS } from "../../php/facts.ts";
import { classesCaughtAt } from "../../php/source/caught-classes.ts";
import { FATAL_ERRORS, isFatal, MILD_ERRORS, type Thrown } from "../../php/thrown.ts";
import { isSamePlace, type Place } from "../../project/place.ts";
import type { BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";

/** Matches throws and errors to the class that an exception breakpoint names. */
export class ThrownMatcher {
  readonly #context: SessionContext;
  readonly #ancestry = new Map<string, readonly string[]>();
  #lastMatch: { readonly thrown: Thrown; readonly place: Place } | undefined;

  constructor(context: SessionContext) {
    this.#context = context;
  }

  requests(className: string | undefined): BindingRequest[] {
    const mild = MILD_ERRORS.filter((name) => name.toLowerCase() === className?.toLowerCase());
    return ["Exception", "Error", ...FATAL_ERRORS, ...mild].map((name) => ({
      type: "exception",
      name,
    }));
  }

  async matches(className: string | undefined, halt: Halt): Promise<boolean> {
    if (!halt.thrown) return false;
    if (className === undefined) {
      return isFatal(halt.thrown) ||
        (halt.kind === "throw" && await this.#concernsProject(halt.thrown, halt));
    }
    const wanted = className.replace(/\\+/g, "\\").replace(/^\\/, "").toLowerCase();
    const names = halt.kind === "throw"
      ? await this.#ancestryOf(halt.thrown)
      : [halt.thrown.className];
    const isMeant = (name: string): boolean =>
      `\\${name}`.toLowerCase().endsWith(`\\${wanted}`) && (
        // `Exception` is PHP's own, not every namespace's class of that name.
        name.toLowerCase() === wanted || !/^(exception|error)$/.test(wanted)
      );
    if (isMeant(halt.thrown.className)) return true;
    // A parent class is not meant to catch a routine throw, such as the one that our cookie causes.
    return names.some(isMeant) && !isExpected(halt.thrown, await halt.frames());
  }

  async #concernsProject(thrown: Thrown, halt: Halt): Promise<boolean> {
    const { place } = halt;
    const last = this.#lastMatch;
    // Vendor code that passes an exception on, as a transaction does, is no reason to stop again.
    const isPassedOn = last !== undefined && !isSamePlace(last.place, place) &&
      last.thrown.className === thrown.className && last.thrown.message === thrown.message;
    const isMatch = place.isProject || (!isPassedOn && await this.#reachesProject(thrown, halt));
    if (isMatch) this.#lastMatch = { thrown, place };
    return isMatch;
  }

  /**
   * The project's frames are gone by the time of the catch, so the source has to tell beforehand
   * that no vendor frame in between will catch it. One that throws it again halts the engine anew.
   */
  async #reachesProject(thrown: Thrown, halt: Halt): Promise<boolean> {
    const frames = await halt.frames();
    const nearest = frames.findIndex(({ isProject }) => isProject);
    if (nearest < 0) return false;
    const ancestry = (await this.#ancestryOf(thrown)).map((name) => name.toLowerCase());
    for (const { path, line, name } of frames.slice(0, nearest)) {
      const source = await halt.source(path);
      // Most files catch nothing, and need not be parsed.
      if (!source?.lines.some((text) => /catch/i.test(text))) continue;
      const caught = classesCaughtAt(await source.syntax(), line, name.includes("{closure"));
      if (caught.some((each) => ancestry.includes(each.toLowerCase()))) return false;
    }
    return true;
  }

  /** The engine never matches interfaces, nor a name in another letter case. */
  async #ancestryOf({ className }: Thrown): Promise<readonly string[]> {
    let names = this.#ancestry.get(className);
    if (!names) {
      // An anonymous class is named after its parent.
      const name = className.replace(/@anonymous.*/s, "");
      const relatives = await this.#context.engine.call<Bytes[]>(THROWS.call("ancestry", name));
      names = [className, "Throwable", ...(relatives ?? []).map(toText)];
      this.#ancestry.set(className, names);
    }
    return names;
  }
}
