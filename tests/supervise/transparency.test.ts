import assert from "node:assert/strict";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { Project, supervise, Wire } from "./harness.ts";
import { eventually } from "../support/network.ts";

const LIST_CHANGED = "notifications/tools/list_changed";
const requestsIn = (wire) => wire.messages().filter(({ method }) => method === "roots/list");

Deno.test("the handshake, log level and subscriptions are replayed, and the replies swallowed", async () => {
  using project = new Project();
  await using session = await supervise(project);
  const { client } = session;
  await client.setLoggingLevel("debug");
  await client.setLoggingLevel("error");
  for (const uri of ["app://a", "app://b", "app://c"]) await client.subscribeResource({ uri });
  await client.unsubscribeResource({ uri: "app://b" });
  await assert.rejects(client.subscribeResource({ uri: "app://forbidden" }));
  const before = await session.call("state");
  await session.restart();
  await assert.rejects(session.call("exit", 1));
  const after = await session.call("state");
  assert.notEqual(after.pid, before.pid);
  assert.deepEqual(after.value, {
    client: "tester",
    level: "error",
    subscriptions: ["app://a", "app://c"],
  });
  assert.deepEqual(session.errors, []);
  assert.doesNotMatch(session.log, /refused/);
});

Deno.test("a full buffer stops the reading, and every message arrives once and in order", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  project.write("stalled");
  project.touch();
  await eventually(() => project.starts() === 2);
  const numbers = Array.from({ length: 3000 }, (_, number) => number);
  for (const number of numbers) {
    if (number % 3) wire.call(number, "echo", number);
    else wire.send({ method: "notifications/note", params: { arguments: { value: number } } });
  }
  await wire.logged(/buffer full \(1000\/1000 messages/);
  project.remove("stalled");
  await wire.reply(2999);
  assert.match(wire.log, /restarted .* buffer 1000\/1000 messages/);
  const received = project.journal().flatMap(({ params }) => params?.arguments?.value ?? []);
  assert.deepEqual(received, numbers);
  assert.deepEqual(wire.messages().slice(1).map(({ id }) => id), numbers.filter((n) => n % 3));
});

Deno.test("large messages fill the buffer by their size, and arrive whole", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  project.write("stalled");
  project.touch();
  await eventually(() => project.starts() === 2);
  const value = `${"x".repeat(6_000_000)}${"é😀".repeat(50_000)}`;
  for (const id of [1, 2, 3, 4]) wire.call(id, "echo", value);
  await wire.logged(/buffer full \(3\/1000 messages/);
  project.remove("stalled");
  await eventually(() => wire.lines.length === 5);
  assert.ok(
    wire.messages().slice(1).every(({ result }) => result.structuredContent.value === value),
  );
});

Deno.test("the server's requests reach the SDK's client", async () => {
  using project = new Project();
  await using session = await supervise(project);
  const roots = [{ uri: "file:///project" }];
  session.client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
  await session.restart();
  assert.deepEqual((await session.call("ask")).value, { jsonrpc: "2.0", id: 1, result: { roots } });
});

Deno.test("progress and the server's cancellations name what the client knows", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  const params = { name: "progress", arguments: { value: 5 }, _meta: { progressToken: "t" } };
  wire.send({ id: 1, method: "tools/call", params });
  await wire.ask(2, "ask and retract");
  const [, progress, , request, cancellation] = wire.messages();
  assert.deepEqual(progress.params, { progressToken: "t", progress: 5 });
  assert.deepEqual(cancellation.params, { requestId: request.id });
});

Deno.test("replies and progress overtake held calls to reach a server that is finishing", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  wire.call(1, "ask");
  const request = await eventually(() => requestsIn(wire)[0]);
  project.touch();
  await wire.logged(/restarting/);
  wire.call(2, "echo");
  wire.send({ method: "notifications/progress", params: { ...request.params._meta, progress: 1 } });
  wire.send({ id: request.id, result: { roots: [] } });
  const { pid, value } = (await wire.reply(1)).result.structuredContent;
  assert.equal(value.id, 1);
  const progress = project.journal().find(({ method }) => method === "notifications/progress");
  assert.deepEqual([progress.pid, progress.params], [pid, { progressToken: 7, progress: 1 }]);
  assert.notEqual((await wire.reply(2)).result.structuredContent.pid, pid);
});

