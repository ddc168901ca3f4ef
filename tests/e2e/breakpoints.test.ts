import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const LOOP = `<?php
set_error_handler(function ($type, $text) { echo "HANDLER $text"; throw new ErrorException($text); });
$items = [];
for ($n = 1; $n <= 300; $n++) {
    $items[] = $n; // pass
}

// a comment
$config = [
    'a' => strlen('x'),
    'b' => 2,
];
if (count($items) > 999) {
    echo 'never'; // dead
}
echo 'done';
`;

const SHOP = `<?php
namespace App;
trait Logs { function log($text) {
    return $text; // log
} }
interface Payable {}
class PayFailed extends \\RuntimeException implements Payable {}
class Base {
    use Logs;
    function total($n) {
        $twice = $n * 2; // total
        return $twice;
    }
    static function make() {
        return new static(); // make
    }
}
class Cart extends Base {}
class Gift extends Base { function total($n) {
    return 0;
} }
function slugify($text) {
    return strtolower($text); // slug
}
$cart = Cart::make();
$sum = (new Gift())->total(1);
$sum = $cart->total(2);
$sum = (new Base())->total(3);
$cart->log('x');
echo slugify('A');
try { each_of(); } catch (\\Error $e) {}
try { throw new PayFailed('declined'); } catch (\\Exception $e) {}
echo str_repeat('!', $sum);
`;

const loop = async ({ write, call }, options = {}) => {
  await write({ "loop.php": LOOP });
  return await call("run_command", { command: "php loop.php", ...options });
};
const shop = async ({ write, call }, options = {}) => {
  await write({ "shop.php": SHOP });
  return await call("run_command", { command: "php shop.php", ...options });
};

scenario("a truthy condition stops, and is evaluated once a pass", async (s) => {
  has(
    await loop(s, {
      breakpoints: [
        "loop.php:5 if ($GLOBALS['passes'] = ($passes ?? 0) + 1) > 4 ? count($items) : 0",
      ],
    }),
    "$n = 5",
    "$passes = 5",
    "hit 1",
  );
  lacks(await s.call("context", { scope: "globals" }), "xdbg_");
  has(await s.call("run"), "$n = 6", "$passes = 6", "hit 2");
});

scenario(
  "a broken condition is reported once, and never reaches the application's handler",
  async (s) => {
    has(
      await loop(s, { breakpoints: ["loop.php:5 if $n =="] }),
      "its condition failed with ParseError",
    );
    has(await s.call("run"), "stdout: done", "was never hit: its condition failed with ParseError");
    has(
      await loop(s, { breakpoints: ["loop.php:5 if $n === 9 || intdiv(0, $n - 7)"] }),
      "failed with DivisionByZeroError",
      "$n = 7",
    );
    has(await s.call("run"), "hit 1", "$n = 9");
    const outcome = await loop(s, { breakpoints: ["loop.php:5 if $typo['k'] > 3"] });
    has(
      outcome,
      "stdout: done",
      "it was reached, but its condition was never true",
      /Undefined variable:? \$?typo/,
    );
    lacks(outcome, "HANDLER");
  },
);

scenario("hit counts work, small and large", async (s) => {
  await s.write({ "loop.php": LOOP });
  await s.call("set_breakpoint", { file: "loop.php", line: 5, hitCount: 3 });
  has(await loop(s), "hit 3", "$n = 3");
  await s.call("breakpoint_update", { id: 1, hitCount: "%100" });
  has(await s.call("run"), "hit 100", "$n = 100");
  has(await s.call("step_over", { count: 5 }), "(5 steps)");
  has(await s.call("run"), "hit 200", "$n = 200");
  await s.call("breakpoint_update", { id: "1", hitCount: ">=299" });
  has(await s.call("run"), "hit 299", "$n = 299");
  has(await s.call("run"), "hit 300", "$n = 300");
  await s.call("breakpoint_update", { id: "1", hitCount: "500" });
  has(await s.call("rerun"), "reached only 300 times");
});

