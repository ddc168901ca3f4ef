import assert from "node:assert/strict";
import { isHostProgram } from "../../src/host/shell.ts";
import { has, lacks } from "../support/client.ts";
import { browse, eventually, isFree } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

// Every request dials us, as under DDEV.
const scenario = scenarios({ ini: "xdebug.start_with_request=yes" });

const PAGE =
  "<?php\nusleep((int) ($_GET['nap'] ?? 0));\n$who = $_GET['who'] ?? 'health';\necho $who;\n";

scenario(
  "health checks beside our request finish undisturbed, and are counted",
  async ({ write, call, url }) => {
    await write({ "page.php": PAGE });
    let isOver = false;
    const answers = [];
    const checks = (async () => {
      for (let count = 0; !isOver && count < 5000; count++) {
        answers.push(
          await browse(url("page.php")),
        );
      }
    })();
    has(
      await call("request", {
        url: url("page.php?who=us&nap=400000"),
        breakpoints: ["page.php:4"],
      }),
      '$who = "us"',
      "hit 1",
    );
    has(await call("run"), "\nus\n", /\d+ other connections? (was|were) let go \(page.php\)/);
    isOver = true;
    await checks;
    assert.deepEqual(new Set(answers), new Set(["200 health"]));
  },
);

scenario("a child process's and a fork's breakpoints hit", async ({ write, call }) => {
  await write({
    "child.php": "<?php\n$role = 'child';\necho $role;\n",
    "parent.php":
      "<?php\nsystem('php child.php');\n$pid = pcntl_fork();\nif ($pid === 0) {\n  exit(0);\n}\npcntl_wait($status);\necho ' parent';\n",
  });
  has(
    await call("run_command", {
      command: "php parent.php",
      breakpoints: ["child.php:3", "parent.php:5", "parent.php:8"],
    }),
    "break at child.php:3",
    "session 2",
  );
  has(await call("run"), "break at parent.php:5", "$pid = 0", "session 3");
  has(await call("run"), "break at parent.php:8");
  has(await call("run"), "stdout: child parent");
});

scenario(
  "the app's request to itself is let go, and others debugs it",
  async ({ write, call, url, webPort }) => {
    await write({
      "page.php": PAGE,
      "self.php":
        `<?php\n$got = file_get_contents('http://127.0.0.1:${webPort}/page.php?who=inner');\necho "got $got";\n`,
    });
    has(
      await call("request", { url: url("self.php"), breakpoints: ["page.php:4"] }),
      "got inner",
      "1 other connection was let go (page.php); others: true",
    );
    has(await call("rerun", { others: true }), "break at page.php:4", '$who = "inner"');
    has(await call("run"), "got inner");
    await call("rerun", { others: false, breakpoints: ["self.php:2"] });
    has(
      await call("eval", {
        expression: `file_get_contents('http://127.0.0.1:${webPort}/page.php?who=evaluated')`,
      }),
      "evaluated",
    );
  },
);

scenario(
  "several sessions pause at once, and status chooses among them",
  async ({ write, call, fail, url }) => {
    await write({ "page.php": PAGE });
    has(await call("listen", { background: true, breakpoints: ["page.php:4"] }), "listening");
    has(await call("wait", { timeoutMs: 50 }), "listening: nothing has stopped yet");
    const first = browse(url("page.php?who=first"));
    has(await call("wait"), '$who = "first"');
    const second = browse(url("page.php?who=second"));
    await eventually(async () => /session 2.*paused/.test(await call("status")));
    has(await call("wait"), '$who = "second"', "session 2");
    has(
      await call("status", { session: 1 }),
      "session 1 (current): paused at page.php:4",
      "session 2: paused at page.php:4",
    );
    has(await fail("status", { session: 9 }), "sessions are 1, 2");
    assert.equal(await call("eval", { expression: "$who" }), '"first"');
    has(await call("run"), "session 1: script finished", "session 2 (current): paused");
    assert.equal(await first, "200 first");
    has(await call("run"), "script finished", "Still listening");
    assert.equal(await second, "200 second");
    has(await call("status"), "state: listening");
  },
);

scenario(
  "a step tells of its own session, and that another waits",
  async ({ write, call, url }) => {
    await write({ "page.php": PAGE });
    await call("listen", { background: true, breakpoints: ["page.php:3"] });
    const pages = [browse(url("page.php?who=first"))];
    await call("wait");
    pages.push(browse(url("page.php?who=second")));
    await eventually(async () => /session 2.*paused/.test(await call("status")));
    has(await call("step_over"), "(step; session 1)", '→ "first"', "paused too: session 2");
    await call("detach");
    assert.deepEqual(await Promise.all(pages), ["200 first", "200 second"]);
  },
);

