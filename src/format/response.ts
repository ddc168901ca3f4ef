import { decodeHTML } from "entities/decode";
import type { RequestResult, RunOutput, StreamExcerpt, TriggerResult } from "../debugger/api.ts";
import { formatChain } from "./request-chain.ts";
import { clip, firstRows, lines, printable } from "./text.ts";

const TELLING_HEADERS =
  /^(content-type|location|set-cookie|www-authenticate|allow|retry-after|content-disposition)$/i;

const EMPTY: StreamExcerpt = { total: 0, text: "" };

/** With less room than this, as beside a post-mortem, an error page is reduced to its title. */
const FULL_PAGE_BUDGET = 500;

/** `HTTP 200 OK` or `exit code 0`. */
export function formatStatus(result: TriggerResult): string {
  if (result.kind === "request") {
    const { head } = result;
    return head ? `HTTP ${head.status} ${clip(head.statusText, 60)}`.trim() : "no response";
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
  const headers =
    head?.headers.filter(([name]) =>
      TELLING_HEADERS.test(name) && !(jar && /^set-cookie$/i.test(name))
    ) ?? [];
  const type = headers.find(([name]) => name.toLowerCase() === "content-type")?.[1] ?? "";
  const { text } = body;
  const isErrorPage = (head?.status ?? 0) >= 400 && /html/i.test(type) &&
    /<(html|body|h1)\b/i.test(text.slice(0, 20_000));
  const rows = headers.map(([name, value]) => `${name}: ${clip(value, 200)}`);
  return lines(
    firstRows(
      isErrorPage ? rows.filter((row) => !/^content-type/i.test(row)) : rows,
      6,
      (more) => `(${more} more: output with stream "headers")`,
    ),
    isErrorPage
      ? `error page: ${
        clip(messageOfPage(text, budget >= FULL_PAGE_BUDGET), Math.min(budget, 300))
      } (${body.total} bytes: output)`
      : excerpt(body, { name: "body", budget, tailShare: 0.2 }),
    error && `The request failed: ${error}`,
  );
}

/** An error page's title and headings, or else its text. */
function messageOfPage(page: string, inFull: boolean): string {
  const html = page.replace(
    /<(script|style|svg)\b.*?(<\/\1>|$)|<!--.*?(-->|$)/gis,
    "",
  );
  const plain = (part: string): string =>
    decodeHTML(part.replace(/<[^<>]*>/g, " ")).replace(/\s+/g, " ").trim();
  const headings = [...html.matchAll(/<(title|h1|h2)\b[^<>]*>(.{0,2000}?)<\/\1>/gis)].slice(0, 3)
    .map(([, , text = ""]) => plain(text));
  const whole = plain(html);
  const distinct = headings.filter((text, index) =>
    text && !headings.slice(0, index).some((other) => other.includes(text))
  );
  if (!inFull && distinct[0]) return distinct[0];
  const rest = distinct.reduce((text, heading) => text.replaceAll(heading, ""), whole).trim();
  return [...distinct, ...rest.length < 200 || distinct.length === 0 ? [rest] : []].filter(Boolean)
    .join(" | ");
}

function formatStreams({ stdout = EMPTY, stderr = EMPTY }: RunOutput, budget: number): string {
  const forErrors = Math.min(stderr.total, Math.max(budget / 2, budget - stdout.total));
  const streams = [["stdout", stdout, budget - forErrors], ["stderr", stderr, forErrors]] as const;
  return lines(streams.flatMap(([name, stream, share]) => {
    const text = excerpt(stream, { name, budget: Math.max(share, 100), tailShare: 0.6 });
    return text && `${name}:${text.includes("\n") ? "\n" : " "}${text}`;
  }));
}

function excerpt(
  stream: StreamExcerpt,
  { name, budget, tailShare }: { name: string; budget: number; tailShare: number },
): string {
  // Tidying takes time, so only as much of each end is tidied as could be shown.
  const glance = Math.ceil(10 * budget);
  const ends = stream.text.length > 2 * glance
    ? `${stream.text.slice(0, glance)}…${stream.text.slice(-glance)}`
    : stream.text;
  const text = printable(ends).replace(/(?<![ \t\r])[ \t\r]+$/gm, "").replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+|\n+$/g, "");
  if (text.length <= budget + 60 && stream.total <= 2 * glance) return text;
  const tail = Math.floor(budget * tailShare);
  const [start, end] = [text.slice(0, budget - tail), text.slice(-tail)].map((part) =>
    part.toWellFormed()
  );
  return `${start}…\n(cut; ${stream.total} bytes in all: output with stream "${name}")\n…${end?.trimEnd()}`;
}
