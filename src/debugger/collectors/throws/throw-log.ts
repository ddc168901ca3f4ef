import type { Thrown } from "../../../php/thrown.ts";
import { type Frame, isSamePlace, type Place } from "../../../project/place.ts";
import type { FrameSnapshot } from "../../session/stop.ts";

export const SNAPSHOTS_PER_PLACE = 10;
export const SNAPSHOTS_PER_RUN = 200;
/** Past this many throws we stop watching, and the script runs at full speed. */
export const THROWS_WATCHED = 20_000;
const THROWS_WITH_CALLERS = 1000;
const MAX_PLACES = 1000;

/** An exception in a chain of previous ones. */
export interface Cause extends Thrown {
  /** As results name it, with the line. */
  readonly at: string;
}

/** One exception or fatal error, followed from its throw to its catch. */
export interface ThrowRecord {
  readonly thrown: Thrown;
  readonly place: Place;
  /** Counts the run's throws. */
  readonly order: number;
  /** Both are empty when a cap kept us from taking a snapshot. */
  frames: readonly Frame[];
  /** By depth. The first is the nearest project frame. */
  readonly snapshots: Map<number, FrameSnapshot>;
  /** The last catch, where it was thrown again in between. `height` counts the frames left. */
  caught?: { readonly frame: Frame; readonly height: number };
  /** The place that the exception itself names. For a syntax error that is the broken file. */
  origin?: string;
  previous: readonly Cause[];
  endedTheScript: boolean;
}

interface ThrowSite {
  count: number;
  readonly kept: ThrowRecord[];
  /** The latest one beyond the cap. */
  overflow?: ThrowRecord;
}

/** What one run threw, within bounds. */
export class ThrowLog {
  total = 0;
  readonly #sites = new Map<string, ThrowSite>();
  #snapshots = 0;

  get isCapped(): boolean {
    return this.total > this.#snapshots;
  }

  get isWatching(): boolean {
    return this.total < THROWS_WATCHED;
  }

  /** That costs a read of the stack at each throw. */
  get tellsCallersApart(): boolean {
    return this.total < THROWS_WITH_CALLERS;
  }

  /** `isKept`: it is within the caps, and worth a snapshot. */
  add(
    thrown: Thrown,
    place: Place,
    { isFatal = false, callers = [] }: { isFatal?: boolean; callers?: readonly Frame[] },
  ): { record: ThrowRecord; isKept: boolean } {
    const order = ++this.total;
    const record: ThrowRecord = {
      thrown,
      place,
      order,
      frames: [],
      snapshots: new Map(),
      previous: [],
      endedTheScript: isFatal,
    };
    const key = siteKey(record);
    const site = this.#sites.get(key) ?? { count: 0, kept: [] };
    if (this.#sites.size < MAX_PLACES || isFatal) this.#sites.set(key, site);
    site.count++;
    // A place that a loop has used up may still throw the one that matters, for another caller.
    const isNewWay = callers.length > 0 && site.kept.length < 2 * SNAPSHOTS_PER_PLACE &&
      !site.kept.some(({ frames }) => isSameWay(frames, callers));
    const isKept = isFatal ||
      ((site.kept.length < SNAPSHOTS_PER_PLACE || isNewWay) && this.#snapshots < SNAPSHOTS_PER_RUN);
    if (isKept) {
      this.#snapshots++;
      site.kept.push(record);
    } else site.overflow = record;
    return { record, isKept };
  }

  records(): ThrowRecord[] {
    return [...this.#sites.values()]
      .flatMap(({ kept, overflow }) => overflow ? [...kept, overflow] : kept)
      .sort((a, b) => a.order - b.order);
  }

  /** Later ones of this class at this place went unseen. */
  isOverflowing(record: ThrowRecord): boolean {
    return (this.#sites.get(siteKey(record))?.overflow?.order ?? 0) > record.order;
  }

  /** How often this class was thrown at this place. */
  countOf(record: ThrowRecord): number {
    return this.#sites.get(siteKey(record))?.count ?? 1;
  }
}

function isSameWay(a: readonly Frame[], b: readonly Frame[]): boolean {
  return a.length === b.length && a.every((frame, depth) => isSamePlace(frame, b[depth] ?? frame));
}

export function siteKey({ thrown, place }: ThrowRecord): string {
  return `${thrown.className} ${place.line} ${place.path}`;
}
