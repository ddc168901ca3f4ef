/** What a template's compiler adds for its own ends, which the template's author never wrote. */

import type { Expression } from "../../php/source/expressions.ts";
import type { Operands } from "../flow/operands.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead, Sought } from "./leads.ts";
import { entriesIn, entryNamed } from "../../php/value.ts";

/** Twig keeps a template's variables in `$context`, and saves and restores it around each loop. */
const BOOKKEEPING = /^\$(context|_parent|context\[['"]_parent['"]\]|__data|__path)$/;

/** `parts` are the expressions of the statement that gave the value. */
export function isEngineStatement(
  trace: Trace,
  { body, statement }: Operands,
  parts: readonly Expression[],
): boolean {
  const { path } = body.file;
  if (trace.templateOf(path) === undefined) return false;
  const hasNoTemplateLine = trace.place(path, statement.line).path === path;
  return hasNoTemplateLine ||
    [...statement.targets, ...parts].some(({ code }) => BOOKKEEPING.test(code));
}

/** A Twig variable that still has the value that the template was given leads straight there. */
export function leadOfContext(
  trace: Trace,
  operands: Operands,
  part: Expression,
  sought: Sought,
): Lead | undefined {
  const { frame, file } = operands.body;
  const path = operands.pathOf(part);
  if (path?.root !== "$context" || trace.templateOf(file.path) === undefined) return undefined;
  const key = path.keys[0] ?? sought.key;
  const position = operands.parameterPosition(path.root);
  const given = key === undefined
    ? undefined
    : entryNamed(entriesIn(trace.argument(frame, position)), key);
  return sought.needle?.find(given?.value)
    ? { ...sought, kind: "argument", call: frame, position }
    : undefined;
}
