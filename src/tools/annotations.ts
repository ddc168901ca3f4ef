import type { Settings } from "../project/settings.ts";
import type { Tool } from "./tool.ts";

/** Arguments that can hold PHP of the agent's, such as a breakpoint's condition. */
const PHP_ARGUMENTS = ["breakpoints", "condition", "log", "until", "add"];

/**
 * MCP's hints, by which clients decide whether to ask the user first. A hint that is left out
 * takes the protocol's default, which is the cautious one.
 */
export function annotationsOf(
  { effect, shape, repeatsRequest }: Tool,
  { noEval, readOnly }: Settings,
): Readonly<Record<string, boolean>> {
  if (effect === "looks") return { readOnlyHint: true };
  const runsPhp = !noEval && PHP_ARGUMENTS.some((name) => name in shape);
  // Resuming a script makes it do only what it would have done without the debugger.
  const isHarmless = effect === "steers" && !runsPhp && (readOnly || !repeatsRequest);
  return isHarmless ? { destructiveHint: false, openWorldHint: false } : { destructiveHint: true };
}
