/** A setting that misspells the key of a default stands beside that default, and replaces nothing. */

import { type Bytes, toText } from "../../bytes.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { entriesIn } from "../../php/value.ts";
import type { Pitfall } from "../answers/track.ts";
import type { Body } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { isComment } from "./literals.ts";

const LEAST_LETTERS = 4;

export function twinKeyAt(
  trace: Trace,
  body: Body,
  statement: RoutineStatement,
): Pitfall | undefined {
  for (const part of partsRead(statement)) {
    if (part.kind !== "member" || part.isProperty || part.key?.kind === "literal") continue;
    const operands = new Operands(trace, body, statement);
    const key = operands.keyOf(part) ?? "";
    const table = stemOf(key).length < LEAST_LETTERS ? undefined : operands.valueOf(part.of)?.value;
    const twin = entriesIn(table).find(({ name }) => name !== key && stemOf(name) === stemOf(key));
    if (!twin) continue;
    const spellings = [`'${toText(twin.name)}' =>`, `"${toText(twin.name)}" =>`];
    const [place, other] = trace.filesRunOfProject.flatMap((path) =>
      trace.source(path)?.lines.flatMap((line, at) =>
        spellings.some((each) => line.includes(each)) && !isComment(line)
          ? trace.place(path, at + 1)
          : []
      ) ?? []
    );
    return { kind: "twinKey", twin, place: other ? undefined : place };
  }
  return undefined;
}

/** Without its case, its separators and a plural's s. */
function stemOf(key: Bytes): Bytes {
  return /^[a-z]/i.test(key) ? key.toLowerCase().replace(/[\s_-]|s$/g, "") : "";
}
