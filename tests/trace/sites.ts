import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { connect } from "../support/client.ts";
import { eventually, freePort } from "../support/network.ts";
import { spawn, startApache } from "../support/real-apps/servers.ts";
import { output, startStack } from "../support/stack.ts";

/** Each starts a server whose PHP has only debug mode, with one setting that only it makes. */
const STARTERS = {
  apache: ({ root, config, ...site }) =>
    startApache({
      ...site,
      documentRoot: root,
      log: "server.log",
      modules: ["alias", "env", "rewrite"],
      config: `SetEnv SHOP_STAGE "from the server"
      php_admin_value precision 11
      RewriteEngine on
      RewriteRule ^/pretty/(.*)$ /mirror.php?slug=$1 [QSA]
      ${config}`,
    }),
  "php -S"({ root, folder, port, env, config }) {
    const line =
      `cd "$0" && exec php -d precision=11 -S 127.0.0.1:${port} ${config} 2>${folder}/server.log`;
    return spawn("sh", ["-c", line, root], { ...env, SHOP_STAGE: "from the server" });
  },
};

async function startHere(server, { ini = "", config = "", files = {} }) {
  const scratch = await Deno.realPath(await Deno.makeTempDir({ prefix: "xdbg-" }));
  const [root, folder] = [join(scratch, "my shop"), join(scratch, "run")];
  const [port, dbgPort] = [freePort(), freePort()];
  async function write(more, into = root) {
    for (const [name, content] of Object.entries(more)) {
      await Deno.mkdir(dirname(join(into, name)), { recursive: true });
      await Deno.writeTextFile(join(into, name), content);
    }
  }
  await write({ ...files, "version.php": "<?php echo 1;" });
  await write({
    "ini/zz.ini":
      `xdebug.mode=debug\nxdebug.client_host=127.0.0.1\nxdebug.client_port=${dbgPort}\n` +
      `display_errors=0\nlog_errors=1\nopcache.revalidate_freq=0\n${
        ini.replaceAll("ROOT", root)
      }\n`,
  }, folder);
  await Deno.chmod(scratch, 0o755);
  await Deno.chmod(root, 0o777);
  const env = { PHP_INI_SCAN_DIR: `:${folder}/ini` };
  const process = await STARTERS[server]({
    root,
    folder,
    port,
    env,
    config: config.replaceAll("ROOT", root),
  });
  const url = (path) => `http://127.0.0.1:${port}/${path}`;
  await eventually(
    async () =>
      await (await fetch(url("version.php"), { headers: { connection: "close" } })).text(),
    `${server} serves PHP`,
  );
  const args = ["--dbg-port", `${dbgPort}`, "--docker-root", root, "--container-exec", ""];
  return {
    root,
    inside: root,
    url,
    write,
    log: () => Deno.readTextFile(`${folder}/server.log`),
    shell: (line) => output(["sh", "-c", line], { cwd: root }),
    connect: (more = [], options = {}) => connect([...args, ...more], { cwd: root, ...options }),
    async [Symbol.asyncDispose]() {
      await process.stop();
      await Deno.remove(scratch, { recursive: true });
    },
  };
}

/** `server` is "apache", "php -S", or one of the stack's targets, which are nginx with php-fpm. */
export async function startSite(server, options = {}) {
  if (server in STARTERS) return await startHere(server, options);
  const pool =
    `env[SHOP_STAGE] = from the server\nphp_admin_value[precision] = 11\ncatch_workers_output = yes\n`;
  const stack = await startStack(server, { ...options, pool: pool + (options.pool ?? "") });
  await stack.write(options.files ?? {});
  await stack.shell("chmod 777 . ..");
  const folder = join(dirname(stack.root), "run");
  return { ...stack, log: () => stack.shell(`cat ${folder}/fpm.log`) };
}

/** An xdbg whose traces can be looked at. */
export async function connectTracing(site, flags = []) {
  const temporary = await Deno.makeTempDir({ prefix: "xdbg-" });
  await Deno.chmod(temporary, 0o1777);
  const xdbg = await site.connect(flags, { env: { TMPDIR: temporary } });
  const tracePaths = async () =>
    (await output([
      "find",
      temporary,
      "-path",
      "*/xdbg-run-*",
      "-type",
      "f",
      "-printf",
      "%T@ %p\n",
    ]))
      .split("\n").filter(Boolean).sort().map((row) => row.replace(/^\S+ /, ""));
  return {
    ...xdbg,
    tracePaths,
    lastTrace: async () => await Deno.readTextFile((await tracePaths()).at(-1)),
    async [Symbol.asyncDispose]() {
      await xdbg[Symbol.asyncDispose]();
      await eventually(async () => (await tracePaths()).length === 0, "the traces go with xdbg");
      await Deno.remove(temporary, { recursive: true });
    },
  };
}

/** Asserts that a private server's folder is gone, with every process that names it. */
export async function assertGone(site, folder) {
  assert.match(folder, /\/xdbg-\w+(-\d+)?$/);
  const pattern = folder.replace(/.$/, "[$&]");
  await eventually(
    async () =>
      await site.shell(`{ ls -d ${pattern}; pgrep -f '${pattern}'; } 2>/dev/null || true`) === "",
    `${folder} and its processes are gone`,
  );
}
