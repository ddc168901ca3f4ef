import type { Bytes } from "../../bytes.ts";
import { leadOf } from "../../frameworks/stacks.ts";
import { LOG, readLogMessage, type SentRow } from "../../php/log-messages.ts";
import { PhpCode } from "../../php/snippet.ts";
import type { Place } from "../../project/place.ts";
import type { Breakpoint } from "../breakpoints/breakpoint.ts";
import type { RunBreakpoints } from "../breakpoints/store.ts";
import type { BindingRequest, LineRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import type { Placement } from "./placements.ts";

/** The engine cuts a message as it cuts any string. No batch of rows comes near this. */
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/** A logpoint on one line, with the PHP that logs it there. */
interface CompiledLogpoint {
  readonly key: string;
  readonly breakpoint: Breakpoint;
  /** The user may edit the breakpoint's own. */
  readonly condition: string | undefined;
  readonly test: string | undefined;
  readonly cells: string;
  /** Where the engine halts for it. */
  readonly place: Place;
}

export interface LoggedRow extends SentRow {
  readonly breakpoint: Breakpoint;
  readonly place: Place;
  readonly lead: Place | undefined;
}

/**
 * Has the engine print a logpoint's rows by itself, from the second one on. Its breakpoint gets a
 * condition that sends the row and is false.
 */
export class EngineLogpoints {
  readonly #context: SessionContext;
  readonly #breakpoints: RunBreakpoints;
  readonly #byKey = new Map<string, CompiledLogpoint>();
  readonly #byBreakpoint = new Map<Breakpoint, Map<string, CompiledLogpoint>>();
  readonly #offered = new WeakMap<BindingRequest, CompiledLogpoint>();
  /** By the number that PHP gave to a stack. */
  readonly #leads = new Map<number, Place | undefined>();
  #bound = new Set<Breakpoint>();
  #canSend: Promise<boolean | undefined> | undefined;
  #isHolding = false;
  /** A row's condition made the engine halt, so the logpoints of that line have printed. */
  #hasAskedForHalt = false;

  constructor(context: SessionContext, breakpoints: RunBreakpoints) {
    this.#context = context;
    this.#breakpoints = breakpoints;
  }

  /** `halt` is a hit of the logpoint at this placement. */
  async compile(breakpoint: Breakpoint, placement: Placement, halt: Halt): Promise<void> {
    const { engine, code, mayEvaluate } = this.#context;
    const { log, condition } = breakpoint;
    const { shape, entered } = placement;
    // A condition cannot tell which of a line's statements, or whose, it stands before.
    const isOnePass = shape.haltsOnceAPass && (!entered || shape.isOneRoutine);
    if (!log || !isOnePass || !mayEvaluate || !engine.can.sendsMessages || halt.obstacle) return;
    if (this.#compiledFor(breakpoint, placement)) return;
    if (!await (this.#canSend ??= engine.call<boolean>(LOG.call("canSend")))) return;
    const test = condition ? await code.condition(condition, halt.place) : { php: undefined };
    if ("error" in test) return;
    const { php: cells } = await code.cells(log.expressions, halt.place);
    // A fork inherits the rows that its parent holds, and is a session with another id.
    const key = `${this.#context.id}.${this.#byKey.size}`;
    const compiled = { key, breakpoint, condition, test: test.php, cells, place: halt.place };
    this.#byKey.set(key, compiled);
    const byLine = this.#byBreakpoint.get(breakpoint) ?? new Map<string, CompiledLogpoint>();
    this.#byBreakpoint.set(breakpoint, byLine.set(lineKey(placement.place), compiled));
  }

  /** Marks `request` as one that the engine could serve by itself. Every pass must be due. */
  offer(request: LineRequest, breakpoint: Breakpoint, placement: Placement): void {
    const compiled = this.#compiledFor(breakpoint, placement);
    if (compiled) this.#offered.set(request, compiled);
  }

  /**
   * Gives the offered requests their conditions. On a line that also halts for another reason, we
   * could not tell whether the engine had logged that pass, so those are left to halt.
   */
  bind(requests: readonly BindingRequest[]): readonly BindingRequest[] {
    if (this.#byKey.size === 0) return requests;
    const { bindings, engine } = this.#context;
    engine.setFeature("max_data", MAX_MESSAGE_BYTES);
    const lines = requests.filter((request) => request.type === "line");
    const byLine = Map.groupBy(lines, ({ place }) => lineKey(bindings.resolved(place) ?? place));
    this.#bound = new Set();
    return requests.map((request) => {
      const compiled = this.#offered.get(request);
      if (!compiled || request.type !== "line") return request;
      const isAlone = byLine.get(lineKey(compiled.place))?.every((other) =>
        this.#offered.has(other) && other.place.line === request.place.line
      );
      if (!isAlone) return request;
      this.#bound.add(compiled.breakpoint);
      return { ...request, condition: this.#conditionOf(compiled) };
    });
  }

  /** The rows in a message from the engine. */
  read(bytes: Bytes): LoggedRow[] {
    const message = readLogMessage(bytes);
    if (message?.kind === "halting") this.#hasAskedForHalt = true;
    else if (message?.kind === "rows") {
      return message.rows.flatMap((row) => {
        const compiled = this.#byKey.get(row.key);
        if (!compiled) return [];
        const { breakpoint, place } = compiled;
        return [{ ...row, breakpoint, place, lead: this.#leadOf(row, place) }];
      });
    } else if (message) this.#noteHolding(message.kind === "holding");
    return [];
  }

  /** Fetches the rows that PHP holds. Gives the logpoints that have printed if they stand at this halt. */
  async catchUp(): Promise<ReadonlySet<Breakpoint> | undefined> {
    if (this.#isHolding) await this.#context.engine.call(LOG.call("flush"));
    const printed = this.#hasAskedForHalt ? this.#bound : undefined;
    this.#hasAskedForHalt = false;
    return printed;
  }

  #leadOf({ stack }: SentRow, place: Place): Place | undefined {
    if (stack?.calls) {
      const { files } = this.#context;
      const places = [place, ...stack.calls.map(({ path, line }) => files.placeOf(path, line))];
      const frames = places.map((each, depth) => ({
        ...each,
        name: stack.calls?.[depth]?.name ?? "{main}",
      }));
      this.#leads.set(stack.number, leadOf(frames));
    }
    return stack && this.#leads.get(stack.number);
  }

  #noteHolding(isHolding: boolean): void {
    this.#isHolding = isHolding;
    for (const breakpoint of this.#byBreakpoint.keys()) {
      const { holdingSessions } = this.#breakpoints.stats(breakpoint);
      if (isHolding) holdingSessions.add(this.#context.id);
      else holdingSessions.delete(this.#context.id);
    }
  }

  #compiledFor(breakpoint: Breakpoint, { place }: Placement): CompiledLogpoint | undefined {
    const compiled = this.#byBreakpoint.get(breakpoint)?.get(lineKey(place));
    return compiled?.condition === breakpoint.condition ? compiled : undefined;
  }

  /** A worker holds no rows back, since it may wait for hours where we cannot make it halt. */
  #conditionOf({ key, test, cells, place }: CompiledLogpoint): string {
    const mayHold = !this.#breakpoints.servesWorker;
    const add = LOG.bareCall("add", key, new PhpCode(cells), mayHold, !place.isProject);
    return test ? `(${LOG.bareCall("accepts", key, new PhpCode(test))}&&${add})` : add;
  }
}

function lineKey({ path, line }: Place): string {
  return `${line} ${path}`;
}
