/** The project's own calls: who called whom, and where each rare value and each property came from. */

import type { Bytes } from "../../bytes.ts";
import { leafText } from "../../php/value.ts";
import type { CallPoint } from "../answers/calls.ts";
import { isAssignment } from "../flow/body.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import { calledName, givenArguments, isMagic } from "../reader/magic-calls.ts";
import { autoloadersOf } from "../reader/own-calls.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { parseTracedValue } from "../reader/values.ts";
import { leavesOf } from "../track/leaves.ts";
import { isDistinctive } from "../track/needle.ts";

/** Of a longer run, the latest calls are read. */
const MAX_CALLS = 3000;
const MAX_EVENTS = 200;
const MAX_BYTES_PARSED = 3_000_000;
const MAX_CALLS_BELOW = 100;
/** Vendor functions that store something for later, as `setLocale` and `Cache::put` do. */
const SETS = /^(set(?!parameter)|put|update|switch|forever|\w+_set($|_))/;

/** A query's builder, as a trace has it. */
export const BUILDER = /^class \S*Builder /;

/** A value that is rare enough to be followed, alone or with its key. */
interface RareValue {
  readonly text: Bytes;
  readonly key: Bytes | undefined;
  /** How much it says of a statement that does not name its key. */
  readonly weight: number;
}

/** A facade has the method's name first, and its arguments in an array. */
function textsGiven(trace: Trace, call: number): Bytes[] {
  const values = isMagic(trace, call)
    ? givenArguments(trace, call)
    : trace.tracedArguments(call).filter((traced) => traced.startsWith("'")).map(parseTracedValue);
  return values.flatMap((value) => value.kind === "string" && value.size > 1 ? value.bytes : []);
}

export class ProjectCalls {
  /** The writes to each property by its name, and to each variable by `$name`. */
  readonly writes = new Map<string, Assignment[]>();
  readonly #trace: Trace;
  /** The outermost project calls below each. */
  readonly #children = new Map<number, number[]>();
  readonly #origins = new Map<Bytes, CallPoint>();
  /** The calls of vendor setters, each with its first text, which is a key or the value. */
  readonly #settings: (CallPoint & { readonly text: Bytes })[] = [];
  /** The calls of built-in setters, each with its class. */
  readonly #builtinSetters: (CallPoint & { readonly owner: string })[] = [];
  readonly #parsed = new Map<Bytes, RareValue[]>();
  #bytesLeft = MAX_BYTES_PARSED;

  private constructor(trace: Trace) {
    this.#trace = trace;
  }

  /** Reads the calls that began before the last of `points`, and in any case those around each. */
  static async read(trace: Trace, points: readonly CallPoint[]): Promise<ProjectCalls> {
    const graph = new ProjectCalls(trace);
    const before = Math.max(...points.map(({ offset }) => offset));
    const autoloaders = autoloadersOf(trace);
    let calls: number[] = [];
    let skipUntil = 0;
    for (const call of trace.callsOf((c) => autoloaders.has(c) || trace.isProjectCallee(c))) {
      if (trace.start(call) > before) break;
      if (autoloaders.has(trace.callee(call))) skipUntil = Math.max(skipUntil, trace.after(call));
      if (call >= skipUntil && calls.push(call) === 2 * MAX_CALLS) calls = calls.slice(MAX_CALLS);
    }
    calls = calls.slice(-MAX_CALLS);
    const [first = 0] = calls;
    const earlier = [first, ...points.map(({ call }) => call)]
      .flatMap((call) => [...trace.stack(call)])
      .filter((call) => call < first && trace.isProject(call));
    calls = [...new Set(earlier)].sort((a, b) => a - b).concat(calls);
    for (const call of calls) {
      graph.#children.get(graph.#around(call) ?? 0)?.push(call);
      graph.#children.set(call, []);
    }
    for (const call of calls.reverse()) {
      await trace.giveWay();
      graph.#readBody(call);
    }
    return graph;
  }

  has(call: number): boolean {
    return this.#children.has(call);
  }