scenario(
  "a background listen lets the uninteresting run through, outlives a launch, and is disarmed by detach",
  async ({ write, call, url, dbgPort }) => {
    await write({ "page.php": PAGE, "other.php": "<?php echo 'other';" });
    await call("listen", { background: true, log: ["page.php:4 who={$who}"] });
    assert.equal(await browse(url("other.php")), "200 other");
    const own = await call("request", { url: url("page.php?who=own") });
    lacks(own, "who=", "Detached");
    assert.equal(await browse(url("page.php?who=browser")), "200 browser");
    has(await call("wait"), 'page.php:4 who="browser"', "Still listening");
    assert.ok(!isFree(dbgPort));
    has(await call("detach"), "detached");
    await eventually(() => isFree(dbgPort));
    has(await call("status"), "no session");
  },
);

scenario(
  "listen returns started with the breakpoints applied, and says how to trigger when nothing comes",
  async ({ write, call, fail, url, dbgPort }) => {
    await write({ "page.php": PAGE });
    has(
      await fail("listen", { timeoutMs: 100 }),
      "Nothing connected",
      "XDEBUG_SESSION",
      `port ${dbgPort}`,
      "worker",
    );
    await eventually(() => isFree(dbgPort));
    await call("set_breakpoint", { file: "page.php", line: 2 });
    const listening = call("listen");
    await eventually(async () => (await call("status")).includes("listening"));
    const page = browse(url("page.php"));
    has(await listening, "started at page.php:2");
    has(await call("status"), "state: started");
    has(await call("run"), "break at page.php:2 in {main} (breakpoint 1, hit 1)");
    has(await call("step_over"), "break at page.php:3");
    has(await call("run"), "stopping: script finished");
    assert.equal(await page, "200 health");
  },
);

scenario(
  "a worker that was started earlier is explained, and its way round works",
  async ({ write, call, fail, shell, xdebug }) => {
    const job = xdebug >= 3.1 ? "xdebug_connect_to_client();" : "xdebug_break();";
    await write({
      "worker.php":
        `<?php\nfor ($i = 0; $i < 1500 && !file_exists('quit'); $i++) {\n  usleep(20000);\n  if (file_exists('job')) { ${job}\n    $job = 1;\n    break;\n  }\n}\n`,
    });
    const worker = shell("XDEBUG_MODE=debug php -d xdebug.start_with_request=trigger worker.php");
    has(
      await fail("listen", { timeoutMs: 300 }),
      "makes no new connection",
      "run_command and background",
    );
    await call("listen", { background: true, breakpoints: ["worker.php:6"] });
    await shell("touch job");
    has(await call("wait"), /break at worker.php:[56]/);
    await call("detach");
    await worker;
    await shell("rm job");
  },
);

scenario(
  "with an IDE on the port, commands move to a private one, and requests name the holder",
  async ({ write, call, fail, url, dbgPort }) => {
    await write({ "page.php": PAGE });
    const ide = Deno.listen({ port: dbgPort });
    has(
      await call("run_command", { command: "php page.php", breakpoints: ["page.php:4"] }),
      "break at page.php:4",
      `(pid ${Deno.pid}), so commands use a private port`,
    );
    has(
      await fail("request", { url: url("page.php"), timeoutMs: 200 }),
      `port ${dbgPort} is held by`,
      `pid ${Deno.pid}`,
    );
    has(await call("status"), "state: break");
    const waiting = call("request", { url: url("page.php?who=turn") });
    setTimeout(() => ide.close(), 200);
    has(await waiting, "turn");
  },
);

scenario(
  "an IDE that takes the port during a pause keeps it, and the resume says so",
  async ({ write, call, url, dbgPort }) => {
    await write({ "page.php": PAGE });
    await call("request", { url: url("page.php?nap=100000"), breakpoints: ["page.php:2"] });
    using _ide = await eventually(() => Deno.listen({ port: dbgPort }));
    has(await call("run"), "HTTP 200", "new connections were missed");
  },
);

scenario("host runs a trigger here, and adopts what connects", async ({ write, call, url }) => {
  await write({ "page.php": PAGE });
  const command = `php -n -r 'echo file_get_contents($argv[1]);' '${url("page.php?who=host")}'`;
  has(
    await call("run_command", { command, host: true, breakpoints: ["page.php:4"] }),
    '$who = "host"',
  );
  has(await call("run"), "exit code 0", "stdout: host");
}, { flags: ["--allow-host-commands"] });

scenario("Composer keeps Xdebug, and the other tools are told to", async ({ write, call }) => {
  await write({
    "composer.json": '{"scripts": {"hook": "Hook::run"}, "autoload": {"classmap": ["Hook.php"]}}',
    "Hook.php":
      "<?php\nclass Hook { static function run() {\n  echo getenv('PHPSTAN_ALLOW_XDEBUG'), getenv('PSALM_ALLOW_XDEBUG'), getenv('DRUSH_ALLOW_XDEBUG');\n} }\n",
  });
  has(
    await call("run_command", {
      command: "COMPOSER_ALLOW_SUPERUSER=1 COMPOSER_DISABLE_NETWORK=1 composer -n run-script hook",
      breakpoints: ["Hook.php:3"],
    }),
    "break at Hook.php:3",
  );
  has(await call("run"), "111");
}, { only: ["local"], ignore: !isHostProgram("composer") });
