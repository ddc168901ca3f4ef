import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

/** `probe` is called from every kind of place that PHP can be in, and each time it throws and stops. */
const PLACES = String.raw`<?php
function probe($where) {
    try { throw new LogicException($where); } catch (LogicException $e) {}
    return $where; // stop
}
class Day extends DateTime { function __construct($text) { parent::__construct($text); } }
class Odd implements IteratorAggregate, JsonSerializable {
    private $own = 'own';
    function __get($name) { return probe('get'); }
    function __call($name, $arguments) { return probe('call'); }
    static function __callStatic($name, $arguments) { return probe('static'); }
    function __toString() { return probe('string'); }
    function __destruct() { probe('destructor'); }
    function getIterator(): Generator { yield from $this->inner(); }
    function inner() { yield probe('generator'); }
    function jsonSerialize(): string { return probe('json'); }
    function render() { $local = 1; include __DIR__ . '/part.php'; return $local; }
}
class Store extends SessionHandler {
    function read($id): string { probe('session'); return ''; }
    function write($id, $data): bool { return (bool) probe('session end'); }
}
function minify($html) { $short = trim($html); probe('output'); return $short; }
function main() {
    $odd = new Odd(); $seen = [$odd->nope, $odd->nope(), Odd::nope(), "$odd", json_encode($odd), $odd->render()];
    foreach ($odd as $item) $seen[] = $item;
    $seen[] = array_map('probe', ['callback'])[0]; $f = 'call_user_func'; $seen[] = $f('probe', 'indirect');
    set_error_handler(function () { probe('error'); }); $seen[] = $nope; restore_error_handler();
    spl_autoload_register(function () { probe('autoload'); }); class_exists('Nope');
    try { new Day('not a date'); } catch (Exception $e) { $seen[] = 'day'; }
    if (PHP_VERSION_ID >= 80100) {
        (new Fiber(function () use ($odd) { return $odd->nope; }))->start();
        (new Fiber('probe'))->start('fiber');
        (new Fiber('array_map'))->start('probe', ['fiber callback']);
    }
    return implode(' ', $seen);
}
ob_start('minify');
session_save_path(sys_get_temp_dir()); session_set_save_handler(new Store()); session_start();
register_shutdown_function('probe', 'shutdown');
register_shutdown_function('array_map', 'probe', ['shutdown callback']);
register_shutdown_function('unlink', tempnam(sys_get_temp_dir(), 'odd'));
set_exception_handler(function () { echo probe(' uncaught '); });
echo '  ', main();
throw new RuntimeException();
`;

scenario("every frame can be read and evaluated in, wherever PHP is", async (s) => {
  await s.write({ "places.php": PLACES, "part.php": "<?php $local .= probe('include');" });
  const plain = await s.shell("php places.php");
  has(plain, /^get call static string "json" 1include generator callback indirect +day uncaught$/);
  const stop = s.at("places.php", "stop");
  const command = "php places.php";
  has(await s.call("run_command", { command }), "exit code 0", `stdout: ${plain}\n`);

  const breakpoints = [`${stop} if strlen($where) > 0`];
  const places = [];
  let result = await s.call("run_command", { command, breakpoints, log: [`${stop} {$where}`] });
  for (; result.startsWith("break"); result = await s.call("run")) {
    places.push(await s.call("eval", { expression: "print 'x'; trim($where)" }));
    const frames = (await s.call("stack", { all: true })).split("\n");
    for (const [stackDepth, frame] of frames.entries()) {
      const variables = await s.call("context", { stackDepth });
      // A function's variables are gone by the time that their destructors run.
      if (/ main /.test(frame)) {
        has(variables, /destruct/.test(frames) ? "(no variables)" : "$odd = Odd");
      }
      if (/ Odd->(__get|render|inner) /.test(frame)) has(variables, '$this = Odd {own: "own"}');
      const args = { expression: "$added = 6; $added * 7", stackDepth };
      const { text, isError } = await s.attempt("eval", args);
      has(text, isError ? "runs no PHP code" : /^42$/);
      assert.ok(!isError || variables === "(no variables)", frame);
    }
  }
  has(result, "exit code 0", `stdout: ${plain}\n`);
  assert.equal(places.length, s.php >= 8.1 ? 21 : 18, places.join());
});

