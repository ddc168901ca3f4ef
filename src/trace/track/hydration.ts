import type { Body } from "../flow/body.ts";
import type { Trace } from "../reader/trace.ts";
import { channelRead } from "./crossings.ts";
import type { Lead, Sought } from "./leads.ts";
import { columnWithDate } from "./stored-dates.ts";

const MAX_SETTINGS_READ = 3000;
const SETS_PROPERTY = /^ReflectionProperty::set(Raw)?Value/;

/**
 * An ORM fills an entity by reflection, which leaves no assignment. This is the fetch before the
 * last such filling of an object of the method's class.
 */
export function leadOfHydration(trace: Trace, body: Body, sought: Sought): Lead | undefined {
  const [className] = trace.callee(body.frame).name.split("::");
  const earlier = { to: trace.after(body.frame) };
  const settings = trace.callsOf(({ name }) => SETS_PROPERTY.test(name), earlier)
    .filter((call) => trace.start(call) < body.before).toArray().slice(-MAX_SETTINGS_READ);
  const own = settings.filter((call) =>
    trace.tracedArguments(call)[0]?.split(" ", 2)[1]?.endsWith(className ?? "")
  );
  const result = trace.tracedResult(body.frame);
  const setting =
    own.findLast((call) => sought.needle?.findTraced(trace.tracedArguments(call)[1])) ??
      own.findLast((call) =>
        result?.startsWith("class ") && trace.tracedArguments(call)[1] === result
      ) ??
      own.at(-1);
  if (!setting) return undefined;
  const fetch = trace.callsOf((callee) => channelRead(callee) === "database", { to: setting })
    .toArray()
    .findLast((call) => trace.tracedResult(call)?.startsWith("["));
  if (!fetch) return undefined;
  const column = columnWithDate(trace.result(fetch), trace.result(body.frame));
  return { needle: sought.needle, ...column, kind: "result", call: fetch, isGuess: true };
}
