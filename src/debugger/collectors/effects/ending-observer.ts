import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { withoutLastLine } from "./exit-observer.ts";
import { attribute, withRole } from "./origin.ts";
import { CORE } from "./reader.ts";
import type { EffectSetup } from "./setup.ts";

const FRAMEWORK_EXITS = withRole("exits");

/** Notes the call that ends a script: a framework's own, or `exit` where that is a function. */
export class EndingObserver implements SessionObserver {
  readonly #setup: EffectSetup;
  #requests: BindingRequest[];

  constructor(setup: EffectSetup) {
    this.#setup = setup;
    this.#requests = [
      ...FRAMEWORK_EXITS.map((name) => ({ type: "call", name } as const)),
      ...setup.hasPhp84 ? [{ type: "call", name: "exit", isQuiet: true } as const] : [],
    ];
  }

  bindings(): readonly BindingRequest[] {
    return this.#requests;
  }

  async onFunctionHit({ type, name }: FunctionHit): Promise<void> {
    const isExit = name === "exit";
    if (type !== "call" || !this.#requests.some((each) => "name" in each && each.name === name)) {
      return;
    }
    const { log, reader, session: { files, engine } } = this.#setup;
    const { frames = [] } = await reader.read({ snippet: CORE, method: "ending" }, name);
    // A shutdown function is called from no file, and by then the script has ended already.
    if (frames.at(-1)?.file === undefined) return;
    const { origin } = attribute(frames, files);
    if (frames.slice(1).some((frame) => FRAMEWORK_EXITS.includes(frame.function))) return;
    if (isExit && origin.leads.length === 0) return;
    const { place } = origin;
    if (
      isExit && place.path === files.place({ uri: engine.info.fileUri, line: 0 }).path &&
      frames.length === 1
    ) {
      const source = await files.source(place.path);
      const text = source?.lines.join("\n") ?? "";
      if (place.line > withoutLastLine(text).split("\n").length) return;
    }
    log.ending = { by: name, origin, isGuess: false };
  }
}
