import { existsSync } from "node:fs";
import { join } from "node:path";
import { connect, has, lacks } from "../support/client.ts";
import { IMAGES, removeMounted } from "../support/docker.ts";
import { browse, eventually, freePort } from "../support/network.ts";
import { output } from "../support/stack.ts";

const IMAGE = IMAGES.at(-1);
const say = (name, word) => `<?php\nfunction ${name}() { return '${name}-${word}'; }\n`;

function filesOf(webPort, dbgPort) {
  const opcache = ["validate_timestamps=0", "preload=/app/early.php", "preload_user=www-data"];
  const php = {
    image: IMAGE,
    command: `php ${opcache.map((each) => `-d opcache.${each}`).join(" ")} -S 0.0.0.0:80`,
    working_dir: "/app",
    stop_signal: "SIGKILL",
    extra_hosts: ["host.docker.internal:host-gateway"],
    volumes: [".:/app"],
    ports: [`127.0.0.1:${webPort}:80`],
    environment: {
      XDEBUG_MODE: "debug",
      XDEBUG_CONFIG: `client_host=host.docker.internal client_port=${dbgPort} log_level=0`,
    },
  };
  return {
    "compose.yaml": JSON.stringify({ services: { php } }),
    "index.php": "<?php\nrequire 'cached.php';\necho 'index-one ', cached(), ' ', early();\n",
    "cached.php": say("cached", "one"),
    "early.php": say("early", "one"),
    "job.php": say("job", "one"),
    "later.php": say("later", "one"),
    "worker.php": `<?php
require 'job.php'; touch('/app/loaded');
while (true) {
    if (@unlink('/app/work')) {
        require_once 'later.php';
        $done = later();
        echo $done;
    }
    usleep(20000);
}
`,
  };
}

Deno.test(
  "under Compose an edit runs, or its stale file is named",
  { ignore: !IMAGE },
  async () => {
    await using cleanUp = new AsyncDisposableStack();
    const root = await Deno.realPath(await Deno.makeTempDir({ prefix: "xdbg-edits-" }));
    cleanUp.defer(() => removeMounted(root));
    await Deno.chmod(root, 0o755);
    const [webPort, dbgPort] = [freePort(), freePort()];
    const edit = (name, text) => Deno.writeTextFile(join(root, name), text);
    const files = filesOf(webPort, dbgPort);
    for (const [name, text] of Object.entries(files)) {
      await edit(name, text);
      // OPcache leaves out a file that is younger than two seconds.
      await Deno.utime(join(root, name), new Date(), new Date(Date.now() - 60_000));
    }
    const compose = (...words) => output(["docker", "compose", ...words], { cwd: root });
    cleanUp.defer(() => compose("down", "--timeout", "0"));
    await compose("up", "-d");
    const url = `http://127.0.0.1:${webPort}/`;
    await eventually(async () => (await browse(url)).includes("index-one cached-one early-one"));
    const startedBy = Math.ceil(Date.now() / 1000) * 1000;
    await using xdbg = await connect(["--dbg-port", `${dbgPort}`], { cwd: root });

    await edit("cached.php", say("cached", "two"));
    await edit("index.php", files["index.php"].replace("one", "two"));
    has(await browse(url), "index-one cached-one");
    const fresh = await xdbg.call("request", { url });
    has(fresh, "index-two cached-two early-one");
    lacks(fresh, "tale");

    await xdbg.call("run_command", { command: "php worker.php", background: true });
    await eventually(() => existsSync(join(root, "loaded")));
    // A file's time comes from a coarser clock than ours.
    const loadedBy = Math.max(startedBy, Date.now());
    await eventually(() => Date.now() > loadedBy + 50);
    await edit("later.php", say("later", "two"));
    await edit("job.php", say("job", "two"));
    await edit("early.php", say("early", "two"));
    const stale = await xdbg.call("request", { url, breakpoints: ["worker.php:7"] });
    has(stale, "early-one", "Stale: early.php. OPcache preloaded");
    has(stale, "Stale: job.php. The worker of run 2 loaded");

    // The worker loads this file only now, and so has the edit.
    await edit("work", "");
    const stop = await xdbg.call("wait");
    has(stop, "break at worker.php:7", '$done = "later-two"');
    lacks(stop, /Stale:.*later\.php/);
  },
);
