import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { has } from "../support/client.ts";
import { REPOSITORY } from "../support/xdbg.ts";
import { Sandbox, serveFolder, which } from "./sandbox.ts";

const PIN = Deno.readTextFileSync(`${REPOSITORY}/.dvmrc`).trim();
const ARCHIVE = `v${PIN}/deno-${Deno.build.target}.zip`;

/** Runs the set-up script's functions on a machine with no npm, no package manager and an old Deno. */
function bareMachine(box, env = {}) {
  box.write(".dvmrc", PIN);
  box.write("programs/deno", "#!/bin/sh\necho deno 1.46.0\n");
  const PATH = box.programs("awk cat chmod curl mkdir mktemp mv rm sha256sum shasum uname unzip");
  const prelude = 'set -eu; root=$PWD; . "$SETUP"';
  const options = { env: { PATH, SETUP: `${REPOSITORY}/scripts/setup.sh`, ...env } };
  return (line) => box.attempt(`${prelude}; ${line}`, options);
}

Deno.test({
  name: "without npm, Deno comes from its release, once, and only if its checksum holds",
  ignore: !["curl", "zip", "unzip"].every(which),
  async fn() {
    using box = new Sandbox();
    box.write(`v${PIN}/deno`, `#!/bin/sh\necho deno ${PIN}\n`);
    await box.run(`zip -j ${ARCHIVE} v${PIN}/deno`);
    await using server = serveFolder(box.root);
    const sh = bareMachine(box, { DENO_RELEASES_URL: server.url });

    box.write(`${ARCHIVE}.sha256sum`, `${"0".repeat(64)}  deno.zip\n`);
    const refused = await sh("need_deno");
    assert.equal(refused.code, 1);
    has(refused.stderr, "does not match its checksum");
    assert.ok(!box.list(".").includes(".tools"));

    const sum = createHash("sha256").update(Deno.readFileSync(box.path(ARCHIVE))).digest("hex");
    box.write(`${ARCHIVE}.sha256sum`, `${sum}  deno.zip\n`);
    const first = await sh("need_deno; deno --version");
    has(first.stderr, `Installing Deno ${PIN} into .tools/`);
    assert.equal(first.stdout, `deno ${PIN}\n`);
    assert.deepEqual(await sh("need_deno; deno --version"), { ...first, stderr: "" });
  },
});

Deno.test("with neither apt nor Homebrew, the set-up says what to install", async () => {
  using box = new Sandbox();
  const { code, stderr } = await bareMachine(box)("need_php");
  assert.equal(code, 1);
  has(stderr, "Install PHP 7.4 or later and Xdebug 3");
});

Deno.test("the closing line counts what deno test passed, failed and skipped", async () => {
  using box = new Sandbox();
  const counter = ["awk", "-f", `${REPOSITORY}/scripts/count-tests.awk`, "log"];
  const count = async (...tests) => {
    box.write("a.test.js", tests.join("\n"));
    const { stdout } = await box.attempt([Deno.execPath(), "test", "--no-config", "a.test.js"]);
    box.write("log", stdout);
    return box.run(counter);
  };
  const passes = 'Deno.test("a", () => {});';
  const fails = 'Deno.test("b", () => { throw 1; });';
  const skips = 'Deno.test.ignore("c", () => {});';
  const skipsStep = 'Deno.test("d", (t) => t.step({ name: "e", ignore: true, fn() {} }));';
  assert.equal(await count(passes), "1 passed, 0 failed\n");
  assert.equal(await count(passes, fails, skips, skipsStep), "2 passed, 1 failed, 2 skipped\n");
  box.write("log", "error: Module not found\n");
  await box.fail(counter);
});
