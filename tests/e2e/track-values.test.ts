import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { way } from "../support/tracking.ts";

const scenario = scenarios({}, ["local"]);

scenario("a quotient tells which object's number was divided", async (s) => {
  const answer = await way(
    s,
    `class Money { public $pence;
    function __construct($pence) { $this->pence = $pence; }
    function text() { return number_format($this->pence / 100, 2); } }
$rent = new Money(7000 * $argc * 5);
$deposit = new Money(21000 * $argc);
echo $rent->text();`,
    "350.00",
  );
  has(answer, "← :5  $rent = new Money");
  lacks(answer, "$deposit");
});

scenario("a match is told by the arm that gave the value", async (s) => {
  const answer = await way(
    s,
    `function typed($value) {
    return match (true) {
        in_array($value, ['true', 'on'], true) => true,
        in_array($value, ['false', 'off'], true) => false,
        is_numeric($value) => $value + 0,
        default => $value,
    };
}
echo typed('58120E37');`,
    "5.812E+41",
  );
  has(answer, "a.php:6  is_numeric($value) => $value + 0,");
  lacks(answer, "in_array");
});

scenario("a constant's way goes on into the call that its test made", async (s) => {
  const answer = await way(
    s,
    `function field($own, $parent) { return $own ?: $parent; }
function audience() {
    if (field('0', strval(time() > 0))) {
        return 'Adults only';
    }
}
echo audience();`,
    "Adults only",
  );
  has(answer, "← :2  return $own ?: $parent;");
});

scenario("a field of a JSON body is not said to have changed", async ({ write, call, url }) => {
  await write({
    "vendor/input.php":
      "<?php function field($body, $name) { return json_decode($body, true)[$name]; }",
    "note.php": `<?php
require __DIR__ . '/vendor/input.php';
echo field(file_get_contents('php://input'), 'note');`,
  });
  const body = '{"note":"No nuts please"}';
  const answer = await call("request", {
    url: url("note.php"),
    method: "POST",
    body,
    track: "No nuts please",
  });
  has(answer, "from the request's body");
  lacks(answer, "Changed around it");
});

scenario(
  "a callback's argument leads into the array that was mapped, and a table's key",
  async (s) => {
    const answer = await way(
      s,
      `function money($pence) { return number_format($pence / 100, 2); }
function band($miles) { return $miles > 20 ? 'regional' : 'local'; }
$fees = ['local' => 2000, 'regional' => 6500];
$band = band(30 * $argc);
$charges = ['Party' => 44000, 'Travel' => $fees[$band]];
echo implode(' ', array_map('money', $charges));`,
      "65.00",
    );
    has(answer, "'Travel' => $fees[$band]", "return $miles > 20");
  },
);

scenario("a small number in JSON is found by its key", async (s) => {
  const answer = await way(
    s,
    `function hook($priority) {}
function ready($jars) { return $jars - 3; }
hook(5);
$item = ['quantity' => 8, 'ready_now' => ready(8)];
echo json_encode($item);`,
    "5",
  );
  has(answer, "return $jars - 3;");
  lacks(answer, "hook(5)");
});

scenario("a change that breaks UTF-8 says so", async (s) => {
  const answer = await way(
    s,
    `function tidy($line) { return ltrim($line, '· '); }
function markup($line) { return htmlspecialchars($line, ENT_QUOTES); }
echo markup(tidy('· £10 a place after that'));`,
    "a place after that",
  );
  has(answer, /ltrim.*\(no longer valid UTF-8\)/, /htmlspecialchars.*\(it was not valid UTF-8\)/);
});

scenario("a call shows the setting that its only object was made with", async (s) => {
  const source = (more) =>
    `<?php
class Late {
    function __construct(private int $grace = 1) {}
    function count($days) {
        if ($days < 0) {
            return 0;
        }
        return max(0, $days - $this->grace);
    }
}
$late = new Late(45);
${more}
echo 'days: ', $late->count(7);`;
  const view = async (more) => {
    await s.write({ "a.php": source(more) });
    const story = await s.call("run_command", { command: "php a.php", trace: true });
    return await s.call("trace", { call: Number(/#(\d+) Late::count/.exec(story)[1]) });
  };
  has(await view(""), "max() = 0; $this->grace = 45");
  lacks(await view("$other = new Late(2);"), "$this->grace =");
  lacks(
    await view(
      "$late = (new ReflectionClass('Late'))->newInstanceWithoutConstructor(); (fn () => $this->grace = 3)->call($late);",
    ),
    "$this->grace = 45",
  );
});

scenario(
  "of two arms with one text, only the one that is known to have run is named",
  async (s) => {
    const source = (subject, [first, second, third], given) =>
      `enum State { case A; case B; case C; }
function label($state) {
    return match (${subject}) {
        ${first} => 'Closed',
        ${second} => 'Open',
        ${third} => 'Closed',
    };
}
$label = label(${given});
echo $label;`;
    for (
      const known of [
        source("$state", ["'a'", "'b'", "'c'"], "'c'"),
        source("true", ["$state > 9", "$state > 5", "default"], "1"),
      ]
    ) {
      has(await way(s, known, "Closed"), "a.php:7 ");
    }
    const cases = ["State::A", "State::B", "State::C"];
    lacks(await way(s, source("$state", cases, "State::C"), "Closed"), "a.php:5 ");
  },
);

scenario("a return is found behind its finally", async (s) => {
  const answer = await way(
    s,
    `function answer($given) {
    if ($given === 'a') {
        return 'Nope';
    }
    try {
        if ($given === 'b') {
            return 'Nope';
        }
    } finally {
        trim($given);
    }
}
$answer = answer('b');
echo $answer;`,
    "Nope",
  );
  has(answer, "a.php:8 ");
  lacks(answer, "a.php:4 ");
});

scenario("a number's namesake under the same key is not taken for what was encoded", async (s) => {
  const answer = await way(
    s,
    `function settings() { return ['total' => 3]; }
function page($items) { return ['total' => count($items)]; }
$settings = settings();
$page = page(['a', 'b', 'c']);
echo json_encode($page);`,
    "3",
  );
  has(answer, "count($items)");
  lacks(answer, "['total' => 3]");
});

scenario("a setting that was changed with no assignment is not shown as it was made", async (s) => {
  const source = (change) =>
    `function raise(&$rate) { $rate = 44; }
class Bill {
    private $rate;
    function __construct() { $this->rate = 3; }
    function change() { ${change}; }
    function total($hours) {
        $total = $hours * $this->rate;
        return $total;
    }
}
$bill = new Bill;
$bill->change();
echo $bill->total(100);`;
  has(await way(s, source(""), "300"), "100, $this->rate = 3");
  for (
    const change of [
      "raise($this->rate)",
      "(new ReflectionProperty($this, 'rate'))->setValue($this, 44)",
      "str_replace('a', 'b', str_repeat('a', 44), $this->rate)",
    ]
  ) lacks(await way(s, source(change), "4400"), "100, $this->rate = 3");
});
