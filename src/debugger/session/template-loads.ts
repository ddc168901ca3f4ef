import { type Bytes, toText } from "../../bytes.ts";
import { TEMPLATES } from "../../php/facts.ts";
import { PhpCode } from "../../php/snippet.ts";
import { languageOf } from "../../php/templates/line-map.ts";
import type { BindingRequest } from "./bindings.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";

/** Blade asks this before it checks a view's age, as it compiles the view, and just before it runs it. */
const BLADE_HOOK = "Illuminate\\View\\Compilers\\BladeCompiler::getCompiledPath";
/** Twig calls this once for each template, after its class is loaded and before any of it runs. */
export const TWIG_HOOK = "Twig\\ExtensionSet::initRuntime";

/**
 * Finds the compiled files of the templates that have breakpoints. Their names are hashes that we
 * cannot foresee, and they may not exist yet, so the engine halts as each template is loaded.
 */
export class TemplateLoads {
  readonly #context: SessionContext;
  /** The Blade views whose compiled file has been read just before it ran. */
  readonly #settled = new Set<string>();
  /** The Twig templates that have been looked for among the classes that PHP already has. */
  readonly #sought = new Set<string>();
  #wanted: readonly string[] = [];

  constructor(context: SessionContext) {
    this.#context = context;
  }

  /** The engine breakpoints that it takes to serve `requests` for lines of templates. */
  async requestsFor(requests: readonly BindingRequest[], halt?: Halt): Promise<BindingRequest[]> {
    const { templates } = this.#context.files;
    this.#wanted = requests.flatMap((request) =>
      request.type === "line" && languageOf(request.place.path) ? [request.place.path] : []
    );
    await this.#catchUp(halt);
    const hooks = this.#wanted.flatMap((path) =>
      languageOf(path) === "blade"
        ? this.#settled.has(path) ? [] : [BLADE_HOOK]
        : templates.compiledFrom(path).length > 0
        ? []
        : [TWIG_HOOK]
    );
    return hooks.map((name) => ({ type: "call", name }));
  }

  async onHalt(halt: Halt): Promise<void> {
    if (this.#wanted.length === 0) return;
    if (halt.hit?.name === TWIG_HOOK) await this.#learnTwig();
    else if (halt.hit?.name === BLADE_HOOK) await this.#learnBlade(halt);
  }

  /** A breakpoint that comes in the middle of the script may be in a Twig template that is loaded. */
  async #catchUp(halt: Halt | undefined): Promise<void> {
    const unsought = this.#wanted.filter((path) => !this.#sought.has(path));
    for (const path of unsought) this.#sought.add(path);
    if (!halt || halt.isDying || unsought.length === 0) return;
    await halt.frames();
    if (unsought.some((path) => languageOf(path) === "twig")) await this.#learnTwig();
  }

  async #learnTwig(): Promise<void> {
    const { engine, files } = this.#context;
    const paths = await engine.call<Bytes[]>(TEMPLATES.call("twigFiles"));
    await files.templates.learn((paths ?? []).map((path) => files.commonPath(toText(path))));
  }

  async #learnBlade(halt: Halt): Promise<void> {
    const { engine, files } = this.#context;
    const { template, compiled } = await engine.call<Record<string, Bytes | false>>(
      TEMPLATES.call("bladePaths", new PhpCode("$this"), new PhpCode("$path")),
    ) ?? {};
    const wanted = this.#wanted.filter((path) =>
      template && files.templates.isSame(path, files.commonPath(toText(template)))
    );
    const caller = (await halt.frames())[1]?.name ?? "";
    if (!compiled || wanted.length === 0 || /(->|::)(isExpired|compile)$/.test(caller)) return;
    await files.reread(files.commonPath(toText(compiled)));
    for (const path of wanted) this.#settled.add(path);
  }
}
