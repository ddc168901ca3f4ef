import * as z from "zod";
import type { Run } from "../debugger/launch/run.ts";
import { Failure } from "../failure.ts";
import { formatSource } from "../format/frame.ts";
import { logSentences } from "../format/log.ts";
import { errorRows } from "../format/post-mortem.ts";
import { formatStatus } from "../format/response.ts";
import { trailRows } from "../format/stop.ts";
import { lines, paginate, printable } from "../format/text.ts";
import type { SourceText } from "../php/source/source-text.ts";
import type { Place } from "../project/place.ts";
import { page, positive, text } from "./fields.ts";
import { pageOfText } from "./paging.ts";
import { type Context, defineTool } from "./tool.ts";

const DEFAULT_LINES = 21;

function currentPlace({ debugger: { roster } }: Context): Place | undefined {
  const state = roster.session?.state;
  if (state?.kind === "paused") return state.stop.place;
  const cause = roster.told?.outcome?.postMortem.explorable;
  return cause?.snapshots.values().next().value?.place ?? cause?.place;
}

async function open(
  given: string | undefined,
  context: Context,
): Promise<{ file: Omit<Place, "line">; source: SourceText }> {
  const codebase = await context.debugger.codebase();
  const file = given ? codebase.name(given) : currentPlace(context);
  if (!file) throw new Failure("Cannot show source: nothing is paused. Give file.");
  const source = codebase.sources.onHost(file.path) ??
    await context.debugger.inspect((inspector) => inspector.source(file.path), context.wait);
  if (source) return { file, source };
  // A path that only a peer has named must not lead us to a file outside the project.
  if (!given) {
    throw new Failure(
      `Cannot show ${file.shown}: the host does not have it. Give it as file to read it from the container.`,
    );
  }
  return await codebase.open(given);
}

const source = defineTool({
  name: "source",
  description:
    "Source around a line, by default the current one. Also reads files that only the container has.",
  effect: "looks",
  shape: { file: text.optional(), line: positive.optional(), lines: positive.optional() },
  async run(args, context) {
    const { file, source } = await open(args.file, context);
    const place = currentPlace(context);
    const current = place?.path === file.path ? place.line : undefined;
    const { line = current ?? 1, lines: count = DEFAULT_LINES } = args;
    const total = source.lines.length;
    if (line > total) {
      throw new Failure(`Cannot show line ${line}: ${file.shown} has ${total} lines.`);
    }
    const first = Math.max(1, line - Math.floor((count - 1) / 2));
    const rows = formatSource(
      source.range(first, first + Math.min(count, 2000) - 1),
      current,
      count === 1 ? 2000 : 300,
    );
    const shown = (paginate(lines(rows))[0] ?? "").trimEnd();
    const last = first + shown.split("\n").length - 1;
    const rest = last < Math.min(total, first + count - 1)
      ? "; the rest does not fit: ask for a later line"
      : "";
    return lines(`${file.shown}, lines ${first}–${last} of ${total}${rest}`, shown);
  },
});

const STREAMS = ["body", "headers", "stdout", "stderr", "log", "errors", "steps"] as const;

function streamOf(run: Run, name: typeof STREAMS[number], context: Context): string | undefined {
  const { action } = run;
  if (name === "log") return lines(logSentences(run.log));
  if (name === "errors") return lines(errorRows(run));
  if (name === "steps") {
    return lines(trailRows(context.debugger.roster.session?.trail ?? run.outcome?.trail ?? []));
  }
  if (action?.kind === "command") {
    return name === "stdout" || name === "stderr" ? action[name].text() : undefined;
  }
  if (!action || name === "stdout" || name === "stderr") return undefined;
  const { head, body } = action.exchange;
  return name === "body"
    ? body.text()
    : lines(formatStatus(action), head?.headers.map((header) => header.join(": ")));
}

const output = defineTool({
  name: "output",
  description: "The whole of one stream of the current or last run.",
  effect: "looks",
  shape: { stream: z.enum(STREAMS).optional(), page },
  run({ stream, page }, context) {
    const run = context.debugger.roster.told;
    if (!run) {
      throw new Failure(
        "Cannot show output: there has been no run. Start with request or run_command.",
      );
    }
    const kind = run.action?.kind;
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
        } has none. Its streams are ${own}log, errors and steps.`,
      );
    }
    // Masked before it is cut, so that no secret lies across the edge of a page.
    return content === ""
      ? `(${name} is empty)`
      : pageOfText(printable(context.secrets.mask(content)), page);
  },
});

export const TEXT_TOOLS = [source, output];
