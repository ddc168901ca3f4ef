/** A value that goes nowhere is often under a key that its reader spells otherwise, or never gets. */

import { type Bytes, toText } from "../../bytes.ts";
import { leafText } from "../../php/value.ts";
import { compiledPlace, isSamePlace, type Place } from "../../project/place.ts";
import type { KeyReaders } from "../answers/source-lines.ts";
import { type OriginStep, stepsIn } from "../answers/track.ts";
import { pathOfWrite } from "../flow/access-path.ts";
import type { Trace } from "../reader/trace.ts";
import { holdingIn } from "./leads.ts";
import {
  codeAt,
  isComment,
  literalsIn,
  projectFilesRun,
  quotedLine,
  templatesRun,
} from "./literals.ts";
import { Needle } from "./needle.ts";
import { regexEscape } from "./patterns.ts";
import { replacedBlockAround } from "./replaced-blocks.ts";
import type { Sightings } from "./sightings.ts";
import { isSimilar } from "./similar-names.ts";
import { uncalledFunctionAt } from "./uncalled.ts";

/** A name that more lines have than this is a common one. */
const MAX_LINES = 2;
const MAX_FILES = 300;
const KEY = /^[A-Za-z][\w.-]{3,60}$/;
const NAME = /[A-Za-z][\w-]{2,}/g;
/** A key of this length is meant also inside a longer name, as an option is in its filter's. */
const RARE_LENGTH = 10;

/** The key under which the text was last seen by itself. */
export function lastKeyOf(trace: Trace, { needle, rows }: Sightings): Bytes | undefined {
  for (const row of rows.toReversed()) {
    const holding = holdingIn(trace, needle, row);
    if (!holding || holding.isKey) continue;
    const written = row.kind === "assignment"
      ? pathOfWrite(trace.assignment(row.offset, row.call)).keys
      : [];
    const key = holding.keys.at(-1) ?? written.at(-1);
    // A date's own property is no key that code reads.
    const isOfDate = key === "date" && holding.isInObject &&
      /:\d\d\.\d{6}$/.test(leafText(holding.leaf) ?? "");
    if (key !== undefined && KEY.test(key) && !isOfDate) return key;
  }
  return undefined;
}

/** The few lines that name the key, apart from those of `origins`. If none does, those with a similar name. */
export async function readersOfKey(
  trace: Trace,
  { needle }: Sightings,
  traced: Bytes,
  { origins, isOnlySimilar }: { origins: readonly OriginStep[]; isOnlySimilar: boolean },
): Promise<KeyReaders | undefined> {
  const key = toText(traced);
  const told = stepsIn(origins).map(({ place }) => place);
  if (key.includes(".")) return await readersOfDottedKey(trace, key);
  const named = await linesByName(trace, (name) => isNamedBy(key, name) || isSimilar(key, name));
  const isReader = (place: Place): boolean =>
    !told.some((other) => isSamePlace(other, place)) && !needle.isIn(codeAt(trace, place));
  const exact = [...named].flatMap(([name, places]) =>
    isNamedBy(key, name) && !isOnlySimilar ? places : []
  ).filter(
    isReader,
  );
  const unrendered = await inUnrenderedBlocks(trace, key, exact);
  if (unrendered.length > 0) return { key, isSimilar: false, lines: unrendered };
  const similar = [...named].filter(([name, places]) =>
    !isNamedBy(key, name) && places.length <= MAX_LINES &&
    places.some((place) => isKeyAt(codeAt(trace, place), name, place))
  ).flatMap(([, places]) => places).filter(isReader);
  const places = exact.length > 0 ? exact : similar;
  if (places.length === 0 || places.length > MAX_LINES) return undefined;
  const lines = places.map((place) => ({
    place,
    code: codeAt(trace, place),
    includer: includerOf(trace, place),
  }));
  return { key, isSimilar: exact.length === 0, lines };
}

/** However many lines name a key, the few that would have printed it tell most. */
async function inUnrenderedBlocks(
  trace: Trace,
  key: string,
  places: readonly Place[],
): Promise<KeyReaders["lines"]> {
  const needle = await Needle.spelled(key);
  const readers = places.filter((place) =>
    place.path.endsWith(".twig") && readsKey(codeAt(trace, place), key)
  );
  const lines = readers.length > MAX_LINES
    ? []
    : await Promise.all(readers.map((place) => withUncalled(trace, place, needle)));
  return lines.every(({ uncalled }) => uncalled) ? lines : [];
}

