import type { EngineBreak } from "../../../dbgp/packets.ts";
import { LOCALS, type PhpArgument } from "../../../php/snippet.ts";
import { operandsOfCalls } from "../../../php/source/call-arguments.ts";
import type { SessionContext } from "../../session/context.ts";
import { OPERANDS } from "./reader.ts";

/** Gives PHP what it needs to find the variables that a statement has bound by reference. */
export class BoundVariables {
  readonly #session: SessionContext;
  /** The operands of each line's binding calls. */
  readonly #calls = new Map<string, PhpArgument>();

  constructor(session: SessionContext) {
    this.#session = session;
  }

  /** Most scripts bind nothing by reference, and are spared the listing of their variables. */
  get optionsOfExecute(): PhpArgument {
    return this.#calls.size > 0 ? LOCALS : undefined;
  }

  async optionsOfBind(name: string, engineBreak: EngineBreak): Promise<PhpArgument> {
    const key = `${name} ${engineBreak.line} ${engineBreak.uri}`;
    const { engine, files } = this.#session;
    engine.declare(OPERANDS);
    if (!this.#calls.has(key)) {
      const { path, line } = files.place(engineBreak);
      const syntax = await (await files.source(path))?.syntax();
      this.#calls.set(key, syntax ? operandsOfCalls(syntax, name.replace(/.*::/s, ""), line) : []);
    }
    return { calls: this.#calls.get(key), variables: LOCALS };
  }
}
