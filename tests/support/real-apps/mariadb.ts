import { join } from "node:path";
import { eventually } from "../network.ts";
import { output } from "../stack.ts";
import { spawn } from "./servers.ts";

let shared;
let users = 0;
let databases = 0;

/** With no grant tables, MariaDB starts on an empty folder, and takes any user and password. */
async function startMariaDb() {
  const folder = await Deno.makeTempDir({ prefix: "xdbg-db-" });
  await Deno.chmod(folder, 0o755);
  await Deno.mkdir(join(folder, "data"));
  const socket = join(folder, "db.sock");
  const server = spawn("mariadbd", [
    "--no-defaults",
    ...(Deno.uid() === 0 ? ["--user=root"] : []),
    `--datadir=${folder}/data`,
    `--socket=${socket}`,
    // A starting server deletes the temporary tables that it finds, and those of other servers too.
    `--tmpdir=${folder}`,
    "--skip-networking",
    "--skip-grant-tables",
    "--character-set-server=utf8mb4",
    "--innodb-buffer-pool-size=32M",
    "--innodb-log-file-size=8M",
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-doublewrite=0",
    "--innodb-file-per-table=0",
    "--innodb-stats-persistent=0",
    "--debug-no-sync",
  ]);
  const client = ["--no-defaults", `--socket=${socket}`];
  await eventually(() => output(["mariadb", ...client, "-e", "SELECT 1"]), "MariaDB answers");
  async function stop() {
    await server.stop("SIGKILL");
    await Deno.remove(folder, { recursive: true });
  }
  return { socket, client, stop };
}

/** An empty database. All that are open at one time share one MariaDB. */
export async function createDatabase() {
  users++;
  const { socket, client, stop } = await (shared ??= startMariaDb());
  const name = `shop${++databases}`;
  const run = (statements) => output(["mariadb", ...client, "-N", "-B", "-e", statements]);
  await run(`CREATE DATABASE ${name}`);
  return {
    env: { DB_SOCKET: socket, DB_DATABASE: name },
    /** The rows that the statements give, with tabs between the columns. */
    sql: (statements) => run(`USE ${name}; ${statements}`),
    /** Replaces all tables with those of an SQL file. */
    load: (file) =>
      run(`DROP DATABASE ${name}; CREATE DATABASE ${name}; USE ${name};\nsource ${file}`),
    dump: () => output(["mariadb-dump", ...client, "--compact", "--skip-extended-insert", name]),
    async close() {
      if (--users > 0) return;
      shared = undefined;
      await stop();
    },
  };
}
