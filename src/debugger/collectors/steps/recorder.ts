import type { Motion } from "../../../dbgp/engine.ts";
import { changesBetween } from "../../../php/changes.ts";
import type { Entry } from "../../../php/value.ts";
import type { Codebase } from "../../../project/codebase.ts";
import { parseFunctionName, type ResolvedFunction } from "../../../project/functions/functions.ts";
import type { Place } from "../../../project/place.ts";
import type { BindingRequest } from "../../session/bindings.ts";
import type { SessionContext } from "../../session/context.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import type { OpenCall, StepLogWriter } from "./step-log.ts";

const MAX_SUSPENDED = 50;

export type RecordSubject =
  | { readonly kind: "function"; readonly display: string; readonly resolved: ResolvedFunction }
  | {
    readonly kind: "file";
    readonly display: string;
    readonly entries: readonly { place: Place; starts: boolean }[];
  };

export async function findSubject(given: string, codebase: Codebase): Promise<RecordSubject> {
  if (!/[/.]/.test(given)) {
    parseFunctionName(given);
    const resolved = await codebase.functions.resolve(given);
    return { kind: "function", display: resolved.display, resolved };
  }
  const { file, source } = await codebase.open(given);
  const entries = (await source.outline()).entryLines().map(({ line, starts }) => ({
    place: { ...file, line },
    starts,
  }));
  return { kind: "file", display: file.shown, entries };
}

/** Steps through the subject's statements, and lets everything else run at full speed. */
export class Recorder implements SessionObserver {
  readonly #subject: RecordSubject;
  readonly #recording: StepLogWriter;
  readonly #context: SessionContext;
  readonly #requests: BindingRequest[];
  /** The recorded calls on the stack, outermost first, each with the stack's height at it. */
  #open: { call: OpenCall; height: number }[] = [];
  #suspended: OpenCall[] = [];

  constructor(subject: RecordSubject, recording: StepLogWriter, context: SessionContext) {
    this.#subject = subject;
    this.#recording = recording;
    this.#context = context;
    const types = context.engine.can.separatesReturns
      ? ["call", "return"] as const
      : ["call"] as const;
    this.#requests = subject.kind === "file"
      ? subject.entries.map(({ place }) => ({ type: "line", place }))
      : subject.resolved.engineNames.flatMap((name) => types.map((type) => ({ type, name })));
  }

  bindings(): BindingRequest[] {
    return this.#recording.isFull ? [] : this.#requests;
  }

  async motion(halt: Halt): Promise<Motion | undefined> {
    const innermost = this.#open.at(-1);
    if (!innermost || this.#recording.isFull) return undefined;
    return await halt.depth() > innermost.height ? "step_out" : "step_over";
  }

  async onHalt(halt: Halt): Promise<void> {
    if (this.#recording.isFull) return;
    if (halt.kind === "return") return await this.#noteReturn(halt);
    if (halt.kind !== "statement") return;
    const entry = await this.#entryAt(halt);
    // Where the statement is likely to be recorded, its variables travel with the stack.
    const isLikely = entry !== undefined ||
      this.#open.at(-1)?.call.last?.place.path === halt.place.path;
    if (!isLikely && this.#open.length === 0) return;
    const [frames] = await Promise.all([halt.frames(), isLikely && halt.variables()]);
    const name = frames[0]?.name ?? "";
    const source = await halt.source();
    const text = source?.line(halt.place.line).trim() ?? "";
    this.#closeWhere(({ call, height }) =>
      height > frames.length ||
      (height === frames.length &&
        (call.name !== name || isNewCall(entry, call, halt.place, text)))
    );
    let call = this.#open.findLast(({ height }) => height === frames.length)?.call;
    if (!call && entry === undefined) return;
    const variables = await halt.variables();
    if (!call) {
      call = this.#resumed(name, halt.place, variables) ??
        this.#recording.openCall(name, halt.place.line);
      this.#open.push({ call, height: frames.length });
    }
    this.#recording.add(call, { place: halt.place, text, source, variables });
  }

  async #entryAt(halt: Halt): Promise<Entrance | undefined> {
    const subject = this.#subject;
    if (subject.kind === "function") {
      return await halt.isHitOf(subject.resolved, "call") ? "call" : undefined;
    }
    const entry = subject.entries.find(({ place }) =>
      this.#context.bindings.covers(place, halt.place)
    );
    return entry && (entry.starts ? "firstLine" : "generatorLine");
  }

  async #noteReturn(halt: Halt): Promise<void> {
    const innermost = this.#open.at(-1);
    if (!innermost || await halt.depth() !== innermost.height) return;
    const value = isAtYield(innermost.call) ? undefined : (await halt.returned())?.value;
    if (value?.kind !== "unset") innermost.call.returned = value;
    this.#closeWhere((open) => open === innermost);
  }

  #closeWhere(isOver: (open: { call: OpenCall; height: number }) => boolean): void {
    const over = this.#open.filter(isOver);
    if (over.length === 0) return;
    this.#open = this.#open.filter((open) => !over.includes(open));
    this.#suspended = [...this.#suspended, ...over.map(({ call }) => call).filter(isAtYield)].slice(
      -MAX_SUSPENDED,
    );
  }

  /** The engine does not say which generator resumes. It is the one whose variables are most alike. */
  #resumed(name: string, place: Place, variables: readonly Entry[]): OpenCall | undefined {
    const candidates = this.#suspended.filter((call) => call.name === name).flatMap((call) => {
      const changes = changesBetween(call.last?.variables ?? [], variables);
      const isFresh = changes.some(({ after }) => after.kind === "unset") ||
        (changes.length > 0 && place.line === call.firstLine);
      return isFresh ? [] : [{ call, distance: changes.length }];
    });
    const call = candidates.sort((a, b) => a.distance - b.distance)[0]?.call;
    this.#suspended = this.#suspended.filter((other) => other !== call);
    return call;
  }
}

type Entrance = "call" | "firstLine" | "generatorLine";

/** Whether another call of the same function has begun, with no halt in its caller in between. */
function isNewCall(
  entry: Entrance | undefined,
  call: OpenCall,
  place: Place,
  text: string,
): boolean {
  if (entry === "call") return true;
  if (entry === "generatorLine") return isAtYield(call);
  if (entry === undefined || /^(while|for|foreach|do)\b/.test(text)) return false;
  return call.last?.place.line !== place.line || /^return\b|\bfn\s*\(/.test(text);
}

function isAtYield({ last }: OpenCall): boolean {
  return /\byield\b/.test(last?.text ?? "");
}
