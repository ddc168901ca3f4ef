import { has, lacks } from "../support/client.ts";
import { runSource, scenarios } from "../support/stack.ts";
import { way } from "../support/tracking.ts";

const scenario = scenarios({}, ["local"]);

const LIBRARY = String.raw`<?php
namespace Livewire {
    class Component {
        private $__id = 'x1', $__name = 'cart', $kept = [];
        protected $listeners = [];
        function __get($name) { return $this->kept[$name] ??= $this->$name(); }
        function dispatch($event) { return strlen($event) . trim($event); }
        function redirect($url) { $this->kept['redirect'] = $url; }
    }
    function act($component, $method, ...$arguments) { return [$component->$method(...$arguments)]; }
}
namespace {
    function cache_get($key) { return $GLOBALS['cache'][$key] ?? false; }
    function cache_set($key, $value) { $GLOBALS['cache'][$key] = $value; }
    class Column {
        function __construct(private $format) {}
        function show($time) { return gmdate($this->format, $time); }
    }
    function table($column) { register_shutdown_function(fn () => print($column->show(1800002820))); }
}`;

async function wayWithLibrary(s, source, track) {
  await s.write({ "vendor/library.php": LIBRARY });
  return await way(s, `require 'vendor/library.php';\n${source}`, track);
}

scenario("a number is found behind the escape of a currency's sign", async (s) => {
  const source = `$pence = 13600;\n$text = '£' . number_format($pence / 100, 2);\n`;
  for (const encode of ["json_encode", "rawurlencode"]) {
    has(await way(s, `${source}echo ${encode}($text);`, "136"), "is in stdout once", "= 13600");
  }
});

scenario("each of a line's calls of one function has its own arguments", async (s) => {
  const source = "[$id, $n] = [7, 40];\n?><?= trim($id) ?> <?= trim($n * 101) ?>";
  const answer = await way(s, source, "4040");
  has(answer, "⇒ $n = 40");
  lacks(answer, /id = 4040/);
});

scenario("a cache's value leads to the line that stored it under that key", async (s) => {
  const source = `function seats($room) { cache_set($room, $room + 10); }
function taken($class) { return cache_get($class); }
seats(4);
echo 'Taken: ', taken(4) * 1001;`;
  has(await wayWithLibrary(s, source, "14014"), "cache_set($room, $room + 10);");
});

scenario("a text that a library formats leads to the project's format", async (s) => {
  const answer = await wayWithLibrary(s, "table(new Column('d/i/Y'));", "15/47/2027");
  has(answer, /\(a guess\) \S*:3 +table\(new Column\('d\/i\/Y'\)\);/);
});

