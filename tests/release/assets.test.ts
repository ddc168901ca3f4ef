import assert from "node:assert/strict";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { writeAssets } from "../../scripts/release/assets.ts";
import { formula } from "../../scripts/release/formula.ts";
import { checkServerJson } from "../../scripts/release/registry.ts";
import { programName, TARGETS } from "../../scripts/release/targets.ts";
import { shellQuote } from "../../src/host/shell.ts";
import { VERSION } from "../../src/version.ts";
import { connect, has, lacks } from "../support/client.ts";
import { REPOSITORY, XDBG } from "../support/xdbg.ts";
import { Sandbox, serveFolder, which } from "./sandbox.ts";

const RELEASE = { repository: "OWNER/NAME", version: VERSION };
const LATEST = "releases/latest/download";
const STARTS_XDBG = `exec ${XDBG.map((word) => shellQuote(word)).join(" ")} "$@"`;
const BASICS = "awk gzip mkdir mktemp mv rm tar sha256sum shasum";

/** A release in which a script stands in for each compiled binary. */
async function release(box, script = STARTS_XDBG) {
  const programs = new Map(TARGETS.map((target) => [
    target,
    box.write(
      `${target.triple}/${programName(target)}`,
      `#!/bin/sh\n# ${target.triple}\n${script}\n`,
    ),
  ]));
  await writeAssets(RELEASE, { bundle: box.write("xdbg.js", ""), programs }, box.path(LATEST));
  return Deno.readTextFileSync(box.path(LATEST, "checksums.txt"));
}

/** The options that run the install script on a machine with only these programs. */
function machine(box, server, { uname = "Linux x86_64", programs = "curl", ...env } = {}) {
  const [system, cpu] = uname.split(" ");
  box.write("programs/uname", `#!/bin/sh\n[ "$1" = -s ] && echo ${system} || echo ${cpu}\n`);
  const PATH = box.programs(`${BASICS} ${programs}`);
  const XDBG_RELEASES_URL = `${server.url}/releases`;
  return { env: { PATH, XDBG_RELEASES_URL, XDBG_INSTALL_DIR: box.path("bin"), ...env } };
}

const INSTALL = `/bin/sh < ${LATEST}/install.sh`;

function test(name, fn, needs = []) {
  Deno.test({
    name,
    ignore: !["zip", "curl", ...needs].every(which),
    async fn() {
      using box = new Sandbox();
      await using server = serveFolder(box.root);
      await fn(box, server);
    },
  });
}

test("a release holds an archive for each platform, and checksums that verify", async (box) => {
  await release(box);
  const cwd = box.path(LATEST);
  const checker = which("sha256sum") ? "sha256sum" : "shasum -a 256";
  const summed = [
    "install.sh",
    "xdbg-linux-arm64.mcpb",
    "xdbg-linux-arm64.tar.gz",
    "xdbg-linux-x64.mcpb",
    "xdbg-linux-x64.tar.gz",
    "xdbg-macos-arm64.mcpb",
    "xdbg-macos-arm64.tar.gz",
    "xdbg-macos-x64.mcpb",
    "xdbg-macos-x64.tar.gz",
    "xdbg-windows-x64.mcpb",
    "xdbg-windows-x64.zip",
    "xdbg.js",
    "xdbg.schema.json",
  ];
  assert.deepEqual(box.list(LATEST), [...summed, "checksums.txt", "server.json", "xdbg.rb"].sort());
  assert.equal(
    await box.run(`${checker} -c checksums.txt`, { cwd }),
    summed.map((name) => `${name}: OK\n`).join(""),
  );
  assert.equal(await box.run("tar -tzf xdbg-macos-x64.tar.gz", { cwd }), "xdbg\nLICENSE\n");
  assert.equal(await box.run("unzip -Z1 xdbg-windows-x64.zip", { cwd }), "xdbg.exe\nLICENSE\n");
}, ["unzip"]);

test(
  "the formula is Ruby, pairs each archive with its checksum, and its test passes",
  async (box) => {
    const checksums = await release(box);
    assert.equal(await box.run(`ruby -c ${LATEST}/xdbg.rb`), "Syntax OK\n");
    const evaluate = [
      "ruby",
      `${REPOSITORY}/tests/release/evaluate-formula.rb`,
      `${LATEST}/xdbg.rb`,
    ];
    const printed = await box.run([...evaluate, box.path("x86_64-unknown-linux-gnu")]);
    for (const system of ["macos", "linux"]) {
      for (const [block, cpu] of [["intel", "x64"], ["arm", "arm64"]]) {
        const archive = `xdbg-${system}-${cpu}.tar.gz`;
        const sum = checksums.split("\n").find((line) => line.endsWith(archive)).slice(0, 64);
        const url = `https://github.com/OWNER/NAME/releases/download/v${VERSION}/${archive}`;
        has(printed, `${system} ${block} url ${url}\n${system} ${block} sha256 ${sum}\n`);
      }
    }
    box.write("mute/xdbg", `#!/bin/sh\nread line\necho xdbg ${VERSION}\n`);
    has(await box.fail([...evaluate, box.path("mute")]), '"result"');
  },
  ["ruby"],
);

test("the formula names its version only where Homebrew cannot read it from a URL", async (box) => {
  const checksums = await release(box);
  lacks(formula({ ...RELEASE, version: "1.2.0" }, checksums), 'version "');
  has(formula({ ...RELEASE, version: "1.2.0-rc.1" }, checksums), '\n  version "1.2.0-rc.1"\n');
});

