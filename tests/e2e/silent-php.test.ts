import { has, lacks } from "../support/client.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

/** The source begins on line 2. */
async function story({ write, call }, source) {
  await write({ "a.php": `<?php\n${source}` });
  return await call("run_command", { command: "php a.php", trace: true });
}

scenario("a spread that renumbers keys says so, and one of lists does not", async (s) => {
  const source = (rates) =>
    `function tariff($rates, $more) { return [...$rates, ...$more]; }
echo number_format(tariff(${rates}, [21000])[2] / 100, 2);`;
  has(
    await way(s, source("[1 => 29000, 4 => 27000, 8 => 25100]"), "251.00"),
    "the ... renumbered the keys 1, 4, 8",
  );
  lacks(await way(s, source("[29000, 27000, 25100]"), "251.00"), "renumbered");
});

scenario("a spread that merges layers of settings names the keys that it lost", async (s) => {
  const source = (tiers) =>
    `function layered(...$layers) {
  $values = [];
  foreach ($layers as $layer) {
    foreach ($layer as $key => $value) {
      $values[$key] = [...($values[$key] ?? []), ...$value];
    }
  }
  return $values;
}
layered(['tiers' => ${tiers}], []);`;
  has(await story(s, source("[7 => 5, 14 => 10]")), "renumbered the keys 7, 14  a.php:6");
  lacks(await story(s, source("[5, 10]")), "renumbered");
});

scenario("a record that changed a sum comes with the test that added it", async (s) => {
  const answer = await way(
    s,
    `function lines($course, $age) {
  $lines = [['label' => 'Tuition', 'pence' => $course['fee']]];
  if ($age < 19) {
    $lines[] = ['label' => 'Funding', 'pence' => -$course['fee']];
  }
  return $lines;
}
echo number_format(array_sum(array_column(lines(['fee' => 36000], 18), 'pence')) / 100, 2);`,
    "0.00",
  );
  has(answer, /'Funding'.* under .*\$age < 19.* with \$age = 18/);
});

scenario("array_filter names the zero that it dropped from a record", async (s) => {
  const answer = await story(
    s,
    `$readings = array_filter(['may' => 0, 'june' => 150]);
$ids = array_filter([0, 4]);
$kept = array_filter(['may' => 0], fn ($n) => $n !== null);`,
  );
  has(answer, "array_filter() had no callback, and so dropped may = 0  a.php:2");
  lacks(answer, "a.php:3\n", "dropped 0");
});

scenario("a strict search names the item of another type", async (s) => {
  const answer = await story(
    s,
    `$ids = explode(',', '4,17');
var_dump(in_array(17, $ids, true));
var_dump(in_array(5, $ids, true));`,
  );
  has(answer, 'in_array() did not take 17 for the "17" in its list, as their types differ');
  lacks(answer, "take 5");
});

