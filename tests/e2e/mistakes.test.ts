import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { WRONG_EXPRESSIONS, WRONG_STATEMENTS } from "../support/mistakes.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const FIRST_LINE = 13;
const CART = `<?php
namespace App;
use ArrayObject as Bag;
set_error_handler(function ($type, $text) { echo "HANDLER $text"; });
function helper() {}
class Item { private $secret; public $name = 'pen'; }
class Cart {
  static function make() {}
  function add(int $n) {}
  function fail() { throw new \\RuntimeException('own'); }
  function total() {
    $a = 1; $b = 0; $list = [1, 2]; $text = 'abc'; $item = new Item(); $n = 0;
${"    $n++;\n".repeat(WRONG_EXPRESSIONS.length)}    return $n + $a + count($list);
  }
}
echo 'total ', (new Cart())->total();
`;
const CLEAN_END = `stopping: script finished, exit code 0\nstdout: total ${
  WRONG_EXPRESSIONS.length + 3
}`;

function inGroups(items, size) {
  return [...Map.groupBy(items, (_, index) => Math.floor(index / size)).values()];
}

scenario("each mistake gets a clear error wherever it is made, and the script lives", async (s) => {
  const applies = ([, , { since = 0 } = {}]) => s.php >= since;
  const expressions = WRONG_EXPRESSIONS.filter(applies);
  assert.ok(expressions.length >= 100);
  await s.write({ "cart.php": CART });
  const start = (options) => s.call("run_command", { command: "php cart.php", ...options });

  const unclear = [];
  const expect = (text, error, code) => error.test(text) || unclear.push(`${code}  gave  ${text}`);

  await start({ breakpoints: [`cart.php:${FIRST_LINE}`] });
  for (const [expression, error] of [...expressions, ...WRONG_STATEMENTS]) {
    const { text, isError } = await s.attempt("eval", { expression });
    expect(isError ? text : "no error", error, expression);
  }
  for (const group of inGroups(expressions, 20)) {
    const add = group.map(([expression]) => expression);
    const rows = (await s.call("watch", { add })).split("\n").filter((row) => /^watch /.test(row));
    for (const [index, [expression, error]] of group.entries()) {
      expect(rows[index], error, expression);
    }
    await s.call("watch", { remove: add });
  }
  assert.equal(await s.call("run"), CLEAN_END);

  const atLines = (textOf) =>
    expressions.map(([code], index) => `cart.php:${FIRST_LINE + index} ${textOf(code)}`);
  let result = await start({ breakpoints: atLines((code) => `if ${code}`) });
  for (const [expression, error] of expressions) {
    has(result, "its condition failed with");
    expect(result.split("\n")[0], error, expression);
    result = await s.call("run");
  }
  has(result, `${CLEAN_END}\n`);

  for (const group of inGroups([...expressions.keys()], 30)) {
    const all = atLines((code) => `mark {${code}}`);
    const outcome = await start({ log: group.map((index) => all[index]) });
    has(outcome, CLEAN_END);
    for (const index of group) {
      const row = outcome.split("\n").find((line) => line.includes(`:${FIRST_LINE + index} mark`));
      expect(row ?? outcome, expressions[index][1], expressions[index][0]);
    }
  }
  assert.equal(unclear.join("\n"), "");
});

scenario("a mistake in a logpoint or a watch never reads as a value", async (s) => {
  await s.write({ "cart.php": CART });
  const log = [`cart.php:${FIRST_LINE} {$nope} {$list[5]} {$nope + 1} {$nope ?? 7} {@$nope}`];
  has(
    await s.call("run_command", { command: "php cart.php", log }),
    /\(Undefined variable.*nope\) \(Undefined (offset: |array key )5\) \(Undefined variable.*\) 7 null/,
  );
});

