/** WordPress matches a URL against the rules that it stored, and not those that this request added. */

import type { Bytes } from "../../bytes.ts";
import { textOf } from "../../php/value.ts";
import type { StoredRoutes } from "../../project/framework-calls.ts";
import type { SilentFailure } from "../answers/failures.ts";
import { describeCall, leadingCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";

/** A pattern may take very long over a longer path. */
const LONGEST_PATH = 200;

export function untriedRoutes(trace: Trace): SilentFailure[] {
  return trace.frameworks.storedRoutes.flatMap((routes) => {
    const [matcher] = trace.callsNamed(routes.matcher);
    const tries = (matcher ? [...trace.children(matcher)] : []).filter((call) =>
      trace.callee(call).name === "preg_match" && textOf(trace.argument(call, 0))?.startsWith("#^")
    );
    const path = tries[0] && textOf(trace.argument(tries[0], 1));
    if (!path || path.length > LONGEST_PATH) return [];
    const tried = tries.map((call) => textOf(trace.argument(call, 0)) ?? "");
    const added = trace.callsNamed([routes.addsPattern, routes.addsPath]);
    return added.flatMap((call): SilentFailure[] => {
      const asked = leadingCall(trace, call);
      const route = asked && fittingRoute(trace, call, routes, path);
      if (!route || tried.some((pattern) => pattern.includes(route))) return [];
      const fault = { kind: "untriedRoute", route } as const;
      return [{ call: describeCall(trace, asked), count: 1, isGrave: true, fault }];
    }).take(1).toArray();
  });
}

/** What any stored form of the route holds, if it fits the path. */
function fittingRoute(
  trace: Trace,
  call: number,
  { addsPath }: StoredRoutes,
  path: Bytes,
): Bytes | undefined {
  if (trace.callee(call).name === addsPath) {
    const [start] = textOf(trace.argument(call, 1))?.split("%") ?? [];
    return start && path.startsWith(start) ? start : undefined;
  }
  const pattern = textOf(trace.argument(call, 0)) ?? "";
  try {
    return new RegExp(`^${pattern.replaceAll("(?P<", "(?<")}`).test(path) ? pattern : undefined;
  } catch {
    // PHP's patterns have forms that JavaScript's lack.
    return undefined;
  }
}
