import assert from "node:assert/strict";
import { isRunning, Project, Wire } from "./harness.ts";
import { eventually } from "../support/network.ts";

for (const signal of ["SIGINT", "SIGTERM"]) {
  Deno.test(`${signal} answers what is open, ends the server's tree and exits with 0`, async () => {
    using project = new Project();
    await using wire = await Wire.initialized(project);
    const { pid, value: forked } = await wire.ask(1, "fork");
    wire.call(2, "block", "never");
    await eventually(() => project.calls("block").length);
    project.touch();
    await wire.logged(/restarting/);
    wire.call(3, "echo");
    // Its refusal shows that the call before it has been read.
    wire.sendLine("{");
    await wire.reply(null);
    Deno.kill(wire.process.pid, signal);
    assert.equal(await wire.exitCode, 0);
    assert.match((await wire.reply(2)).error.message, new RegExp(`stopped \\(${signal}\\)`));
    assert.match((await wire.reply(3)).error.message, /shutting down/);
    assert.ok(wire.log.endsWith(`shut down (${signal})\n`), wire.log);
    await eventually(() => !isRunning(pid) && !isRunning(forked));
    assert.equal(project.starts(), 1);
  });
}

Deno.test("at the end of stdin, calls in flight and held calls are still answered", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  wire.call(1, "block", "go");
  await eventually(() => project.calls("block").length);
  project.touch();
  await wire.logged(/restarting/);
  wire.call(2, "echo", "held");
  wire.process.stdin.end();
  project.write("go");
  assert.equal(await wire.exitCode, 0);
  const answers = wire.messages().slice(1).map(({ result }) => result.structuredContent.value);
  assert.deepEqual(answers, ["go", "held"]);
  assert.equal(project.journal().at(-1).event, "end of input");
  assert.match(wire.log, /shut down \(end of input\)/);
});

Deno.test("at the end of stdin, a call that never ends holds on only for the grace time", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project, ["--grace", "0.05"]);
  wire.call(1, "block", "never");
  const { pid } = await eventually(() => project.calls("block")[0]);
  wire.process.stdin.end();
  assert.equal(await wire.exitCode, 0);
  assert.match((await wire.reply(1)).error.message, /grace time over/);
  assert.ok(!isRunning(pid));
});

Deno.test("a client that closes our stdout ends the server too", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  const { pid } = await wire.ask(1, "echo");
  wire.process.stdout.destroy();
  let id = 1;
  await eventually(() => (wire.call(++id, "echo"), wire.log.includes("shut down (stdout closed)")));
  assert.equal(await wire.exitCode, 0);
  assert.ok(!isRunning(pid));
});
