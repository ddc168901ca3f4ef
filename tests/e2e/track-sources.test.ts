import { has, lacks } from "../support/client.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

scenario("a memo that answers for other arguments is a step on the way", async (s) => {
  const source = `function load($currency) { return ['USD' => 1.08, 'GBP' => 0.85][$currency]; }
function rate($currency, $day) {
    static $known = [];
    return $known[$day] ??= load($currency);
}
rate('USD', 'monday');
$price = 240 * rate('GBP', 'monday');
echo $price;`;
  has(
    await way(s, source, "259.2"),
    /:5 +return \$known\[\$day\] \?\?= load\(\$currency\); +⇒ \$day = "monday" +#/,
    ' $currency = "USD"',
  );
});

scenario("a returned += is not taken for its right side", async (s) => {
  const source = `class Till {
    private $sum = 1000;
    function add($amount) { return $this->sum += $amount; }
}
echo (new Till)->add(247);`;
  has(await way(s, source, "1247"), /:4 +return \$this->sum \+= \$amount; +⇒ \$amount = 247/);
});

scenario("a parameter's default is named with the call that left it out", async (s) => {
  const source = `function tax($net, $rate = 0.19) { return $net * $rate; }
echo tax(1234);`;
  has(
    await way(s, source, "234.46"),
    " $rate = 0.19  ⇒ the default, as a.php:3 gave none: echo tax(",
  );
});

scenario("a default that a container filled in is named too", async (s) => {
  await s.write({
    "vendor/container.php": `<?php
function make($class, $given) {
    $class = new ReflectionClass($class);
    foreach ($class->getConstructor()->getParameters() as $each) {
        $arguments[] = $given[$each->name] ?? $each->getDefaultValue();
    }
    return $class->newInstanceArgs($arguments);
}`,
  });
  for (const currency of ["USD", "US dollars"]) {
    const source = `require 'vendor/container.php';
class Price { public $unit; function __construct($currency = '${currency}') {
    $this->unit = $currency; } }
echo make('Price', ['curency' => 'EUR'])->unit;`;
    const answer = await way(s, source, currency);
    has(answer, ` $currency = '${currency}'  ⇒ the default, as a.php:5 gave none`);
    lacks(answer, "without a return");
  }
});

scenario("the properties in a sum lead to their writes, and not to their defaults", async (s) => {
  const source = `class Quote {
    public $net = 0;
    public $shipping = 0;
    function total() { return $this->net + $this->shipping; }
}
function steps($quote) {
    $quote->net = 30 * 1225;
    $quote->shipping = 10 * 269;
}
function row($quote) { return ['cents' => $quote->total()]; }
$quote = new Quote;
steps($quote);
$row = row($quote);
echo number_format($row['cents'] / 100, 2);`;
  const answer = await way(s, source, "394.40");
  has(answer, " $quote->shipping = 10 * 269;");
  lacks(answer, "public $shipping");
});

scenario("many properties in one sum all lead to their writes", async (s) => {
  const names = Array.from({ length: 14 }, (_, at) => `fee${at}`);
  const source = `class Bill {
${names.map((name) => `    public $${name} = 0;`).join("\n")}
    function total() { return ${names.map((name) => `$this->${name}`).join(" + ")}; }
}
function fill($bill) {
${names.map((name, at) => `    $bill->${name} = ${at + 101};`).join("\n")}
}
$bill = new Bill;
fill($bill);
echo $bill->total();`;
  lacks(await way(s, source, "1505"), "public $fee");
});

scenario("a member of JSON is followed by its key, among equal values", async (s) => {
  const source = `function stats($rows) {
    $soldOut = array_sum([1]);
    $total = max($rows);
    return ['sold_out' => $soldOut, 'products' => $total];
}
echo json_encode(stats([0, 1]));`;
  const answer = await way(s, source, '"products":1');
  has(answer, ":4  $total = max($rows);");
  lacks(answer, "array_sum");
});

scenario("of two queries for one row, the reading function's own is the origin", async (s) => {
  await s.write({
    "vendor/orm.php": `<?php
class Record {
    private $fields;
    function __construct($fields) { $this->fields = ['all' => ['of' => $fields]]; }
    function __get($name) { return $this->fields['all']['of'][$name]; }
}
function first($db, $sql) { return new Record($db->query($sql)->fetch(PDO::FETCH_ASSOC)); }`,
  });
  const source = `require 'vendor/orm.php';
$db = new PDO('sqlite::memory:');
$db->exec("create table p as select 'Cable ' || 'Tray' as name, 5 as price");
function cheap($db) { return first($db, 'select * from p where price < 9')->price; }
function dearest($db) { return first($db, 'select * from p order by price')->name; }
cheap($db);
echo 'Top: ', dearest($db);`;
  const answer = await way(s, source, "Top: Cable Tray");
  has(answer, "select * from p order by price");
  lacks(answer, "price < 9");
});

