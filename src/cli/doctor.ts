import type { Check, Finding } from "../doctor/finding.ts";
import { messageOf } from "../failure.ts";
import type { Paint } from "../tools/doctor.ts";
import { type Subcommand, UsageFailure } from "./flags.ts";
import { statusLineOn } from "./progress.ts";
import { openWorkspace, SETTING_FLAGS } from "./setting-flags.ts";
import { INTERRUPTED, untilShutdown } from "./shutdown.ts";

const COLOURS = { ok: 32, warning: 33, failed: 31 };

export const doctorCommand: Subcommand = {
  name: "doctor",
  usage: "[--url URL] [--json] [options]",
  summary: "Prove that debugging works, or print the fix",
  flags: {
    url: { value: "URL", help: "Also prove it through the web server, with a GET to this page" },
    insecure: { help: "Accept any TLS certificate for --url" },
    json: { help: "Print the report as JSON" },
    ...SETTING_FLAGS,
  },
  async run(args): Promise<number> {
    const workspace = openWorkspace(args);
    const [url] = args.flags.url ?? [];
    const isJson = args.flags.json !== undefined;
    const [{ examine }, format] = await Promise.all([
      import("../doctor/doctor.ts"),
      import("../tools/doctor.ts"),
      url === undefined || checkUrl(url),
    ]);
    const statusLine = isJson ? undefined : statusLineOn(Deno.stdout);
    const paint: Paint = (status, text) =>
      statusLine && !Deno.noColor ? `\x1b[${COLOURS[status]}m${text}\x1b[0m` : text;
    const onProgress = (event: Check | Finding): void => {
      statusLine?.(typeof event === "string" ? `… ${event}` : "");
      if (typeof event !== "string" && !isJson) console.log(format.formatFinding(event, paint));
    };
    const interruption = new AbortController();
    const insecure = args.flags.insecure !== undefined;
    const work = examine({ workspace, url, insecure, signal: interruption.signal, onProgress });
    const report = await untilShutdown(work, async () => {
      interruption.abort();
      await work;
    });
    statusLine?.("");
    if (!report) return INTERRUPTED;
    const verdict = format.formatVerdict(report, url ? undefined : "--url URL");
    console.log(
      isJson ? JSON.stringify(report, null, 2) : [
        "",
        ...format.formatSettings(report),
        "",
        paint(report.ok ? "ok" : "failed", verdict),
      ].join("\n"),
    );
    return report.ok ? 0 : 1;
  },
};

async function checkUrl(url: string): Promise<void> {
  const { checkRequest } = await import("../host/http.ts");
  try {
    checkRequest({ url, method: "GET", headers: [], insecure: false });
  } catch (error) {
    throw new UsageFailure(`--url: ${messageOf(error)}`);
  }
}
