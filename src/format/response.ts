import { seeStream } from "../audience.ts";
import type { RequestResult, RunOutput, StreamExcerpt, TriggerResult } from "../debugger/api.ts";
import { formatBody, isSummarised } from "./body/body.ts";
import { formatExcerpt } from "./excerpt.ts";
import { formatChain } from "./request-chain.ts";
import { clip, firstRows, lines } from "./text.ts";

const TELLING_HEADERS =
  /^(content-type|location|www-authenticate|allow|retry-after|content-disposition)$/i;

const EMPTY: StreamExcerpt = { total: 0, text: "" };

/** `HTTP 200 OK` or `exit code 0`. */
export function formatStatus(result: TriggerResult): string {
  if (result.kind === "request") {
    const { head } = result;
    if (!head) return "no response";
    // Symfony's response words a code that it lacks, such as Laravel's 419, as if it were in doubt.
    const words = head.statusText === "unknown status" ? "" : clip(head.statusText, 60);
    // Drupal's words begin with the code again.
    return `HTTP ${head.status} ${words.replace(`${head.status} `, "")}`.trim();
  }
  const { exit } = result;
  return !exit
    ? "still running"
    : exit.signal
    ? `ended by ${exit.signal}`
    : `exit code ${exit.code}`;
}

/** The headers that matter and the body, or stdout and stderr. */
export function formatOutput(result: TriggerResult, output: RunOutput, budget: number): string {
  return result.kind === "request"
    ? lines(formatChain(result), formatResponse(result, output, budget))
    : formatStreams(output, budget);
}

function formatResponse(
  { head, error, jar }: RequestResult,
  { body = EMPTY }: RunOutput,
  budget: number,
): string {
  const headers = head?.headers.filter(([name]) => TELLING_HEADERS.test(name)) ?? [];
  const type = headers.find(([name]) => name.toLowerCase() === "content-type")?.[1] ?? "";
  const isTypeTold = body.total === 0 ? /^text\/html/i.test(type) : isSummarised(body, type);
  const rows = headers.filter(([name]) => !isTypeTold || !/^content-type$/i.test(name))
    .map(([name, value]) => `${name}: ${clip(value, 200)}`);
  return lines(
    firstRows(rows, 6, (more) => `(${more} more: ${seeStream("headers")})`),
    head && !jar && formatCookies(head.headers),
    head && formatBody(body, { status: head.status, contentType: type, budget }),
    error && `The request failed: ${error}`,
  );
}

/** A cookie's value is often a login, and long, so only its name is shown. */
function formatCookies(headers: readonly (readonly [string, string])[]): string | undefined {
  const names = headers.filter(([name]) => /^set-cookie$/i.test(name))
    .map(([, value]) => /^([^=;]*)=/.exec(value)?.[1]?.trim() || "(no name)");
  if (names.length === 0) return undefined;
  return `Set-Cookie: ${clip([...new Set(names)].join(", "), 300)}`;
}

function formatStreams({ stdout = EMPTY, stderr = EMPTY }: RunOutput, budget: number): string {
  const forErrors = Math.min(stderr.total, Math.max(budget / 2, budget - stdout.total));
  const streams = [["stdout", stdout, budget - forErrors], ["stderr", stderr, forErrors]] as const;
  return lines(streams.flatMap(([name, stream, share]) => {
    const text = formatExcerpt(stream, { name, budget: Math.max(share, 100), tailShare: 0.6 });
    return text && `${name}:${text.includes("\n") ? "\n" : " "}${text}`;
  }));
}
