import type { Engine, EngineBreakpoint } from "../../dbgp/engine.ts";
import type { EngineBreak } from "../../dbgp/packets.ts";
import { languageOf } from "../../php/templates/line-map.ts";
import { uriFromPath } from "../../project/paths.ts";
import { compiledPlace, isSamePlace, type Place } from "../../project/place.ts";
import type { CachedFiles } from "./cached-files.ts";
import type { SessionFiles } from "./session-files.ts";

export interface LineRequest {
  readonly type: "line";
  readonly place: Place;
  /** PHP that is true when this request wants the stop. */
  readonly condition?: string;
  /** The first pass that is of interest, counted from when it is bound. */
  readonly fromPass?: number;
  /** A statement halts on this very line. The engine moves it all the same when it loads the file. */
  readonly isExact?: boolean;
}

interface NamedRequest {
  readonly type: "call" | "return" | "exception";
  readonly name: string;
  /** Only `onFunctionHit` needs the halt. Never for the call of a function that has statements. */
  readonly isQuiet?: boolean;
  /** A quiet return comes with its value only on request. */
  readonly needsValue?: boolean;
}

/** One reason to have the engine stop somewhere. Several may share an engine breakpoint. */
export type BindingRequest = LineRequest | NamedRequest;

/** The call or return breakpoint at which the engine has halted, or a quiet one for a warning. */
export interface FunctionHit {
  readonly type: string;
  readonly name: string;
  /** All who asked for the breakpoint asked quietly. */
  readonly isQuiet?: boolean;
}

type WantedBreakpoint = EngineBreakpoint & Pick<FunctionHit, "isQuiet">;

type FileNames = Pick<SessionFiles, "enginePath" | "inTemplate" | "templates">;

interface Binding {
  wanted: WantedBreakpoint;
  id: string | undefined;
  hits: number;
  isSpent?: boolean;
}

/** Passes that the engine let go by without a stop. */
export interface Skipped {
  readonly place: Place;
  readonly passes: number;
}

/** Keeps one session's engine breakpoints in step with what is requested. */
export class Bindings {
  readonly #engine: Engine;
  readonly #files: FileNames;
  readonly #cachedFiles: Pick<CachedFiles, "haltPlace">;
  /** The line breakpoints. */
  readonly #bound = new Map<string, Binding>();
  /** The breakpoints on functions and exceptions. They are many, and seldom change. */
  readonly #named = new Map<string, Binding>();
  #namedRequests: readonly NamedRequest[] = [];
  readonly #byId = new Map<string | undefined, Binding>();
  /** By the engine's id. It may tell us this before it has told us the id. */
  readonly #resolved = new Map<string, Place>();
  /** The files in which the engine has resolved a breakpoint. */
  readonly #loaded = new Set<string>();

  constructor(engine: Engine, files: FileNames, cachedFiles: Pick<CachedFiles, "haltPlace">) {
    this.#cachedFiles = cachedFiles;
    this.#files = files;
    this.#engine = engine;
  }

  noteResolved(id: string, place: Place): void {
    this.#resolved.set(id, place);
    this.#loaded.add(place.path);
  }

  /** Where the engine put the breakpoint that we asked for at `place`, once the file is loaded. */
  resolved(place: Place): Place | undefined {
    const [first] = this.#enginePlaces(place);
    return first && this.#resolvedOf(first);
  }