scenario("the frame that runs a delegating generator has its own $this", async (s) => {
  await s.write({
    "rows.php": `<?php
class Rows {
    function all() { yield from (function () { yield from $this->inner(); })(); }
    function inner() {
        yield 1; // row
    }
}
class Report {
    public $own = 'report';
    function looped($title) { foreach ((new Rows)->all() as $row) echo $row; }
    function listed($title) { echo count(iterator_to_array((new Rows)->all())); }
}
(new Report)->looped('a');
(new Report)->listed('b');
`,
  });
  const breakpoints = [s.at("rows.php", "row")];
  let result = await s.call("run_command", { command: "php rows.php", breakpoints });
  for (const [stackDepth, title] of [[1, '"a"'], [2, '"b"']]) {
    has(await s.call("context", { stackDepth }), `$title = ${title}`, "$this = Report");
    has(await s.call("property_get", { stackDepth, name: "$this->own" }), '"report"');
    const expression = "[$this->own, $title]";
    has(await s.call("eval", { stackDepth, expression }), `["report", ${title}]`);
    has(await s.call("context"), "$this = Rows");
    result = await s.call("run");
  }
  has(result, "exit code 0", "stdout: 11");
});

scenario("inside an output handler, eval and property_set work", async ({ write, call, fail }) => {
  await write({
    "handler.php":
      "<?php\nob_start(function ($html) {\n  $short = trim($html);\n  return $short;\n});\n" +
      "echo '  page  ';\n",
  });
  await call("run_command", { command: "php handler.php", breakpoints: ["handler.php:4"] });
  assert.equal(await call("eval", { expression: "strlen($html)" }), "8");
  has(await fail("eval", { expression: "ob_start()" }), "inside an output handler");
  await call("property_set", { name: "$short", value: "'new'" });
  has(await call("wait"), '$short = "new"');
  has(await call("run"), "exit code 0", "stdout: new");
});

scenario("eval gets what that line of code would get", async ({ write, call, at, inside }) => {
  await write({
    "scope.php": String.raw`<?php
namespace App;
use function strtoupper as shout;
use const PHP_INT_SIZE as WORD;
const LIMIT = 3;
function helper() { return ob_get_contents(); }
class View { static $kind = 'view'; static function render($name) {
    $level = ob_get_level(); // bare
    ob_start();
    echo "<h1>$name</h1>";
    return ob_get_clean(); // buffered
} }
class Page extends View { static $kind = 'page'; }
echo Page::render('Ann', 'extra');`,
  });
  const evaluate = (expression) => call("eval", { expression });
  const condition = "func_num_args() == 2 && __FUNCTION__ == 'render' && static::$kind == 'page'";
  const breakpoints = [at("scope.php", "bare"), `${at("scope.php", "buffered")} if ${condition}`];
  await call("run_command", { command: "php scope.php", breakpoints });
  has(await call("context"), '$name = "Ann"', "unset: $level");
  assert.equal(
    await evaluate("echo 1; [ob_get_level(), ob_get_contents()]"),
    "[0, false]\nprinted: 1",
  );
  assert.equal(await evaluate("ob_start(); echo 'in'; ob_get_clean()"), '"in"');
  has(await call("run"), "scope.php:11", "hit 1");
  for (
    const [expression, value] of Object.entries({
      "[ob_get_contents(), helper(), ob_get_level()]": '["<h1>Ann</h1>", "<h1>Ann</h1>", 1]',
      "[__DIR__, basename(__FILE__), __LINE__]": `["${inside}", "scope.php", 11]`,
      "[__METHOD__, __CLASS__, __NAMESPACE__]": String
        .raw`["App\\View::render", "App\\View", "App"]`,
      "[func_get_args(), func_get_arg(1)]": '[["Ann", "extra"], "extra"]',
      "[shout('a'), WORD, LIMIT, static::$kind, self::$kind]": '["A", 8, 3, "page", "view"]',
      "array_keys(get_defined_vars())": '["name", "level"]',
      "debug_backtrace()[0]['function']": '"render"',
      "(fn () => func_get_args())(5)": "[5]",
      "echo 'aside'": "null\nprinted: aside",
    })
  ) assert.equal(await evaluate(expression), value, expression);
  has(await call("run"), /stdout: <h1>Ann<\/h1>$/);
});

