import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { connect } from "./client.ts";
import { eventually, freePort } from "./network.ts";
import { createDatabase } from "./real-apps/mariadb.ts";
import { RECIPES } from "./real-apps/recipes.ts";
import { WEB_SERVERS } from "./real-apps/servers.ts";
import { output } from "./stack.ts";

export const SERVERS = Object.keys(WEB_SERVERS);

async function writeAll(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    await Deno.mkdir(dirname(path), { recursive: true });
    await Deno.remove(path).catch(() => {});
    await Deno.writeTextFile(path, content, { mode: 0o755 });
  }
}

/**
 * Starts "wordpress", "laravel" or "symfony" from Debian's packages, with a database in MariaDB.
 * The project is a copy of that folder in real-apps/, plus `files`. `debug` is the application's
 * own debug setting, and `mode` is the web servers' Xdebug mode.
 */
export async function startRealApp(name, options = {}) {
  const recipe = RECIPES[name];
  const { servers = ["nginx"], files = {}, ini = "", mode = "debug" } = options;
  await using cleanup = new AsyncDisposableStack();
  const scratch = await Deno.realPath(await Deno.makeTempDir({ prefix: "xdbg-" }));
  cleanup.defer(() => Deno.remove(scratch, { recursive: true }));
  const [root, folder] = [join(scratch, name), join(scratch, "run")];
  const dbgPort = freePort();
  await writeAll(folder, {
    "ini/zz.ini": `xdebug.mode=off\nxdebug.client_host=127.0.0.1\nxdebug.client_port=${dbgPort}\n` +
      "xdebug.log_level=0\ndisplay_errors=0\nlog_errors=1\nerror_reporting=E_ALL\nzend.assertions=1\n" +
      `opcache.revalidate_freq=0\nsendmail_path="cat >> ${folder}/mail.txt"\n${ini}\n`,
  });
  const database = await createDatabase();
  cleanup.defer(database.close);
  const env = {
    ...database.env,
    APP_DEBUG: String(options.debug ?? recipe.debug),
    PHP_INI_SCAN_DIR: `:${folder}/ini`,
  };
  const site = { root, env, database };
  await recipe.addPackages(root);
  await output(["cp", "-r", `${import.meta.dirname}/real-apps/${name}/.`, root]);
  const seed = await recipe.seed(site);
  await database.load(seed);
  await writeAll(root, files);
  await output(["find", scratch, "-type", "d", "-exec", "chmod", "777", "{}", "+"]);
  await recipe.afterWrite(site, ["src/"]);

  const ports = {};
  for (const server of servers) {
    const { port, processes } = await WEB_SERVERS[server]({
      folder,
      documentRoot: join(root, recipe.documentRoot),
      env: { ...env, XDEBUG_MODE: mode },
    });
    for (const process of processes) cleanup.defer(() => process.stop());
    ports[server] = port;
    const { status, text } = await eventually(async () => {
      const response = await fetch(`http://127.0.0.1:${port}/`, {
        headers: { connection: "close" },
        redirect: "manual",
      });
      const text = await response.text();
      return response.status !== 502 && { status: response.status, text };
    }, `${server} serves ${name}`);
    assert.ok(status < 500, `${name} under ${server} gave ${status}: ${text.slice(0, 2000)}`);
  }

  const variables = Object.entries(env).map((pair) => pair.join("=")).join(" ");
  const exec = `cd ${root} && env ${variables}`;
  const args = ["--dbg-port", `${dbgPort}`, "--docker-root", root, "--container-exec", exec];
  const started = cleanup.move();
  /** The same files and database, with the URLs of one web server. */
  const under = (server) => ({
    root,
    /** The web servers' configuration and logs, and mail.txt with all that mail() sent. */
    folder,
    server,
    dbgPort,
    webPort: ports[server],
    args,
    env,
    under,
    url: (path = "") => `http://127.0.0.1:${ports[server]}/${path}`,
    /** Adds files to the project. */
    async write(more) {
      await writeAll(root, more);
      await recipe.afterWrite(site, Object.keys(more));
    },
    /** `file:line` of the line that ends in the comment `// mark`. */
    at(file, mark) {
      const lines = Deno.readTextFileSync(join(root, file)).split("\n");
      const index = lines.findIndex((line) => line.endsWith(`// ${mark}`));
      if (index < 0) throw new Error(`${file} has no mark ${mark}`);
      return `${file}:${index + 1}`;
    },
    sql: database.sql,
    dumpDatabase: database.dump,
    async resetDatabase() {
      await database.load(seed);
      await recipe.afterWrite(site, []);
    },
    /** Runs a shell line in the project, with Xdebug off. */
    shell: (line) => output(["sh", "-c", line], { cwd: root, env }),
    connect: (more = [], options = {}) => connect([...args, ...more], { cwd: root, ...options }),
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  });
  return under(servers[0]);
}

/**
 * Gives a function that registers a test for each web server. The test gets a fresh xdbg's `call`
 * and `fail`, along with all that the file's one copy of the application has.
 */
export function realScenarios(name, { servers = SERVERS, ...options } = {}) {
  let starting;
  Deno.test.afterAll(async () => await (await starting)?.[Symbol.asyncDispose]());
  // The application starts with its first test, so that a filter starts only what it needs.
  const unchecked = { sanitizeOps: false, sanitizeResources: false };
  return (title, body, { flags = [], only = servers } = {}) => {
    for (const server of only) {
      Deno.test(`${title} [${name}, ${server}]`, unchecked, async (t) => {
        const app = (await (starting ??= startRealApp(name, { servers, ...options })))
          .under(server);
        await using xdbg = await app.connect(flags);
        await body({ ...app, ...xdbg, app, xdbg, t });
      });
    }
  };
}