async function withUncalled(
  trace: Trace,
  place: Place,
  needle: Needle,
): Promise<KeyReaders["lines"][number]> {
  const uncalled = await uncalledFunctionAt(trace, place, needle);
  const block = uncalled?.match(/^block (.*)/)?.[1];
  const replaced = block === undefined ? undefined : await replacedBlockAround(trace, block);
  return { ...quotedLine(trace, place), uncalled, replaced };
}

/** A translation's key is rare, so a line that has it is its reader, also in a block that never ran. */
async function readersOfDottedKey(trace: Trace, key: string): Promise<KeyReaders | undefined> {
  const needle = await Needle.spelled(key);
  const found = await literalsIn(trace, projectFilesRun(trace), needle);
  if (found.length === 0) return await readersOfLastPart(trace, key);
  if (found.length > MAX_LINES) return undefined;
  const lines = await Promise.all(found.map(({ place }) => withUncalled(trace, place, needle)));
  return { key, isSimilar: false, lines };
}

/** A template may join a key from a list of its last parts, and another template may set that list anew. */
async function readersOfLastPart(trace: Trace, key: string): Promise<KeyReaders | undefined> {
  const part = key.replace(/.*\./, "");
  const linesWith = async (text: string): Promise<Place[]> =>
    (await literalsIn(trace, templatesRun(trace), await Needle.spelled(text))).map(({ place }) =>
      place
    );
  const [place, other] = await linesWith(`'${part}'`);
  if (!place || other) return undefined;
  const setter = /\bset \w+ =/.exec(codeAt(trace, place))?.[0];
  const twins = setter ? (await linesWith(setter)).filter((each) => !isSamePlace(each, place)) : [];
  const lines = [place, ...twins.length < MAX_LINES ? twins : []].map((each) =>
    quotedLine(trace, each)
  );
  return { key: part, isSimilar: false, lines };
}

async function linesByName(
  trace: Trace,
  isWanted: (name: string) => boolean,
): Promise<Map<string, Place[]>> {
  const found = new Map<string, Place[]>();
  const verdicts = new Map<string, boolean>();
  for (const path of projectFilesRun(trace).slice(-MAX_FILES)) {
    await trace.giveWay();
    for (const [index, line] of trace.source(path)?.lines.entries() ?? []) {
      for (const name of new Set(isComment(line) ? [] : line.match(NAME))) {
        if (!verdicts.has(name)) verdicts.set(name, isWanted(name));
        if (verdicts.get(name)) {
          found.set(name, [...found.get(name) ?? [], trace.place(path, index + 1)]);
        }
      }
    }
  }
  return found;
}

/** A template has the key after a dot, an arrow, a quote or a `$`. */
export function readsKey(line: string, key: string): boolean {
  return KEY.test(key) && new RegExp(`[.>'"$]${regexEscape(key)}\\b`).test(line);
}

function isNamedBy(key: string, name: string): boolean {
  return name === key || key.length >= RARE_LENGTH && name.endsWith(`_${key}`);
}

/** PHP names a key in quotes or after an arrow. A template reads it as a variable. */
function isKeyAt(code: string, name: string, { path }: Place): boolean {
  const isTemplate = /\.(twig|blade\.php)$/.test(path);
  return [`'${name}'`, `"${name}"`, `->${name}`].some((form) =>
    code.includes(form) && !code.includes(`${form}(`)
  ) ||
    isTemplate && code.includes(path.endsWith(".twig") ? `{{ ${name}` : `$${name}`);
}

/** The line of another template that rendered this one, which decides what variables it gets. */
function includerOf(trace: Trace, { path }: Place): { place: Place; code: string } | undefined {
  const call = trace.callsOf(({ kind, shortName, definition }) =>
    (kind === "include" || shortName === "dodisplay") &&
    trace.templateOf(definition?.file ?? "") === path
  )
    .toArray().at(-1);
  const place = trace.stack(call ?? 0).map((frame) => trace.site(frame))
    .find((site) => site.path !== path && trace.templateOf(compiledPlace(site).path) !== undefined);
  const code = place && codeAt(trace, place);
  return place && code?.includes("include") ? { place, code } : undefined;
}
