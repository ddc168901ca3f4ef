import { settingsJsonSchema } from "../src/project/settings-schema.ts";
import { type JsonSchema, schemaOf } from "../src/tools/arguments.ts";
import { TOOL_GROUPS } from "../src/tools/catalog.ts";
import { DEFAULT_TIMEOUT_MS } from "../src/tools/fields.ts";
import type { Tool, ToolEffect } from "../src/tools/tool.ts";

const ABSENT_UNDER: Record<ToolEffect, string> = {
  looks: "",
  steers: "",
  triggers: " Not under `--read-only`.",
  evaluates: " Not under `--no-eval` or `--read-only`.",
};

function typeOf(schema: JsonSchema | boolean): string {
  if (typeof schema === "boolean") return "";
  return schema.enum?.map((value) => `\`${value}\``).join(", ") ??
    schema.anyOf?.map(typeOf).join(" or ") ?? [schema.type].flat().join(" or ");
}

function describeTool(tool: Tool): string {
  const { properties = {}, required = [] } = schemaOf(tool);
  const rows = Object.entries(properties).map(([name, schema]) => {
    const note = name === "timeoutMs"
      ? `Default ${tool.defaultTimeoutMs ?? DEFAULT_TIMEOUT_MS}`
      : typeof schema === "object"
      ? schema.description
      : "";
    return `| \`${name}\`${required.includes(name) ? " (required)" : ""} | ${typeOf(schema)} | ${
      note?.replaceAll("$", "\\$") ?? ""
    } |`;
  });
  const table = rows.length > 0
    ? `\n\n| Argument | Type | Notes |\n| --- | --- | --- |\n${rows.join("\n")}`
    : "";
  const condition = tool.unavailable ? " Listed only when its command is given or implied." : "";
  return `### \`${tool.name}\`\n\n${tool.description}${
    ABSENT_UNDER[tool.effect]
  }${condition}${table}`;
}

export function toolReference(): string {
  const groups = Object.entries(TOOL_GROUPS).map(([title, tools]) =>
    `## ${title}\n\n${tools.map(describeTool).join("\n\n")}`
  );
  return "# Tools\n\nGenerated from the tool definitions by `deno task generate`. These are the words that an agent reads;\n" +
    `[Debugging](debugging.md) explains the results.\n\n${groups.join("\n\n")}\n`;
}

if (import.meta.main) {
  await Deno.writeTextFile(new URL("../docs/tools.md", import.meta.url), toolReference());
  await Deno.writeTextFile(
    new URL("../docs/xdbg.schema.json", import.meta.url),
    settingsJsonSchema(),
  );
}
