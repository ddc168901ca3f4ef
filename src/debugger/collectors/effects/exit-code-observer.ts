import { entriesIn, entryNamed, type Value } from "../../../php/value.ts";
import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { errorOfExit } from "./describe.ts";
import { CORE } from "./reader.ts";
import type { EffectSetup } from "./setup.ts";

const OPENERS = ["proc_open", "popen"];
/** A process that the script ends on purpose has not failed. */
const CLOSERS = ["proc_close", "pclose", "proc_terminate"];
/** A caller may ask for a process's status without end, and each time halts PHP. */
const MAX_POLLS = 2000;

/** Learns the exit code of a command that runs beside the script, from the call that gives it to PHP. */
export class ExitCodeObserver implements SessionObserver {
  readonly #setup: EffectSetup;
  /** The effect of each process that has not ended, by its resource's id. */
  readonly #running = new Map<number | undefined, number>();
  #opener: string | undefined;
  #polls = 0;

  constructor(setup: EffectSetup) {
    this.#setup = setup;
  }

  bindings(): readonly BindingRequest[] {
    const enders = this.#polls < MAX_POLLS ? [...CLOSERS, "proc_get_status"] : CLOSERS;
    return [...this.#opener ? [this.#opener] : [], ...this.#running.size > 0 ? enders : []]
      .map((name) => ({ type: "return", name, isQuiet: true }));
  }

  async onFunctionHit({ type, name }: FunctionHit): Promise<void> {
    if (type === "call") {
      if (OPENERS.includes(name) && this.#setup.log.isWatching("others")) this.#opener = name;
    } else if (name === this.#opener) await this.#noteStart(name);
    else if (CLOSERS.includes(name) || name === "proc_get_status") await this.#noteEnd(name);
  }

  async #noteStart(name: string): Promise<void> {
    this.#opener = undefined;
    const effect = this.#setup.log.total - 1;
    const { value } = await this.#resultOf(name);
    const [, id] = /^resource.* #(\d+)$/.exec(scalarOf(value)) ?? [];
    if (id && this.#setup.log.get(effect)?.kind === "command") {
      this.#running.set(Number(id), effect);
    }
  }

  async #noteEnd(name: string): Promise<void> {
    const { handle, value } = await this.#resultOf(name);
    const field = (key: string): string => scalarOf(entryNamed(entriesIn(value), key)?.value);
    if (field("running") === "true") return void this.#polls++;
    const code = Number(field("exitcode"));
    const error = field("signaled") === "true"
      ? `signal ${field("termsig")}`
      : code > 0
      ? `exit code ${code}`
      : errorOfExit(Number(scalarOf(value)));
    const isKnown = error !== undefined || (field("exitcode") || scalarOf(value)) === "0";
    if (isKnown) {
      this.#setup.log.amend(this.#running.get(handle) ?? -1, { error, unseen: undefined });
    }
    this.#running.delete(handle);
  }

  /** A built-in that no PHP code has called has no frame in which its result could be read. */
  async #resultOf(name: string): Promise<{ handle?: number; value?: Value }> {
    const { reader, session } = this.#setup;
    const { handle, frames } = await reader.read({ snippet: CORE, method: "process" }, name);
    return {
      handle,
      value: frames?.[0]?.file ? (await session.returns.read(name)).value : undefined,
    };
  }
}

function scalarOf(value: Value | undefined): string {
  return value?.kind === "scalar" ? value.text : "";
}
