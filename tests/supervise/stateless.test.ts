// Protocol 2026-07-28, which has no `initialize`, and lines past the limit.
import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { eventually } from "../support/network.ts";
import { ON_DEMAND, Project, Wire } from "./harness.ts";

const SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";
const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};
const LIMIT = 64 * 1024 * 1024;

function request(wire, id, method, params = {}) {
  wire.send({ id, method, params: { ...params, _meta } });
  return wire.reply(id);
}

const call = (wire, id, name, value?) =>
  request(wire, id, "tools/call", { name, arguments: { value } });
const notified = (wire, end) => wire.messages().filter(({ method }) => method?.endsWith(end));
const received = (project, name) => project.journal().filter(({ method }) => method === name);
const isOpen = (wire, id) => !wire.messages().some((message) => message.id === id);

/** A client that listens for changed tools as "tools", and for nothing of ours as "other". */
async function listening(project, { discovers = true } = {}) {
  const wire = new Wire(project, [...ON_DEMAND, "--grace", "3600"]);
  if (discovers) await request(wire, "hello", "server/discover");
  for (const [id, key] of [["tools", "toolsListChanged"], ["other", "resourcesListChanged"]]) {
    const params = { _meta, notifications: { [key]: true } };
    wire.send({ id, method: "subscriptions/listen", params });
  }
  await request(wire, "list", "tools/list");
  await eventually(() => received(project, "tools/list").length === 2);
  return wire;
}

for (const discovers of [true, false]) {
  const how = discovers ? "after" : "without";
  Deno.test(`${how} server/discover, a subscription outlives restarts and hears of new tools`, async () => {
    using project = new Project();
    await using wire = await listening(project, { discovers });
    if (discovers) assert.ok((await wire.reply("hello")).result.capabilities.tools.listChanged);

    await wire.restart();
    await eventually(() => received(project, "tools/list").length === 3);
    await call(wire, 1, "echo");
    assert.deepEqual(notified(wire, "list_changed"), []);

    project.write("tools.txt", "echo search");
    await wire.restart();
    await eventually(() => notified(wire, "list_changed").length > 0);
    await call(wire, 2, "echo");
    assert.deepEqual(notified(wire, "list_changed"), [{
      jsonrpc: "2.0",
      method: "notifications/tools/list_changed",
      params: { _meta: { [SUBSCRIPTION]: "tools" } },
    }]);
    assert.deepEqual(
      notified(wire, "acknowledged").map(({ params }) => params.notifications),
      [{ toolsListChanged: true }, {}],
    );
    assert.equal(received(project, "subscriptions/listen").length, 6);
    assert.ok(isOpen(wire, "tools"));
    lacks(wire.log, "calls in flight");
  });
}

Deno.test("a subscription survives its server's exit, and ends when either side means it", async () => {
  using project = new Project();
  await using wire = await listening(project);
  assert.ok((await call(wire, 1, "close listens", "and exit")).error);
  wire.send({ method: "notifications/cancelled", params: { requestId: "other" } });
  await call(wire, 2, "echo");
  await wire.restart();
  const { pid } = (await call(wire, 3, "echo")).result.structuredContent;
  const listens = received(project, "subscriptions/listen").filter((one) => one.pid === pid);
  assert.deepEqual(listens.map(({ id }) => id), ["tools"]);
  assert.ok(isOpen(wire, "tools"));

  await call(wire, 4, "close listens");
  assert.equal((await wire.reply("tools")).result.resultType, "complete");
});

Deno.test("at the end of input, open subscriptions are closed and not waited for", async () => {
  using project = new Project();
  await using wire = await listening(project);
  wire.process.stdin.end();
  assert.equal(await wire.exitCode, 0);
  assert.equal((await wire.reply("tools")).result._meta[SUBSCRIPTION], "tools");
});

Deno.test("a new server that refuses server/discover counts as failed", async () => {
  using project = new Project();
  await using wire = await listening(project);
  project.write("unwilling");
  project.touch();
  await wire.logged(/refused server\/discover/);
});

Deno.test("a line past the limit fails its own request, and nothing else", async () => {
  using project = new Project();
  await using wire = await Wire.initialized(project);
  const { pid } = await wire.ask(1, "echo");
  const params = { name: "echo", arguments: { id: 9, value: "x".repeat(LIMIT) } };
  wire.sendLine(JSON.stringify({ method: "tools/call", params, jsonrpc: "2.0", id: "last" }));
  has((await wire.reply("last")).error.message, "this request", "limit of 64 MB");
  has((await wire.ask(2, "repeat", LIMIT)).message, "the reply", "limit of 64 MB");
  wire.sendLine(`${params.arguments.value}x`);
  has((await wire.reply(null)).error.message, "limit of 64 MB");
  assert.equal((await wire.ask(3, "echo")).pid, pid);
});
