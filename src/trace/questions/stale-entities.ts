/** An ORM gives the object that it loaded first, whatever a later query's row says. */

import { toText } from "../../bytes.ts";
import { entriesIn, entryNamed, leafText } from "../../php/value.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { quotedLine } from "../track/literals.ts";
import { sentSql } from "../track/queries.ts";
import { comparableWords } from "./query-fragments.ts";
import { graveFailuresByLine } from "./repeats.ts";

const MAX_ENTITIES = 500;

export function staleEntities(trace: Trace): SilentFailure[] {
  const updates = sentSql(trace).filter(({ sql }) => /^\s*update\b/i.test(sql)).toArray();
  return trace.frameworks.fetchJoins.flatMap(({ entityMaker }) => {
    const later = { from: updates[0]?.call ?? Infinity };
    const found = trace.callsNamed(entityMaker, later).take(MAX_ENTITIES)
      .flatMap((call) => {
        const [entity, asked] = [trace.result(call), leadingCall(trace, call)];
        if (entity?.kind !== "object" || !asked) return [];
        return entriesIn(trace.argument(call, 1)).flatMap(({ name, value: fetched }) => {
          const kept = entryNamed(entity.entries, name)?.value;
          const [now, before] = [leafText(fetched), leafText(kept)];
          const isEnum = kept?.kind === "scalar" && before?.includes("::");
          if (!kept || !now || !before || now === before || isEnum) return [];
          if (Number(now) === Number(before)) return [];
          // Otherwise the entity has a change of its own, which is still to be flushed.
          const [column = ""] = comparableWords(name);
          const wasUpdated = updates.some((update) =>
            update.call < call && comparableWords(update.sql).includes(column)
          );
          if (!wasUpdated) return [];
          const { className } = entity;
          const fault = {
            kind: "staleEntity",
            className,
            field: toText(name),
            kept,
            fetched,
          } as const;
          return { asked, fault };
        }).slice(0, 1);
      });
    return graveFailuresByLine(trace, found).map((failure) => {
      const update = updates.findLast(({ call }) => call < failure.call.number)?.call ?? 0;
      const place = trace.site(leadingCall(trace, update));
      return { ...failure, lines: place.isProject ? [quotedLine(trace, place)] : [] };
    });
  });
}
