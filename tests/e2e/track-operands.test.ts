import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { way } from "../support/tracking.ts";

const scenario = scenarios();

scenario("of two branches that call one function, the one that ran is followed", async (s) => {
  if (s.xdebug < 3.1) return;
  for (const [isVip, text, line] of [[true, "Gold tier", 2], [false, "Silver tier", 3]]) {
    const source = `$a = 'gold tier';
$b = 'silver tier';
$vip = ${isVip};
$label = $vip ? ucfirst($a) : ucfirst($b);
echo $label;`;
    const answer = await way(s, source, text);
    has(answer, `← :${line} `);
    lacks(answer, `← :${5 - line} `);
  }
});

/** Each changes `$box->n` from 5 to 42 on the marked line. */
const THROUGH_ANOTHER_NAME = [
  "function raise($it) {\n$it->n += 37; // here\n}\nraise($box);",
  "foreach ([$box] as $item) {\n$item->n = 42; // here\n}",
  "$same = $box;\n$same->n = 42; // here",
  "$same = $box->itself();\n$same->n = 42; // here",
];

scenario("a property that was written under another name is not given as it was", async (s) => {
  if (s.xdebug < 3.1) return;
  for (const change of THROUGH_ANOTHER_NAME) {
    const source = `class Box { public $n; function itself() { return $this; } }
$box = new Box();
$box->n = 5;
${change}
$text = 'Count ' . $box->n;
echo $text;`;
    const answer = await way(s, source, "Count 42");
    const line = source.split("\n").findIndex((text) => text.endsWith("// here")) + 2;
    has(answer, new RegExp(`^ *← (\\(a guess\\) )?:${line} `, "m"));
    lacks(answer, "⇒ $box->n = 5");
  }
});

scenario(
  "a constant is its own class's, and an heir's is offered where it may apply",
  async (s) => {
    const source = `class Other { const RATE = 300; }
class Model { const RATE = 700;
static function late() { return 'Late ' . static::RATE; }
static function own() { return 'Own ' . self::RATE; } }
class User extends Model { const RATE = 1900; }
echo User::late(), ' ', User::own();`;
    const late = await way(s, source, "Late 1900");
    has(late, "(a guess) :6 ");
    lacks(late, "RATE = 300", /← :3 /);
    const own = await s.call("trace", { track: "Own 700" });
    has(own, "← :3 ");
    lacks(own.split("Code that may bear")[0], "RATE = 300", "RATE = 1900");
  },
);

/** Each has an earlier value, "stale", that PHP replaced with no assignment. */
const REPLACED = [
  `session_start();
$_SESSION['flash'] = 'stale';
session_unset();
$text = 'It is ' . ($_SESSION['flash'] ?? 'fresh');`,
  `$query = (new PDO('sqlite::memory:'))->query("SELECT 'fre' || 'sh'");
$name = 'stale';
$query->bindColumn(1, $name);
$query->fetch(PDO::FETCH_BOUND);
$text = 'It is ' . $name;`,
  `$e = new Exception('stale');
try {
throw new LogicException('fresh');
} catch (LogicException $e) {
$text = 'It is ' . $e->getMessage();
}`,
  `$m = ['none', 'stale'];
preg_match('/#(\\w+)/', 'ticket #fresh', $m);
$text = 'It is ' . $m[1];`,
];

scenario("a value that PHP itself replaced is no origin", async (s) => {
  if (s.xdebug < 3.1) return;
  for (const source of REPLACED) {
    const answer = await way(s, `${source}\necho $text;`, "It is fresh");
    has(answer, /a\.php:\d+ +\$text = 'It is '/);
    lacks(answer, "stale");
  }
});

scenario("a parameter has the value that its type made of the argument", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `function flag(bool $on) {
$text = 'Flag ' . ($on === true ? 'on' : 'off');
return $text;
}
echo flag('false');`;
  has(await way(s, source, "Flag on"), "⇒ $on = true");
});

scenario("a call's view claims no turn and no result that there was not", async (s) => {
  await s.write({
    "a.php": `<?php
function save() { throw new RuntimeException('full'); }
function find($ids, $rows) {
  try {
    $ok = save();
  } catch (RuntimeException $e) {}
  foreach ($rows as ['price' => $price]) $last = $price;
  foreach ($ids as $id) $sum = $id;
  foreach ($ids as $id) {
    if ($id > 1) return $id;
  }
}
echo find([1, 2, 3], [['price' => 5]]);`,
  });
  await s.call("run_command", { command: "php a.php", trace: true });
  const view = await s.call("trace", { call: 2 });
  has(view, /^8 .*\$id takes 1, 2, 3/m, /^9 .*its items are 1, 2, 3/m);
  lacks(view, "(unset)", "$price takes");
});

