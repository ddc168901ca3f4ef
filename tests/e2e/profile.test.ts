import assert from "node:assert/strict";
import { has } from "../support/client.ts";
import { scenarios, startStack } from "../support/stack.ts";

const scenario = scenarios();

const FILES = {
  "vendor/db.php": "<?php\nfunction query($id) { usleep(500); return $id * 2; }\n",
  "slow.php":
    "<?php\nrequire 'vendor/db.php';\nfunction names() {\n  for ($id = 0; $id < 40; $id++) {\n    query($id);\n  }\n}\nif (isset($never)) {\n  echo 'no';\n}\nnames();\n",
};
const COVERED = {
  "page.php": "<?php require 'used.php'; echo used(1);",
  "used.php": `<?php
function used($n) {
    if ($n > 5) {
        return 'big';
    }
    return 'small';
}
function unused() {
    echo "never";
    return 1;
}
`,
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

scenario("a profile that outlasts its call comes with wait", async ({ write, call }) => {
  await write({ "nap.php": "<?php function nap() { usleep(1500000); } nap();" });
  has(await call("profile", { command: "php nap.php", timeoutMs: 1000 }), "running");
  has(await call("wait"), "nap ← nap.php:1");
}, { only: ["local"] });

Deno.test("coverage is the same a second time under OPcache", async () => {
  const ini = "opcache.file_update_protection=0";
  await using stack = await startStack("local", { mode: "debug,coverage", ini });
  await using xdbg = await stack.connect();
  const { write, call, url } = { ...stack, ...xdbg };
  await write(COVERED);
  await call("request", { url: url("page.php") });
  for (let round = 0; round < 2; round++) {
    has(await call("profile", { kind: "coverage" }), "used.php ran 3,6; not 4,9-10");
  }
});
