import { insideFramework, isExpected, isPassingOn, leadOf } from "../../../frameworks/stacks.ts";
import type { Thrown } from "../../../php/thrown.ts";
import { type Frame, isSamePlace, type Place } from "../../../project/place.ts";
import {
  SNAPSHOTS_PER_PLACE,
  SNAPSHOTS_PER_RUN,
  type ThrowRecord,
  THROWS_WATCHED,
} from "../../api.ts";
import { withVendorFrameFirst } from "./fate.ts";

const THROWS_WITH_CALLERS = 1000;
const MAX_PLACES = 1000;

/** A record that the observer still fills in. */
export type OpenThrow = { -readonly [Key in keyof ThrowRecord]: ThrowRecord[Key] };

interface ThrowSite {
  count: number;
  readonly kept: ThrowRecord[];
  /** The latest throw beyond the cap. */
  overflow?: ThrowRecord;
}

/** What one run threw, within bounds. */
export class ThrowLog {
  total = 0;
  readonly #sites = new Map<string, ThrowSite>();
  #snapshots = 0;
  #isCapped = false;

  get isCapped(): boolean {
    return this.#isCapped;
  }

  get isWatching(): boolean {
    return this.total < THROWS_WATCHED;
  }

  /** Telling callers apart costs a read of the stack at each throw. */
  get tellsCallersApart(): boolean {
    return this.total < THROWS_WITH_CALLERS;
  }

  /** `isKept` says that the throw is within the caps, and worth a snapshot. */
  add(
    thrown: Thrown,
    place: Place,
    { isFatal = false, callers = [] }: { isFatal?: boolean; callers?: readonly Frame[] },
  ): { record: OpenThrow; isKept: boolean } {
    const order = ++this.total;
    const record: OpenThrow = {
      thrown,
      place,
      order,
      projectPlace: place.isPublished
        ? leadOf(callers.map((frame) => frame.isPublished ? { ...frame, isProject: false } : frame))
        : place.isProject
        ? undefined
        : insideFramework(callers).find(({ isProject }, depth) =>
          isProject && !isPassingOn(callers, depth)
        ),
      frames: [],
      snapshots: new Map(),
      previous: [],
      endedTheScript: isFatal,
    };
    const key = siteKey(record);
    const site = this.#sites.get(key) ?? { count: 0, kept: [] };
    if (this.#sites.size < MAX_PLACES || isFatal) this.#sites.set(key, site);
    site.count++;
    if (!isFatal && isExpected(thrown, callers)) {
      record.frames = callers;
      site.overflow = record;
      return { record, isKept: false };
    }
    // A place that a loop has used up may still throw the one that matters, for another caller.
    const isNewWay = callers.length > 0 && site.kept.length < 2 * SNAPSHOTS_PER_PLACE &&
      !site.kept.some(({ frames }) => isSameWay(frames, callers));
    // Half of the snapshots are saved for places that have none yet.
    const allowed = site.kept.length === 0 ? SNAPSHOTS_PER_RUN : SNAPSHOTS_PER_RUN / 2;
    const isKept = isFatal ||
      ((site.kept.length < SNAPSHOTS_PER_PLACE || isNewWay) && this.#snapshots < allowed);
    if (isKept) {
      this.#snapshots++;
      site.kept.push(record);
    } else {
      site.overflow = record;
      this.#isCapped = true;
    }
    return { record, isKept };
  }

  records(): ThrowRecord[] {
    return this.#inOrder().map(withVendorFrameFirst);
  }

  allLike(thrown: Thrown): OpenThrow[] {
    return this.#inOrder().filter((record) => isSameThrow(record.thrown, thrown));
  }

  /** Later ones of this class at this place went unseen. */
  isOverflowing(record: ThrowRecord): boolean {
    return (this.#sites.get(siteKey(record))?.overflow?.order ?? 0) > record.order;
  }

  /** How often this class was thrown at this place. */
  countOf(record: ThrowRecord): number {
    return this.#sites.get(siteKey(record))?.count ?? 1;
  }

  #inOrder(): OpenThrow[] {
    return [...this.#sites.values()]
      .flatMap(({ kept, overflow }) => overflow ? [...kept, overflow] : kept)
      .sort((a, b) => a.order - b.order);
  }
}

function isSameWay(a: readonly Frame[], b: readonly Frame[]): boolean {
  return a.length === b.length && a.every((frame, depth) => isSamePlace(frame, b[depth] ?? frame));
}

/** Every failed assertion or query is thrown at one vendor line, so the project's line tells them apart. */
export function siteKey({ thrown, place, projectPlace: from }: ThrowRecord): string {
  return `${thrown.className} ${place.line} ${place.path} ${from?.line} ${from?.path}`;
}

/** Compares messages by their starts, since long ones are cut in different places. */
export function isSameThrow(a: Thrown, b: Thrown): boolean {
  const start = ({ message }: Thrown): string => message.replace(/\0.*/s, "").slice(0, 200);
  return a.className === b.className && start(a) === start(b);
}
