import { Failure } from "../failure.ts";
import { paginate, plural } from "../format/text.ts";

/** One page of a long text, which says how to get the next. */
export function pageOfText(text: string, page = 1): string {
  const pages = paginate(text);
  const shown = pages[page - 1];
  if (shown === undefined) {
    throw new Failure(`There is no page ${page}: this has ${plural(pages.length, "page")}.`);
  }
  if (pages.length === 1) return shown;
  const next = page < pages.length ? `; next: page ${page + 1}` : "";
  return `${shown}${shown.endsWith("\n") ? "" : "\n"}(page ${page} of ${pages.length}${next})`;
}
