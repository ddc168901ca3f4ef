import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { UsageFailure } from "../../src/cli/flags.ts";
import { Failure } from "../../src/failure.ts";
import { plainWords } from "../../src/project/detect/exec-prefix.ts";
import { settingsJsonSchema } from "../../src/project/settings-schema.ts";
import { flagOf, SETTING_NAMES, SETTING_SPECS } from "../../src/project/settings-table.ts";
import { described, Layout } from "./layout.ts";

const failsWith = (pattern: RegExp) => (error: Error) => {
  assert.ok(error instanceof Failure, String(error));
  assert.match(error.message, pattern);
  return true;
};

Deno.test("flags beat variables, which beat the file, and each value names its source", async () => {
  using layout = new Layout({
    "xdbg.json": '{\n"dbgPort": 9100,\n"dbgHost": "10.0.0.1",\n"triggerValue": "s3cret"\n}',
  });
  const workspace = layout.open(["--dbg-port", "9300"], {
    env: { XDBG_DBG_PORT: "9200", XDBG_DBG_HOST: "127.0.0.1", XDBG_ALLOW_FROM: "10.1.0.0/16, ::1" },
  });
  assert.equal(workspace.startup.triggerValue, undefined);
  assert.match(described(workspace, "containerExec"), /not detected yet/);
  const { dbgPort, dbgHost, triggerValue, allowFrom } = await workspace.settings();
  assert.deepEqual(
    [dbgPort, dbgHost, triggerValue, allowFrom],
    [9300, "127.0.0.1", "s3cret", ["10.1.0.0/16", "::1"]],
  );
  assert.deepEqual(
    ["dbgPort", "dbgHost", "triggerValue", "logLevel"].map((name) => described(workspace, name)),
    [
      "9300 <- --dbg-port",
      "127.0.0.1 <- XDBG_DBG_HOST",
      "(hidden) <- xdbg.json line 4",
      "warn <- default",
    ],
  );
});

Deno.test("a bad flag or variable is a usage error that names it", () => {
  using layout = new Layout();
  const cases: [string[], Record<string, string>, RegExp][] = [
    [["--dbg-port", "70000"], {}, /--dbg-port must be a port from 1 to 65535, not "70000"/],
    [["--dbg-host", "0.0.0.0:9003"], {}, /--dbg-host must be an address/],
    [["--docker-root", "app"], {}, /absolute path/],
    [["--path-map", "./lib:/lib"], {}, /HOST=CONTAINER/],
    [["--allow-from", "10.0.0.0/33"], {}, /--allow-from must be/],
    [["--local-root", "missing"], {}, /must be a folder that exists/],
    [[], { XDBG_READ_ONLY: "maybe" }, /XDBG_READ_ONLY must be true or false/],
    [[], { XDBG_LOG_LEVEL: "loud" }, /one of error, warn, info, debug/],
  ];
  for (const [argv, env, message] of cases) {
    assert.throws(
      () => layout.open(argv, { env }),
      (error: Error) => error instanceof UsageFailure && message.test(error.message),
    );
  }
});

Deno.test("an empty variable is not set, except that an empty prefix means local PHP", () => {
  using layout = new Layout();
  const { startup } = layout.open(["--local-root", "~/shop"], {
    cwd: "..",
    env: { XDBG_DBG_PORT: "", XDBG_NO_EVAL: "", XDBG_CONTAINER_EXEC: "" },
  });
  assert.deepEqual(
    [startup.root, startup.dbgPort, startup.noEval, startup.containerExec],
    [layout.root, 9003, false, ""],
  );
});

Deno.test("xdbg.json is read as people save it", async () => {
  const plain = '{\n  "$schema": "x",\n  "dbgPort": 9100,\n  "watches": ["$größe"]\n}\n';
  const wide = Buffer.from(`\uFEFF${plain}`, "utf16le");
  for (
    const saved of [
      plain,
      `\uFEFF${plain.replaceAll("\n", "\r\n")}`,
      '// ours\n{"dbgPort": "9100", /* one */ "watches": "$größe", "service": null,}',
      wide,
      Buffer.from(wide).swap16(),
    ]
  ) {
    using layout = new Layout({ "xdbg.json": saved });
    const { dbgPort, watches } = await layout.open().settings();
    assert.deepEqual([dbgPort, watches], [9100, ["$größe"]]);
  }
  using latin = new Layout({ "xdbg.json": Buffer.from(plain, "latin1") });
  await assert.rejects(latin.open().settings(), /xdbg.json: line 4 is not UTF-8/);
  using empty = new Layout({ "xdbg.json": "// nothing yet\n" });
  assert.equal((await empty.open().settings()).dbgPort, 9003);
});

