import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

const LIBRARY = `<?php
class Rows {
    public $items = [];
    static function load($json) {
        $rows = new Rows();
        foreach (json_decode($json, true) as $row) {
            $key = self::keyOf($row);
            $rows->items[] = new Product($row['name'], $row['family']);
        }
        return $rows;
    }
    static function keyOf($row) { unset($row['name']); return $row; }
    function unique($keyOf) {
        $kept = new Rows();
        foreach ($this->items as $item) $kept->items[$keyOf($item)] ??= $item;
        return $kept;
    }
}
class Config {
    static $values = [];
    static function set($name, $value) { self::$values[$name] = $value; }
    static function get($name) { return self::$values[$name]; }
}
`;
const PRODUCTS = `<?php
require __DIR__ . '/vendor/library.php';
class Product {
    public $tags = ['new'];
    function __construct(public $name, public $family) {}
}
$rows = Rows::load(file_get_contents(__DIR__ . '/rows.json'));
`;
const SHOP = {
  "vendor/library.php": LIBRARY,
  "products.php": PRODUCTS,
  "rows.json": JSON.stringify(
    [["Desk lamp", "a"], ["Floor lamp", "a"], ["Wall lamp", "b"], ["Bed lamp", "c"]]
      .map(([name, family]) => ({ name, family })),
  ),
};

scenario("a record is lost where project code left it out", async ({ write, call, at }) => {
  await write({
    ...SHOP,
    "join.php": `<?php
require __DIR__ . '/products.php';
function join_lists($first, $second) {
    $all = $first;
    $all += $second;
    return array_values($all); // joined
}
echo count(join_lists(array_slice($rows->items, 3), array_slice($rows->items, 0, 3)));
`,
    "unique.php": `<?php
require __DIR__ . '/products.php';
$shown = $rows->unique(fn ($product) => $product->family); // unique
`,
  });
  const joined = await call("run_command", { command: "php join.php", track: "Desk lamp" });
  has(
    joined,
    `${at("join.php", "joined")}  return array_values($all);  ⇒ name: "Desk lamp" was dropped`,
    /\n5 \$all \+= \$second; +⇒ /,
  );
  const unique = await call("run_command", { command: "php unique.php", track: "Floor lamp" });
  has(unique, /\{closure\}\(Product .*\) = "a"/, "Rows::unique gave back 3 for 4");
  lacks(joined + unique, "keyOf", "Last held", "join.php:8");
});

scenario("a submitted value that is never saved", async ({ write, call, at, url }) => {
  await write({
    "profile.php": `<?php
function same($old, $new) { return (int) $old === (int) $new; } // same
function save($db, $house) {
    $values['house'] = $house;
    if (!same('14', $house)) $db->prepare('UPDATE users SET house = ?')->execute([$house]); // save
}
function form($db) {
    $fields['house'] = $db->query('SELECT house FROM users')->fetchColumn();
    return $fields;
}
$db = new PDO('sqlite::memory:');
$db->exec("CREATE TABLE users AS SELECT '14' AS house");
save($db, $_POST['house']);
echo count(form($db));
`,
  });
  const submit = (house) =>
    call("request", { url: url("profile.php"), form: { house }, track: house });
  const skipped = await submit("14a");
  has(
    skipped,
    "It reached no query.",
    `same("14", "14a") = true  ${at("profile.php", "same")} ← :5`,
  );
  lacks(skipped, "Lost or replaced");
  const saved = await submit("15a");
  has(saved, "database: UPDATE users");
  lacks(saved, "no query", "last project calls");
});

