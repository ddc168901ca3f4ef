import assert from "node:assert/strict";
import { connect, has, lacks } from "../support/client.ts";
import { freePort } from "../support/network.ts";
import { output } from "../support/stack.ts";

// Only the lab has a network of its own, in which a test may add interfaces.
const ignore = Deno.env.get("DOCKER_LAB") !== "1";
const [NEAR, FAR] = ["192.0.2.1", "192.0.2.2"];

/** xdbg listening, and PHP in a network namespace that is neither this machine nor a container. */
async function neighbour(flags) {
  await using held = new AsyncDisposableStack();
  const ip = (line) => output(["ip", ...line.split(" ")]);
  const name = `far${crypto.randomUUID().slice(0, 8)}`;
  await ip(`netns add ${name}`);
  held.defer(() => ip(`netns delete ${name}`));
  await ip(`link add ${name} type veth peer name eth0 netns ${name}`);
  held.defer(() => ip(`link delete ${name}`));
  await ip(`address add ${NEAR}/30 dev ${name}`);
  await ip(`link set ${name} up`);
  await ip(`-n ${name} address add ${FAR}/30 dev eth0`);
  await ip(`-n ${name} link set eth0 up`);

  const root = await Deno.makeTempDir({ prefix: "xdbg-" });
  held.defer(() => Deno.remove(root, { recursive: true }));
  await Deno.writeTextFile(`${root}/job.php`, "<?php\n$a = 1;\necho 'done';\n");
  const port = freePort();
  const xdbg = held.use(
    await connect(["--container-exec", "", "--dbg-port", `${port}`, ...flags], { cwd: root }),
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
    runJob: () => output(["ip", "netns", "exec", name, ...php], { env }),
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
