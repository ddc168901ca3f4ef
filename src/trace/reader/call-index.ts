import { Buffer } from "node:buffer";
import { type Bytes, toText } from "../../bytes.ts";
import type { Definition, ThrowMark, TraceFile } from "../trace-file.ts";
import { Column } from "./column.ts";

/** What is called: a function, a method, a built-in, or a file that is run or included. */
export interface Callee {
  readonly kind: "function" | "builtin" | "script" | "include" | "eval";
  /** Such as `App\Cart::total`, `{closure}` or `require_once`. */
  readonly name: string;
  /** Without its class or namespace, in lower case. */
  readonly shortName: string;
  definition: Definition | undefined;
  /** A line in its body, from the first call that it made. It stands in for a missing definition. */
  seenAt?: { readonly file: string; readonly line: number };
  /** For one of several closures on a line: where in the source it begins. */
  readonly startOffset?: number;
  /** The positions of the arguments that are passwords or keys. */
  sensitivePositions?: readonly SensitivePositions[];
}

/** The arguments of one parameter. A variadic one has no last. */
export interface SensitivePositions {
  readonly first: number;
  readonly last: number;
}

export function takesSecretAt({ sensitivePositions = [] }: Callee, position: number): boolean {
  return sensitivePositions.some(({ first, last }) => first <= position && position <= last);
}

const PLACE_IN_NAME = /\{(closure|anonymous-class):(.+):(\d+)-(\d+)\}/;
const INCLUDE = /^(include|require)(_once)?$/;

/**
 * Where each call's rows lie in a trace, in 32 bytes a call. Calls are numbered from 1 in the order
 * of their start, and 0 stands for no call. Values and assignments stay on disk.
 */
export class CallIndex {
  /** The offsets of the entry row, the exit row and the result row, which is 0 if there is none. */
  readonly starts = new Column();
  readonly ends = new Column();
  readonly results = new Column();
  readonly parents = new Column();
  /** The number of the first call that is not below this one. */
  readonly afters = new Column();
  readonly calleeIds = new Column();
  /** The place that made the call. */
  readonly fileIds = new Column();
  readonly lines = new Column();
  /** The stretches of rows that the debugger's own code caused. */
  readonly hiddenFrom = new Column();
  readonly hiddenTo = new Column();
  /** The calls that a fiber left waiting. Each goes on as a new call when that is resumed. */
  readonly suspended = new Set<number>();
  /** For such a new call: the first of the series, whose entry row has the arguments. */
  readonly resumed = new Map<number, number>();
  /** With offsets into the whole run's trace. */
  readonly throwMarks: ThrowMark[] = [];
  /** The assignments that threw: the call in whose body each stands, by its offset. */
  readonly refused = new Map<number, number>();
  /** By `file:line`, the variable that an update through `$GLOBALS` changes there. */
  readonly globalNames = new Map<string, string>();
  /** The calls that a throw is known to have ended. */
  readonly thrown = new Set<number>();
  readonly callees: Callee[] = [];
  readonly files: string[] = [];
  /** The offset up to which the trace was read. */
  size = 0;
  /** The trace has more calls than the index may hold. */
  isFull = false;
  hasAssignments = false;
  /** The pattern of the launch's tracked text, with the only stretches of the trace that match it. */
  searched?: { readonly pattern: RegExp; readonly stretches: [from: number, to: number][] };
  readonly #calleeIds = new Map<Bytes, number>();
  readonly #fileIds = new Map<Bytes, number>();

  constructor() {
    this.add(0, 0, this.calleeId("\t0\t"), this.fileId(""), 0);
  }

  get count(): number {
    return this.starts.length - 1;
  }

  add(offset: number, parent: number, calleeId: number, fileId: number, line: number): number {
    this.starts.push(offset);
    this.ends.push(0);
    this.results.push(0);
    this.afters.push(0);
    this.parents.push(parent);
    this.calleeIds.push(calleeId);
    this.fileIds.push(fileId);
    this.lines.push(line);
    return this.count;
  }

