import { Failure } from "../failure.ts";
import { paginate, plural } from "../format/text.ts";
import { formatTree, pageCountOf, type TreeOptions } from "../format/tree.ts";
import type { Value } from "../php/value.ts";
import type { ToolContext } from "./tool.ts";

/** One page of a long text, which says how to get the next. */
export function pageOfText(
  text: string,
  page: number | undefined,
  { isUnpaged }: ToolContext,
): string {
  if (isUnpaged) return text;
  const number = page ?? 1;
  const pages = paginate(text);
  const shown = pages[number - 1];
  if (shown === undefined) {
    throw new Failure(`There is no page ${number}: this has ${plural(pages.length, "page")}.`);
  }
  if (pages.length === 1) return shown;
  const next = number < pages.length ? `; next: page ${number + 1}` : "";
  return `${shown}${shown.endsWith("\n") ? "" : "\n"}(page ${number} of ${pages.length}${next})`;
}

export function pageOfValue(value: Value, options: TreeOptions): string {
  const pages = pageCountOf(value, options.isRaw);
  // A scalar has no pages, so any number gives it.
  if (options.page <= pages || value.kind === "scalar") return formatTree(value, options);
  throw new Failure(`There is no page ${options.page}: this value has ${plural(pages, "page")}.`);
}