scenario("a number is followed into a callee and a table", async ({ write, call, at }) => {
  await write({
    "vendor/library.php": LIBRARY,
    "tiers.php": `<?php
class Tiers {
    function __construct(private array $tiers) {}
    function percent($qty) {
        foreach ($this->tiers as $from => $percent) {
            if ($qty >= $from) $reached = $percent;
        }
        return $reached;
    }
}
`,
    "quote.php": `<?php
require __DIR__ . '/vendor/library.php';
require __DIR__ . '/tiers.php';
class Quote { public $unit = 1250; }
class Rule {
    function __construct(private Tiers $tiers) {}
    function apply($quote) {
        $quote->unit -= 12.5 * $this->tiers->percent(3); // reduce
    }
}
function tax($quote) { return share($quote->unit); }
function share($net) { return $net * 19 / 100; } // share
Config::set('tiers', array_merge([10 => 5], [100 => 20])); // merge
$rule = new Rule(new Tiers(Config::get('tiers')));
$quote = new Quote();
$rule->apply($quote);
echo tax($quote);
`,
  });
  const text = await call("run_command", { command: "php quote.php", track: "1000" });
  has(
    text,
    "$quote->unit -= 12.5",
    "Config::get('tiers') = [5, 20]",
    "array_merge([10 => 5], [100 => 20])",
    `Computed from it:\n${at("quote.php", "share")}`,
  );
  lacks(text, "Lost or replaced");
});

scenario("Twig's own statements are followed, and not shown", async ({ write, call }) => {
  await write({
    "templates/layout.twig":
      "{% for item in menu %}{{ item }} {% endfor %}\n{% block body %}{% endblock %}\n",
    "templates/price.twig": `{% extends 'layout.twig' %}
{% block body %}
{% for badge in menu %}{{ badge }} {% endfor %}
{{ price|money }}
{% endblock %}
`,
    "price.php": `<?php
require 'Twig/autoload.php';
function money($cents) { return number_format($cents / 100, 2); }
$loader = new Twig\\Loader\\FilesystemLoader(__DIR__ . '/templates');
$twig = new Twig\\Environment($loader, ['cache' => __DIR__ . '/var/cache']);
$twig->addFilter(new Twig\\TwigFilter('money', 'money'));
$price = 1000 + 190;
echo $twig->render('price.twig', ['menu' => ['a', 'b'], 'price' => $price]);
`,
  });
  const text = await call("run_command", { command: "php price.php", track: "11.90" });
  has(text, "templates/price.twig:4  {{ price|money }}", ":7  $price = 1000 + 190;");
  lacks(text, "$context", "_parent", "line unknown", "{% for", "{% block");
});

scenario("of a sum's turns, the one that differs from most is followed", async (s) => {
  await s.write({
    "costs.php": `<?php
function postage($grams) { return 590 + intdiv($grams, 1000) * 100; } // postage
function nothing($grams) { return 0; }
$costs = 100;
foreach (['postage', 'nothing', 'nothing'] as $deduction) {
    $costs += $deduction(2500);
}
echo number_format($costs / 100, 2);`,
  });
  const answer = await s.call("run_command", { command: "php costs.php", track: "8.90" });
  has(answer.split("(a guess):")[0], "each time: 790, 0, 0", "return 590 + intdiv");
});

scenario("what a class loader reads is not offered as near a text", async (s) => {
  await s.write({
    "vendor/loader.php": `<?php
class Loader { static function loadClass($name) {
    $word = substr('adds months to a date', 5, 6);
    eval("class $name {}");
} }
spl_autoload_register('Loader::loadClass');`,
    "cover.php": `<?php
require __DIR__ . '/vendor/loader.php';
new Cover();
$length = max(12, 36);
?><p><?= $length ?> months</p>`,
  });
  const answer = await s.call("run_command", { command: "php cover.php", track: "36 months" });
  has(answer, "cover.php:5");
  lacks(answer, "loader.php");
});

const SAVING = `<?php
define('DB_PASS', 'Zq8dbpassXv1');
require 'vendor/entities.php';
$db = new PDO('sqlite::memory:', 'app', DB_PASS);
$db->exec('create table users (id, name)');
$db->prepare('update users set name = ? where id = ?')->execute([$_GET['name'], 99]);
$email = strtolower($_GET['email']);
$db->prepare('insert into users values (1, ?)')->execute([$email]);
if (isset($_GET['late'])) {
    $label = 'Overdue';
}
foreach ($db->query('select 14.5 as price') as $row) $total = $row['price'] * 1.2;
$count = 0;
foreach (range('a', 'l') as $letter) {
    $count++;
}
echo number_format($total, 2), " Imported $count rows";
`;

