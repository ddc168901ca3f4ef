import * as z from "zod";
import { Failure } from "../failure.ts";
import { nearest } from "../suggest.ts";
import type { Tool } from "./tool.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Bounds and patterns are left out: they cost tokens in every conversation, and errors name them. */
export function schemaOf(tool: Tool, without: readonly string[] = []): JsonSchema {
  const shape = Object.fromEntries(
    Object.entries(tool.shape).filter(([name]) => !without.includes(name)),
  );
  const { $schema: _, ...schema } = z.toJSONSchema(z.object(shape), {
    io: "input",
    override: ({ jsonSchema }) => {
      for (const key of ["minimum", "maximum", "maxItems", "pattern", "propertyNames"]) {
        delete jsonSchema[key];
      }
    },
  });
  return schema;
}

const compiled = new WeakMap<Tool, { parser: z.ZodObject; schema: JsonSchema }>();

/** Forgives what models get slightly wrong, and names the valid arguments for the rest. */
export function parseArguments(
  tool: Tool,
  given: Record<string, unknown>,
  forbidden: Record<string, string>,
): Record<string, unknown> {
  const { parser, schema } = compiled.get(tool) ??
    { parser: z.object(tool.shape), schema: schemaOf(tool) };
  compiled.set(tool, { parser, schema });
  const valid = Object.keys(tool.shape).filter((name) => !Object.hasOwn(forbidden, name));
  const args: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(given)) {
    if (Object.hasOwn(forbidden, name)) {
      if (value === null || value === false) continue;
      throw new Failure(`Cannot use ${name}: ${forbidden[name]}.`);
    }
    if (!valid.includes(name)) {
      const meant = nearest(name, valid);
      const list = valid.length > 0
        ? `Its arguments are ${valid.join(", ")}.`
        : "It takes no arguments.";
      throw new Failure(
        `${tool.name} has no argument "${name.slice(0, 80)}"${
          meant ? `; did you mean ${meant}?` : "."
        } ${list}`,
      );
    }
    if (value !== null) args[name] = coerce(value, schema.properties?.[name]);
  }
  const parsed = parser.safeParse(args);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 5).map(({ path, message, code }) => {
    const name = String(path[0]);
    if (args[name] === undefined) return `${name} is missing`;
    const expected = typesOf(schema.properties?.[name]).join(" or ");
    return `${name}: ${
      code === "invalid_union" ? `expected ${expected}` : message.replace(/^[^:]*: /, "")
    }`;
  });
  throw new Failure(
    `Cannot call ${tool.name}: ${problems.join("; ")}. Correct that and call again.`,
  );
}

type Property = JsonSchema | boolean | undefined;

function typesOf(property: Property): string[] {
  if (typeof property !== "object") return [];
  return property.anyOf?.flatMap(typesOf) ?? [property.type ?? []].flat();
}

function coerce(value: unknown, property: Property): unknown {
  const types = typesOf(property);
  if (typeof value !== "string") {
    const fits = types.includes(Array.isArray(value) ? "array" : typeof value);
    return !fits && types.includes("string") && !types.includes("boolean")
      ? JSON.stringify(value)
      : value;
  }
  if (types.includes("integer") && /^\s*-?\d+\s*$/.test(value)) return Number(value);
  if (types.includes("boolean") && /^(true|false)$/.test(value)) return value === "true";
  if (!types.includes("array")) return value;
  try {
    return /^\s*[[{]/.test(value) ? JSON.parse(value) : [value];
  } catch {
    return [value];
  }
}
