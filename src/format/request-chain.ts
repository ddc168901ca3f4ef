import type { RequestResult } from "../debugger/api.ts";
import type { CookieChange } from "../host/cookie-jar.ts";
import type { Hop } from "../host/http-chain.ts";
import { clip, lines } from "./text.ts";

const MAX_NAMES = 8;

/** The redirects that were followed, and what the responses did to the jar. */
export function formatChain({ hops, jar }: RequestResult): string {
  return lines(formatHops(hops), jar && formatJar(jar.name, jar.changes));
}

/** `hops: POST /login 302 → GET /home 200`. A hop that comes again is counted, not repeated. */
export function formatHops(hops: readonly Hop[]): string {
  if (hops.length < 2) return "";
  const texts = hops.map(({ method, target, status, isOtherOrigin }) =>
    [method, clip(target, 100), status, isOtherOrigin && "(another origin: not debugged)"]
      .filter(Boolean).join(" ")
  );
  const firstRepeat = texts.findIndex((text, index) => texts.indexOf(text) < index);
  const isLong = texts.length > 6;
  const shown = isLong ? texts.slice(0, firstRepeat < 0 ? 5 : Math.min(5, firstRepeat + 1)) : texts;
  const rest = isLong ? [`(${texts.length - shown.length - 1} more)`, texts.at(-1)] : [];
  return `hops: ${[...shown, ...rest].join(" → ")}`;
}

function formatJar(name: string, changes: readonly CookieChange[]): string {
  // WordPress ends its cookies' names in a hash of the site's address.
  const nameOf = (change: CookieChange): string =>
    clip(change.name.replace(/[0-9a-f]{32,}$/, "*"), 40);
  const parts = (["set", "removed", "refused"] as const).flatMap((effect) => {
    const names = changes.filter((change) => change.effect === effect)
      .map((change) => nameOf(change) + (change.reason ? ` (${clip(change.reason, 120)})` : ""));
    const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
    return names.length > 0 ? [`${effect} ${names.slice(0, MAX_NAMES).join(", ")}${more}`] : [];
  });
  return parts.length > 0 ? `jar ${clip(name, 40)}: ${parts.join("; ")}` : "";
}