scenario("several share a line; each can be disabled, changed, temporary or removed", async (s) => {
  await s.write({ "loop.php": LOOP });
  await s.call("set_breakpoint", { file: "loop.php", line: 5, condition: "$n % 2 === 0" });
  await s.call("set_breakpoint", { file: "loop.php", line: 5, condition: "$n % 3 === 0" });
  await s.call("set_breakpoint", { file: "loop.php", line: 5, temporary: true });
  has(await loop(s), "(breakpoint 3, hit 1)", "$n = 1");
  has(await s.call("run"), "(breakpoint 1, hit 1)", "$n = 2");
  has(await s.call("run"), "(breakpoint 2, hit 1)", "$n = 3");
  await s.call("run");
  has(await s.call("run"), "(breakpoint 1, hit 3; breakpoint 2, hit 2)", "$n = 6");
  has(await s.call("breakpoint_update", { id: 1, enabled: false }), "disabled");
  await s.call("breakpoint_update", { id: 2, condition: "$n === 50" });
  has(await s.call("run"), "$n = 50");
  const list = await s.call("breakpoint_list");
  has(
    list,
    "breakpoint 1 at loop.php:5, disabled, if $n % 2 === 0, 3 hits",
    "breakpoint 2 at loop.php:5, if $n === 50, enabled, 3 hits",
  );
  lacks(list, "breakpoint 3");
  await s.call("breakpoint_update", { id: 1, enabled: true });
  has(await s.call("run"), "$n = 52");
  assert.equal(await s.call("breakpoint_remove", { id: 1 }), "removed 1");
  has(await s.fail("breakpoint_remove", { id: 1 }), "no breakpoint 1", "ids are 2");
  has(await s.call("set_breakpoint", { file: "loop.php", line: 16 }), "breakpoint 4");
  has(await s.call("run"), "break at loop.php:16");
  assert.equal(await s.call("breakpoint_clear"), "cleared 2 breakpoints");
});

scenario("a pass through a line of several statements is one hit", async ({ write, call }) => {
  await write({
    "multi.php":
      "<?php\nforeach ([1, 2, 3] as $n) {\n  echo $n, strlen('a,b'), ';';\n}\nforeach ([1, 2, 3] as $n) {\n  if ($n > 1) $big = $n;\n  $last = $n;\n}\n",
  });
  const outcome = await call("run_command", {
    command: "php multi.php",
    log: ["multi.php:3 {$n}", "multi.php:6 {$n} if $n !== 2"],
  });
  has(
    `${outcome}\n`,
    "multi.php:3 1\nmulti.php:3 2\nmulti.php:3 3\nmulti.php:6 1\nmulti.php:6 3\n",
  );
  has(await call("rerun", { breakpoints: ["multi.php:3"], log: [] }), "hit 1");
  has(await call("run"), "hit 2", "$n = 2");
});

scenario("a line with no statement resolves to a real one, and both are shown", async (s) => {
  await s.write({ "loop.php": LOOP });
  has(
    await s.call("set_breakpoint", { file: "loop.php", line: 8 }),
    "loop.php:8, resolved to line 9",
    "9 | $config = [",
  );
  has(await loop(s), /break at loop.php:(9|10) in \{main\} \(breakpoint 1 from line 8, hit 1\)/);
});

scenario(
  "match is found again after an edit, and says when it is gone or ambiguous",
  async ({ write, call, fail }) => {
    await write({ "m.php": "<?php\n$a = 1;\n$b   = $a + 1;\necho $b;\n" });
    has(await fail("set_breakpoint", { file: "m.php", match: "$b" }), "2 lines", "3, 4");
    has(await call("set_breakpoint", { file: "m.php", match: "$b = $a" }), "m.php:3");
    await write({ "m.php": "<?php\n// $b = $a is below\n$a = 1;\n\n$b = $a + 2;\necho $b;\n" });
    has(await call("run_command", { command: "php m.php" }), "break at m.php:5");
    await write({ "m.php": "<?php\necho 1;\n" });
    has(await call("rerun"), "was never hit", "no line of m.php holds that text");
  },
);