scenario("a later loop over nothing is no origin of its variable", async (s) => {
  const source = `function label($rows, $extra) {
    foreach ($rows as $name) echo '';
    foreach ($extra as $name) echo '';
    return strtoupper($name);
}
echo label([strrev('eno rehtona')], []);`;
  const text = await way(s, source, "ANOTHER ONE");
  has(text, "foreach ($rows as $name)");
  lacks(text, "$extra");
});

scenario("closures that share a line are told apart", async (s) => {
  await s.write({
    "vendor/items.php": `<?php
class Items {
    public $all;
    function __construct($all) { $this->all = $all; }
    function map($f) { return new Items(array_map($f, $this->all)); }
    function filter($f) { return new Items(array_filter($this->all, $f)); }
}
function handle($route) { echo json_encode($route()->all); }`,
  });
  const source = `require 'vendor/items.php';
handle(fn () => (new Items([3, 4]))->map(fn ($n) => $n * 111)->filter(fn ($n) => $n > 400)->map(fn ($m) => $m + 1000));`;
  has(await way(s, source, "1444"), "fn ($m) => $m + 1000  ⇒ $m = 444", "fn ($n) => $n * 111");
  const story = await s.call("trace", { page: 1 });
  has(story, "{closure}(3) = 333", "{closure}(333) = false", "{closure}(444) = 1444");
});

scenario("a write to a method's other object, or to the item before, is no origin", async (s) => {
  if (s.xdebug < 3.1) return;
  for (const change of ["$to->deposit(300);", "$copy = clone $this; $copy->balance = 300;"]) {
    const source = `class Account {
    public $balance = 40;
    function deposit($sum) { $this->balance += $sum; }
    function pay($to) {
        $this->balance = 700;
        ${change}
        return $this->balance + 5;
    }
}
echo (new Account)->pay(new Account);`;
    const answer = await way(s, source, "705");
    has(answer, "← :6  $this->balance = 700;");
    lacks(answer, "300");
  }
  const looped = `$total = 0;
foreach ([(object) ['due' => 110], (object) ['due' => 203]] as $line) {
    $total += $line->due * 2;
    $line->due = 0;
}
echo number_format($total);`;
  lacks(await way(s, looped, "626"), "$line->due = 0");
});

scenario("a value that PHP changed as it stored it is not shown as it was given", async (s) => {
  const typed = `class Line { public int $qty; public $note; }
function triple($line) {
    $line->qty = '041';
    $line->note = '2';
    return $line->qty * 3 + $line->note;
}
echo triple(new Line);`;
  const answer = await way(s, typed, "125");
  has(answer, "return $line->qty * 3");
  lacks(answer, '$line->qty = "041"');
  for (const call of ["preg_replace('/a/', 'b', 'aaaaa', -1, $n)", "sscanf('5', '%d', $n)"]) {
    const counted = await way(
      s,
      `function f() {\n$n = 0;\n${call};\nreturn $n * 23;\n}\necho f();`,
      "115",
    );
    has(counted, call);
    lacks(counted, "⇒ $n = 0");
  }
  if (s.xdebug < 3.1) return;
  const swapped = `$a = 55;\n$b = 89;\n[$a, $b] = [$b, $a + $b];\necho number_format($b);`;
  lacks(await way(s, swapped, "144"), "$a = 89");
});

scenario("a static property that an heir declares anew may be the heir's", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `class Tax {
    static $rate = 19;
    static function on($net) { return static::$rate * $net; }
}
class Food extends Tax { static $rate = 7; }
Tax::$rate = 9;
echo Food::on(15);`;
  has(await way(s, source, "105"), "(a guess) :6  class Food", "(a guess) :7  Tax::$rate = 9");
});

scenario("a comparison does not take what was added for the sum", async (s) => {
  if (s.xdebug < 3.1) return;
  await s.write({ "a.php": "<?php\n$sum = 10;\n$sum += $_SERVER['argc'];\necho $sum;" });
  for (const more of ["", " b"]) {
    await s.call("run_command", { command: `php a.php${more}`, trace: true });
  }
  has(await s.call("trace", { compare: true }), "$sum +=: 1 → 2");
});
