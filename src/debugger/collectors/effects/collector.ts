import type { ProjectOutline } from "../../../project/functions/outline.ts";
import type { EffectsReport, QueryFindings, TriggerSpec } from "../../api.ts";
import type { SessionContext } from "../../session/context.ts";
import type { SessionObserver } from "../../session/observer.ts";
import type { Collector, CollectorSetup, WorkerWait } from "../collector.ts";
import { DenialObserver } from "./denial-observer.ts";
import { EffectLog } from "./effect-log.ts";
import { EffectObserver } from "./effect-observer.ts";
import { EndingObserver } from "./ending-observer.ts";
import { ExitCodeObserver } from "./exit-code-observer.ts";
import { ExitObserver } from "./exit-observer.ts";
import { knowledgeOf, outlineFor, type SharedKnowledge } from "./knowledge.ts";
import { findingsIn } from "./query-findings.ts";
import { withoutQueryHelpers } from "./query-helpers.ts";
import { CallReader } from "./reader.ts";
import { MailSinkObserver } from "./mail-sink-observer.ts";
import { RefusedEffectObserver } from "./refused-effect-observer.ts";
import { StatusObserver } from "./status-observer.ts";

/** Notes what leaves PHP, what decides the HTTP status, and what ends the script. */
export class EffectCollector implements Collector<EffectsReport> {
  readonly #isWatched: boolean;
  readonly #isTraced: boolean;
  readonly #trigger: TriggerSpec;
  readonly #setup: CollectorSetup;
  readonly #knowledge: SharedKnowledge;
  readonly #log = new EffectLog();
  #outline: ProjectOutline = { subclasses: [], exits: [], namedWriteFiles: [] };
  #liveSessions = 0;
  #queryFindings: QueryFindings | undefined;

  constructor(setup: CollectorSetup) {
    const { launch, codebase } = setup;
    this.#isWatched = !launch.isUndisturbed && !launch.profile;
    this.#isTraced = Boolean(launch.trace || launch.track);
    this.#trigger = launch.trigger;
    this.#setup = setup;
    this.#knowledge = knowledgeOf(codebase);
  }

  get count(): number {
    return this.#log.total;
  }

  async prepare(): Promise<void> {
    if (this.#isWatched) this.#outline = await outlineFor(this.#setup);
  }

  observe(session: SessionContext): SessionObserver[] {
    if (!this.#isWatched) return [];
    const trigger = this.#trigger;
    // A background listen lets requests run through, and tells only of the one with findings.
    if (trigger.kind === "listen" && trigger.background && this.#liveSessions === 0) {
      this.#log.clear();
    }
    this.#liveSessions++;
    this.#log.onQuotedSecret = (secret) => session.secrets.learn(secret);
    session.engine.closed.then(() => this.#liveSessions--);
    const setup = {
      log: this.#log,
      session,
      reader: new CallReader(session.engine),
      outline: this.#outline,
      isFreshScript: trigger.kind === "request",
      isChild: trigger.kind === "command" && this.#liveSessions > 1,
      noticedClasses: this.#knowledge.noticedClasses,
    };
    const denials = new DenialObserver(setup);
    const status = new StatusObserver(setup, { isCommand: trigger.kind === "command", denials });
    return [
      new EffectObserver(setup, status),
      status,
      denials,
      ...session.engine.can.separatesReturns ? [new ExitCodeObserver(setup)] : [],
      new RefusedEffectObserver(setup),
      new MailSinkObserver(setup),
      new EndingObserver(setup),
      ...session.engine.can.callsExit ? [] : [new ExitObserver(setup, trigger)],
    ];
  }

  onWorkerWait(wait: WorkerWait): void {
    if (wait.isServer) this.#log.clear();
    else this.#log.endRound(wait);
  }

  report(): EffectsReport {
    const report = this.#log.report();
    return {
      ...report,
      effects: withoutQueryHelpers(report.effects),
      isWatched: this.#isWatched,
      queryFindings: this.#queryFindings,
    };
  }

  finish(): void {
    this.#queryFindings = findingsIn(this.report(), { isTraced: this.#isTraced });
    // Parsing would hold up each halt of a running script, so the rest is read between runs.
    this.#knowledge.outline.readOn();
  }

  shrink(): void {
    this.#log.clear();
  }
}