scenario("a tracked text gives no false lead, and no password", async ({ write, call, url }) => {
  await write({
    "save.php": SAVING,
    "vendor/entities.php": "<?php function dash() { return '&#136;'; }",
  });
  const track = (text) =>
    call("request", { url: url("save.php?name=Hammer&email=Ann@Example.test"), track: text });
  const price = await track("17.40");
  has(price, "save.php:12  $total = $row['price'] * 1.2");
  lacks(price + await call("trace", { call: 1 }), "Zq8dbpassXv1");
  has(await track("Hammer"), "changed no row: update users set name = ? where id = ? ['Hammer'");
  has(await track("Ann@Example.test"), "It reached no query in its first form.");
  has(await track("Overdue"), "may not have run", "← :9  if (isset($_GET['late']))");
  lacks(await track("136"), "entities.php");
  const counted = await track("Imported 12 rows");
  has(counted, "$count++");
  lacks(counted, "(unset)");
  has(await call("trace", { writes: "$count" }), "(not counted: foreach, extract");
});

scenario("a row that a loop's if leaves out is traced to that if", async ({ write, call }) => {
  await write({
    "rows.php": `<?php
$rows = [['name' => 'Anvil', 'qty' => 1], ['name' => 'Bucket', 'qty' => 2]];
foreach ($rows as $row) {
    if ($row['qty'] > 1) {
        echo $row['name'];
    }
}
`,
  });
  has(
    await call("run_command", { command: "php rows.php", track: "Anvil" }),
    "rows.php:4  if ($row['qty'] > 1)  ⇒ its qty = 1",
  );
});

scenario("a loss that leaves no row in the trace is named from the source", async (s) => {
  await s.write({
    "nav.php": "<?php\nforeach (['Home', 'Contact'] as $page) {\n    echo $page;\n}\n",
    "loop.php": "<?php\n$page = 'Checkout';\ninclude 'nav.php';\necho $page;\n",
    "unread.php": "<?php\n$page = 'Checkout';\ninclude 'nav.php';\n",
    "empty.php":
      "<?php\n$page = 'Checkout';\nforeach ([] as $page) {\n    trim($page);\n}\ntrim($page);\n",
    "extract.php": `<?php
$title = 'Checkout';
extract(['title' => 'Pen'], EXTR_SKIP);
extract(['title' => 'Anvil']);
echo $title;`,
    "buffer.php": "<?php\nob_start();\necho 'Checkout';\nob_end_clean();\n",
    "unopened.php": "<?php\n$_SESSION['page'] = 'Checkout';\n",
    "opened.php": "<?php\nsession_start();\n$_SESSION['page'] = 'Checkout';\n",
    "closed.php":
      "<?php\nsession_start();\nsession_write_close();\n$_SESSION['page'] = 'Checkout';\n",
  });
  const track = (file) => s.call("request", { url: s.url(file), track: "Checkout" });
  const loop = "nav.php:2  foreach (['Home', 'Contact'] as $page)  ⇒ each turn writes $page";
  has(await track("loop.php"), `Probably replaced: ${loop}`);
  has(await s.call("trace", { writes: "$page" }), `then probably: ${loop}`);
  lacks(await track("unread.php"), "replaced");
  lacks(await track("empty.php"), "replaced");
  has(await track("extract.php"), /replaced: extract.php:4 .*⇒ \$title = "Anvil"/);
  has(await track("buffer.php"), "ob_end_clean() at buffer.php:4 may have discarded it");
  has(await track("unopened.php"), "$_SESSION at unopened.php:2, but no session_start()");
  has(await track("closed.php"), "but session_write_close() at closed.php:3 had closed");
  has(await track("opened.php"), `Last held: $_SESSION['page'] = "Checkout"`);
});

