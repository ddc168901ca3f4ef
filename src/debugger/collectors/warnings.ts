import type { EngineBreak } from "../../dbgp/packets.ts";
import { leadOf } from "../../frameworks/stacks.ts";
import { PROCESS } from "../../php/facts.ts";
import { isSilencedAt } from "../../php/source/silence.ts";
import { isFatal, type Thrown } from "../../php/thrown.ts";
import type { Codebase } from "../../project/codebase.ts";
import type { Place } from "../../project/place.ts";
import type { PhpWarning } from "../api.ts";
import type { BindingRequest } from "../session/bindings.ts";
import { isSameLine } from "../session/call-stack.ts";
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
  readonly #codebase: Codebase;
  #haltsLeft: number;

  constructor({ launch, codebase }: CollectorSetup) {
    this.#haltsLeft = launch.isUndisturbed ? 0 : MAX_HALTS;
    this.#codebase = codebase;
  }

  observe(session: SessionContext): SessionObserver[] {
    let latest = "";
    return [{
      bindings: () => this.#haltsLeft > 0 ? HALTING : [],
      onError: (thrown, place) => latest = this.#add(thrown, place),
      onFunctionHit: async ({ type }, engineBreak) => {
        if (type !== "exception") return;
        this.#haltsLeft--;
        await this.#examine(latest, engineBreak, session);
      },
      onHalt: ({ kind, thrown }) => {
        if (kind === "throw" && thrown) this.#dropIfThrown(latest, thrown);
        return Promise.resolve();
      },
    }];
  }

  /** Where PHP was not asked, an `@` on the warning's own line decides. */
  async finish(): Promise<void> {
    for (const [key, warning] of this.#warnings) {
      const { place, thrown, isSilenced } = warning;
      // Outcomes leave a library's deprecations out anyway, and there may be hundreds.
      if (isSilenced !== undefined || (!place.isProject && thrown.className === "Deprecated")) {
        continue;
      }
      const source = this.#codebase.sources.onHost(place.path);
      if (!source || !await isSilencedAt(source, place.line)) continue;
      this.#warnings.set(key, { ...warning, isSilenced: true });
    }
  }

  report(): PhpWarning[] {
    return [...this.#warnings.values()];
  }

  async #examine(key: string, at: EngineBreak, { engine, files }: SessionContext): Promise<void> {
    const warning = this.#warnings.get(key);
    if (!warning || warning.isSilenced === false) return;
    const stack = await engine.stack();
    const lead = warning.lead ??
      (warning.place.isProject ? undefined : leadOf(stack.map((frame) => files.frame(frame))));
    // A warning about another line than the running one comes from the compiler, where nothing can be evaluated.
    const isRunning = stack[0] !== undefined && isSameLine(stack[0], at);
    const answer = isRunning ? await engine.call<boolean | null>(PROCESS.call("isSilenced")) : null;
    const now = this.#warnings.get(key) ?? warning;
    this.#warnings.set(key, { ...now, lead, isSilenced: answer ?? now.isSilenced });
  }

  /** PHP 7 turns a built-in constructor's warning into an exception, after Xdebug has told of it. */
  #dropIfThrown(key: string, thrown: Thrown): void {
    const warning = this.#warnings.get(key);
    if (
      warning?.thrown.message === thrown.message && !thrown.className.endsWith("ErrorException")
    ) {
      this.#warnings.delete(key);
    }
  }

  /** Gives the key under which the warning is counted. */
  #add(thrown: Thrown, place: Place): string {
    if (isFatal(thrown)) return "";
    const site = `${place.line} ${place.path} ${thrown.className}\0`;
    const isOneTooMany = !this.#warnings.has(site + thrown.message) &&
      [...this.#warnings.keys()].filter((key) => key.startsWith(site)).length >= WARNINGS_PER_PLACE;
    const message = isOneTooMany ? "(further messages)" : thrown.message;
    const { count = 0, ...known } = this.#warnings.get(site + message) ?? {};
    if (count === 0 && this.#warnings.size >= MAX_WARNINGS) return "";
    const warning = { ...known, thrown: { ...thrown, message }, place, count: count + 1 };
    this.#warnings.set(site + message, warning);
    return site + message;
  }
}
