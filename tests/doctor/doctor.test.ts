import assert from "node:assert/strict";
import { join } from "node:path";
import { adviceFor } from "../../src/doctor/network.ts";
import { shellQuote } from "../../src/host/shell.ts";
import { has, lacks } from "../support/client.ts";
import { browse, eventually, freePort, isFree } from "../support/network.ts";
import { output, startStack } from "../support/stack.ts";
import { XDBG } from "../support/xdbg.ts";
import { assertPasses, report, runDoctor, startDoctor } from "./support.ts";

const PAGE = "<?php\ntouch(__DIR__ . '/ran');\necho 'page';\n";

/** A stack whose ini file says off, and whose FPM is switched on by its environment. */
async function shop(options = {}) {
  const stack = await startStack("local", options);
  await stack.write({ "index.php": PAGE });
  const at = { cwd: stack.root };
  const url = stack.url("index.php");
  return {
    ...stack,
    at,
    page: url,
    files: () => stack.shell("ls -A"),
    doctor: (...more) => report([...stack.args, "--url", url, ...more], at),
  };
}

Deno.test("both proofs pass, and run none of the application's code", async () => {
  await using stack = await shop();
  await stack.write({ "xdbg.json": '{"breakpoints": ["index.php:2 if false", "version.php:1"]}' });
  const before = await stack.files();
  const result = await stack.doctor();
  assertPasses(result);
  has(result.text, "A command stopped at the breakpoint index.php:2", "A request stopped at");
  assert.deepEqual(result.settings[0], {
    name: "dbgPort",
    value: `${stack.dbgPort}`,
    source: "--dbg-port",
  });
  assert.equal(await stack.files(), before);
});

Deno.test("without a URL it says that the web server is not proven, and what would break it", async () => {
  await using stack = await shop();
  const { code, text } = await runDoctor(stack.args, stack.at);
  assert.equal(code, 0, text);
  has(text, "The web server was not proven", "! server", "mode is off", "xdebug.mode=debug");
  lacks(text, "\x1b");
});

Deno.test("a prepended file does not run for commands, and does not confuse the web proof", async () => {
  const folder = await Deno.makeTempDir();
  const prepended = join(folder, "first.php");
  await Deno.writeTextFile(prepended, "<?php\n$a = 1;\ntouch(__DIR__ . '/ran');\n");
  await using stack = await shop({ ini: `auto_prepend_file=${prepended}` });
  await Deno.remove(join(folder, "ran"));
  assert.ok((await report(stack.args, stack.at)).proven.commands);
  assert.equal([...Deno.readDirSync(folder)].length, 1);
  assertPasses(await stack.doctor());
  await Deno.remove(folder, { recursive: true });
});

const OTHER_PORT = freePort();
const SERVER_FAULTS = {
  "XDEBUG_MODE=off": [
    { mode: "off" },
    "mode is off (from the variable XDEBUG_MODE)",
    "XDEBUG_MODE=",
  ],
  "another port": [
    { pool: `php_admin_value[xdebug.client_port]=${OTHER_PORT}` },
    `dials port ${OTHER_PORT} (from the web server's configuration)`,
    "Set xdebug.client_port to",
  ],
  "a trigger value": [
    { pool: "php_admin_value[xdebug.trigger_value]=sesame" },
    "xdebug.trigger_value is set",
    "--trigger-value",
  ],
};

for (const [fault, [options, cause, fix]] of Object.entries(SERVER_FAULTS)) {
  Deno.test(`${fault} in the web server alone is named, and the page that tells is gone`, async () => {
    await using stack = await shop(options);
    const before = await stack.files();
    const result = await stack.doctor();
    assert.deepEqual(result.proven, { commands: true, requests: false });
    has(result.cause.message, "The web server's", cause);
    has(JSON.stringify(result.cause.fix), fix);
    lacks(result.text, "sesame");
    assert.equal((await stack.files()).replace("ran\n", ""), before);
  });
}

Deno.test("a trigger value stops commands too, until xdbg is given it", async () => {
  await using stack = await shop({ ini: "xdebug.trigger_value=other,sesame" });
  const { cause } = await stack.doctor("--trigger-value", "wrong");
  has(cause.message, "sends another value");
  assertPasses(await stack.doctor("--trigger-value", "sesame"));
});

Deno.test("start_with_request=no is the cause, for the doctor and for a launch", async () => {
  await using stack = await shop({ ini: "xdebug.start_with_request=no" });
  const { cause, findings } = await stack.doctor();
  has(cause.message, "start_with_request is no", "zz.ini");
  assert.equal(findings.at(-1), cause);
  await using xdbg = await stack.connect();
  const launch = () => xdbg.fail("run_command", { command: "echo once >> count; php version.php" });
  let launches = 0;
  await eventually(async () => {
    launches++;
    return (await launch()).includes("xdebug.start_with_request=trigger");
  });
  assert.equal(await stack.shell("wc -l < count"), `${launches}`);
});

Deno.test("a launch's own failure, and any under --read-only, runs no probe", async () => {
  await using stack = await shop();
  const exec = `echo >> ${shellQuote(stack.root)}/execs && ${stack.args.at(-1)}`;
  const execs = () => Deno.readTextFile(join(stack.root, "execs")).catch(() => "");
  await using readOnly = await stack.connect(["--container-exec", exec, "--read-only"]);
  has(await readOnly.fail("listen", { timeoutMs: 50 }), "makes no new connection", "xdbg doctor");
  has(await readOnly.fail("doctor"), "--read-only");
  await using xdbg = await stack.connect(["--container-exec", exec]);
  has(await xdbg.fail("request", { url: stack.url("none.txt") }), "answered this itself");
  assert.equal(await execs(), "");
  has(await xdbg.fail("run_command", { command: "no-such-program" }), "did not start");
  // The first command is preceded by the callback that finds its address.
  assert.equal(await execs(), "\n\n");
});

