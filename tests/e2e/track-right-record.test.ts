import { has, lacks } from "../support/client.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

scenario("a formatted date leads to the turn that had its day", async (s) => {
  const source = (format) =>
    `$start = new DateTimeImmutable('2027-01-31');
$rows = [];
foreach ([0, 1, 2] as $months) $rows[] = ['on' => $start->modify("+$months month"), 'sum' => abs(7)];
foreach ($rows as $row) echo $row['on']->format('${format}'), "\\n";`;
  const formats = { "j M Y": "3 Mar 2027", "l, F jS": "Wednesday, March 3rd", "d.m.y": "03.03.27" };
  for (const [format, text] of Object.entries(formats)) {
    const answer = await way(s, source(format), text);
    has(answer, "$start->modify");
    lacks(answer, "2027-03-31");
  }
});

scenario("a date that a generator gave leads to the line that made it", async (s) => {
  const answer = await way(
    s,
    `function days($day) {
    for ($i = 0; $i < 4; $i++) {
        yield $day;
        $day = $day->modify('+1 month');
    }
}
function show($day) { return $day->format('j M Y'); }
$plan = [];
foreach (days(new DateTimeImmutable('2027-01-31')) as $day) $plan[] = ['due' => $day];
foreach ($plan as $row) echo show($row['due']), "\\n";`,
    "3 Mar 2027",
  );
  has(answer, /modify\('\+1 month'\); {2}⇒ \$day was DateTimeImmutable\(2027-01-31/);
});

scenario("a small number leads to the record that had it under its key", async (s) => {
  const answer = await way(
    s,
    `function ordinal($number) { return sprintf('%dth', $number); }
$rows = [[], [], [], [], [], []];
foreach ($rows as $index => $row) $rows[$index]['place'] = abs($index) + 1;
foreach ($rows as $row) echo ordinal($row['place']), "\\n";`,
    "4th",
  );
  has(answer, "⇒ $index = 3");
  lacks(answer, "⇒ $index = 5");
});

scenario("a calculation on properties leads to the object whose values give it", async (s) => {
  const answer = await way(
    s,
    `class Line { public $list; public $fee; function net() { return $this->list + $this->fee; } }
function priced($list, $fee) {
    $line = new Line;
    $line->list = abs($list);
    $line->fee = abs($fee);
    return $line;
}
function show($pence) { return number_format($pence / 100, 2); }
$lines = [priced(2150, 500), priced(14700, 0), priced(8925, 0)];
foreach ($lines as $line) echo show($line->net()), "\\n";`,
    "26.50",
  );
  has(answer, "⇒ $this->list = 2150, $this->fee = 500");
  lacks(answer, "= 8925", "(a guess)");
});

scenario("a property of a call's result leads to the write that gave its value", async (s) => {
  const answer = await way(
    s,
    `class Band { public $label = 'Stalls'; public $pence = 3800; }
function share($pence) { return intdiv($pence, 4); }
function show($pence) { return number_format($pence / 100, 2); }
function first($bands) { return $bands[0]; }
$bands = [new Band];
foreach ($bands as $band) $band->pence -= share($band->pence);
echo show(first($bands)->pence);`,
    "28.50",
  );
  has(answer, "share($band->pence) = 950");
});

scenario("a static variable is no other function's of that name", async (s) => {
  const answer = await way(
    s,
    `function member() {
    static $member;
    if ($member === null) $member = strrev('nnA');
    return $member;
}
function other() { $member = member(); return strlen($member); }
other();
echo strtoupper(member() . ' lee');`,
    "ANN LEE",
  );
  has(answer, "strrev('nnA')");
  lacks(answer, "$member = member()");
});

scenario("of two echoes on a line, the one that printed the value is followed", async (s) => {
  await s.write({
    "card.php": "<p><?php echo strrev('yaM 31'); ?> · from <?php echo money($pence); ?></p>\n",
  });
  const answer = await way(
    s,
    `function money($pence) { return '£' . number_format($pence / 100, 2); }
$pence = abs(-1450);
require __DIR__ . '/card.php';`,
    "from £14.50",
  );
  has(answer, "echo money($pence)");
  lacks(answer, "strrev");
});

const SEATS = (line) =>
  `function free($seats) { return $seats > 0; }
foreach ([3, 0, 5] as $seats) {
    ${line}
    echo strrev(' ');
}`;

scenario("a literal's test is shown from a turn that chose it", async (s) => {
  for (
    const line of [
      "echo free($seats) ? 'Book' : 'Sold out';",
      "if (free($seats))\n echo 'Book';\n else\n echo 'Sold out';",
    ]
  ) {
    const answer = await way(s, SEATS(line), "Sold out");
    has(answer, "free($seats) = false");
    lacks(answer, "free($seats) = true");
  }
});

scenario("an option that was passed over leads into its test", async (s) => {
  const answer = await way(s, SEATS("echo free($seats - 9) ? 'Step-free' : '';"), "Step-free");
  has(answer, "free($seats - 9) = false", "return $seats > 0;");
});

scenario("a call that got the text in a plain array is among the last", async (s) => {
  const answer = await way(
    s,
    `function check($value) { return is_numeric($value); }
function weigh(array $reading) { return strlen($reading['unit']); }
$value = strrev('58.4');
check($value);
echo weigh(['value' => $value, 'unit' => 'kg']);`,
    "4.85",
  );
  has(answer, /^#\d+ weigh\(/m);
});

scenario("a readonly property and those after it are read", async (s) => {
  if (s.php < 8.1) return;
  const limited = s.php >= 8.4 ? "public private(set) int|string $seat = 14," : "";
  await way(
    s,
    `class Ticket { function __construct(public readonly int $id, ${limited} private readonly ?string $holder = 'Ann') {} }
function issue() { return [new Ticket(7)]; }
echo count(issue()), strrev('ko');`,
    "ok",
  );
  has(
    await s.call("trace", { calls: "issue" }),
    /\[Ticket \{id: 7, (seat: 14, )?holder: "Ann"\}\]/,
  );
});

scenario("of sums in many records, the one that adds up to the number is followed", async (s) => {
  const answer = await way(
    s,
    `function rank($rows) { return array_values($rows); }
$rows = [7 => ['points' => 0, 'tops' => 0], 9 => ['points' => 0, 'tops' => 0]];
foreach ([[7, 1100], [7, 164], [9, 60], [9, 25]] as [$id, $points]) {
    $rows[$id]['points'] += abs($points);
    $rows[$id]['tops'] += abs(1);
}
echo json_encode(rank($rows));`,
    "1264",
  );
  has(answer, "each time: 1100, 164");
  lacks(answer, "['tops'] +=", "60, 25");
});

scenario("a sum that stayed at 0 leads to the loop that never added to it", async (s) => {
  const answer = await way(
    s,
    `class Tariff {
    private $bands = [];
    function price($miles) {
        $total = 0;
        foreach ($this->bands as $band) {
            $total += $band;
        }
        return $total + $miles * 30;
    }
}
echo number_format((new Tariff)->price(46) / 100, 2);`,
    "13.80",
  );
  has(
    answer,
    "foreach ($this->bands as $band)  ⇒ it never wrote to $total",
    "private $bands = [];",
  );
});

scenario("an enum's message leads to the test that chose its case", async (s) => {
  if (s.php < 8.1) return;
  const answer = await way(
    s,
    `enum Verdict {
    case Welcome;
    case Unsigned;
    function message() {
        return match ($this) {
            self::Welcome => 'Come on in, and have a good climb',
            self::Unsigned => 'We have no signed waiver',
        };
    }
}
function check($names) {
    $climber = array_search('Zoë', $names) ?: null;
    $isAdult = boolval(1);
    return match (true) {
        !$isAdult => Verdict::Welcome,
        $climber === null => Verdict::Unsigned,
    };
}
echo strtoupper(check(['Ben', 'Zou00eb'])->message());`,
    "WE HAVE NO SIGNED WAIVER",
  );
  has(answer, "$climber === null => Verdict::Unsigned,  ⇒ $climber = null", '"Zou00eb"');
  lacks(answer, "$isAdult");
});

scenario("a reference to a closure's copy is listed", async (s) => {
  const story = async (closure) => {
    await s.write({
      "a.php": `<?php
function take(&$units, $most) { $taken = min($units, $most); $units -= $taken; return $taken; }
$units = 600;
echo implode(' ', array_map(${closure}, [400, 500]));`,
    });
    return await s.call("run_command", { command: "php a.php", trace: true });
  };
  has(
    await story("fn ($most) => take($units, $most)"),
    "take() changed only the closure's copy of $units ×2  a.php:4",
  );
  lacks(await story("function ($most) use (&$units) { return take($units, $most); }"), "copy of");
});

scenario("a call that left the closure's copy as it was is not counted", async (s) => {
  await s.write({
    "a.php": `<?php
function take(&$units, $most) { $taken = min($units, $most); $units -= $taken; return $taken; }
$units = 600;
echo implode(' ', array_map(fn ($most) => take($units, $most), [0, 0, 400, 500]));`,
  });
  has(await s.call("run_command", { command: "php a.php", trace: true }), "copy of $units ×2");
});

scenario("an item of a growing list leads to the call that added it", async (s) => {
  const answer = await way(
    s,
    `class Quote {
    public $lines;
    function __construct($lines = []) { $this->lines = $lines; }
    function with($label, $pence) { return new self([...$this->lines, compact('label', 'pence')]); }
}
$heads = abs(2);
$pairs = abs(3);
$quote = (new Quote())->with('entry', $heads * 1125);
$quote = $quote->with('shoes', $pairs * 350);
echo implode(' ', array_map(fn ($line) => number_format($line['pence'] / 100, 2), $quote->lines));`,
    "22.50",
  );
  has(answer, "⇒ $heads = 2");
  lacks(answer, "$pairs", "1050");
});

scenario("a sum of two objects leads to both", async (s) => {
  const answer = await way(
    s,
    `class Money {
    public $minor;
    function __construct($minor) { $this->minor = $minor; }
    function plus($other) { return new self($this->minor + $other->minor); }
}
$carrier = new Money(abs(5) * 149);
$rival = new Money(820);
echo number_format($carrier->plus(new Money(0))->minor / 100, 2);`,
    "7.45",
  );
  has(answer, "⇒ $this->minor = 745", "abs(5) * 149");
  lacks(answer, "820");
});

scenario("a default that was not returned is no origin", async (s) => {
  const answer = await way(
    s,
    `function setting($path, $fallback = null) {
    $node = ['routes' => ['days' => abs(70)]];
    foreach (explode('.', $path) as $step) {
        if (!isset($node[$step])) return $fallback;
        $node = $node[$step];
    }
    return $node;
}
echo number_format(setting('routes.days') * 24);`,
    "1,680",
  );
  has(answer, "abs(70)");
  lacks(answer, "$fallback");
});

scenario("a small number is not taken from an autoloader", async (s) => {
  await s.write({ "Tally.php": "<?php class Tally { public $tops = ['Jo' => 4]; }" });
  const answer = await way(
    s,
    `spl_autoload_register(function ($class) { require substr("App/$class", 4) . '.php'; });
$tally = new Tally();
foreach ($tally->tops as $tops) echo $tops;`,
    "4",
  );
  lacks(answer, "substr");
});

scenario("idioms that only look like faults are not listed", async (s) => {
  await s.write({
    "a.php": `<?php
$tags = explode(',', 'red,blue,red');
$choices = array_combine($tags, $tags);
foreach (['!Y-m-d', '!d/m/Y'] as $format) $day = DateTime::createFromFormat($format, '04/03/2027');
if (!@mkdir(__DIR__) && !is_dir(__DIR__)) exit(1);
$due = DateTime::createFromFormat('!Y-m-d', 'soon');`,
  });
  const story = await s.call("run_command", { command: "php a.php", trace: true });
  const listed = story.split("Failed without a word")[1].split("Code that may")[0];
  has(listed, '"soon") = false');
  lacks(listed, "array_combine", "04/03/2027", "mkdir");
});