  addResumed(earlier: number, offset: number, parent: number): number {
    const [calleeId, fileId] = [this.calleeIds.get(earlier), this.fileIds.get(earlier)];
    const call = this.add(offset, parent, calleeId, fileId, this.lines.get(earlier));
    this.resumed.set(call, this.resumed.get(earlier) ?? earlier);
    return call;
  }

  close(call: number, offset: number): void {
    this.ends.set(call, offset);
    this.afters.set(call, this.starts.length);
  }

  hide(from: number, to: number): void {
    const last = this.hiddenTo.length - 1;
    if (last >= 0 && this.hiddenTo.get(last) === from) return this.hiddenTo.set(last, to);
    this.hiddenFrom.push(from);
    this.hiddenTo.push(to);
  }

  isHidden(offset: number): boolean {
    if (this.refused.has(offset)) return true;
    const stretch = this.hiddenFrom.lastAtMost(offset);
    return stretch >= 0 && offset < this.hiddenTo.get(stretch);
  }

  /** A trace names no function's file. PHP notes them beside it, at a stop and at the script's end. */
  define(source: TraceFile): void {
    for (const callee of this.callees) {
      if (callee.kind === "function") callee.definition ??= definitionOf(callee.name, source);
    }
  }

  fileId(file: Bytes): number {
    return this.#fileIds.get(file) ?? remember(this.#fileIds, file, this.files, toText);
  }

  /** `fields` are the name, the flag for user code and the included file, as in an entry row. */
  calleeId(fields: Bytes): number {
    return this.#calleeIds.get(fields) ??
      remember(this.#calleeIds, fields, this.callees, (copy) => calleeOf(toText(copy)));
  }
}

function remember<T>(
  ids: Map<Bytes, number>,
  key: Bytes,
  table: T[],
  describe: (key: Bytes) => T,
): number {
  // The key is a slice, which would keep its whole chunk of the trace in memory.
  const copy = Buffer.from(key, "latin1").toString("latin1");
  ids.set(copy, table.length);
  return table.push(describe(copy)) - 1;
}

function calleeOf(fields: string): Callee {
  const [traced = "", isUser, file = ""] = fields.split("\t");
  const name = traced.replace(/(?<!:):\{.*\}$/, "").replace(
    /\{(closure|anonymous-class):.*\}/,
    "{$1}",
  )
    .replace("->", "::").replace(/^.*(?=\{closure\}$)/, "");
  const named = { name, shortName: name.replace(/.*[:\\]/, "").toLowerCase() };
  if (name === "{main}" || INCLUDE.test(name)) {
    const definition = { file, line: 1, endLine: Infinity };
    return { ...named, kind: name === "{main}" ? "script" : "include", definition };
  }
  if (name === "eval") return { ...named, kind: "eval", definition: undefined };
  if (isUser !== "1") return { ...named, kind: "builtin", definition: undefined };
  const [, , home, line, endLine] = PLACE_IN_NAME.exec(traced) ?? [];
  const definition = home
    ? { file: home, line: Number(line), endLine: Number(endLine) }
    : undefined;
  return { ...named, kind: "function", definition };
}

/** Xdebug 3.0 names a method after the object's class, which may have inherited it. */
function definitionOf(name: string, { definitions, parents }: TraceFile): Definition | undefined {
  // A property's hook is named `Class::$name::get`.
  const [className, method] = name.split(/::(.*)/);
  if (method === undefined) return definitions.get(name);
  for (let owner = className; owner; owner = parents.get(owner)) {
    const definition = definitions.get(`${owner}::${method}`);
    if (definition) return definition;
  }
  return undefined;
}

/** The text on which the frameworks' patterns are tried. */
export function signatureOf({ name, definition }: Callee): string {
  return name.endsWith("{closure}") ? `{closure} ${definition?.file}` : name;
}
