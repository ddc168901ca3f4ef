import { type Bytes, toText } from "../../bytes.ts";
import { TEMPLATES, TWIG_CACHE } from "../../php/facts.ts";
import { PhpCode } from "../../php/snippet.ts";
import type { SessionContext } from "./context.ts";
import type { Halt } from "./halt.ts";
import type { SessionObserver } from "./observer.ts";

/** Blade asks this before it checks a view's age, as it compiles the view, and just before it runs it. */
export const BLADE_HOOK = "Illuminate\\View\\Compilers\\BladeCompiler::getCompiledPath";
/** Twig calls this once for each template, after its class is loaded and before any of it runs. */
export const TWIG_HOOK = "Twig\\ExtensionSet::initRuntime";
/** A Twig without a cache calls this before it evaluates its first template. */
const UNCACHED_TWIG_HOOK = "Twig\\Cache\\NullCache::generateKey";
/** A page can render one Blade component thousands of times. */
const MAX_HALTS = 400;

/** The compiled files of the Twig templates that are loaded. */
export async function loadedTwigFiles({ engine, files }: SessionContext): Promise<string[]> {
  const paths = await engine.call<Bytes[]>(TEMPLATES.call("twigFiles")) ?? [];
  return paths.map((path) => files.commonPath(toText(path)));
}

/** At `BLADE_HOOK`: the view that is about to run, unless Blade may yet compile it anew. */
export async function startingView(
  halt: Halt,
  { engine, files }: SessionContext,
): Promise<{ template: string; compiled: string } | undefined> {
  const caller = (await halt.frames())[1]?.name ?? "";
  if (/(->|::)(isExpired|compile)$/.test(caller)) return undefined;
  const call = TEMPLATES.call("bladePaths", new PhpCode("$this"), new PhpCode("$path"));
  const { template, compiled } = await engine.call<Record<string, Bytes | false>>(call) ?? {};
  if (!template || !compiled) return undefined;
  return {
    template: files.commonPath(toText(template)),
    compiled: files.commonPath(toText(compiled)),
  };
}

/**
 * Reads the compiled templates that the host lacks, as they are loaded: effects and traces name
 * their places when the engine can no longer be asked. The first template tells if there is a need.
 */
export function observeTemplatesOffHost(context: SessionContext): SessionObserver {
  const { engine, files } = context;
  const hooks = new Set([BLADE_HOOK, TWIG_HOOK, UNCACHED_TWIG_HOOK]);
  let halts = 0;
  return {
    bindings: () => [...hooks].map((name) => ({ type: "call", name })),
    async onHalt(halt: Halt): Promise<void> {
      const hook = halt.hit?.name ?? "";
      if (!hooks.has(hook)) return;
      if (hook === UNCACHED_TWIG_HOOK) {
        return void await engine.call(TWIG_CACHE.call("install", new PhpCode("$this")), 1);
      }
      const path = hook === TWIG_HOOK
        ? (await loadedTwigFiles(context)).at(-1)
        : (await startingView(halt, context))?.compiled;
      if (++halts >= MAX_HALTS || (path && files.onHost(path))) hooks.delete(hook);
      else if (path) await files.templates.learn([path]);
    },
  };
}
