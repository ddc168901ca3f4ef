import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { way } from "../support/tracking.ts";

const scenario = scenarios({}, ["local"]);

const LEAVES_TIME_ZONE = `function status($isOpen) {
    $before = date_default_timezone_get();
    date_default_timezone_set('Asia/Tokyo');
    if ($isOpen) return 'open';
    date_default_timezone_set($before);
}
status(true);
require __DIR__ . '/page.php';`;

async function whole({ write, call }, source, launch) {
  await write({ "a.php": `<?php\n${source}` });
  return await call("run_command", { command: "php a.php", ...launch });
}

scenario("an UPDATE that takes a stored text out again is named", async (s) => {
  const source = (second) =>
    `$db = new PDO('sqlite::memory:');
$db->exec("create table users (id integer, note, seen); insert into users values (1, '', 0), (2, '', 0)");
$db->prepare('update users set note = :note where id = :id')->execute(['note' => 'No nuts', 'id' => 1]);
$db->prepare("update users set ${second}")->execute([1]);`;
  has(
    await way(s, source("seen = 1, note = 'Old' where id = ?"), "No nuts"),
    /^A later UPDATE of the same rows overwrote it: .*'Old'.* ← a\.php:5$/m,
  );
  for (
    const harmless of [
      "seen = 1 where id = ?",
      "note = 'Old' where id = ? + 1",
      "note = note || '!' where id = ?",
      "note = 'No nuts at all' where id = ?",
    ]
  ) lacks(await way(s, source(harmless), "No nuts"), "overwrote");
});

scenario("a return between a call and the one that undoes it is listed", async (s) => {
  const source = (exit, end = "$scope->resumeChecks();") =>
    `class Scope { public $off = 0; function suspendChecks() { $this->off++; } function resumeChecks() { $this->off--; } }
function look($scope, $id) {
    $scope->suspendChecks();
    if ($id > 1) { ${exit} }
    ${end}
}
$scope = new Scope;
look($scope, 1);
try { look($scope, 2); } catch (Exception $e) {}
echo strlen(str_repeat('x', $scope->off));`;
  const listed =
    "Scope::suspendChecks(), and its caller ended without resumeChecks() of line 6  a.php:4";
  has(await whole(s, source("return null;"), { trace: true }), listed);
  has(await whole(s, source("throw new Exception;"), { trace: true }), listed);
  for (
    const fine of [
      source("$scope->resumeChecks(); return;"),
      source("exit;"),
      source("return;", "if ($id) $scope->resumeChecks();"),
    ]
  ) lacks(await whole(s, fine, { trace: true }), "ended without");
});

