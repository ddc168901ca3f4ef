import { FRAMEWORKS } from "../../../frameworks/all.ts";
import type { BindingRequest, FunctionHit } from "../../session/bindings.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { subjectOf } from "./describe.ts";
import { attribute } from "./origin.ts";
import { MAIL } from "./reader.ts";
import type { EffectSetup } from "./setup.ts";

const SINKS = FRAMEWORKS.flatMap(({ calls }) => calls?.mailSinks ?? []);
const REQUESTS = SINKS.map(({ method: name }) => ({ type: "call", name } as const));

/** Notes the mail that a framework's stand-in transport takes, which reaches no built-in. */
export class MailSinkObserver implements SessionObserver {
  readonly #setup: EffectSetup;

  constructor(setup: EffectSetup) {
    this.#setup = setup;
  }

  bindings(): readonly BindingRequest[] {
    return this.#setup.log.isWatching("others") ? REQUESTS : [];
  }

  async onFunctionHit({ type, name }: FunctionHit): Promise<void> {
    const sink = type === "call" && SINKS.find(({ method }) => method === name);
    if (!sink) return;
    const { log, reader, session: { files } } = this.#setup;
    log.noteHalt("others");
    const reading = await reader.read({ snippet: MAIL, method: "message" }, name);
    const subject = subjectOf(reading, files);
    if (!subject) return;
    const { origin } = attribute(reading.frames ?? [], files);
    log.add(
      { ...subject, origin, fate: sink.fate, isRoutine: false, isUnfinished: false },
      "others",
    );
  }
}
