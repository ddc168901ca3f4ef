import { compiledPlace } from "../../../project/place.ts";
import type { Probe } from "../../../trace/probe.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";

const MAX_MARKS = 200;
/** PHP words it as `property Order::$qty` or as `property "qty"`. */
const NAMED_PROPERTY = /\bproperty (?:.*?::\$|")([^\s"]+)/s;

/** Notes where the trace stands at each throw, since a throw leaves no row. */
export class ThrowMarker implements SessionObserver {
  readonly #probe: () => Probe | undefined;
  #marks = 0;

  /** `probe` gives nothing while the script is not traced. */
  constructor(probe: () => Probe | undefined) {
    this.#probe = probe;
  }

  async onHalt({ kind, thrown, place }: Halt): Promise<void> {
    if (kind !== "throw" || !thrown || this.#marks++ >= MAX_MARKS) return;
    const property = /^(Type)?Error$/.test(thrown.className) &&
      NAMED_PROPERTY.exec(thrown.message)?.[1];
    await this.#probe()?.markThrow(compiledPlace(place).line, property || "");
  }
}
