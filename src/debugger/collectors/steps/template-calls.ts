import type { SessionContext } from "../../session/context.ts";
import type { Halt } from "../../session/halt.ts";
import { isDelegatedFrom } from "../../session/template-steps.ts";
import type { OpenCall, SeenStatement } from "./step-log.ts";

interface Rendering {
  /** The compiled line at which each call of this template or block first halts. */
  readonly firstLine: number;
  /** Undefined once the template has included itself, as either call may then be the one that goes on. */
  readonly call: OpenCall | undefined;
}

/** Twig's templates are generators, which leave the stack at each text that they print. */
export class TemplateCalls {
  readonly #context: SessionContext;
  readonly #latest = new Map<string, Rendering>();

  constructor(context: SessionContext) {
    this.#context = context;
  }

  /** The call that goes on at a template's statement, or else the one that `open` gives. */
  async callAt(
    { name, place }: SeenStatement,
    halt: Halt,
    open: () => OpenCall,
  ): Promise<OpenCall> {
    const { path, line } = place.compiled ?? place;
    const key = `${name} ${path}`;
    const { firstLine = line, call: earlier } = this.#latest.get(key) ?? {};
    if (line !== firstLine) return earlier ?? open();
    const waitsAt = earlier?.last?.place;
    const isNested = waitsAt
      ? await isDelegatedFrom(waitsAt, halt, this.#context)
      : this.#latest.has(key);
    const call = open();
    this.#latest.set(key, { firstLine, call: isNested ? undefined : call });
    return call;
  }
}
