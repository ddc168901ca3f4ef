import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { browse, eventually } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

const TOKEN = "eyJhbGciOi.Zx9QpL2mVt7Rk4sWb8NcYd3Hf6Jg/1+Ue5Ao0";
const SESSION = "k3j4h5g6f7d8s9a0";

scenario(
  "secrets from a headers file are masked everywhere, also in pieces and in the log",
  async ({ write, connect, url, root }) => {
    await write({
      "auth.txt":
        `\uFEFFPOST /me HTTP/1.1\r\n  authorization: Bearer ${TOKEN}\r\nCookie: sid=${SESSION}; lang=en\r\nProxy-Authorization: Basic ${
          btoa("ann:hunter2hunter2")
        }\r\nContent-Type: text/plain\r\nContent-Length: 999\r\n`,
      "bad.txt": `Bearer ${TOKEN}\n`,
      "me.php": `<?php
$token = substr($_SERVER['HTTP_AUTHORIZATION'], 7);
$basic = base64_decode(substr($_SERVER['HTTP_PROXY_AUTHORIZATION'], 6));
$long = str_repeat('x', 1795) . $token . str_repeat('y', 50); $quoted = '"' . str_repeat('z', 250) . $token . $token;
echo str_repeat('-', 6990), json_encode(getallheaders());
`,
    });
    const log = `${root}/calls.jsonl`;
    await using xdbg = await connect(["--log-file", log, "--log-level", "debug"]);
    has(
      await xdbg.fail("request_from_files", { url: url("me.php"), headers_file: "bad.txt" }),
      "line 1",
    );
    has(
      await xdbg.call("request_from_files", {
        url: url("me.php"),
        headers_file: "auth.txt",
        breakpoints: ["me.php:5"],
        log: ["me.php:3 {$token}"],
      }),
      '$token = "[masked]"',
    );
    has(
      await xdbg.call("context", { scope: "request" }),
      "Bearer [masked]",
      '"sid" => "[masked]"',
      '"lang" => "en"',
      "text/plain",
    );
    has(await xdbg.call("property_get", { name: "$long" }), "x[masked]…");
    has(await xdbg.call("property_get", { name: "$long", page: 2 }), "…[masked]y");
    await xdbg.call("eval", { expression: "[substr($token, 5, 20), urlencode($token), $basic]" });
    for (let pad = 220; pad < 262; pad++) {
      await xdbg.call("property_set", {
        name: "$quoted",
        value: `'"' . str_repeat('z', ${pad + 340}) . $token . $token`,
      });
    }
    await xdbg.fail("eval", { expression: "throw new Exception($token)" });
    await xdbg.call("run");
    for (const page of [1, 2]) await xdbg.call("output", { page });
    const logged = await Deno.readTextFile(log);
    for (const text of [...xdbg.transcript.map(({ text }) => text), logged]) {
      lacks(
        text,
        "hunter2",
        SESSION.slice(0, 8),
        TOKEN.slice(0, 4),
        ...Array.from({ length: TOKEN.length - 7 }, (_, at) => TOKEN.slice(at, at + 8)),
      );
    }
    const entries = logged.trim().split("\n").map((line) => JSON.parse(line));
    assert.deepEqual(
      entries.filter(({ tool }) => tool === "request_from_files").map((
        { client, state },
      ) => [client, state]),
      [["xdbg-tests", "error"], ["xdbg-tests", "break"]],
    );
    assert.ok(entries.some(({ message }) => message?.includes("stack_get")));
  },
);

const GUARDED =
  "<?php\nclass M { function __get($name) { touch('ran'); } }\n$m = new M(); $list = [5];\necho 'end';\n";
const names = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

scenario("--no-eval leaves no way to run the agent's PHP", async (s) => {
  await s.write({ "g.php": GUARDED });
  const [url, code] = [s.url("g.php"), "touch('ran')"];
  assert.deepEqual(
    ["eval", "property_set", "run_command"].filter(Set.prototype.has, new Set(await names(s))),
    [],
  );
  await s.call("watch", { add: ["$list[0]", "$m->ghost"] });
  has(
    await s.call("request", {
      url,
      breakpoints: ["g.php:4"],
      log: ["g.php:4 {$list[0]} {$m->ghost}"],
    }),
    "watch $list[0] = 5",
  );
  for (
    const [tool, args] of [
      ["eval", { expression: code }],
      ["run_command", { command: "touch ran" }],
      ["profile", { command: "touch ran" }],
      ["set_breakpoint", { file: "g.php", line: 4, condition: code }],
      ["set_breakpoint", { file: "g.php", line: 4, log: `{${code}}` }],
      ["breakpoint_update", { id: "1", condition: code }],
      ["rerun", { breakpoints: [`g.php:4 if ${code}`] }],
      ["rerun", { breakpoints: [], log: [`g.php:4 {$list[${code}]}`] }],
      ["listen", { log: [`g.php:4 {$list} if $a || ${code}`] }],
      ["watch", { add: [code] }],
      ["step_over", { until: code }],
    ]
  ) has(await s.fail(tool, args), "--no-eval");
  for (const name of [`$list["{$\{${code}}}"]`, `$list['".touch("ran")."']`, "$m->ghost"]) {
    assert.equal(await s.call("property_get", { name }), "(not found)");
  }
  has(await s.call("run"), "g.php:4 5 (unset)");
  assert.equal(await s.shell("ls ran 2>/dev/null || true"), "");
}, { flags: ["--no-eval"] });

