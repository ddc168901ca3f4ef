import * as z from "zod";
import { LOG_LEVELS } from "../host/log.ts";
import { SETTING_NAMES, SETTING_SPECS, type SettingName } from "./settings-table.ts";

function shapeOf(name: SettingName): z.ZodType {
  if (name === "dbgPort") return z.int().min(1).max(65535);
  if (name === "maxTraceMb") return z.int().min(1).max(2000);
  if (name === "logLevel") return z.enum(LOG_LEVELS);
  const { value, isList } = SETTING_SPECS[name];
  return isList ? z.array(z.string()) : value ? z.string() : z.boolean();
}

/** The JSON Schema of xdbg.json, for editors. It describes the plain form of each value. */
export function settingsJsonSchema(): string {
  const properties = SETTING_NAMES
    .filter((name) => SETTING_SPECS[name].only !== "launcher")
    .map((name) => [name, shapeOf(name).describe(SETTING_SPECS[name].help).optional()]);
  const file = z.strictObject({ $schema: z.string().optional(), ...Object.fromEntries(properties) })
    .meta({ title: "xdbg.json", allowComments: true, allowTrailingCommas: true });
  return `${JSON.stringify(z.toJSONSchema(file, { target: "draft-7" }), null, 2)}\n`;
}