scenario("a condition takes no memory, however often it is evaluated", async ({ write, call }) => {
  await write({
    "hot.php":
      "<?php\nfor ($i = 0; $i < 20000; $i++) {\n  if ($i == 9) $before = memory_get_usage();\n" +
      "  $last = $i;\n}\necho memory_get_usage() - $before < 20000 ? 'level' : 'grown', $seen;\n",
  });
  const condition = "array_filter([$seen = $i], fn ($v) => $v < 0) || !new class {}";
  const breakpoints = [`hot.php:4 if ${condition}`];
  has(
    await call("run_command", { command: "php hot.php", breakpoints }),
    "level19999",
    "never true",
  );
});

scenario("while PHP compiles, nothing is evaluated", async ({ write, call, fail }) => {
  await write({
    "broken.php":
      "<?php\nforeach ([1] as $v) {\n  foreach ([2] as $w) {\n    isset(1 + 1);\n  }\n}\n",
    "loads.php":
      "<?php\n$a = [1];\nregister_shutdown_function(fn () => print 'last');\ninclude 'broken.php';\n",
  });
  const command = "php loads.php";
  has(await call("run_command", { command }), "exit code 255", "last", "Cannot use isset()");
  has(await call("run_command", { command, stopOnException: true }), "break at broken.php:4");
  has(await fail("eval", { expression: "$a" }), "PHP is compiling a file");
  has(await call("run"), "exit code 255", "last");
});

scenario("endless recursion shows its cycle of calls", async ({ write, call, php, url }) => {
  await write({
    "cycle.php":
      "<?php ini_set('memory_limit', PHP_VERSION_ID < 80300 ? '8M' : '256M');\nfunction a($n) { return b($n + 1); }\nfunction b($n) { return a($n + 1); }\n" +
      "try { a(0); } finally { echo 'cleaned'; }\n",
    "deep.php": "<?php function a($n) { return $n ? 1 + a($n - 1) : 0; } echo a(60000);",
    "ending.php":
      "<?php function a($n) { if ($n) return 1 + a($n - 1); for ($end = microtime(true) + 0.8; microtime(true) < $end;); return 0; } echo a(100000);",
    "endless.php": "<?php function a() { a(); } a();",
  });
  const cycle = /recursion: (a cycle.php:2 → b cycle.php:3|b cycle.php:3 → a cycle.php:2) → again/;
  const outcome = await call("run_command", { command: "php cycle.php" });
  has(outcome, "exit code 255", cycle);
  has(await call("stack"), /^#2–\d+ those 2 calls again and again$/m);
  if (php >= 8.3) has(outcome, "may pass without it");
  else {
    has(await call("request", { url: url("cycle.php") }), "HTTP 500", cycle);
    has(await call("run_command", { command: "php deep.php" }), "stdout: 60000");
    has(
      await call("run_command", {
        command: "php -d memory_limit=-1 endless.php",
        timeoutMs: 55000,
      }),
      "calls deep",
      "recursion: a endless.php:1 → again",
    );
    const ending = await call("run_command", { command: "php -d memory_limit=-1 ending.php" });
    has(ending, "script finished, exit code 0", "stdout: 100000");
    lacks(ending, "recursion");
  }
  const guarded = await call("run_command", { command: "XDEBUG_MODE=develop php cycle.php" });
  has(guarded, "exit code 255", "cleaned", cycle);
  lacks(guarded, "connection lost");
});

scenario("a default value that fails, and a built-in that fails at shutdown", async (s) => {
  await s.write({
    "late.php": `<?php
function f($given, $a = Missing::KIND) {}
try { f(7); } catch (Error $e) { echo 'caught'; }
register_shutdown_function('unlink', '/nowhere');
register_shutdown_function('intdiv', 1, 0);`,
  });
  const outcome = await s.call("run_command", { command: "php late.php" });
  has(outcome, "exit code 255", "stdout: caught", "Warning: unlink", "DivisionByZeroError");
  has(await s.call("context", { throw: 1 }), "$given = 7");
});
