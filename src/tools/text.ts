import * as z from "zod";
import type { RunView } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { findIn, findRows } from "../format/body/find.ts";
import { isHtml } from "../format/body/html.ts";
import { effectRows, sqlRows } from "../format/effects.ts";
import { formatSource, numberedLines } from "../format/frame.ts";
import { logSentences } from "../format/log.ts";
import { errorRows } from "../format/post-mortem.ts";
import { formatStatus } from "../format/response.ts";
import { ranSteps, seriesRows } from "../format/steps.ts";
import { firstFitting, lines, printable } from "../format/text.ts";
import { page, positive, text } from "./fields.ts";
import { pageOfText } from "./paging.ts";
import { defineTool, type ToolContext } from "./tool.ts";

const DEFAULT_LINES = 21;

const source = defineTool({
  name: "source",
  description:
    "Source around a line, by default the current one. Also reads files that only the container has.",
  effect: "looks",
  shape: { file: text.optional(), line: positive.optional(), lines: positive.optional() },
  async run(args, context) {
    const file = await context.debugger.inspection.source(args.file, context.wait);
    const current = file.currentLine;
    const { line = current ?? 1, lines: count = DEFAULT_LINES } = args;
    const total = file.lines.length;
    if (line > total) {
      throw new Failure(`Cannot show line ${line}: ${file.shown} has ${total} lines.`);
    }
    const first = Math.max(1, line - Math.floor((count - 1) / 2));
    const rows = formatSource(
      numberedLines(file.lines, first, first + Math.min(count, 2000) - 1),
      current,
      count === 1 ? 2000 : 300,
    );
    const shown = firstFitting(rows);
    const last = first + shown.length - 1;
    const rest = last < Math.min(total, first + count - 1)
      ? "; the rest does not fit: ask for a later line"
      : "";
    return lines(`${file.shown}, lines ${first}–${last} of ${total}${rest}`, shown);
  },
});

const STREAMS = [
  "body",
  "headers",
  "stdout",
  "stderr",
  "log",
  "errors",
  "steps",
  "sql",
  "effects",
] as const;

function streamOf(
  run: RunView,
  name: typeof STREAMS[number],
  context: ToolContext,
): string | undefined {
  const { result, reports } = run;
  switch (name) {
    case "log":
      return lines(logSentences(reports.log));
    case "errors":
      return lines(errorRows(reports));
    case "sql":
    case "effects":
      if (!reports.effects.isWatched) return "(a profiled run is not watched for effects)";
      return lines((name === "sql" ? sqlRows : effectRows)(reports.effects));
    case "steps": {
      const current = run.sessions.find(({ isCurrent }) => isCurrent);
      const series = reports.steps.series.findLast(({ session }) =>
        !current || session === current.id
      );
      return series ? lines(seriesRows(ranSteps(series))) : "";
    }
    case "headers":
      if (result?.kind !== "request") return undefined;
      return lines(formatStatus(result), result.head?.headers.map((header) => header.join(": ")));
    default:
      return context.debugger.stream(name);
  }
}

const output = defineTool({
  name: "output",
  description:
    'The whole of one stream of the current or last run, or only the matches of find. sql: the queries. effects: also HTTP calls, mail, files, commands, headers. "<form" finds forms with their hidden fields.',
  effect: "looks",
  shape: { stream: z.enum(STREAMS).optional(), find: text.max(1000).optional(), page },
  run({ stream, find, page }, context) {
    const run = context.debugger.currentRun();
    if (!run) {
      throw new Failure(
        "Cannot show output: there has been no run. Start with request or run_command.",
      );
    }
    const kind = run.result?.kind;
    const name = stream ?? (kind === "request" ? "body" : kind === "command" ? "stdout" : "log");
    const content = streamOf(run, name, context);
    if (content === undefined) {
      const own = kind === "request"
        ? "body, headers, "
        : kind === "command"
        ? "stdout, stderr, "
        : "";
      throw new Failure(
        `Cannot show ${name}: a ${
          kind ?? "listen"
        } has none. Its streams are ${own}log, errors, steps, sql and effects.`,
      );
    }
    if (content === "") return `(${name} is empty)`;
    // The text is masked first, so that no secret can be searched for or lies across a page's edge.
    const masked = context.secrets.mask(content);
    const isPage = name === "body" && isHtml(masked, "");
    const shown = find === undefined
      ? masked
      : name === "sql" || name === "effects"
      ? findRows(masked, find, name)
      : findIn(masked, find, { name, isPage });
    return pageOfText(printable(shown), page, context);
  },
});

export const TEXT_TOOLS = [source, output];
