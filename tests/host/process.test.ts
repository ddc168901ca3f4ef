import assert from "node:assert/strict";
import { runProcess, signalTree, startOnHost, startProcess } from "../../src/host/process.ts";
import { familyOf, parsePs } from "../../src/host/process-table.ts";
import { shutdownSignals, taskkillArguments } from "../../src/host/signals.ts";
import { failure, isAlive, PATIENT, printedPids, tempFolder } from "./support.ts";
import { eventually } from "../support/network.ts";

const sh = (line: string) => ["sh", "-c", line];

Deno.test("a process gets its folder, its environment and an empty stdin", async () => {
  using folder = tempFolder();
  const finished = await runProcess(sh('cat; pwd; echo "$A" >&2; exit 3'), {
    ...PATIENT,
    cwd: folder.path,
    env: { A: "é b" },
  });
  assert.deepEqual(finished, {
    code: 3,
    stdout: `${folder.path}\n`,
    stderr: "é b\n",
    timedOut: false,
  });
});

Deno.test("both pipes are read to their end before the exit is told", async () => {
  const running = startOnHost("head -c 9000000 /dev/zero >&2; head -c 7000000 /dev/zero", {});
  assert.deepEqual(await running.exited, { code: 0, signal: null });
  assert.deepEqual([running.stdout.total, running.stderr.total], [7e6, 9e6]);
});

Deno.test("what cannot start says why", () => {
  using folder = tempFolder();
  Deno.writeTextFileSync(`${folder.path}/data`, "");
  assert.throws(() => startProcess(["no-such-tool"]), failure(/no-such-tool: it was not found/));
  assert.throws(() => startProcess(["sh"], { cwd: "/no/such" }), failure(/no folder \/no\/such/));
  assert.throws(() => startProcess([`${folder.path}/data`]), failure(/permission denied/));
  assert.throws(() => startProcess(sh("a\0b")), failure(/Cannot run sh: .*nul/i));
});

Deno.test("a background child does not hold up the exit, is still read, and can be ended", async () => {
  using folder = tempFolder();
  const line = "(until [ -f go ]; do sleep 0.02; done; echo late; exec sleep 600) & echo $!";
  const running = startOnHost(line, { cwd: folder.path });
  assert.equal((await running.exited).code, 0);
  const [pid] = await printedPids(running);
  folder.script("go", "");
  await eventually(() => running.stdout.text().endsWith("late\n"));
  await running.end();
  await eventually(() => !isAlive(pid));
});

Deno.test("ending reaches children that ignore TERM or lead their own group", async () => {
  const running = startProcess([
    "bash",
    "-c",
    `trap "" TERM; sleep 600 & echo $!; set -m; sleep 600 & echo $!; wait`,
  ]);
  const pids = await printedPids(running, 2);
  await Promise.all([running.end(), running.end()]);
  assert.equal((await running.exited).signal, "SIGKILL");
  await eventually(() => !pids.some(isAlive));
});

Deno.test("once a process is gone, its pid is never signalled", async () => {
  const running = startProcess(["true"]);
  await running.exited;
  const { kill } = Deno;
  const calls: unknown[] = [];
  Deno.kill = (...args) => void calls.push(args);
  try {
    await running.end();
    assert.deepEqual([0, 1, -5, NaN].filter((pid) => signalTree(pid, "SIGTERM")), []);
  } finally {
    Deno.kill = kill;
  }
  assert.deepEqual(calls, []);
});

Deno.test("a deadline or a cancelled call ends a program that we wait for", async () => {
  assert.equal((await runProcess(["sleep", "600"], { timeoutMs: 1 })).timedOut, true);
  const controller = new AbortController();
  const finished = runProcess(["sleep", "600"], { ...PATIENT, signal: controller.signal });
  controller.abort();
  assert.deepEqual(await finished, { code: 143, stdout: "", stderr: "", timedOut: true });
});

Deno.test("a shutdown signal reaches its handler", async () => {
  const module = import.meta.resolve("../../src/host/signals.ts");
  const code = `import { onShutdownSignal } from "${module}";
    onShutdownSignal((signal) => { console.log(signal); Deno.exit(7); });
    console.log(Deno.pid); setInterval(() => {}, 1000);`;
  const running = startProcess([Deno.execPath(), "eval", code], { env: { NO_COLOR: "1" } });
  const [pid] = await printedPids(running);
  assert.equal(signalTree(pid, "SIGHUP"), true);
  assert.equal((await running.exited).code, 7);
  assert.match(running.stdout.text(), /SIGHUP/);
});

Deno.test("Windows has its own signals and its own way to end a tree", () => {
  assert.deepEqual(shutdownSignals("windows"), ["SIGINT", "SIGBREAK"]);
  assert.deepEqual(shutdownSignals("darwin"), ["SIGINT", "SIGTERM", "SIGHUP"]);
  assert.deepEqual(taskkillArguments(42), ["/PID", "42", "/T", "/F"]);
});

Deno.test("a family in the listing of ps is a group with its descendants", () => {
  const table = parsePs(
    "  1   0   1\n 13  12  12\n 10   5  10\n 11   1  10\n 12  10  12\n 20 5 20\n",
  );
  assert.deepEqual(familyOf(10, table).map(({ pid }) => pid), [10, 11, 12, 13]);
});
