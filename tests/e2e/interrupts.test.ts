import assert from "node:assert/strict";
import { connect, has, lacks } from "../support/client.ts";
import { browse, eventually, freePort, isFree } from "../support/network.ts";
import { scenarios, startStack, TARGETS } from "../support/stack.ts";

const scenario = scenarios({ ini: "xdebug.control_socket=time" });

// Bounded, so that a failing test leaves nothing spinning.
const SPIN = `<?php
file_put_contents('/tmp/' . ($argv[1] ?? $_GET['name']), getmypid());
$end = time() + 50;
while (time() < $end) {
  $laps = ($laps ?? 0) + 1;
}
`;
const GATE =
  "<?php\nfor ($i = 0; $i < 2500 && !file_exists('open'); $i++) usleep(20000);\nunlink('open');\necho 'through';\n";

async function spinner({ write, shell }) {
  await write({ "spin.php": SPIN });
  const name = `spin-${crypto.randomUUID()}`;
  let pid;
  return {
    name,
    started: async () =>
      pid = await eventually(() =>
        shell(`test -s /tmp/${name} && cat /tmp/${name} && rm /tmp/${name}`)
      ),
    isAlive: async () => /^[^Z]/.test(await shell(`ps -o stat= -p ${pid} || true`)),
  };
}

const untilRunning = ({ call }) =>
  eventually(async () => (await call("status")).includes("session 1 (current): running"));

scenario("a timeout ends the wait, never the run", async (s) => {
  await s.write({ "gate.php": GATE });
  const launch = s.attempt("request", {
    url: s.url("gate.php"),
    breakpoints: ["gate.php:4"],
    timeoutMs: 1500,
  });
  await untilRunning(s);
  has((await launch).text, /^running/);
  has(await s.fail("step_over"), "the script is running");
  assert.equal(await s.call("stack"), "(no stack — not paused?)");
  has(await s.call("run", { timeoutMs: 20 }), /^running/);
  await s.shell("touch open");
  has(await s.call("wait"), "break at gate.php:4");
  has(await s.call("wait"), "break at gate.php:4");
});

scenario("a cancelled call loses nothing, and a long wait reports progress", async (s) => {
  await s.write({ "gate.php": GATE });
  const cancel = new AbortController();
  const options = { signal: cancel.signal, onprogress: () => cancel.abort() };
  await assert.rejects(
    s.attempt("run_command", { command: "php gate.php", breakpoints: ["gate.php:4"] }, options),
  );
  await s.shell("touch open");
  await eventually(async () => (await s.call("status")).includes("state: break"));
  has(await s.call("run"), "break at gate.php:4");
  has(await s.call("run"), "stdout: through");
}, { only: ["local"] });

scenario(
  "pause interrupts a busy command while another call waits, and stop ends it with its children",
  async (s) => {
    const [parent, child] = [await spinner(s), await spinner(s)];
    const launch = s.call("run_command", {
      command:
        `XDEBUG_MODE=off php spin.php ${child.name} & php spin.php ${parent.name}; touch after`,
    });
    await Promise.all([parent.started(), child.started()]);
    has(await s.call("pause"), /break at spin.php:[45] in \{main\} \(pause\)/, "$laps = ");
    has(await launch, "(pause)");
    const resumed = s.call("run");
    await untilRunning(s);
    has(await s.call("stop"), /^stopped/);
    has(await resumed, "stopped");
    assert.deepEqual([await parent.isAlive(), await child.isAlive()], [false, false]);
    assert.equal(await s.shell("ls after 2>/dev/null || true"), "");
  },
);

scenario(
  "a busy request pauses through the control socket, or says why not; stop ends its worker alone",
  async (s) => {
    const spin = await spinner(s);
    const launch = s.call("request", { url: s.url(`spin.php?name=${spin.name}`) });
    await spin.started();
    if (s.xdebug >= 3.3) {
      has(await s.call("pause"), "(pause)");
      has(await s.call("run", { timeoutMs: 20 }), "running");
    } else has(await s.fail("pause"), "no control socket", "rerun with a breakpoint");
    has(await s.call("stop"), /^stopped/);
    await launch;
    await eventually(async () => !await spin.isAlive());
    await s.ready();
  },
);

