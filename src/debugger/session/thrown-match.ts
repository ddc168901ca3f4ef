import { type Bytes, toText } from "../../bytes.ts";
import { THROWS } from "../../php/facts.ts";
import { FATAL_ERRORS, isFatal, MILD_ERRORS, type Thrown } from "../../php/thrown.ts";
import type { BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";

/** Matches throws and errors to the class that an exception breakpoint names. */
export class ThrownMatcher {
  readonly #context: SessionContext;
  readonly #ancestry = new Map<string, readonly string[]>();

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
      return isFatal(halt.thrown) || (halt.kind === "throw" && halt.place.isProject);
    }
    const wanted = className.replace(/\\+/g, "\\").replace(/^\\/, "").toLowerCase();
    const names = halt.kind === "throw"
      ? await this.#ancestryOf(halt.thrown)
      : [halt.thrown.className];
    return names.some((name) =>
      `\\${name}`.toLowerCase().endsWith(`\\${wanted}`) && (
        // `Exception` is PHP's own, not every namespace's class of that name.
        name.toLowerCase() === wanted || !/^(exception|error)$/.test(wanted)
      )
    );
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
