/** The statements that may have kept a request's field from the code that wanted it. */

import { toText } from "../../bytes.ts";
import { rootVariable } from "../../php/source/expressions.ts";
import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { leafText } from "../../php/value.ts";
import { stepsIn, type TrackAnswer } from "../answers/track.ts";
import { unrunStatements } from "../flow/unrun.ts";
import type { Trace } from "../reader/trace.ts";
import { literalsIn, projectFilesRun } from "../track/literals.ts";
import { Needle } from "../track/needle.ts";
import { SUPERGLOBAL } from "../track/request-fields.ts";
import { type StatementRun, statementsRunAt } from "../track/statements-at.ts";
import { type Clue, sharing } from "./rank.ts";
import { LONG_STATEMENT } from "./suspicion.ts";

const MAX_STATEMENTS = 3;
const WEIGHT = 4;

export async function cluesOfRequestField(trace: Trace, answer: TrackAnswer): Promise<Clue[]> {
  const { origins, holders, isUnsaved, exits, outputs } = answer;
  const [field] = stepsIn(origins).flatMap(({ event }) =>
    event.kind === "input" && event.key || []
  );
  const wentNowhere = exits.length === 0 && outputs.every(({ count }) => count === 0);
  if (!field) return [];
  const isUnread = (isUnsaved || wentNowhere) && holders.length === 0;
  const readers = isUnread ? await readersOf(trace, field) : [];
  // A page may have the field's text from elsewhere, as among its options.
  const mayBeRemoved = exits.every(({ channel }) => channel !== "database");
  return [readers, mayBeRemoved ? await removersOf(trace, field) : []].flatMap((found) =>
    sharing(
      found.slice(0, MAX_STATEMENTS).map(({ body, statement }) => ({
        call: body.frame,
        offset: body.before,
        statement,
        isTelling: true,
      })),
      WEIGHT,
    )
  );
}

/** The statements that name the field, which a guard may have kept from running. */
async function readersOf(trace: Trace, field: string): Promise<StatementRun[]> {
  const found = await statementsWith(
    trace,
    toText(field),
    (statement) =>
      partsRead(statement).some((part) =>
        part.kind === "literal" && leafText(part.value) === field
      ),
  );
  // A long statement that names the field most often defines the whole form.
  const short = found.filter(({ statement: { line, endLine } }) =>
    endLine - line < 2 * LONG_STATEMENT
  );
  return short.length > 0 ? short : found;
}

/** An `unset` of a superglobal's entry leaves no row. These may have run, and name no other field. */
async function removersOf(trace: Trace, field: string): Promise<StatementRun[]> {
  const found = await statementsWith(
    trace,
    "unset",
    ({ kind, targets }) =>
      kind === "unset" &&
      targets.some((target) =>
        target.kind === "member" && SUPERGLOBAL.test(rootVariable(target) ?? "") &&
        (target.key?.kind !== "literal" || leafText(target.key.value) === field)
      ),
  );
  return found.filter(({ body, statement }) => !unrunStatements(trace, body).has(statement));
}

async function statementsWith(
  trace: Trace,
  word: string,
  isWanted: (statement: RoutineStatement) => boolean,
): Promise<StatementRun[]> {
  const lines = await literalsIn(trace, projectFilesRun(trace), await Needle.spelled(word));
  const found = await Promise.all(
    lines.map(({ place }) => statementsRunAt(trace, place, isWanted)),
  );
  return found.flat();
}
