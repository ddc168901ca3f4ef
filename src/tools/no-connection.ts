import { hint } from "../audience.ts";
import type { RunOutput, RunView } from "../debugger/api.ts";
import { triggerFailure } from "../doctor/trigger-failure.ts";
import { Failure } from "../failure.ts";
import { formatOutput, formatStatus } from "../format/response.ts";
import { describeStrangers, howToTrigger, WORKER_ADVICE } from "../format/status.ts";
import { lines, printable } from "../format/text.ts";
import { fixLines } from "./doctor.ts";
import type { ToolContext } from "./tool.ts";

/** Why nothing connected: the trigger's own failure where it has one, else the doctor's best guess. */
export async function noConnectionFailure(
  run: RunView,
  output: RunOutput,
  context: ToolContext,
): Promise<Failure> {
  const { result, hasEnded } = run;
  if (!result) {
    return new Failure(lines(
      `Nothing connected within ${context.wait.timeoutMs} ms.`,
      await diagnose(run, context),
      "background: true keeps listening.",
    ));
  }
  if (result.kind === "request" && result.error && !result.head) {
    return new Failure(`The request failed: ${result.error}`);
  }
  const status = result.kind === "request" ? result.head?.status ?? 0 : undefined;
  const isInDoubt = status !== undefined && status <= 500;
  const ownCause = hasEnded
    ? triggerFailure(result, output) ?? (isInDoubt && earlierConnection(run, status, context))
    : undefined;
  return new Failure(lines(
    hasEnded
      ? `${formatStatus(result)}, and Xdebug never connected.`
      : "Xdebug has not connected, and the run goes on: call wait or stop.",
    formatOutput(result, output, 1200),
    !ownCause && status === 500 && `Perhaps ${compileError()}`,
    ownCause || await diagnose(run, context),
    ownCause && isInDoubt && status < 500 &&
      `If that is not it, ${hint("call doctor", "run xdbg doctor")} with this url.`,
    describeStrangers(run),
  ));
}

/** Xdebug connects only once the script has compiled, and a server seldom displays why it did not. */
function compileError(): string {
  return `the requested script has a syntax or compile error, which ${
    hint('run_command with "php -l FILE"', "php -l FILE")
  } would show.`;
}

/** A server that has connected before is set up, whatever its command line's settings say. */
function earlierConnection(run: RunView, status: number, context: ToolContext): string | undefined {
  const originOf = ({ launch: { trigger } }: RunView): string | undefined =>
    trigger.kind === "request" ? URL.parse(trigger.request.url)?.origin : undefined;
  const earlier = context.debugger.runs()
    .find((other) => other.connections > 0 && originOf(other) === originOf(run));
  const cause = status === 500
    ? compileError()
    : "no PHP ran: the URL may be a static file, a missing script or cached.";
  return earlier &&
    `This server did connect in run ${earlier.number}. Unless Xdebug has been switched off since, ${cause}`;
}

async function diagnose(run: RunView, { settings, workspace, wait }: ToolContext): Promise<string> {
  const { trigger } = run.launch;
  const isOwnCommand = trigger.kind === "command" && !trigger.onHost;
  const { likelyCause } = await import("../doctor/likely-cause.ts");
  const cause = settings.readOnly
    ? undefined
    : await likelyCause(isOwnCommand ? "command" : "request", workspace, wait.signal);
  // The set-up may have changed since it was detected, and will if the fix is applied.
  workspace.forget();
  const found = cause && [printable(cause.message), ...fixLines(cause.fix)];
  if (found && cause.status === "failed") return lines(found);
  const doctor = settings.readOnly
    ? "Have the user run xdbg doctor"
    : hint("Call doctor", "Run xdbg doctor");
  return lines(
    trigger.kind !== "request" && !isOwnCommand && !run.launch.others &&
      howToTrigger(settings),
    found,
    isOwnCommand
      ? `The command may have run no PHP, or a PHP without Xdebug, or a script in it may set XDEBUG_MODE without debug. ${doctor} to check the set-up.`
      : [WORKER_ADVICE, `${doctor} with a url to check the web server.`],
  );
}