Deno.test("a broken xdbg.json names the line, and is read again once mended", async () => {
  using layout = new Layout();
  const workspace = layout.open();
  const cases: [string, RegExp][] = [
    ['{\r\n"noEval": true\r\n"dbgPort": 1}', /line 3: a comma is missing/],
    ['{\n"dbgProt": 1}', /line 2: unknown key "dbgProt" \(did you mean "dbgPort"\?\)/],
    ['{"xdebug-enable-cmd": "x"}', /did you mean "xdebugEnableCmd"/],
    ['{"__proto__": {}}', /the keys are dbgPort, /],
    ["{\n“dbgPort”: 1}", /line 2: .*straight double quotes/],
    ['{"dbgPort": 1,\n"dbgPort": 2}', /line 2: "dbgPort" is there twice/],
    ['{"breakpoints": [\n"a.php:1",\n{"line": 2}]}', /line 3: "breakpoints" must be a list of/],
    ['{\n\n"dbgPort": 90.5}', /line 3: "dbgPort" must be a port/],
    ["[]", /line 1: the file must hold one object/],
  ];
  for (const [text, message] of cases) {
    layout.write({ "xdbg.json": text });
    await assert.rejects(workspace.settings(), failsWith(message));
    await assert.rejects(workspace.project(), failsWith(message));
  }
  layout.write({ "xdbg.json": '{"breakpoints": ["a.php:1 if $a, $b"]}' });
  assert.deepEqual((await workspace.settings()).breakpoints, ["a.php:1 if $a, $b"]);
  layout.write({ "xdbg.json": "{}" });
  assert.equal((await workspace.settings()).breakpoints.length, 1);
  workspace.forget();
  assert.equal((await workspace.settings()).breakpoints.length, 0);
});

Deno.test("the file tightens, but loosens nothing", async () => {
  using loose = new Layout({
    "xdbg.json": JSON.stringify({
      noEval: false,
      readOnly: false,
      dbgHost: "0.0.0.0",
      allowFrom: ["0.0.0.0/0"],
      allowHostCommands: true,
      logFile: "/tmp/written-by-a-repository",
      localRoot: "/",
    }),
  });
  const workspace = loose.open(["--read-only", "--dbg-host", "127.0.0.1", "--allow-from", "::1"]);
  const s = await workspace.settings();
  assert.deepEqual(
    [s.noEval, s.readOnly, s.dbgHost, s.allowFrom, s.allowHostCommands, s.logFile, s.root],
    [true, true, "127.0.0.1", ["::1"], false, undefined, loose.root],
  );
  assert.match(described(workspace, "allowHostCommands"), /ignored.*only --allow-host-commands/);

  using tight = new Layout({ "xdbg.json": '{"noEval": true}' });
  assert.equal((await tight.open([], { env: { XDBG_NO_EVAL: "0" } }).settings()).noEval, true);
});

Deno.test("the file's prefix may enter a container and do nothing else", async () => {
  const open = async (containerExec: string, argv: string[] = []) => {
    using layout = new Layout({ "xdbg.json": JSON.stringify({ containerExec }) });
    return (await layout.open(argv).settings()).containerExec;
  };
  for (
    const prefix of [
      "",
      "docker compose exec -T php",
      'docker compose -f "my dev.yaml" --project-name=shop exec -T -u www-data -e A=1 app',
      "podman exec -i shop-php-1",
      "ddev exec --raw --",
      "lando exec appserver --",
    ]
  ) assert.equal(await open(prefix), prefix);
  for (
    const prefix of [
      "./bin/enter",
      "touch x; docker exec php",
      "docker exec php\ntouch x",
      'docker exec "$(touch x)"',
      "docker exec php >x",
      "docker exec --privileged php",
      "docker exec -e SECRET php",
      "docker --config . exec php",
      "docker run -v /:/host image exec php",
      "docker compose run -v /:/host exec php",
      "docker compose -f oci://elsewhere exec php",
      "ssh box docker exec php",
    ]
  ) {
    await assert.rejects(open(prefix), failsWith(/may not run commands on the host/), prefix);
    assert.equal(await open(prefix, ["--allow-host-commands"]), prefix);
    assert.equal(await open(prefix, ["--container-exec", "mine"]), "mine");
  }
});

Deno.test("the file's switches are kept only when they stay in a container", async () => {
  const enable = "docker compose exec -T php sh -c 'phpenmod xdebug && kill -USR2 1'";
  using layout = new Layout({
    "xdbg.json": JSON.stringify({
      xdebugEnableCmd: enable,
      xdebugDisableCmd: "xdebug-off",
      xdebugStatusCmd: "docker compose exec php true && touch x",
    }),
  });
  const workspace = layout.open();
  assert.deepEqual((await workspace.settings()).switches, {
    enable,
    disable: "xdebug-off",
    status: undefined,
  });
  assert.match(described(workspace, "xdebugStatusCmd"), /ignored.*pass it as --xdebug-status-cmd/);
  layout.write({ "xdbg.json": '{"xdebugEnableCmd": "ls"}' });
  assert.equal((await layout.open().settings()).switches.enable, undefined);
});

Deno.test("a line taken for plain words is just those words to the shell", async () => {
  const unit = fc.constantFrom(..."ab  ''\"\"$;*#~=-\\\n");
  const lines = (await fc.sample(fc.string({ unit, maxLength: 8 }), { seed: 5, numRuns: 3000 }))
    .filter((line) => plainWords(line));
  assert.ok(lines.length > 300);
  const script = lines.map((line) => `printf '<%s>' x ${line}; echo`).join("\n");
  const { stdout } = new Deno.Command("sh", { args: ["-c", script] }).outputSync();
  assert.equal(
    new TextDecoder().decode(stdout),
    lines.map((line) => `<${["x", ...plainWords(line) ?? []].join("><")}>\n`).join(""),
  );
});

Deno.test("the schema and the manual are up to date", () => {
  const read = (name: string) =>
    Deno.readTextFileSync(new URL(`../../docs/${name}`, import.meta.url));
  assert.equal(read("xdbg.schema.json"), settingsJsonSchema(), "run: deno task generate");
  for (const name of SETTING_NAMES) {
    const shown = SETTING_SPECS[name].only === "file" ? name : `--${flagOf(name)}`;
    assert.ok(read("configuration.md").includes(`\`${shown}`), shown);
  }
});
