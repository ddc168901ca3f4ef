import type { Subcommand } from "./flags.ts";

export const schemaCommand: Subcommand = {
  name: "schema",
  usage: "> xdbg.schema.json",
  summary: "Print the JSON Schema of xdbg.json, for editors",
  flags: {},
  async run(): Promise<number> {
    const { settingsJsonSchema } = await import("../project/settings-schema.ts");
    console.log(settingsJsonSchema().trimEnd());
    return 0;
  },
};
