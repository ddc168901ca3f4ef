/** Xdebug writes `self::$name` for a static property of any class, so the source must tell whose it is. */

import { shortName } from "../../php/source/declarations.ts";
import { rootVariable } from "../../php/source/expressions.ts";
import type { RoutineSummary } from "../../php/source/routines.ts";
import type { Assignment, Trace } from "../reader/trace.ts";
import { routineOf, spans } from "./body.ts";

/** The class, without its namespace, that `code` such as `Vat::$rate` names within the call `frame`. */
export function ownerNamed(trace: Trace, frame: number, code: string): string | undefined {
  const [named = ""] = code.split("::");
  const isOwn = ["self", "static", "parent", "$this"].includes(named);
  const [owner = "", method] = isOwn ? trace.callee(frame).name.split("::") : [named, ""];
  return method === undefined || owner.startsWith("$") ? undefined : shortClass(owner);
}

/** Whether `write` was to the property of `owner`. `undefined` where the source does not tell. */
export function isWriteOf(
  trace: Trace,
  owner: string,
  write: Assignment,
  routine: RoutineSummary | undefined,
): boolean | undefined {
  const verdicts = new Set(
    routine?.statements.filter((statement) => spans(statement, write.line))
      .flatMap(({ targets }) => targets)
      .filter((target) => write.target.startsWith(rootVariable(target) ?? " "))
      .map(({ code }) => ownerNamed(trace, write.frame, code))
      .map((other) => other === undefined ? undefined : areRelated(trace, owner, other)),
  );
  return verdicts.size === 1 ? [...verdicts][0] : undefined;
}

/** Those of `writes` that may have been to the property of `owner`. */
export async function writesOfOwner(
  trace: Trace,
  writes: readonly Assignment[],
  owner: string,
): Promise<Assignment[]> {
  const kept: Assignment[] = [];
  for (const write of writes) {
    if (isWriteOf(trace, owner, write, await routineOf(trace, write.frame)) !== false) {
      kept.push(write);
    }
  }
  return kept;
}

/** An heir shares its parent's static property. */
export function areRelated(trace: Trace, a: string, b: string): boolean {
  if (a === b) return true;
  const parents = trace.files.flatMap(({ parents }) => [...parents]);
  const lineOf = (heir: string): Set<string> => {
    const line = new Set([heir]);
    for (const member of line) {
      for (const [name, parent] of parents) {
        if (shortClass(name) === member) line.add(shortClass(parent));
      }
    }
    return line;
  };
  return lineOf(a).has(b) || lineOf(b).has(a);
}

function shortClass(name: string): string {
  return shortName(name).toLowerCase();
}
