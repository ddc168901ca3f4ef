/** Where project code declares a constant or a property's default, which a trace has no row for. */

import { linesDeclaring } from "../../php/source/declared-values.ts";
import type { Body } from "../flow/body.ts";
import { areRelated, ownerNamed } from "../flow/static-owners.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";
import { codeAt, projectFilesRun } from "./literals.ts";
import type { Needle } from "./needle.ts";

const MAX_FILES_PARSED = 12;
const MAX_SHOWN = 3;

/** `code` reads `name`, which is `NAME` or `$name`. Where the class is not known, each lead is a guess. */
export async function leadsOfDeclaration(
  trace: Trace,
  { frame, file }: Body,
  { name, code }: { readonly name: string; readonly code: string },
  needle: Needle | undefined,
): Promise<(Lead & { kind: "found" })[]> {
  const mentions = (path: string): boolean =>
    trace.source(path)?.lines.some((line) => line.includes(name) && line.includes("=")) === true;
  const paths = [...new Set([file.path, ...projectFilesRun(trace)])].filter(mentions);
  const all = [];
  for (const path of paths.slice(0, MAX_FILES_PARSED)) {
    const source = trace.source(path);
    for (const { line, owner } of source ? await linesDeclaring(source, name) : []) {
      const place = trace.place(path, line);
      all.push({ owner, place, code: codeAt(trace, place) });
    }
  }
  const isOfThis = code.startsWith("$this");
  const named = isOfThis || code.includes("::")
    ? ownerNamed(trace, frame, isOfThis ? "$this" : code)
    : "";
  // An heir's declaration counts only where the class is chosen as the code runs.
  const isLateBound = isOfThis || /^(static|parent)::/.test(code);
  const related = all.filter(({ owner }) => named !== undefined && areRelated(trace, named, owner));
  const own = isLateBound ? [] : related.filter(({ owner }) => owner === named);
  const possible = [own, related, all].find(({ length }) => length > 0) ?? [];
  const holders = possible.filter(({ code }) => needle?.isIn(code));
  const shown = holders.length > 0 ? holders : possible;
  return shown.slice(0, MAX_SHOWN).map(({ place, code }) => ({
    kind: "found",
    isGuess: shown.length > 1,
    step: { place, call: 0, event: { kind: "literal", code } },
  }));
}