Deno.test("a cancellation reaches the server that runs the call, and ends the wait for it", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project, ["--grace", "600"]);
  wire.call(1, "linger");
  const { pid } = await eventually(() => project.calls("linger")[0]);
  project.touch();
  await wire.logged(/restarting/);
  wire.send({ method: "notifications/cancelled", params: { requestId: 1 } });
  await wire.logged(/restarted/);
  await wire.ask(2, "echo");
  const cancellations = project.journal().filter(({ params }) => params?.requestId === 1);
  assert.deepEqual(cancellations.map((entry) => entry.pid), [pid]);
  assert.deepEqual(wire.messages().map(({ id }) => id), ["hello", 2]);
});

Deno.test("a reply meant for a dead server never reaches the new one", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  wire.call(1, "ask");
  const stale = await eventually(() => requestsIn(wire)[0]);
  Deno.kill(project.calls("ask")[0].pid, "SIGKILL");
  assert.match((await wire.reply(1)).error.message, /crashed with signal SIGKILL/);
  // The new server gives its request the same id and progress token as the old one did.
  wire.call(2, "ask");
  const fresh = await eventually(() => requestsIn(wire)[1]);
  wire.send({ method: "notifications/progress", params: { ...stale.params._meta, progress: 1 } });
  wire.send({ id: stale.id, result: { from: "stale" } });
  wire.send({ id: fresh.id, result: { from: "fresh" } });
  assert.equal((await wire.reply(2)).result.structuredContent.value.result.from, "fresh");
  assert.doesNotMatch(JSON.stringify(project.journal()), /stale|notifications\/progress/);
  assert.ok(wire.messages().some(({ params }) => params?.requestId === stale.id));
});

Deno.test("the client is told when a restart changed the tools, on any page, and only then", async () => {
  using project = new Project();
  project.write("tools.txt", "echo state");
  await using session = await supervise(project);
  assert.deepEqual(session.client.getServerCapabilities().tools, { listChanged: true });
  const afterRestart = async () => {
    await session.restart();
    // The server works in order, so three round trips outlast the reading of two pages.
    for (let trip = 0; trip < 3; trip++) await session.call("echo");
    return session.notifications.splice(0);
  };
  for (let trip = 0; trip < 3; trip++) await session.call("echo");
  assert.deepEqual(await afterRestart(), []);
  project.write("tools.txt", "echo renamed");
  assert.deepEqual(await afterRestart(), [LIST_CHANGED]);
  assert.deepEqual(await afterRestart(), []);
  await session.call("add tool", "temporary");
  assert.deepEqual(await afterRestart(), [LIST_CHANGED, LIST_CHANGED]);
});

Deno.test("numbers that JavaScript cannot hold pass unchanged", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  const call = (name) =>
    `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"${name}"}}`;
  wire.sendLine(call("ask"));
  const { id } = await eventually(() => requestsIn(wire)[0]);
  wire.sendLine(`{"jsonrpc":"2.0","id":"${id}","result":[9007199254740995,1.0]}`);
  await eventually(() => wire.lines[2]);
  assert.match(wire.lines[2], /"id":9007199254740993,.*\[9007199254740995,1\.0\]/);
  wire.sendLine(call("fatal"));
  assert.match(await eventually(() => wire.lines[3]), /"id":9007199254740993,"error"/);
});

Deno.test("a batch gets one array of replies, crash or not", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  const call = (id, name) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name } });
  wire.sendLine(
    JSON.stringify([call(1, "echo"), { jsonrpc: "2.0", method: "x" }, call(2, "fatal")]),
  );
  const replies = await eventually(() => wire.messages()[1]);
  assert.deepEqual(replies.map(({ id, error }) => [id, error?.code]), [[1, undefined], [
    2,
    -32603,
  ]]);
});

Deno.test("a client's line that is not JSON-RPC is refused and never reaches the server", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  for (const line of ["{oops", "", "[]", '{"id":4,"method":"ping"}']) wire.sendLine(line);
  await wire.ask(5, "echo");
  assert.deepEqual(
    wire.messages().slice(1).map(({ id, error }) => [id, error?.code]),
    [[null, -32600], [null, -32600], [4, -32600], [5, undefined]],
  );
  assert.equal(project.starts(), 1);
});
