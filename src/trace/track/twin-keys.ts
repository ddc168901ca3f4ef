/** A setting that misspells the key of a default stands beside that default, and replaces nothing. */

import { type Bytes, toText } from "../../bytes.ts";
import type { Expression } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { entriesIn, type Entry } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { Pitfall } from "../answers/track.ts";
import type { Body } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { linesMatching } from "./literals.ts";
import { regexEscape } from "./patterns.ts";

const LEAST_LETTERS = 4;
const MERGES = /^(array_(merge|replace)(_recursive)?|wp_parse_args)$/;

export function twinKeyAt(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
): Pitfall | undefined {
  for (const part of partsRead(statement)) {
    const tables = mergedBy(part);
    const isLookup = part.kind === "member" && !part.isProperty && part.key?.kind !== "literal";
    if (!isLookup && tables.length < 2) continue;
    const operands = new Operands(trace, body, statement);
    const entriesOf = (table: Expression): readonly Entry[] =>
      entriesIn(operands.valueOf(table)?.value);
    const found = isLookup
      ? twinOf(operands.keyOf(part) ?? "", entriesOf(part.of))
      : unreadTwin(trace, tables.map(entriesOf));
    if (!found) continue;
    const name = toText(found.twin.name);
    const [place, other] = placesWith(trace, [`'${name}' =>`, `"${name}" =>`]);
    return { kind: "twinKey", ...found, place: other ? undefined : place };
  }
  return undefined;
}

function mergedBy(part: Expression): readonly Expression[] {
  if (part.kind === "operation") return part.operator === "+" ? part.operands : [];
  return part.kind === "call" && MERGES.test(part.name) ? part.args : [];
}

function twinOf(key: Bytes, table: readonly Entry[]): { key: Bytes; twin: Entry } | undefined {
  const stem = stemOf(key);
  const twin = table.find(({ name }) => name !== key && stemOf(name) === stem);
  return twin && stem.length >= LEAST_LETTERS ? { key, twin } : undefined;
}

/** Of two spellings that meet in a merge, the one that no project line reads is the slip. */
function unreadTwin(
  trace: Trace,
  tables: readonly (readonly Entry[])[],
): ReturnType<typeof twinOf> {
  const isRead = (key: Bytes): boolean =>
    placesWith(trace, [`['${toText(key)}']`, `["${toText(key)}"]`]).length > 0;
  return tables.flatMap((table) =>
    table.flatMap(({ name }) =>
      twinOf(name, tables.filter((other) => other !== table).flat()) ?? []
    )
  ).find(({ key, twin }) => isRead(key) && !isRead(twin.name));
}

function placesWith(trace: Trace, spellings: readonly string[]): Place[] {
  const pattern = new RegExp(spellings.map(regexEscape).join("|"));
  return linesMatching(trace, trace.filesRunOfProject, pattern).map(({ place }) => place);
}

/** Without its case, its separators and a plural's s. */
function stemOf(key: Bytes): Bytes {
  return /^[a-z]/i.test(key) ? key.toLowerCase().replace(/[\s_-]|s$/g, "") : "";
}