scenario("stop ends a paused request, and detach lets one finish", async ({ write, call, url }) => {
  await write({ "two.php": "<?php\necho 'one';\necho 'two';\n" });
  await call("request", { url: url("two.php"), breakpoints: ["two.php:3"] });
  const stopped = await call("stop");
  has(stopped, /^stopped/);
  lacks(stopped, "onetwo", "finished");
  await call("rerun");
  has(await call("detach"), /^detached/, "onetwo");
  assert.equal(await call("stop"), "stopped (no session)");
});

scenario("stop does not let the shell go on, even when PHP halts at that moment", async (s) => {
  const spin = await spinner(s);
  const command = `php spin.php ${spin.name}; touch went-on`;
  const launch = s.call("run_command", { command, log: ["spin.php:5 {$laps}"] });
  await spin.started();
  has(await s.call("stop"), /^stopped/);
  await launch;
  await eventually(async () => !await spin.isAlive());
  assert.equal(await s.shell("ls went-on 2>/dev/null || true"), "");
});

scenario("a command that a later launch let go of can still be stopped", async (s) => {
  const spin = await spinner(s);
  await s.attempt("run_command", { command: `php spin.php ${spin.name}`, timeoutMs: 100 });
  await spin.started();
  await eventually(async () => /pid \d/.test(await s.call("status")));
  has(
    await s.call("run_command", { command: "php version.php" }),
    "Detached run 1, which was still running",
  );
  has(await s.call("status"), "was detached and still runs");
  has(await s.call("stop"), /^stopped/);
  assert.equal(await spin.isAlive(), false);
});

scenario("stop does not claim to end a request that was detached", async (s) => {
  await s.write({ "gate.php": GATE });
  await s.call("request", { url: s.url("gate.php"), stopOnEntry: true });
  has(await s.call("detach"), "the script runs on");
  has(await s.call("stop"), "it may run on");
  await s.shell("touch open");
  await eventually(async () => await s.shell("ls open 2>/dev/null || true") === "");
});

scenario("a listen that detach ends says that no script came", async ({ call }) => {
  const listening = call("listen");
  await eventually(async () => (await call("status")).includes("listening"));
  assert.equal(await call("detach"), "detached; no longer listening");
  assert.equal(await listening, "detached; no longer listening");
}, { only: ["local"] });

scenario("stop also ends code that eval is stuck in", async (s) => {
  await s.write({ "two.php": "<?php\necho 'one';\n" });
  await s.call("request", { url: s.url("two.php"), stopOnEntry: true });
  has(await s.fail("eval", { expression: "sleep(50)", timeoutMs: 100 }), "still busy", "stop");
  has(await s.call("stop"), /^stopped/);
  has(await s.call("rerun"), "(entry)");
});

scenario(
  "PHP killed while paused is connection lost, with the last place",
  async ({ write, call, fail, url, shell }) => {
    await write({ "two.php": "<?php\necho 'one';\necho 'two';\n" });
    await call("request", { url: url("two.php"), breakpoints: ["two.php:3"] });
    await shell(`kill -9 ${await call("eval", { expression: "getmypid()" })}`);
    await eventually(async () => (await call("status")).includes("state: stopping"));
    has(await fail("context"), "connection lost at two.php:3");
    const outcome = await call("run");
    has(outcome, "connection lost", "while paused at two.php:3", "HTTP 502");
    lacks(outcome, "finished");
  },
);

scenario(
  "each launch that never reaches PHP comes back as itself",
  async ({ write, fail, url }) => {
    await write({ "typo.php": "<?php echo (;" });
    has(await fail("request", { url: `http://127.0.0.1:${freePort()}/` }), /refused/i);
    has(
      await fail("request", { url: url("missing.css") }),
      "HTTP 404",
      "error page: 404 Not Found",
      "without PHP",
    );
    has(await fail("run_command", { command: "phq typo.php" }), "exit code 127", "not found");
    has(await fail("run_command", { command: "php nope.php" }), "Could not open input file");
    has(
      await fail("run_command", { command: "php typo.php" }),
      "syntax error",
      "typo.php on line 1",
    );
  },
);

scenario("a stopped container comes back as itself", async ({ connect }) => {
  await using xdbg = await connect(["--container-exec", "docker exec xdbg-no-such-container"]);
  has(await xdbg.fail("run_command", { command: "php -v" }), "No such container", "not running");
}, { only: TARGETS.slice(1, 2) });

