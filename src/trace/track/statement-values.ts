import { callsIn } from "../../php/source/routine-statements.ts";
import type { Value } from "../../php/value.ts";
import type { StatementValues } from "../answers/track.ts";
import type { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import { codeAt } from "./literals.ts";

const MAX_OPERANDS = 6;

/** A statement as its author wrote it, or one `line` of it, with the values of its parts by their code. */
export function statementValues(
  trace: Trace,
  { statement, body }: Operands,
  values: ReadonlyMap<string, Value>,
  line: number,
): StatementValues {
  const place = trace.place(body.file.path, line);
  const isInHtml = statement.code.startsWith("<?=");
  const code = place.compiled || isInHtml || line !== statement.line
    ? codeAt(trace, place)
    : statement.code;
  // What a template's compiler added means nothing to the template's author.
  const operands = [...values].filter(([part]) => !place.compiled || code.includes(part))
    .slice(0, MAX_OPERANDS).map(([code, value]) => ({
      code,
      value,
      callee: callsIn(statement).find((call) => call.code === code)?.writtenName,
      isReplaced: statement.kind === "other" && statement.targets[0]?.code === code,
    }));
  return { line: place.line, code, operands };
}
