import { EXPIRED, within } from "../../../deadline.ts";
import type { Codebase } from "../../../project/codebase.ts";
import {
  OutlineReader,
  type ProjectOutline,
  type Subclass,
} from "../../../project/functions/outline.ts";
import type { EffectsReport, TriggerSpec } from "../../api.ts";
import type { SessionContext } from "../../session/context.ts";
import type { SessionObserver } from "../../session/observer.ts";
import type { Collector, CollectorSetup, WorkerWait } from "../collector.ts";
import { DATABASE_CLASSES } from "./builtins.ts";
import { EffectLog } from "./effect-log.ts";
import { EffectObserver } from "./effect-observer.ts";
import { EndingObserver } from "./ending-observer.ts";
import { ExitObserver } from "./exit-observer.ts";
import { withRole } from "./origin.ts";
import { CallReader } from "./reader.ts";
import { RESPONSE_CLASSES, StatusObserver } from "./status-observer.ts";

/** A script starts without the outline of a project that takes longer to read. Later runs have it. */
const OUTLINE_WAIT = { timeoutMs: 2000 };

/** What the runs of one codebase learn for each other. */
interface SharedKnowledge {
  readonly outline: OutlineReader;
  latest: ProjectOutline;
  readonly noticedClasses: Map<string, Subclass>;
}

const KNOWLEDGE = new WeakMap<Codebase, SharedKnowledge>();

/** Notes what leaves PHP, what decides the HTTP status, and what ends the script. */
export class EffectCollector implements Collector<EffectsReport> {
  readonly #isWatched: boolean;
  readonly #trigger: TriggerSpec;
  readonly #knowledge: SharedKnowledge;
  readonly #log = new EffectLog();
  #liveSessions = 0;

  constructor({ launch, codebase }: CollectorSetup) {
    this.#isWatched = !launch.isUndisturbed && !launch.profile;
    this.#trigger = launch.trigger;
    this.#knowledge = KNOWLEDGE.get(codebase) ?? {
      outline: new OutlineReader(codebase.paths, {
        bases: [...DATABASE_CLASSES, ...RESPONSE_CLASSES],
        closureOwners: withRole("closureOwners"),
      }),
      latest: { subclasses: [], exits: [] },
      noticedClasses: new Map(),
    };
    KNOWLEDGE.set(codebase, this.#knowledge);
  }

  async prepare(): Promise<void> {
    if (!this.#isWatched) return;
    const outline = await within(this.#knowledge.outline.read(), OUTLINE_WAIT);
    if (outline !== EXPIRED) this.#knowledge.latest = outline;
  }

  observe(session: SessionContext): SessionObserver[] {
    if (!this.#isWatched) return [];
    const trigger = this.#trigger;
    // A background listen lets requests run through, and tells only of the one with findings.
    if (trigger.kind === "listen" && trigger.background && this.#liveSessions === 0) {
      this.#log.clear();
    }
    this.#liveSessions++;
    session.engine.closed.then(() => this.#liveSessions--);
    const [major = 0, minor = 0] = session.engine.info.phpVersion.split(".").map(Number);
    const setup = {
      log: this.#log,
      session,
      reader: new CallReader(session.engine),
      outline: this.#knowledge.latest,
      isFreshScript: trigger.kind === "request",
      hasPhp84: major * 100 + minor >= 804,
      noticedClasses: this.#knowledge.noticedClasses,
    };
    const status = new StatusObserver(setup, { isCommand: trigger.kind === "command" });
    return [
      new EffectObserver(setup, status),
      status,
      new EndingObserver(setup),
      ...setup.hasPhp84 ? [] : [new ExitObserver(setup, { isRequest: trigger.kind !== "command" })],
    ];
  }

  onWorkerWait(wait: WorkerWait): void {
    if (wait.isServer) this.#log.clear();
    else this.#log.endRound(wait);
  }

  report(): EffectsReport {
    return { ...this.#log.report(), isWatched: this.#isWatched };
  }

  shrink(): void {
    this.#log.clear();
  }
}
