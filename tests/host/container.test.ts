import assert from "node:assert/strict";
import { Container } from "../../src/host/container.ts";
import { type RunningProcess, runProcess, startProcess } from "../../src/host/process.ts";
import { isHostProgram, shellQuote } from "../../src/host/shell.ts";
import { failure, isAlive, PATIENT, printedPids, tempFolder } from "./support.ts";
import { eventually } from "../support/network.ts";

const IS_LINUX = Deno.build.os === "linux";
const CLEAN = 'env -i PATH="$PATH"';

/** Like real prefixes, these forward no environment. The stand-in for ssh parses its words again. */
const PREFIXES = { local: "", exec: `cd . && ${CLEAN}`, ssh: "./ssh -F ./config/ssh box" };

function setUp(exec: string) {
  const folder = tempFolder();
  folder.script("ssh", `#!/bin/sh\nshift 3; exec ${CLEAN} sh -c "$*"`);
  return { ...folder, container: new Container({ exec, cwd: folder.path }) };
}

const marked = (container: Container, token: string, command: string) =>
  container.start({ command, env: { DBGP_COOKIE: token }, xdebugConfig: "" });

async function outputOf(running: RunningProcess): Promise<string> {
  await running.exited;
  return running.stdout.text() + running.stderr.text();
}

for (const [name, exec] of Object.entries(PREFIXES)) {
  Deno.test(`${name}: quoting, pipes, && and shebangs act inside`, async () => {
    using lab = setUp(exec);
    Deno.mkdirSync(`${lab.path}/it's`);
    lab.script("it's/console", '#!/usr/bin/env php\n<?php echo getenv("A"), "|", $argv[1], "|";');
    const running = lab.container.start({
      command: `./console 'a  b' | tr b c && basename "$PWD" # comment`,
      cwd: `${lab.path}/it's`,
      env: { A: `$(x) "'\n`, XDEBUG_MODE: "off" },
      xdebugConfig: "",
    });
    assert.equal(await outputOf(running), `$(x) "'\n|a  c|it's\n`);
    assert.equal(lab.container.isLocal, name === "local");
  });

  Deno.test(`${name}: PHP gets its code and arguments as text, with Xdebug off`, async () => {
    using lab = setUp(exec);
    const code = `echo getenv('XDEBUG_MODE'), json_encode(array_slice($argv, 1));`;
    const off = await lab.container.php(code, ["-v", "$a 'b'", ""], PATIENT);
    assert.equal(off.stdout, `off["-v","$a 'b'",""]`);
    const on = await lab.container.php(code, [], { ...PATIENT, env: { XDEBUG_MODE: "develop" } });
    assert.equal(on.stdout, "develop[]");
    assert.equal((await lab.container.run("exit 4", PATIENT)).code, 4);
  });

  Deno.test(`${name}: files are read whole, given up half way, and removed`, async () => {
    using lab = setUp(exec);
    const path = `${lab.path}/a 'b'.gz`;
    const bytes = Uint8Array.from({ length: 1e6 }, (_, index) => index % 251);
    Deno.writeFileSync(path, bytes);
    assert.deepEqual(await new Response(lab.container.readFile(path)).bytes(), bytes);

    const dropped = lab.container.readFile(path).getReader();
    await dropped.read();
    await dropped.cancel();
    const controller = new AbortController();
    const aborted = lab.container.readFile(path, controller.signal).getReader();
    await aborted.read();
    controller.abort();
    await assert.rejects(aborted.read(), failure(/cancelled/));

    await lab.container.removeFiles([`${lab.path}/missing`, path]);
    await assert.rejects(lab.container.readFile(path).getReader().read(), failure(/No such file/));
  });

  Deno.test(`${name}: only processes with exactly the token are signalled and ended`, {
    ignore: !IS_LINUX,
  }, async () => {
    using lab = setUp(exec);
    await checkMarkedProcesses(lab.container);
  });
}

