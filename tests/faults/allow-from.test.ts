import assert from "node:assert/strict";
import { connect, has, lacks } from "../support/client.ts";
import { freePort } from "../support/network.ts";
import { output } from "../support/stack.ts";
import { XDBG } from "../support/xdbg.ts";

// A user namespace lets a plain user make networks. Some systems allow none.
const UNSHARE = ["unshare", "--map-root-user", "--net"];
const ignore = await output([...UNSHARE, "ip", "link"]).then(() => false, () => true);
const [NEAR, FAR] = ["192.0.2.1", "192.0.2.2"];

/** A network namespace that lasts until it is disposed of. `enter` runs a command in it. */
async function network([program, ...args]) {
  const options = {
    args: [...args, "sh", "-c", "echo; exec cat"],
    stdin: "piped",
    stdout: "piped",
  };
  const holder = new Deno.Command(program, options).spawn();
  for await (const _ready of holder.stdout) break;
  return {
    pid: holder.pid,
    enter: ["nsenter", `--target=${holder.pid}`, "--user", "--net", "--preserve-credentials"],
    [Symbol.asyncDispose]: () => holder.stdin.close().then(() => holder.status),
  };
}

/** xdbg listening, and PHP in a network namespace that is neither xdbg's nor a container's. */
async function neighbour(flags) {
  await using held = new AsyncDisposableStack();
  const near = held.use(await network(UNSHARE));
  const far = held.use(await network([...near.enter, "unshare", "--net"]));
  const ip = ({ enter }, line) => output([...enter, "ip", ...line.split(" ")]);
  await ip(near, `link add eth0 type veth peer name eth0 netns ${far.pid}`);
  for (const [side, address] of [[near, NEAR], [far, FAR]]) {
    await ip(side, `address add ${address}/30 dev eth0`);
    await ip(side, "link set eth0 up");
    await ip(side, "link set lo up");
  }

  const root = await Deno.makeTempDir({ prefix: "xdbg-" });
  held.defer(() => Deno.remove(root, { recursive: true }));
  await Deno.writeTextFile(`${root}/job.php`, "<?php\n$a = 1;\necho 'done';\n");
  const port = freePort();
  const xdbg = held.use(
    await connect(["--container-exec", "", "--dbg-port", `${port}`, ...flags], {
      cwd: root,
      command: [...near.enter, ...XDBG],
    }),
  );
  await xdbg.call("listen", { background: true, breakpoints: ["job.php:3"] });
  const env = {
    XDEBUG_MODE: "debug",
    XDEBUG_SESSION: "1",
    XDEBUG_CONFIG: `client_host=${NEAR} client_port=${port}`,
  };
  const php = ["timeout", "30", "php", "-d", "xdebug.connect_timeout_ms=10000", `${root}/job.php`];
  return Object.assign(held.move(), {
    call: xdbg.call,
    runJob: () => output([...far.enter, ...php], { env }),
  });
}

for (const flags of [[], ["--allow-from", "192.0.2.4/30"]]) {
  const setting = flags.join(" ") || "no --allow-from";
  Deno.test(`with ${setting}, a peer from another network is let go`, { ignore }, async () => {
    await using far = await neighbour(flags);
    assert.equal(await far.runJob(), "done");
    has(await far.call("status"), "state: listening", `--allow-from ${FAR}`);
  });
}

for (const range of [FAR, "192.0.2.0/30"]) {
  Deno.test(`with --allow-from ${range}, that peer is debugged`, { ignore }, async () => {
    await using far = await neighbour(["--allow-from", range]);
    const job = far.runJob();
    const stop = await far.call("wait");
    has(stop, "break at job.php:3", "$a = 1");
    lacks(stop, "let go");
    has(await far.call("run"), "script finished");
    assert.equal(await job, "done");
  });
}
