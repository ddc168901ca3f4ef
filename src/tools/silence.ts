import type { Run } from "../debugger/run/run.ts";
import type { Action } from "../debugger/run/trigger.ts";
import { Failure } from "../failure.ts";
import { describeStrangers } from "../format/outcome.ts";
import { formatOutput, formatStatus } from "../format/response.ts";
import { howToTrigger, WORKER_ADVICE } from "../format/status.ts";
import { lines } from "../format/text.ts";
import type { Context } from "./tool.ts";

/** Why nothing connected: the trigger's own failure where it has one, else the doctor's best guess. */
export async function silenceFailure(run: Run, context: Context): Promise<Failure> {
  const { action, outcome, plan: { trigger }, codebase } = run;
  const { settings, workspace } = context;
  const advice = run.adoptsAny && !run.plan.others &&
    [howToTrigger(settings.dbgPort, settings.triggerValue), WORKER_ADVICE];
  if (!action) {
    return new Failure(
      lines(
        `Nothing connected within ${context.patience.timeoutMs} ms.`,
        advice,
        "background: true keeps listening.",
      ),
    );
  }
  if (action.kind === "request" && action.error && !action.exchange.head) {
    return new Failure(`The request failed: ${action.error}`);
  }
  const ownCause = outcome && causeIn(action);
  // The set-up may have changed since it was detected.
  if (!ownCause) workspace.forget();
  const cause = ownCause ??
    (advice ? undefined : await Promise.resolve("Call doctor to find the cause."));
  return new Failure(lines(
    outcome
      ? `${formatStatus(action)}, and Xdebug never connected.`
      : "Xdebug has not connected, and the run goes on: call wait or stop.",
    formatOutput(action, 1200, codebase.paths),
    cause,
    advice,
    !ownCause && !advice && trigger.kind === "request" && WORKER_ADVICE,
    describeStrangers(run),
  ));
}

function causeIn(action: Action): string | undefined {
  const streams = action.kind === "request"
    ? [action.exchange.body]
    : [action.stderr, action.stdout];
  const output = streams.map((stream) => stream.text().slice(0, 4000)).join("\n");
  if (/Parse error(<\/b>)?:/.test(output)) {
    return "The entry script has a syntax error, so PHP never started it. Fix that and rerun.";
  }
  if (action.kind === "command") {
    const code = action.exit?.code;
    if (code === 126 || code === 127 || /Could not open input file|can't cd to/.test(output)) {
      return "The command did not start. Check its name, its path and cwd.";
    }
    return /is not running|No such container|Cannot connect to the Docker daemon/.test(output)
      ? "The container is not running. Start it and rerun."
      : undefined;
  }
  const { status = 0, headers = [] } = action.exchange.head ?? {};
  if (headers.some(([name]) => /^x-powered-by$/i.test(name))) return undefined;
  if (status >= 502) return "The web server could not reach PHP. Check that PHP-FPM runs.";
  if (status >= 300 && status < 500) {
    return "The web server most likely answered this itself, without PHP. Check the URL; if it is right, call doctor.";
  }
  return undefined;
}
