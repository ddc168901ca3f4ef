import type { Subclass } from "../../../project/functions/outline.ts";
import type { BindingRequest } from "../../session/bindings.ts";
import {
  type BuiltinFamily,
  type BuiltinWatch,
  FAMILIES,
  FUNCTIONS,
  PDO_DRIVERS,
} from "./builtins.ts";
import type { EffectSetup } from "./setup.ts";

/** A query keeps no more values than this, and a bulk insert may bind thousands. */
const MAX_BINDS = 50;
/** A script may poll its transfers without a pause. Each new transfer allows this many halts. */
const MAX_POLLS = 1000;

export interface WatchedFunction extends BuiltinWatch {
  readonly family?: BuiltinFamily;
  /** A subclass may have its own version, at whose first statement the engine halts as well. */
  readonly mayBeOverridden?: boolean;
}

const BUILT_IN = new Map<string, WatchedFunction>([
  ...Object.entries(FUNCTIONS),
  ...FAMILIES.flatMap((family) => [
    ...Object.entries(family.functions ?? {}).map(([name, watch]): [string, WatchedFunction] => [
      name,
      { ...watch, family },
    ]),
    ...Object.keys(family.classes ?? {}).flatMap((name) => methodsOf({ name, base: name })),
  ]),
]);

function methodsOf({ name, base }: Subclass): [string, WatchedFunction][] {
  const family = FAMILIES.find(({ classes }) => classes?.[base]);
  const mayBeOverridden = name !== base && !PDO_DRIVERS.includes(name);
  return Object.entries(family?.classes?.[base] ?? {}).map(([method, watch]) => [
    `${name}::${method}`,
    { ...watch, family, mayBeOverridden },
  ]);
}

/** Which built-ins one session halts at. Each breakpoint costs time to set, so few are set early. */
export class WatchList {
  /** Where every connection throws, a failed `prepare` halts the engine without a breakpoint. */
  hasSilentPdo = true;
  readonly #setup: EffectSetup;
  readonly #watches = new Map(BUILT_IN);
  readonly #usedFamilies: Set<BuiltinFamily | undefined>;
  /** The functions that have been hit. */
  readonly #seen = new Set<string>();
  #binds = 0;
  #pollsLeft = 0;
  #hasSentStatements = false;
  #latest: { version: string; requests: BindingRequest[] } | undefined;

  constructor(setup: EffectSetup) {
    const { outline, noticedClasses, session, isFreshScript } = this.#setup = setup;
    this.#usedFamilies = new Set([undefined, ...isFreshScript ? [] : FAMILIES]);
    const drivers = session.engine.can.hasPdoDrivers
      ? PDO_DRIVERS.map((name) => ({ name, base: "PDO" }))
      : [];
    for (const subclass of [...drivers, ...outline.subclasses, ...noticedClasses.values()]) {
      this.#addClass(subclass);
    }
  }

  get #skipsBinds(): boolean {
    return this.#binds > MAX_BINDS;
  }

  get(name: string): WatchedFunction | undefined {
    return this.#watches.get(name);
  }

  /** A function that runs queries is called often, so its return breakpoint stays once it is set. */
  keepsReturn(name: string): boolean {
    const { log, session } = this.#setup;
    const watch = this.#watches.get(name);
    return watch?.group === "queries" && watch.onReturn !== undefined && this.#seen.has(name) &&
      log.isWatching("queries") && session.engine.can.separatesReturns;
  }

  /** A subclass may have connected unseen, so its error mode is not known. */
  isWatchedByThrow({ role, mayBeOverridden }: WatchedFunction): boolean {
    return role === "failsByErrorMode" && !mayBeOverridden && !this.hasSilentPdo;
  }

  /** True for the function's first hit. */
  noteHit(name: string, { family, role, onReturn }: WatchedFunction): boolean {
    this.#usedFamilies.add(family);
    this.#hasSentStatements ||= role === "sendsStatements";
    if (role === "startsTransfer") this.#pollsLeft = MAX_POLLS;
    else if (role === "pollsTransfers") this.#pollsLeft--;
    else if (role === "bindsValue") this.#binds++;
    else if (family && onReturn) this.#binds = 0;
    return this.#seen.size < this.#seen.add(name).size;
  }

  /** Takes up a database subclass that PHP has told of. Later runs start with it. */
  notice(subclass: Subclass): void {
    const [first] = methodsOf(subclass);
    if (!first || subclass.name.includes("\0")) return;
    const [name, { family }] = first;
    if (this.#watches.has(name)) return;
    this.#addClass(subclass);
    this.#usedFamilies.add(family);
    this.#setup.noticedClasses.set(subclass.name, subclass);
    // A statement's class is noticed when it is prepared, which is in time.
    if (subclass.base !== "PDOStatement") this.#setup.log.lateClasses.add(subclass.name);
  }

  /** Writes are watched only while a socket may be speaking SMTP or HTTP. */
  requests({ hasSocket }: { hasSocket: boolean }): readonly BindingRequest[] {
    const sizes = `${this.#watches.size} ${this.#seen.size} ${this.#usedFamilies.size}`;
    const switches = `${hasSocket} ${this.#skipsBinds} ${this.hasSilentPdo} ${this.#pollsLeft > 0}`;
    const version = `${sizes} ${this.#setup.log.limitCount} ${switches}`;
    if (this.#latest?.version !== version) {
      const watched = [...this.#watches].filter(([, watch]) => this.#isWatched(watch, hasSocket));
      this.#latest = { version, requests: watched.flatMap((each) => this.#requestsOf(...each)) };
    }
    return this.#latest.requests;
  }

  #addClass(subclass: Subclass): void {
    for (const [name, watch] of methodsOf(subclass)) this.#watches.set(name, watch);
  }

  #isWatched(watch: WatchedFunction, hasSocket: boolean): boolean {
    const { group, family, isEntry, role } = watch;
    if (this.isWatchedByThrow(watch)) return false;
    if (role === "beginsFamily" && this.#usedFamilies.has(family)) return false;
    if (role === "readsLaterResult" && !this.#hasSentStatements) return false;
    if (role === "writesSocket" && !hasSocket) return false;
    if (role === "pollsTransfers" && this.#pollsLeft <= 0) return false;
    if (role === "bindsValue" && this.#skipsBinds) return false;
    return this.#setup.log.isWatching(group) && (isEntry || this.#usedFamilies.has(family));
  }

  #requestsOf(name: string, watch: WatchedFunction): BindingRequest[] {
    const atReturn = { type: "return", name, isQuiet: true } as const;
    if (!watch.onCall && watch.onReturn) return [atReturn];
    const atCall = { type: "call", name, isQuiet: !watch.mayBeOverridden } as const;
    return this.keepsReturn(name) ? [atCall, atReturn] : [atCall];
  }
}