scenario("a position of 0 that a test takes for false is listed", async (s) => {
  const answer = await story(
    s,
    `if (strpos('gift card', 'gift')) echo 'gift';
$at = array_search('a', range('a', 'c'));
if (!$at) echo 'none';
if (stripos('gift card', 'gift') !== false) echo 'gift';
$end = strrpos('/a', '/');
if ($end === false) exit;
echo $end ? 'folder' : 'root';
if (strripos('ab', 'a') == false) echo 'none';`,
  );
  has(answer, /strpos\("gift card", "gift"\) = 0, the first position/, " :4  if (!$at)");
  has(answer, 'strripos("ab", "a") = 0, the first');
  lacks(answer, /(stripos|strrpos)\(.*the first position/);
});

scenario("a hash of JSON names the property that is not in it", async (s) => {
  const source = (visibility) =>
    `class Slot { public $screen = 1; ${visibility} $format = '3d'; }
function keyOf($parts) { return md5(json_encode([1, $parts])); }
echo keyOf([new Slot]);`;
  has(await story(s, source("private")), 'md5() hashed JSON that lacks Slot::$format = "3d"');
  lacks(await story(s, source("public")), "hashed JSON");
});

scenario("a filter of blanks names the false that it dropped", async (s) => {
  const source = (test) =>
    `echo count(array_filter(['name' => 'Ann', 'onStop' => false], fn ($value) => ${test}));`;
  has(
    await story(s, source("$value != ''")),
    "array_filter() dropped onStop = false, as $value != '' compares loosely",
  );
  for (const meant of ["$value !== ''", "$value != false", "$value != '' && $value"]) {
    lacks(await story(s, source(meant)), "compares loosely");
  }
});

scenario("a filtered list that JSON makes an object of is listed", async (s) => {
  const filtered = "array_filter(['a', 'b', 'c'], fn ($letter) => $letter !== 'b')";
  has(
    await story(s, `echo json_encode(['open' => ${filtered}]);`),
    "array_filter() kept the keys 0, 2, so the JSON has an object and no list",
  );
  lacks(await story(s, `echo json_encode(array_values(${filtered}));`), "no list");
});

scenario("a date that was changed in place is not guessed to come from another", async (s) => {
  await s.write({
    "calendar.php": `<?php
function day($text) { return new DateTime($text); }
function later($date) { return $date->modify('+2 weeks'); }`,
    "term.php": `<?php
require 'calendar.php';
class Term {
  function __construct($opens) { $this->opens = day($opens); }
  public $opens;
  function opens() { return $this->opens; }
}
function shown($date) { return $date->format('j F Y'); }
$terms = array_map(fn ($opens) => new Term($opens), ['2027-01-11', '2027-09-06']);
$refunds = later($terms[0]->opens());
echo shown($terms[0]->opens());`,
  });
  const answer = await s.call("run_command", { command: "php term.php", track: "25 January 2027" });
  has(answer, "in place, to DateTime(2027-01-25", "later($terms[0]->opens());");
  lacks(answer, "← (a guess)");
});

scenario("a helper that changes a date names the caller that gave no copy", async (s) => {
  const answer = await story(
    s,
    `function officeDay($date) {
    while ($date->format('N') > 5) $date = $date->modify('-1 day');
    return $date;
}
class Terms {
    public $date;
    function days() {
        $balance = officeDay(clone $this->date);
        return [$balance, officeDay($this->date)];
    }
}
$terms = new Terms;
$terms->date = new DateTime('2027-03-13');
$terms->days();`,
  );
  has(answer, /changed \$date in place, to DateTime\(2027-03-12.*\n :10 {2}return \[\$balance/);
});

scenario("a generator that moves its object's own date along is listed", async (s) => {
  const answer = await story(
    s,
    `class Stay {
    public $start;
    function weeks($end) {
        for ($day = $this->start; $day < $end; $day->modify('+1 week')) yield clone $day;
    }
}
$stay = new Stay;
$stay->start = new DateTime('2027-06-06');
echo count(iterator_to_array($stay->weeks(new DateTime('2027-06-20'))));`,
  );
  has(answer, "changed $this->start in place");
});

scenario("a static variable is shared by a class and its one heir", async (s) => {
  if (s.php < 8.1) return;
  const source = (plans) =>
    `trait Perks {
    function tickets() {
        static $count;
        $count ??= ['friend' => 3, 'patron' => 12][strtolower(trim($this->slug()))];
        return $count;
    }
}
class Friend { use Perks; function slug() { return 'friend'; } }
class Patron extends Friend { function slug() { return 'patron'; } }
foreach ([${plans}] as $plan) echo $plan->slug(), $plan->tickets();`;
  has(await story(s, source("new Friend, new Patron")), "is one for Friend and Patron");
  lacks(await story(s, source("new Friend, new Friend")), "is one for");
});

scenario("an array that a loop filled is not said to be unwritten", async (s) => {
  if (s.php < 8) return;
  const answer = await way(
    s,
    `class Basket {
    function __construct(private array $tickets) {}
    function seats() { return array_sum($this->tickets); }
}
$tickets = [];
foreach (['adult' => 2, 'child' => 0] as $kind => $count) $tickets[$kind] = abs($count);
echo number_format((new Basket($tickets))->seats() * 75.25, 2);`,
    "150.50",
  );
  has(answer, "  $tickets[$kind] = abs($count);", "⇒ (new Basket($tickets))->seats() = 2");
  lacks(answer, "never wrote");
});

scenario("a sum of both signs follows a turn of each, with its enum's case", async (s) => {
  if (s.php < 8.1) return;
  const answer = await way(
    s,
    `enum Kind: string {
    case Card = 'card';
    case Goodwill = 'goodwill';
    function sign() { return $this === self::Card ? -1 : 1; }
}
function effect($kind, $cents) { return Kind::from($kind)->sign() * $cents; }
$balance = 43200;
foreach (['card' => 20000, 'goodwill' => 5000] as $kind => $cents) $balance += effect($kind, $cents);
echo number_format($balance / 100, 2);`,
    "282.00",
  );
  has(answer, "Kind::from($kind) = Kind::Card", "Kind::from($kind) = Kind::Goodwill");
});

scenario("the arm of a match (true) leads into the call that chose it", async (s) => {
  if (s.php < 8) return;
  const answer = await way(
    s,
    `function isMinor($age) { return $age < 18; }
function service($age) {
    return match (true) {
        isMinor($age) => 'escorted',
        default => 'shuttle',
    };
}
echo service(abs(0));`,
    "escorted",
  );
  has(answer, "return $age < 18;  ⇒ $age = 0");
});

scenario("two texts that read as one number are named", async (s) => {
  const answer = await story(
    s,
    `print_r(array_unique(['3E1', '30'], SORT_REGULAR));
print_r(array_unique(['41', '41', '41.0'], SORT_REGULAR));
var_dump(in_array('1e3', explode(',', '1000')));`,
  );
  has(answer, 'array_unique() took "30" and "3E1" for equal', 'took "1e3" and "1000"');
  lacks(answer, 'took "41');
});

scenario("a day that is looked for among timestamps is named", async (s) => {
  has(
    await story(s, "$closed = [1798156800]; var_dump(in_array(trim('2026-12-25'), $closed));"),
    "for the 1798156800 in its list, which is that day's timestamp",
  );
});

scenario('a "0" that ?: replaced is listed, and one that ?? kept is not', async (s) => {
  const answer = await story(s, "$stock = trim(' 0') ?: null;\n$kept = ltrim(' 0') ?? 5;");
  has(answer, 'trim(" 0") = "0", which is falsy, so ?: took null');
  lacks(answer, "took 5");
});

scenario("an object that serialises itself is not said to lack a property", async (s) => {
  const source = `class Slot implements JsonSerializable {
  public $screen = 1;
  private $format = '3d';
  public function jsonSerialize(): array { return ['screen' => $this->screen, 'f' => $this->format]; }
}
echo md5(json_encode([new Slot]));`;
  const told = await story(s, source);
  has(told, "jsonSerialize");
  lacks(told, "hashed JSON");
});

scenario("an object with no public property gives one hash for all", async (s) => {
  has(
    await story(s, "class Team { private $id = 4; }\necho md5(json_encode([new Team]));"),
    "lacks Team::$id = 4",
  );
});

scenario("a helper's fault comes with the line that gave it the data", async (s) => {
  const answer = await way(
    s,
    `function overlay($base, $more) { return array_merge($base, $more); }
$hours = overlay([106 => 2, 107 => 5], [107 => 12]);
echo isset($hours[107]) ? 'Some hours' : 'No hours';`,
    "No hours",
  );
  has(answer, "renumbered the keys 106, 107", /:3 {2}\$hours = overlay\(/);
});

scenario("a text in other letter case, or a long part of a word, is followed", async (s) => {
  const source = `function venue() { return ucfirst(strrev('demrifnoc eb ot')); }
echo strtoupper(venue()), ' ', gmdate('Ymd\\\\THis\\\\Z', 1807641000), ' A120';`;
  has(
    await way(s, source, "To Be Confirmed"),
    "nowhere in just that spelling",
    "strtoupper(venue())",
  );
  has(await way(s, source, "0413T183000"), '"20270413T183000Z" is in stdout once.');
  lacks(await way(s, source, "A12"), "spelling");
});

scenario("equal numbers that one function formats are each followed", async (s) => {
  const answer = await way(
    s,
    `function money($pence) { return '£' . number_format($pence / 100, 2); }
function rent() { return 40 * abs(250); }
function balance() { return 12500 - abs(2500); }
echo money(rent()), "\\n";
echo money(balance());`,
    "100.00",
  );
  has(answer, "return 40 * abs(250);", "return 12500 - abs(2500);");
});

scenario("a sort's callback is one step, and the way goes on to the item", async (s) => {
  const answer = await way(
    s,
    `function weight($row) { return strlen($row['name']) * abs(3); }
$rows = [];
foreach (['Ann', 'Robert', 'Jo'] as $name) $rows[] = ['name' => $name, 'fee' => strlen($name) * 1111];
usort($rows, fn ($a, $b) => weight($a) <=> weight($b));
foreach ($rows as $row) echo number_format($row['fee'] / 100, 2), "\\n";`,
    "66.66",
  );
  has(answer, "strlen($name) * 1111");
  lacks(answer, "* abs(3)");
});

scenario("a cast that cuts a product just below its whole number is listed", async (s) => {
  const source = (amount, cut = "(int)") =>
    `function pence($text, $factor = 100) { return ${cut} ((float) $text * $factor); }
echo pence('${amount}');`;
  has(await story(s, source("19.90")), 'pence("19.90") cut the float 1989.9999999999998 to 1989');
  has(await story(s, source("19.90", "floor")), "cut the float");
  lacks(await story(s, source("19.905")), "cut the float");
  lacks(await story(s, source("19.90", "(int) round")), "cut the float");
});

scenario("a date that a getter gave to a helper is shared", async (s) => {
  const source = (given) =>
    `class Loan { public $due; function due() { return $this->due; } function copy() { return clone $this->due; } }
function after($from) { $day = $from->modify('+21 days'); return $day; }
$loan = new Loan;
$loan->due = new DateTime('2027-01-12');
$offer = after($loan->${given}());`;
  has(await story(s, source("due")), "changed $from in place", " :6  $offer = after(");
  lacks(await story(s, source("copy")), "changed $from");
});

scenario("a static variable beside a global names the lines of both heirs", async (s) => {
  if (s.php < 8.1) return;
  await s.write({
    "lookup.php": `<?php
abstract class Lookup {
    static function all() {
        global $tables;
        static $rows;
        return $rows ??= array_map('trim', array_values($tables[static::table()]));
    }
    static function first() { return static::all()[0]; }
}
class Zones extends Lookup { static function table() { return 'zones'; } }
class Vans extends Lookup { static function table() { return 'vans'; } }`,
  });
  const source = (second) =>
    `require 'lookup.php';
$tables = ['zones' => ['Town'], 'vans' => ['Blue van']];
echo Zones::first();
echo ${second}::first();`;
  has(await story(s, source("Vans")), "is one for Zones and Vans", " :5  echo Vans::first();");
  lacks(await story(s, source("Zones")), "is one for");
});

scenario("a spread of arrays that the trace has cut names the new keys", async (s) => {
  if (s.php < 8.1) return;
  const answer = await way(
    s,
    `function section($rules) { return [...$rules['all']['fees'], ...$rules['own']['fees']]; }
$fees = section(['all' => ['fees' => ['usual' => 2015, 30 => 75]], 'own' => ['fees' => []]]);
echo number_format(($fees[30] ?? $fees['usual']) / 100, 2);`,
    "20.15",
  );
  has(answer, "the ... numbered the integer keys anew, as 0");
});
