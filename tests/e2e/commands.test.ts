import assert from "node:assert/strict";
import { connect, has } from "../support/client.ts";
import { freePort } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const CONSOLE = `#!/usr/bin/env php
<?php
$name = $argv[1] ?? 'nobody';
echo "hello $name\\n"; // greet
fwrite(STDERR, "careful\\n");
exit(3);
`;

scenario(
  "a shebang script stops although the ini file says off, and ends with its output",
  async ({ write, call, at }) => {
    await write({ "bin/console": CONSOLE });
    const stop = await call("run_command", {
      command: `bin/console "it's me"`,
      breakpoints: [at("bin/console", "greet")],
    });
    has(stop, "break at bin/console:4", `$name = "it's me"`);
    assert.equal(
      await call("run"),
      "stopping: script finished, exit code 3\nstdout: hello it's me\nstderr: careful",
    );
    assert.equal(await call("output", { stream: "stderr" }), "careful\n");
  },
);

scenario(
  "pipes, && and cwd act inside, and every PHP in the line is debugged",
  async ({ write, call, inside }) => {
    await write({ "tools/up.php": "<?php\necho strtoupper(stream_get_contents(STDIN));\n" });
    has(
      await call("run_command", {
        command: "echo 'a $b' | php up.php && pwd | php up.php",
        cwd: "tools",
        breakpoints: ["tools/up.php:2"],
      }),
      "hit 1",
    );
    has(await call("run"), "hit 2; session 2");
    has(await call("run"), "exit code 0", "A $B", `${inside}/tools`.toUpperCase());
  },
);

scenario("a command that reads stdin gets end of file", async ({ call }) => {
  has(await call("run_command", { command: `php -r 'var_dump(fgets(STDIN));'` }), "bool(false)");
  has(await call("status"), "no session");
});

scenario("the container's own XDEBUG_CONFIG is added to", async ({ connect, args }) => {
  const exec = `${args.at(-1)} env XDEBUG_CONFIG=log_level=0`;
  await using xdbg = await connect(["--container-exec", exec]);
  has(
    await xdbg.call("run_command", { command: `php -r 'echo getenv("XDEBUG_CONFIG");'` }),
    /log_level=0 client_port=\d+/,
  );
});

scenario(
  "rerun repeats the launch after an edit, and its options replace the earlier ones",
  async ({ write, call, fail }) => {
    has(await fail("rerun"), "no request or command yet");
    await write({ "edit.php": "<?php\n$n = 1;\necho $n;\n" });
    has(
      await call("run_command", { command: "php edit.php", breakpoints: ["edit.php:3"] }),
      "$n = 1",
    );
    await write({ "edit.php": "<?php\n$n = 2;\necho $n;\n" });
    has(await call("step_over", { count: 1 }), "stdout: 1");
    has(await call("rerun"), "$n = 2", "(breakpoint 1, hit 1)");
    const again = await call("rerun", { breakpoints: [], log: ["edit.php:3 n={$n}"] });
    has(again, "stdout: 2", "edit.php:3 n=2");
    has(again, "Ended run 2, which was still paused at edit.php:3");
    has(await call("breakpoint_list"), "(no breakpoints)");
  },
);

scenario("stopOnEntry pauses on the first statement", async ({ write, call }) => {
  await write({ "bin/console": CONSOLE });
  has(
    await call("run_command", { command: "php bin/console", stopOnEntry: true }),
    "break at bin/console:3 in {main} (entry)",
  );
  has(await call("detach"), "detached", "hello nobody");
});

Deno.test("an empty prefix means local PHP, and the bare xdbg is the server", async () => {
  const root = await Deno.makeTempDir();
  await Deno.writeTextFile(`${root}/a.php`, "<?php\n$a = 1;\necho $a;\n");
  for (const subcommand of [[], ["mcp"]]) {
    await using xdbg = await connect([
      ...subcommand,
      "--container-exec",
      "",
      "--dbg-port",
      `${freePort()}`,
    ], { cwd: root });
    has(
      await xdbg.call("run_command", { command: "php a.php", breakpoints: ["a.php:3"] }),
      "break at a.php:3",
      "$a = 1",
    );
  }
  await Deno.remove(root, { recursive: true });
});

scenario(
  "the container tools run their commands: on the host, or inside for a word that only it knows",
  async ({ write, connect, call, fail, args, inside, root }) => {
    has(await fail("container_enable"), "--xdebug-enable-cmd");
    has(await call("status"), "dbgPort");
    await write({ "switches/xdebug-on": '#!/bin/sh\necho "on in $PWD"\n' });
    await using xdbg = await connect([
      ...[
        "--container-exec",
        `${args.at(-1)} env PATH=${inside}/switches:/usr/bin:/bin`,
        "--xdebug-enable-cmd",
        "xdebug-on",
      ],
      ...[
        "--xdebug-status-cmd",
        'echo "status in $PWD"',
        "--xdebug-disable-cmd",
        "echo broken >&2; exit 4",
      ],
    ]);
    assert.equal(await xdbg.call("container_enable"), `on in ${inside}`);
    assert.equal(await xdbg.call("container_status"), `status in ${root}`);
    has(await xdbg.fail("container_disable"), "exit code 4", "broken");
  },
);
