import { type WaitOptions, within } from "../../deadline.ts";
import { Failure, messageOf } from "../../failure.ts";
import { type ListenAddress, listenAddressOf } from "../../host/address.ts";
import type { Log } from "../../host/log.ts";
import { createPeerFilter } from "../../host/peers.ts";
import { SerialQueue } from "../../serial-queue.ts";
import type { Launch } from "../api.ts";
import { permit } from "../breakpoints/permission.ts";
import { locate } from "../breakpoints/site.ts";
import { specsOf } from "../breakpoints/spec.ts";
import type { BreakpointStore } from "../breakpoints/store.ts";
import type { EventQueue, RunUpdate } from "../events.ts";
import { clearTheWay } from "./clear-the-way.ts";
import { CommandRoutes } from "./command-route.ts";
import { ConnectionRouter } from "./connection-router.ts";
import { detach, terminate } from "./interrupt.ts";
import { PortLease } from "./port-lease.ts";
import type { RunRegistry } from "./run-registry.ts";
import { Run, type RunOptions } from "./run.ts";
import type { DialTarget } from "./trigger.ts";

const LAST_WAIT: WaitOptions = { timeoutMs: 1000 };

export interface LauncherOptions {
  readonly registry: RunRegistry;
  readonly store: BreakpointStore;
  readonly watches: ReadonlySet<string>;
  readonly events: EventQueue;
  readonly log: Log;
  readonly trace: ((line: string) => void) | undefined;
}

/** The project as it was when a launch was made. */
export type LaunchSetting = Pick<RunOptions, "codebase" | "settings" | "service">;

interface StartedRun extends LaunchSetting {
  readonly target: DialTarget;
  readonly isPrivate: boolean;
}

export interface LaunchWait extends WaitOptions {
  /** What is left of the last run is ended, rather than let go. */
  readonly endsEarlier?: boolean;
}

/** Starts runs, and keeps the port in step with them. */
export class Launcher {
  readonly #options: LauncherOptions;
  readonly #router: ConnectionRouter;
  readonly #routes: CommandRoutes;
  /** Launches take turns, since each clears the way for itself. */
  readonly #launches = new SerialQueue();
  readonly #started = new WeakMap<Run, StartedRun>();
  #port: { key: string; lease: PortLease } | undefined;
  #isAllowed: (address: string) => boolean = () => false;
  #isLaunching = false;
  #lastRun = 0;

