import { isFatal, type Thrown } from "../../php/thrown.ts";
import type { Place } from "../../project/place.ts";
import type { PhpWarning } from "../api.ts";
import type { SessionObserver } from "../session/observer.ts";
import type { Collector } from "./collector.ts";

const MAX_WARNINGS = 200;
const WARNINGS_PER_PLACE = 4;

/** Counts PHP's warnings, notices and deprecations by place and message. */
export class WarningCollector implements Collector<readonly PhpWarning[]> {
  readonly #warnings = new Map<string, PhpWarning>();

  observe(): SessionObserver[] {
    return [{ onError: (thrown, place) => this.#add(thrown, place) }];
  }

  report(): PhpWarning[] {
    return [...this.#warnings.values()];
  }

  #add(thrown: Thrown, place: Place): void {
    if (isFatal(thrown)) return;
    const site = `${place.line} ${place.path} ${thrown.className}\0`;
    const isOneTooMany = !this.#warnings.has(site + thrown.message) &&
      [...this.#warnings.keys()].filter((key) => key.startsWith(site)).length >= WARNINGS_PER_PLACE;
    const message = isOneTooMany ? "(further messages)" : thrown.message;
    const count = (this.#warnings.get(site + message)?.count ?? 0) + 1;
    if (count === 1 && this.#warnings.size >= MAX_WARNINGS) return;
    this.#warnings.set(site + message, { thrown: { ...thrown, message }, place, count });
  }
}
