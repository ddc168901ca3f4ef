import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { way } from "../support/tracking.ts";

const scenario = scenarios();

/** Each script changes `$n` from 5 to 42 on the marked line, where no assignment of its own shows that. */
const INDIRECT = {
  "a parameter by reference":
    "function take(&$stock) {\n$stock = 42; // here\n}\n$n = 5;\ntake($n);",
  "a global": "$n = 5;\nfunction load() {\nglobal $n;\n$n = 42; // here\n}\nload();",
  "a closure": "$n = 5;\n$set = function () use (&$n) {\n$n = 42; // here\n};\n$set();",
  "a reference": "$n = 5;\n$other = &$n;\n$other = 42; // here",
  "extract": "$n = 5;\nextract(['n' => 42]); // here",
  "a sort by reference":
    "function order(&$all) { rsort($all); }\n$all = [5, 42];\norder($all); // here\n$n = $all[0];",
  "a loop by reference in a function":
    "function raise(&$all) {\nforeach ($all as &$one) {\n$one['n'] = 42; // here\n}\n}\n$all = [['n' => 5]];\nraise($all);\n$n = $all[0]['n'];",
  "a reference to an item":
    "$all = ['n' => 5];\n$item = &$all['n'];\n$item = 42; // here\n$n = $all['n'];",
};

scenario("a value that was changed under another name is not given as it was", async (s) => {
  if (s.xdebug < 3.1) return;
  for (const source of Object.values(INDIRECT)) {
    const answer = await way(s, `${source}\n$sum = $n * 101;\necho $sum;`, "4242");
    const line = source.split("\n").findIndex((text) => text.endsWith("// here")) + 2;
    has(answer, new RegExp(`^ *← :${line} `, "m"));
    lacks(answer, /⇒ \$(n|all\[\S+\]) = 5\b/);
  }
});

scenario("a static property is told from another class's, and shared with an heir", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `class Vat { static $rate; }
class Reduced extends Vat {}
class Discount { static $rate; }
Reduced::$rate = 19;
Discount::$rate = 5;
$tax = 250 * Vat::$rate / 100;
echo $tax;`;
  const answer = await way(s, source, "47.5");
  has(answer, "Vat::$rate = 19", ":5  Reduced::$rate = 19;");
  lacks(answer, "Discount");
  has(await s.call("trace", { writes: "Vat::$rate" }), "1 write to Vat::$rate");
});

scenario("a property is followed on the object that the source names", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `class Cart {
    public $total = 0;
    function add($cents) { $this->total += $cents; }
    function total() { return $this->total; }
}
$mine = new Cart();
$yours = new Cart();
$mine->add(1200);
$yours->add(555);
$mine->add(300);
$yours->add(111);
echo number_format($mine->total() / 100, 2), " of {$yours->total} left";`;
  const mine = await way(s, source, "15.00");
  has(mine, "each time: 1200, 300", "$mine->add(300)");
  lacks(mine, "$yours->add");
  has(await s.call("trace", { track: "666" }), "each time: 555, 111");
});

scenario("a closure's variable comes from before the closure was made", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = "$rate = 3;\n$scale = fn ($n) => $n * $rate;\n$rate = 7;\necho $scale(111);";
  const answer = await way(s, source, "333");
  has(answer, ":2  $rate = 3;");
  lacks(answer, "$rate = 7");
});

scenario("a property's hook is a step like any function", async (s) => {
  if (s.php < 8.4) return;
  const source = `class Person {
    function __construct(public $last) {}
    public string $label { get => strtoupper($this->last); }
}
$ada = new Person('Lovelace');
echo $ada->label;`;
  has(await way(s, source, "LOVELACE"), "a.php:4  get => strtoupper", "new Person('Lovelace')");
});

scenario(
  "a copy that goes nowhere is no loss, and the operator that dropped a text is quoted",
  async (s) => {
    if (s.xdebug < 3.1) return;
    const source = `$title = 'Long product label';
$slug = str_replace(' ', '-', $title);
$page = ['title' => $title];
$shown = ['title' => 'Untitled'] + $page;
echo $shown['title'];`;
    lacks(await way(s, source, "Long product label"), "Lost or replaced");
    has(await s.call("trace", { track: "Long product label" }), /^5 \$shown = /m);
  },
);

const TABLES = `$db = new PDO('sqlite::memory:');
$db->exec("create table users (id, name); create table errors (text); insert into users values (1, 'An' || 'nika'), (2, 'Ha' || 'nsel')");
`;

