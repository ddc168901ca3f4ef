import assert from "node:assert/strict";
import { Project, Wire } from "./harness.ts";

/** Runs one call from `from` to the end of input, and returns the finished wire. */
async function runOnce(from, args, env = {}) {
  await using wire = new Wire(from, args, env);
  wire.greet();
  wire.call(1, "echo", "hi");
  wire.process.stdin.end();
  return { code: await wire.exitCode, log: wire.log, messages: wire.messages() };
}

Deno.test("the server's folder is --cwd, else DEBUG_MCP_DIR, else the working directory", async () => {
  using here = new Project();
  using flagged = new Project();
  using named = new Project();
  const starts = () => [flagged, named, here].map((project) => project.starts());
  await runOnce(here, [`--cwd=${flagged.root}`], { DEBUG_MCP_DIR: named.root });
  assert.deepEqual(starts(), [1, 0, 0]);
  await runOnce(here, [], { DEBUG_MCP_DIR: named.root });
  assert.deepEqual(starts(), [1, 1, 0]);
  const { log } = await runOnce(here, []);
  assert.deepEqual(starts(), [1, 1, 1]);
  assert.ok(log.includes(`started php bin/debug-mcp in ${here.root}: pid `), log);
});

Deno.test("PHP_BINARY runs the default script", async () => {
  using project = new Project();
  project.write("my php", '#!/bin/sh\necho "wrapped $*" >&2\nexec php "$@"\n');
  Deno.chmodSync(`${project.root}/my php`, 0o755);
  const { log, messages } = await runOnce(project, [], { PHP_BINARY: `${project.root}/my php` });
  assert.match(log, /^wrapped bin\/debug-mcp$/m);
  assert.equal(messages[1].result.structuredContent.value, "hi");
});

Deno.test("a command after -- is run word for word", async () => {
  using project = new Project();
  project.write("other.php", '<?php fwrite(STDERR, json_encode($argv)); require "bin/debug-mcp";');
  const command = ["php", "-d", "memory_limit=64M", "other.php", "--help", "$HOME; a b"];
  const { log, messages } = await runOnce(project, ["--", ...command]);
  assert.ok(log.includes('["other.php","--help","$HOME; a b"]'), log);
  assert.equal(messages[1].result.structuredContent.value, "hi");
});

for (
  const [what, args, env, code, expected] of [
    ["folder", ["--cwd", "nowhere"], {}, 1, /there is no folder .*nowhere\. Give .*--cwd/],
    ["folder in DEBUG_MCP_DIR", [], { DEBUG_MCP_DIR: "bin/debug-mcp" }, 1, /there is no folder/],
    ["PHP_BINARY", [], { PHP_BINARY: "/no/php" }, 1, /\/no\/php is not a program.*PHP_BINARY/],
    ["program", ["--", "no-such-program"], {}, 1, /no-such-program is not a program.*after --/],
    ["default script", ["--cwd", "src"], {}, 1, /there is no script .*src\/bin\/debug-mcp/],
    ["script", ["--", "php", "-d", "a=b", "-n", "gone.php"], {}, 1, /no script .*gone\.php/],
    ["watched folder", ["--watch", "lib/*.php"], {}, 1, /Cannot watch lib\/\*\.php: there is no/],
    ["interval", ["--restart-every", "1m"], {}, 2, /--restart-every "1m": it is not a number/],
    ["negative grace time", ["--grace", "-1"], {}, 2, /--grace "-1": it is not a number/],
    ["endless interval", ["--restart-every", "9999999"], {}, 2, /from 0 to 2000000/],
  ]
) {
  Deno.test(`a wrong ${what} is an error before anything starts`, async () => {
    using project = new Project();
    const result = await runOnce(project, args, env);
    assert.match(result.log, expected);
    assert.deepEqual([result.code, result.messages, project.starts()], [code, [], 0]);
  });
}
