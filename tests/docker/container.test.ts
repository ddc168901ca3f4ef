import assert from "node:assert/strict";
import { Engine } from "../../src/dbgp/engine.ts";
import { Container } from "../../src/host/container.ts";
import { createPeerFilter } from "../../src/host/peers.ts";
import { DebugPort } from "../../src/host/port.ts";
import { runProcess } from "../../src/host/process.ts";
import { failure, PATIENT, printedPids } from "../host/support.ts";
import { IMAGES } from "../support/docker.ts";
import { eventually } from "../support/network.ts";

if (IMAGES.length === 0) Deno.test.ignore("the container's exec works under Docker", () => {});

async function docker(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await runProcess(["docker", ...args], PATIENT);
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

/** Runs PHP under the debugger, and returns once `run` has been sent and it has printed its pid. */
async function debugged(container: Container, token: string, code: string) {
  const { promise, resolve } = Promise.withResolvers<Deno.TcpConn>();
  const port = new DebugPort({ host: "0.0.0.0", port: 0, onConnection: resolve });
  await port.tryBind();
  const running = container.start({
    command: `echo '<?php echo getmypid(), "\\n"; ${code}' >/tmp/${token}.php && ` +
      `php -d xdebug.control_socket=time /tmp/${token}.php`,
    env: { XDEBUG_MODE: "debug", XDEBUG_SESSION: "1", DBGP_COOKIE: token },
    xdebugConfig: `client_port=${port.port}`,
  });
  const conn = await Promise.race([promise, running.exited.then(() => undefined)]);
  await port.release();
  assert.ok(conn, running.stderr.text());
  const engine = await Engine.greet(conn);
  const halted = engine.resume("run").catch(() => undefined);
  const [pid] = await printedPids(running);
  return {
    running,
    pid,
    info: engine.info,
    halted,
    peer: conn.remoteAddr.hostname,
    async [Symbol.asyncDispose]() {
      engine.close();
      await engine.closed;
      await container.endMarked(token);
      await running.end();
    },
  };
}

for (const image of IMAGES) {
  Deno.test(`the container's exec works on ${image}`, async (t) => {
    const id = await docker(
      ...["run", "-d", "--init", "--hostname", "box", "--add-host", "host.test:host-gateway"],
      ...["-e", "XDEBUG_CONFIG=client_host=host.test client_port=1", image, "sleep", "600"],
    );
    const container = new Container({ exec: `docker exec -i ${id}`, cwd: "." });
    const run = async (script: string) => (await container.run(script, PATIENT)).stdout.trim();
    const isAlive = async (pid: number) => await run(`tr -d '\\0' </proc/${pid}/cmdline`) !== "";
    const spin = "while (true) { $i = 1; }";
    try {
      await t.step("a command dials our port, and only its token ends it", async () => {
        await using php = await debugged(container, "one", "sleep(600);");
        assert.equal(php.info.cookie, "one");
        assert.equal(createPeerFilter([])(php.peer), true);
        await php.running.end();
        await container.endMarked("on");
        assert.equal(await isAlive(php.pid), true);
        await container.endMarked("one");
        await eventually(async () => !await isAlive(php.pid));
      });

      await t.step("a signal pauses PHP that asked for it", async () => {
        const setUp = 'pcntl_async_signals(true); pcntl_signal(SIGURG, "xdebug_break"); echo "ok";';
        await using php = await debugged(container, "two", setUp + spin);
        await eventually(() => php.running.stdout.text().endsWith("ok"));
        const target = { pid: php.pid, signal: "URG" } as const;
        assert.equal(await container.signalMarked({ ...target, token: "one" }), false);
        assert.equal(await container.signalMarked({ ...target, token: "two" }), true);
        assert.ok(await php.halted);
      });

      const hasSocket = await run(
        `php -r 'echo version_compare(phpversion("xdebug"), "3.3", ">=");'`,
      ) === "1";
      for (const [state, code] of [["busy", spin], ["blocked", `sleep(3); ${spin}`]]) {
        await t.step(`the control socket, where there is one, pauses ${state} PHP`, async () => {
          await using php = await debugged(container, state, code);
          const socketName = php.info.controlSocket;
          assert.equal(await container.pauseBySocket({ pid: 99999 }), false);
          assert.equal(await container.pauseBySocket({ pid: php.pid, socketName }), hasSocket);
          if (hasSocket) assert.ok(await php.halted);
        });
      }

      await t.step("only the very FPM worker that was described is killed", async () => {
        await run("mkdir -p /run/php && $(ls /usr/sbin/php-fpm[0-9]*) -D");
        const describe = async (title: string) => {
          const pid = Number(await eventually(() => run(`pgrep -o -f '^php-fpm: ${title}'`)));
          const stat = await run(`cat /proc/${pid}/stat`);
          return { pid, startTime: stat.split(") ")[1].split(" ")[19], hostname: "box" };
        };
        const worker = await describe("pool");
        assert.equal(await container.killWorker(await describe("master")), false);
        assert.equal(await container.killWorker({ ...worker, hostname: "other" }), false);
        assert.equal(await container.killWorker({ ...worker, startTime: "1" }), false);
        assert.equal(await isAlive(worker.pid), true);
        assert.equal(await container.killWorker(worker), true);
        await eventually(async () => !await isAlive(worker.pid));
      });

      await t.step("a file is read and removed", async () => {
        await container.php('file_put_contents($argv[1], "\\xFF\\0\\r\\n");', ["/a b"], PATIENT);
        const bytes = await new Response(container.readFile("/a b")).bytes();
        assert.deepEqual([...bytes], [255, 0, 13, 10]);
        await container.removeFiles(["/a b"]);
        await assert.rejects(container.readFile("/a b").getReader().read(), failure(/No such/));
      });
    } finally {
      await docker("rm", "-f", id);
    }
  });
}
