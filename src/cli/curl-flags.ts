import type { Flag } from "./flags.ts";

const many = (value: string, help: string, short?: string): Flag => ({
  value,
  help,
  short,
  repeatable: true,
});

/** These change nothing here, and are taken so that a command line that was written for curl runs. */
const WITHOUT_EFFECT: Record<string, Flag> = {
  silent: { short: "s", help: "Accepted, as curl's" },
  "show-error": { short: "S", help: "Accepted, as curl's" },
  "http1.1": { help: "Accepted, as curl's" },
  compressed: { help: "Accepted, as curl's: a compressed response is always unpacked" },
};

/** The flags of curl that browsers, Postman and API manuals write. */
export const CURL_FLAGS: Record<string, Flag> = {
  request: { short: "X", value: "METHOD", help: "The method (GET, or POST with a body)" },
  url: { value: "URL", help: "The URL, as a flag" },
  header: many(
    "'NAME: VALUE'",
    "A header, or @FILE for a file of them, whose values are masked",
    "H",
  ),
  data: many("BODY", "The body, or @FILE. Several are joined with &", "d"),
  "data-binary": many("BODY", "As -d"),
  "data-raw": many("BODY", "As -d, but @ is text"),
  "data-urlencode": many("NAME=TEXT", "As -d, with TEXT encoded; or NAME@FILE"),
  json: many("JSON", "A JSON body, or @FILE, with its Content-Type and Accept"),
  form: many("NAME=TEXT", "A multipart field; NAME=@FILE uploads a file", "F"),
  "form-string": many("NAME=TEXT", "As -F, but @ and < are text"),
  get: { short: "G", help: "Put the data into the query" },
  head: { short: "I", help: "Send HEAD, and print the headers" },
  cookie: many("COOKIES", "'name=value; …', or a cookie file to read", "b"),
  "cookie-jar": { short: "c", value: "FILE", help: "Write the cookies to this file afterwards" },
  location: { short: "L", help: "Follow redirects, and debug each hop" },
  user: { short: "u", value: "NAME:PASSWORD", help: "Basic authentication" },
  "user-agent": { short: "A", value: "TEXT", help: "The User-Agent header" },
  referer: { short: "e", value: "URL", help: "The Referer header" },
  globoff: { short: "g", help: "Keep a backslash before a bracket in the URL" },
  insecure: { short: "k", help: "Skip the check of the TLS certificate" },
  include: { short: "i", help: "Print all of the response's headers" },
  ...WITHOUT_EFFECT,
};
