import { readdirSync } from "node:fs";
import { eventually } from "./network.ts";
import { spawn } from "./real-apps/servers.ts";
import { output } from "./stack.ts";

/** A PostgreSQL whose socket is in `folder`, and which lets the user `shop` in without a password. */
export async function startPostgres() {
  const programs = `/usr/lib/postgresql/${readdirSync("/usr/lib/postgresql").at(-1)}/bin`;
  const folder = await Deno.makeTempDir({ prefix: "xdbg-pg-" });
  await Deno.chmod(folder, 0o777);
  // PostgreSQL refuses to run as root.
  const asUser = Deno.uid() === 0
    ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    : ["env"];
  const data = ["-D", `${folder}/data`];
  await output([...asUser, `${programs}/initdb`, ...data, "-U", "shop", "-N", "--no-locale"], {
    cwd: folder,
  });
  const [program, ...args] = [...asUser, `${programs}/postgres`, ...data];
  const server = spawn(program, [...args, "-F", "-k", folder, "-h", ""]);
  await eventually(() => output([`${programs}/pg_isready`, "-h", folder]), "PostgreSQL answers");
  return {
    folder,
    async close() {
      await server.stop("SIGQUIT");
      await Deno.remove(folder, { recursive: true });
    },
  };
}