scenario("a date that a function changed for its caller is listed", async (s) => {
  const source = (given, change = "$date") =>
    `function week($date) { return ${change}->modify('monday this week')->format('md'); }
$start = new DateTime('2027-06-10');
$key = week(${given});
$days = $start->diff(new DateTime('2027-06-11'))->days + 1;
echo 7000 * $days, ' pence';`;
  has(
    await whole(s, source("$start"), { track: "35000" }),
    /changed \$date in place, to DateTime\(2027-06-07.*a\.php:2$/m,
  );
  for (const fine of [source("clone $start"), source("$start", "(clone $date)")]) {
    lacks(await whole(s, fine, { trace: true }), "in place");
  }
});

const QUOTE = (copier = "") =>
  `class Line { public $unit = 8500;
    function reduce($percent) { $this->unit = intdiv($this->unit * (100 - $percent), 100); } }
class Quote { public $lines = []; ${copier} }
const TIERS = ['silver' => 8, 'gold' => 12];
function preview($quote, $tier) { foreach ($quote->lines as $line) $line->reduce(TIERS[$tier]); return $quote; }
$quote = new Quote;
$quote->lines[] = new Line;
$chosen = strtolower('SILVER');
$copy = preview(clone $quote, $chosen);
echo number_format($copy->lines[0]->unit / 100, 2);`;

scenario("a write through a shallow clone says what the clone shares", async (s) => {
  const answer = await way(s, QUOTE(), "78.20");
  has(
    answer,
    "clone $quote at a.php:10 shares each Line with its original",
    "strtolower('SILVER')",
  );
  const copier = "function __clone() { $this->lines = [clone $this->lines[0]]; }";
  lacks(await way(s, QUOTE(copier), "78.20"), "shares");
});

scenario("a flag that an earlier call turned leads to that call", async (s) => {
  const answer = await whole(
    s,
    `class Prices {
    private $withVat = true;
    function net() {
        $this->withVat = false;
        return $this;
    }
    function amount($net) {
        return $this->withVat ? $net * 1.2 : $net;
    }
    function text($net) {
        return number_format($this->amount($net), 2);
    }
}
function banner($prices) {
    return $prices->net()->text(90);
}
$prices = new Prices;
echo banner($prices), ' ', $prices->text(25);`,
    { track: "25.00" },
  );
  has(answer, /^16 return \$prices->net\(\)/m, /^5 \$this->withVat = false;/m);
  has(await s.call("trace", { writes: "->withVat" }), "a.php:5 ← :16");
});

scenario("text that is only tried as JSON is no failure", async (s) => {
  const source = (fallback) =>
    `function decode($stored) { return json_decode($stored, true) ?? ${fallback}; }\ndecode('a b');`;
  lacks(await whole(s, source("$stored"), { trace: true }), "Failed without a word");
  has(await whole(s, source("[]"), { trace: true }), "Failed without a word");
});

scenario("a cache that answered for a query shows how its key was made", async (s) => {
  const answer = await whole(
    s,
    `class Criteria {
    function __construct(public $tutor, public $limit) {}
    function signature() {
        return md5('courses of ' . $this->tutor);
    }
}
function load($db, $criteria) {
    return $db->query("select name from courses where tutor = $criteria->tutor and name > '' order by name limit $criteria->limit")->fetchAll(PDO::FETCH_COLUMN);
}
function search($db, $limit) {
    static $known = [];
    $criteria = new Criteria(11, $limit);
    $key = $criteria->signature();
    if (!isset($known[$key])) $known[$key] = array_map('trim', array_map('strval', load($db, $criteria)));
    return $known[$key];
}
$db = new PDO('sqlite:' . __DIR__ . '/courses.db');
if ($argc > 1) exit($db->exec("create table courses (name, tutor); insert into courses values ('Bread', 11), ('Pasta', 11), ($argv[1], 11)") > 0 ? 0 : 1);
$top = search($db, 2);
echo implode(', ', search($db, 100));`,
    { command: `php a.php "'Sicilian Feast'"` },
  );
  has(answer, "exit code 0");
  has(
    await s.call("run_command", { command: "php a.php", track: "Sicilian Feast" }),
    "return md5('courses of ' . $this->tutor);",
  );
});

scenario(
  "a time zone that was not set back is listed for a time, and not for a word",
  async (s) => {
    await s.write({
      "page.php": "<?php\n$time = date('H:i', 0);\necho ucfirst('starts'), \" $time\";",
    });
    const listed = "ended without date_default_timezone_set() of line 6";
    has(await whole(s, LEAVES_TIME_ZONE, { track: "09:00" }), listed);
    lacks(await whole(s, LEAVES_TIME_ZONE, { track: "Starts" }), listed);
  },
);

scenario("a merge of small ids is listed, and one of a filtered list is not", async (s) => {
  const source = (made) => `${made}\necho count(array_merge([], $rules));`;
  const byId = "$rules = [];\nforeach ([8, 9] as $id) $rules[$id] = 'silver';";
  has(await whole(s, source(byId), { trace: true }), "renumbered the keys 8, 9");
  const filtered = "$rules = ['a', 'b', 'c'];\nunset($rules[0]);";
  lacks(await whole(s, source(filtered), { trace: true }), "renumbered");
});

scenario("a built-in object's format leads to what was set on it elsewhere", async (s) => {
  const answer = await whole(
    s,
    `function local($clock) {
    $clock->setTimezone(new DateTimeZone('Asia/Tokyo'));
}
function hour($clock) {
    return $clock->format('\\h\\o\\u\\r H');
}
$clock = new DateTime('@0');
local($clock);
echo hour($clock);`,
    { track: "hour 09" },
  );
  has(answer, /^3 \$clock->setTimezone/m);
});

scenario("a static variable that two heirs share is listed", async (s) => {
  const source = (body) =>
    `abstract class Table {
    function figures() {
        static $figures;
        ${body}
    }
}
class Minutes extends Table { function load() { return array_map('abs', [25, 30]); } }
class Pence extends Table { function load() { return array_map('abs', [3500, 4000]); } }
echo (new Minutes)->figures()[0], (new Pence)->figures()[0], (new Pence)->figures()[0];`;
  has(
    await whole(s, source("return $figures ??= $this->load();"), { trace: true }),
    "had put in its static $figures, which from PHP 8.1 is one for Minutes and Pence  a.php:4",
  );
  const keyed = source("return $figures[static::class] ??= $this->load();");
  lacks(await whole(s, keyed, { trace: true }), "its static");
});

scenario("an UPDATE that was rolled back, or picked other rows, overwrote nothing", async (s) => {
  const start = `$db = new PDO('sqlite::memory:');
$db->exec("create table jobs (id integer, owner); insert into jobs values (1, null), (2, null)");
`;
  const sources = [
    `$db->exec("update jobs set owner = 'alice' where id = 1");
$db->beginTransaction();
$db->exec("update jobs set owner = 'bob' where id = 1");
$db->rollBack();`,
    `$claim = $db->prepare('update jobs set owner = ? where id = (select min(id) from jobs where owner is null)');
$claim->execute(['alice']);
$claim->execute(['bob']);`,
  ];
  for (const source of sources) lacks(await way(s, start + source, "alice"), "overwrote");
});

scenario("code that only looks like a slip is not listed as one", async (s) => {
  const story = await whole(
    s,
    `class Door { public $n = 0; function lock() { $this->n++; } function unlock() { $this->n--; } }
function bail($door) { $door->unlock(); }
function visit($door, $id) {
    $door->lock();
    if ($id < 1) { return bail($door); }
    $door->unlock();
}
function zone($chosen) {
    date_default_timezone_set('UTC');
    if ($chosen === null) { return; }
    date_default_timezone_set($chosen);
}
function nextDay($date) { return $date->modify('+1 day'); }
function move($date) {
    if ($date->modify('+1 day') === false) { throw new Exception; }
    echo $date->format('md');
}
visit(new Door, 0);
zone(null);
$date = new DateTime('2027-06-10');
$date = nextDay($date);
move($date);
$names = array_values(array_merge([101 => 'a', 102 => 'b'], [103 => 'c']));
$list = array_merge([25 => 'a']);
echo $date->format('md');`,
    { trace: true },
  );
  has(story, "visit(");
  lacks(story, "ended without", "in place", "renumbered");
});

scenario(
  "a return that leaves something switched on is listed, and its undoing is not",
  async (s) => {
    const story = await whole(
      s,
      `class Filters { function enable($name) {} function disable($name) {} }
function look($filters, $id) {
    $filters->enable('current');
    if ($id === 1) return;
    $filters->disable('current');
}
foreach ([1, 2] as $id) look(new Filters, $id);
echo strlen(str_repeat('x', 2));`,
      { trace: true },
    );
    has(story, 'enable("current"), and its caller ended without disable() of line 6  a.php:4');
    lacks(story, "without enable()");
  },
);

scenario("a time zone is listed for any text that was made from a date", async (s) => {
  await s.write({
    "page.php": `<?php
function show($moment, $format) { return gmdate($format, strtotime($moment)); }
echo show('2027-06-13 07:30:00', 'l'), ' at ', show('2027-06-13 07:30:00', 'g.ia');`,
  });
  for (const track of ["10.30pm", "Saturday"]) {
    has(await whole(s, LEAVES_TIME_ZONE, { track }), "ended without date_default_timezone_set()");
  }
});

scenario("a static table that heirs share is listed once another heir reads it", async (s) => {
  const story = (key, ...classes) =>
    whole(
      s,
      `abstract class Table {
    static function named($code) {
        static $rows = [];
        return $rows${key} ??= static::load($code);
    }
}
class Tier extends Table { static function load($code) { return abs(max([10, strlen(trim($code))])); } }
class Band extends Table { static function load($code) { return abs(max([10, strlen(trim($code))])); } }
echo Band::named('low'), ${classes.map((name) => `${name}::named('standard')`).join(", ")};`,
      { trace: true },
    );
  has(
    await story("[$code]", "Tier", "Band"),
    "in its static $rows, which from PHP 8.1 is one for Tier and Band  a.php:4",
  );
  lacks(await story("[$code]", "Band", "Band"), "its static");
  lacks(await story("[static::class][$code]", "Band", "Tier", "Band"), "its static");
});

const TARIFF = (change) =>
  `class Band { public $pence; function __construct($pence) { $this->pence = $pence; } }
function share($pence, $percent) { return intdiv($pence * $percent, 100); }
class Tariff {
    public $bands = [];
    function less($percent) { foreach ($this->bands as $band) $band->pence -= share($band->pence, $percent); }
}
function show($pence) { return number_format($pence / 100, 2); }
$public = new Tariff;
foreach ([4200, 3000, 1400] as $pence) $public->bands[] = new Band($pence);
$joined = clone $public;
${change}
foreach ($public->bands as $band) echo show($band->pence), "\\n";`;

scenario(
  "of a loop's updates to many objects, the one that gave the number is followed",
  async (s) => {
    const answer = await way(s, TARIFF("$joined->less(15);"), "35.70");
    has(answer, "⇒ $pence = 4200, $percent = 15");
    lacks(answer, "$pence = 1400", "each time: 630");
  },
);

scenario("a write to an item of a clone's list says what the clone shares", async (s) => {
  const shares = "clone $public at a.php:11 shares each Band with its original";
  for (
    const change of [
      "$joined->less(15);",
      "$joined->bands[0]->pence = 3000 + 570;",
      "foreach ($joined->bands as $own) $own->pence = intdiv($own->pence * 85, 100);",
    ]
  ) has(await way(s, TARIFF(change), "35.70"), shares);
  lacks(await way(s, TARIFF("$public->less(15);"), "35.70"), "shares");
});

scenario("an operand that the steps have no room for is among the code", async (s) => {
  const layers = [1, 2, 3, 4, 5, 6, 7, 8].map((n) =>
    `function layer${n}($n) { return layer${n + 1}($n) + ${n}; }`
  );
  const answer = await whole(
    s,
    `${layers.join("\n")}
function layer9($n) { return $n * rate(); }
function rate() {
    foreach ([[0, 100], [5, 700]] as [$from, $price]) {
        if ($from <= 9) $value = $price;
    }
    return $value * 1;
}
echo number_format(layer1(3));`,
    { track: "2,136" },
  );
  has(answer, "<= 9) $value = $price");
});
