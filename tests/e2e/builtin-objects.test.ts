import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios, TARGETS } from "../support/stack.ts";

const scenario = scenarios();

/** Any method of ours that the debugger runs prints its name, which changes the output. */
const EVERY_CLASS = String.raw`<?php
set_error_handler(function () { echo 'HANDLER '; });
function subclassOf(ReflectionClass $class) {
    $name = 'Sub' . strtr($class->name, '\\', '_');
    $methods = ['__debugInfo' => '(): array', '__get' => '($name)', '__isset' => '($name): bool'];
    // PHP itself corrupts its memory when a subclass of IntlTimeZone has magic properties.
    if ($class->name === 'IntlTimeZone') $methods = [];
    $body = '';
    foreach ($methods as $method => $signature) {
        if (!$class->hasMethod($method) || ($method === '__debugInfo' && !$class->getMethod($method)->isFinal())) {
            $body .= "function $method$signature { echo '$name::$method '; throw new Exception(); }";
        }
    }
    $prefix = PHP_VERSION_ID >= 80200 && $class->isReadOnly() ? 'readonly' : '';
    eval("$prefix class $name extends $class->name { function __construct() {} $body }");
    return new $name();
}
$makers = [];
foreach (get_declared_classes() as $name) {
    $class = new ReflectionClass($name);
    if (!$class->isInternal() || $class->isAbstract()) continue;
    $constructor = $class->getConstructor();
    $isEnum = PHP_VERSION_ID >= 80100 && $class->isEnum();
    $makers[$name] = fn () => $isEnum ? $name::cases() : new $name();
    if ($isEnum) continue;
    $makers["bare $name"] = fn () => $class->newInstanceWithoutConstructor();
    if (!$class->isFinal() && !($constructor && $constructor->isFinal())) $makers["sub $name"] = fn () => subclassOf($class);
}
$makers += [
    'generator' => fn () => (function () { yield 1; })(),
    'closure' => fn () => Closure::fromCallable('strlen'),
    'weak' => fn () => WeakReference::create($GLOBALS['class']),
    'period' => fn () => new DatePeriod(new DateTime('2026-01-01'), new DateInterval('P1D'), 2),
    'file' => fn () => new SplFileObject(__FILE__),
    'folder' => fn () => new GlobIterator(__DIR__ . '/*'),
    'fixed' => fn () => SplFixedArray::fromArray([1, 2]),
    'incomplete' => fn () => unserialize('O:4:"Gone":1:{s:1:"a";i:1;}'),
];
$objects = [];
error_reporting(0);
set_error_handler(function () {});
foreach ($makers as $name => $make) {
    try { $objects[$name] = $make(); } catch (Throwable $error) {}
}
restore_error_handler();
// In develop mode Xdebug itself would open the arguments at a throw, so there are none.
function look() {
    $group = $GLOBALS['group'];
    extract($group, EXTR_PREFIX_ALL, 'o');
    try {
        throw new LogicException('look'); // throw
    } catch (LogicException $error) {
    }
    return count($group); // stop
}
$seen = 0;
foreach (array_chunk($objects, 40) as $group) $seen += look();
echo "$seen objects";
`;

for (const mode of ["debug", "debug,develop"]) {
  scenario(
    `every built-in class can be in scope at a stop and a throw, in mode ${mode}`,
    async (s) => {
      await s.write({ "classes.php": EVERY_CLASS });
      const plain = await s.shell("php classes.php");
      assert.ok(parseInt(plain) > 200, plain);
      let result = await s.call("run_command", {
        command: `XDEBUG_MODE=${mode} php classes.php`,
        breakpoints: [s.at("classes.php", "stop")],
      });
      let shown = 0;
      for (; result.startsWith("break"); result = await s.call("run")) {
        shown += (await s.call("context")).match(/^\$o_\d+ = /gm).length;
        has(await s.call("property_get", { name: "$group" }), "$group = ");
      }
      has(result, "exit code 0", `stdout: ${plain}\n`);
      has(await s.call("output", { stream: "errors" }), "LogicException: look");
      assert.equal(`${shown} objects`, plain);
    },
  );
}