scenario(
  "--read-only lists only listening, breaking, stepping, looking and detaching",
  async (s) => {
    await s.write({ "g.php": GUARDED });
    const listed = await names(s);
    for (
      const name of [
        "request",
        "request_from_files",
        "run_command",
        "rerun",
        "stop",
        "eval",
        "property_set",
        "profile",
        "container_enable",
      ]
    ) {
      assert.ok(!listed.includes(name), name);
      has(await s.fail(name), "--read-only");
    }
    await s.call("listen", { background: true, breakpoints: ["g.php:3"] });
    const page = browse(s.url("g.php?XDEBUG_SESSION=1"));
    await s.call("wait");
    has(await s.call("step_over", { count: 2 }), "$list: (unset) → [5]");
    await s.call("detach");
    assert.equal(await page, "200 end");
  },
  { flags: ["--read-only", "--xdebug-enable-cmd", "true"] },
);

scenario("host exists only with --allow-host-commands", async ({ client, fail }) => {
  const { tools } = await client.listTools();
  assert.ok(!("host" in tools.find(({ name }) => name === "run_command").inputSchema.properties));
  has(await fail("run_command", { command: "true", host: true }), "--allow-host-commands");
});

scenario("--dbg-host binds that address alone", async ({ call, dbgPort }) => {
  await call("listen", { background: true });
  Deno.listen({ hostname: "127.0.0.1", port: dbgPort }).close();
  assert.throws(() => Deno.listen({ hostname: "127.0.0.2", port: dbgPort }), Deno.errors.AddrInUse);
}, { flags: ["--dbg-host", "127.0.0.2"], ignore: Deno.build.os !== "linux" });

scenario(
  "bad input gets its cause and the next step, and the paused script lives on",
  async (s) => {
    await s.write({ "g.php": GUARDED, "i.php": "<?php\ninterface I {\n  function f();\n}\n" });
    const url = s.url("g.php");
    has(await s.fail("step_over"), "no session", "request");
    has(await s.fail("wait"), "nothing is running");
    await s.call("request", { url, breakpoints: ["g.php:4"] });
    for (
      const [tool, args, ...expected] of [
        [
          "set_breakpoint",
          { file: "gg.php", line: 1 },
          "Cannot find the file gg.php",
          "Did you mean g.php?",
        ],
        ["set_breakpoint", { file: "g.php", line: 0 }, "line", ">=1"],
        ["set_breakpoint", { file: "g.php", line: 99 }, "has 4 lines"],
        ["set_breakpoint", { file: "i.php", line: 3 }, "nothing runs there"],
        ["set_breakpoint", { file: "g.php" }, "file with line"],
        ["set_breakpoint", { file: "g\0.php", line: 1 }, "NUL"],
        ["set_breakpoint", { file: "g.php", line: 3, hitCount: "often" }, ">=5"],
        ["set_breakpoint", { function: "a b" }, "a b"],
        ["set_breakpoint", { exception: 'X" -t line' }, "one class"],
        [
          "set_breakpoint",
          { fiel: "g.php" },
          'no argument "fiel"; did you mean file?',
          "file, line, match",
        ],
        ["breakpoint_remove", {}, "id is missing"],
        ["request", { url: "localhost/x" }, "http://"],
        ["request", { url, headers: { "X-A": "a\r\nX-B: b" } }, "line break"],
        ["request", { url, headers: 5 }, "headers"],
        ["request", { url, breakpoints: ["g.php"] }, "file:line"],
        ["request", { url, breakpoints: ["g.php:0"] }, "lines start at 1"],
        ["request", { url, log: ["g.php:3 {$a"] }, "needs an expression and a }"],
        ["request", { url, record: "nope.php" }, "Cannot find the file"],
        ["request_from_files", { url, body_file: "nope.json" }, "no such file"],
        ["run_command", { command: " " }, "must not be empty"],
        ["run", { to: "g.php" }, "file:line"],
        ["context", { scope: "everything" }, "locals"],
        ["xdbg_stack", {}, "Did you mean stack?"],
      ]
    ) has(await s.fail(tool, args), ...expected);
    has(await s.call("property_get", { name: "$list", stackDepth: "0" }), "$list = [5]");
    has(await s.call("run"), "\nend");
  },
);

scenario(
  "xdbg.json's breakpoints and watches are there from the start",
  async ({ write, connect, url, root }) => {
    await write({
      "g.php": GUARDED,
      "xdbg.json":
        '{ // ours\n"breakpoints": ["g.php:4", "gone.php:1"], "watches": ["$list[0]"], }',
    });
    await using xdbg = await connect();
    const stop = await xdbg.call("request", { url: url("g.php") });
    await Deno.remove(`${root}/xdbg.json`);
    has(
      stop,
      "break at g.php:4",
      "watch $list[0] = 5",
      "Skipped from xdbg.json: Cannot find the file gone.php",
    );
  },
);

scenario("a flood of output is cut, and the cut is admitted", async ({ write, call, url }) => {
  await write({
    "endless.php":
      "<?php for ($end = time() + 40; time() < $end;) { echo str_repeat('x', 65536); flush(); }",
  });
  has(
    await call("run_command", {
      command: `php -r 'for ($i = 0; $i < 3200; $i++) echo str_repeat("y", 65536);'`,
    }),
    "209715200 bytes in all",
  );
  has(await call("request", { url: url("endless.php"), timeoutMs: 1000 }), /^running/);
  await eventually(async () => /bytes in all/.test(await call("wait", { timeoutMs: 50 })));
  has(await call("stop"), /^stopped/);
});