  /** The project call whose line led to `call`. One that only handed the request on is none. */
  callerOf(call: number): number | undefined {
    return this.#around(this.#trace.parent(leadingCall(this.#trace, call)));
  }

  childrenOf(call: number): readonly number[] {
    return this.#children.get(call) ?? [];
  }

  /** Where project code first had the rare values in `traced`. */
  originsOf(traced: Bytes | undefined): (CallPoint & RareValue)[] {
    return this.#rareValuesIn(traced).flatMap((value) => {
      const origin = this.#origins.get(value.text);
      return origin ? { ...origin, ...value } : [];
    });
  }

  /** The latest call of a vendor setter whose text turns up again in the vendor call `call`. */
  settingUsedBy(call: number): CallPoint | undefined {
    const trace = this.#trace;
    const [owner, method = ""] = trace.callee(call).name.split("::");
    // A built-in object that formats goes by all that was set on it, and leaves no row of that.
    const setter = trace.callee(call).kind === "builtin" && method.startsWith("format") &&
      this.#builtinSetters.filter((each) => each.owner === owner && each.offset < trace.start(call))
        .sort((a, b) => b.offset - a.offset)[0];
    if (setter) return setter;
    const earlier = this.#settings.filter(({ offset }) => offset < trace.start(call));
    if (earlier.length === 0) return undefined;
    const length = Math.min(trace.after(call) - call, MAX_CALLS_BELOW);
    const used = new Set(Array.from({ length }, (_, at) => textsGiven(trace, call + at)).flat());
    return earlier.sort((a, b) => b.offset - a.offset).find(({ text }) => used.has(text));
  }

  #around(call: number): number | undefined {
    return this.#trace.stack(call).find((frame) => this.has(frame));
  }

  #readBody(call: number): void {
    const trace = this.#trace;
    const note = (traced: Bytes | undefined, offset: number): void => {
      for (const { text } of this.#rareValuesIn(traced)) {
        const known = this.#origins.get(text)?.offset ?? Infinity;
        if (offset < known) this.#origins.set(text, { call, offset });
      }
    };
    for (const traced of trace.tracedArguments(call)) note(traced, trace.start(call));
    for (const event of trace.body(call).take(MAX_EVENTS)) {
      if (isAssignment(event)) {
        note(event.traced, event.offset);
        const name = /(?:->|::\$)(\w+)/.exec(event.target)?.[1] ?? pathOfWrite(event).root;
        if (name && !this.writes.get(name)?.push(event)) this.writes.set(name, [event]);
      } else if (!this.has(event)) {
        const offset = trace.end(event) - 1;
        note(trace.tracedResult(event), offset);
        const texts = SETS.test(calledName(trace, event)) ? textsGiven(trace, event) : [];
        if (texts[0]) this.#settings.push({ call, offset, text: texts[0] });
        const { kind, name } = trace.callee(event);
        const [owner = "", method] = kind === "builtin" ? name.split("::") : [];
        if (method?.startsWith("set")) this.#builtinSetters.push({ call, offset, owner });
      }
    }
    note(trace.tracedResult(call), trace.end(call) - 1);
  }

  #rareValuesIn(traced: Bytes = ""): RareValue[] {
    const known = this.#parsed.get(traced);
    if (known || (this.#bytesLeft -= traced.length) < 0) return known ?? [];
    const leaves = [...leavesOf(parseTracedValue(traced))];
    // A service holds settings that all code shares.
    const isRecord = leaves.some(({ keys }) => /^id$/i.test(keys.at(-1) ?? ""));
    const values = leaves.flatMap(({ leaf, keys, isInObject }): RareValue[] => {
      const [text, key] = [leafText(leaf) ?? "", keys.at(-1)];
      // A date object is one value, as a string is.
      const isLoose = !isInObject || keys.join() === "date";
      if (!isLoose && !isRecord) return [];
      if (isDistinctive(text)) return [{ text, key, weight: isLoose ? 1 : 0.1 }];
      return /^\D/.test(key ?? "") ? [{ text: `${key}=${text}`, key, weight: 0 }] : [];
    });
    this.#parsed.set(traced, values);
    return values;
  }
}
