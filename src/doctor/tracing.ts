import type { WaitOptions } from "../deadline.ts";
import type { TriggerSpec } from "../debugger/api.ts";
import type { Debugger } from "../debugger/debugger.ts";
import type { HttpRequest } from "../host/http.ts";
import { type Finding, ok, warning } from "./finding.ts";
import { commandLineFor } from "../host/probe.ts";

/**
 * Traces the request up to its first statement and ends it there, or else a command that does
 * nothing. Debugging works without tracing, so what is in the way is only a warning.
 */
export async function checkTracing(
  own: Debugger,
  request: HttpRequest | undefined,
  wait: WaitOptions,
): Promise<Finding> {
  const trigger: TriggerSpec = request
    ? { kind: "request", request }
    : { kind: "command", command: commandLineFor("return;") };
  const event = await own.launch({ trigger, trace: true, stopOnEntry: Boolean(request) }, wait);
  const { files = [], server, failure } = own.currentRun()?.reports.trace ?? {};
  if (event.kind !== "outcome") await own.control.leave("stop", wait);
  const subject = `A ${trigger.kind}`;
  if (files.length === 0) {
    return warning("tracing", `${subject} cannot be traced: ${failure ?? "no trace began."}`);
  }
  const where = server ? `, in a private ${server.kind}` : "";
  return ok("tracing", `${subject} can be traced and profiled${where}`);
}
