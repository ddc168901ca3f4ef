import { Failure } from "../../failure.ts";
import { oversizeError } from "../../php/code-size.ts";
import { tryParsePath } from "../../php/path.ts";
import type { Settings } from "../../project/settings.ts";
import type { BreakpointSpec } from "./spec.ts";

/** Under --no-eval, no PHP that the agent wrote may run. Nor may more than fits into a command. */
export function permit(
  { condition, log }: Pick<BreakpointSpec, "condition" | "log">,
  settings: Settings,
): void {
  if (condition && settings.noEval) {
    throw new Failure(
      "Cannot use a condition: --no-eval forbids running PHP of yours. Use hitCount, or log.",
    );
  }
  const tooLong = oversizeError([condition ?? "", ...log?.expressions ?? []].join(""));
  if (tooLong) throw new Failure(`Cannot set that breakpoint. ${tooLong}.`);
  for (const expression of log?.expressions ?? []) permitExpression(expression, settings);
}

export function permitExpression(expression: string, { noEval }: Settings): void {
  const tooLong = oversizeError(expression);
  if (tooLong) throw new Failure(`Cannot evaluate that. ${tooLong}.`);
  if (noEval && !tryParsePath(expression)) {
    throw new Failure(
      `Cannot evaluate ${expression}: under --no-eval only variable paths work, such as $order->lines[0].`,
    );
  }
}
