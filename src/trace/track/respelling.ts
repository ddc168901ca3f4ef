/** A ticket often quotes a text in other letter case, or only a part of a long word. */

import { toBytes, toText } from "../../bytes.ts";
import type { Trace } from "../reader/trace.ts";
import { literalsIn, projectFilesRun } from "./literals.ts";
import { spellingsInAnyCase } from "./patterns.ts";
import type { Sightings } from "./sightings.ts";

/** A shorter text is inside many a word that is about something else. */
const LEAST_PART = 8;

/** For a text that the run has nowhere: the one way in which its output spells it. */
export async function printedSpelling(
  trace: Trace,
  { text, needle, texts, outputs, inputs, isTraced, isOutput }: Sightings,
): Promise<string | undefined> {
  if (isTraced || isOutput || inputs.length > 0 || !needle.isDistinctive) return undefined;
  const bytes = toBytes(text.trim());
  const spellings = spellingsInAnyCase(text, texts.outputs[0]?.bytes);
  const word = bytes.length >= LEAST_PART ? outputs[0]?.inWord : undefined;
  const [spelling, other] = spellings.length > 0 ? spellings : [word];
  if (spelling === undefined || other !== undefined) return undefined;
  // A line that has it as it was given, and did not print it, is the better answer.
  const isInSource = (await literalsIn(trace, projectFilesRun(trace), needle)).length > 0;
  return isInSource ? undefined : toText(spelling);
}
