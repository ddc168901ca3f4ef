import { hint } from "../audience.ts";
import type { RunOutput, TriggerResult } from "../debugger/api.ts";

/** Why a finished request or command never got as far as Xdebug, where it shows that itself. */
export function triggerFailure(result: TriggerResult, streams: RunOutput): string | undefined {
  const output = Object.values(streams).map(({ text }) =>
    `${text.slice(0, 4000)}\n${text.slice(-4000)}`
  ).join("\n");
  if (/Parse error(<\/b>)?:/.test(output)) {
    return "The entry script has a syntax error, so PHP never started it. Fix that and rerun.";
  }
  if (result.kind === "command") {
    const code = result.exit?.code;
    if (code === 126 || code === 127 || /Could not open input file|can't cd to/.test(output)) {
      return `The command did not start. Check its name, its path and ${hint("cwd", "--cwd")}.`;
    }
    return /is not running|No such container|Cannot connect to the Docker daemon/.test(output)
      ? "The container is not running. Start it and rerun."
      : undefined;
  }
  const { status = 0, headers = [] } = result.head ?? {};
  const hit = headers.find(([name, value]) => showsCacheHit(name.toLowerCase(), value));
  if (hit) {
    return `A cache answered (${hit[0]}: ${hit[1].slice(0, 60)}), so PHP did not run. ` +
      "Add a new query parameter, or send the request past the cache.";
  }
  if (headers.some(([name]) => /^x-powered-by$/i.test(name))) return undefined;
  if (status >= 502) return "The web server could not reach PHP. Check that PHP-FPM runs.";
  return status >= 300 && status < 500
    ? "The web server most likely answered this itself, without PHP. Check the URL."
    : undefined;
}

/** Proxies and CDNs each have a header of their own for this, such as `X-Cache` or `CF-Cache-Status`. */
function showsCacheHit(name: string, value: string): boolean {
  if (name === "age") return Number(value) > 0;
  // Varnish gives a second id when it serves what an earlier request stored.
  if (name === "x-varnish") return value.trim().includes(" ");
  // A CMS's own page cache runs in PHP, and so does not explain why nothing connected.
  const isCacheStatus = name.includes("cache") && !/control|drupal|symfony/.test(name);
  return isCacheStatus && /(?<![a-z])(hit|stale|updating)(?![a-z])/i.test(value);
}
