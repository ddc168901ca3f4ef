import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { SHOP_FILES } from "../../src/setup/demo-shop.ts";
import { Sandbox, which } from "../release/sandbox.ts";
import { has, lacks } from "../support/client.ts";
import { eventually, isFree } from "../support/network.ts";
import { REPOSITORY, XDBG } from "../support/xdbg.ts";

const DEMO = [...XDBG, "demo"];

/** Options under which `php` first runs a shell line, and temporary files are ours to count. */
function withPhp(box, line = "") {
  box.write("bin/php", `#!/bin/sh\n${line}\nexec "$REAL_PHP" "$@"\n`);
  const PATH = `${box.path("bin")}:${Deno.env.get("PATH")}`;
  return { env: { PATH, REAL_PHP: which("php"), TMPDIR: box.folder("tmp"), BOX: box.root } };
}

function assertCleanedUp(box, printed) {
  assert.deepEqual(box.list("tmp"), []);
  assert.ok(isFree(Number(/127\.0\.0\.1:(\d+)/.exec(printed)[1])), "PHP's server still runs");
}

Deno.test("the demo finds the bug, proves the fix, and leaves nothing behind", async () => {
  using box = new Sandbox();
  const printed = await box.run(DEMO, withPhp(box));
  assert.deepEqual(printed.match(/(?<=^→ )\w+/gm), [
    "request",
    "rerun",
    "eval",
    "rerun",
  ]);
  has(
    printed,
    "post-mortem: LogicException: Product 40170725 has no price",
    /src\/Pricing.php:22 .*array_merge.*the key 40170725 → 0/,
    '{"customer":"Corner Cafe","totalCents":4250}',
  );
  assertCleanedUp(box, printed);
});

Deno.test("the demo is not thrown by the user's own xdbg and Xdebug settings", async () => {
  using box = new Sandbox();
  box.write("ini/z.ini", "xdebug.mode=off\nxdebug.trigger_value=x\nxdebug.start_with_request=no\n");
  const env = {
    XDBG_READ_ONLY: "1",
    XDEBUG_MODE: "off",
    XDEBUG_CONFIG: "client_port=1",
    PHP_INI_SCAN_DIR: `:${box.path("ini")}`,
  };
  has(await box.run(DEMO, { env }), "Found and fixed");
});

Deno.test("the demo fails when the results do not show the bug", async () => {
  using box = new Sandbox();
  const mend = "[ -f src/Pricing.php ] && sed -i.old s/array_merge/array_replace/ src/Pricing.php";
  const { code, stdout, stderr } = await box.attempt(DEMO, withPhp(box, mend));
  assert.equal(code, 1);
  has(stderr, "Cannot finish the demo", "does not show HTTP 500");
  lacks(stdout, "Found and fixed");
  assertCleanedUp(box, stdout);
});

Deno.test("an interrupted demo ends PHP and removes its files", async () => {
  using box = new Sandbox();
  const hang = `[ -d public ] && [ ! -e "$BOX/demo" ] && echo $PPID > "$BOX/demo" &&
    echo '<?php chdir(getenv("BOX")); copy("demo", "pid"); sleep(600);' > public/index.php`;
  const running = box.attempt(DEMO, withPhp(box, hang));
  const pid = await eventually(async () => Number(await Deno.readTextFile(box.path("pid"))));
  Deno.kill(pid, "SIGINT");
  const { code, stdout } = await running;
  assert.equal(code, 130);
  assertCleanedUp(box, stdout);
});

Deno.test("without PHP or without Xdebug, the demo says what to install", async () => {
  using box = new Sandbox();
  const advice = /(apt|pecl) install .*xdebug/;
  has(await box.fail(DEMO, { env: { PATH: box.root } }), "there is no php on PATH", advice);
  has(await box.fail(DEMO, withPhp(box, 'set -- -n "$@"')), /PHP [\d.]+ has no Xdebug/, advice);
});

Deno.test("every file of the example's application is embedded", () => {
  const files = globSync(["*.php", "{bin,data,public,src}/*"], { cwd: `${REPOSITORY}/example` });
  assert.deepEqual(Object.keys(SHOP_FILES).sort(), files.sort());
});