scenario("functions and methods are hit however they are spelled", async (s) => {
  for (
    const [spelling, ...expected] of [
      ["\\App\\Cart->total", "shop.php:11 in App\\", "$n = 2"],
      ["cart::TOTAL()", "shop.php:11", "$n = 2"],
      ["App\\Cart::make", "shop.php:15"],
      ["App\\Logs::log", "shop.php:4", '$text = "x"'],
      ["slugify", "shop.php:23 in App\\slugify"],
      ["App\\Base::total if $n > 2", "shop.php:11", "$n = 3", "hit 1"],
      ["str_repeat", "shop.php:33 in {main}", "$sum = 6"],
    ]
  ) {
    has(await shop(s, { breakpoints: [spelling] }), ...expected);
    has(await s.call("run"), "script finished");
  }
  has(await shop(s, { breakpoints: ["App\\Base::total"] }), "$n = 2", "hit 1");
  has(await s.call("step_over"), "break at shop.php:12", "$twice: (unset) → 4");
  has(await s.call("run"), "$n = 3", "hit 2");
});

scenario("an inherited static method is hit only through the class that was named", async (s) => {
  await s.write({
    "static.php": `<?php
class Model { static function create($id) {
    return $id;
} }
class User extends Model {} class Admin extends User {} class Post extends Model {}
Post::create(1); User::create(2); Model::create(3); Admin::create(4);
`,
  });
  const start = (name) => s.call("run_command", { command: "php static.php", breakpoints: [name] });
  has(await start("User::create"), "$id = 2", "hit 1");
  has(await s.call("run"), "$id = 4", "hit 2");
  has(await s.call("run"), "script finished");
  has(await start("Model::create"), "$id = 1");
});

scenario("onReturn stops with the value where the engine offers it", async (s) => {
  await s.write({ "shop.php": SHOP });
  has(
    await s.call("set_breakpoint", { function: "App\\Cart::total", onReturn: true }),
    "return from App\\Cart::total",
  );
  has(
    await shop(s),
    s.xdebug >= 3.2 ? "total returned 4" : "Xdebug shows the value from 3.2",
    s.xdebug >= 3.3 ? "$twice = 4" : "$sum = 0",
  );
  assert.equal(
    await s.call("eval", {
      expression: "$cart instanceof App\\Cart",
      stackDepth: s.xdebug >= 3.3 ? 1 : 0,
    }),
    "true",
  );
  has(await s.call("step_over"), "break at shop.php:28");
});

scenario("a return logpoint has the function's own variables, or says why not", async (s) => {
  await s.write({ "shop.php": SHOP });
  await s.call("set_breakpoint", {
    function: "App\\Cart::total",
    onReturn: true,
    log: "twice={$twice}",
  });
  has(await shop(s), s.xdebug >= 3.3 ? "twice=4" : "twice=(Error: before Xdebug 3.3");
});

scenario(
  "an empty catch and a loop's head say why they are no place for that breakpoint",
  async ({ write, call, fail }) => {
    await write({
      "heads.php":
        "<?php\n$n = 0;\ntry {\n  while ($n < 3) {\n    $n++;\n  }\n} catch (Exception $e) {\n  // ignored\n}\necho $n;\n",
    });
    has(
      await fail("set_breakpoint", { file: "heads.php", line: 7 }),
      "has no statement",
      "stopOnException",
    );
    has(
      await call("run_command", {
        command: "php heads.php",
        breakpoints: ["heads.php:4 if $n == 2"],
      }),
      "Use the body's first line",
    );
  },
  { only: ["local"] },
);

scenario("exceptions stop by class, parent, interface or Throwable", async (s) => {
  for (const name of ["PayFailed", "\\runtimeexception", "App\\Payable", "Exception"]) {
    has(
      await shop(s, { stopOnException: name }),
      "break at shop.php:32",
      "App\\PayFailed: declined",
      "$sum = 6",
    );
  }
  await s.call("set_breakpoint", { exception: "Throwable" });
  has(await shop(s), "shop.php:31", "Error: Call to undefined function");
  has(await s.call("run"), "shop.php:32", "hit 2");
  await s.call("breakpoint_clear");
  has(await shop(s, { stopOnException: "LogicException" }), "never hit: none was thrown");
});

scenario(
  "stopOnException: true passes over vendor throws, and stops at a fatal error",
  async ({ write, call }) => {
    await write({
      "vendor/noisy.php": "<?php try { throw new Exception('vendor'); } catch (Exception $e) {}",
      "boom.php":
        "<?php\nrequire 'vendor/noisy.php';\nfunction f($x) {\n  throw new LogicException('ours');\n}\nf(4);\n",
    });
    has(
      await call("run_command", { command: "php boom.php", stopOnException: true }),
      "boom.php:4 in f",
      "LogicException: ours",
      "$x = 4",
    );
    has(await call("run"), "Fatal error: Uncaught LogicException: ours in boom.php:4");
    has(await call("stack"), "the stack is gone");
    has(await call("context"), "(no variables)");
    has(await call("run"), "exit code 255", "post-mortem: LogicException: ours", "$x = 4");
  },
);

