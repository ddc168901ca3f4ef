// deno task soak [--seed NUMBER] [--programs NUMBER] [PART...]
import { parseArgs } from "node:util";
import { IMAGES } from "../support/docker.ts";
import { TARGETS } from "../support/stack.ts";
import { soakDifferential } from "./differential.ts";
import { soakFaults } from "./faults.ts";
import { soakFloods } from "./floods.ts";
import { soakParsers } from "./fuzz.ts";
import { soakKills } from "./kills.ts";
import { soakRuns } from "./runs.ts";

const PARTS = {
  runs: () => soakRuns({ runs: 1000, judgesMemory: true }),
  faults: (seed) =>
    soakFaults({ seed, rounds: 200, target: IMAGES.at(-1) ?? "local", graceMs: 1000 }),
  kills: () => soakKills({ kills: 18 }),
  parsers: (seed) => soakParsers({ seed, short: 10_000, long: 400, hangMs: 2000 }),
  floods: soakFloods,
  differential: (seed, programs) =>
    soakDifferential({ seed, programs, targets: IMAGES.length > 0 ? IMAGES : TARGETS }),
};
/** This part takes far longer than the others together, so it runs only when it is named. */
const LONG_PART = "differential";

const { values, positionals } = parseArgs({
  args: Deno.args,
  options: { seed: { type: "string", default: "1" }, programs: { type: "string", default: "800" } },
  strict: false,
});
const { seed: given, programs, ...unknown } = values;
const names = positionals.length > 0
  ? positionals
  : Object.keys(PARTS).filter((name) => name !== LONG_PART);
if (
  ![given, programs].every((number) => /^\d+$/.test(number)) || Object.keys(unknown).length > 0 ||
  !names.every((name) => Object.hasOwn(PARTS, name))
) {
  console.error(
    `usage: deno task soak [--seed NUMBER] [--programs NUMBER] [${
      Object.keys(PARTS).join("|")
    }]...`,
  );
  Deno.exit(2);
}

console.log(`seed ${given}`);
let hasFailed = false;
for (const name of names) {
  const startedAt = performance.now();
  const minutes = 15 + (name === LONG_PART ? Math.ceil(programs / 5) : 0);
  const limit = setTimeout(() => {
    console.error(`${name} did not end within ${minutes} minutes.`);
    Deno.exit(1);
  }, minutes * 60_000);
  const { figures, violations } = await PARTS[name](Number(given), Number(programs));
  clearTimeout(limit);
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  console.log(`\n${name.padEnd(32)}${violations.length > 0 ? "FAILED" : "ok"} (${seconds} s)`);
  for (const [figure, value] of figures) console.log(`  ${figure.padEnd(30)}${value}`);
  for (const violation of violations) console.log(`  ! ${violation.replaceAll("\n", "\n    ")}`);
  hasFailed ||= violations.length > 0;
}
Deno.exit(hasFailed ? 1 : 0);
