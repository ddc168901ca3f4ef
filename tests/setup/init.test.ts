import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import * as fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { userConfigFolder } from "../../src/host/config-locations.ts";
import { CLIENTS, findClient } from "../../src/setup/init/clients.ts";
import { init, type InitOptions } from "../../src/setup/init/init.ts";
import { JSON_FORMAT } from "../../src/setup/init/json-format.ts";
import { Layout } from "../project/layout.ts";

const ON_PATH = { "../bin/xdbg": "#!/bin/sh\n" };
const OWN = ["/opt/deno", "run", "-A", "/opt/xdbg.js"];

function run(layout: Layout, names: string[], options: Partial<InitOptions> = {}) {
  const clients = names.flatMap((name) => findClient(name) ?? []);
  const { root, env } = layout;
  return init({ root, env, ownCommand: OWN, clients, skill: false, dryRun: false, ...options });
}

function desktopFile(layout: Layout): string {
  return `${userConfigFolder(layout.env)}/Claude/claude_desktop_config.json`;
}

function snapshot(folder: string): string[] {
  return [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) => {
    const path = `${folder}/${name}`;
    return isDirectory
      ? snapshot(path)
      : `${path} ${Deno.statSync(path).ino} ${Deno.readTextFileSync(path)}`;
  }).sort();
}

Deno.test("each client gets its own shape, and a second run changes nothing", async () => {
  using layout = new Layout(ON_PATH);
  const names = CLIENTS.map(({ name }) => name);
  assert.deepEqual((await run(layout, names, { skill: true })).failures, []);
  const json = (name: string) => JSON.parse(layout.read(name));
  for (const file of [".mcp.json", ".cursor/mcp.json", ".gemini/settings.json"]) {
    assert.deepEqual(json(file), { mcpServers: { xdbg: { command: "xdbg" } } });
  }
  assert.deepEqual(json("opencode.json"), { mcp: { xdbg: { type: "local", command: ["xdbg"] } } });
  assert.deepEqual(json(".vscode/mcp.json"), {
    servers: { xdbg: { type: "stdio", command: "xdbg" } },
  });
  assert.match(
    layout.read(".codex/config.toml"),
    /^\[mcp_servers.xdbg\]\ncommand = "xdbg"\nenv_vars = .*"DOCKER_HOST".*"XDBG_DBG_PORT".*\n$/,
  );
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(desktopFile(layout))).mcpServers.xdbg, {
    command: layout.path("../bin/xdbg"),
    args: ["--local-root", layout.root],
    env: { PATH: layout.env.PATH },
  });
  const before = snapshot(layout.top);
  const { lines } = await run(layout, names, { skill: true });
  assert.deepEqual(snapshot(layout.top), before);
  assert.equal(lines.filter((line) => line.includes("already in")).length, 9);
});

