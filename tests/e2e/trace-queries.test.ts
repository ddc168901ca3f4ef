import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

const LIBRARY = `<?php
class Store {
    private $db;
    private $managed = [];
    function __construct() {
        $this->db = new PDO('sqlite::memory:');
        $this->db->exec("create table rates (id, pence, code); insert into rates values (1, 550, 'basic')");
    }
    function manage($rate) { $this->managed[] = $rate; }
    function flush() {
        foreach ($this->managed as $rate) $this->update(['pence' => $rate->pence], 1);
    }
    function update($values, $id) {
        $statement = $this->db->prepare('update rates set ' . key($values) . ' = ? where id = ' . $id);
        $statement->execute(array_values($values));
        return $statement->rowCount();
    }
    function rows($where) { return $this->db->query("select * from rates where $where")->fetchAll(); }
    function count($where) { return count($this->rows($where)); }
    static function make($class, $text) { return (new ReflectionClass($class))->newInstanceArgs([$text]); }
}
`;

/** The source begins on line 4. */
async function run({ write, call }, source, launch) {
  await write({
    "vendor/store.php": LIBRARY,
    "page.php": `<?php\nrequire __DIR__ . '/vendor/store.php';\n$store = new Store();\n${source}`,
  });
  return await call("run_command", { command: "php page.php", ...launch });
}

scenario("a story has the call that wrote, and the line that made the value", async (stack) => {
  const story = await run(
    stack,
    `class Rate {
    public $pence = 550;
    function scaled($factor) {
        $this->pence = (int) round($this->pence * $factor);
        return $this;
    }
}
function outlook($rate) { return $rate->scaled(1.04)->pence * 12; }
function finish($store) { $store->flush(); }
$store->manage($rate = new Rate());
echo outlook($rate);
finish($store);
`,
    { trace: true },
  );
  has(
    story,
    "UPDATE rates (pence)",
    /^ #\d+ Store::flush\(\) → UPDATE rates {2}(page.php)?:12$/m,
    "7 $this->pence = (int) round($this->pence * $factor);  ⇒ 572",
  );
});

scenario("a store that was given the text and changed no row is quoted", async (stack) => {
  const way = await run(
    stack,
    `function put($store, $code) {
    return $store->update(['code' => $code], 9) || error_log('new');
}
put($store, strrev('4202-muimerp'));
`,
    { track: "premium-2024" },
  );
  has(way, "changed no row", /^5 return \$store->update\(/m);
});

scenario("an empty result leads to its query, and not into how that was built", async (stack) => {
  const way = await run(
    stack,
    `function clause($id) { $parts = ['1 = 1', "id = $id"]; return implode(' and ', $parts); }
function label($store, $id) {
    return implode(', ', $store->rows(clause($id))) ?: 'No rates';
}
echo label($store, 6);
`,
    { track: "No rates" },
  );
  const [steps] = way.split("Code that may bear");
  has(steps, "read from the database: select * from rates where 1 = 1 and id = 6");
  lacks(steps, "$parts");
});

scenario("two kinds of query from one line both went out", async (stack) => {
  const way = await run(
    stack,
    `$code = strrev('4202-muimerp');
foreach ([' and id = 1', ''] as $more) $store->count("code = '$code'$more");
`,
    { track: "premium-2024" },
  );
  has(way, "'premium-2024' and id = 1  #", "'premium-2024'  #");
});

scenario("a time that is parsed leads to the zone that it was read in", async (stack) => {
  const way = await run(
    stack,
    `function zone() { return new DateTimeZone('Europe/London'); }
function read_time($text) {
    return DateTimeImmutable::createFromFormat('!Y-m-d H:i', $text, zone());
}
$at = read_time($argv[1]);
$store->update(['code' => $at->format('Y-m-d H:i')], 1);
`,
    { command: "php page.php '2030-01-08 10:00'", track: "10:00" },
  );
  has(way, "zone() = DateTimeZone(Europe/London)");
  lacks(await stack.call("trace", { track: "08:00" }), "Nearest");
});

scenario("a constructor that a library calls loses nothing", async (stack) => {
  const way = await run(
    stack,
    `class Note { public $size; function __construct($text) { $this->size = strlen($text); } }
$note = Store::make('Note', strrev('4202-muimerp'));
`,
    { track: "premium-2024" },
  );
  has(way, "is not in stdout");
  lacks(way, "→ null");
});

scenario("a field that a library reads twice has one origin", async ({ write, call, url }) => {
  await write({
    "vendor/request.php":
      "<?php function fields($post) { return [$post, file_get_contents('php://input')]; }\n" +
      "function capture() { return fields($_POST); }",
    "form.php": "<?php require 'vendor/request.php';\necho count(capture());",
  });
  const form = { on: "2030-01-31" };
  const way = await call("request", { url: url("form.php"), form, track: form.on });
  assert.equal(way.split("from the request's body").length, 2, way);
});