scenario(
  "the code that bears on a text ends at the exit, and marks what did not run",
  async (s) => {
    await s.write({
      "route.php": `<?php
function price($n) { return $n * 0.9; }
function route($to) {
    if ($to === 'a') {
        echo 'Total ' . price(100); exit;
    }
    if ($to === 'b') {
        echo 'Total ' . price(150); exit;
    }
    if ($to === 'c') {
        echo 'Total ' . price(200); exit;
    }
}
route('b');`,
    });
    const answer = await s.call("request", { url: s.url("route.php"), track: "135" });
    has(answer, "price(100); exit;  ⇒ not run");
    lacks(answer, "price(200)");
  },
);

scenario("a number or a word is not put down to something that only reads alike", async (s) => {
  await s.write({
    "fee.php": `<?php
$settings = ['page_size' => 25];
function items_fee($weight) { return $weight * 5; }
$items = items_fee(5);
echo "Fee for $items items";`,
    "chance.php": "<?php\n$user = ['id' => 12];\n$n = 5;\necho $n + 7;",
  });
  for (const track of ["25", "25 items"]) {
    const answer = await s.call("request", { url: s.url("fee.php"), track });
    has(answer, "return $weight * 5;  ⇒ $weight = 5");
    lacks(answer.split("Code that")[0], "page_size", "function items_fee");
  }
  has(await s.call("request", { url: s.url("chance.php"), track: "12" }), "(a guess) chance.php:2");
});

scenario("a bound variable is not taken for what the query got", async (s) => {
  const source = (binding) =>
    `<?php
$db = new PDO('sqlite::memory:');
$insert = $db->prepare('SELECT :name, :city');
${binding}
$insert->execute();`;
  await s.write({
    "early.php": source("foreach ($_POST as $key => $value) $insert->bindParam($key, $value);"),
    "late.php": source("$insert->bindParam('name', $name);\n$name = $_POST['name'];"),
  });
  const post = (file) =>
    s.call("request", {
      url: s.url(file),
      form: { name: "Alice", city: "Lisbon" },
      track: "Alice",
    });
  const early = await post("early.php");
  has(early, "bound by reference at early.php:4", ":name = 'Lisbon'");
  lacks(early, "Went out");
  lacks(await post("late.php"), "reached no query");
});

scenario("a missing block, a loop's copy and a changed date lead to their lines", async (s) => {
  await s.write({
    "gate.php": `<?php
$isAdmin = (bool) array_search('admin', ['admin', 'editor']);
if ($isAdmin): ?>
<a>Admin panel</a>
<?php endif;`,
    "default.php": `<?php
$names = array_merge([101 => 'Mug', 102 => 'Lamp'], [205 => 'Desk']);
echo 'Item: ' . ($names[102] ?? 'Unknown product');
$stock = (int) '1,200' - 1;
if ($stock < 1) echo 'Out of stock';
else echo 'Order now';`,
    "copy.php": `<?php
$lines = [['price' => 50], ['price' => 35]];
foreach ($lines as $line) {
    $line['price'] = $line['price'] * 2;
}
echo array_sum(array_column($lines, 'price'));`,
    "date.php": `<?php
class Invoice {
    public $issued;
    function due() { return $this->issued->modify('+30 days'); }
}
$invoice = new Invoice();
$invoice->issued = new DateTime('2024-03-05');
$due = $invoice->due();
echo $invoice->issued->format('d.m.Y');`,
    "rows.php": `<?php
$db = new PDO('sqlite::memory:');
$db->query("SELECT 'Pen' WHERE 1 = 0")->fetchAll();`,
  });
  const track = (file, track) => s.call("request", { url: s.url(file), track });
  has(await track("gate.php", "Admin panel"), "if ($isAdmin)  ⇒ $isAdmin = false", "array_search(");
  has(
    await track("default.php", "Unknown product"),
    "(no such key)",
    "← :2  $names = array_merge(",
  );
  has(await track("default.php", "Out of stock"), "if ($stock < 1)  ⇒ $stock = 0", "(int) '1,200'");
  has(await track("default.php", "Order now"), "⇒ in the else\n← :5  if ($stock < 1)");
  has(await track("copy.php", "85"), "into a copy, as the loop has no &");
  has(
    await track("date.php", "04.04.2024"),
    "modify('+30 days')",
    /changed \$this->issued in place.*\n.*\n :8 /,
  );
  has(
    await track("rows.php", "Anvil"),
    "most likely missed it (a guess):\nSELECT 'Pen' WHERE 1 = 0 ← rows.php:3",
  );
});

