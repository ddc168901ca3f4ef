import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios, TARGETS } from "../support/stack.ts";

const scenario = scenarios();

const VALUES = String.raw`<?php
namespace App;
use DateTimeImmutable as When;
const LIMIT = 5;
set_error_handler(function ($type, $text) { echo "HANDLER $text"; throw new \ErrorException($text); });
class Base { private $secret = 'base'; private $only = 'mine'; protected $kept = 1; static $made = ['n' => 2]; const KIND = 'k'; }
class Child extends Base { private $secret = 'child'; function look($depth) {
    $inner = 'inside';
    return $inner; // inner
} static function build() {
    return 1; // static
} }
class Magic implements \ArrayAccess { public $real = 1;
    function __get($name) { echo 'MAGIC'; return 1; }
    function __isset($name) { echo 'MAGIC'; return true; }
    #[\ReturnTypeWillChange]
    function offsetGet($key) { echo 'MAGIC'; return 1; }
    function offsetExists($key): bool { echo 'MAGIC'; return true; }
    function offsetSet($key, $value): void {}
    function offsetUnset($key): void {}
}
class Typed { public int $count = 0; }
function show() {
    $padded = '  x  '; $no = false; $nothing = null; $empty = ''; $none = []; $big = 9007199254740993;
    $nan = NAN; $inf = -INF; $whole = 2.0; $money = 1234567.89; $vast = 1e25; $sum = 0.1 + 0.2; $binary = "\xFF\0\n\$a"; $größe = 'ü€';
    $keys = ['a"b' => 1, "nul\0" => 2, '' => 3, "\xFF" => 4, -5 => 5, '07' => 6, 'a]b[' => 7, 'é $x' => 8, '\\' => 9];
    $closure = function ($a, $b) use ($no) {}; $anonymous = new class extends Base { public $own = 1; };
    $child = new Child(); $magic = new Magic(); $typed = new Typed();
    $date = new When('2026-01-02 03:04:05', new \DateTimeZone('Europe/Paris'));
    $list = new \ArrayObject(['k' => [1, 2]]); $queue = new \SplQueue(); $queue[] = 'job';
    $ring = ['v' => 1]; $ring['self'] = &$ring; $node = new \stdClass(); $node->next = $node; $node->{'odd name'} = 1; $node->{5} = 2;
    $huge = range(1, 100000); $text = str_repeat('0123456789', 500000); $file = fopen('php://memory', 'r'); $i = 41;
    $child->look(1); // show
    Child::build();
    echo error_get_last() ? 'LAST' : 'clean', 0.1 + 0.2, implode(',', preg_grep('/xdbg/', array_keys($GLOBALS + get_defined_vars())));
}
show();
`;

const pause = async ({ write, call, at }, mark = "show") => {
  await write({ "values.php": VALUES });
  return await call("run_command", {
    command: "php values.php",
    breakpoints: [at("values.php", mark)],
  });
};
const finishesClean = async ({ call }) =>
  assert.equal(await call("run"), "stopping: script finished, exit code 0\nstdout: clean0.3");

