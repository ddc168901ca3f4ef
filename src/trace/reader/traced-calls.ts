import type { Place } from "../../project/place.ts";
import type { Callee, CallIndex } from "./call-index.ts";
import { type TracedCode, TracedFiles } from "./traced-files.ts";

const UNKNOWN: Callee = { kind: "builtin", name: "", shortName: "", definition: undefined };

/** The calls from one number, and before another. */
export interface CallRange {
  readonly from?: number;
  readonly to?: number;
}

/** Who called whom in a trace, and from where. Offsets into the trace also serve as points in time. */
export class TracedCalls extends TracedFiles {
  readonly #index: CallIndex;
  readonly #isProjectFile: boolean[] = [];

  constructor(index: CallIndex, code: TracedCode, writtenAt: number) {
    super(code, writtenAt);
    this.#index = index;
  }

  get count(): number {
    return this.#index.count;
  }

  get callees(): readonly Callee[] {
    return this.#index.callees;
  }

  /** The files that ran, by the container's names. */
  get filesRun(): string[] {
    const run = this.callees.filter(({ kind }) => kind === "include" || kind === "script");
    return [...new Set(run.flatMap(({ definition }) => definition?.file ?? []))];
  }

  /** The files run that are project code. A template is among them as its compiled file. */
  get filesRunOfProject(): string[] {
    return this.filesRun.filter((path) => this.place(path, 0).isProject);
  }

  /** The innermost call that was under way at `offset`. */
  callAt(offset: number): number {
    const latest = this.#index.starts.lastAtMost(offset - 1);
    return this.stack(latest).find((call) => offset <= this.end(call)) ?? 0;
  }

  callee(call: number): Callee {
    return this.callees[this.#index.calleeIds.get(call)] ?? UNKNOWN;
  }

  setCallee(call: number, callee: Callee): void {
    const { callees, calleeIds } = this.#index;
    const known = callees.lastIndexOf(callee);
    calleeIds.set(call, known < 0 ? callees.push(callee) - 1 : known);
  }

  parent(call: number): number {
    return this.#index.parents.get(call);
  }

  /** The first call that is not below `call`. */
  after(call: number): number {
    return this.#index.afters.get(call);
  }

  start(call: number): number {
    return this.#index.starts.get(call);
  }

  end(call: number): number {
    return this.#index.ends.get(call);
  }

  contains(outer: number, inner: number): boolean {
    return outer <= inner && inner < this.after(outer);
  }

  *children(call: number): Generator<number> {
    for (let child = call + 1; child < this.after(call); child = this.after(child)) yield child;
  }

  /** The calls that the caller of `call` made before it, the latest first. */
  *earlierSiblings(call: number): Generator<number> {
    const parent = this.parent(call);
    for (let sibling = call - 1; sibling > parent; sibling--) {
      while (this.parent(sibling) > parent) sibling = this.parent(sibling);
      yield sibling;
    }
  }

  /** The latest call that the body of `frame` made before `offset`. */
  childBefore(frame: number, offset: number): number | undefined {
    const latest = this.#index.starts.lastAtMost(offset);
    return this.stack(latest).find((call) => this.parent(call) === frame);
  }

  /** `call`, its caller, and so on. */
  *stack(call: number): Generator<number> {
    for (let frame = call; frame > 0; frame = this.parent(frame)) yield frame;
  }

  /** The calls of the callees that `isWanted` accepts, in order. */
  *callsOf(isWanted: (callee: Callee) => boolean, range: CallRange = {}): Generator<number> {
    const { from = 1 } = range;
    const to = Math.min(range.to ?? Infinity, this.count + 1);
    // A short range has fewer calls to test than the trace has callees.
    if (to - from < this.callees.length) {
      for (let call = from; call < to; call++) if (isWanted(this.callee(call))) yield call;
      return;
    }
    const wanted = new Uint8Array(this.callees.length);
    this.callees.forEach((callee, id) => wanted[id] = isWanted(callee) ? 1 : 0);
    if (!wanted.includes(1)) return;
    const { calleeIds } = this.#index;
    for (let call = from; (call = calleeIds.nextFlagged(wanted, call, to)) < to;) yield call++;
  }

  /** The calls of a function, or of any of several, in order. */
  callsNamed(names: string | readonly string[], range?: CallRange): Generator<number> {
    const wanted = [names].flat();
    return this.callsOf(({ name }) => wanted.includes(name), range);
  }

  /** Whether a line of a function's source has `text`. Most have not, and then need no parsing. */
  mentions({ definition }: Callee, text: string | RegExp): boolean {
    const { file = "", line = 1, endLine = 0 } = definition ?? {};
    const lines = this.source(file)?.lines.slice(line - 1, endLine) ?? [];
    return lines.some((each) => typeof text === "string" ? each.includes(text) : text.test(each));
  }

  /** The line that made the call. */
  site(call: number): Place {
    return this.place(this.#siteFile(call), this.line(call));
  }

  line(call: number): number {
    return this.#index.lines.get(call);
  }

  /** Where the callee is defined, or else a line in its body. */
  home(call: number): Place | undefined {
    const { definition, seenAt } = this.callee(call);
    const known = definition ?? seenAt;
    return known && this.place(known.file, known.line);
  }

  /** The callee is project code. */
  isProject(call: number): boolean {
    return this.isProjectCallee(this.callee(call));
  }

  isProjectCallee({ definition, seenAt }: Callee): boolean {
    const file = (definition ?? seenAt)?.file;
    return file !== undefined && this.file(file).isProject;
  }

  /** A project line made the call. PHP's own calls, as at shutdown, have line 0. */
  isFromProject(call: number): boolean {
    const id = this.#index.fileIds.get(call);
    return (this.#isProjectFile[id] ??= this.file(this.#siteFile(call)).isProject) &&
      this.line(call) > 0;
  }

  /** Its fiber was suspended before it returned. */
  isSuspended(call: number): boolean {
    return this.#index.suspended.has(call);
  }

  /** It is the rest of a suspended call. */
  isResumed(call: number): boolean {
    return this.#index.resumed.has(call);
  }

  #siteFile(call: number): string {
    return this.#index.files[this.#index.fileIds.get(call)] ?? "";
  }
}
