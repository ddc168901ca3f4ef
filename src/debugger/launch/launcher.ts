import { type WaitOptions, within } from "../../deadline.ts";
import type { Log } from "../../host/log.ts";
import { createPeerFilter } from "../../host/peers.ts";
import type { Settings } from "../../project/workspace.ts";
import { SerialQueue } from "../../serial-queue.ts";
import type { Breakpoints } from "../breakpoints/breakpoint.ts";
import type { Preparation } from "./prepare.ts";
import { ConnectionRouter } from "./connection-router.ts";
import { detach, terminate } from "./interrupt.ts";
import type { Notice } from "../run/notice.ts";
import { PortLease, type PortNeed } from "./port-lease.ts";
import type { Roster } from "./run-registry.ts";
import { type Plan, Run, type RunHost } from "./run.ts";
import { fire } from "./trigger.ts";

const LAST_WAIT: WaitOptions = { timeoutMs: 1000 };

export interface LauncherOptions {
  readonly roster: Roster;
  readonly breakpoints: Breakpoints;
  readonly watches: ReadonlySet<string>;
  readonly notify: (notice: Notice) => void;
  readonly log: Log;
  readonly trace: ((line: string) => void) | undefined;
}

/** Starts runs, and keeps the port and the connections in step with them. */
export class Launcher implements RunHost {
  readonly breakpoints: Breakpoints;
  readonly watches: ReadonlySet<string>;
  readonly #options: LauncherOptions;
  readonly #doorman: ConnectionRouter;
  #port: { address: string; keeper: PortLease } | undefined;
  #isAllowed: (address: string) => boolean = () => false;
  readonly #onPrivatePort = new WeakSet<Run>();
  readonly #concluded = new WeakSet<Run>();
  readonly #toldOfProxy = new WeakSet<Run>();
  /** Launches that are under way, also those that the roster has forgotten. */
  readonly #acting = new Set<Run>();
  readonly #turns = new SerialQueue();
  #isLaunching = false;
  #lastRun = 0;
  #lastSession = 0;

