import { basename } from "node:path";
import { Failure } from "../failure.ts";
import type { HttpRequest } from "./http-request.ts";

export interface Upload {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly path: string;
  /** These two follow from the path unless they are given. */
  readonly fileName?: string;
  readonly type?: string;
}

export type FormField = readonly [name: string, value: string | Upload];

export interface EncodedForm {
  readonly body: Uint8Array;
  readonly contentType: string;
}

export const URL_ENCODED = "application/x-www-form-urlencoded";

/** Names nested values as PHP reads them: `user[name]`, `tags[0]`. Null is left out, as PHP does. */
export function flattenForm(form: object, parent?: string): [name: string, value: string][] {
  return Object.entries(form).flatMap(([key, value]: [string, unknown]): [string, string][] => {
    const name = parent === undefined ? key : parent.endsWith("[]") ? parent : `${parent}[${key}]`;
    if (value === null || value === undefined) return [];
    if (typeof value === "object") return flattenForm(value, name);
    return [[name, String(typeof value === "boolean" ? Number(value) : value)]];
  });
}

/** Encodes fields as a browser would. An upload makes the body multipart. */
export async function encodeForm(
  fields: readonly FormField[],
  { isMultipart = false }: { isMultipart?: boolean } = {},
): Promise<EncodedForm> {
  const texts = fields.flatMap(([name, value]) => typeof value === "string" ? [[name, value]] : []);
  if (!isMultipart && texts.length === fields.length) {
    const body = new TextEncoder().encode(new URLSearchParams(texts).toString());
    return { body, contentType: URL_ENCODED };
  }
  const { default: mime } = await import("mime");
  const data = new FormData();
  for (const [name, value] of fields) {
    if (typeof value === "string") data.append(name, value);
    else {
      const { bytes, path, fileName = basename(path), type = mime.getType(fileName) ?? "" } = value;
      data.append(name, new File([bytes], fileName, { type }));
    }
  }
  const encoded = new Response(data);
  return { contentType: encoded.headers.get("content-type") ?? "", body: await encoded.bytes() };
}

/** Puts a form into a request: into its query for GET and HEAD, as a browser does, else its body. */
export function withForm(request: HttpRequest, { body, contentType }: EncodedForm): HttpRequest {
  if (!/^(GET|HEAD)$/.test(request.method)) {
    // A given type could not name the boundary between the parts.
    const headers = request.headers.filter(([name]) => !/^content-type$/i.test(name));
    return { ...request, body, headers: [...headers, ["Content-Type", contentType]] };
  }
  if (contentType !== URL_ENCODED) {
    throw new Failure(
      `Cannot upload a file with ${request.method}. Leave the method out, for POST.`,
    );
  }
  const [url = ""] = request.url.split("#");
  return {
    ...request,
    url: url + (url.includes("?") ? "&" : "?") + new TextDecoder().decode(body),
  };
}
