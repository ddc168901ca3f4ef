/** How an application says no without a framework's help: by a check's result, or by a throw. */

import type { Callee } from "../reader/call-index.ts";
import type { Trace } from "../reader/trace.ts";
import { siteKey } from "./repeats.ts";

const GUARDED =
  "csrf|sid$|token|nonce|request|acl|access|auth|login|password|credential|permi|privilege";
/** Such as `checkSecurityToken`, `validate_csrf`, `auth_aclcheck`, `authenticate` and `is_allowed`. */
const CHECK = new RegExp(
  `^(?![gs]et)(?=.*(check|verif|valid))(?=.*(${GUARDED}))|^(is_?)?(allowed|permitted|authori[sz]ed?)$|^(authenticate|login)$`,
);
const MAKES_EXCEPTION = /(Exception|Error)::__construct$/;
const MAX_EXAMINED = 500;
const MAX_KEPT = 3;

function isCheck({ kind, shortName }: Callee): boolean {
  return kind === "function" && CHECK.test(shortName);
}

/** The call is a check of access or of a token, by its name, and its answer was no. */
export function isRefusal(trace: Trace, call: number): boolean {
  return isCheck(trace.callee(call)) && /^(FALSE|0)$/.test(trace.tracedResult(call) ?? "");
}

/** The first refusal of each of the first few project functions that refused. */
export function refusingCalls(trace: Trace): number[] {
  const checks = trace.callsOf((callee) => isCheck(callee) && trace.isProjectCallee(callee));
  const refusals = checks.take(MAX_EXAMINED).filter((call) => isRefusal(trace, call));
  return Map.groupBy(refusals, (call) => trace.callee(call)).values()
    .flatMap((same) => same.slice(0, 1)).take(MAX_KEPT).toArray();
}

/** Where project code made its first exceptions. A line that made several does so by routine. */
export function exceptionsMade(trace: Trace): number[] {
  const made = trace.callsOf(({ name }) => MAKES_EXCEPTION.test(name)).take(MAX_EXAMINED)
    .filter((call) =>
      trace.isFromProject(call) && !MAKES_EXCEPTION.test(trace.callee(trace.parent(call)).name)
    );
  return Map.groupBy(made, (call) => siteKey(trace, call)).values()
    .filter((same) => same.length === 1).flatMap((same) => same).take(MAX_KEPT).toArray();
}
