import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { shellQuote } from "../../src/host/shell.ts";
import { connect, has } from "../support/client.ts";
import { freePort } from "../support/network.ts";
import { REPOSITORY } from "../support/xdbg.ts";
import { Sandbox, which } from "./sandbox.ts";

const read = (path) => Deno.readTextFileSync(`${REPOSITORY}/${path}`);

/** The line of the manual that starts with these words. */
const documented = (start) => read("docs/install.md").split("\n").find((l) => l.startsWith(start));

/** Uses an installed xdbg in an empty folder, with nothing in Deno's cache. */
async function assertDoesItsJob(box, program, PATH) {
  const cwd = box.folder("project");
  const env = { PATH, DENO_DIR: box.folder("empty cache"), HOME: box.folder("home") };
  has(await box.run([program, "demo"], { cwd, env }), "post-mortem", "Found and fixed");
  assert.deepEqual(box.list("project"), []);

  box.write("project/sum.php", "<?php\n$sum = 40 + 2;\necho $sum;\n");
  const flags = ["--dbg-port", `${freePort()}`, "--container-exec", ""];
  await using xdbg = await connect(flags, { cwd, env, command: [program] });
  const stop = await xdbg.call("run_command", {
    command: "php sum.php",
    breakpoints: ["sum.php:3"],
  });
  has(stop, "break at sum.php:3", "$sum = 42");
  has(await xdbg.call("run"), "script finished", "42");

  assert.equal(await box.run([program, "schema"], { cwd, env }), read("docs/xdbg.schema.json"));
  await box.run([program, "init", "--client=claude-code", "--skill"], { cwd, env });
  has(Deno.readTextFileSync(`${cwd}/.claude/skills/xdbg/SKILL.md`), "name: xdbg");
}

Deno.test("installed from the bundle, xdbg does its job", async () => {
  using box = new Sandbox();
  Deno.copyFileSync(`${REPOSITORY}/dist/xdbg.js`, box.path("xdbg.js"));
  const PATH = `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`;
  await box.run(documented("deno install"), { env: { PATH, DENO_INSTALL_ROOT: box.path("deno") } });
  await assertDoesItsJob(box, box.path("deno/bin/xdbg"), PATH);
});

Deno.test({
  name: "installed from a git URL, xdbg does its job without the clone and without Deno on PATH",
  ignore: !which("git") || !existsSync(`${REPOSITORY}/.git`),
  async fn() {
    using box = new Sandbox();
    const { denoDir } = JSON.parse(await box.run([Deno.execPath(), "info", "--json"]));
    const url = shellQuote(pathToFileURL(REPOSITORY).href);
    await box.run(documented("git clone").replace(/https:\S+/, () => url), {
      env: {
        HOME: box.folder("home"),
        PATH: `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`,
        // The packages are cached there, so the test needs no network.
        DENO_DIR: denoDir,
      },
    });
    Deno.removeSync(box.path("xdbg"), { recursive: true });
    box.write("shadow/deno", "#!/bin/sh\nexit 127\n");
    const PATH = `${box.path("shadow")}:${Deno.env.get("PATH")}`;
    await assertDoesItsJob(box, box.path("home/.local/bin/xdbg"), PATH);
  },
});
