import assert from "node:assert/strict";
import { SUBCOMMANDS } from "../../src/cli/subcommands.ts";
import { shellQuote } from "../../src/host/shell.ts";
import { VERSION } from "../../src/version.ts";
import { has, lacks } from "../support/client.ts";
import { output, scenarios } from "../support/stack.ts";
import { runXdbg as xdbg, XDBG } from "../support/xdbg.ts";

const scenario = scenarios({}, ["local"]);

const JOB =
  "<?php\nfunction job($name) {\n  for ($i = 1; $i <= 5; $i++) {\n    $seen = $i;\n  }\n  throw new LogicException($name);\n}\ntry { job($argv[1]); } catch (Exception $e) { echo $e->getMessage(); exit(7); }\n";

scenario(
  "run reports each stop up to its limit, then the post-mortem, and exits with the command's code",
  async ({ write, args, root }) => {
    await write({ "job.php": JOB });
    const options = [
      "--break",
      "job.php:4",
      "--max-stops",
      "2",
      "--log",
      "job.php:4 i={$i}",
      "--record",
      "job",
    ];
    const { code, stdout } = await xdbg([
      "run",
      ...args,
      ...options,
      "--",
      "php",
      "job.php",
      "it's $HOME; --help",
    ], root);
    has(
      stdout,
      "hit 1",
      "hit 2",
      "--max-stops is 2",
      "post-mortem: LogicException: it's $HOME; --help",
      "job.php:4 i=5",
      "$seen: 4 → 5",
    );
    lacks(stdout, "hit 3");
    assert.equal(code, 7);
  },
);

scenario(
  "run takes a shell line, stops on exceptions, and shows a whole stream",
  async ({ write, args, root }) => {
    await write({ "job.php": JOB });
    const { code, stdout } = await xdbg([
      "run",
      ...args,
      "--stop-on-exception",
      "--show",
      "stdout",
      "--",
      "php job.php x; seq 5000",
    ], root);
    has(stdout, "break at job.php:6", "\n2499\n2500\n2501\n");
    assert.equal(code, 0);
    assert.equal((await xdbg(["run", ...args, "--", "no-such-program"], root)).code, 127);
    const refused = await xdbg(
      ["run", ...args, "--break", "nope.php:1", "--", "php", "job.php"],
      root,
    );
    assert.deepEqual([refused.code, refused.stdout], [1, ""]);
    has(refused.stderr, "Cannot find the file nope.php");
  },
);

scenario("request takes curl's options", async ({ write, args, root, url }) => {
  await write({
    "in.php":
      "<?php\n$key = $_SERVER['HTTP_X_KEY'];\necho $_SERVER['REQUEST_METHOD'], ' ', file_get_contents('php://input');\n",
    "headers": "X-Key: 0123456789abcdef\n",
    "body": "from a file",
  });
  const inline = await xdbg([
    "request",
    ...args,
    "-X",
    "PUT",
    "-H",
    "X-Key: k",
    "-d",
    "a=1",
    "-d",
    "b=2",
    "--break",
    "in.php:3",
    url("in.php"),
  ], root);
  has(inline.stdout, '$key = "k"', "HTTP 200", "PUT a=1&b=2");
  assert.equal(inline.code, 0);
  has(
    (await xdbg([
      "request",
      ...args,
      "-H",
      "@headers",
      "-d",
      "@body",
      "--break",
      "in.php:3",
      url("in.php"),
    ], root)).stdout,
    '$key = "[masked]"',
    "POST from a file",
  );
  has(
    (await xdbg(["request", ...args, "-H", "X-Key: k", "-d", "@body", url("in.php")], root)).stdout,
    "POST from a file",
  );
  assert.equal((await xdbg(["request", ...args, url("missing.css")], root)).code, 1);
});

scenario("run stops on one class, and names --cwd in a subfolder", async (s) => {
  const { write, args, root } = s;
  await write({ "bin/task.php": JOB });
  const run = (folder, ...flags) => xdbg(["run", ...args, "--local-root", root, ...flags], folder);
  const job = ["--", "php", "bin/task.php", "x"];
  has((await run(root, "--stop-on-exception=LogicException", ...job)).stdout, "break at");
  lacks((await run(root, "--stop-on-exception=TypeError", ...job)).stdout, "break at");
  has((await run(`${root}/bin`, "--", "php", "task.php")).stderr, "Add --cwd bin.");
  assert.equal((await run(`${root}/bin`, "--cwd", "bin", "--", "php", "task.php", "x")).code, 7);
});

scenario("long work shows progress on a terminal, and only there", async (s) => {
  const { write, args, root } = s;
  await write({ "slow.php": "<?php usleep(1500000);" });
  const words = ["run", ...args, "--", "php", "slow.php"];
  const line = [...XDBG, ...words].map(shellQuote).join(" ");
  const onTerminal = Deno.build.os === "darwin"
    ? ["/dev/null", "sh", "-c", line]
    : ["-c", line, "/dev/null"];
  const [shown, piped] = await Promise.all([
    output(["script", "-q", ...onTerminal], { cwd: root, env: { TERM: "xterm" } }),
    xdbg(words, root),
  ]);
  has(shown, /… running, \d+ s/, "[Kstopping: script finished");
  assert.equal(piped.stderr, "");
});

Deno.test("every command has --help and --version, and a usage error exits with 2", async () => {
  for (const words of [[], ...SUBCOMMANDS.map(({ name }) => [name])]) {
    const [help, version, wrong] = await Promise.all(
      ["--help", "--version", "--halp"].map((flag) => xdbg([...words, flag])),
    );
    has(help.stdout, `Usage: xdbg ${words.join()}`);
    assert.deepEqual([help.code, version.code, version.stdout], [0, 0, `xdbg ${VERSION}\n`]);
    assert.deepEqual([wrong.code, wrong.stdout], [2, ""]);
    has(wrong.stderr, "did you mean --help?");
  }
  for (
    const args of [["docter"], ["--dbg-port"], ["--dbg-port", "x"], ["run"], ["request"], [
      "run",
      "--max-stops",
      "many",
      "--",
      "true",
    ], ["completions", "csh"]]
  ) {
    assert.equal((await xdbg(args)).code, 2, args.join(" "));
  }
});

Deno.test("bash completes commands and their flags", async () => {
  const { stdout: script } = await xdbg(["completions", "bash"]);
  const complete = (...words) =>
    output([
      "bash",
      "-c",
      `${script}\nCOMP_WORDS=(xdbg "$@"); COMP_CWORD=$#; _xdbg; echo "\${COMPREPLY[@]}"`,
      "-",
      ...words,
    ]);
  assert.equal(await complete("d"), "doctor demo");
  assert.equal(await complete("run", "--br"), "--break");
  assert.equal(await complete("--dbg"), "--dbg-port --dbg-host");
  has((await xdbg(["completions", "zsh"])).stdout, "#compdef xdbg", "--break[");
  has((await xdbg(["completions", "fish"])).stdout, "-l header -s H -r");
});

scenario("a shell gets a short recording once, and hints that name its flags", async (s) => {
  await s.write({
    "hints.php": "<?php\nfunction f() {\n  $all = range(1, 900);\n  return 1;\n}\nf();\n" +
      "echo str_repeat('long ', 2000);\n",
  });
  const options = ["--record", "f", "--break", "hints.php:4"];
  const { stdout } = await xdbg(["run", ...s.args, ...options, "--", "php", "hints.php"], s.root);
  assert.equal(stdout.match(/^call 1 f/gm).length, 1, stdout);
  has(stdout, "--show stdout", "cut values: --log");
  lacks(stdout, "property_get", "output with", "history");
});
