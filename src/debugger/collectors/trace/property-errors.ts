import { compiledPlace } from "../../../project/place.ts";
import type { Probe } from "../../../trace/probe.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";

/** PHP words it as `property Order::$qty` or as `property "qty"`. */
const NAMED_PROPERTY = /\bproperty (?:.*?::\$|")([^\s"]+)/s;

/** Notes in the trace where PHP may have refused an assignment, which has a row all the same. */
export class PropertyErrorObserver implements SessionObserver {
  readonly #probe: () => Probe | undefined;

  /** `probe` gives nothing while the script is not traced. */
  constructor(probe: () => Probe | undefined) {
    this.#probe = probe;
  }

  async onHalt({ kind, thrown, place }: Halt): Promise<void> {
    const isEngineError = kind === "throw" && /^(Type)?Error$/.test(thrown?.className ?? "");
    const property = isEngineError && NAMED_PROPERTY.exec(thrown?.message ?? "")?.[1];
    if (property) await this.#probe()?.notePropertyError(compiledPlace(place).line, property);
  }
}
