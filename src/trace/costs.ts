import type { CallVisitor, ProfiledCall, ProfiledFunction } from "./cachegrind.ts";
import { type Focus, isOurs } from "./focus.ts";
import type { CallSite, TimeProfile } from "./profile.ts";

interface FunctionTotals {
  readonly name: string;
  readonly file: string;
  readonly isProject: boolean;
  readonly isOurs: boolean;
  readonly matches: boolean;
  calls: number;
  ownMs: number;
  totalMs: number;
  touchesProject: boolean;
  /** How many of its calls are open. */
  depth: number;
  readonly leads: Map<string, CallSite & { calls: number; ms: number }>;
}

interface CostFrame {
  readonly file: string;
  readonly tally: FunctionTotals;
  readonly lead: CallSite | undefined;
  readonly isOurs: boolean;
  readonly isCounted: boolean;
}

/** Adds up calls by function. With a filter, only the matching calls and all below them count. */
export class Costs implements CallVisitor {
  readonly #focus: Focus;
  readonly #byName = new Map<string, FunctionTotals>();
  readonly #byRoutine = new WeakMap<ProfiledFunction, FunctionTotals>();
  readonly #stack: CostFrame[] = [];
  #totalMs = 0;

  constructor(focus: Focus) {
    this.#focus = focus;
  }

  enter({ routine, line, ownMs, totalMs }: ProfiledCall): void {
    const caller = this.#stack.at(-1);
    const tally = this.#tallyOf(routine);
    const isDirect = caller !== undefined && caller.tally.isProject && line > 0;
    const lead = isDirect ? this.#focus.siteOf(caller.file, line) : caller?.lead;
    // What the debugger evaluates has no frame, so the built-ins that it calls have no caller.
    const isOurs = tally.isOurs || (caller?.isOurs ?? routine.file === "php:internal");
    const isCounted = !isOurs && (tally.matches || caller?.isCounted === true);
    this.#stack.push({ file: routine.file, tally, lead, isOurs, isCounted });
    if (!isOurs) this.#totalMs += ownMs;
    if (!isCounted) return;

    const ms = tally.depth++ === 0 ? totalMs : 0;
    tally.calls++;
    tally.ownMs += ownMs;
    tally.totalMs += ms;
    tally.touchesProject ||= isDirect;
    if (!lead) return;
    const key = `${lead.line} ${lead.file}`;
    const known = tally.leads.get(key) ?? { ...lead, calls: 0, ms: 0 };
    known.calls++;
    known.ms += ms;
    tally.leads.set(key, known);
  }

  leave(): void {
    const frame = this.#stack.pop();
    if (frame?.isCounted) frame.tally.depth--;
  }

  result(): TimeProfile {
    const functions = [...this.#byName.values()].filter(({ calls }) => calls > 0).map((tally) => {
      const { name, file, calls, ownMs, totalMs, touchesProject } = tally;
      const leads = [...tally.leads.values()].sort((a, b) => b.ms - a.ms)
        .map(({ file, line, calls }) => ({ file: this.#focus.show(file), line, calls }));
      return {
        name: this.#focus.showName(name, file),
        calls,
        ownMs,
        totalMs,
        touchesProject,
        leads,
      };
    });
    return { kind: "time", totalMs: this.#totalMs, functions };
  }

  #tallyOf(routine: ProfiledFunction): FunctionTotals {
    const known = this.#byRoutine.get(routine);
    if (known) return known;
    const { name, file } = routine;
    const key = `${name} ${file}`;
    const focus = this.#focus;
    const tally = this.#byName.get(key) ?? {
      name,
      file,
      isProject: focus.isProject(file),
      isOurs: isOurs(file),
      matches: !focus.isFiltered || focus.matchesName(name) || focus.matchesFile(file),
      calls: 0,
      ownMs: 0,
      totalMs: 0,
      touchesProject: focus.isProject(file),
      depth: 0,
      leads: new Map(),
    };
    this.#byName.set(key, tally);
    this.#byRoutine.set(routine, tally);
    return tally;
  }
}