scenario("a row of a list leads to its own turn, and a page to the if that chose it", async (s) => {
  await s.write({
    "list.php": `<?php
class Row { public $id; function __construct($id) { $this->id = $id; } }
foreach (json_decode('[{"id":11},{"id":12},{"id":13}]', true) as $ticket) {
    $rows[] = new Row($ticket['id']);
}
foreach ($rows as $row) { ?>
<p>Ticket <?= $row->id ?></p>
<?php }`,
    "closed.php": "<h1>We are back soon</h1>",
    "front.php": "<?php\n$isClosed = 'false';\nif ($isClosed) {\n    require 'closed.php';\n}",
    "leftover.php": `<?php
$rows = json_decode('[{"name":"Ann Weber"},{"name":"Cyd Young"}]', true);
foreach ($rows as &$row) {
    $row['name'] = trim($row['name']);
}
foreach ($rows as $row) {
    echo $row['name'];
}`,
  });
  const track = (file, track) => s.call("request", { url: s.url(file), track });
  has(await track("list.php", "Ticket 11"), "⇒ $ticket['id'] = 11");
  has(await track("front.php", "We are back soon"), 'if ($isClosed)  ⇒ $isClosed = "false"');
  has(await track("leftover.php", "Cyd Young"), /replaced: leftover.php:6 .*left a reference/);
});

scenario("a count is not taken for an id, nor a buffer for a file", async (s) => {
  await s.write({
    "count.php": `<?php
function line($format, ...$values) { echo vsprintf($format, $values), "\\n"; }
function owner($id) { return "user $id"; }
$db = new PDO('sqlite::memory:');
$sent = 0;
foreach ([3, 8, 9] as $id) {
    $db->prepare('SELECT ?')->execute([$id]);
    $name = owner($id);
    $sent++;
}
line('%d sent', $sent);`,
    "csv.php": `<?php
$buffer = fopen('php://temp', 'r+');
fputcsv($buffer, [number_format(12.5, 2)], ',', '"', '');
rewind($buffer);
echo stream_get_contents($buffer);`,
    "code.php": "<?php\necho strlen(trim($_POST['code']));",
  });
  const count = await s.call("run_command", { command: "php count.php", track: "3" });
  has(count, "$sent++;");
  lacks(count, "Went out", "owner(");
  const csv = await s.call("run_command", { command: "php csv.php", track: "12.50" });
  has(csv, "number_format(12.5, 2)");
  lacks(csv, "Went out", "read from the file");
  has(
    await s.call("request", { url: s.url("code.php"), form: { code: "4410-B" }, track: "4410" }),
    '"4410-B"',
  );
});

scenario("a cached value leads to the function that made its key", async (s) => {
  await s.write({
    "cache.php": `<?php
function keyOf($weight) {
    return 'rate-' . preg_replace('/\\\\W/', '', $weight);
}
$db = new PDO('sqlite::memory:');
$db->exec("CREATE TABLE cache AS SELECT 'rate-25' AS name, 'Light' || ' parcel' AS value");
$read = $db->prepare('SELECT value FROM cache WHERE name = ?');
if ($read->execute([keyOf('2.5')])) echo $read->fetchColumn();`,
  });
  has(
    await s.call("run_command", { command: "php cache.php", track: "Light parcel" }),
    'keyOf($weight = "2.5") = "rate-25"',
  );
});

scenario("a memo that answers other arguments leads to its key", async (s) => {
  await s.write({
    "memo.php": `<?php
function keyOf(...$parts) { return implode('', $parts); }
function compute($id, $qty) { return abs(intdiv(abs(1690 * $id), 1)) + abs(0) + abs(0); }
function price($id, $qty) {
    static $known = [];
    return $known[keyOf($id, $qty)] ??= abs(abs(compute($id, $qty)));
}
echo number_format(price(1, 22) / 100, 2), ' ', number_format(price(12, 2) / 100, 2);`,
  });
  has(await s.call("run_command", { command: "php memo.php", track: "16.90" }), "gave the same: ");
});

