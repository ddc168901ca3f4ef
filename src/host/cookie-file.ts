// Any text here may be a secret, so errors give a line's number and nothing of the line.
import { Failure } from "../failure.ts";
import { isHeaderValue } from "./header.ts";

/** One row of a Netscape cookie file, which curl, wget and browser extensions write. */
export interface SavedCookie {
  readonly domain: string;
  readonly includesSubdomains: boolean;
  readonly path: string;
  readonly isSecure: boolean;
  readonly isHttpOnly: boolean;
  /** In seconds since 1970, or 0 for a cookie that lasts for the session. */
  readonly expiresAt: number;
  readonly name: string;
  readonly value: string;
}

const HTTP_ONLY = "#HttpOnly_";

// Editors turn tabs into spaces, and trim the tab before an empty value. wget writes a port after
// the domain, and Python no expiry for a session's cookie.
const ROW =
  /^(\.?)([^\s/]+?)(?::\d{2,5})?\s+(TRUE|FALSE)\s+(\/[^\t]*?)\s+(TRUE|FALSE)\s+(-?\d+)(?:\.\d+)?\s+([^\s;=]+)(?:\s+([^;\t]*))?$/i;
const MAX_ROW_LENGTH = 16_384;

export function parseCookieFile(text: string, fileName: string): SavedCookie[] {
  return text.split(/\r\n?|\n/).flatMap((untrimmed, index): SavedCookie[] => {
    const line = untrimmed.trim();
    const isHttpOnly = line.startsWith(HTTP_ONLY);
    if (line === "" || (line.startsWith("#") && !isHttpOnly)) return [];
    const row = line.slice(isHttpOnly ? HTTP_ONLY.length : 0)
      .replace(/(?<=\t(?:TRUE|FALSE)\t)(?=\t[^\s/])/, "0").replace(/[ \t]{2,}/g, "\t");
    const match = row.length <= MAX_ROW_LENGTH && isHeaderValue(row) && ROW.exec(row);
    if (!match) {
      throw new Failure(
        `Cannot read the cookie file ${fileName}: line ${index + 1} is not a cookie in the ` +
          "Netscape format (domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, " +
          "between tabs). Give a file that -c wrote, or the cookies themselves: -b 'name=value'.",
      );
    }
    const [, dot, domain = "", subdomains, path = "", secure, expiry, name = "", value = ""] =
      match;
    return [{
      domain: domain.toLowerCase(),
      includesSubdomains: dot === "." || subdomains?.toUpperCase() === "TRUE",
      path,
      isSecure: secure?.toUpperCase() === "TRUE",
      isHttpOnly,
      expiresAt: Math.max(0, Number(expiry)),
      name,
      value,
    }];
  });
}

export function formatCookieFile(cookies: readonly SavedCookie[]): string {
  const flag = (isSet: boolean): string => isSet ? "TRUE" : "FALSE";
  const rows = cookies.map((cookie) =>
    [
      (cookie.isHttpOnly ? HTTP_ONLY : "") + (cookie.includesSubdomains ? "." : "") + cookie.domain,
      flag(cookie.includesSubdomains),
      cookie.path,
      flag(cookie.isSecure),
      cookie.expiresAt,
      cookie.name,
      cookie.value,
    ].join("\t")
  );
  return ["# Netscape HTTP Cookie File", ...rows, ""].join("\n");
}
