import * as z from "zod";
import type { Report } from "../doctor/doctor.ts";
import type { Finding, Step } from "../doctor/finding.ts";
import { lines, printable } from "../format/text.ts";
import { text } from "./fields.ts";
import { defineTool, type Tool } from "./tool.ts";

const MARKS = { ok: "✓", warning: "!", failed: "✗" };

export type Paint = (status: Finding["status"], text: string) => string;

const PLAIN: Paint = (_, text) => text;

export function fixLines(fix: readonly Step[]): string[] {
  return fix.flatMap(({ text, remove = [], add = [], command }, index) => {
    const isEdit = remove.length > 0;
    const body = [
      ...remove.map((line) => `- ${line}`),
      ...add.map((line) => isEdit ? `+ ${line}` : line),
      ...command ? [command] : [],
    ];
    const head = `${fix.length > 1 ? `${index + 1}.` : "Fix:"} ${text}${
      body.length > 0 ? ":" : "."
    }`;
    return [head, ...body.map((line) => `   ${line}`)].map(printable);
  });
}

export function formatFinding({ check, status, message, fix }: Finding, paint = PLAIN): string {
  return lines(
    `${paint(status, `${MARKS[status]} ${check.padEnd(8)}`)}  ${printable(message)}`,
    fixLines(fix).map((line) => `    ${line}`),
  );
}

export function formatSettings({ settings }: Report): string[] {
  return settings.map(({ name, value, source }) => printable(`${name}: ${value} (${source})`));
}

/** `urlOption` is how the reader would give a URL, or `undefined` when one was given. */
export function formatVerdict({ ok, proven }: Report, urlOption: string | undefined): string {
  if (!proven.commands) return "Debugging does not work yet: apply the fix and run doctor again.";
  if (proven.requests) return "Debugging works, for commands and for requests.";
  return ok && urlOption
    ? `Debugging works for commands. The web server was not proven: give ${urlOption} for that.`
    : "Debugging works for commands, but not yet for requests: apply the fix and run doctor again.";
}

export const doctor: Tool = defineTool({
  name: "doctor",
  description: "Prove that debugging works (with url, for requests too), or get the exact fix.",
  effect: "triggers",
  shape: { url: text.optional(), insecure: z.boolean().optional() },
  async run({ url, insecure }, { workspace, debugger: own, wait: { signal } }) {
    const { examine } = await import("../doctor/doctor.ts");
    await own.releaseKeptPort();
    const report = await examine({ workspace, url, insecure, signal });
    return lines(
      report.findings.map((finding) => formatFinding(finding)),
      formatVerdict(report, url ? undefined : "url"),
      formatSettings(report),
    );
  },
});