Deno.test("without --client, the project's signs choose", async () => {
  using layout = new Layout(ON_PATH);
  await assert.rejects(run(layout, []), /shows signs of none.*--client: claude-code, /);
  layout.write({ "CLAUDE.md": "", "opencode.jsonc": "// ours\n" });
  const { lines } = await run(layout, [], { skill: true });
  assert.deepEqual(lines.slice(0, -1), [
    "claude-code: added to .mcp.json. Claude Code starts it once you have trusted the project and approved the server.",
    "opencode: added to opencode.jsonc",
    "skill: wrote .claude/skills/xdbg/SKILL.md",
  ]);
  assert.match(layout.read(".claude/skills/xdbg/SKILL.md"), /^---\nname: xdbg\n/);
  assert.match(layout.read("opencode.jsonc"), /^\/\/ ours\n\{\n/);
});

Deno.test("comments, layout, byte-order mark, permissions and symlinks survive", async () => {
  const around = (entry: string) =>
    `\uFEFF{\n\t// tools\n\t"mcpServers": {\n\t\t"db": {"command":"db"}${entry}\n\t}\n}`
      .replaceAll("\n", "\r\n");
  using layout = new Layout({ ...ON_PATH, "../dotfiles/mcp.json": around(" // ours") });
  const real = layout.path("../dotfiles/mcp.json");
  Deno.chmodSync(real, 0o600);
  Deno.symlinkSync(real, layout.path(".mcp.json"));
  await run(layout, ["claude-code"]);
  assert.equal(
    Deno.readTextFileSync(real),
    around(', // ours\n\t\t"xdbg": {\n\t\t\t"command": "xdbg"\n\t\t}'),
  );
  assert.equal((Deno.statSync(real).mode ?? 0) & 0o777, 0o600);
  assert.equal(snapshot(layout.path("../dotfiles")).length, 1);
});

Deno.test("adding an entry only ever inserts text, whatever the layout", () => {
  const gap = fc.constantFrom("", " ", "\n", "\r\n  ", " // a, }\n", "/* , */", "\n\t");
  const body = fc.constantFrom(
    [],
    ['"a"', ":", "1"],
    ['"a"', ":", "[", "]", ","],
    ['"s"', ":", "{", "}"],
    ['"s"', ":", "{", '"db"', ":", "{", "}", ",", "}", ",", '"z"', ":", '"//"'],
  );
  fc.assert(
    fc.property(body, fc.array(gap, { minLength: 16, maxLength: 16 }), (tokens, gaps) => {
      const text = ["{", ...tokens, "}"].map((token, index) => token + gaps[index]).join("");
      const entry = { command: "x", args: ["a,\n b"] };
      const edited = JSON_FORMAT.set(text, "s", "xdbg", entry);
      const [before, errors] = [parseJsonc(text), []];
      const after = parseJsonc(edited, errors, { allowTrailingComma: true });
      assert.deepEqual([errors, after], [[], { ...before, s: { ...before.s, xdbg: entry } }]);
      let at = 0;
      for (const character of text.replace(/\s/g, "")) {
        at = edited.indexOf(character, at) + 1;
        assert.ok(at > 0, edited);
      }
    }),
    { seed: 5, numRuns: 500 },
  );
});

Deno.test("a file that cannot be parsed or extended is refused, and the others go ahead", async () => {
  const files = {
    ".mcp.json": '{\n  "mcpServers": {\n',
    ".cursor/mcp.json": '{"mcpServers": []}',
    ".codex/config.toml": 'mcp_servers = { db = { command = "db" } }\n',
  };
  using layout = new Layout({ ...files, "opencode.json": new Uint8Array([0xff, 0xfe, 0x7b, 0]) });
  const { lines, failures } = await run(layout, [
    "claude",
    "cursor",
    "codex",
    "opencode",
    "vscode",
  ]);
  assert.match(
    failures.join("\n"),
    /\.mcp\.json: line 3[^]*must hold an object[^]*\[mcp_servers\.xdbg\][^]*not UTF-8/,
  );
  for (const [name, text] of Object.entries(files)) assert.equal(layout.read(name), text);
  assert.equal(lines[0], "vscode: added to .vscode/mcp.json");
});

Deno.test("an entry keeps its arguments and variables, and only a dead command is mended", async () => {
  const entry = (command: string, args: string[]) => ({ command, args, env: { A: "1" } });
  const after = async (before: object, files = {}) => {
    using layout = new Layout({
      ...files,
      ".mcp.json": JSON.stringify({ mcpServers: { xdbg: before } }),
    });
    await run(layout, ["claude-code"]);
    return JSON.parse(layout.read(".mcp.json")).mcpServers.xdbg;
  };
  const args = ["mcp", "--dbg-port", "9000"];
  for (const command of ["xdbg", "ssh", "${HOME}/bin/xdbg"]) {
    assert.deepEqual(await after(entry(command, args), ON_PATH), entry(command, args));
  }
  assert.deepEqual(await after(entry("/gone/xdbg", args), ON_PATH), entry("xdbg", args));
  const throughDeno = entry("/opt/deno", [...OWN.slice(1), ...args]);
  assert.deepEqual(await after(entry("xdbg", args)), throughDeno);
  assert.deepEqual(await after(throughDeno, ON_PATH), entry("xdbg", args));
});

Deno.test("Codex's TOML keeps its comments when an entry is added or mended", async () => {
  const head = '# mine\r\nmodel = "m"\r\n\r\n[mcp_servers.db] # theirs\r\ncommand = "db"\r\n';
  using layout = new Layout({ ...ON_PATH, ".codex/config.toml": head });
  await run(layout, ["codex"]);
  const added = `${head}\r\n[mcp_servers.xdbg]\r\ncommand = "xdbg"\r\n`;
  assert.equal(layout.read(".codex/config.toml").replace(/^env_vars.*\r\n/m, ""), added);

  const tail =
    'args = [\r\n  "--no-eval", # ]\r\n]\r\n[mcp_servers.xdbg.env]\r\nA = "1" # kept\r\n';
  layout.write({ ".codex/config.toml": added + tail });
  Deno.removeSync(layout.path("../bin/xdbg"));
  assert.deepEqual((await run(layout, ["codex"])).failures, []);
  const text = layout.read(".codex/config.toml");
  assert.ok(text.startsWith(head) && text.endsWith('A = "1" # kept\r\n'));
  assert.deepEqual(structuredClone(parseToml(text).mcp_servers), {
    db: { command: "db" },
    xdbg: {
      command: OWN[0],
      args: [...OWN.slice(1), "--no-eval"],
      env: { A: "1" },
      ...findClient("codex").defaults,
    },
  });
});

Deno.test("Codex's entry keeps its own list of variables, and a wrapper gets none", async () => {
  for (const keys of ['command = "xdbg"\nenv_vars = ["A"]\n', 'command = "ssh"\n']) {
    using layout = new Layout({ ...ON_PATH, ".codex/config.toml": `[mcp_servers.xdbg]\n${keys}` });
    assert.deepEqual((await run(layout, ["codex"])).lines, [
      "codex: already in .codex/config.toml",
    ]);
  }
});

Deno.test("Claude Desktop gets one entry for each project", async () => {
  using layout = new Layout({ ...ON_PATH, "../My Blog/a.php": "" });
  const blog = layout.path("../My Blog");
  for (const root of [layout.root, blog, blog, layout.root]) {
    await run(layout, ["claude-desktop"], { root });
  }
  const servers = JSON.parse(Deno.readTextFileSync(desktopFile(layout))).mcpServers;
  assert.deepEqual(Object.keys(servers), ["xdbg", "xdbg-my-blog"]);
  assert.deepEqual([servers.xdbg.args[1], servers["xdbg-my-blog"].args[1]], [layout.root, blog]);
  assert.equal(userConfigFolder({ HOME: "/u" }, "darwin"), "/u/Library/Application Support");
  assert.equal(userConfigFolder({ USERPROFILE: "C:\\u" }, "windows"), "C:\\u\\AppData\\Roaming");
});

Deno.test("a dry run shows the entry, none of the file's secrets, and writes nothing", async () => {
  using layout = new Layout({
    ...ON_PATH,
    ".mcp.json": '{"mcpServers":{"db":{"token":"s3cret"}}}',
  });
  const before = snapshot(layout.top);
  const shown = (await run(layout, ["claude-code", "codex"], { dryRun: true, skill: true })).lines
    .join("\n");
  assert.match(shown, /would add to \.mcp\.json:[^]*"command": "xdbg"[^]*would write \.agents/);
  assert.doesNotMatch(shown, /s3cret/);
  assert.deepEqual(snapshot(layout.top), before);
});

Deno.test("from the command line, in a subfolder, it registers a command that starts", () => {
  using layout = new Layout({ "xdbg.json": "{ broken", "src/a.php": "" });
  const { DENO_DIR = JSON.parse(start([Deno.execPath(), "info", "--json"]).text).denoDir } = Deno
    .env.toObject();
  function start([program = "", ...args]: string[], env?: Record<string, string>) {
    const options = { args, cwd: layout.path("src"), env, clearEnv: env !== undefined };
    const { code, stdout, stderr } = new Deno.Command(program, options).outputSync();
    return { code, text: new TextDecoder().decode(code === 0 ? stdout : stderr) };
  }
  const file = (name: string) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
  const xdbg = [Deno.execPath(), "run", "-A", "--config", file("deno.json"), file("main.ts")];
  const env = { ...layout.env, DENO_DIR };

  const typo = start([...xdbg, "init", "--client", "curser"], env);
  assert.equal(typo.code, 2);
  assert.match(typo.text, /did you mean cursor/);
  assert.equal(
    start([...xdbg, "init", "--client", "cursor", "--client", "Gemini CLI"], env).code,
    0,
  );
  const { command, args } = JSON.parse(layout.read(".gemini/settings.json")).mcpServers.xdbg;
  assert.match(start([command, ...args, "--version"], env).text, /^xdbg \d/);
});