  constructor(options: LauncherOptions) {
    this.#options = options;
    this.breakpoints = options.breakpoints;
    this.watches = options.watches;
    this.#doorman = new ConnectionRouter({
      ...options,
      openRuns: () => options.roster.open,
      isAllowed: (address) => this.#isAllowed(address),
    });
  }

  /** One at a time. With `endsEarlier`, what is left of the last run is ended rather than let go. */
  start(
    preparation: Preparation,
    settings: Settings,
    wait: WaitOptions,
    endsEarlier: boolean,
  ): Promise<Run> {
    return this.#turns.take(async () => {
      this.#isLaunching = true;
      try {
        return await this.#start(preparation, settings, wait, endsEarlier);
      } finally {
        this.#isLaunching = false;
        this.#followPort();
      }
    });
  }

  nextSessionId(): number {
    return ++this.#lastSession;
  }

  runChanged(run: Run): void {
    const status = run.action?.kind === "request" ? run.action.exchange.head?.status : undefined;
    if (run.proxyGaveUp && status && run.paused.length > 0 && !this.#toldOfProxy.has(run)) {
      this.#toldOfProxy.add(run);
      this.#options.notify({ kind: "proxyGaveUp", status });
    }
    if (run.outcome && !this.#concluded.has(run)) {
      this.#concluded.add(run);
      this.#acting.delete(run);
      if (run.isBackground && !run.dismissal) this.#open(run.plan);
      else this.breakpoints.release(run.plan);
    }
    this.#followPort();
    this.#options.roster.changed();
  }

  /** Releases PHP, and ends what we started. */
  async close(): Promise<void> {
    await Promise.all(
      [...new Set([...this.#options.roster.runs, ...this.#acting])].map(async (run) => {
        if (run.outcome) return;
        if (run.action?.kind === "command") await terminate(run);
        await detach(run);
        // PHP gives up on a request whose client has gone, so it gets a moment to finish.
        if (run.action?.kind === "request") await within(run.action.finished, LAST_WAIT);
        await run.action?.end();
      }),
    );
    this.#doorman.close();
    await this.#port?.keeper.close();
  }

  async #start(
    { plan, breakpoints }: Preparation,
    settings: Settings,
    wait: WaitOptions,
    endsEarlier: boolean,
  ): Promise<Run> {
    const { trigger, codebase } = plan;
    this.breakpoints.checkRoomFor(breakpoints.length);
    this.#isAllowed = createPeerFilter(settings.allowFrom);
    const keeper = await this.#keeperFor(settings);
    const canMove = trigger.kind === "command" && !trigger.onHost && !plan.others;
    const { port, isPrivate } = canMove
      ? await keeper.takeAny()
      : { port: await keeper.takeShared(wait), isPrivate: false };
    await this.#clearTheWay(plan, endsEarlier);
    await Promise.all(
      this.breakpoints.activeFor(plan).map((breakpoint) => breakpoint.relocate(codebase)),
    );
    const { triggerValue, dbgHost: host, root } = settings;
    const run = new Run(this.#lastRun + 1, plan, this);
    const action = fire(trigger, {
      token: run.token,
      port,
      triggerValue,
      host,
      root,
      container: codebase.container,
      instrument: plan.instrument,
    });
    this.#lastRun++;
    for (const { spec, site } of breakpoints) this.breakpoints.add(spec, site, plan);
    if (isPrivate) this.#onPrivatePort.add(run);
    this.#acting.add(run);
    this.#options.roster.add(run);
    this.#options.roster.focusOn(run);
    run.begin(action);
    return run;
  }

  #open(plan: Plan): void {
    this.#options.roster.add(new Run(++this.#lastRun, plan, this));
  }

  /** A paused script may hold PHP's session lock, for which the new request would wait. */
  async #clearTheWay({ trigger }: Plan, endsEarlier: boolean): Promise<void> {
    const { roster, notify } = this.#options;
    for (const run of [...roster.runs]) {
      const [paused] = run.paused;
      const staysArmed = run.isBackground && run.isOpen && trigger.kind !== "listen";
      const pausedAt = paused?.state.kind === "paused" ? paused.state.stop.place : undefined;
      const isEnded = endsEarlier && !run.outcome && run.plan.trigger.kind !== "listen" &&
        run === roster.told;
      if (run.live.length > 0 && (pausedAt || !staysArmed)) {
        notify({ kind: isEnded ? "endedEarlier" : "detachedEarlier", run: run.number, pausedAt });
      }
      run.isReported = true;
      if (staysArmed) {
        await Promise.all(run.paused.map((session) => session.end({ kind: "detached" })));
      } else if (isEnded) await terminate(run);
      else if (!run.outcome) await detach(run);
      if (staysArmed) run.isReported = run.outcome !== undefined;
      else if (!run.isBackground || run.dismissal) this.breakpoints.release(run.plan);
    }
  }

  async #keeperFor({ dbgHost: host, dbgPort: port }: Settings): Promise<PortLease> {
    const address = `${host} ${port}`;
    if (this.#port?.address === address) return this.#port.keeper;
    await this.#port?.keeper.close();
    const { notify, log } = this.#options;
    const onConnection = (conn: Deno.TcpConn): void => {
      this.#doorman.admit(conn).catch((error) => log.error(`Cannot serve a connection: ${error}`));
    };
    this.#port = { address, keeper: new PortLease({ host, port, onConnection, notify }) };
    return this.#port.keeper;
  }

  #followPort(): void {
    if (this.#isLaunching) return;
    const { open } = this.#options.roster;
    const needs = open.filter((run) => !this.#onPrivatePort.has(run)).map((run): PortNeed =>
      run.isBackground || run.plan.others || run.paused.length === 0 ? "now" : "soon"
    );
    const need = needs.includes("now") ? "now" : needs[0] ?? "never";
    this.#port?.keeper.follow(need, open.some((run) => this.#onPrivatePort.has(run)));
  }
}
