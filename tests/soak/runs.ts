import { setTimeout as sleep } from "node:timers/promises";
import { has } from "../support/client.ts";
import { browse, eventually, isFree } from "../support/network.ts";
import { startStack } from "../support/stack.ts";
import { Findings } from "./findings.ts";
import { usageOf } from "./usage.ts";

// Health checks pass the very line that has the breakpoint.
const PAGE = `<?php
$who = $_GET['who'] ?? $argv[1] ?? 'health';
$cart = array_map(fn($n) => ['sku' => "$who-$n", 'price' => $n / 3], range(1, 20));
$count = count($cart); // stop
echo $who;
`;
const MAX_CHECKS = 200_000;
const MAX_GROWTH = 0.2;

function healthChecks(url, findings) {
  const stream = { count: 0, slowestMs: 0, isOver: false };
  async function check() {
    while (!stream.isOver && stream.count < MAX_CHECKS) {
      const startedAt = performance.now();
      const answer = await browse(url).catch((error) => error.message);
      findings.expect(answer === "200 health", `health check ${stream.count}: ${answer}`);
      stream.slowestMs = Math.max(stream.slowestMs, performance.now() - startedAt);
      stream.count++;
      await sleep(10);
    }
  }
  const checking = Promise.all([check(), check()]);
  return Object.assign(stream, {
    async [Symbol.asyncDispose]() {
      stream.isOver = true;
      await checking;
    },
  });
}

/** Gives the number of other connections that the run let go. */
async function debugOnce({ call }, stack, number) {
  const who = `run-${number}`;
  const place = stack.at("page.php", "stop");
  const breakpoints = [place];
  const stop = number % 2 === 0
    ? await call("request", { url: stack.url(`page.php?who=${who}`), breakpoints })
    : await call("run_command", { command: `php page.php ${who}`, breakpoints });
  has(stop, `break at ${place} `, "hit 1)", `$who = "${who}"`);
  if (number % 3 === 0) has(await call("step_over"), "$count: (unset) → 20");
  if (number % 5 === 0) has(await call("eval", { expression: "$cart[0]" }), `"${who}-1"`);
  const outcome = await call("run");
  has(outcome, /^stopping: script finished/, new RegExp(`\\s${who}$`, "m"));
  return Number(/(\d+) other connection/.exec(outcome)?.[1] ?? 0);
}

/** Many runs beside health checks that all dial xdbg. The first tenth of them is the baseline. */
export async function soakRuns({ runs, judgesMemory }) {
  const findings = new Findings();
  await using stack = await startStack("local", { ini: "xdebug.start_with_request=yes" });
  await stack.write({ "page.php": PAGE });
  await using xdbg = await stack.connect();
  await using checks = healthChecks(stack.url("page.php"), findings);
  const samples = [];
  let letGo = 0;
  let number = 0;
  while (number < runs && !findings.isHopeless) {
    await findings.attempt(`run ${++number}`, async () => {
      letGo += await debugOnce(xdbg, stack, number);
    });
    if (number % Math.ceil(runs / 10) !== 0) continue;
    await eventually(() => isFree(stack.dbgPort), "the port is free between runs");
    samples.push(await usageOf(xdbg.pid));
  }
  const [first, last] = [samples[0], samples.at(-1)];
  await findings.attempt("leak", () =>
    eventually(async () => {
      const { children, descriptors } = await usageOf(xdbg.pid);
      return children === 0 && descriptors <= first.descriptors;
    }, "no child process is left, and no more descriptors are open than at the baseline"));
  const growth = last?.megabytes / first?.megabytes - 1;
  const grown = `${Math.round(growth * 100)}%`;
  findings.expect(!judgesMemory || growth <= MAX_GROWTH, `memory grew by ${grown}`);
  findings.expect(letGo > 0, "no health check met a run, so nothing was tested");
  findings.expect(xdbg.stderr() === "", `xdbg logged: ${xdbg.stderr()}`);

  const series = (name) => samples.map((sample) => sample[name]).join(" ");
  findings.note("runs", number);
  findings.note("health checks", `${checks.count}, of which ${letGo} met a run and were let go`);
  findings.note("slowest health check", `${Math.round(checks.slowestMs)} ms`);
  findings.note("MB after each tenth", `${series("megabytes")} (${grown})`);
  findings.note("sockets, pipes and files", series("descriptors"));
  findings.note("child processes", series("children"));
  return findings;
}
