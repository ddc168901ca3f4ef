import * as z from "zod";
import type { RequestSpec } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { CookieJar } from "../host/cookie-jar.ts";
import { readGivenFile } from "../host/given-file.ts";
import { parseHeaderFile, parseHeaderLines } from "../host/header-file.ts";
import type { Header } from "../host/header.ts";
import { encodeForm, flattenForm, type FormField, withForm } from "../host/http-form.ts";
import { describedLaunchOptions, launchOptions, text } from "./fields.ts";
import { start } from "./start.ts";
import { defineTool, type ToolContext } from "./tool.ts";

const REQUEST_TIMEOUT_MS = 15_000;
const HOST_PATH = "Give a host path, absolute or relative to the project.";

const requestFields = {
  url: text,
  method: z.string().optional(),
  insecure: z.boolean().optional(),
  jar: z.string().optional(),
  followRedirects: z.boolean().optional(),
};

export function requestTrigger(
  { url, method, insecure = false }: { url: string; method?: string; insecure?: boolean },
  headers: readonly Header[] = [],
  body?: Uint8Array,
): RequestSpec {
  const type = body && !headers.some(([name]) => /^content-type$/i.test(name)) && impliedType(body);
  const all: Header[] = type ? [...headers, ["Content-Type", type]] : [...headers];
  return {
    kind: "request",
    request: { url, method: method?.toUpperCase() || "GET", headers: all, body, insecure },
  };
}

/** Without a type PHP leaves `$_POST` empty, and frameworks ignore JSON. */
function impliedType(body: Uint8Array): string | undefined {
  const start = new TextDecoder().decode(body.subarray(0, 100));
  if (/^\s*[[{]/.test(start)) return "application/json";
  return /^[\w%.[\]-]+=/.test(start) ? "application/x-www-form-urlencoded" : undefined;
}

export async function withJarAndRedirects(
  spec: RequestSpec,
  { jar: name, followRedirects }: { jar?: string; followRedirects?: boolean },
  { jars }: ToolContext,
): Promise<RequestSpec> {
  if (!name && !followRedirects) return spec;
  // A login sets its cookie and then redirects, so redirects need a jar even when none is named.
  const jar = name
    ? { name, cookies: await jars.open(name) }
    : { cookies: await CookieJar.create() };
  return { ...spec, jar, followsRedirects: followRedirects };
}

async function readFormField([name, value]: [string, string], root: string): Promise<FormField> {
  if (!/^@[^@]/.test(value)) return [name, value.replace(/^@@/, "@")];
  const path = value.slice(1);
  const nextStep = `${HOST_PATH} For text that starts with @, write @@.`;
  const bytes = await readGivenFile(path, { role: "the upload", from: root, nextStep });
  return [name, { path, bytes }];
}

export const request = defineTool({
  name: "request",
  description:
    "Send an HTTP request to the PHP app under the debugger. Returns the first stop (source, variables, " +
    "stack) or the response. A 5xx brings a post-mortem unasked: the exception and the variables at the throw.",
  effect: "triggers",
  defaultTimeoutMs: REQUEST_TIMEOUT_MS,
  shape: {
    ...requestFields,
    jar: requestFields.jar.describe(
      "Any name: keeps cookies between requests, for logins. Sends X-XSRF-TOKEN itself",
    ),
    headers: z.union([z.record(z.string(), z.coerce.string()), z.array(z.string())]).optional()
      .describe('Object, or ["Name: value"]'),
    body: z.string().optional(),
    form: z.record(z.string(), z.unknown()).optional().describe(
      'Fields to POST; "@path" uploads a host file',
    ),
    ...describedLaunchOptions,
  },
  run(args, context) {
    const { headers = [], body, form = {} } = args;
    const given = Array.isArray(headers) ? parseHeaderLines(headers) : Object.entries(headers);
    const fields = flattenForm(form);
    if (fields.length > 0 && body) {
      throw new Failure("Cannot send both form and body: a form is the body. Give one of them.");
    }
    const trigger = async (): Promise<RequestSpec> => {
      if (fields.length === 0) {
        const bytes = body === undefined ? undefined : new TextEncoder().encode(body);
        return requestTrigger(args, given, bytes);
      }
      const read = await Promise.all(
        fields.map((field) => readFormField(field, context.settings.root)),
      );
      const bare = requestTrigger({ ...args, method: args.method || "POST" }, given);
      return { ...bare, request: withForm(bare.request, await encodeForm(read)) };
    };
    return start(async () => withJarAndRedirects(await trigger(), args, context), args, context);
  },
});

const requestFromFiles = defineTool({
  name: "request_from_files",
  description:
    "As request, with headers (Name: Value lines or JSON) and body from host files. Header secrets are masked in all results.",
  effect: "triggers",
  defaultTimeoutMs: REQUEST_TIMEOUT_MS,
  shape: {
    ...requestFields,
    headers_file: z.string().optional(),
    body_file: z.string().optional(),
    ...launchOptions,
  },
  run(args, context) {
    const { settings: { root }, secrets } = context;
    const read = (role: string, path: string): Promise<Uint8Array> =>
      readGivenFile(path, { role, from: root, nextStep: HOST_PATH });
    const trigger = async (): Promise<RequestSpec> => {
      const { headers_file: headersFile, body_file: bodyFile } = args;
      const headers = headersFile ? parseHeaderFile(await read("headers_file", headersFile)) : [];
      secrets.learn(headers);
      const body = bodyFile ? await read("body_file", bodyFile) : undefined;
      return await withJarAndRedirects(requestTrigger(args, headers, body), args, context);
    };
    return start(trigger, args, context);
  },
});

export const REQUEST_TOOLS = [request, requestFromFiles];
