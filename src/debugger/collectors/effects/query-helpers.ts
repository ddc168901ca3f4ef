/** An application without a framework sends all its queries from a helper of its own, whose line tells nothing. */

import { shapeOfSql } from "../../../php/sql.ts";
import type { Place } from "../../../project/place.ts";
import type { Effect, Origin } from "../../api.ts";

/** A line is a helper's if it sent so many kinds of query, for so many callers. */
const MANY_SHAPES = 4;
const MANY_CALLERS = 2;

function keyOf({ path, line }: Place): string {
  return `${line} ${path}`;
}

function allLeadsOf({ leads, outerLeads = [] }: Origin): Place[] {
  return [...leads, ...outerLeads];
}

/** Gives each query the project lines that lie beyond the helpers. */
export function withoutQueryHelpers(effects: readonly Effect[]): readonly Effect[] {
  // A project line that calls a library may well cause many queries, and is their cause.
  const direct = effects.filter(({ kind, origin }) => kind === "query" && origin.place.isProject);
  const uses = direct.flatMap(({ text, origin }) =>
    allLeadsOf(origin).map((lead, at, all) => ({ lead, text, callers: all.slice(at + 1) }))
  );
  const helpers = new Set(
    [...Map.groupBy(uses, ({ lead }) => keyOf(lead))].filter(([, same]) =>
      new Set(same.map(({ callers }) => callers.map(keyOf).join())).size >= MANY_CALLERS &&
      new Set(same.map(({ text }) => shapeOfSql(text))).size >= MANY_SHAPES
    ).map(([key]) => key),
  );
  if (helpers.size === 0) return effects;
  return effects.map((effect) => {
    const { kind, origin } = effect;
    const all = kind === "query" ? allLeadsOf(origin) : [];
    const first = all.findIndex((lead) => !helpers.has(keyOf(lead)));
    if (first <= 0) return effect;
    const end = first + origin.leads.length;
    return {
      ...effect,
      origin: { ...origin, leads: all.slice(first, end), outerLeads: all.slice(end) },
    };
  });
}