scenario("values read as PHP, with their true sizes", async (s) => {
  await pause(s);
  has(
    `${await s.call("context")}\n`,
    ...[
      '$padded = "  x  "',
      "$no = false",
      "$nothing = null",
      '$empty = ""',
      "$none = []",
      "$big = 9007199254740993",
    ].map((line) => `${line}\n`),
    ...[
      "$nan = NAN",
      "$inf = -INF",
      "$whole = 2.0",
      "$money = 1234567.89",
      "$vast = 1.0E+25",
      "$sum = 0.30000000000000004",
      String.raw`$binary = "\xFF\x00\n\$a"`,
      '$größe = "ü€"',
    ].map((line) => `${line}\n`),
    /\$closure = Closure\(\$a, \$b\) at values.php:\d+/,
    /\$anonymous = (App\\Base|class)@anonymous \{.*own: 1/,
    'secret: "child"',
    '"App\\\\Base::secret": "base"',
    'only: "mine"',
    "$date = DateTimeImmutable(2026-01-02 03:04:05 Europe/Paris)",
    '$list = ArrayObject {storage: ["k" => [1, 2]]}',
    "*RECURSION*",
    "$huge = array(100000) [1, 2, 3,",
    "(5000000 bytes)",
    /\$file = resource\(stream\) #\d+/,
  );
  lacks(await s.call("context"), "$made");
  lacks(await s.call("property_get", { name: "$child" }), "$made");
  has(await s.call("property_get", { name: "$child", raw: true }), 'static $made: ["n" => 2]');
  await finishesClean(s);
});

scenario("every path that a result prints is accepted back", async (s) => {
  await pause(s);
  await s.call("eval", {
    expression: "$all = array_fill_keys(array_keys($keys), str_repeat('x', 300))",
  });
  const printed = [
    ...(await s.call("property_get", { name: "$all" })).matchAll(/^ {2}(\[.*?\]) = "x/gm),
  ].map(([, key]) => key);
  const values = [];
  for (const key of printed) {
    values.push((await s.call("property_get", { name: `$keys${key}` })).split(" = ").at(-1));
  }
  assert.deepEqual(values, ["1", "2", "3", "4", "5", "6", "7", "8", "9"]);
  for (
    const [name, value] of Object.entries({
      "$child->secret": '"child"',
      '$child->{"App\\\\Base::secret"}': '"base"',
      "$child->only": '"mine"',
      "$child->kept": "1",
      '$child::$made["n"]': "2",
      'App\\Base::$made["n"]': "2",
      "App\\Base::KIND": '"k"',
      "App\\LIMIT": "5",
      '$node->next->next->{"odd name"}': "1",
      '$node->{"5"}': "2",
      '$list->storage["k"][1]': "2",
      "$list['k'][0]": "1",
      "$queue->dllist[0]": '"job"',
      "$date->timezone": '"Europe/Paris"',
      '$closure->static["no"]': "false",
      '$ring["self"]["self"]["v"]': "1",
      "$huge[$i]": "42",
      "$huge[99999]": "100000",
      "$größe": '"ü€"',
      '$_SERVER["argv"][0]': '"values.php"',
      '$GLOBALS["argc"]': "1",
    })
  ) assert.equal(await s.call("property_get", { name }), `${name} = ${value}`);
  for (
    const name of [
      "$nope",
      "$huge[100000]",
      "$child->nope",
      "$no->x",
      "$this",
      "$huge[$nope]",
      "NOPE",
      "$_SESSION",
    ]
  ) {
    assert.equal(await s.call("property_get", { name }), "(not found)", name);
  }
  has(await s.fail("property_get", { name: "count($huge)" }), "not a variable path", "eval");
  await s.call("eval", { expression: "unset($all)" });
  await finishesClean(s);
});

scenario("property_get pages through a huge array and a huge string", async (s) => {
  await pause(s);
  has(
    await s.call("property_get", { name: "$huge" }),
    "array(100000)\n  [0] = 1\n",
    "(entries 1–50 of 100000, page 1 of 2000; next: page 2)",
  );
  has(
    await s.call("property_get", { name: "$huge", page: 2000 }),
    "[99950] = 99951",
    "[99999] = 100000\n(entries 99951–100000 of 100000, page 2000 of 2000)",
  );
  has(await s.fail("property_get", { name: "$huge", page: 2001 }), "2000 pages");
  has(
    await s.call("property_get", { name: "$text" }),
    '= "0123',
    "(bytes 1–1800 of 5000000, page 1 of 2778; next: page 2)",
  );
  has(
    await s.call("property_get", { name: "$text", page: 2778 }),
    '= "…0123',
    '789"\n(bytes 4998601–5000000 of 5000000',
  );
  has(await s.call("eval", { expression: "array_reverse($huge)", page: 2 }), "[50] = 99950");
});

scenario("looking at a value runs none of the application's code", async (s) => {
  await pause(s);
  for (const name of ["$magic->ghost", "$magic['ghost']", "$magic->ghost->deeper"]) {
    assert.equal(await s.call("property_get", { name }), "(not found)");
  }
  await finishesClean(s);
});

scenario("eval works in any frame, takes statements, and leaves nothing behind", async (s) => {
  await pause(s, "inner");
  const evaluate = (expression, stackDepth = 0) => s.call("eval", { expression, stackDepth });
  assert.equal(await evaluate("[$inner, $this->secret, self::KIND]"), '["inside", "child", "k"]');
  assert.equal(await evaluate("$i + 1;", 1), "42");
  assert.equal(await evaluate("$t = 0; foreach ([1, 2] as $k) { $t += $k; } $t"), "3");
  assert.equal(await evaluate("if ($inner) { return 'yes'; }"), '"yes"');
  assert.equal(await evaluate("echo 'a;b' // why"), "null\nprinted: a;b");
  assert.equal(await evaluate(`"it's" . '"' . "\\\\"`), String.raw`"it's\"\\"`);
  assert.equal(
    await evaluate("[new When('2020-01-01 UTC'), Base::KIND]"),
    '[DateTimeImmutable(2020-01-01 00:00:00 UTC), "k"]',
  );
  assert.equal(await evaluate("'' . (0.1 + 0.2)"), '"0.3"');
  has(await evaluate("$undefined"), /^null\n\(PHP warned: Undefined variable/);
  has(
    await s.fail("eval", { expression: "throw new \\LogicException('why')" }),
    "LogicException: why",
  );
  has(await s.fail("eval", { expression: "1 +" }), "ParseError");
  has(
    await s.fail("eval", { expression: "isset($inner, $this->look(1))" }),
    "Cannot use isset() on the result of an expression",
  );
  assert.equal(
    await evaluate(
      "[isset($inner[0], self::$made['n'], $this->{'kept'}), isset(explode(',', 'isset(1)')[1])]",
    ),
    "[true, false]",
  );
  has(await s.fail("eval", { expression: "exit(3)" }), "Call stop");
  has(await s.fail("eval", { expression: "1", stackDepth: 9 }), "from 0 to 2");
  has(await s.fail("eval", { expression: `'${"x".repeat(70_000)}'` }), "over 40 KB");
  lacks(await s.call("context"), "xdbg");
  await finishesClean(s);
});

scenario("a fatal error in eval is never passed off as a clean end", async (s) => {
  await pause(s);
  const failure = await s.fail("eval", {
    expression: "for ($turn = 0; $turn < 2; $turn++) { function again() {} }",
    timeoutMs: 5000,
  });
  // Such an error damages Xdebug's own memory, and on 8.4 it may never answer again.
  if (failure.includes("still busy")) has(await s.call("stop"), /^stopped/);
  else has(await s.call("run"), /the debugger is at fault|says nothing of the application/);
});

scenario("property_set reads the value back, and says why when it fails", async (s) => {
  await pause(s, "inner");
  assert.equal(await s.call("property_set", { name: "$inner", value: "'a' . 1" }), '$inner = "a1"');
  assert.equal(
    await s.call("property_set", { name: "$typed->count", value: "'7'", stackDepth: 1 }),
    "$typed->count = 7",
  );
  assert.equal(await s.call("property_set", { name: "$i", value: 3, stackDepth: 1 }), "$i = 3");
  has(
    await s.fail("property_set", { name: "$typed->count", value: "[]", stackDepth: 1 }),
    "TypeError",
  );
  has(
    await s.fail("property_set", { name: "$child->secret", value: "1", stackDepth: 1 }),
    "private",
    "inside that class",
  );
  has(
    await s.fail("property_set", { name: "$magic->ghost['k']", value: "1", stackDepth: 1 }),
    "Cannot set",
  );
  has(await s.fail("property_set", { name: "$inner", value: "hello world" }), "needs quotes");
  has(await s.fail("property_set", { name: "$a; echo 1", value: "1" }), "not a variable path");
  has(await s.call("context", { stackDepth: 1 }), "$i = 3\n");
});

scenario(
  "a frame that is calling a magic method can be read and changed",
  async ({ write, call }) => {
    await write({
      "get.php":
        "<?php\nclass M { function __get($n) {\n  return 1;\n} }\nclass K { private $p = 2; function f($a) { $m = new M();\n  $x = $m->x;\n  echo $a + $x; } }\n(new K())->f(5);\n",
    });
    await call("run_command", { command: "php get.php", breakpoints: ["get.php:3"] });
    has(await call("context", { stackDepth: 1 }), "$a = 5", "$this = K {p: 2}");
    assert.equal(
      await call("property_set", { name: "$a", value: "$a * $this->p", stackDepth: 1 }),
      "$a = 10",
    );
    has(await call("run"), "stdout: 11");
  },
);

scenario("context has the globals, the constants and a static method's members", async (s) => {
  await pause(s, "static");
  has(await s.call("context"), 'static::$made = ["n" => 2]');
  assert.equal(
    await s.call("property_get", { name: 'static::$made["n"]' }),
    'static::$made["n"] = 2',
  );
  has(await s.call("context", { scope: "globals" }), '$GLOBALS["argc"] = 1', "$_SERVER = ");
  has(await s.call("context", { scope: "constants" }), /app\\LIMIT = 5/i);
  assert.equal(
    await s.call("stack"),
    "#0 App\\Child::build values.php:11\n#1 App\\show values.php:34\n#2 {main} values.php:37",
  );
});

scenario(
  "enums read as their cases, readonly refuses, and hooks do not run",
  async ({ write, call, fail, php }) => {
    const hooked = php >= 8.4
      ? "public int $hooked = 1 { get { echo 'HOOK'; return $this->hooked + 1; } }"
      : "public int $hooked = 1;";
    await write({
      "enum.php":
        `<?php\nenum Status: string { case Paid = 'p'; case Open = 'o'; }\nclass Bill { ${hooked} function __construct(public readonly Status $status) {} }\n` +
        "$bills = [[new Bill(Status::Paid)]]; $status = Status::Open;\n$status = Status::Paid;\necho 'end';\n",
    });
    has(
      await call("run_command", { command: "php enum.php", breakpoints: ["enum.php:5"] }),
      "$status = Status::Open",
      "status: Status::Paid",
    );
    assert.equal(
      await call("property_get", { name: "$bills[0][0]->hooked" }),
      "$bills[0][0]->hooked = 1",
    );
    has(
      await fail("property_set", { name: "$bills[0][0]->status", value: "Status::Open" }),
      "readonly",
    );
    has(await call("step_over"), "$status: Status::Open → Status::Paid");
    has(await call("run"), "stdout: end");
  },
  { only: TARGETS.filter((target) => !target.includes("bullseye")) },
);

scenario(
  "a breakpoint inside code that the engine runs while reading leaves the session in step",
  async ({ write, call }) => {
    await write({
      "info.php":
        "<?php\nclass Bag extends ArrayObject { function __debugInfo(): array {\n  return ['shown' => ['deep' => ['er' => [1]]]];\n} }\n" +
        "$bag = new Bag(); $other = [[[[2]]]];\n$n = 1;\necho $n;\n",
    });
    has(
      await call("run_command", {
        command: "php info.php",
        breakpoints: ["info.php:3", "info.php:6"],
      }),
      "break at info.php:6",
      "$other = [[[[2]]]]",
      "$bag = Bag {",
    );
    has(await call("step_over"), "break at info.php:7", "$n: (unset) → 1");
    has(await call("run"), "stdout: 1");
  },
);

scenario(
  "a large cyclic graph and a crowd of variables stay within the report's budget",
  async ({ write, call }) => {
    await write({
      "graph.php": "<?php\n$all = []; for ($i = 0; $i < 300; $i++) $all[] = new stdClass();\n" +
        'foreach ($all as $one) foreach ($all as $k => $other) $one->{"service$k"} = $other;\n' +
        "for ($i = 0; $i < 500; $i++) ${\"v$i\"} = str_repeat('€', 200);\n$wanted = 7;\necho $wanted;\n",
    });
    const stop = await call("run_command", {
      command: "php graph.php",
      breakpoints: ["graph.php:6"],
    });
    has(stop, "\n$wanted = 7\n", /\d+ more variables: context/);
    assert.ok(stop.length < 2000, stop);
    has(await call("context"), "next: page 2");
    has(await call("property_get", { name: "$all", depth: 10 }), "array(300)");
  },
);