scenario("a word is followed in the phrase that came out", async (s) => {
  await s.write({
    "phrase.php": `<?php
$team = ucwords('dublin warehouse');
$site = ucwords('dublin depot');
echo $site;`,
  });
  const way = await s.call("run_command", { command: "php phrase.php", track: "Dublin" });
  has(way, "It comes from (← is a step back):\nphrase.php:3");
  lacks(way, "phrase.php:2");
});

scenario("the code beside a throw ends at the throw", async (s) => {
  await s.write({
    "throw.php": `<?php
function load($id) { throw new Exception("no $id"); }
function show($id) {
    $rows = load($id);
    foreach ($rows as $row) {
        echo trim($row);
    }
    usort($rows, 'strcmp');
}
show(7);`,
  });
  const story = await s.call("run_command", { command: "php throw.php", trace: true });
  const code = story.slice(story.indexOf("Code that may bear on it"));
  has(code, "4 $rows = load($id);");
  lacks(code, "trim(", "usort(");
});

scenario("a number between commas is a field, unless they make it part of another", async (s) => {
  await s.write({
    "commas.php": "<?php\necho strtolower('A,601473,417733,345.60,B 1,250 and 7,45');",
  });
  await s.call("run_command", { command: "php commas.php", trace: true });
  for (const track of ["601473", "417733", "345.60", "1,250"]) {
    has(await s.call("trace", { track }), "is in stdout once");
  }
  has(await s.call("trace", { track: "250" }), "is in stdout only within 1,250, which may be one");
  lacks(await s.call("trace", { track: "25" }), "is in stdout");
});

scenario("a constant that a match chose leads to the arm's own values", async (s) => {
  await s.write({
    "match.php": `<?php
function limit($name) { return ['full' => 10, 'half' => 5][$name]; }
function share($days) {
    $notice = $days + 1;
    return match (true) { $notice >= limit('full') => 100, $notice >= limit('half') => 50, default => 0 };
}
echo number_format(share(10) * 1.23, 2);`,
  });
  const way = await s.call("run_command", { command: "php match.php", track: "123.00" });
  has(way, "⇒ $notice = 11, limit('full') = 10", ":4  $notice = $days + 1;");
  lacks(way, "limit('half') = ");
});

scenario("PHP's traps with keys and references are named", async (s) => {
  await s.write({
    "keys.php": `<?php
function stock() { return array_merge([410 => 240], ['LDS' => 70]); }
$list = array_merge(array_diff(range(1, 30), range(1, 25)), [4]);
echo stock()[410] ?? 0;`,
    "reference.php": `<?php
function total($prices) {
    foreach ($prices as &$price) {
        $price += 500;
    }
    foreach ($prices as $price) {
        $seen[] = $price;
    }
    return array_sum($prices);
}
echo number_format(total([2000, 24000, 1000]));`,
    "shared.php": `<?php
$page = ['phone' => '07700 900413'];
$page = array_merge($page, json_decode('{"phone": "0113 496 0100"}', true));
echo $page['phone'];`,
  });
  const track = (file, track) => s.call("run_command", { command: `php ${file}`, track });
  const keys = await s.call("run_command", { command: "php keys.php", trace: true });
  has(keys, /array_merge\(\) renumbered the keys 410 {2}keys.php:2$/m);
  lacks(keys, "keys.php:3");
  has(await track("reference.php", "51,500"), "writes through the reference that line 3 left");
  has(
    await track("shared.php", "0113 496 0100"),
    /It replaced another value:\nshared.php:3 .* phone: "07700 900413" → "0113 496 0100"/,
  );
});

