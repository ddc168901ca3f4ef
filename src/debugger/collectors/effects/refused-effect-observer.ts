import { toText } from "../../../bytes.ts";
import { FRAMEWORKS } from "../../../frameworks/all.ts";
import { isCompound, type Value } from "../../../php/value.ts";
import type { BindingRequest } from "../../session/bindings.ts";
import type { Halt } from "../../session/halt.ts";
import type { SessionObserver } from "../../session/observer.ts";
import { subjectOf } from "./describe.ts";
import { attribute, isAmong } from "./origin.ts";
import { CORE } from "./reader.ts";
import type { EffectSetup } from "./setup.ts";

const REFUSALS = FRAMEWORKS.flatMap(({ calls }) => calls?.refusedEffects ?? []);
const SIGNALS = [...new Set(REFUSALS.map(({ signal }) => signal))]
  .map((name) => ({ type: "call", name } as const));

/** Notes what a framework gives up on or objects to by itself, which no built-in ever sees. */
export class RefusedEffectObserver implements SessionObserver {
  readonly #setup: EffectSetup;

  constructor(setup: EffectSetup) {
    this.#setup = setup;
  }

  bindings(): readonly BindingRequest[] {
    return this.#setup.log.isWatching("queries") ? SIGNALS : [];
  }

  async onHalt(halt: Halt): Promise<void> {
    const name = halt.hit?.type === "call" ? halt.hit.name : "";
    const candidates = REFUSALS.filter(({ signal }) => signal === name);
    if (candidates.length === 0) return;
    const { log, reader, session: { files } } = this.#setup;
    log.noteHalt("queries");
    const { frames = [] } = await reader.read({ snippet: CORE, method: "stackOnly" }, name);
    const refusal = candidates.find(({ refuser = "" }) => isAmong([refuser], frames[1]));
    if (!refusal) return;
    const variables = [
      ...refusal.refuser ? await halt.variables(1) : [],
      ...await halt.variables(),
    ];
    if (variables.some(({ name }) => name === refusal.unless)) return;
    const filled = (text: string): string =>
      text.replace(
        /\$\w+(\|\$\w+)*/g,
        (used) => textOf(variables.find(({ name }) => used.split("|").includes(name))?.value),
      );
    const subject = subjectOf({
      kind: refusal.kind,
      text: filled(refusal.text),
      subject: refusal.subject && filled(refusal.subject),
    }, files);
    if (!subject) return;
    const { origin } = attribute(frames, files);
    const error = refusal.error && filled(refusal.error);
    const isRoutine = refusal.kind !== "query" && origin.leads.length === 0;
    log.add({ ...subject, error, origin, isRoutine, isUnfinished: false }, "queries");
  }
}

function textOf(value: Value | undefined): string {
  if (value && isCompound(value)) {
    return value.entries.map((entry) => textOf(entry.value)).join(", ");
  }
  if (value?.kind !== "string") return "?";
  return toText(value.bytes) + (value.size > value.bytes.length ? "…" : "");
}
