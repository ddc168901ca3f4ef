import { has, lacks } from "../support/client.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

scenario("a key that its reader spells otherwise leads to that reader", async (s) => {
  const source = (reader) =>
    `function card(array $args) {
    if (!empty($args['${reader}'])) echo 'badge!';
}
card(['title' => 'Pottery', 'ribbon_text' => 'Bestseller']);`;
  for (const reader of ["ribbon", "ribbonText", "ribon_text"]) {
    has(
      await way(s, source(reader), "Bestseller"),
      `Its key is "ribbon_text". A similar name stands at:\na.php:3  if (!empty($args['${reader}']))`,
    );
  }
  lacks(await way(s, source("caption"), "Bestseller"), "Its key");
});

scenario("the few lines that name an unused value's key are listed", async (s) => {
  const source =
    `function option($all, $name, $forced) { return $forced["pre_$name"] ?? $all[$name]; }
$all = json_decode(base64_decode('eyJzaG9wX2hvdGxpbmUiOiI1NTUtMDE5OSJ9'), true);
$forced = ['pre_shop_hotline' => 'closed'];
echo option($all, 'shop' . '_hotline', $forced);`;
  has(await way(s, source, "555-0199"), 'Its key "shop_hotline" is also named at:\na.php:4 ');
});

scenario("a method that lists an object's fields without the text is named", async (s) => {
  const source = (fields) =>
    `class Product implements JsonSerializable {
    private $name, $ean;
    function __construct($name, $ean) { $this->name = $name; $this->ean = $ean; }
    #[\\ReturnTypeWillChange]
    function jsonSerialize() { return [${fields}]; }
}
echo md5(json_encode(new Product('Rye bread', '4006381333931')));`;
  has(
    await way(s, source("'name' => $this->name"), "4006381333931"),
    /Perhaps left out by #\d+ Product::jsonSerialize\(\) = \["name" => "Rye bread"\]/,
  );
  lacks(await way(s, source("$this->name, $this->ean"), "4006381333931"), "left out by");
});

scenario("a library's check that answers with an error object is the loss", async (s) => {
  await s.write({
    "vendor/blocks.php": `<?php
class Block_Error { public $code; function __construct($code) { $this->code = $code; } }
function validate($value, $most) { return $value > $most ? new Block_Error('too_large') : true; }
function render($json) {
    $days = json_decode($json, true)['days'];
    return 'In ' . (validate($days, 60) === true ? $days : 30);
}`,
  });
  has(
    await way(s, `require 'vendor/blocks.php';\necho render('{"days":7531}');`, "7531"),
    /7531 → Block_Error \{code: "too_large"\} by validate/,
  );
});

scenario("a slug that a library makes on the way is no loss", async (s) => {
  await s.write({
    "vendor/posts.php": `<?php
function slug($title) { return strtr(strtolower($title), ' ', '-'); }
function check($row) { return strlen(implode($row)) < 5; }
function insert($title) { return check(['slug' => slug($title), 'title' => $title]); }`,
  });
  lacks(await way(s, "require 'vendor/posts.php';\ninsert('Carla Diaz');", "Carla Diaz"), "→");
});

scenario("a setter's value that a library's queries did not store says so", async (s) => {
  await s.write({
    "vendor/orm.php": "<?php function flush_all($db) { $db->exec('insert into runs values (1)'); }",
  });
  const source = `require 'vendor/orm.php';
class Invoice { private $note; function setNote($note) { $this->note = $note; } }
$db = new PDO('sqlite::memory:');
$db->exec('create table runs (n int)');
(new Invoice)->setNote(ucfirst('second reminder'));
`;
  has(
    await way(s, `${source}flush_all($db);`, "Second reminder"),
    "It reached no query in its first form.",
  );
  lacks(
    await way(s, `${source}$db->exec('insert into runs values (1)');`, "Second reminder"),
    "no query",
  );
});

scenario("a library's table with a key of a property's name is no write to it", async (s) => {
  await s.write({
    "vendor/orm.php": `<?php
class Mapping { private $types = []; function map($name) { $this->types[$name] = 'string'; } }
class Row { private $data = []; function __set($name, $value) { $this->data[$name] = $value; } }
function fill($row) { $row->note = 'loaded'; }`,
  });
  await way(s, "require 'vendor/orm.php';\n(new Mapping)->map('note');\nfill(new Row);", "loaded");
  const writes = await s.call("trace", { writes: "->note" });
  has(writes, '"loaded"');
  lacks(writes, "types");
});

scenario("a query by id, or for any first row, has hardly missed a text", async (s) => {
  const source = `$db = new PDO('sqlite::memory:');
$db->exec('create table p (id int, seats text, type text); insert into p values (1, 7, 2), (2, 8, 2)');
$db->query('select * from p where type = 1 and seats = 0 limit 0,1')->fetchAll();
$db->query("select * from p where type = 2 and id > 0 and seats >= '5' order by id")->fetchAll();`;
  has(await way(s, source, "Advanced Welding"), /missed it \(a guess\):\nselect .*seats >= '5'/);
});
