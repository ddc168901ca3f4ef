import assert from "node:assert/strict";
import { mergeModes } from "../../src/debugger/launch/command-modes.ts";
import { has, lacks } from "../support/client.ts";
import { startStack } from "../support/stack.ts";

const merge = (line) => mergeModes(line, ["debug"]);

Deno.test("debug is added where a line sets XDEBUG_MODE", () => {
  for (
    const line of [
      "XDEBUG_MODE=@ phpunit",
      "cd app&&A='b c' XDEBUG_MODE='@' phpunit",
      'env "XDEBUG_MODE=@" phpunit',
      "export XDEBUG_MODE=@; phpunit",
      "true\n(XDEBUG_MODE=@ phpunit)",
      'set "XDEBUG_MODE=@" && phpunit',
    ]
  ) assert.equal(merge(line.replace("@", "coverage")).line, line.replace("@", "coverage,debug"));
});

Deno.test("a line stays as it is where the words are only text, or say off", () => {
  for (
    const line of [
      "XDEBUG_MODE=off composer install && php a.php",
      "php a.php XDEBUG_MODE=coverage",
      "echo 'a; XDEBUG_MODE=coverage b' \\; XDEBUG_MODE=trace",
      "XDEBUG_MODE=$MODE php a.php",
      "XDEBUG_MODE=debug php a.php",
    ]
  ) assert.deepEqual(merge(line), { line, mode: "debug" });
});

Deno.test("options that ask for a mode get it", () => {
  assert.equal(merge("php -d xdebug.mode=develop,trace a.php").mode, "debug,develop,trace");
  assert.equal(merge("php -dxdebug.mode='coverage' a.php").mode, "debug,coverage");
  assert.equal(merge("composer test -- --coverage-html out").mode, "debug,coverage");
});

Deno.test("PHPUnit's coverage and a breakpoint work together", async () => {
  await using stack = await startStack("local");
  await using xdbg = await stack.connect();
  await stack.write({
    "src/half.php": "<?php\nfunction half($n) {\n  return $n / 2;\n}\n",
    "HalfTest.php": `<?php require 'src/half.php';
      class HalfTest extends PHPUnit\\Framework\\TestCase {
        function testHalf() { $this->assertSame(4, half(8)); }
      }`,
  });
  const phpunit = "phpunit --coverage-text --coverage-filter src HalfTest.php";
  for (const command of [phpunit, `XDEBUG_MODE=coverage ${phpunit}`]) {
    has(await xdbg.call("run_command", { command, breakpoints: ["src/half.php:3"] }), "$n = 8");
    has(await xdbg.call("run"), "exit code 0", /Lines: +100.00% \(1\/1\)/);
  }
});

Deno.test("a command keeps the modes of its php.ini or its environment", async () => {
  await using stack = await startStack("local", { ini: "xdebug.mode=coverage,profile" });
  await stack.write({ "modes.php": "<?php echo implode('+', xdebug_info('mode'));" });
  for (const [XDEBUG_MODE, modes] of [["", "coverage+debug"], ["develop", "debug+develop"]]) {
    await using xdbg = await stack.connect([], { env: { XDEBUG_MODE } });
    const text = await xdbg.call("run_command", { command: "php modes.php" });
    has(text, modes);
    lacks(text, "profile");
  }
});