Deno.test("a URL that is down, or is not PHP's, is told from a fault of Xdebug's", async () => {
  await using stack = await shop();
  const causeAt = async (url) => (await stack.doctor("--url", url)).cause.message;
  has(await causeAt(`http://127.0.0.1:${freePort()}/`), "connection refused");
  has(await causeAt(stack.url("none.txt")), "answered 404", "without PHP");
  const { code, stderr } = await runDoctor(["--url", "shop.test"], stack.at);
  assert.equal(code, 2);
  has(stderr, "does not start with http://");
});

Deno.test("an IDE on the port is named and left alone, and commands are proven regardless", async () => {
  await using stack = await shop();
  const ide = Deno.listen({ port: stack.dbgPort });
  const accepted = ide.accept().then((conn) => (conn.close(), true), () => false);
  const { ok, proven, cause } = await stack.doctor();
  ide.close();
  assert.deepEqual([ok, proven, await accepted], [
    false,
    { commands: true, requests: false },
    false,
  ]);
  has(cause.message, `(pid ${Deno.pid})`, "Commands work regardless");
});

Deno.test("the tool disturbs neither a paused session nor a background listen", async () => {
  await using stack = await shop();
  await using xdbg = await stack.connect();
  await xdbg.call("set_breakpoint", { file: "index.php", line: 3 });
  await xdbg.call("request", { url: stack.page });
  has(await xdbg.call("doctor", { url: stack.page }), "for commands and for requests");
  has(await xdbg.call("run"), "script finished", "page");

  await xdbg.call("listen", { background: true, stopOnEntry: true });
  const text = await xdbg.call("doctor", { url: stack.page });
  has(text, "in use by this xdbg", "A command stopped", "Call detach, then doctor again");
  lacks(text, "✗", "held by");
  has(await xdbg.call("status"), "listening");
  const page = browse(stack.page, { cookie: "XDEBUG_SESSION=1" });
  has(await xdbg.call("wait"), "index.php:2");
  await xdbg.call("detach");
  assert.equal(await page, "200 page");
});

Deno.test("a copy that is out of date is no sound mapping", async () => {
  await using stack = await shop();
  await Deno.writeTextFile(join(stack.root, "index.php"), `${PAGE}// edited\n`);
  const { cause, warnings } = await stack.doctor();
  has(warnings[0].message, "index.php", "differs from it");
  has(cause.message, "The web server runs", "differs from index.php");
});

Deno.test("Ctrl-C during the web probe leaves no page behind, and frees the port", async () => {
  await using stack = await shop({ mode: "off" });
  const seen = Promise.withResolvers();
  // Answers the proof's request, and holds the one for the page.
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.url.includes("xdbg-")) {
      const files = await stack.files();
      doctor.kill("SIGINT");
      seen.resolve(files);
      await doctor.status;
    }
    return new Response("static");
  });
  const doctor = startDoctor(
    [...stack.args, "--url", `http://127.0.0.1:${server.addr.port}/`],
    stack.at,
  );
  assert.equal((await doctor.output()).code, 130);
  await server.shutdown();
  has(await seen.promise, "xdbg-");
  lacks(await stack.files(), "xdbg-");
  assert.ok(isFree(stack.dbgPort));
});

Deno.test("what is missing is named: PHP, Xdebug, the project, a sound xdbg.json", async () => {
  const cwd = await Deno.makeTempDir();
  const causeOf = async (exec, env = {}) =>
    (await report(["--dbg-port", `${freePort()}`, "--container-exec", exec], { cwd, env })).cause;
  has((await causeOf("")).message, "There is no PHP file");
  has((await causeOf("no-such-prefix")).message, "Cannot run php", "no-such-prefix");
  const unloaded = await causeOf("", { PHP_INI_SCAN_DIR: cwd });
  has(unloaded.message, "does not load Xdebug");
  assert.deepEqual(unloaded.fix[0].add, ["zend_extension=xdebug"]);
  has(unloaded.fix[0].text, join(cwd, "zzz-xdbg.ini"));
  await Deno.writeTextFile(join(cwd, "xdbg.json"), '{"dbgPrt": 1}');
  const broken = await causeOf("");
  assert.equal(broken.check, "settings");
  has(broken.message, "dbgPort");
  await Deno.remove(cwd, { recursive: true });
});

Deno.test({
  name: "a terminal gets progress and colour, and NO_COLOR takes the colour away",
  ignore: Deno.build.os !== "linux",
}, async () => {
  await using stack = await shop();
  const line = [...XDBG, "doctor", ...stack.args].map(shellQuote).join(" ");
  const onTerminal = (prefix) =>
    output(["script", "-qec", `${prefix} TERM=xterm ${line}`, "/dev/null"], stack.at);
  has(await onTerminal("env -u NO_COLOR"), "… callback", "\x1b[32m✓");
  const plain = await onTerminal("env NO_COLOR=1");
  has(plain, "… callback", "✓ command");
  lacks(plain, "\x1b[3");
});

Deno.test("each kind of Docker gets its own word on where the host is", () => {
  has(adviceFor("Docker Desktop docker-desktop [name=seccomp]", true), "WSL2");
  has(adviceFor("Docker Desktop docker-desktop [name=seccomp]", false), "virtual machine");
  has(adviceFor("Ubuntu 24.04 LTS colima [name=apparmor]", false), "virtual machine");
  has(adviceFor("Fedora Linux 41 desk [name=seccomp name=rootless]", false), "rootless");
  has(adviceFor("Debian GNU/Linux 12 desk [name=seccomp]", true), "Docker on Linux");
});
