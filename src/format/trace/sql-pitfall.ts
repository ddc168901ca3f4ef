import type { SqlPitfall } from "../../php/sql-pitfalls.ts";
import { clip } from "../text.ts";

/** What a query did, to follow the number of its call. */
export function describeSqlPitfall(pitfall: SqlPitfall): string {
  const column = "column" in pitfall ? clip(pitfall.column, 60) : "";
  switch (pitfall.kind) {
    case "notInSubquery":
      return `found no row, as a NOT IN does whenever its subquery gives a NULL; nothing in it rules that out for ${column}`;
    case "orderedTwice":
      return `ordered by ${column} twice, so the later ${pitfall.ignored} counts for nothing`;
    case "testedLeftJoin":
      return `tested ${column} in WHERE and not in the ON of its LEFT JOIN, so a row is dropped if all its ${
        clip(pitfall.table, 60)
      } fail that test`;
    case "bareOr":
      return `has an OR before ${column} with no brackets, so each AND holds for only one side of it`;
    case "endsAtMidnight":
      return `ended its range of ${column} at the start of ${pitfall.day}, so no later time of that day is in it`;
    case "multipliedRows":
      return `added up over a join of both ${
        clip(pitfall.tables.join(" and "), 100)
      } to one id, so each row of one counts once for each row of the other`;
  }
}
