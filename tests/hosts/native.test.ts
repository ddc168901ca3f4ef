// Herd's and Valet's folders, with scripts around this machine's PHP in their binaries' place.
import assert from "node:assert/strict";
import { join } from "node:path";
import { applyFix, report } from "../doctor/support.ts";
import { Layout } from "../project/layout.ts";
import { which } from "../release/sandbox.ts";
import { connect, has, lacks } from "../support/client.ts";
import { freePort } from "../support/network.ts";
import { output } from "../support/stack.ts";

const PHP = which("php");
const [VERSION, FOLDER] = (await output([
  ...[PHP, "-n", "-r"],
  'echo PHP_MAJOR_VERSION, ".", PHP_MINOR_VERSION, " ", ini_get("extension_dir");',
])).split(" ");
const SHORT = VERSION.replace(".", "");
const HERD = "../Library/Application Support/Herd";
const PROJECT = {
  "index.php": "<?php\n$a = 1;\necho getenv('BINARY');\n",
  "vendor/bin/pest": "#!/usr/bin/env php\n<?php require 'index.php';\n",
};

/** As Herd's builds do, it reads no php.ini but the one in its version's folder. */
const binary = (name) =>
  `#!/bin/sh\nBINARY=${name} PHP_INI_SCAN_DIR="$HERD_PHP_${SHORT}_INI_SCAN_DIR" exec ${PHP} "$@"\n`;

function session(layout, ...flags) {
  const env = {
    HOME: layout.top,
    PATH: `${layout.top}/bin:/usr/bin:/bin`,
    DOCKER_HOST: "unix:///none",
  };
  const args = ["--dbg-port", `${freePort()}`, ...flags];
  const at = { cwd: layout.root, env };
  return { env, connect: () => connect(args, at), doctor: () => report(args, at) };
}

function herdLayout() {
  const layout = new Layout(PROJECT);
  layout.write({
    [`${HERD}/bin/php`]: binary("global"),
    [`${HERD}/bin/php${SHORT}`]: binary("isolated"),
    [`${HERD}/bin/herd`]: `#!/bin/sh\n[ "$1" = which-php ] && echo "$(dirname "$0")/php${SHORT}"\n`,
    "../bin/herd": '#!/bin/sh\n[ "$1" = restart ]\n',
    [`${HERD}/config/valet/config.json`]: JSON.stringify({ tld: "test", paths: [layout.top] }),
    [`${HERD}/config/php/${SHORT}/php.ini`]: "memory_limit=512M\n",
    [`${HERD}/config/php/${SHORT}/debug/debug.ini`]:
      `zend_extension=${FOLDER}/xdebug.so\nxdebug.mode=debug,develop\nxdebug.start_with_request=yes\n`,
  });
  return layout;
}

Deno.test("under Herd a command gets the site's PHP with Xdebug, and the doctor mends requests", async () => {
  using layout = herdLayout();
  const { connect, doctor, env } = session(layout);
  const debug = async () => {
    await using xdbg = await connect();
    const launch = { command: "vendor/bin/pest", breakpoints: ["index.php:3"] };
    has(await xdbg.call("run_command", launch), "break at index.php:3");
    has(await xdbg.call("status"), `Herd serves shop.test, PHP ${VERSION}`);
    const outcome = await xdbg.call("run");
    has(outcome, "isolated");
    lacks(outcome, "already loaded");
  };
  await debug();
  const serverWarnings = ({ warnings }) => warnings.filter(({ check }) => check === "server");
  const before = await doctor();
  assert.ok(before.proven.commands, before.text);
  // The port is the test's own.
  await applyFix(serverWarnings(before)[0], layout.root, env);
  const [warning] = serverWarnings(await doctor());
  has(warning.message, "Herd's web server does not load Xdebug");
  await applyFix(warning, layout.root, env);
  has(layout.read(`${HERD}/config/php/${SHORT}/php.ini`), `zend_extension="${FOLDER}/xdebug.so"`);
  assert.deepEqual(serverWarnings(await doctor()), []);
  await debug();
});

Deno.test("a Herd without a debug.ini is pointed at its own Xdebug, never at pecl", async () => {
  using layout = herdLayout();
  Deno.removeSync(layout.path(`${HERD}/config/php/${SHORT}/debug/debug.ini`));
  const { cause, text } = await session(layout, "--container-exec=").doctor();
  has(cause.fix[0].add[0], `Herd.app/Contents/Resources/xdebug/xdebug-${SHORT}-`);
  assert.equal(cause.fix[1].command, "herd restart");
  lacks(text, "pecl");
});

Deno.test("under Valet a linked, isolated site gets its PHP, and a fix ends in valet restart", async () => {
  using layout = new Layout(PROJECT);
  const sites = join(layout.top, ".config/valet/Sites");
  layout.write({
    "../.config/valet/config.json": JSON.stringify({ tld: "dev", paths: [sites] }),
    "../.config/valet/Nginx/store.dev": "# ISOLATED_PHP_VERSION=php@8.1\nserver {}\n",
    "../brew/opt/php@8.1/bin/php": `#!/bin/sh\nBINARY=isolated exec ${PHP} "$@"\n`,
  });
  Deno.mkdirSync(sites);
  Deno.symlinkSync(layout.root, join(sites, "store"));
  const { connect, doctor, env } = session(layout);
  env.HOMEBREW_PREFIX = join(layout.top, "brew");
  await using xdbg = await connect();
  has(await xdbg.call("run_command", { command: "php index.php" }), "isolated");
  has(await xdbg.call("status"), "Valet serves store.dev with PHP 8.1");
  const { fix } = (await doctor()).warnings.find(({ check }) => check === "server");
  assert.equal(fix.at(-1).command, "valet restart");
});

Deno.test("a PHP that scans no folder gets its lines in the php.ini that it reads", async () => {
  using layout = new Layout({ ...PROJECT, "../php.ini": "" });
  const { doctor, env } = session(layout);
  Object.assign(env, { PHP_INI_SCAN_DIR: "", PHPRC: join(layout.top, "php.ini") });
  const { cause } = await doctor();
  has(cause.message, "does not load Xdebug");
  await applyFix({ fix: cause.fix.slice(0, 1) }, layout.root);
  assert.ok((await doctor()).proven.commands);
});
