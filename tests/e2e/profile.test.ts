import assert from "node:assert/strict";
import { has } from "../support/client.ts";
import { scenarios, startStack } from "../support/stack.ts";

const scenario = scenarios();

const FILES = {
  "vendor/db.php": "<?php\nfunction query($id) { usleep(500); return $id * 2; }\n",
  "slow.php":
    "<?php\nrequire 'vendor/db.php';\nfunction names() {\n  for ($id = 0; $id < 40; $id++) {\n    query($id);\n  }\n}\nif (isset($never)) {\n  echo 'no';\n}\nnames();\n",
};

scenario(
  "a command is profiled in each kind with no set-up, and no file is left",
  async ({ write, call, shell, container }) => {
    await write(FILES);
    const leftovers = () => shell("ls /tmp | grep -c 'cachegrind\\|\\.xt' || true");
    const before = await leftovers();
    has(
      await call("profile", { command: "php slow.php" }),
      "exit code 0",
      /×40 query ← slow.php:5/,
    );
    has(await call("profile", { kind: "calls" }), "names(", "query(");
    has(await call("profile", { kind: "coverage" }), "slow.php", "9");
    // This machine's own /tmp is shared with other tests.
    if (container) assert.equal(await leftovers(), before);
  },
);

scenario("a request names the setting that its server lacks", async ({ write, fail, url }) => {
  await write(FILES);
  has(await fail("profile", { url: url("slow.php") }), /xdebug\.mode|XDEBUG_MODE/, "profile");
});

scenario("a profile that outlasts its call comes with wait", async ({ write, call }) => {
  await write({ "nap.php": "<?php function nap() { usleep(1500000); } nap();" });
  has(await call("profile", { command: "php nap.php", timeoutMs: 1000 }), "running");
  has(await call("wait"), "nap ← nap.php:1");
}, { only: ["local"] });

Deno.test("a request is profiled where the server's mode allows it", async () => {
  await using stack = await startStack("local", {
    mode: "debug,profile",
    ini: "xdebug.start_with_request=trigger",
  });
  await using xdbg = await stack.connect();
  await stack.write(FILES);
  has(
    await xdbg.call("profile", { url: stack.url("slow.php") }),
    "HTTP 200",
    /×40 query ← slow.php:5/,
  );
});
