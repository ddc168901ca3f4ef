/** A number that an `echo` computes itself is in no row. */

import { partsRead, type RoutineStatement } from "../../php/source/routine-statements.ts";
import { routinesIn } from "../../php/source/routines.ts";
import { isArithmetic, isSameNumber, numberOf } from "../flow/arithmetic.ts";
import { rewoundTo } from "../flow/body.ts";
import { Operands } from "../flow/operands.ts";
import { unrunStatements } from "../flow/unrun.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";
import type { Needle } from "./needle.ts";
import { leadAtStatement, statementsRunAt } from "./statements-at.ts";

/** Templates run last. */
const MAX_FILES = 20;
/** More lines than this are no lead. */
const MAX_GUESSES = 3;

/** The echoes whose operands give the number, or else a few whose operands the trace lacks. */
export async function leadsOfEchoedNumber(trace: Trace, needle: Needle): Promise<Lead[]> {
  const wanted = Number(needle.text);
  const files = trace.filesRunOfProject.slice(-MAX_FILES);
  const [sure, open]: [Lead[], Lead[]] = [[], []];
  for (const path of Number.isNaN(wanted) ? [] : files) {
    const source = trace.source(path);
    const routines = source ? await routinesIn(source) : [];
    for (const echo of routines.flatMap(({ statements }) => statements.filter(computes))) {
      const place = trace.place(path, echo.line);
      const [run] = await statementsRunAt(trace, place, (each) => each === echo);
      if (!run || unrunStatements(trace, run.body).has(run.statement)) continue;
      const operands = new Operands(trace, rewoundTo(trace, run.body, echo), echo);
      const numbers = partsRead(echo).filter(isArithmetic).map((part) => numberOf(operands, part));
      const lead = leadAtStatement(trace, run.body, echo);
      if (numbers.some((number) => isSameNumber(number, wanted))) sure.push(lead);
      else if (numbers.some(Number.isNaN)) open.push({ ...lead, isGuess: true });
    }
  }
  return sure.length > 0 ? sure.slice(0, MAX_GUESSES) : open.length <= MAX_GUESSES ? open : [];
}

function computes(statement: RoutineStatement): boolean {
  return statement.kind === "echo" && partsRead(statement).some(isArithmetic);
}
