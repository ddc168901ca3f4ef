import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Engine } from "../../src/dbgp/engine.ts";
import { Container } from "../../src/host/container.ts";
import { runProcess } from "../../src/host/process.ts";
import { type ProfileKind, Profiler } from "../../src/trace/profiler.ts";
import { PathMap } from "../../src/project/paths.ts";
import { inProject } from "../project/php-engine.ts";
import { eventually } from "../support/network.ts";

const PATIENT = { timeoutMs: 60_000 };
const LOOPBACK = { hostname: "127.0.0.1", port: 0 };

/** A project with real PHP, here or in a container. Each run returns its profiler, uncollected. */
export interface Stage {
  paths: PathMap;
  command(kind: ProfileKind, command: string, filter?: string): Promise<Profiler>;
  /** Returns as soon as the response is complete, whatever the FPM worker still does. */
  request(kind: ProfileKind, mode: string, script: string): Promise<Profiler>;
  /** What the last run printed. */
  output: string;
  /** The files of the last run that still exist, once PHP has ended. */
  litter(): Promise<string[]>;
}

async function docker(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runProcess(["docker", ...args], PATIENT);
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

/** Plays the debugger's part: attaches to each session and lets it run. */
async function serve(listener: Deno.Listener, profiler: Profiler): Promise<void> {
  const sessions = [];
  for await (const socket of listener) {
    sessions.push((async () => {
      const engine = await Engine.greet(socket);
      await profiler.attach(engine);
      await engine.resume("run").catch(() => {});
      engine.close();
      await engine.closed;
    })());
  }
  await Promise.all(sessions);
}

async function fastCgi(port: number, params: Record<string, string>): Promise<string> {
  const record = (type: number, body: Uint8Array) =>
    Buffer.from([1, type, 0, 1, body.length >> 8, body.length & 255, 0, 0, ...body]);
  const pairs = Object.entries(params).map(([name, value]) =>
    Buffer.from([name.length, value.length, ...Buffer.from(name + value)])
  );
  const socket = await eventually(() => Deno.connect({ ...LOOPBACK, port }), "FPM listens");
  const [begin, none] = [Buffer.from([0, 1, 0, 0, 0, 0, 0, 0]), Buffer.alloc(0)];
  await socket.write(Buffer.concat(
    [record(1, begin), record(4, Buffer.concat(pairs)), record(4, none), record(5, none)],
  ));
  const reply = Buffer.concat(await Array.fromAsync(socket.readable));
  return reply.toString("utf8", 8, 8 + reply.readUInt16BE(4)).split("\r\n\r\n")[1];
}

export function onStage(
  image: string | undefined,
  files: Record<string, string>,
  body: (stage: Stage) => Promise<void>,
): Promise<void> {
  return inProject(files, async (host) => {
    await Deno.chmod(host, 0o755);
    const root = image ? "/app" : host;
    const options = ["-d", "--init", "--network=host", `-v=${host}:/app`, "-w=/app"];
    const id = image && await docker("run", ...options, image, "sleep", "600");
    const container = new Container({ exec: id ? `docker exec ${id}` : "", cwd: host });
    const paths = new PathMap({
      root: host,
      mappings: [{ host, container: root }],
      showRelative: true,
    });
    const outputDir = (await container.run("d=$(mktemp -d); chmod 777 $d; echo $d", PATIENT))
      .stdout.trim();
    let prefix = "";
    let ended = async () => {};
    const cleanUps: (() => Promise<unknown>)[] = [];

    function begin(kind: ProfileKind, isCommand: boolean, filter?: string) {
      const profiler = new Profiler({ kind, container, filter, isCommand });
      const listener = Deno.listen(LOOPBACK);
      const serving = serve(listener, profiler);
      let closing: Promise<void> | undefined;
      ended = () => closing ??= (listener.close(), serving);
      cleanUps.push(ended);
      prefix = /xdbg-\w+/.exec(profiler.xdebugConfig)[0];
      return { profiler, client: `client_host=127.0.0.1 client_port=${listener.addr.port}` };
    }

    const stage: Stage = {
      paths,
      output: "",
      async command(kind, command, filter) {
        const { profiler, client } = begin(kind, true, filter);
        const mode = ["debug", ...profiler.modes].join();
        const running = container.start({
          command,
          env: { XDEBUG_MODE: mode, XDEBUG_SESSION: "1", XDEBUG_TRIGGER: "1" },
          xdebugConfig: `${client} ${profiler.xdebugConfig}`,
        });
        await running.exited;
        await ended();
        stage.output = running.stdout.text();
        return profiler;
      },
      async request(kind, mode, script) {
        const { profiler, client } = begin(kind, false);
        const probe = Deno.listen(LOOPBACK);
        const { port } = probe.addr;
        probe.close();
        const pool = `[global]\nerror_log=/dev/null\n[www]\nuser=www-data\n` +
          `listen=127.0.0.1:${port}\npm=static\npm.max_children=1\n`;
        await Deno.writeTextFile(`${host}/fpm.conf`, pool);
        const settings = `${client} output_dir=${outputDir} start_with_request=trigger`
          .split(" ").map((setting) => `-d xdebug.${setting}`).join(" ");
        const server = container.start({
          command: `exec $(ls /usr/sbin/php-fpm* | head -1) -F -y ${root}/fpm.conf ${settings}`,
          env: { XDEBUG_MODE: mode },
          xdebugConfig: "",
        });
        cleanUps.push(() => server.end().then(() => server.exited));
        stage.output = await fastCgi(port, {
          REQUEST_METHOD: "GET",
          SCRIPT_FILENAME: `${root}/${script}`,
          HTTP_COOKIE: "XDEBUG_SESSION=1; XDEBUG_TRIGGER=1",
        });
        return profiler;
      },
      async litter() {
        await ended();
        const { stdout } = await container.run(`ls -d /tmp/${prefix}* ${outputDir}/*`, PATIENT);
        return stdout.split("\n").filter(Boolean);
      },
    };
    try {
      await body(stage);
    } finally {
      for (const cleanUp of cleanUps) await cleanUp();
      if (id) await docker("rm", "-f", id);
      else await Deno.remove(outputDir, { recursive: true });
    }
  });
}
