import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { MAX_PACKET_BYTES } from "../../src/dbgp/framing.ts";
import { MAX_XML_DEPTH } from "../../src/dbgp/xml.ts";
import { MAX_UNIDENTIFIED } from "../../src/debugger/launch/connection-router.ts";
import { MAX_SESSIONS } from "../../src/debugger/launch/run.ts";
import { uriFromPath } from "../../src/project/paths.ts";
import { has, lacks } from "../support/client.ts";
import {
  dial,
  fakeEngine,
  packet,
  readsVariables,
  stringProperty,
} from "../support/fake-engine.ts";
import { browse, eventually, isFree } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

const PAGE = "<?php\n$a = 1;\n$b = 2;\necho 'end';\n";

/** Has xdbg listen, and gives the way to connect a fake engine that claims to run the page. */
async function listening({ write, call, dbgPort, inside }, options = {}) {
  await write({ "page.php": PAGE });
  await call("listen", { background: true, breakpoints: ["page.php:2"], ...options });
  return (more = {}) => fakeEngine(dbgPort, { uri: uriFromPath(`${inside}/page.php`), ...more });
}

async function debugsRealPhp({ call, url }) {
  has(await call("request", { url: url("page.php"), breakpoints: ["page.php:4"] }), "page.php:");
  has(await call("detach"), "detached");
}

function nested(levels) {
  const open = '<property name="$at" type="array" numchildren="1">';
  return open.repeat(levels) + "</property>".repeat(levels);
}

scenario("a packet past the limit is refused on its length alone", async (s) => {
  await using engine = await (await listening(s))();
  has(await s.call("wait"), "break at page.php:2");
  await engine.write(Buffer.from(`${MAX_PACKET_BYTES + 1}\0`));
  await eventually(() => engine.isClosed);
  has(await s.call("wait"), "connection lost", "page.php:2", `limit of ${MAX_PACKET_BYTES} bytes`);
  await debugsRealPhp(s);
});

scenario("a packet just within the limit is read", async (s) => {
  await using engine = await (await listening(s))();
  await s.call("wait");
  await engine.write(
    packet(`<stream type="stdout">${"A".repeat(MAX_PACKET_BYTES - 100)}</stream>`),
  );
  has(await s.call("step_over"), "break at page.php:3");
});

scenario("a peer gets no room for a large packet before its init", async (s) => {
  await using xdbg = await s.connect(["--log-level", "info"]);
  await listening({ ...s, ...xdbg });
  await using peer = await dial(s.dbgPort);
  await peer.write(Buffer.from("1000000\0"));
  await eventually(() => peer.isClosed);
  await eventually(() => xdbg.stderr().includes("larger than the limit"));
  has(await xdbg.call("status"), "state: listening");
});

for (const levels of [MAX_XML_DEPTH, 200_000]) {
  scenario(`a reply nested ${levels} deep ends that session alone`, async (s) => {
    const answers = {};
    await using engine = await (await listening(s))({ answers });
    await s.call("wait");
    answers.eval = () => nested(levels);
    has(await s.call("step_over"), "connection lost", /nests deeper than the limit|is not XML/);
    await eventually(() => engine.isClosed);
    await debugsRealPhp(s);
  });
}

scenario("PHP that dies under a background listen is not said to have run through", async (s) => {
  await s.write({ "dies.php": "<?php\nshell_exec('kill -9 ' . getmypid());\necho 'end';\n" });
  await s.call("listen", { background: true, breakpoints: ["dies.php:3"] });
  has(await browse(s.url("dies.php?XDEBUG_SESSION=1")), /^502/);
  has(await s.call("wait", { timeoutMs: 5000 }), "connection lost", "Still listening");
});

scenario("a reply nested just within the limit is read", async (s) => {
  const connect = await listening(s);
  const deep = () => nested(MAX_XML_DEPTH - 1);
  await using _ = await connect({ answers: { eval: deep } });
  has(await s.call("wait"), "break at page.php:2");
  has(await s.call("step_over"), "break at page.php:3");
});

