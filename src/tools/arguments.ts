import * as z from "zod";
import { Failure } from "../failure.ts";
import { parseJson } from "../json.ts";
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
      for (
        const key of ["minimum", "maximum", "maxItems", "maxLength", "pattern", "propertyNames"]
      ) {
        delete jsonSchema[key];
      }
      // The Inspector warns of the empty schema with which zod allows any value.
      if (isEmpty(jsonSchema.additionalProperties || true)) jsonSchema.additionalProperties = true;
    },
  });
  return { ...schema, properties: mapValues(schema.properties ?? {}, withSingleType) };
}

/** zod writes a union as a list of types, on which Gemini and the Inspector warn. */
function withSingleType(property: JsonSchema | boolean): JsonSchema | boolean {
  if (typeof property === "boolean") return property;
  const { type, ...rest } = property;
  return Array.isArray(type) ? { anyOf: type.map((one) => ({ type: one })), ...rest } : property;
}

function mapValues<T>(table: Record<string, T>, change: (value: T) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value)]));
}

/** Gemini CLI adds this to every tool for its own scheduling, and forwards it. */
const CLIENT_ARGUMENTS = ["wait_for_previous"];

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
    if (CLIENT_ARGUMENTS.includes(name)) continue;
    if (Object.hasOwn(forbidden, name)) {
      if (value === null || isEmpty(value)) continue;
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
    if (value === null) continue;
    const property = schema.properties?.[name];
    const meant = withoutBlanks(coerce(value, property), property);
    const field = tool.shape[name];
    const takes = (candidate: unknown): boolean => !field || z.safeParse(field, candidate).success;
    // Models fill in optional arguments with empty values. A body may well be `{}` or `0`.
    if (!isEmpty(value) || !takes(undefined) || name === "body") args[name] = meant;
    else if (takes(value)) args[name] = value;
    // `[]` clears an option of rerun, also one that is a text.
    else if (Array.isArray(value) && takes("")) args[name] = "";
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

function isEmpty(value: unknown): boolean {
  if (typeof value === "string") return value.trim() === "";
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

/** A list without its blank members, and a table, such as headers, without its null ones. */
function withoutBlanks(value: unknown, property: Property): unknown {
  if (typeof value !== "object" || value === null) return value;
  const types = typesOf(property);
  if (Array.isArray(value)) {
    return types.includes("array") ? value.filter((one) => one !== null && one !== "") : value;
  }
  if (!types.includes("object")) return value;
  return Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null));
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
  return /^\s*[[{]/.test(value) && parseJson(value) || [value];
}
