import { conditionAround } from "../../../php/source/condition.ts";
import { exitScopesIn } from "../../../php/source/exits.ts";
import type { Place } from "../../../project/place.ts";
import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { attribute, withRole } from "./origin.ts";
import { CORE } from "./reader.ts";
import type { EffectSetup } from "./setup.ts";

const FRAMEWORK_EXITS = withRole("exits");

/** Notes the call that ends a script: a framework's own, or `exit` where that is a function. */
export class EndingObserver implements SessionObserver {
  readonly #setup: EffectSetup;
  readonly #requests: readonly BindingRequest[];

  constructor(setup: EffectSetup) {
    this.#setup = setup;
    const exit = { type: "call", name: "exit", isQuiet: true } as const;
    this.#requests = [
      ...FRAMEWORK_EXITS.map((name) => ({ type: "call", name } as const)),
      ...setup.session.engine.can.callsExit ? [exit] : [],
    ];
  }

  bindings(): readonly BindingRequest[] {
    return this.#requests;
  }

  async onFunctionHit({ type, name }: FunctionHit): Promise<void> {
    const isExit = name === "exit";
    if (type !== "call" || !(isExit || FRAMEWORK_EXITS.includes(name))) return;
    const { log, reader, isChild: isOfChild, session: { files } } = this.#setup;
    const { frames = [] } = await reader.read({ snippet: CORE, method: "stackOnly" }, name);
    // A shutdown function is called from no file, and by then the script has ended already.
    if (frames.at(-1)?.file === undefined) return;
    if (frames.slice(1).some((frame) => !frame.class && FRAMEWORK_EXITS.includes(frame.function))) {
      return;
    }
    const { origin } = attribute(frames, files);
    // A framework that exits by itself has most often just finished.
    if (isExit && origin.leads.length === 0) return;
    if (isExit && frames.length === 1 && await this.#closesItsFile(origin.place)) return;
    const condition = origin.leads.length === 0 ? await this.#conditionAt(origin.place) : undefined;
    log.ending = { by: name.replace(/.*::/, ""), origin, isGuess: false, isOfChild, condition };
  }

  /** A line of a framework says little to its user, and what it tested says why it ran. */
  async #conditionAt({ path, line }: Place): Promise<string | undefined> {
    const source = await this.#setup.session.files.source(path);
    return source && await conditionAround(source, line);
  }

  async #closesItsFile({ path, line }: Place): Promise<boolean> {
    const syntax = await (await this.#setup.session.files.source(path))?.syntax();
    return (syntax ? exitScopesIn(syntax) : []).some(({ exits }) =>
      exits.some(({ isClosing, line: start }) => isClosing && start <= line)
    );
  }
}
