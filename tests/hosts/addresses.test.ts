import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { engineOf } from "../../src/host/exec-prefix.ts";
import { assertPasses, report } from "../doctor/support.ts";
import { described, Layout } from "../project/layout.ts";
import { has, lacks } from "../support/client.ts";
import { IMAGES } from "../support/docker.ts";
import { eventually } from "../support/network.ts";
import { output, startStack } from "../support/stack.ts";

const PAGE = { "page.php": "<?php\nfunction two() { return 2; }\necho two();\n" };
const COMMAND = { command: "php page.php", breakpoints: ["page.php:3"] };

for (const target of ["local", ...IMAGES.slice(0, 1)]) {
  Deno.test(`a command is given an address that works, once it is known [${target}]`, async () => {
    await using stack = await startStack(target, { ini: "xdebug.client_host=127.0.0.9" });
    await stack.write(PAGE);
    await using xdbg = await stack.connect(target === "local" ? ["--dbg-host", "127.0.0.1"] : []);
    const given = target === "local" ? "127.0.0.1" : "host.docker.internal";
    has(
      await xdbg.call("run_command", COMMAND),
      "break at",
      `127.0.0.9, so commands are given ${given}`,
    );
    const again = await xdbg.call("run_command", { command: "php page.php", trace: true });
    has(again, "two()");
    lacks(again, "client_host");
    has(await xdbg.call("doctor"), "✗ callback", "✓ command", "not yet for requests");
  });

  Deno.test(`a Unix socket serves requests, commands and traces, and is left to its holder [${target}]`, async () => {
    using shared = new Layout();
    Deno.chmodSync(shared.top, 0o755);
    const socket = shared.path("x.sock");
    const inside = target === "local" ? socket : "/run/xdbg/x.sock";
    await using stack = await startStack(target, {
      ini: `xdebug.client_host=unix://${inside}\nxdebug.client_port=1\nxdebug.control_socket=time`,
      mounts: [`${shared.root}:/run/xdbg`],
    });
    await stack.write(PAGE);
    const url = stack.url("page.php");
    const flags = ["--dbg-host", `unix://${socket}`];
    const doctor = (...more) => report([...stack.args, "--url", url, ...more], { cwd: stack.root });
    const { cause } = await doctor();
    has(cause.message, "xdbg listens on a port");
    assert.deepEqual(cause.fix, [{ text: `Start xdbg with ${flags.join(" ")}` }]);
    assertPasses(await doctor(...flags));

    // A program that was killed leaves its socket behind.
    await output(["php", "-n", "-r", 'stream_socket_server("unix://$argv[1]");', socket]);
    await using xdbg = await stack.connect(flags);
    has(await xdbg.call("request", { url, breakpoints: COMMAND.breakpoints }), "break at");
    has(await xdbg.call("request", { url, trace: true }), "two()");
    has(await xdbg.call("run_command", { command: "php page.php", trace: true }), "two()");
    has(await xdbg.call("listen", { background: true }), `must dial socket ${socket}`);
    await xdbg.call("detach");
    await eventually(() => !existsSync(socket));

    using _ide = Deno.listen({ transport: "unix", path: socket });
    has(await xdbg.fail("request", { url, timeoutMs: 100 }), `is held by deno (pid ${Deno.pid})`);
    has(await xdbg.call("run_command", COMMAND), "break at", "private socket");
    await xdbg.call("run");
    assert.ok(existsSync(socket));
  });
}

Deno.test("a socket replaces no file, and xdbg.json names none outside the project", async () => {
  await using stack = await startStack("local");
  await stack.write(PAGE);
  await using xdbg = await stack.connect(["--dbg-host", "unix://page.php"]);
  has(await xdbg.fail("listen"), "a file that is no socket");
  assert.equal(Deno.readTextFileSync(join(stack.root, "page.php")), PAGE["page.php"]);

  await using tooLong = await stack.connect(["--dbg-host", `unix://${"x".repeat(120)}.sock`]);
  has(await tooLong.fail("listen"), "Give --dbg-host a shorter one");

  using layout = new Layout();
  Deno.symlinkSync(layout.top, layout.path("out"));
  for (const path of ["var/x.sock", "../x.sock", "out/new/x.sock"]) {
    layout.write({ "xdbg.json": JSON.stringify({ dbgHost: `unix://${path}` }) });
    const workspace = layout.open();
    const isInside = path.startsWith("var");
    const expected = isInside ? `unix://${layout.path(path)}` : "0.0.0.0";
    assert.equal((await workspace.settings()).dbgHost, expected);
    assert.equal(described(workspace, "dbgHost").includes("needs --dbg-host"), !isInside);
  }
});

Deno.test("an IDE that listens on ::1 alone holds the port for PHP on this machine", async () => {
  await using stack = await startStack("local", { ini: "xdebug.client_host=localhost" });
  await stack.write(PAGE);
  using _ide = Deno.listen({ hostname: "::1", port: stack.dbgPort });
  await using xdbg = await stack.connect();
  const request = { url: stack.url("page.php"), timeoutMs: 100 };
  has(await xdbg.fail("request", request), `is held by deno (pid ${Deno.pid})`);
  has(await xdbg.call("run_command", COMMAND), "break at");
});

Deno.test("a prefix is known to enter a container on this machine by its first tool", () => {
  const prefixes = {
    "cd app && /usr/bin/docker compose exec -T ssh": "docker",
    "podman-compose exec php": "podman",
    "vendor/bin/sail exec app": "sail",
    "ssh box docker exec app": undefined,
    "kubectl exec web --": undefined,
  };
  for (const [prefix, tool] of Object.entries(prefixes)) {
    assert.equal(engineOf(prefix, "linux"), tool);
  }
});
