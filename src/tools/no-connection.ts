import type { Run } from "../debugger/launch/run.ts";
import { triggerFailure } from "../doctor/trigger-failure.ts";
import { Failure } from "../failure.ts";
import { describeStrangers } from "../format/outcome.ts";
import { formatOutput, formatStatus } from "../format/response.ts";
import { howToTrigger, WORKER_ADVICE } from "../format/status.ts";
import { lines, printable } from "../format/text.ts";
import { fixLines } from "./doctor.ts";
import type { Context } from "./tool.ts";

/** Why nothing connected: the trigger's own failure where it has one, else the doctor's best guess. */
export async function silenceFailure(run: Run, context: Context): Promise<Failure> {
  const { action, outcome, codebase } = run;
  if (!action) {
    return new Failure(lines(
      `Nothing connected within ${context.wait.timeoutMs} ms.`,
      await diagnose(run, context),
      "background: true keeps listening.",
    ));
  }
  if (action.kind === "request" && action.error && !action.exchange.head) {
    return new Failure(`The request failed: ${action.error}`);
  }
  const ownCause = outcome && triggerFailure(action);
  const isInDoubt = action.kind === "request" && (action.exchange.head?.status ?? 0) < 500;
  return new Failure(lines(
    outcome
      ? `${formatStatus(action)}, and Xdebug never connected.`
      : "Xdebug has not connected, and the run goes on: call wait or stop.",
    formatOutput(action, 1200, codebase.paths),
    ownCause ?? await diagnose(run, context),
    ownCause && isInDoubt && "If that is not it, call doctor with this url.",
    describeStrangers(run),
  ));
}

async function diagnose(run: Run, { settings, workspace, wait }: Context): Promise<string> {
  const { trigger, others } = run.plan;
  const isOwnCommand = trigger.kind === "command" && !trigger.onHost;
  const { likelyCause } = await import("../doctor/likely-cause.ts");
  const cause = settings.readOnly
    ? undefined
    : await likelyCause(isOwnCommand ? "command" : "request", workspace, wait.signal);
  // The set-up may have changed since it was detected, and will if the fix is applied.
  workspace.forget();
  const found = cause && [printable(cause.message), ...fixLines(cause.fix)];
  if (found && cause.status === "failed") return lines(found);
  const doctor = settings.readOnly ? "Have the user run xdbg doctor" : "Call doctor";
  return lines(
    run.adoptsAny && !others && howToTrigger(settings.dbgPort, settings.triggerValue),
    found,
    isOwnCommand
      ? `The command may have run no PHP, or a PHP without Xdebug. ${doctor} to check the set-up.`
      : [WORKER_ADVICE, `${doctor} with a url to check the web server.`],
  );
}
