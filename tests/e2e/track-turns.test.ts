import { has, lacks } from "../support/client.ts";
import { runSource, scenarios } from "../support/stack.ts";
import { way } from "../support/tracking.ts";

const scenario = scenarios();

scenario("a printed phrase gets the values of the turn or call that printed it", async (s) => {
  const called = `function show($sum) { echo "Line total $sum\\n"; }
show(60); show(135); show(55);`;
  has(await way(s, called, "Line total 135"), "⇒ $sum = 135");
  if (s.xdebug < 3.1) return;
  const looped = `foreach ([2, -3, 5] as $given) {
    $qty = abs($given);
    $sum = $qty * 45;
    echo "Line total $sum\\n";
}`;
  const answer = await way(s, looped, "Line total 135");
  has(answer, "⇒ $sum = 135", "⇒ $qty = 3", "⇒ $given = -3");
  lacks(answer, "= 225", "a guess");
});

scenario("a sum is explained by the turn whose text was no number", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `$total = 0;
foreach (['19.90', '1,250.00', '5.50'] as $cell) {
    $price = trim($cell);
    $total += 2 * (float) $price;
}
echo number_format($total, 2);`;
  has(await way(s, source, "52.80"), '⇒ $price = "1,250.00" in turn 2; each time: 39.8, 2, 11');
});

scenario("a sum leads to the record that was added, and to each change of it", async (s) => {
  if (s.xdebug < 3.1) return;
  const early = `class Cart {
    private $lines = [];
    function add($p) { $this->lines[] = compact('p'); return $this; }
    function total() {
        $sum = 0;
        foreach ($this->lines as $l) {
            $sum += $l['p'];
            return $sum;
        }
    }
}
echo 'Total ', (new Cart)->add(35)->add(48)->total();`;
  const answer = await way(s, early, "35");
  has(answer, "⇒ $p = 35");
  lacks(answer, "$p = 48");
  const twice = `function addVat(&$order) {
    $order['net'] *= 1.25;
    return $order['net'];
}
$order = ['net' => 80];
$preview = addVat($order);
$final = addVat($order);
echo "Charge $final";`;
  has(await way(s, twice, "125"), /\*= 1\.25;.*\*= 1\.25;/s);
});

scenario("a step says what PHP did there unseen", async (s) => {
  if (s.xdebug < 3.1) return;
  const cases = [[
    `$count = 0;
array_map(function ($n) use ($count) {
    $count += $n;
}, [4, 7]);
echo "Imported units: $count";`,
    "Imported units: 0",
    "into a copy, as the closure has no &",
  ], [
    `function rate($zone) {
    switch ($zone) {
        case 'eu':
            $rate = 9.5;
        case 'world':
            $rate = 21.5;
    }
    return $rate * 3;
}
echo rate('eu');`,
    "64.5",
    "fell through from case 'eu'",
  ], [
    `$prices = ['tea' => 120, 'mug' => 300, 'pot' => 900];
foreach ($prices as &$p) {}
foreach ($prices as $name => $p) {
    $lines[] = "$name costs $p";
}
echo implode(', ', $lines);`,
    "pot costs 300",
    "writes through the reference that line 3 left",
  ], [
    `function total($n) {
    try {
        return $n * 2;
    } finally {
        return $n * 3;
    }
}
echo total(411);`,
    "1233",
    "in a finally, so it replaces any other return or throw",
  ]];
  for (const [source, text, note] of cases) has(await way(s, source, text), note);
  lacks(await way(s, cases[1][0].replace("rate('eu')", "rate('world')"), "64.5"), "fell through");
  lacks(await way(s, cases[0][0].replace("use ($", "use (&$"), "Imported units: 11"), "a copy");
});

const MONEY = `class Money {
    public $cents;
    function __construct($cents) { $this->cents = $cents; }
    function plus($c) { return new self($this->cents + $c); }
    function times($n) { return new self($this->cents * $n); }
    function raise($c) { return $this->cents += $c; }
    function format() { return sprintf('%.2f', $this->cents / 100); }
}
`;

scenario("an object that was made later is not the one that a variable holds", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `${MONEY}$t = (new Money(1250))->times(3);\n$t->plus(495);\necho $t->format();`;
  const [steps] = (await way(s, source, "37.50")).split("Failed without");
  has(steps, "⇒ $n = 3");
  lacks(steps, "495");
});

scenario("calls that cannot have done what was meant are listed", async (s) => {
  const source = `<?php ${MONEY}
function page($n) { yield "a$n"; yield "b$n"; }
function pages() { foreach ([1, 2] as $n) yield from page($n); }
$t = new Money(100);
$t->plus(495);
$t->raise(5);
$name = ' Ann ';
trim($name);
$sorted = [2.75, 2.25];
usort($sorted, fn ($a, $b) => $a - $b);
usort($sorted, fn ($a, $b) => $a <=> $b);
$few = iterator_to_array(pages());
$all = iterator_to_array(pages(), false);
$kept = $t->times(2);
function need($all) { return $all['id'] ?? print('none'); }
need(['id' => 1]);
class Ticket {
    static $made = 0;
    function __construct() { self::$made++; }
    static function open() { return new self(); }
}
Ticket::open();
`;
  const story = await runSource(s, source, { trace: true });
  const [calls, rest] = story.split("Failed without a word:\n");
  const failures = rest.split("Code that may bear")[0];
  has(
    failures,
    // Without assignments, a trace does not show what a constructor changed.
    ...s.xdebug < 3.1 ? [] : ["Money::plus(495) changes nothing, and its result was not used"],
    'trim(" Ann ") changes nothing',
    /usort\(\) took its callback's -?0\.5 for 0, as equal {2}a\.php:18/,
    /iterator_to_array\(\) kept the keys.* {2}a\.php:20/,
  );
  lacks(failures, "raise", "times", "need", "open", ":19", ":21");
  lacks(calls, "pages() ×");
});

