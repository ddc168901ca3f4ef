import assert from "node:assert/strict";
import { parseFlags } from "../../src/cli/flags.ts";
import { openWorkspace, SETTING_FLAGS } from "../../src/cli/setting-flags.ts";
import { Toolbox } from "../../src/tools/toolbox.ts";
import { has, lacks } from "../support/client.ts";
import { browse, eventually, isFree } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

const PAGE = "<?php\n$who = $_GET['who'] ?? $argv[1];\ntouch(\"past-$who\");\necho $who;\n";
const NEVER = 3_600_000;

/** The tools in this process, since only here can the idle limits be shortened. */
function toolsWith({ args, root }, idleLimits) {
  const surroundings = { cwd: root, env: { PATH: Deno.env.get("PATH") } };
  const workspace = openWorkspace(parseFlags(args, SETTING_FLAGS), undefined, surroundings);
  const toolbox = new Toolbox(workspace, idleLimits);
  return {
    async call(name, given = {}) {
      const { text, isError } = await toolbox.call(name, given, { client: "xdbg-tests" });
      assert.ok(!isError, text);
      return text;
    },
    [Symbol.asyncDispose]: () => toolbox.close(),
  };
}

scenario("a script left paused is detached, and the next call says so once", async (s) => {
  await s.write({ "page.php": PAGE });
  await using tools = toolsWith(s, { pausedMs: 300, listeningMs: NEVER });
  const launch = { url: s.url("page.php?who=left"), breakpoints: ["page.php:3"] };
  has(await tools.call("request", launch), "break at page.php:3");
  await eventually(() => Deno.stat(`${s.inside}/past-left`));
  has(await tools.call("wait"), "Run 1 was left paused", "detached", "HTTP 200", "\nleft");
  lacks(await tools.call("status"), "left paused");
  await eventually(() => isFree(s.dbgPort));
});

scenario("an idle background listen is disarmed, and the next call says so", async (s) => {
  await s.write({ "page.php": PAGE });
  await using tools = toolsWith(s, { pausedMs: NEVER, listeningMs: 300 });
  has(await tools.call("listen", { background: true, breakpoints: ["page.php:3"] }), "listening");
  await eventually(() => isFree(s.dbgPort));
  assert.equal(await browse(s.url("page.php?who=late&XDEBUG_SESSION=1")), "200 late");
  has(await tools.call("status"), "listen was disarmed", /state: (no session|stopping)/);
});

scenario("a call that waits keeps a background listen armed past its idle limit", async (s) => {
  await using tools = toolsWith(s, { pausedMs: NEVER, listeningMs: 300 });
  await tools.call("listen", { background: true });
  const waited = await tools.call("wait", { timeoutMs: 900 });
  has(waited, /^listening/);
  lacks(waited, "was disarmed");
});

scenario("a listen that expires during a pause leaves the pause alone", async (s) => {
  await s.write({ "page.php": PAGE });
  await using tools = toolsWith(s, { pausedMs: NEVER, listeningMs: 300 });
  await tools.call("listen", { background: true, breakpoints: ["page.php:3"] });
  const stop = tools.call("wait");
  const page = browse(s.url("page.php?who=kept&XDEBUG_SESSION=1"));
  has(await stop, "break at page.php:3");
  await eventually(() => isFree(s.dbgPort));
  has(await tools.call("step_over"), "break at page.php:4", "listen was disarmed");
  has(await tools.call("run"), "script finished");
  assert.equal(await page, "200 kept");
});

scenario("a script left paused under a background listen is detached", async (s) => {
  await s.write({ "page.php": PAGE });
  await using tools = toolsWith(s, { pausedMs: 300, listeningMs: NEVER });
  await tools.call("listen", { background: true, breakpoints: ["page.php:3"] });
  assert.equal(await browse(s.url("page.php?who=unseen&XDEBUG_SESSION=1")), "200 unseen");
  has(await tools.call("status"), "was left paused");
});

scenario("two servers share one port: commands move, and a request waits its turn", async (s) => {
  await s.write({ "page.php": PAGE });
  await using second = await s.connect();
  const breakpoints = ["page.php:4"];
  const request = (who) => ({ url: s.url(`page.php?who=${who}`), breakpoints });
  await s.call("listen", { background: true, breakpoints });
  has(
    await second.call("run_command", { command: "php page.php moved", breakpoints }),
    '$who = "moved"',
    `(pid ${s.pid}), so commands use a private port`,
  );
  has(await second.call("run"), "stdout: moved");
  has(await second.fail("request", { ...request("early"), timeoutMs: 100 }), `pid ${s.pid}`);

  const waiting = second.call("request", request("second"));
  has(await s.call("wait", { timeoutMs: 200 }), /^listening: nothing has stopped yet\./);
  await s.call("detach");
  has(await waiting, '$who = "second"');
  // A pause gives the port back, so both can be paused at once.
  has(await s.call("request", request("first")), '$who = "first"');
  has(await second.call("run"), "HTTP 200", "\nsecond");
  has(await s.call("run"), "HTTP 200", "\nfirst");
});

scenario("only the last ten runs are kept", async ({ write, call, fail, url }) => {
  await write({ "page.php": PAGE });
  for (let run = 1; run <= 12; run++) {
    await call("request", { url: url(`page.php?who=r${run}`), record: "page.php" });
  }
  for (const run of [3, 12]) has(await call("history", { run, variable: "$who" }), `"r${run}"`);
  for (const run of [1, 2]) has(await fail("history", { run }), `run ${run} is not kept`);
});

scenario("a worker is detached when its background listen expires", async (s) => {
  await s.write({
    "worker.php": "<?php\nwhile (!file_exists('job')) usleep(20000);\ntouch('done');\n",
  });
  await using tools = toolsWith(s, { pausedMs: NEVER, listeningMs: 1000 });
  await tools.call("listen", { background: true, breakpoints: ["worker.php:3"] });
  const worker = s.shell("XDEBUG_MODE=debug XDEBUG_SESSION=1 timeout 30 php worker.php");
  await eventually(async () => /^session 1/m.test(await tools.call("status")));
  await eventually(() => isFree(s.dbgPort));
  await s.shell("touch job");
  await worker;
  await Deno.stat(`${s.inside}/done`);
});
