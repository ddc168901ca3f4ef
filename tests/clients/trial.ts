// One client's trial. main.ts starts it in namespaces of its own.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { shellQuote } from "../../src/host/shell.ts";
import { Sandbox, which } from "../release/sandbox.ts";
import { output } from "../support/stack.ts";
import { XDBG } from "../support/xdbg.ts";
import { INSTALLED, TRIALS } from "./trials.ts";

/** Where the clients look for settings that hold for every user of a machine. */
const MACHINE_SETTINGS = ["/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/opencode"];

assert.equal(Deno.pid, 1, "A trial needs its own namespaces: run deno task clients.");
await output(["ip", "link", "set", "lo", "up"]);
for (const folder of MACHINE_SETTINGS.filter(existsSync)) {
  await output(["mount", "-t", "tmpfs", "empty", folder]);
}

using box = new Sandbox();
const project = box.folder("project");
box.write("project/sum.php", '<?php\n$sum = 40 + 2;\n$sum++;\necho "sum is $sum";\n');
box.write("bin/xdbg", `#!/bin/sh\nexec ${XDBG.map(shellQuote).join(" ")} "$@"\n`);
for (const name of ["node", "php"]) Deno.symlinkSync(which(name), box.path("bin", name));
const env = {
  HOME: box.folder("home"),
  TMPDIR: box.folder("tmp"),
  PATH: `${INSTALLED}/node_modules/.bin:${box.path("bin")}:/usr/bin:/bin`,
  NO_COLOR: "1",
  // With no engine to ask, only this says that PHP is local. It must get through the client.
  XDBG_CONTAINER_EXEC: "",
  XDBG_DBG_PORT: "9123",
};

/** Runs a program in the project, with nothing of this machine's environment. */
async function run([program, ...args], more = {}) {
  const options = { args, cwd: project, clearEnv: true, env: { ...env, ...more }, stdin: "null" };
  const { success, stdout, stderr } = await new Deno.Command(program, options).output();
  const printed = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  if (Deno.env.get("XDBG_TEST_SHOW")) console.log(`$ ${program} ${args.join(" ")}\n${printed}`);
  assert.ok(success, `${program} failed:\n${printed}`);
  return printed;
}

await run(["git", "init", "--quiet"]);
await TRIALS[Deno.args[0]].run({ box, project, run });