scenario(
  "with several statements open, a value belongs to the one that the source names",
  async (s) => {
    const source = `${TABLES}$insert = $db->prepare('insert into users values (9, ?)');
$reject = $db->prepare('insert into errors values (?)');
$users = $db->query('select id, name from users');
$count = $db->prepare('select count(*) from errors where rowid = ?');
while ($user = $users->fetch(PDO::FETCH_ASSOC)) {
    $count->execute([$user['id']]);
    echo $user['name'], $count->fetchColumn();
}
$insert->execute([strrev('dniL aterG')]);`;
    if (s.xdebug < 3.1) return;
    has(await way(s, source, "Greta Lind"), 'insert into users values (9, ?) ["Greta Lind"]');
    has(await s.call("trace", { track: "Hansel" }), "database: select id, name from users  #");
    const story = await s.call("trace");
    has(story, /PDOStatement::execute\(\["Greta Lind"\]\).* → INSERT users/);
    lacks(story, "PDO::prepare");
  },
);

scenario(
  "a variable that is bound by reference went out, and a loop over a query reads it",
  async (s) => {
    if (s.xdebug < 3.1) return;
    const source = `${TABLES}$insert = $db->prepare('insert into errors values (:text)');
$insert->bindParam(':text', $text);
$text = strrev('nemerB');
$insert->execute();
foreach ($db->query('select name from users') as $row) echo strtoupper($row['name']), ' ';`;
    has(
      await way(s, source, "Bremen"),
      "database: insert into errors values (:text) [:text = 'Bremen']",
    );
    has(
      await s.call("trace", { track: "ANNIKA" }),
      "read from the database: select name from users",
    );
  },
);

scenario("compare and calls say what their counts leave out", async ({ write, call }) => {
  await write({
    "a.php": `<?php
function rows() { yield 1; yield 2; }
foreach (rows() as $row) echo $argv[1] === 'vip' ? 'Gold' : 'Plain';`,
  });
  for (const kind of ["vip", "guest"]) {
    await call("run_command", { command: `php a.php ${kind}`, trace: true });
  }
  has(await call("trace", { compare: true }), "show no difference", "Yet stdout differs");
  has(await call("trace", { calls: "rows" }), "each time that this generator went on");
});

scenario("a reference is followed through the functions that pass it on", async (s) => {
  if (s.xdebug < 3.1) return;
  await s.write({
    "vendor/hooks.php": `<?php
function alter($hook, &$data) { foreach (["first", "second"] as $module) { $name = $module . "_" . $hook; $name($data); } }
function set_price(&$data) { $data['price'] = 4170; }
function reset_price(&$data) { set_price($data); }`,
  });
  const source = (call) =>
    `require 'vendor/hooks.php';
function first_rows(&$rows) { $rows['note'] = 'sale'; }
function second_rows(&$rows) { $rows['price'] *= 3; }
function relay(&$all) { second_rows($all); }
$rows = ['price' => 1250];
${call};
echo 'Price ' . ($rows['price'] + 1);`;
  for (const call of ["alter('rows', $rows)", "relay($rows)"]) {
    const answer = await way(s, source(call), "3751");
    has(answer, /← :4 +\$rows\['price'\] \*= 3;/);
    lacks(answer.split("← :4")[0], "= 1250");
  }
  lacks(await way(s, source("reset_price($rows)"), "4171"), "= 1250");
});

scenario("the project's function that chose a key is on the way", async (s) => {
  const source = `function zone($area) { return $area === 'BT' ? 'outlying' : 'mainland'; }
class Carriage {
  private $rates;
  function load() { $this->rates = json_decode('{"mainland": 950, "outlying": 1800}', true); }
  function price($area) { return $this->rates[zone($area)] + 7; }
}
$carriage = new Carriage;
$carriage->load();
echo 'Price ' . $carriage->price('ZE');`;
  has(await way(s, source, "957"), /← .*\$area === 'BT'/);
});

const REFUSED = `class Order { public int $qty = 1; private $ref = 'A'; }
class Bag { function __set($name, $value) { throw new RangeException('no'); } }
function fill($order, array $input) {
  try { $order->qty = $input['qty']; } catch (Throwable $error) {}
}
$order = new Order();
fill($order, ['qty' => 2]);
fill($order, ['qty' => 'plenty']);
fill($order, ['qty' => '3']);
fill(new Bag(), ['qty' => -4]);
fill(null, ['qty' => 5]);
try { $order->ref = 'B'; } catch (Error $error) {}
try { $order->qty = 6; echo $order->ref; } catch (Error $error) {}`;

scenario("an assignment that threw is no write", async (s) => {
  if (s.xdebug < 3.1) return;
  const answer = await way(s, REFUSED, "plenty");
  has(answer, 'Lost at a.php:5, where $order->qty = "plenty" threw.');
  lacks(answer, "Lost or replaced");
  const [made, refused] = (await s.call("trace", { writes: "->qty" })).split("threw instead:");
  has(made, "3 writes", "qty = 2 ", 'qty = "3" ', "qty = 6 ");
  has(refused, 'qty = "plenty" ', "qty = -4 ", "qty = 5 ");
  has(await s.call("trace", { writes: "->ref" }), "0 writes", "1 assignment threw instead:");
});
