import { Buffer } from "node:buffer";
import { dirname, resolve } from "node:path";
import type { RequestSpec } from "../debugger/api.ts";
import { Failure, messageOf } from "../failure.ts";
import { formatCookieFile, parseCookieFile, type SavedCookie } from "../host/cookie-file.ts";
import type { CookieJar } from "../host/cookie-jar.ts";
import { statOf } from "../host/files.ts";
import { parseHeaderFile, parseHeaderLines } from "../host/header-file.ts";
import type { Header } from "../host/header.ts";
import { encodeForm, URL_ENCODED, withForm } from "../host/http-form.ts";
import { headerOf, publicUrl } from "../host/http-redirect.ts";
import { decodeSavedText } from "../host/saved-text.ts";
import { request, requestTrigger, withJarAndRedirects } from "../tools/request.ts";
import { start } from "../tools/start.ts";
import { defineTool, type Tool } from "../tools/tool.ts";
import { dataOf, fieldsOf, readFlagFile } from "./curl-body.ts";
import { type Arguments, UsageFailure } from "./flags.ts";

export interface CurlRequest {
  /** Stands in for `request`, and takes its launch options. */
  readonly tool: Tool;
  /** Writes the file of `-c`, if the request was made. */
  saveCookies(): Promise<void>;
}

/** Reads curl's flags and the files that they name. Nothing is sent yet. */
export async function prepareCurl(args: Arguments, url: string): Promise<CurlRequest> {
  const { cookie = [], location, "cookie-jar": [savePath] = [] } = args.flags;
  const { headers, secret } = await headersOf(args);
  const spec = await requestOf(args, url, headers);
  const cookieFiles = cookie.filter((value) => value && !value.includes("="));
  const saved = await Promise.all(cookieFiles.map((path) => readCookies(path, savePath)));
  if (savePath !== undefined) checkSavePath(savePath);
  let jar: CookieJar | undefined;
  const tool = defineTool({
    ...request,
    async run(options, context) {
      context.secrets.learn(secret);
      const wanted = { jar: savePath ?? cookieFiles[0], followRedirects: location && true };
      const trigger = await withJarAndRedirects(spec, wanted, context);
      await trigger.jar?.cookies.load(saved.flat());
      jar = trigger.jar?.cookies;
      const target = URL.canParse(spec.request.url) && publicUrl(spec.request);
      if (target && saved.flat().length > 0 && jar?.cookiesFor(target).length === 0) {
        console.error(`xdbg: ${whyNoneIsSent(saved.flat(), target)}`);
      }
      return await start(() => trigger, options, context);
    },
  });
  return {
    tool,
    async saveCookies(): Promise<void> {
      if (!jar || savePath === undefined) return;
      const text = formatCookieFile(await jar.saved());
      await Deno.writeTextFile(savePath, text, { mode: 0o600 }).catch((error) => {
        throw new Failure(`Cannot write the cookies to ${savePath}: ${messageOf(error)}.`);
      });
    },
  };
}

async function headersOf({ flags }: Arguments): Promise<{ headers: Header[]; secret: Header[] }> {
  const { header = [], cookie = [], user: [user] = [], json } = flags;
  const secret: Header[] = [];
  for (const path of header.filter((value) => value.startsWith("@"))) {
    secret.push(...parseHeaderFile(await readFlagFile("-H", path.slice(1))));
  }
  // For curl, `Name:` leaves a header out, and `Name;` sends it with no value.
  const inline = header.filter((value) => !/^@|^[^:]+:\s*$/.test(value))
    .map((line) => line.replace(/^([^:;\s]+);$/, "$1:"));
  const headers = [...secret, ...parseHeaderLines(inline)];
  if (user?.includes(":") === false) throw new UsageFailure("-u takes NAME:PASSWORD.");
  const implied = {
    "Authorization": user && `Basic ${Buffer.from(user).toString("base64")}`,
    "User-Agent": flags["user-agent"]?.[0],
    "Referer": flags.referer?.[0],
    "Content-Type": json && "application/json",
    "Accept": json && "application/json",
  };
  for (const [name, value] of Object.entries(implied)) {
    if (value && headerOf(headers, name.toLowerCase()) === undefined) headers.push([name, value]);
  }
  for (const pairs of cookie) if (pairs.includes("=")) headers.push(["Cookie", pairs]);
  return { headers, secret };
}

async function requestOf(args: Arguments, given: string, headers: Header[]): Promise<RequestSpec> {
  const { flags } = args;
  const [data, fields] = [await dataOf(args), await fieldsOf(args)];
  if (fields.length > 0 && (data || flags.get || flags.head)) {
    throw new UsageFailure("-F makes the body, so it cannot go with -d, --json, -G or -I.");
  }
  const hasBody = (data !== undefined && !flags.get) || fields.length > 0;
  // Browsers put a backslash before each bracket, which curl would take for a range of URLs.
  const url = flags.globoff ? given : given.replace(/\\([[\]{}])/g, "$1");
  const base = {
    url: url.includes("://") ? url : `http://${url}`,
    method: flags.request?.[0] ?? (flags.head ? "HEAD" : hasBody ? "POST" : "GET"),
    insecure: flags.insecure && true,
  };
  const spec = requestTrigger(base, headers, flags.get ? undefined : data);
  const { request } = spec;
  if (fields.length > 0) {
    return { ...spec, request: withForm(request, await encodeForm(fields, { isMultipart: true })) };
  }
  if (!data || (hasBody && headerOf(request.headers, "content-type") !== undefined)) return spec;
  const asForm = withForm({ ...request, method: hasBody ? "POST" : "GET" }, {
    body: data,
    contentType: URL_ENCODED,
  });
  return { ...spec, request: { ...asForm, method: request.method } };
}

/** `-b FILE -c FILE` is written the same way for the first request, when there is no file yet. */
async function readCookies(path: string, savePath: string | undefined): Promise<SavedCookie[]> {
  if (savePath !== undefined && resolve(path) === resolve(savePath) && !statOf(path)) return [];
  return parseCookieFile(
    decodeSavedText(await readFlagFile("-b", path), `the cookie file ${path}`),
    path,
  );
}

/** The page would otherwise look as if the login had failed. */
function whyNoneIsSent(cookies: readonly SavedCookie[], { hostname }: URL): string {
  const own = cookies.filter(({ domain }) => `.${hostname}`.endsWith(`.${domain}`));
  const cause = own.length === 0
    ? `none is for ${hostname}`
    : own.every(({ expiresAt }) => expiresAt > 0 && expiresAt * 1000 <= Date.now())
    ? "they have expired"
    : "they are for another path or subdomain, or only for https";
  return `No cookie from the file goes with this request: ${cause}.`;
}

/** A login whose cookies cannot be saved is better not made. */
function checkSavePath(path: string): void {
  if (path !== "-" && statOf(dirname(resolve(path)))?.isDirectory && !statOf(path)?.isDirectory) {
    return;
  }
  throw new UsageFailure(
    `Cannot write cookies to ${path}: give -c a file in a folder that exists.`,
  );
}
