/** The answer to a Livewire action, whose state and HTML are escaped within its JSON. */

import * as z from "zod";
import { parseJson } from "../../json.ts";
import { clip, firstRows, lines } from "../text.ts";
import { BLOCK_SEPARATOR, parseHtml, textBlocks } from "./html.ts";

const COMPONENTS_SHOWN = 3;

/** Undefined if `text` is no such answer. `size` says how to see all of it. */
export function formatLivewire(text: string, size: string, budget: number): string | undefined {
  if (!text.startsWith('{"components":[{"snapshot":')) return undefined;
  const effects = z.looseObject({ html: z.string().optional() }).or(z.tuple([]));
  const answer = z.object({ components: z.array(z.object({ snapshot: z.string(), effects })) });
  const state = z.object({
    data: z.unknown(),
    memo: z.object({ name: z.string(), errors: z.unknown() }),
  });
  const components = answer.safeParse(parseJson(text)).data?.components ?? [];
  const room = budget / Math.min(components.length, COMPONENTS_SHOWN) / 3;
  const parts = components.flatMap(({ snapshot, effects }, index) => {
    const { data, memo } = state.safeParse(parseJson(snapshot)).data ?? {};
    const { html, ...others } = Array.isArray(effects) ? { html: undefined } : effects;
    const told = Object.entries({ errors: memo?.errors, ...others })
      .filter(([, value]) => !/^\[(null,?)*\]$/.test(JSON.stringify(value ?? [])));
    const shown = textBlocks(parseHtml(html ?? "")).join(BLOCK_SEPARATOR);
    return !memo ? [] : lines(
      `Livewire component ${clip(memo.name, 100)}${index === 0 ? ` (${size})` : ""}`,
      told.map(([name, value]) => `${name}: ${clip(JSON.stringify(value), Math.max(room, 240))}`),
      `data: ${clip(JSON.stringify(withoutTypes(data)), room)}`,
      shown && `text: ${clip(shown, room)}`,
    );
  });
  return parts.length === 0 || parts.length < components.length
    ? undefined
    : lines(firstRows(parts, COMPONENTS_SHOWN, (more) => `(${more} more components)`));
}

/** Livewire pairs each array or object with a note of its type. A model has only that note. */
function withoutTypes(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => [key, withoutTypes(each)]),
    );
  }
  const [content, note] = value;
  if (value.length !== 2 || typeof note?.s !== "string") return value.map(withoutTypes);
  const className = String(note.modelClass ?? note.class).replace(/.*\\/, "");
  return content === null
    ? `${className} ${note.key ?? note.keys ?? ""}`.trim()
    : withoutTypes(content);
}
