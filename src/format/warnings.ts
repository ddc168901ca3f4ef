import { seeStream } from "../audience.ts";
import type { PhpWarning } from "../debugger/api.ts";
import { at, describeThrown, ledBy } from "./text.ts";

/** Fewer are spelled out each time, since someone may be mending them. */
const FOLDED_DEPRECATIONS = 3;

function nearness({ place, lead }: PhpWarning): number {
  return place.isProject ? 2 : Number(lead !== undefined);
}

export function warningRows(warnings: readonly PhpWarning[], length: number): string[] {
  return warnings.toSorted((a, b) => nearness(b) - nearness(a)).map((
    { thrown, place, lead, count, isSilenced },
  ) =>
    `PHP ${describeThrown(thrown, length)} at ${at(place)}${ledBy(lead)}${
      count > 1 ? ` (×${count})` : ""
    }${isSilenced ? " (silenced by @)" : ""}`
  );
}

/** A library that is older than its PHP is deprecated throughout, and none of that is news. */
export function formatWarnings(all: readonly PhpWarning[], told: readonly string[] = []): string[] {
  const warnings = all.filter(({ place, thrown, isSilenced }) =>
    !isSilenced && (place.isProject && !place.isPublished || thrown.className !== "Deprecated")
  );
  const known = warnings.filter((each) =>
    deprecationKeys([each]).some((key) => told.includes(key))
  );
  const folded = known.length >= FOLDED_DEPRECATIONS ? known : [];
  const news = warnings.filter((warning) => !folded.includes(warning));
  const own = news.filter(({ place, lead, thrown }) =>
    place.isProject || lead || thrown.className === "Warning"
  );
  const rows = warningRows(own, 160).slice(0, 5);
  const more = news.length - rows.length;
  return [
    ...rows,
    ...more > 0 ? [`(${more} more PHP notices: ${seeStream("errors")})`] : [],
    ...folded.length > 0
      ? [`(${folded.length} deprecations, as in an earlier run: ${seeStream("errors")})`]
      : [],
  ];
}

/** What tells a deprecation in a later run. */
export function deprecationKeys(warnings: readonly PhpWarning[]): string[] {
  return warnings.filter(({ thrown, place }) =>
    thrown.className === "Deprecated" && place.isProject
  )
    .map(({ thrown, place }) => `${at(place)} ${thrown.message}`);
}