  /** Whether the statement at `here` is the one that a breakpoint asked at `place` stands on. */
  covers(place: Place, here: Place): boolean {
    return this.#enginePlaces(place).some((each) =>
      isSamePlace(compiledPlace(this.#resolvedOf(each) ?? each), compiledPlace(here))
    );
  }

  hasLineAt(place: Place): boolean {
    const here = compiledPlace(place);
    if (this.#bound.has(lineKey(here))) return true;
    return [...this.#bound.values()].some(({ id = "" }) => {
      const resolved = this.#resolved.get(id);
      return resolved !== undefined && isSamePlace(compiledPlace(resolved), here);
    });
  }

  /** The files in which the engine would get line breakpoints. */
  filesOf(requests: readonly BindingRequest[]): string[] {
    return requests.flatMap((request) =>
      request.type === "line" ? this.#enginePlaces(request.place).map(({ path }) => path) : []
    );
  }

  /** The commands leave at once, so that a resume can follow in the same write. */
  async reconcile(requests: readonly BindingRequest[]): Promise<void> {
    const lines = requests.filter((request) => request.type === "line").flatMap((request) =>
      this.#enginePlaces(request.place).map((place) => ({ ...request, place }))
    );
    const work = this.#apply(mergeLines(lines, this.#files), this.#bound);
    const named = requests.filter((request) => request.type !== "line");
    if (!areSame(named, this.#namedRequests)) {
      this.#namedRequests = named;
      work.push(...this.#apply(mergeNamed(named, this.#engine.can.separatesReturns), this.#named));
    }
    await Promise.all(work);
  }

  #apply(wanted: Map<string, WantedBreakpoint>, bound: Map<string, Binding>): Promise<unknown>[] {
    const work: Promise<unknown>[] = [];
    for (const [key, { wanted: old, id, isSpent }] of bound) {
      const hasMoved = isExact(old) && this.#resolved.has(id ?? "");
      if (!isSpent && !hasMoved && isSame(old, wanted.get(key))) continue;
      bound.delete(key);
      this.#byId.delete(id);
      if (id !== undefined) work.push(this.#engine.removeBreakpoint(id));
    }
    for (const [key, breakpoint] of wanted) {
      const kept = bound.get(key);
      if (kept) {
        kept.wanted = breakpoint;
        continue;
      }
      const binding: Binding = { wanted: breakpoint, id: undefined, hits: 0 };
      bound.set(key, binding);
      work.push(
        this.#engine.setBreakpoint(breakpoint).then((id) =>
          this.#byId.set(binding.id = id, binding)
        ),
      );
    }
    return work;
  }

  /** The call or return breakpoint that caused a halt. Ask once for each halt. */
  async functionHit({ thrown, breakpointId }: EngineBreak): Promise<FunctionHit | undefined> {
    const hasDetails = this.#engine.can.namesBreakpoints;
    if (thrown) {
      const { wanted } = this.#named.get(`exception ${thrown.className}`) ?? {};
      return wanted?.type === "exception" && wanted.isQuiet ? wanted : undefined;
    }
    if (hasDetails && breakpointId === undefined) return undefined;
    const { wanted } = (hasDetails ? this.#byId.get(breakpointId) : await this.#findByCount()) ??
      {};
    return wanted?.type === "call" || wanted?.type === "return" ? wanted : undefined;
  }

  /** Xdebug 3.0 does not name the breakpoint, but the top frame and a hit count give it away. */
  async #findByCount(): Promise<Binding | undefined> {
    const functions = [...this.#named.values()].filter(({ wanted }) => wanted.type !== "exception");
    const [top] = functions.length > 0 ? await this.#engine.stack(0) : [];
    const running = top?.name.replace("->", "::") ?? "";
    const candidates = functions.filter(({ wanted }) =>
      wanted.type !== "line" &&
      (wanted.isQuiet
        ? running === wanted.name
        : running.includes(wanted.name.replace(/.*::/s, "")))
    );
    const quiet = candidates.find(({ wanted }) => wanted.isQuiet);
    if (quiet) return quiet;
    const counts = await Promise.all(candidates.map(({ id = "" }) => this.#engine.hitCount(id)));
    return candidates.filter((binding, index) => {
      const earlier = binding.hits;
      binding.hits = counts[index] ?? 0;
      return binding.hits > earlier;
    })[0];
  }

  /** Collects the counts of the breakpoints that skip passes. They start afresh at the next `reconcile`. */
  async takeSkipped(places: readonly Place[]): Promise<Skipped[]> {
    const skipping = places.flatMap((place) => {
      const binding = this.#bound.get(lineKey(this.#cachedFiles.haltPlace(place) ?? place));
      if (binding?.wanted.type !== "line" || !binding.wanted.fromPass || binding.isSpent) return [];
      binding.isSpent = true;
      return [{ place, id: binding.id ?? "", most: binding.wanted.fromPass - 1 }];
    });
    if (skipping.length === 0) return [];
    const counts = await this.#engine.hitCounts();
    return skipping.map(({ place, id, most }) => ({
      place,
      passes: Math.min(counts.get(id) ?? 0, most),
    }));
  }

  /** A template's line stands for lines of its compiled file, once that is known. */
  #enginePlaces(place: Place): Place[] {
    const isTemplate = !place.compiled && languageOf(place.path);
    const places = isTemplate ? this.#files.templates.startsOf(place) : [compiledPlace(place)];
    return places.map((each) => this.#cachedFiles.haltPlace(each) ?? each);
  }

  #resolvedOf(place: Place): Place | undefined {
    if (this.#cachedFiles.haltPlace(place)) return this.#files.inTemplate(place);
    const binding = this.#bound.get(lineKey(place));
    if (!isExact(binding?.wanted)) return this.#resolved.get(binding?.id ?? "");
    return this.#loaded.has(place.path) ? place : undefined;
  }
}

function lineKey({ path, line }: Place): string {
  return `${line} ${path}`;
}

/** Before 3.2, the engine allows one breakpoint a function. */
function mergeNamed(
  requests: readonly NamedRequest[],
  separatesReturns: boolean,
): Map<string, WantedBreakpoint> {
  const merged = new Map<string, WantedBreakpoint>();
  for (const request of requests) {
    const type = request.type === "return" && !separatesReturns ? "call" : request.type;
    const key = `${type} ${request.name}`;
    const other = merged.get(key);
    if (!other || (other.isQuiet && !request.isQuiet)) merged.set(key, request);
  }
  return merged;
}

/** Whether two lists ask for the same functions and exceptions. `b` must hold no line. */
export function areSame(a: readonly BindingRequest[], b: readonly BindingRequest[] = []): boolean {
  return a === b || (a.length === b.length && a.every((request, index) => {
    const other = b[index];
    return request.type !== "line" && request.type === other?.type &&
      request.name === other.name && request.isQuiet === other.isQuiet &&
      request.needsValue === other.needsValue;
  }));
}

/** The engine allows one breakpoint a line. */
function mergeLines(
  requests: readonly LineRequest[],
  files: Pick<SessionFiles, "enginePath">,
): Map<string, WantedBreakpoint> {
  const merged = new Map<string, WantedBreakpoint>();
  for (const request of requests) {
    const { place, condition, fromPass } = request;
    const path = files.enginePath(place.path);
    if (path === undefined) continue;
    const other = merged.get(lineKey(place));
    const line = {
      type: "line",
      uri: uriFromPath(path),
      line: place.line,
      isExact: request.isExact || isExact(other),
    } as const;
    if (other?.type !== "line") merged.set(lineKey(place), { ...line, condition, fromPass });
    else {
      const either = other.condition && condition && `(bool)(${other.condition}|${condition})`;
      merged.set(lineKey(place), { ...line, condition: either });
    }
  }
  return merged;
}

function isExact(breakpoint: EngineBreakpoint | undefined): boolean {
  return breakpoint?.type === "line" && breakpoint.isExact === true;
}

function isSame(old: EngineBreakpoint, now: EngineBreakpoint | undefined): boolean {
  if (old.type !== "line" || now?.type !== "line") return old.type === now?.type;
  return old.condition === now.condition && old.fromPass === now.fromPass &&
    old.isExact === now.isExact;
}
