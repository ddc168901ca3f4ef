import { Snippet } from "./snippet.ts";
import DISPATCH_PHP from "./snippets/dispatch.php" with { type: "text" };
import ENVIRONMENT_PHP from "./snippets/environment.php" with { type: "text" };
import FRESHNESS_PHP from "./snippets/freshness.php" with { type: "text" };
import PROCESS_PHP from "./snippets/process.php" with { type: "text" };
import RETURNS_PHP from "./snippets/returns.php" with { type: "text" };
import TEMPLATES_PHP from "./snippets/templates.php" with { type: "text" };
import THROWS_PHP from "./snippets/throws.php" with { type: "text" };
import TWIG_CACHE_PHP from "./snippets/twig-cache.php" with { type: "text" };

export const DISPATCH: Snippet = new Snippet("XdbgDispatch", DISPATCH_PHP);
export const ENVIRONMENT: Snippet = new Snippet("XdbgEnvironment", ENVIRONMENT_PHP, {
  isConfidential: true,
});
export const FRESHNESS: Snippet = new Snippet("XdbgFreshness", FRESHNESS_PHP);
export const PROCESS: Snippet = new Snippet("XdbgProcess", PROCESS_PHP);
export const RETURNS: Snippet = new Snippet("XdbgReturns", RETURNS_PHP);
export const TEMPLATES: Snippet = new Snippet("XdbgTemplates", TEMPLATES_PHP);
export const THROWS: Snippet = new Snippet("XdbgThrows", THROWS_PHP);

/** An expression that gives the value of a request header, or an empty string. */
export function requestHeader(name: string): string {
  return `$_SERVER["HTTP_${name.toUpperCase().replaceAll("-", "_")}"]??""`;
}
export const TWIG_CACHE: Snippet = new Snippet("XdbgTwigCache", TWIG_CACHE_PHP);
