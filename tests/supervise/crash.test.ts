import assert from "node:assert/strict";
import { connect, Project, SUPERVISE, supervise, Wire } from "./harness.ts";
import { eventually } from "../support/network.ts";

Deno.test("each request in flight gets the exit status and the end of stderr, and runs once", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  wire.call(1, "linger");
  wire.call(2, "exit", 3);
  wire.call(3, "echo", "behind the crash");
  // The server reads all three calls before this lets it go on.
  wire.send({ method: "notifications/cancelled", params: { requestId: 99 } });
  assert.ok((await wire.reply(1)).result);
  for (const id of [2, 3]) {
    const { error } = await wire.reply(id);
    assert.match(error.message, /crashed with exit code 3\.[^]*earlier output\nlast words$/);
    assert.ok(error.message.length < 2500);
    assert.deepEqual([error.code, error.data.exitCode], [-32603, 3]);
  }
  assert.equal((await wire.ask(4, "state")).value.client, "wire");
  assert.deepEqual([project.calls("exit").length, project.calls("echo").length], [1, 1]);
  assert.deepEqual(wire.messages().map(({ id }) => id), ["hello", 1, 2, 3, 4]);
});

Deno.test("after one crash, new requests wait for the new server", async () => {
  using project = new Project();
  await using session = await supervise(project);
  for (let round = 0; round < 3; round++) {
    project.write("stalled");
    await assert.rejects(session.call("fatal"), /exit code 255[^]*undefined function missing_f/);
    const held = session.call("echo", round);
    await eventually(() => project.starts() === round + 2);
    project.remove("stalled");
    assert.equal((await held).value, round);
  }
  await eventually(() => /restarted \(crashed with exit code 255\) in \d+ ms/.test(session.log));
  assert.doesNotMatch(session.log, /in a row/);
});

Deno.test("crashes in a row back off, refuse requests meanwhile, and end when mended", async () => {
  using project = new Project();
  await using session = await supervise(project);
  await session.client.setLoggingLevel("error");
  project.write("broken");
  await assert.rejects(session.call("exit", 1));
  await assert.rejects(
    session.call("echo", "lost"),
    /exit code 70.* times in a row[^]*cannot boot/,
  );
  await eventually(() => session.log.includes("4 failures in a row"));
  const delays = [...session.log.matchAll(/next try in (\d+) ms/g)].map(([, ms]) => Number(ms));
  assert.deepEqual(delays.slice(0, 3), [250, 500, 1000]);
  project.remove("broken");
  await eventually(() => session.log.includes("restarted"));
  assert.equal((await session.call("state")).value.level, "error");
  assert.deepEqual([project.calls("echo"), session.errors], [[], []]);
});

Deno.test("a server that never boots fails the client's handshake with the reason", async () => {
  using project = new Project();
  project.write("broken");
  await using wire = new Wire(project, []);
  wire.greet();
  assert.match((await wire.reply("hello")).error.message, /exit code 70[^]*cannot boot: broken/);
});

for (
  const [file, expected] of [
    ["stalled", /did not answer the handshake within the --start-timeout of 0\.2 s/],
    ["unwilling", /refused initialize \(not initialised\)/],
  ]
) {
  Deno.test(`a new server that is ${file} gets no calls, and they do not hang`, async () => {
    using project = new Project();
    await using session = await supervise(
      project,
      file === "stalled" ? ["--start-timeout=0.2"] : [],
    );
    project.write(file);
    await assert.rejects(session.call("exit", 1));
    await assert.rejects(session.call("echo"), expected);
    assert.deepEqual(project.calls("echo"), []);
  });
}

Deno.test("a program that has vanished is retried until it is back", async () => {
  using project = new Project();
  project.write("start", "#!/bin/sh\nexec php bin/debug-mcp\n");
  Deno.chmodSync(`${project.root}/start`, 0o755);
  await using session = await connect(project, [...SUPERVISE, "--", "./start"]);
  Deno.renameSync(`${project.root}/start`, `${project.root}/away`);
  await assert.rejects(session.call("exit", 1));
  await assert.rejects(session.call("echo"), /could not start .*not found/);
  Deno.renameSync(`${project.root}/away`, `${project.root}/start`);
  await eventually(() => session.log.includes("restarted"));
  assert.equal((await session.call("echo", 1)).value, 1);
});

Deno.test("a server that closes its stdout is replaced", async () => {
  using project = new Project();
  await using session = await supervise(project);
  await assert.rejects(session.call("close stdout"), /Cannot finish this request/);
  assert.equal((await session.call("echo", 1)).value, 1);
});

Deno.test("whatever is not JSON-RPC goes to stderr, even in front of a reply", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  const printed = [
    '{"debug":true}\n',
    "[1,2]\n",
    'no newline {"id": ',
    'got {"jsonrpc":"2.0","id":4,"method":"tools/call"}\n',
  ];
  await wire.ask(0, "warn", "mind the gap");
  for (const [index, text] of printed.entries()) {
    assert.equal((await wire.ask(index + 1, "print", text)).value, text);
    await eventually(() => wire.log.includes(text));
  }
  assert.match(wire.log, /Warning: mind the gap in /);
  assert.deepEqual(wire.messages().map(({ id }) => id), ["hello", 0, 1, 2, 3, 4]);
});
