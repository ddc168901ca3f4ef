import assert from "node:assert/strict";
import { RUNS_KEPT } from "../../src/debugger/launch/run-registry.ts";
import { has, lacks } from "../support/client.ts";
import { browse, eventually, freePort } from "../support/network.ts";
import { connectTracing, startSite } from "./sites.ts";

const FILES = {
  "word.php": "<?php\n$word = strrev('pohs');\necho $word;\n",
  "long.php": `<?php
function pad($n) { return str_pad("$n", 200); }
for ($i = 0; $i < 20000; $i++) $last = pad($i);
echo 'reached ', $i;
`,
  "login.php": `<?php session_start();
$_SESSION['user'] = strrev($_POST['user']);
header('Location: /home.php', true, 303);`,
  "home.php":
    "<?php session_start();\n$name = ucfirst($_SESSION['user']);\necho \"Hello $name\";\n",
  "fork.php": `<?php
$word = pcntl_fork() ? strrev('tnerap') : strrev('dlihc');
pcntl_wait($status);`,
  "info.php": `<?php
class Card { function __debugInfo() { return ['number' => 'hidden']; } }
$card = new Card;
echo 'done';`,
};

Deno.test("the trace collector", async (t) => {
  await using site = await startSite("local", { files: FILES, ini: "session.save_path=/tmp" });
  const { url } = site;

  await t.step("at the cap the trace stops, PHP finishes, and the result says so", async () => {
    await using xdbg = await connectTracing(site, ["--max-trace-mb", "1"]);
    for (
      const [tool, args] of [
        ["request", { url: url("long.php") }],
        ["run_command", { command: "php long.php" }],
      ]
    ) {
      const text = await xdbg.call(tool, { ...args, trace: true });
      has(text, "reached 20000", "Only the first 1 MB were kept", "--max-trace-mb");
      const trace = await xdbg.lastTrace();
      assert.ok(trace.length > 990_000 && trace.length <= 1e6 && trace.endsWith("\n"));
    }
    has(await xdbg.call("profile", { kind: "time" }), "Only the first 1 MB");
  });

  await t.step("each hop of a login is traced, with the jar's session", async () => {
    await using xdbg = await connectTracing(site);
    const login = { url: url("login.php"), form: { user: "nna" }, followRedirects: true };
    has(await xdbg.call("request", { ...login, jar: "ann", trace: true }), "Hello Ann");
    const traces = await Promise.all(
      (await xdbg.tracePaths()).map((path) => Deno.readTextFile(path)),
    );
    assert.equal(traces.length, 2);
    has(traces[0], /\tR\t+'ann'/, "TRACE END");
    has(traces[1], "\t$name = 'Ann'", "TRACE END");
    await xdbg.call("request", { url: url("home.php"), jar: "ann" });
    has(await xdbg.call("profile", { kind: "calls" }), 'ucfirst("ann")');
  });

  await t.step("a trace goes with its run", async () => {
    await using xdbg = await connectTracing(site);
    await xdbg.call("request", { url: url("word.php"), trace: true });
    for (let run = 1; run < RUNS_KEPT; run++) await xdbg.call("request", { url: url("word.php") });
    assert.equal((await xdbg.tracePaths()).length, 1);
    await xdbg.call("request", { url: url("word.php") });
    await eventually(async () => (await xdbg.tracePaths()).length === 0, "the trace is removed");
  });

  await t.step("the result names a __debugInfo that tracing ran", async () => {
    await using xdbg = await connectTracing(site);
    const text = await xdbg.call("run_command", { command: "php info.php", trace: true });
    has(text, "Tracing ran __debugInfo of Card");
    lacks(text, "private");
  });

  await t.step("a fork has a trace of its own", async () => {
    await using xdbg = await connectTracing(site);
    has(await xdbg.call("run_command", { command: "php fork.php", trace: true }), "exit code 0");
    has(await xdbg.call("trace", { calls: "strrev" }), '"child"', '"parent"');
  });

  await t.step("a request to a server that xdbg started is traced", async () => {
    await using xdbg = await connectTracing(site);
    const address = `127.0.0.1:${freePort()}`;
    await xdbg.call("run_command", { command: `php -S ${address}`, background: true });
    await eventually(() => browse(`http://${address}/none`), "php -S listens");
    const text = await xdbg.call("request", { url: `http://${address}/word.php`, trace: true });
    has(text, "HTTP 200", "(private php -S");
    has(await xdbg.lastTrace(), "\t$word = 'shop'", "TRACE END");
  });

  await t.step("--no-eval allows traces and profiles", async () => {
    await using xdbg = await connectTracing(site, ["--no-eval"]);
    await xdbg.call("request", { url: url("word.php"), trace: true });
    has(await xdbg.lastTrace(), "\t$word = 'shop'");
    has(await xdbg.call("profile", { kind: "coverage" }), "word.php all ran");
  });

  await t.step("--read-only triggers nothing, but traces what a browser sends", async () => {
    await using xdbg = await connectTracing(site, ["--read-only"]);
    has(await xdbg.fail("request", { url: url("word.php"), trace: true }), "--read-only");
    has(await xdbg.fail("profile", { url: url("word.php") }), "--read-only");
    await xdbg.call("listen", { background: true, trace: true });
    assert.equal(await browse(url("word.php?XDEBUG_SESSION=1")), "200 shop");
    has(await xdbg.call("wait"), "(private php-fpm");
    has(await xdbg.lastTrace(), "\t$word = 'shop'", "TRACE END");
  });
});