for (const how of ["SIGTERM", "SIGKILL", "end of input"]) {
  scenario(
    `after ${how}, a paused request finishes and the port is free`,
    async ({ write, call, url, shell, pid, closed, client, dbgPort }) => {
      await write({ "late.php": "<?php\nignore_user_abort(true);\ntouch('finished');\n" });
      await call("request", { url: url("late.php"), breakpoints: ["late.php:3"], others: true });
      if (how === "end of input") client.transport._process.stdin.end();
      else Deno.kill(pid, how);
      await closed;
      await eventually(async () => await shell("rm finished && echo yes"));
      assert.ok(isFree(dbgPort));
    },
  );
}

scenario("shutdown ends a command that we started, inside the container too", async (s) => {
  const spin = await spinner(s);
  await s.attempt("run_command", { command: `php spin.php ${spin.name}`, timeoutMs: 1500 });
  await spin.started();
  s.client.transport._process.stdin.end();
  await s.closed;
  await eventually(async () => !await spin.isAlive());
});

Deno.test("a 504 during a pause is put down to the pause, and the session lives on", async () => {
  await using stack = await startStack("local", { fastcgi: "fastcgi_read_timeout 1s;" });
  await using xdbg = await stack.connect();
  await stack.write({ "two.php": "<?php\n$a = 1;\necho $a;\n" });
  await xdbg.call("request", { url: stack.url("two.php"), breakpoints: ["two.php:2"] });
  await eventually(async () =>
    (await xdbg.call("status")).includes("answered 504 because of the pause")
  );
  has(await xdbg.call("step_over"), "$a: (unset) → 1");
  has(await xdbg.call("run"), "HTTP 504", "due to the pause");
});

Deno.test("FPM's time limit during a pause is connection lost, with its likely cause", async () => {
  await using stack = await startStack("local", { pool: "request_terminate_timeout = 1s" });
  await using xdbg = await stack.connect();
  await stack.write({ "two.php": "<?php\n$a = 1;\n" });
  await xdbg.call("request", { url: stack.url("two.php"), breakpoints: ["two.php:2"] });
  await eventually(async () => (await xdbg.call("status")).includes("state: stopping"));
  has(await xdbg.call("step_over"), "connection lost", "two.php:2", "request_terminate_timeout");
});

Deno.test("stop never signals a whole server: the script ends at its next break", async () => {
  const root = await Deno.makeTempDir();
  const [web, dbg] = [freePort(), freePort()];
  await Deno.writeTextFile(`${root}/gate.php`, GATE);
  await Deno.writeTextFile(`${root}/ok.php`, "<?php echo 'ok';");
  const env = {
    XDEBUG_MODE: "debug",
    XDEBUG_CONFIG: `client_port=${dbg} client_host=127.0.0.1 log_level=0`,
  };
  const args = ["-d", "xdebug.control_socket=no", "-S", `127.0.0.1:${web}`];
  const server = new Deno.Command("php", { args, cwd: root, env, stdout: "null", stderr: "null" })
    .spawn();
  await eventually(() => browse(`http://127.0.0.1:${web}/ok.php`));
  await using xdbg = await connect(["--container-exec", "", "--dbg-port", `${dbg}`], { cwd: root });
  const launch = xdbg.call("request", {
    url: `http://127.0.0.1:${web}/gate.php`,
    breakpoints: ["gate.php:4"],
  });
  await untilRunning(xdbg);
  has(await xdbg.call("stop"), "whole server", "next break");
  await Deno.writeTextFile(`${root}/open`, "");
  const outcome = await launch;
  has(outcome, /^stopped/);
  lacks(outcome, "through");
  assert.equal(await browse(`http://127.0.0.1:${web}/ok.php`), "200 ok");
  server.kill();
  await server.status;
  await Deno.remove(root, { recursive: true });
});

scenario("a script's signal handlers run when they would without xdbg", async (s) => {
  const ending =
    "pcntl_signal(SIGUSR1, function () { echo 'handler '; }); posix_kill(getmypid(), SIGUSR1);" +
    "echo 'work '; pcntl_signal_dispatch(); echo 'end';";
  for (
    const [start, output] of [
      ["pcntl_signal(SIGPIPE, SIG_IGN);", "work handler end"],
      ["echo (int) pcntl_async_signals(true);", "0handler work end"],
    ]
  ) {
    await s.write({ "signals.php": `<?php ${start} ${ending}` });
    has(await s.call("run_command", { command: "php signals.php" }), `stdout: ${output}`);
  }
});