scenario("a throw that made no exception is marked as not run", async (s) => {
  const source = `<?php
function charge($cents) {
    $fee = abs($cents) + 1000;
    if ($cents > 5000) {
        throw new RuntimeException('limit');
    }
    return $fee;
}
echo charge(234);`;
  has(await runSource(s, source, { track: "1234" }), "('limit');  ⇒ not run");
});

scenario("a request's field that no code read leads to the line that would have", async (s) => {
  await s.write({
    "vendor/boot.php": "<?php $_REQUEST = array_merge($_GET, $_POST); function store($text) {}",
    "save.php": `<?php
require 'vendor/boot.php';
(new PDO('sqlite::memory:'))->query('select 1');
function save() {
    if (!password_verify('a', 'b')) return;
    store($_POST['subtitle']);
}
save();`,
  });
  const form = { subtitle: "Hand made" };
  has(
    await s.call("request", { url: s.url("save.php"), form, track: "Hand made" }),
    "store($_POST['subtitle']);",
    "password_verify: false",
  );
});

scenario("a library's own word is followed back from where it went out", async (s) => {
  await s.write({
    "vendor/site.php": `<?php
function on($hook) {}
on('load-back-office_init');
function url($path) { return "http://shop.test/$path"; }
function admin_url() {
    return url('back-office/');
}
function safe_redirect($to) {
    header('Location: ' . admin_url());
}`,
    "go.php": "<?php\nrequire 'vendor/site.php';\nfunction pay() { safe_redirect('x'); }\npay();",
  });
  const answer = await s.call("request", { url: s.url("go.php"), track: "back-office" });
  has(answer, "vendor/site.php:6");
  lacks(answer, "_init");
});

scenario("a loop's new item is not given the value of the turn before", async (s) => {
  if (s.xdebug < 3.1) return;
  for (const [list, item] of [["10, 20, 30", "$price"], ["[10], [20], [30]", "$price[0]"]]) {
    const source = `foreach ([${list}] as $price) {
    ${item} = ${item} * 1.2;
    echo "Gross {${item}}\\n";
}`;
    const answer = await way(s, source, "Gross 36");
    has(answer, "* 1.2;", "foreach (");
    lacks(answer, "= 24", "a copy");
  }
});

scenario("a printed number leads to the turn that appended it", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `foreach ([2, 5, 8] as $n) {
    $price = $n * 7;
    $out[] = $price;
}
echo "First price {$out[0]}";`;
  has(await way(s, source, "First price 14"), "⇒ $price = 14");
});

scenario("of two branches on one line, the one that ran is quoted", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = (value) =>
    `$isExpress = false;
if ($isExpress) { $cost = 5 * 3; } else { $cost = ${value}; }
echo "Cost $cost";`;
  has(await way(s, source("7"), "Cost 7"), "← :3  $cost = 7;");
  const unsettled = await way(s, source("3 + 4"), "Cost 7");
  has(unsettled, "else { $cost = 3 + 4; }");
  lacks(unsettled, "under if");
});

scenario("a property that changed without a row is not shown as it was", async (s) => {
  if (s.xdebug < 3.1) return;
  const changes = [
    "rsort($this->all);",
    "unset($this->all[0]);",
    "$all = &$this->all;\n$all[0] = 9;",
    "foreach ($this->all as &$n)\n$n = 9;",
  ];
  for (const change of changes) {
    const source = `class Scores {
    public $all = [3, 9];
    function change() {
${change}
    }
}
$scores = new Scores;
$scores->change();
echo 'Best score ', $scores->all[0] ?? 9;`;
    const answer = await way(s, source, "Best score 9");
    has(answer, "(a guess) :5 ");
    lacks(answer, "⇒ $scores->all[0] = 3");
  }
});

scenario("an ignored result is not made up of objects as they were", async (s) => {
  const source = `<?php
function raise($items) {
    foreach ($items as $item) $item->price += 5;
    return $items;
}
raise([(object) ['price' => 10]]);`;
  if (s.xdebug < 3.1) return;
  lacks(await runSource(s, source, { trace: true }), ") = [stdClass");
});

scenario("a filter's call that said no is no origin, and an object is no copy", async (s) => {
  if (s.xdebug < 3.1) return;
  const filtered = `$kept = array_filter([['Ann', true], ['Bob', false]], fn ($user) => $user[1]);
echo 'Names ', implode(',', array_column($kept, 0)), '!';`;
  lacks(await way(s, filtered, "Names Ann!"), "$user[1] = false");
  const shared = `$seen = new ArrayObject;
array_map(function ($n) use ($seen) {
    $seen[] = $n;
}, [4, 5]);
echo 'Seen in all ', count($seen);`;
  has(await way(s, shared, "Seen in all 2"), "into a copy unless it is an object");
});