scenario("a built-in's working copy is no loss, and a page's exit no diversion", async (s) => {
  await s.write({
    "triage.php": `<?php
function triage($row) {
    $row['isUrgent'] = str_contains(strtolower($row['text']), 'help');
    return $row;
}
$row = triage(['text' => $_GET['text']]);`,
    "router.php": `<?php
function page() { return str_repeat('<p>Text</p>', 60); }
function route($path) {
    if (preg_match('/^home/', $path)) {
        echo page();
        exit;
    }
}
$done = route('home');`,
  });
  lacks(
    await s.call("request", { url: s.url("triage.php?text=Please+Help"), track: "Please Help" }),
    "Lost or replaced",
  );
  lacks(await s.call("request", { url: s.url("router.php"), trace: true }), /^6 +exit/m);
});

scenario("of equal values the printed one is followed, or each is called a guess", async (s) => {
  await s.write({
    "found.php": `<?php
$page = 4;
$items = explode(',', 'a,b,c,d');
$n = count($items);
echo "Found $n items";`,
    "equal.php": `<?php
$one = 'Alpha label';
$two = 'Alpha label';
echo $argc > 5 ? $one : $two;`,
    "joined.php": `<?php
function both($cheap, $dear) { return "Cheap $cheap, dear $dear"; }
echo both(abs(-750), abs(-17700));`,
  });
  const track = (file, track) => s.call("run_command", { command: `php ${file}`, track });
  const count = await track("found.php", "4");
  has(count, ":4  $n = count($items);");
  lacks(count, ":2  $page");
  has(await track("equal.php", "Alpha label"), "(a guess) equal.php:2", "(a guess) :3");
  lacks(await track("joined.php", "750"), "abs(-17700) = ");
});

scenario("of three calls of one function in a statement, the right one is named", async (s) => {
  await s.write({
    "event.php": `<?php
function stamp($time) { return gmdate('Ymd-Hi', strtotime($time)); }
require 'rates.php';
foreach ([['2027-03-02 08:00', '2027-03-02 16:00']] as [$start, $end]) {
    $lines = implode(' ', [
        'STAMP:' . stamp('2026-01-01'),
        'START:' . stamp($start),
        'END:' . stamp($end),
    ]);
}
echo $lines;`,
    "rates.php": `<?php
function rates() { return array_merge(['unit' => 1], [410 => 2]); }
$rates = rates();`,
  });
  const track = (track) => s.call("run_command", { command: "php event.php", track });
  const start = await track("20270302-0800");
  has(start, "← :7  'START:' . stamp($start)");
  has(start, "renumbered the keys 410");
  lacks(start, "['unit' => 1]");
  has(await track("20270302-1600"), "← :8  'END:' . stamp($end)");
});

scenario("a field's name, a counted label and a time lead to their lines", async (s) => {
  await s.write({
    "form.php": `<?php
function tidy($values) {
    return array_filter($values);
}
parse_str(file_get_contents('php://input'), $given);
$input = tidy($given);
echo isset($input['minimum_stock']) ? 'set' : 'kept';`,
    "count.php": `<?php
function view($name) { return strtoupper($name[0]); }
echo view('sessions');
printf('%d sessions', count([7, 8, 9]));
echo ' ', view('sessions');`,
    "vendor/boot.php": `<?php date_default_timezone_set('UTC');`,
    "zone.php": `<?php
require 'vendor/boot.php';
function period($zone) {
    date_default_timezone_set($zone);
}
function stamp($time) { return gmdate('Y-m-d H:i', strtotime($time)); }
period('Europe/Berlin');
echo stamp('2027-03-02 08:00');`,
  });
  const form = { bin: "A-9", minimum_stock: "0", quantity: "24" };
  has(
    await s.call("request", { url: s.url("form.php"), form, track: "minimum_stock" }),
    `from the request's body: minimum_stock = "0"`,
    /form.php:3 .*the key "minimum_stock" was dropped/,
  );
  const track = (file, track) => s.call("run_command", { command: `php ${file}`, track });
  has(await track("count.php", "3 sessions"), "count.php:4  printf(");
  has(await track("zone.php", "2027-03-02 07:00"), "4 date_default_timezone_set($zone);");
});
