/** Where the setting that project code asked for got its value: in its file, or at a later call. */

import type { Bytes } from "../../bytes.ts";
import type { Expression } from "../../php/source/expressions.ts";
import { routinesIn } from "../../php/source/routines.ts";
import { entriesIn, leafText, textOf } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import { leadingCall } from "../reader/describe.ts";
import { givenArguments } from "../reader/magic-calls.ts";
import type { Trace } from "../reader/trace.ts";

/** Looking a setting up takes fewer calls than this. */
const MAX_CALLS = 200;

export async function placeOfSetting(trace: Trace, ask: number): Promise<Place | undefined> {
  const range = { from: ask, to: trace.after(ask) };
  if (trace.isProject(ask) || range.to - ask > MAX_CALLS) return undefined;
  for (const { method, setter, folder } of trace.frameworks.settingLookups) {
    const [lookup] = trace.callsNamed(method, range);
    const key = lookup === undefined ? undefined : textOf(trace.argument(lookup, 0));
    if (key === undefined || textOf(givenArguments(trace, ask)[0]) !== key) continue;
    const change = trace.callsNamed(setter, { to: ask }).toArray()
      .findLast((call) => changes(trace, call, key));
    if (change !== undefined) {
      const author = leadingCall(trace, change);
      return author === 0 ? undefined : trace.site(author);
    }
    const [name, ...keys] = key.split(".");
    const path = trace.filesRunOfProject.find((file) => file.endsWith(`/${folder}/${name}.php`));
    const source = path && trace.source(path);
    const [top] = source ? await routinesIn(source) : [];
    const item = itemAt(top?.statements.find(({ kind }) => kind === "return")?.reads[0], keys);
    if (path && item) return trace.place(path, item.line);
  }
  return undefined;
}

/** A call for a file's whole name is the loading of that file, or its merging with a package's defaults. */
function changes(trace: Trace, setter: number, key: Bytes): boolean {
  const given = trace.argument(setter, 0);
  const names = given?.kind === "array"
    ? entriesIn(given).map(({ name }) => name)
    : [textOf(given) ?? ""];
  return names.some((name) =>
    `${key}.`.startsWith(`${name}.`) && (name.includes(".") || given?.kind === "array")
  );
}

function itemAt(
  array: Expression | undefined,
  [name, ...rest]: readonly Bytes[],
): Expression | undefined {
  if (name === undefined || array?.kind !== "array") return name === undefined ? array : undefined;
  // PHP keeps the last of two equal keys.
  const item = array.items.findLast(({ key }) =>
    key?.kind === "literal" && leafText(key.value) === name
  );
  return itemAt(item?.value, rest);
}
