import { measureEffects } from "./effects.ts";
import { measureHotCode } from "./hot-code.ts";
import { measureScaling, measureSessions } from "./session.ts";
import { measureStart } from "./start.ts";
import { measureSupervise } from "./supervise.ts";
import { measureTasks } from "./tasks.ts";
import { measureTracing } from "./tracing.ts";

const PARTS = {
  tasks: measureTasks,
  session: measureSessions,
  effects: measureEffects,
  hot: measureHotCode,
  tracing: measureTracing,
  scaling: measureScaling,
  start: measureStart,
  supervise: measureSupervise,
};

const figure = (value) =>
  value === undefined ? "" : String(Number(value.toPrecision(value < 1000 ? 3 : 4)));

console.log("| Figure | Ours | Floor | Limit | |\n| --- | --- | --- | --- | --- |");
for (const [part, measure] of Object.entries(PARTS)) {
  if (Deno.args.length > 0 && !Deno.args.includes(part)) continue;
  for (const { name, ours, floor, unit, limit, ok } of await measure()) {
    console.log(
      `| ${name} | ${figure(ours)} ${unit} | ${
        floor === undefined ? "" : `${figure(floor)} ${unit}`
      } | ${limit} | ${ok === undefined ? "" : ok ? "ok" : "MISSED"} |`,
    );
    if (ok === false) Deno.exitCode = 1;
  }
}
