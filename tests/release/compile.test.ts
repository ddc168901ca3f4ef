import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { compile } from "../../scripts/release/compile.ts";
import { isProgramFor, TARGETS } from "../../scripts/release/targets.ts";
import { VERSION } from "../../src/version.ts";
import { has } from "../support/client.ts";
import { REPOSITORY, XDBG } from "../support/xdbg.ts";
import { Sandbox, serveFolder } from "./sandbox.ts";

const OWN = TARGETS.find(({ triple }) => triple === Deno.build.target);
const RELEASE = [Deno.execPath(), "task", "--quiet", "release"];
/** With this, deno compile downloads nothing, and its result starts a REPL. */
const WRONG_RUNTIME = { DENORT_BIN: Deno.execPath() };

Deno.test("a release needs a repository, and a tag that names the version", async () => {
  using box = new Sandbox();
  const refusal = (...args) =>
    box.fail([...RELEASE, ...args], { cwd: REPOSITORY, env: WRONG_RUNTIME });
  has(await refusal(), "--repository OWNER/NAME");
  has(await refusal('--repository=a/b"; c'), "--repository OWNER/NAME");
  has(await refusal("--repository=a/b", "--tag=v99.0.0"), "v99.0.0", `tag v${VERSION}`);
});

Deno.test("a binary that does not start as xdbg ends the release, and nothing is left", async () => {
  using box = new Sandbox();
  await box.run([
    "cp",
    "-R",
    "deno.json",
    "deno.lock",
    "main.ts",
    "src",
    "scripts",
    "example",
    box.root,
  ], {
    cwd: REPOSITORY,
  });
  const { code, stdout, stderr } = await box.attempt([...RELEASE, "--repository=OWNER/NAME"], {
    env: WRONG_RUNTIME,
  });
  assert.equal(code, 1);
  has(stdout, `Compiling for ${OWN.triple}`);
  has(stderr, "Cannot release", `not "xdbg ${VERSION}"`, "DENORT_BIN");
  assert.deepEqual(box.list("dist"), []);
});

Deno.test("a binary for another platform than its target is refused", async () => {
  using box = new Sandbox();
  const other = TARGETS.find(({ system, cpu }) => system === OWN.system && cpu !== OWN.cpu);
  await assert.rejects(
    compile(box.write("xdbg.js", ""), other, WRONG_RUNTIME),
    /made a program for another platform/,
  );
});

Deno.test("a runtime that cannot be downloaded is named, with what to do instead", async () => {
  using box = new Sandbox();
  // As a proxy, this server lets nothing out.
  await using proxy = serveFolder(box.folder("nothing"));
  const env = { DENO_DIR: box.folder("cache"), HTTPS_PROXY: proxy.url, NO_PROXY: "", no_proxy: "" };
  await assert.rejects(
    compile(box.write("xdbg.js", ""), OWN, env),
    /must download its runtime.*install-from-source[^]*denort-/,
  );
  assert.ok(!existsSync(box.path(OWN.triple, "xdbg")));
});

Deno.test("a program's header tells its platform", () => {
  const header = (...parts) => {
    const bytes = new Uint8Array(256);
    for (const [at, hex] of parts) bytes.set(Uint8Array.fromHex(hex), at);
    return bytes;
  };
  const platformsOf = (bytes) =>
    TARGETS.filter((target) => isProgramFor(target, bytes)).map(({ triple }) => triple).join();
  assert.equal(platformsOf(Deno.readFileSync(Deno.execPath())), OWN.triple);
  assert.equal(platformsOf(header([0, "7f454c46"], [18, "b700"])), "aarch64-unknown-linux-gnu");
  assert.equal(platformsOf(header([0, "cffaedfe07000001"])), "x86_64-apple-darwin");
  assert.equal(platformsOf(header([0, "cffaedfe0c000001"])), "aarch64-apple-darwin");
  assert.equal(
    platformsOf(header([0, "4d5a"], [60, "80"], [128, "504500006486"])),
    "x86_64-pc-windows-msvc",
  );
  assert.equal(platformsOf(new TextEncoder().encode("#!/bin/sh\n")), "");
});

Deno.test("xdbg passes the proof, and a program that only prints its version does not", async () => {
  using box = new Sandbox();
  const prove = [Deno.execPath(), "run", "-A", "scripts/prove.ts"];
  has(await box.run([...prove, ...XDBG], { cwd: REPOSITORY }), "answers over MCP");
  const mute = box.write("xdbg", `#!/bin/sh\necho xdbg ${VERSION}\n`);
  has(await box.fail([...prove, mute], { cwd: REPOSITORY }), "Cannot talk to the xdbg server");
});
