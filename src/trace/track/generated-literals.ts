/** A framework compiles its settings into a PHP file, which nobody edits. It checks their files for changes first. */

import { toBytes } from "../../bytes.ts";
import { textOf } from "../../php/value.ts";
import type { Trace } from "../reader/trace.ts";
import type { FoundStep, Lead, Sought } from "./leads.ts";
import { literalsIn } from "./literals.ts";

const SETTINGS_FILE = /\.(ya?ml|xml|neon)$/;
const MAX_LINES = 3;

/** For a literal outside project code: the lines of the project's settings that have its key and value. */
export async function leadsOfGeneratedLiteral(
  trace: Trace,
  { place }: FoundStep,
  { needle, key }: Sought,
): Promise<Lead[]> {
  if (!needle || place.isProject || !/\bcache\//.test(place.shown)) return [];
  const steps = (await literalsIn(trace, settingsFilesChecked(trace), needle)).filter(({ event }) =>
    event.kind === "literal" &&
    (key === undefined || /^\d+$/.test(key)
      ? needle.isDistinctive
      : toBytes(event.code).includes(key.replace(/.*\./, "")))
  );
  return steps.slice(0, MAX_LINES).map((step) => ({
    kind: "found",
    step,
    isGuess: steps.length > 1,
  }));
}

export function settingsFilesChecked(trace: Trace): string[] {
  const checked = trace.callsNamed("filemtime")
    .map((call) => textOf(trace.argument(call, 0)) ?? "")
    .filter((path) => SETTINGS_FILE.test(path) && trace.file(path).isProject);
  return [...new Set(checked)];
}
