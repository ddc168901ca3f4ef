import { dirname } from "node:path";
import { Engine, type EngineBreakpoint } from "../../src/dbgp/engine.ts";
import { pathFromUri } from "../../src/project/paths.ts";

/** Runs `body` on a temporary folder that holds `files`. */
export async function inProject(
  files: Record<string, string>,
  body: (root: string) => Promise<void>,
): Promise<void> {
  const root = await Deno.realPath(await Deno.makeTempDir());
  try {
    for (const [path, content] of Object.entries(files)) {
      await Deno.mkdir(dirname(`${root}/${path}`), { recursive: true });
      await Deno.writeTextFile(`${root}/${path}`, content);
    }
    await body(root);
  } finally {
    await Deno.remove(root, { recursive: true });
  }
}

/** Every place at which real Xdebug stops when it runs `script` with these breakpoints. */
export async function stopsOf(
  script: string,
  breakpoints: EngineBreakpoint[],
): Promise<{ file: string; line: number }[]> {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const php = new Deno.Command("php", {
    args: [script],
    env: {
      XDEBUG_MODE: "debug",
      XDEBUG_SESSION: "1",
      XDEBUG_CONFIG: `client_host=127.0.0.1 client_port=${listener.addr.port}`,
    },
    stdout: "null",
  }).spawn();
  const socket = await Promise.race([listener.accept(), php.status.then(() => undefined)]);
  if (!socket) throw new Error(`PHP did not connect for ${script}`);
  const engine = await Engine.greet(socket);
  const stops = [];
  try {
    engine.setFeature("resolved_breakpoints", 1);
    for (const breakpoint of breakpoints) await engine.setBreakpoint(breakpoint);
    while (await engine.resume("run")) {
      const [{ uri, line }] = await engine.stack(0);
      stops.push({ file: pathFromUri(uri), line });
    }
  } finally {
    engine.close();
    await engine.closed;
    await php.status;
  }
  return stops;
}