scenario("code that could end PHP is defused, and what is too long is refused", async (s) => {
  await s.write({ "cart.php": CART });
  const place = `cart.php:${FIRST_LINE}`;
  await s.call("run_command", { command: "php cart.php", breakpoints: [place] });
  const evaluate = (expression) => s.call("eval", { expression });
  has(await evaluate("require 'nope.php'"), /^false\n\(PHP warned: .*nope\.php/);
  has(await evaluate("trigger_error('bad', E_USER_ERROR)"), "PHP warned");
  has(await evaluate("use ArrayObject as Bag; count(new Bag([1]))"), /^1$/);
  has(await s.fail("property_set", { name: "$this", value: "1" }), "Cannot re-assign $this");
  has(await s.call("step_over", { until: "$list[]" }), "after 1 step", "Cannot use [] for reading");
  for (const filler of ["x".repeat(40_100), "\\\\'".repeat(9000), "é".repeat(21_000)]) {
    const code = `$text == "${filler}"`;
    for (
      const [tool, args] of [
        ["rerun", { breakpoints: [`${place} if ${code}`] }],
        ["rerun", { log: [`${place} {${code}}`] }],
        ["watch", { add: [code] }],
        ["eval", { expression: code }],
      ]
    ) has(await s.fail(tool, args), "over 40 KB");
  }
  const halves = ["x", "y"].map((letter) => `'${letter.repeat(30_000)}'`);
  has(await s.fail("watch", { add: halves }), "together", "over 40 KB");
  has(await s.call("step_over"), "break at");
  assert.equal(await evaluate(`strlen('${"x".repeat(39_000)}')`), "39000");
  assert.equal(await s.call("run"), CLEAN_END);
  const long = `${place} if strlen('${"x".repeat(39_000)}')`;
  has(await s.call("rerun", { breakpoints: [long], log: [] }), `break at ${place}`, "hit 1");
});

scenario("what the code evaluates or includes is checked as it runs", async (s) => {
  await s.write({
    "cart.php": CART,
    "bad.php": "<?php\ndeclare(strict_types=1);\nfunction f($a, $a) {}",
    "good.php":
      "<?php namespace App; use function App\\helper as h; class Box extends Item {} return $a;",
  });
  const log = [`cart.php:${FIRST_LINE + 1} {eval('return $list[];')} {eval('return $a;')}`];
  await s.call("request", { url: s.url("cart.php"), breakpoints: [`cart.php:${FIRST_LINE}`], log });
  assert.equal(await s.call("eval", { expression: "require 'good.php'" }), "1");
  assert.equal(await s.call("eval", { expression: "require_once('good.php')" }), "true");
  for (
    const [expression, error] of [
      ["eval('count($list) = 1;')", "write context"],
      ["$code = '$list[' . '];'; eval ($code)", "Cannot use [] for reading"],
      ["eval('namespace App; function helper() {}')", "App\\helper is already declared"],
      ["eval('x(')", "ParseError"],
      ["1 + (include_once __DIR__ . '/bad.php')", "Redefinition of parameter $a on line 3"],
      ["require 'good.php'", "App\\Box is already declared"],
    ]
  ) has(await s.fail("eval", { expression }), error);
  has(await s.call("run"), "HTTP 200", "total ", "Cannot use [] for reading on line 1) 1");
});

scenario("a constant alone is looked up in the file's namespace", async (s) => {
  await s.write({ "limit.php": "<?php namespace App; const LIMIT = 5;\necho LIMIT;" });
  await s.call("run_command", { command: "php limit.php", breakpoints: ["limit.php:2"] });
  for (const expression of ["LIMIT", "$a = 1; LIMIT", "namespace\\LIMIT"]) {
    assert.equal(await s.call("eval", { expression }), "5");
  }
}, { only: ["local"] });

scenario("where PHP may start no process, the exec prefix compiles the code", async (s) => {
  await s.write({ "cart.php": CART });
  await s.call("run_command", {
    command: "php -d disable_functions=proc_open cart.php",
    breakpoints: [`cart.php:${FIRST_LINE}`],
  });
  has(await s.fail("eval", { expression: "$list[]" }), "Cannot use [] for reading");
  assert.equal(await s.call("eval", { expression: "$é = '$a;\\''; $é . $a" }), `"\\$a;'1"`);
  assert.equal(await s.call("run"), CLEAN_END);
});

scenario("a web server's PHP survives a compile error, also with no exec prefix", async (s) => {
  await s.write({ "cart.php": CART });
  await using xdbg = await s.connect(["--container-exec", "false"]);
  await xdbg.call("request", { url: s.url("cart.php"), breakpoints: [`cart.php:${FIRST_LINE}`] });
  has(await xdbg.fail("eval", { expression: "count($list) = 2" }), "write context");
  const outcome = await xdbg.call("run");
  has(outcome, "HTTP 200", "total ");
  lacks(outcome, "HANDLER");
});

scenario("with no second PHP at all, eval still works and survives a syntax error", async (s) => {
  await s.write({ "cart.php": CART });
  await using xdbg = await s.connect(["--container-exec", "false"]);
  await xdbg.call("listen", { background: true, breakpoints: [`cart.php:${FIRST_LINE}`] });
  const script = s.shell(
    "XDEBUG_MODE=debug XDEBUG_SESSION=1 php -d disable_functions=proc_open cart.php",
  );
  await xdbg.call("wait");
  assert.equal(await xdbg.call("eval", { expression: "$x = 2; $x + $a" }), "3");
  has(await xdbg.fail("eval", { expression: "$a +" }), "ParseError");
  await xdbg.call("run");
  has(await script, /^total \d+$/);
}, { only: ["local"] });

const PARENTS = `<?php
namespace App;
spl_autoload_register(function ($name) {
    if ($name === 'App\\\\Late') eval('namespace App; interface Late { function run(); }');
});
interface Priced extends \\Countable { function price(int $n = 1, ?Tax ...$taxes): Money; }
class Money { final function sum() {} } class Euro extends Money {} class Tax {} class_alias(Euro::class, 'App\\\\Coin');
trait Named { public $name = 'pen'; abstract function label(): string; }
final class Receipt {} interface Made { function __construct(int $a); } class Pen implements Made { function __construct(int $a) {} }
abstract class Root extends \\ArrayObject { const KIND = 1; final function id() {} protected int $size = 0; }
abstract class Shelf extends Root { abstract protected static function &all(array &$into): self; }
$isReady = true;
echo 'alive';
`;

scenario("a class is checked against the application's own parents", async (s) => {
  await s.write({ "parents.php": PARENTS });
  await s.call("run_command", { command: "php parents.php", breakpoints: ["parents.php:13"] });
  const count = "function count(): int { return 3; }";
  const price = (type) => `function price($n = 1, ...$all): ${type} {}`;
  const priced = (type) => `count(new class implements Priced { ${count} ${price(type)} })`;
  const all = "static function &all(array &$into): Shelf {}";
  for (
    const [expression, error] of [
      ["new class extends Receipt {}", /final/],
      ["new class implements \\App\\Late {}", /abstract method.*Late::run/],
      ["new class implements Money {}", /not an interface/],
      [`new class implements Priced { ${count} }`, /abstract method.*Priced::price/],
      [`new class implements Priced { ${count} function price($n) {} }`, /int \$n = <default>/],
      [priced("Tax"), /must be compatible/],
      [priced("Nope"), /Could not check.*Nope/],
      [`class Own extends Tax { } ${priced("Own")}`, /must be compatible/],
      ["use App\\Receipt as Slip; new class extends Slip {}", /final/],
      ["interface Cheap extends Priced { function price(): int; }", /must be compatible/],
      ["new class extends \\PDO { static function commit() {} }", /non static method/],
      ["new class(1) extends Pen { function __construct(string $a) {} }", /Made::__construct/],
      ["new class extends Shelf {}", /class@anonymous contains .*abstract method.*Shelf::all/],
      [`new class extends Shelf { ${all} function id() {} }`, /final method/],
      [`new class extends Shelf { ${all} protected string $size; }`, /must be int/],
      ["new class { use Nameless; }", /Nameless.* not found/],
      ["new class { use Money; }", /not a trait/],
      ["new class { use Named; }", /abstract method.*label/],
      ["new class { use Named { nope as other; } }", /nope/],
      ["new class { use Named; public $name = 'ink'; }", /same property/],
      [`new class extends Shelf { ${all} private const KIND = 2; }`, /must be public/],
      ["Fiber::suspend()", /would let the script run on/],
      [`class Half implements \\Countable { use Named; ${count} }`, /abstract method.*label/],
    ]
  ) has(await s.fail("eval", { expression }), error);
  for (
    const expression of [
      priced("Euro"),
      priced("Coin"),
      `class Cent extends Euro {} ${priced("Cent")}`,
      `count(new class([1, 2, 3]) extends Shelf { ${all} })`,
      `count(new class implements \\Countable { use Named; ${count} function label(): string {} })`,
      "(new class { use Named; public $name = 'pen'; function label(): string { return 3; } })->label() + 0",
      `trait Own { ${count} } count(new class implements \\Countable { use Own; })`,
    ]
  ) assert.equal(await s.call("eval", { expression }), "3");
  has(await s.call("run"), "exit code 0\nstdout: alive");
});

scenario("a class is checked against parents with property hooks", async (s) => {
  if (s.php < 8.4) return;
  await s.write({
    "hooks.php": `<?php
interface Named { public string $name { get; } }
abstract class Base { abstract public int $id { get; set; } public string $tag = '' { final set => trim($value); } }
class Person { public string $full { get => 'Ann'; } }
echo 'alive';
`,
  });
  await s.call("run_command", { command: "php hooks.php", breakpoints: ["hooks.php:5"] });
  for (
    const [expression, error] of [
      ["new class implements Named {}", /abstract method.*\$name::get/],
      ["new class extends Base {}", /abstract methods.*\$id::get/],
      ["new class extends Person { public int $full = 1; }", /Type of .*\$full/],
    ]
  ) has(await s.fail("eval", { expression }), error);
  const fitting =
    "new class extends Base implements Named { public int $id = 4; public string $name = ''; }";
  assert.equal(await s.call("eval", { expression: `(${fitting})->id` }), "4");
  has(await s.call("run"), "exit code 0", "alive");
});

scenario("an assignment that is likely a slip is refused wherever code runs often", async (s) => {
  await s.write({ "paid.php": "<?php\n$paid = 0;\n$n = 1;\necho 'paid ', $paid;" });
  const slips = ["!$paid = 1", "$n > 5 || $paid = 1", "$n ? $paid = 1 : 0"];
  await s.call("watch", { add: slips });
  const stop = await s.call("run_command", {
    command: "php paid.php",
    breakpoints: slips.map((slip) => `paid.php:4 if ${slip}`),
    log: ["paid.php:3 {$paid = 1} {($n = 2) + 1} {$n += 5}"],
  });
  assert.equal(stop.split("= assigns").length - 1, 2 * slips.length + 1, stop);
  has(await s.call("run"), "stdout: paid 0", /in parentheses\) 3 +7/);
});