for (const platform of ["linux-x64", "macos-arm64"]) {
  test(`unpacked as a client does, the ${platform} bundle serves the chosen folder`, async (box) => {
    await release(box);
    const extensionPath = box.path("extension");
    const mcpbPath = box.path(LATEST, `xdbg-${platform}.mcpb`);
    assert.ok(await unpackExtension({ mcpbPath, outputDir: extensionPath, silent: true }));
    assert.deepEqual(box.list("extension"), ["LICENSE", "manifest.json", "xdbg"]);
    const project = box.folder("my shop");
    const { command, args, env } = await getMcpConfigForManifest({
      manifest: JSON.parse(Deno.readTextFileSync(`${extensionPath}/manifest.json`)),
      extensionPath,
      systemDirs: {},
      userConfig: { project },
      pathSeparator: "/",
    });
    assert.equal(env?.PATH.includes("/opt/homebrew/bin:") ?? false, platform.startsWith("macos"));
    await using xdbg = await connect(args, { command: [command], env, cwd: box.root });
    has(await xdbg.call("status"), project);
  });
}

test(
  "server.json links each bundle with its checksum, and must fit a schema",
  async (box, server) => {
    const checksums = await release(box);
    const text = Deno.readTextFileSync(box.path(LATEST, "server.json"));
    const { name, version, packages } = JSON.parse(text);
    assert.deepEqual([name, version], ["io.github.OWNER/NAME", VERSION]);
    const folder = `https://github.com/OWNER/NAME/releases/download/v${VERSION}/`;
    assert.deepEqual(
      packages.map((one) => `${one.fileSha256}  ${one.identifier.replace(folder, "")}`).sort(),
      checksums.split("\n").filter((line) => line.endsWith(".mcpb")).sort(),
    );
    box.write("fits.json", JSON.stringify({ required: ["name"] }));
    box.write("strict.json", JSON.stringify({ required: ["icons"] }));
    await checkServerJson(text, `${server.url}/fits.json`);
    await assert.rejects(checkServerJson(text, `${server.url}/strict.json`), /not fit.*'icons'/);
    await assert.rejects(checkServerJson(text, `${server.url}/none.json`), /gave no schema/);
  },
);

Deno.test("no formula is written while an archive has no checksum", () => {
  assert.throws(() => formula(RELEASE, ""), /xdbg-macos-x64.tar.gz has no checksum/);
});

for (
  const [uname, triple, downloader] of [
    ["Linux x86_64", "x86_64-unknown-linux-gnu", "curl"],
    ["Linux aarch64", "aarch64-unknown-linux-gnu", "wget"],
    ["Darwin x86_64", "x86_64-apple-darwin", "curl"],
    ["Darwin arm64", "aarch64-apple-darwin", "curl"],
  ]
) {
  test(
    `the install script picks the archive for ${uname}, with ${downloader}`,
    async (box, server) => {
      await release(box);
      const printed = await box.run(INSTALL, machine(box, server, { uname, programs: downloader }));
      has(printed, `Installed xdbg ${VERSION} as ${box.path("bin/xdbg")}`, "to your PATH");
      assert.deepEqual(box.list("bin"), ["xdbg"]);
      has(Deno.readTextFileSync(box.path("bin/xdbg")), `# ${triple}\n`);
    },
    [downloader],
  );
}

test(
  "the install script fetches the version asked for, or says that it cannot",
  async (box, server) => {
    await release(box);
    const { env } = machine(box, server, { XDBG_VERSION: "7.0.0" });
    has(await box.fail(INSTALL, { env }), "/download/v7.0.0/checksums.txt could not be downloaded");
    await box.run(`mkdir releases/download && cp -R ${LATEST} releases/download/v7.0.0`);
    await box.run(INSTALL, { env: { ...env, XDBG_VERSION: "v7.0.0" } });
    assert.equal(server.asked.at(-1), "/releases/download/v7.0.0/xdbg-linux-x64.tar.gz");
  },
);

test(
  "a release's install script knows its repository, and the checkout's asks",
  async (box, server) => {
    await release(box);
    const options = machine(box, server, { XDBG_RELEASES_URL: "", programs: "cat" });
    box.write("programs/curl", "#!/bin/sh\nexit 22\n");
    has(await box.fail(INSTALL, options), `https://github.com/OWNER/NAME/${LATEST}/checksums.txt`);
    has(await box.fail([`${REPOSITORY}/scripts/install.sh`], options), "Set XDBG_REPOSITORY");
  },
);

for (
  const [fault, message, { script, spoil = "true", uname }] of [
    ["a changed archive", "does not match its checksum", {
      spoil: "echo >> xdbg-linux-x64.tar.gz",
    }],
    ["a missing checksum", "lists no xdbg-linux-x64.tar.gz", { spoil: "echo > checksums.txt" }],
    ["a binary that does not start", "does not start here", { script: "exit 127" }],
    ["an unknown CPU", "no binary for riscv64", { uname: "Linux riscv64" }],
    ["an unknown system", "xdbg-windows-x64.zip", { uname: "MINGW64_NT x86_64" }],
  ]
) {
  test(`the install script refuses ${fault}, and keeps the installed xdbg`, async (box, server) => {
    await release(box, script);
    await box.run(spoil, { cwd: box.path(LATEST) });
    const installed = box.write("bin/xdbg", "the old one");
    has(await box.fail(INSTALL, machine(box, server, { uname })), "Cannot install xdbg", message);
    assert.deepEqual(box.list("bin"), ["xdbg"]);
    assert.equal(Deno.readTextFileSync(installed), "the old one");
  });
}
