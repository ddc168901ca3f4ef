import type { Node } from "jsonc-parser";
import { Failure, messageOf } from "../failure.ts";
import { decodeSavedText } from "../host/saved-text.ts";
import { nearest } from "../suggest.ts";
import { lineAt, parseObject } from "./settings-jsonc.ts";
import {
  checkValues,
  isSettingName,
  type Layer,
  SETTING_NAMES,
  SETTING_SPECS,
} from "./settings-table.ts";

/** Everything that xdbg.json says, whether or not it may say it. */
export async function readSettingsFile(path: string): Promise<Layer> {
  const text = decodeSavedText(
    await Deno.readFile(path).catch((error) => {
      throw new Failure(`Cannot read ${path}: ${messageOf(error)}. Mend or remove it.`);
    }),
    path,
  );
  const failure = (line: number, problem: string): Failure =>
    new Failure(`Cannot read ${path}: line ${line}: ${problem}. Correct the file and try again.`);
  const parsed = parseObject(text);
  if ("problem" in parsed) throw failure(parsed.line, parsed.problem);

  const layer: Layer = {};
  const seen = new Set<string>();
  for (const property of parsed.object?.children ?? []) {
    const [key, value] = property.children ?? [];
    const name = String(key?.value);
    const line = lineAt(text, property.offset);
    if (name === "$schema" || !value) continue;
    if (!isSettingName(name)) throw failure(line, unknownKey(name));
    if (seen.has(name)) throw failure(line, `"${name}" is there twice`);
    seen.add(name);
    const { isList } = SETTING_SPECS[name];
    const items = isList && value.type === "array" ? value.children ?? [] : [value];
    const values = items.filter((item) => item.type !== "null").flatMap((item) => {
      const checked = isScalar(item)
        ? checkValues(name, [String(item.value)])
        : { problem: `must be ${isList ? "a list of texts" : "a single value"}` };
      if ("values" in checked) return checked.values;
      throw failure(lineAt(text, item.offset), `"${name}" ${checked.problem}`);
    });
    if (values.length > 0) layer[name] = { values, source: `xdbg.json line ${line}` };
  }
  return layer;
}

function isScalar(node: Node): boolean {
  return node.type !== "object" && node.type !== "array";
}

function unknownKey(name: string): string {
  const valid = SETTING_NAMES.filter((known) => SETTING_SPECS[known].only !== "launcher");
  const meant = nearest(name.replace(/^XDBG_|[-_]/g, ""), valid);
  const hint = meant ? `did you mean "${meant}"?` : `the keys are ${valid.join(", ")}`;
  return `unknown key ${JSON.stringify(name)} (${hint})`;
}
