import { languageOf } from "../../php/templates/line-map.ts";
import type { BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import { BLADE_HOOK, loadedTwigFiles, startingView, TWIG_HOOK } from "./template-hooks.ts";

/**
 * Finds the compiled files of the templates that have breakpoints. Their names are hashes that we
 * cannot foresee, and they may not exist yet, so the engine halts as each template is loaded.
 */
export class TemplateLoads {
  readonly #context: SessionContext;
  /** The templates that have been looked for among those that PHP already has. */
  readonly #sought = new Set<string>();
  #wanted: readonly string[] = [];

  constructor(context: SessionContext) {
    this.#context = context;
  }

  /** The engine breakpoints that it takes to serve `requests` for lines of templates. */
  async requestsFor(requests: readonly BindingRequest[], halt?: Halt): Promise<BindingRequest[]> {
    this.#wanted = requests.flatMap((request) =>
      request.type === "line" && languageOf(request.place.path) ? [request.place.path] : []
    );
    await this.#catchUp(halt);
    return this.#unknown().map((path) => ({
      type: "call",
      name: languageOf(path) === "blade" ? BLADE_HOOK : TWIG_HOOK,
    }));
  }

  async onHalt(halt: Halt): Promise<void> {
    const unknown = halt.hit ? this.#unknown() : [];
    if (unknown.length === 0) return;
    const { templates } = this.#context.files;
    if (halt.hit?.name === TWIG_HOOK) await templates.learn(await loadedTwigFiles(this.#context));
    const view = halt.hit?.name === BLADE_HOOK && await startingView(halt, this.#context);
    if (view && unknown.some((path) => templates.isSame(path, view.template))) {
      await templates.learn([view.compiled]);
    }
  }

  #unknown(): string[] {
    const { templates } = this.#context.files;
    return [...new Set(this.#wanted)].filter((path) => templates.compiledFrom(path).length === 0);
  }

  /** A breakpoint that comes in the middle of the script may be in a template that is loaded. */
  async #catchUp(halt: Halt | undefined): Promise<void> {
    const unsought = this.#wanted.filter((path) => !this.#sought.has(path));
    for (const path of unsought) this.#sought.add(path);
    if (!halt || halt.isDying || unsought.length === 0) return;
    await halt.frames();
    if (unsought.every((path) => languageOf(path) === "blade")) return;
    await this.#context.files.templates.learn(await loadedTwigFiles(this.#context));
  }
}