scenario("a breakpoint that was never hit is explained", async (s) => {
  await s.write({ "unused.php": "<?php\necho 1;\n", "shop.php": SHOP });
  has(
    await loop(s, {
      breakpoints: [
        "unused.php:2",
        "loop.php:14",
        "loop.php:5 if $n > 999",
        "App\\Cart::total",
        "App\\Cart::totl",
      ],
    }),
    "breakpoint 1 at unused.php:2 was never hit: no debugged process loaded this file",
    "breakpoint 2 at loop.php:14 was never hit: the file was loaded, but this line was not reached",
    "breakpoint 3 at loop.php:5 was never hit: it was reached, but its condition was never true",
    "breakpoint 4 at App\\Cart::total was never hit: it was not called",
    "did you mean total?",
  );
  has(
    await s.call("run_command", {
      command: `php -r 'require "unused.php";'`,
      breakpoints: ["unused.php:2"],
    }),
    "cannot stop under php -r",
  );
  has(
    await s.call("run_command", { command: "php -r 'echo 1;'", breakpoints: ["unused.php:2"] }),
    "cannot stop under php -r",
  );
  await using wrong = await s.connect(["--docker-root", "/var/www/html"]);
  has(
    await wrong.call("request", { url: s.url("loop.php"), breakpoints: ["loop.php:5"] }),
    "the path mapping is wrong",
    `--docker-root ${s.inside}`,
  );
});

scenario(
  "CRLF, a byte-order mark, Latin-1 and very long lines show the right line",
  async ({ write, call }) => {
    const latin1 = (text) => Uint8Array.from(text, (char) => char.charCodeAt(0));
    await write({
      "crlf.php": "\uFEFF<?php\r\n$a = 1;\r\n$b = 'two';\r\n",
      "cr.php": "<?php\r$a = 1;\r$b = 'two';\r",
      "latin.php": latin1("<?php\n$a = 'caf\xE9';\n$b = 'th\xE9';\n"),
      "wide.php": `<?php\n$a = '${"x".repeat(200_000)}';\n$b = 'two';\n`,
    });
    const stopIn = (file) =>
      call("run_command", { command: `php ${file}`, breakpoints: [`${file}:3`] });
    has(await stopIn("crlf.php"), "  2 | $a = 1;\n> 3 | $b = 'two';\n");
    has(await stopIn("cr.php"), "  2 | $a = 1;\n> 3 | $b = 'two';\n");
    has(await stopIn("latin.php"), "> 3 | $b = 'th\uFFFD';", '$a = "caf\\xE9"');
    has(await stopIn("wide.php"), "… (+199848 chars)", "> 3 | $b = 'two';", "(200000 bytes)");
  },
);

scenario(
  "source shows eval'd code, and files that only the container has",
  async ({ write, call, fail, shell }) => {
    const only = `/tmp/only-${crypto.randomUUID()}.php`;
    await shell(`printf '<?php\\n$inside = 1;\\n' > ${only}`);
    await write({
      "ev.php": `<?php\neval('$x = 1;\nxdebug_break();\n$y = 2;');\nrequire '${only}';\n`,
    });
    has(await call("source", { file: only }), "2 | $inside = 1;");
    const stop = await call("run_command", { command: "php ev.php", breakpoints: [`${only}:2`] });
    has(stop, /break at dbgp:\/\/\d+:3/, "> 3 | $y = 2;");
    has(await call("source"), "1 | $x = 1;");
    has(await call("run"), `break at ${only}:2`, "> 2 | $inside = 1;");
    has(await call("source", { file: "ev.php", line: 5, lines: 1 }), "ev.php, lines 5–5 of 5");
    has(await fail("source", { file: "/no/such.php" }), "Cannot find the file");
    lacks(await call("run"), "Warning");
    await shell(`rm ${only}`);
  },
);
