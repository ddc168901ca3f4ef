import type { Bytes } from "../../bytes.ts";
import { textOf } from "../../php/value.ts";
import type { Body } from "../flow/body.ts";
import { leadingCall } from "../reader/describe.ts";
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
      settingWithin(trace, own, textOf(trace.result(body.frame))) ??
      (new Set(own.map((call) => leadingCall(trace, call))).size === 1 ? own.at(-1) : undefined);
  if (!setting) return undefined;
  const fetch = trace.callsOf((callee) => channelRead(callee) === "database", { to: setting })
    .toArray()
    .findLast((call) => trace.tracedResult(call)?.startsWith("["));
  if (!fetch) return undefined;
  const column = columnWithDate(trace.result(fetch), trace.result(body.frame));
  return { needle: sought.needle, ...column, kind: "result", call: fetch, isGuess: true };
}

/** A getter may join several fields. This is a filling of the entity whose texts make up most of its result. */
function settingWithin(
  trace: Trace,
  settings: readonly number[],
  result: Bytes | undefined,
): number | undefined {
  if (!result) return undefined;
  const parts = settings.flatMap((call) => {
    const text = textOf(trace.argument(call, 1)) ?? "";
    return text.length > 1 && result.includes(text) ? { call, size: text.length } : [];
  });
  // One call fills all fields of an entity, through at most a wrapper of the property.
  const entities = Map.groupBy(
    parts,
    ({ call }) => trace.stack(call).find((frame) => trace.callee(frame).shortName !== "setvalue"),
  );
  const sizeOf = (own: typeof parts): number => own.reduce((sum, { size }) => sum + size, 0);
  return [...entities.values()].sort((a, b) => sizeOf(a) - sizeOf(b)).at(-1)?.[0]?.call;
}
