import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

const LIBRARY = `<?php
class Config {
    static $values = ['shipping.free_from' => 50, 'locale' => 'en'];
    static function set($name, $value) { self::$values[$name] = $value; }
    static function get($name, $default = null) { return self::$values[$name] ?? $default; }
}
class Translator {
    static $locale = 'en';
    static function setLocale($locale) { self::$locale = $locale; }
    static function line($key) { return self::find(self::$locale, $key); }
    static function find($locale, $key) { return ['en' => 'Your basket', 'fr' => 'Votre panier'][$locale]; }
}
`;

/** Each script is a page with one fault, far from where it shows. */
async function run({ write, call }, source, launch) {
  await write({
    "vendor/library.php": LIBRARY,
    "page.php": `<?php\nrequire __DIR__ . '/vendor/library.php';\n${source}`,
  });
  return await call("run_command", { command: "php page.php", ...launch });
}

scenario("a date that another function changed in place", async (stack) => {
  const text = await run(
    stack,
    `class Course {
    public $closes;
    function __construct() { $this->closes = new DateTime('2030-03-14'); }
}
function is_last_call($deadline) {
    return $deadline->modify('-7 days') < new DateTime('2020-01-01');
}
function day($date) {
    return $date->format('j F Y');
}
$course = new Course();
$urgent = is_last_call($course->closes);
echo day($course->closes);
`,
    { track: "7 March 2030" },
  );
  has(text, " :8  return $deadline->modify(", " :14  $urgent = is_last_call($course->closes);");
});

scenario("a static variable that keeps the first caller's value", async (stack) => {
  const text = await run(
    stack,
    `function rate($country) {
    static $rate;
    if ($rate === null) {
        $rate = ['DE' => 19, 'DK' => 25][$country];
    }
    return $rate;
}
function gross($net, $country) {
    return $net * (100 + rate($country)) / 100;
}
$limit = gross(5000, 'DE');
echo gross(3300, 'DK');
`,
    { track: "3927" },
  );
  has(
    text,
    "4 static $rate;\n5 if ($rate === null)",
    'rate($country = "DE") = 19',
    'gave the same: rate($country = "DK")',
  );
});

scenario("a setting that was left behind in vendor code", async (stack) => {
  const text = await run(
    stack,
    `function in_language($locale, $work) {
    try {
        Translator::setLocale($locale);
        return $work();
    } finally {
        Translator::setLocale($locale);
    }
}
function title() {
    return Translator::line('basket');
}
in_language('fr', fn () => 1);
echo title();
`,
    { track: "Votre panier" },
  );
  has(text, 'in_language($locale = "fr")', "8 (finally) Translator::setLocale($locale);");
});

scenario("the conditions that chose a text, down to a wrong key", async (stack) => {
  const text = await run(
    stack,
    `function is_free($total) {
    return $total >= Config::get('shipping.free_over', 100);
}
function notice($total) {
    $total = round($total);
    if (is_free($total)) {
        $text = 'Free delivery';
    } else {
        $text = 'Delivery costs extra';
    }
    return $text;
}
function unrelated($name) {
    return strtoupper(trim($name));
}
echo unrelated(' shop '), notice(70);
`,
    { track: "Delivery costs extra" },
  );
  has(text, /is_free\(\$total = 70\) = false\n4 return .*'shipping.free_over', 100\); +⇒ get: 100/);
  lacks(text, "strtoupper");
});