scenario("every built-in class can be a return value", async (s) => {
  // One subclass with `__debugInfo`, or of these XML classes, would have all values withheld.
  const returning = EVERY_CLASS.replace("if ($class->name === 'IntlTimeZone') ", "")
    .replace(
      "if (!$class->isInternal()",
      "if (preg_match('/^(SimpleXML|Dom.(HTML)?Element)/', $name) || !$class->isInternal()",
    )
    .replace(
      "$seen = 0;",
      `function give($key) { return [$GLOBALS['objects'][$key]]; }
      foreach (array_keys($objects) as $key) $given = give($key);
      $seen = 0;`,
    );
  await s.write({ "returning.php": returning });
  const plain = await s.shell("php returning.php");
  const outcome = await s.call("run_command", { command: "php returning.php", record: "give" });
  has(outcome, "exit code 0", `stdout: ${plain}\n`, `${parseInt(plain)} calls of give`);
  has(await s.call("history"), /returned \[\w+ \{/);
}, { only: TARGETS.filter((target) => !target.includes("bullseye")) });

scenario("no __debugInfo runs, and the real properties are shown", async ({ write, call }) => {
  const classes = ["Exception", "SplStack", "ArrayObject", "DateTime", "SplObjectStorage"];
  await write({
    "info.php": `<?php\n${
      classes.map((parent, index) =>
        `class C${index} extends ${parent} { public $v = 1; function __debugInfo(): array { echo 'RAN'; return ['fake' => 1]; } } $o${index} = new C${index}();`
      ).join(" ")
    }\necho 'ok';\n`,
  });
  const log = [`info.php:3 ${classes.map((_, index) => `{$o${index}}`).join(" ")}`];
  lacks(
    await call("run_command", { command: "php info.php", breakpoints: ["info.php:3"], log }),
    "fake:",
  );
  for (const index of classes.keys()) {
    assert.equal(await call("property_get", { name: `$o${index}->v` }), `$o${index}->v = 1`);
    lacks(await call("eval", { expression: `$o${index}` }), "fake");
  }
  has(await call("run"), /stdout: ok\b/);
});

scenario("a loop over SimpleXML goes on from where it was", async ({ write, call, at }) => {
  await write({
    "xml.php": `<?php
function same($items) {
    return $items; // same
}
$items = simplexml_load_string('<a><item id="x">1</item><item>2</item><item>-3</item><item>4</item></a>')->item;
$page = new DOMDocument(); $page->loadXML('<p>text</p>'); $node = $page->documentElement;
foreach ($items as $item) {
    try {
        if ((int) $item < 0) throw new RangeException('negative');
        $same = same($items);
        echo "insert($item) ";
    } catch (RangeException $e) {
        echo 'skip ';
    }
}`,
  });
  const output = "stdout: insert(1) insert(2) skip insert(4)";
  has(await call("run_command", { command: "php xml.php" }), output);
  has(await call("rerun", { log: ["xml.php:9 {$items} {$item}"], record: "same" }), output);
  has(
    await call("rerun", { log: [], breakpoints: [at("xml.php", "same")] }),
    "SimpleXMLElement {unread",
  );
  await call("run");
  has(await call("property_get", { name: "$items" }), '"-3"');
  has(await call("step_out"), "xml.php:1");
  has(await call("property_get", { name: "$node" }), 'nodeName: "p"', 'textContent: "text"');
  has(await call("property_get", { name: "$node->parentNode->nodeName" }), '"#document"');
  await call("breakpoint_clear");
  has(await call("run"), output);
});

/** Each makes a reacting object that no variable holds at the stop, in a file that is loaded late. */
const REACTING = {
  "an object of Bag": [8.2, "new Bag()"],
  "a SimpleXML object": [8.2, "simplexml_load_string('<a/>')"],
  "a lazy object": [
    8.4,
    "(new ReflectionClass('Row'))->newLazyGhost(function () { echo 'RAN'; })",
  ],
};

scenario("a return value is read only where it cannot hold an object that reacts", async (s) => {
  for (const [what, [since, maker]] of Object.entries(REACTING)) {
    if (s.php < since) continue;
    await s.write({
      "Bag.php":
        "<?php class Bag extends ArrayObject { function __debugInfo(): array { echo 'RAN'; return []; } }",
      "returns.php": `<?php
spl_autoload_register(function ($class) { require "$class.php"; });
class Row { public $id = 1; function plain() {
    return [$this]; // plain
} }
class Order extends Row {}
function make() {
    return ${maker}; // make
}
function size(): int {
    return 3; // size
}
function all(): array {
    return [${maker}]; // all
}
echo count([(new Order())->plain(), make(), size(), all()]);
$end = 1;`,
    });
    const command = "php returns.php";
    const withheld = `ended (its value is not shown: it might hold ${what},`;
    const expected = {
      plain: "plain returned [Order {id: 1}]",
      make: `make ${withheld}`,
      size: "size returned 3",
      all: "all returned array(1)",
    };
    const breakpoints = Object.keys(expected).map((mark) => s.at("returns.php", mark));
    await s.call("run_command", { command, breakpoints });
    for (const text of Object.values(expected)) has(await s.call("step_out"), text);
    has(await s.call("run_command", { command, record: "make" }), "stdout: 4\n");
    has(await s.call("history"), withheld);
    await s.call("set_breakpoint", { function: "make", onReturn: true });
    has(await s.call("run_command", { command }), withheld);
    has(await s.call("run"), /stdout: 4$/m);
    await s.call("breakpoint_clear");
  }
}, { only: TARGETS.filter((target) => !target.includes("bullseye")) });

scenario("a return with no value is safe to halt at, whoever made the call", async (s) => {
  await s.write({
    "drop.php": `<?php
function give() { try { throw new Exception(); } catch (Exception $e) {}
    yield 1; }
function drop($n) { try { throw new Exception(); } catch (Exception $e) {}
    return $n; }
function outer() { drop(1); echo count(iterator_to_array(give())); $g = give(); $g->next(); }
outer(); drop(2);
echo array_map('drop', [7])[0];`,
  });
  const run = (record) => s.call("run_command", { command: "php drop.php", record });
  has(await run("give"), "exit code 0", "stdout: 17");
  has(await run("drop"), "exit code 0", "stdout: 17");
  assert.deepEqual((await s.call("history")).match(/returned .*/g), ["returned 7"]);
}, { only: TARGETS.filter((target) => !target.includes("bullseye")) });

scenario("step_out of a recursion shows its own value, unless the calls are many", async (s) => {
  await s.write({
    "fib.php":
      "<?php function fib($n) {\nreturn $n < 2 ? $n : fib($n - 1) + fib($n - 2); }\n$x = fib($argv[1]);\necho $x;",
  });
  for (const [n, sum] of [[7, 13], [25, 75025]]) {
    await s.call("run_command", { command: `php fib.php ${n}`, breakpoints: ["fib.php:2"] });
    await s.call("breakpoint_clear");
    const stop = await s.call("step_out");
    has(stop, `$x = ${sum}`);
    assert.equal(/returned (.*)/.exec(stop)?.[1], s.xdebug >= 3.2 && n === 7 ? "13" : undefined);
  }
});

scenario("a lazy object stays lazy, and says so", async ({ write, call, at, php }) => {
  assert.ok(php >= 8.4);
  await write({
    "lazy.php": `<?php
class Customer { public string $name; }
function show(Customer $ghost, array $proxies) {
    try { throw new RuntimeException('handled'); } catch (RuntimeException $e) {}
    return $ghost; // stop
}
$load = function () { echo 'LOADED'; throw new LogicException('row is gone'); };
$class = new ReflectionClass(Customer::class);
$shown = show($class->newLazyGhost($load), [$class->newLazyProxy($load)]);
echo 'fine';`,
  });
  has(
    await call("run_command", { command: "php lazy.php", breakpoints: [at("lazy.php", "stop")] }),
    /\$ghost = Customer .*not loaded/,
    /\$proxies = \[Customer .*not loaded/,
  );
  assert.equal(await call("property_get", { name: "$ghost->name" }), "(not found)");
  has(await call("eval", { expression: "$proxies[0]" }), "not loaded");
  await call("step_out");
  has(await call("run"), "exit code 0", "stdout: fine");
}, { only: TARGETS.filter((target) => target.includes("trixie")) });

scenario("reading shifts no object id, starts no collection and needs no memory", async (s) => {
  await s.write({
    "quiet.php": `<?php
class Litter { public $self; function __destruct() { echo 'FREED '; } }
$litter = new Litter(); $litter->self = $litter; unset($litter);
$rows = []; for ($i = 0; $i < 40; $i++) for ($j = 0; $j < 40; $j++) $rows[$i][$j] = str_repeat('x', 1000);
$f = function ($a, $b, $c) use ($i) {}; $date = new DateTime(); $list = new ArrayObject([1]);
ini_set('memory_limit', $limit = (string) (memory_get_usage(true) + 1));
$next = [new stdClass(), new stdClass(), new stdClass(), new stdClass()]; // stop
echo implode(',', array_map('spl_object_id', $next)), ' ', (int) gc_enabled(), (int) (ini_get('memory_limit') === $limit), ' ';`,
  });
  const plain = await s.shell("php quiet.php");
  const breakpoints = [`${s.at("quiet.php", "stop")} if count($rows) > 1`];
  has(await s.call("run_command", { command: "php quiet.php", breakpoints }), "$rows = array(40)");
  has(await s.call("property_get", { name: "$rows", depth: 3 }), "(1000 bytes)");
  has(await s.call("run"), "exit code 0", `stdout: ${plain}`);
});

scenario("a name in another encoding is accepted back as it is shown", async ({ write, call }) => {
  const source = "<?php\n$de\xf0er = (object) ['\xfeube' => 7];\necho 'end';\n";
  await write({ "old.php": Uint8Array.from(source, (char) => char.charCodeAt(0)) });
  const name = String.raw`${"$"}{"de\xF0er"}`;
  const stop = await call("run_command", { command: "php old.php", breakpoints: ["old.php:3"] });
  has(stop, String.raw`${name} = stdClass {"\xFEube": 7}`);
  has(await call("context", { scope: "globals" }), String.raw`$GLOBALS["de\xF0er"]`);
  const path = String.raw`${name}->{"\xFEube"}`;
  assert.equal(await call("property_get", { name: path }), `${path} = 7`);
  assert.equal(await call("property_set", { name: path, value: "8" }), `${path} = 8`);
});

scenario("a value that is read deeper at one step than at the last has not changed", async (s) => {
  await s.write({
    "app.php": `<?php
class Application { public $services = []; public $boot; }
function handle() {
    $app = new Application();
    for ($i = 0; $i < 90; $i++) $app->services["s$i"] = (object) ['app' => $app, 'list' => range(0, $i), 'make' => function ($a) use ($app) {}];
    $other = (object) ['app' => $app];
    $n = 1; // stop
    $n = count($app->services);
    $n = 3;
    $n = 4;
    $n = $other->app->boot;
    $n = 6;
    return $n;
}
handle();`,
  });
  await s.call("run_command", { command: "php app.php", breakpoints: [s.at("app.php", "stop")] });
  const changes = (await s.call("step_over", { count: 6 })).match(/^ +\$\w+.*→/gm);
  assert.deepEqual(changes.map((row) => row.trim().split(":")[0]), Array(6).fill("$n"));
});
