import { leadOf } from "../../frameworks/stacks.ts";
import { isFatal, type Thrown } from "../../php/thrown.ts";
import type { Place } from "../../project/place.ts";
import type { PhpWarning } from "../api.ts";
import type { BindingRequest } from "../session/bindings.ts";
import type { SessionContext } from "../session/context.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector, CollectorSetup } from "./collector.ts";

const MAX_WARNINGS = 200;
const WARNINGS_PER_PLACE = 4;
/** The engine tells of a warning without its stack, so it is made to halt at this many. */
const MAX_HALTS = 100;
const HALTING: readonly BindingRequest[] = ["Warning", "Notice"].map((name) => (
  { type: "exception", name, isQuiet: true }
));

/** Counts PHP's warnings, notices and deprecations by place and message. */
export class WarningCollector implements Collector<readonly PhpWarning[]> {
  readonly #warnings = new Map<string, PhpWarning>();
  #haltsLeft: number;

  constructor({ launch }: CollectorSetup) {
    this.#haltsLeft = launch.isUndisturbed ? 0 : MAX_HALTS;
  }

  observe({ engine, files }: SessionContext): SessionObserver[] {
    let latest = "";
    return [{
      bindings: () => this.#haltsLeft > 0 ? HALTING : [],
      onError: (thrown, place) => latest = this.#add(thrown, place),
      onFunctionHit: async ({ type }) => {
        if (type !== "exception") return;
        this.#haltsLeft--;
        const [key, warning] = [latest, this.#warnings.get(latest)];
        if (!warning || warning.place.isProject || warning.lead) return;
        const lead = leadOf((await engine.stack()).map((frame) => files.frame(frame)));
        this.#warnings.set(key, { ...warning, lead });
      },
    }];
  }

  report(): PhpWarning[] {
    return [...this.#warnings.values()];
  }

  /** Gives the key under which the warning is counted. */
  #add(thrown: Thrown, place: Place): string {
    if (isFatal(thrown)) return "";
    const site = `${place.line} ${place.path} ${thrown.className}\0`;
    const isOneTooMany = !this.#warnings.has(site + thrown.message) &&
      [...this.#warnings.keys()].filter((key) => key.startsWith(site)).length >= WARNINGS_PER_PLACE;
    const message = isOneTooMany ? "(further messages)" : thrown.message;
    const { count = 0, lead } = this.#warnings.get(site + message) ?? {};
    if (count === 0 && this.#warnings.size >= MAX_WARNINGS) return "";
    const warning = { thrown: { ...thrown, message }, place, lead, count: count + 1 };
    this.#warnings.set(site + message, warning);
    return site + message;
  }
}