scenario("a row that a condition skipped", async (stack) => {
  const text = await run(
    stack,
    `function is_current($event, $today) {
    return $event['day'] > $today;
}
function listing($events) {
    $names = [];
    foreach ($events as $event) {
        if (!is_current($event, '2030-05-02')) {
            continue;
        }
        $names[] = $event['name'];
    }
    return implode(', ', $names);
}
echo listing(json_decode('[{"name":"Tasting","day":"2030-05-02"},{"name":"Tour","day":"2030-05-03"},{"name":"Fair","day":"2030-05-04"}]', true));
`,
    { track: "Tasting" },
  );
  has(text, /is_current\(.*"Tasting".* = false\n4 return \$event\['day'\] > \$today;/);
});

scenario("a failure that a caller takes for an answer, and a call that it skips", async (stack) => {
  const text = await run(
    stack,
    `function remember($name) {
    return @mkdir(__DIR__ . "/no/such/$name");
}
function subscribe($name) {
    if (remember($name) !== false) {
        welcome($name);
    }
    return $name;
}
function welcome($name) {}
echo subscribe('ann');
`,
    { trace: true },
  );
  has(text, "7 if (remember($name) !== false)  ⇒ remember: false\n8  welcome($name);  ⇒ not run");
});

scenario("why a request was redirected", async ({ write, call, url }) => {
  await write({
    "gate.php": `<?php
function is_listed($code, $codes) {
    return in_array($code, $codes);
}
function is_blocked($code) {
    if ($code === '') {
        return false;
    }
    return is_listed($code, ['0e12', '77']);
}
function send_to($path) {
    header("Location: $path");
    exit;
}
function gate($code) {
    if (is_blocked($code)) {
        send_to('/sorry');
    }
}
gate($_GET['code']);
`,
  });
  const text = await call("request", { url: url("gate.php?code=0e47"), trace: true });
  const fault = 'is_listed($code = "0e47", $codes = ["0e12", "77"]) = true\n3 return in_array(';
  has(text, fault, "16 if (is_blocked($code))");
  has(await call("trace", { call: Number(/#(\d+) is_blocked/.exec(text)[1]) }), fault);
});

scenario("what follows an early return is marked as not run", async (stack) => {
  const text = await run(
    stack,
    `function vetoed() { return true; }
function save($text, $type) {
    global $log;
    $data = ['text' => trim($text), 'type' => $type];
    if (vetoed()) return;
    $count = 1;
    if ($data['type'] == 'D') echo $data['text'];
    echo strrev($data['text']);
}
save('555-0199', 'E');`,
    { track: "555-0199" },
  );
  has(text, /^7 if \(vetoed\(\)\) return; .*returned here$/m);
  lacks(text, /^(8|9|10) (?!.*not run$)/m, "global $log");
});

scenario("a statement that a throw cut short, or that ??= skipped, did run", async (stack) => {
  const text = await run(
    stack,
    `function rate($net, $parts) {
    $unit = 'EUR';
    $unit ??= strtoupper('usd');
    $share = 0;
    try {
        $share = $net / $parts;
    } catch (Error $error) {}
    return $share . ' ' . $unit;
}
echo rate(250, 0);`,
    { track: "0 EUR" },
  );
  has(text, /^8 +\$share = /m);
  lacks(text, "not run");
});

scenario("a statement that may leave no row does not make the rest seem not run", async (stack) => {
  const text = await run(
    stack,
    `require_once __DIR__ . '/vendor/library.php';
$tidy = trim(...);
function deny() { echo 'denied'; }
if ($argc) {
    deny();
    require_once __DIR__ . '/vendor/library.php';
    exit(1);
}
echo 1;`,
    { trace: true },
  );
  has(text, /^6 if \(\$argc\)$/m, /^9 +exit\(1\);$/m);
});

scenario("the cases of a switch that did not run are marked", async (stack) => {
  const text = await run(
    stack,
    `function is_id($value) { return ctype_digit($value); }
function check($type, $value) {
    switch ($type) {
        case 'id':
            return is_id($value);
        case 'text':
            return true;
    }
}
$isFine = check('text', strrev('1ads-elpmas'));`,
    { track: "sample-sda1" },
  );
  has(text, /^7 .*is_id\(\$value\); {2}⇒ not run$/m, /^9 .*return true;/m);
});

scenario("a branch that only prints is marked where its test is known", async (stack) => {
  const text = await run(
    stack,
    `function field($type, $value) {
    if ($type == 'password') {
        print "<input type=hidden value=$value>";
    }
    print trim($value);
}
$zoom = strrev('moozmooz');
field('text', $zoom);`,
    { track: "zoomzoom" },
  );
  has(text, /^5 +print .*⇒ not run$/m);
});