scenario("an element is not given the value of the object that its key is read from", async (s) => {
  const source = `$request = new class(['code' => 'spring']) extends ArrayObject {
    #[\\ReturnTypeWillChange]
    function offsetGet($name) { return parent::offsetGet($name); }
};
$coupons = ['SPRING' => 25];
$percent = $coupons[$request['code']] ?? 4711;
echo $percent;`;
  const answer = await way(s, source, "4711");
  has(answer, ` $request['code'] = "spring"`, "(no such key)");
  lacks(answer, `]] = "spring"`);
});

scenario("a printed literal does not come from a file that holds it too", async (s) => {
  await s.write({
    "words.txt": "Book your seat=Platz buchen",
    "vendor/words.php": `<?php
function load($path) { $GLOBALS['words']['shop'] = parse_ini_string(file_get_contents($path)); }
function say($text, $domain) { return $GLOBALS['words'][$domain][$text] ?? $text; }`,
  });
  const source = `require 'vendor/words.php';
load('words.txt');
echo say('Book your seat', 'shops');`;
  const answer = await way(s, source, "Book your seat");
  has(answer, "a.php:4");
  lacks(answer, "words.txt");
});

scenario("named arguments go to their own parameters", async (s) => {
  if (s.php < 8) return;
  const source = `function input($label, $type = 'text', $size = 910, $count = true, ...$more) {
    return "type=$type size=$size";
}
$last = 910;
echo input('Mail', id: 'mail1'), ' ', input('Phone', 'tel', count: $last);`;
  const variadic = await way(s, source, "type=text");
  has(variadic, " $type = 'text'  ⇒ the default");
  lacks(variadic, '$type = "mail1"');
  has(
    await s.call("trace", { calls: "input" }),
    '("Mail", (default), (default), (default), "mail1")',
  );
  const skipped = await s.call("trace", { track: "type=tel size=910" });
  has(skipped, " $size = 910  ⇒ the default");
  lacks(skipped.split("Code that may")[0], ":5  $last");
});

scenario("a setting is told from its namesake in another section", async (s) => {
  await s.write({
    "settings.php": `<?php return [
    'db' => [
        'host' => 'localhost', 'timeout' => 300, 'name' => 'a database with a rather long name',
    ],
    'mail' => [
        'host' => 'localhost', 'timeout' => 300, 'from' => 'a sender with a rather long name',
    ],
];`,
  });
  const source = `$settings = require 'settings.php';
$timeout = $settings['mail']['timeout'];
echo "waiting $timeout s for ", $settings['mail']['host'];`;
  const answer = await way(s, source, "300");
  has(answer, "← settings.php:6");
  lacks(answer, "settings.php:3");
  has(await way(s, source, "localhost"), /\(a guess\) settings.php:3|← settings.php:6/);
});

scenario("a number's label is not a column's name in a query", async (s) => {
  const source = `$db = new PDO('sqlite::memory:');
$db->exec('create table p (price int)');
$db->exec('insert into p values (40 * 3)');
$row = $db->query('select * from p')->fetch(PDO::FETCH_ASSOC);
echo "price {$row['price']}";`;
  const answer = await way(s, source, "120");
  has(answer, "read from the database: select * from p");
  lacks(answer, "create table");
});

scenario("a mapped item leads to its own call, among those with an equal result", async (s) => {
  const source = (key) =>
    `function price($item) {
  if ($item['hidden']) {
    return null;
  }
  if (!isset($item['net'])) {
    return null;
  }
  return $item['net'] * 2;
}
$items = ['a' => ['hidden' => true], 'b' => ['hidden' => false], 'c' => ['hidden' => false, 'net' => 4]];
$prices = array_map('price', $items);
$text = 'Price: ' . var_export($prices['${key}'], true);
echo $text;`;
  const hidden = await way(s, source("a"), "Price: NULL");
  has(hidden, "← :4  return null;");
  lacks(hidden, ":7  return", "a guess");
  const unpriced = await way(s, source("b"), "Price: NULL");
  has(unpriced, "← :7  return null;");
  lacks(unpriced, ":4  return", "* 2", "a guess");
});

scenario("two statements of one line are two steps", async (s) => {
  const source = `$n = 4711;\nif (($n -= 1) > 5) { echo "Left: $n"; }`;
  has(await way(s, source, "Left: 4710"), 'echo "Left: $n";', "← :3  if (($n -= 1) > 5)");
});
