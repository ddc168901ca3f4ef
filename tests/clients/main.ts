// Debugs a script through real MCP clients and a mock model: deno task clients [NAME...]
import { REPOSITORY } from "../support/xdbg.ts";
import { INSTALLED, TRIALS } from "./trials.ts";

const TRIAL_MS = 240_000;
const names = Deno.args.length > 0 ? Deno.args : Object.keys(TRIALS);
const unknown = names.find((name) => !TRIALS[name]);
if (unknown) {
  console.error(`Unknown client "${unknown}": choose from ${Object.keys(TRIALS).join(", ")}.`);
  Deno.exit(2);
}

const run = ([program, ...args], options = {}) =>
  new Deno.Command(program, { args, stdin: "null", ...options }).spawn().status;

const packages = [...new Set(names.map((name) => TRIALS[name].package))];
console.log(`Installing into .tools/clients: ${packages.join(" ")}`);
const npm = ["npm", "install", "--prefix", INSTALLED, "--no-audit", "--no-fund", "--silent"];
if (!(await run([...npm, "--save-exact", ...packages])).success) Deno.exit(1);

// Each client gets a network with nothing but loopback, and no process outlives its trial.
const ISOLATED = "unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc";
const TRIAL = [Deno.execPath(), "run", "-A", `${REPOSITORY}/tests/clients/trial.ts`];
let failed = 0;
for (const name of names) {
  const { success } = await run(
    [
      "timeout",
      "--signal=KILL",
      `${TRIAL_MS / 1000}`,
      "nice",
      ...ISOLATED.split(" "),
      ...TRIAL,
      name,
    ],
  );
  console.log(`${name} (${TRIALS[name].package}): ${success ? "ok" : "FAILED"}`);
  if (!success) failed++;
}
console.log(`${names.length - failed} passed, ${failed} failed`);
Deno.exit(failed > 0 ? 1 : 0);