scenario("a date is followed through the functions that moved it", async (s) => {
  const source = `function later($day) {
    $day = $day->modify('+3 days');
    return $day;
}
echo later(new DateTimeImmutable('2027-03-28'))->format('j F Y');`;
  has(
    await way(s, source, "31 March 2027"),
    /← :3 .*modify\('\+3 days'\); +⇒ \$day was DateTimeImmutable\(2027-03-28/,
  );
});

scenario(
  "of several dates that were changed in place, the one that came out is shown",
  async (s) => {
    const source = `class Term {
    function __construct(public $end, public $check) {}
    function notice() { $this->end->modify('-2 months'); }
    function remind() { $this->check->modify('-1 week'); }
}
$term = new Term(new DateTime('2027-08-30'), new DateTime('2027-01-20'));
$term->notice();
$term->remind();
echo $term->end->format('j F Y');`;
    const answer = await runSource(s, `<?php\n${source}`, { track: "30 June 2027" });
    has(answer, "modify('-2 months')");
    lacks(answer, "modify('-1 week')");
  },
);

scenario("a number that was parsed by the locale leads to the line that chose it", async (s) => {
  const source = `<?php
function prefer($language) { Locale::setDefault($language); }
function read($text) { return (new NumberFormatter(Locale::getDefault(), NumberFormatter::DECIMAL))->parse($text); }
prefer('de');
echo read('0.335');`;
  has(await runSource(s, source, { track: "335" }), "Locale::setDefault($language);");
});

const CART = String.raw`class Cart extends Livewire\Component {
    public $lines = [];
    public $label = 'Inbox';
    function total() { return array_sum($this->lines) + 1250; }
    function rename($label) { $this->label = $label; }
    function leave($isGuest) {
        if ($isGuest) return $this->redirect('/login');
        $this->dispatch('left');
    }
}
$cart = new Cart;
`;

scenario("a computed property that was kept leads to the call that computed it", async (s) => {
  const source = `${CART}$cart->total;\n$cart->lines[] = 5;\necho 'Total ', $cart->total * 3;`;
  has(await wayWithLibrary(s, source, "3750"), "return array_sum($this->lines) + 1250;");
});

scenario("an action that stores its argument and gives nothing has lost nothing", async (s) => {
  const source = String.raw`${CART}Livewire\act($cart, 'rename', 'Work' . 'ing');`;
  lacks(await wayWithLibrary(s, `${source}\necho $cart->label;`, "Working"), "lost or replaced");
});

scenario("a component's redirect and its event are told", async (s) => {
  await s.write({ "vendor/library.php": LIBRARY });
  const run = (isGuest) =>
    runSource(
      s,
      String
        .raw`<?php require 'vendor/library.php'; ${CART}Livewire\act($cart, 'leave', ${isGuest});`,
      { trace: true },
    );
  has(await run(true), "if ($isGuest) return $this->redirect('/login');");
  await run(false);
  has(await s.call("trace", { hook: "left" }), "event left", "no callbacks");
});

scenario("a component shows its own properties", async (s) => {
  await s.write({ "vendor/library.php": LIBRARY });
  const source = `<?php require 'vendor/library.php'; ${CART}echo 1;`;
  const stop = await runSource(s, source, { breakpoints: ["a.php:12"] });
  has(stop, 'label: "Inbox"');
  lacks(stop, "__id", "listeners");
});

scenario("a day that took the clock's time is listed where it is handed on", async (s) => {
  const run = (format, use = "") =>
    runSource(
      s,
      `<?php
function day($text) { return DateTimeImmutable::createFromFormat('${format}', $text)${use}; }
$day = day('2026-12-01');`,
      { trace: true },
    );
  has(await run("Y-m-d"), "has the clock's time");
  lacks(await run("!Y-m-d"), "clock");
  lacks(await run("Y-m-d", "->setTime(0, 0)"), "clock");
  lacks(await run("Y-m-d", "->format('j F')"), "clock");
});

scenario("a loop that moves a second name of its caller's date is listed", async (s) => {
  const run = (loop) =>
    runSource(
      s,
      `<?php
function days($from, $to) {
  $count = 0;
  ${loop}
  return $count;
}
$start = new DateTime('2026-03-01');
$count = days($start, new DateTime('2026-03-05'));
echo $start->format('j F');`,
      { trace: true },
    );
  const finding = "changed $from in place, to DateTime(2026-03-05";
  has(await run("$day = $from;\nwhile ($day < $to) {\n$day = $day->modify('+1 day');\n}"), finding);
  has(
    await run("for ($day = $from; $day < $to; $day->modify('+1 day')) $count++;"),
    "changed $from in place",
  );
  lacks(
    await run("for ($n = $to, $day = clone $from; $day < $to; $day->modify('+1 day')) $count++;"),
    "Failed",
  );
});

scenario("thresholds that a merge renumbered are listed, also from 1 on", async (s) => {
  const source = "<?php $scale = array_merge([1 => 40, 100 => 32, 500 => 22], []);";
  has(await runSource(s, source, { trace: true }), "renumbered the keys 100, 500");
});

scenario("a text that a test of a record chose leads to what set the record", async (s) => {
  const source = `function is_free($hour) { return $hour > 12; }
$slots = [];
foreach ([14, 15] as $hour) $slots[] = ['free' => is_free($hour)];
foreach ($slots as $slot) echo $slot['free'] ? 'Available' : 'Booked';`;
  const answer = await way(s, source, "Available");
  has(answer, "return $hour > 12;");
  lacks(answer, "$slots = [];", "each time");
  lacks(await s.call("trace", { calls: "is_free" }), "built-in");
});