  constructor(options: LauncherOptions) {
    this.#options = options;
    this.#router = new ConnectionRouter({ ...options, isAllowed: (peer) => this.#isAllowed(peer) });
    this.#routes = new CommandRoutes(options.events);
    options.events.subscribe((update) => this.#react(update));
  }

  start(launch: Launch, setting: LaunchSetting, wait: LaunchWait): Promise<Run> {
    return this.#launches.take(async () => {
      try {
        return await this.#start(launch, setting, wait);
      } finally {
        this.#isLaunching = false;
        this.#followPort();
      }
    });
  }

  /** Gives the port back at once, if it is only being kept for a later run. */
  async releaseKeptPort(): Promise<void> {
    await this.#port?.lease.releaseKept();
  }

  /** Resolves once a connection that a paused script goes on to make would arrive. */
  async readyForResume(wait: WaitOptions): Promise<void> {
    await this.#port?.lease.retakeForResume(wait);
  }

  /** Releases PHP, and ends what we started. */
  async close(): Promise<void> {
    await Promise.all(this.#options.registry.runs.map(async (run) => {
      run.abandon();
      run.worker.close();
      if (!run.hasEnded) {
        if (run.trigger.ownsProcesses) await terminate(run);
        await detach(run);
        // PHP gives up on a request whose client has gone, so it gets a moment to finish.
        await within(run.triggerDone, LAST_WAIT);
        await run.trigger.end();
      }
      await run.collectors.dispose();
    }));
    this.#router.close();
    await this.#port?.lease.close();
  }

  async #start(launch: Launch, setting: LaunchSetting, wait: LaunchWait): Promise<Run> {
    const { store, events } = this.#options;
    const { codebase, settings } = setting;
    // All that was asked for is checked before anything is started or let go.
    const specs = await specsOf(launch);
    for (const spec of specs) permit(spec, settings);
    const own = await Promise.all(
      specs.map(async (spec) => ({ spec, site: await locate(spec.target, codebase) })),
    );
    store.checkRoomFor(own.length);
    const run = await this.#prepare(launch, setting);

    this.#isLaunching = true;
    this.#isAllowed = createPeerFilter(settings.allowFrom);
    if (!run.trigger.isPassive) await codebase.container.syncFiles(wait);
    const taken = await this.#takePort(run, setting, wait);
    failIfCancelled(wait);
    await clearTheWay(run, this.#options, wait.endsEarlier ?? false);
    await run.breakpoints.relocate(codebase);
    failIfCancelled(wait);
    for (const worker of this.#options.registry.workers) worker.freshness.checkWorkers();
    this.#begin(run, { ...setting, ...taken });
    for (const { spec, site } of own) store.add(spec, site, launch);
    events.moveTo(run.number);
    return run;
  }

  async #takePort(
    { trigger: { tokenCarrier, persists }, launch }: Run,
    { codebase, settings, service }: LaunchSetting,
    wait: WaitOptions,
  ): Promise<Pick<StartedRun, "target" | "isPrivate">> {
    const address = listenAddressOf(settings, codebase.container);
    const isCommand = tokenCarrier === "environment";
    const { container } = service ?? codebase;
    const route = isCommand
      ? await this.#routes.find({ container, paths: codebase.paths }, address, wait)
      : {};
    const lease = await this.#leaseFor(address);
    // A worker may run for hours, and must not keep the IDE off its port for that long.
    const { port, isPrivate, socketSuffix } = !isCommand || launch.others
      ? await lease.takeShared(wait)
      : persists || route.isPortTaken
      ? await lease.takePrivate(wait)
      : await lease.takeAny(wait);
    // XDEBUG_CONFIG cannot hold a space, so PHP keeps its own name for a socket whose path has one.
    const clientHost = route.clientHost?.match(/^\S+$/)?.[0].concat(socketSuffix);
    return { target: { port, clientHost }, isPrivate };
  }

  #create(launch: Launch, { codebase, settings, service }: LaunchSetting): Run {
    const { store, watches, events } = this.#options;
    return new Run({ launch, codebase, settings, service, store, watches, events });
  }

  async #prepare(launch: Launch, setting: LaunchSetting): Promise<Run> {
    const run = this.#create(launch, setting);
    await run.collectors.prepare();
    return run;
  }

  #begin(run: Run, started: StartedRun): void {
    run.start(this.#lastRun + 1, started.target);
    this.#lastRun++;
    this.#started.set(run, started);
    for (const old of this.#options.registry.add(run)) this.#inBackground(old.collectors.dispose());
  }

  #react({ run: number }: RunUpdate): void {
    const { registry, store } = this.#options;
    const run = registry.find(number);
    const workers = registry.workers.filter((worker) => worker !== run);
    if (run?.update(workers)) {
      const started = this.#started.get(run);
      if (started && run.trigger.repeats && !run.dismissal) this.#repeat(run.launch, started);
      // A job that the run dispatched may reach its breakpoints later. The next launch releases them.
      else if (workers.length === 0 || run.trigger.persists) store.release(run.launch);
      this.#inBackground(run.finish());
    }
    this.#followPort();
  }

  /** The next run of a background listen is open at once, so that no connection falls between two. */
  #repeat(launch: Launch, started: StartedRun): void {
    const run = this.#create(launch, started);
    this.#begin(run, started);
    this.#inBackground(run.collectors.prepare());
  }

  #inBackground(work: Promise<void>): void {
    work.catch((error) => this.#options.log.error(`A collector failed: ${messageOf(error)}`));
  }

  async #leaseFor(address: ListenAddress): Promise<PortLease> {
    const key = JSON.stringify(address);
    if (this.#port?.key === key) return this.#port.lease;
    await this.#port?.lease.close();
    const { events, log } = this.#options;
    const onConnection = (conn: Deno.Conn): void => {
      this.#router.admit(conn).catch((error) => log.error(`Cannot serve a connection: ${error}`));
    };
    this.#port = { key, lease: new PortLease(address, { onConnection, events }) };
    return this.#port.lease;
  }

  /** While a launch takes the port, its run is not yet among the open ones. */
  #followPort(): void {
    if (this.#isLaunching) return;
    const { open } = this.#options.registry;
    const shared = open.filter((run) => !this.#started.get(run)?.isPrivate);
    const isNeededNow = shared.some(({ trigger, launch, paused, connections }) =>
      trigger.repeats || launch.others || paused.length === 0 ||
      // A command that has started other processes may start more during the pause.
      (trigger.ownsProcesses && (trigger.isConcurrent || connections > 1))
    );
    const need = isNeededNow ? "now" : shared.length > 0 ? "soon" : "never";
    this.#port?.lease.follow(need, shared.length < open.length);
  }
}

/** `status` may have said by now that nothing runs, so nobody would resume a script that stopped. */
function failIfCancelled({ signal }: WaitOptions): void {
  if (signal?.aborted) throw new Failure("The call was cancelled, and nothing was started.");
}