scenario("a connection that never sends init holds nobody up, and is closed", async (s) => {
  await listening(s);
  await using silent = await dial(s.dbgPort);
  await using stammering = await dial(s.dbgPort);
  await stammering.write(packet("<init/>").subarray(0, 20));
  const page = browse(s.url("page.php?XDEBUG_SESSION=1"));
  has(await s.call("wait"), "break at page.php:2");
  await eventually(() => silent.isClosed && stammering.isClosed);
  has(await s.call("run"), "script finished");
  assert.equal(await page, "200 end");
});

scenario("past the limit of silent connections the oldest go, and ours gets in", async (s) => {
  await using xdbg = await s.connect(["--log-level", "info"]);
  await listening({ ...s, ...xdbg });
  await using peers = new AsyncDisposableStack();
  const crowd = [];
  while (crowd.length < MAX_UNIDENTIFIED + 20) crowd.push(peers.use(await dial(s.dbgPort)));
  await eventually(() => crowd.slice(0, 20).every(({ isClosed }) => isClosed));
  await eventually(() => xdbg.stderr().includes("Dropped a connection"));
  lacks(xdbg.stderr().split("\n").find((line) => line.includes("Dropped")), "never sent init");
  await debugsRealPhp({ ...s, ...xdbg });
});

scenario("past the limit of sessions a peer is let go, and our request gets in", async (s) => {
  const connect = await listening(s);
  await using peers = new AsyncDisposableStack();
  const crowd = [];
  while (crowd.length < MAX_SESSIONS + 3) crowd.push(peers.use(await connect()));
  const got = (name) => crowd.filter(({ commands }) => commands.some((sent) => sent.name === name));
  const paused = () => crowd.filter(({ commands }) => commands.some(readsVariables));
  await eventually(() => paused().length + got("detach").length === crowd.length);
  assert.deepEqual([got("detach").length, got("stop").length], [3, 0]);
  await debugsRealPhp(s);
  await eventually(() => crowd.every(({ isClosed }) => isClosed) && isFree(s.dbgPort));
});

const CHATTER = [
  '<stream type="stdout" encoding="base64"><![CDATA[bm9pc2U=]]></stream>',
  '<notify name="user"/>',
  '<notify name="breakpoint_resolved"><breakpoint id="unknown" lineno="9"/></notify>',
  '<notify name="error"/>',
  `<response transaction_id="999999">${stringProperty("$at", "stray")}</response>`,
].map(packet);

const DISORDERS = {
  "replies in reverse order": (packets) => packets.toReversed(),
  "notify, stream and stray packets around each reply": (packets) =>
    packets.flatMap((one) => [...CHATTER, one, ...CHATTER]),
  "replies sent byte by byte": (packets) =>
    [...Buffer.concat(packets)].map((byte) => Uint8Array.of(byte)),
};

for (const [disorder, arrange] of Object.entries(DISORDERS)) {
  scenario(`${disorder} change no result`, async (s) => {
    await using engine = await (await listening(s))({ arrange, lastLine: 3 });
    has(await s.call("wait"), "break at page.php:2 in {main}", '$at = "line 2"');
    has(await s.call("step_over"), "break at page.php:3", '$at: "line 2" → "line 3"');
    has(await s.call("context"), '$at = "line 3"');
    has(await s.call("run"), "script finished");
    await eventually(() => engine.isClosed);
  });
}

scenario(
  "an engine that answers a resume with an earlier connection's eval is let go",
  async (s) => {
    const stale = packet('<response command="eval" transaction_id="99999"/>');
    const arrange = (packets) =>
      packets.map((one) => Buffer.from(one).includes('command="step_over"') ? stale : one);
    await using engine = await (await listening(s))({ arrange });
    await s.call("wait");
    has(await s.call("step_over"), "connection lost", "an earlier connection");
    await eventually(() => engine.isClosed);
  },
);

scenario("a warning that comes during a pause is kept for the outcome", async (s) => {
  await using engine = await (await listening(s))({ lastLine: 2 });
  await s.call("wait");
  const place = `filename="${uriFromPath(`${s.inside}/page.php`)}" lineno="3"`;
  await engine.write(packet(
    `<notify name="error"><xdebug:message ${place} type="Warning">out of turn</xdebug:message></notify>`,
  ));
  has(await s.call("run"), "script finished", "out of turn", "page.php:3");
});
