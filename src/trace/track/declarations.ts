/** Where project code declares a constant or a property's default, which a trace has no row for. */

import { type Bytes, toText } from "../../bytes.ts";
import { linesDeclaring, typesOfProperty } from "../../php/source/declared-values.ts";
import type { Value } from "../../php/value.ts";
import type { Body } from "../flow/body.ts";
import { coerced } from "../flow/coercion.ts";
import { areRelated, ownerNamed } from "../flow/static-owners.ts";
import type { Trace } from "../reader/trace.ts";
import type { Lead } from "./leads.ts";
import { codeAt, projectFilesRun } from "./literals.ts";
import type { Needle } from "./needle.ts";

const MAX_FILES_PARSED = 12;
const MAX_SHOWN = 3;
const SCALAR_TYPES = ["int", "float", "bool", "string"];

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
  // Which of several classes' names a library was given shows in its query.
  if (!needle && shown.length > 1 && shown.some(({ code }) => code.includes("::class"))) return [];
  return shown.slice(0, MAX_SHOWN).map(({ place, code }) => ({
    kind: "found",
    isGuess: shown.length > 1,
    step: { place, call: 0, event: { kind: "literal", code } },
  }));
}

/** The declarations of a static property, if more than one class in a family has one. */
export async function leadsOfRedeclarations(
  trace: Trace,
  body: Body,
  shared: Bytes,
  code: string,
): Promise<Lead[]> {
  const name = toText(shared).replace(/.*::/, "");
  const leads = await leadsOfDeclaration(trace, body, { name, code }, undefined);
  return leads.length > 1 ? leads : [];
}

/** A trace records what was assigned, before PHP fits it to the type of a property of that name. */
export async function mayBeCoerced(trace: Trace, property: Bytes, value: Value): Promise<boolean> {
  const name = toText(property);
  const changing = SCALAR_TYPES.filter((type) =>
    JSON.stringify(coerced(value, type)) !== JSON.stringify(value)
  );
  // Most files declare no such thing, and need no parsing.
  const mayDeclare = (line: string): boolean =>
    changing.some((type) => line.includes(`${type} $${name}`));
  const sources = projectFilesRun(trace).flatMap((path) => trace.source(path) ?? [])
    .filter(({ lines }) => changing.length > 0 && lines.some(mayDeclare));
  for (const source of sources.slice(0, MAX_FILES_PARSED)) {
    if ((await typesOfProperty(source, name)).some((type) => changing.includes(type))) return true;
  }
  return false;
}