async function checkMarkedProcesses(container: Container): Promise<void> {
  const token = `t${Deno.pid}.x`;
  const loop = "trap 'echo urged' URG; echo $$; while :; do sleep 0.02; done";
  const ours = marked(container, token, `trap '' TERM; setsid sleep 600 & echo $!; ${loop}`);
  const others = [`${token}2`, `${token}\n`, `t${Deno.pid}-x`, `a\nDBGP_COOKIE=${token}`]
    .map((other) => marked(container, other, loop));
  try {
    const pids = await printedPids(ours, 2);
    const strangers = (await Promise.all(others.map((other) => printedPids(other)))).flat();
    for (const pid of [...strangers, 0, -1]) {
      assert.equal(await container.signalMarked({ pid, token, signal: "URG" }), false);
    }
    assert.equal(await container.signalMarked({ pid: pids[1], token, signal: "URG" }), true);
    await eventually(() => ours.stdout.text().includes("urged"));
    await container.endMarked(token);
    await eventually(() => !pids.some(isAlive));
    assert.deepEqual(strangers.filter(isAlive), strangers);
  } finally {
    await Promise.all([ours, ...others].map((running) => running.end()));
  }
}

Deno.test("busybox has all that the scripts need", {
  ignore: !IS_LINUX || !isHostProgram("busybox"),
}, async () => {
  using folder = tempFolder();
  await runProcess(["sh", "-c", '"$(command -v busybox)" --install -s "$PWD"'], {
    ...PATIENT,
    cwd: folder.path,
  });
  const exec = `env -i PATH=${shellQuote(folder.path)}`;
  await checkMarkedProcesses(new Container({ exec, cwd: folder.path }));
});

Deno.test("our Xdebug settings add to the container's own, and win", async () => {
  using lab = setUp(`${CLEAN} XDEBUG_CONFIG='client_host=theirs client_port=1'`);
  const running = lab.container.start({
    command: `php -r 'echo ini_get("xdebug.client_host"), ":", ini_get("xdebug.client_port");'`,
    env: { XDEBUG_MODE: "develop" },
    xdebugConfig: "client_port=2",
  });
  assert.equal(await outputOf(running), "theirs:2");
});

Deno.test("a missing folder stops the command, and a variable's name stays a name", async () => {
  using lab = setUp(CLEAN);
  const launch = { command: "echo ran", env: {}, xdebugConfig: "" };
  const running = lab.container.start({ ...launch, cwd: "/no/such" });
  assert.notEqual((await running.exited).code, 0);
  assert.equal(running.stdout.text(), "");
  assert.match(running.stderr.text(), /\/no\/such/);
  assert.throws(() => lab.container.start({ ...launch, env: { "A;B": "" } }), failure(/variable/));
});

Deno.test("without /proc, only a descendant of the token's command is signalled", async () => {
  const container = new Container({ exec: "", cwd: ".", platform: "darwin" });
  const inner = "trap 'echo urged' URG; echo $$; while :; do sleep 0.02; done";
  const running = marked(container, "ours", `sh -c ${shellQuote(inner)}; true`);
  const stranger = startProcess(["sleep", "600"], { env: { DBGP_COOKIE: "ours" } });
  const urge = (pid: number, token: string) =>
    container.signalMarked({ pid, token, signal: "URG" });
  try {
    const [pid] = await printedPids(running);
    assert.deepEqual(
      [await urge(stranger.pid, "ours"), await urge(pid, "other"), await urge(pid, "ours")],
      [false, false, true],
    );
    await eventually(() => running.stdout.text().includes("urged"));
  } finally {
    await Promise.all([running.end(), stranger.end()]);
  }
});

Deno.test("a stopped container makes errands fail quietly, and a read name the cause", async () => {
  using lab = setUp("./stopped");
  lab.script("stopped", `#!/bin/sh\necho 'service "php" is not running' >&2; exit 1`);
  await lab.container.endMarked("t");
  assert.equal(await lab.container.pauseBySocket({ pid: 7 }), false);
  assert.equal(await lab.container.killWorker({ pid: 7, startTime: "1", hostname: "h" }), false);
  await assert.rejects(lab.container.readFile("/a").getReader().read(), failure(/is not running/));
});
