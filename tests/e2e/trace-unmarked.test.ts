import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

async function run(s, source, options) {
  await s.write({ "a.php": `<?php\n${source}` });
  return await s.call("run_command", { command: "php a.php", ...options });
}

scenario(
  "a loop that files two records under one key is listed, unless it looks first",
  async (s) => {
    const source = (test) =>
      `function best($exams) {
$results = [];
foreach ($exams as $exam) {
if (${test}) $results[$exam['grade']] = $exam;
}
return $results;
}
echo count(best([['id' => 3, 'grade' => 5], ['id' => 2, 'grade' => 5]]));`;
    has(
      await run(s, source("$exam['id'] > 0"), { trace: true }),
      `a loop wrote $results[5] twice, so ["id" => 2, "grade" => 5] replaced ["id" => 3, "grade" => 5]  a.php:5`,
    );
    const looking = "$exam['id'] < ($results[$exam['grade']]['id'] ?? 9)";
    lacks(await run(s, source(looking), { trace: true }), "a loop wrote");
    const meant = source("$exam['id'] > 0").replaceAll("$results", "$latest");
    lacks(await run(s, meant, { trace: true }), "a loop wrote");
  },
);

scenario("a key that its table also has in another spelling names that one's line", async (s) => {
  const source = (key) =>
    `function rate($category) {
$usual = ['service' => 2300, 'food' => 0];
$irish = ['${key}' => 1350];
$rates = array_replace($usual, $irish);
return $rates[$category] + 17;
}
echo rate('service');`;
  has(
    await way(s, source("services"), "2317"),
    `beside "service" its table has "services" => 1350, as a.php:4 spells it`,
  );
  lacks(await way(s, source("servant"), "2317"), "its table has");
});

scenario("a misspelt key that meets its default in a merge is named", async (s) => {
  const source = (reader) =>
    `function options() {
$own = ['units' => 1609];
$usual = ['unit' => 1000];
return $own + $usual;
}
$options = options();
echo 17 * $options['unit'], ${reader};`;
  has(
    await way(s, source("''"), "17000"),
    `beside "unit" its table has "units" => 1609, as a.php:3`,
  );
  lacks(await way(s, source("' ', $options['units']"), "17000"), "its table has");
});

scenario("an excerpt gives constants and the properties of its object", async (s) => {
  await s.write({ "states.php": "<?php\nclass Hire {\nconst CURRENT = ['reserved', 'out'];\n}" });
  const source = `require 'states.php';
class Policy {
public $grace;
function __construct($grace) { $this->grace = $grace; }
function isDue($status, $days) {
return in_array($status, Hire::CURRENT) && strlen($status) + $this->grace < $days;
}
}
function due($policy) { return $policy->isDue('out', 66); }
$due = due(new Policy(90));`;
  await run(s, source, { trace: true });
  const call = Number(/^#(\d+)/m.exec(await s.call("trace", { calls: "due" }))[1]);
  has(
    await s.call("trace", { call }),
    /\$this->grace = 90; CURRENT = \['reserved', 'out'\] \(states.php:3\)/,
  );
});

scenario("a missing record leads to the test that turned one away", async (s) => {
  const source = `function isDue($charge) {
$days = abs($charge->days);
return $days > 90;
}
$db = new PDO('sqlite::memory:');
$sql = 'SELECT * FROM (SELECT 100 AS days UNION SELECT 66) WHERE days > 0 AND days < 999';
function due($db, $sql) {
foreach ($db->query($sql)->fetchAll(PDO::FETCH_OBJ) as $charge) {
if (isDue($charge)) echo 'due';
}
}
due($db, $sql);`;
  has(
    await run(s, source, { track: "Hugh Price" }),
    /isDue\(\$charge = stdClass \{days: "?66"?\}\) = false/,
  );
});

scenario("a define is no origin where a const has its name", async (s) => {
  const source = `namespace Shop;
define('VAT', 5);
const VAT = 21;
function gross($net) { return $net * VAT; }
echo 'Sum: ' . gross(101);`;
  lacks(await way(s, source, "2121"), "VAT = 5", "define('VAT'");
});

scenario("the words in a closure that never ran are no origin of a number", async (s) => {
  await s.write({
    "routes.php": `<?php
function route($handler) {}
route(function () {
return 'Sum: ' . strlen('unused');
});`,
  });
  const answer = await way(
    s,
    "require 'routes.php';\n$n = 20 * strlen('seventeen letters');\n$label = 'Sum';\necho $label . ': ' . $n;",
    "340",
  );
  has(answer, "a.php:3");
  lacks(answer, "routes.php");
});

scenario("a merge that lost a key is no lead for a value that never asked for it", async (s) => {
  const source = (type) =>
    `function settings() {
return array_merge(['off' => ['child' => 40, 'carer' => 100]], ['off' => ['child' => 50]]);
}
function setting($all, $group, $name) { return $all[$group][$name] ?? 0; }
$all = settings();
echo 1817 - setting($all, 'off', '${type}');`;
  has(await way(s, source("carer"), "1817"), "and so lost its carer");
  lacks(await way(s, source("child"), "1767"), "lost its");
});

scenario("track with trace gives the story where the text leads to no code", async (s) => {
  const source = `function fee($nights) {
return $nights * 4;
}
$label = 'Tourist levy';
echo fee(3);`;
  const story = /calls were the project's/;
  lacks(await run(s, source, { track: "Tourist levy" }), story);
  has(await run(s, source, { track: "Tourist levy", trace: true }), story, "fee(3) = 12");
});

scenario("track with trace quotes more of the source than track alone", async (s) => {
  const steps = Array.from(
    { length: 14 },
    (_, at) =>
      `function step${at}($amount) {\nif ($amount < 0) return 0;\n$share = intdiv($amount, ${
        at + 7
      });\nreturn step${at + 1}($amount + $share);\n}`,
  );
  const source = `${
    steps.join("\n")
  }\nfunction step14($amount) { return $amount; }\necho step0(100000);`;
  const track = /stdout: (\d+)/.exec(await run(s, source, {}))[1];
  const quoted = async (options) => (await run(s, source, options)).match(/^\d+ /gm)?.length ?? 0;
  assert.ok(await quoted({ track, trace: true }) > await quoted({ track }) + 5);
});

const FARE = `function miles($metres, $unit = 'km') {
return round($metres / ['km' => 1000, 'mi' => 1609][$unit], 1);
}
function kind($text) {
return $text[0] === 'F' ? strlen($text) * 2 : 12;
}
function claim($rows) {
$sum = 0;
foreach ($rows as $row) {
if ($row[1] > 0) {
$sum += kind($row[0]) * miles($row[1]);
}
}
return $sum;
}
$sum = claim([['Four-weekly', 32186], ['Monthly', 32186]]);`;

scenario("an excerpt gives a default that was used, and the function's other calls", async (s) => {
  await run(s, FARE, { trace: true });
  const story = await s.call("trace", { calls: "claim" });
  const answer = await s.call("trace", { call: Number(/^#(\d+)/m.exec(story)[1]) });
  has(answer, "miles($metres = 32186, $unit = 'km' by default) = 32.2");
  has(answer, /kind\(\$text = "Monthly"\) = 12\nalso #\d+ \("Four-weekly"\) = 22\n/);
});

const ROUTES = "routes/web/unmarked.php";
const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    "app/Models/Batch.php": String.raw`<?php
namespace App\Models;
class Batch extends Order {
    protected $table = 'orders';
    function scopeGoodFor($query, $period) {
        return $query->where('qty', '>', self::horizon($period));
    }
    static function horizon($weeks) {
        return 7 * $weeks;
    }
}`,
    [ROUTES]: String.raw`<?php
use App\Models\{Batch, User};
use Illuminate\Validation\ValidationException;
function digitsOf($raw) {
    return preg_replace('/\D+/', '', $raw);
}
function isHandset($digits) {
    return str_starts_with($digits, '447');
}
function routesOf($raw) {
    return isHandset(digitsOf($raw)) ? ['sms'] : [];
}
Route::get('/texted', function () {
    $routes = routesOf('+44 (0)7700 900112');
    return ['sent' => true];
});
function pick($days) {
    $batches = Batch::goodFor($days)->get();
    foreach ($batches as $batch) {
        return $batch;
    }
    throw ValidationException::withMessages(['qty' => 'No stock']);
}
Route::get('/picked', fn () => pick(2800));
Route::get('/taken', function () {
    $twin = User::where('name', 'Nobody')->first();
    abort_if($twin, 409);
    abort_unless(request('name'), 422);
    abort_unless($twin, 403);
});
Route::get('/card', fn () => ['found' => User::where('name', request('name'))->get()->count()]);`,
  },
});

laravel("a story with no sign of a fault quotes the functions that did the work", async (app) => {
  has(
    await app.call("request", { url: app.url("texted"), trace: true }),
    "Code that may bear",
    `return preg_replace('/\\D+/', '', $raw);`,
    "return str_starts_with($digits, '447');",
  );
});

laravel("a 422 after an empty query of its function gives the query and its scope", async (app) => {
  const request = { url: app.url("picked"), headers: { Accept: "application/json" } };
  has(await app.call("request", request), /the query before it found no row: .*\[19600\]/);
  has(await app.call("request", { ...request, trace: true }), "return 7 * $weeks;");
});

laravel("a check that passed by finding no row is no reason for a later 4xx", async (app) => {
  lacks(await app.call("request", { url: app.url("taken") }), "found no row");
  has(await app.call("request", { url: app.url("taken?name=Ann") }), "HTTP 403", "found no row");
});

laravel("a SELECT that was given the text says if it found no row", async (app) => {
  const answer = (name) => app.call("request", { url: app.url(`card?name=${name}`), track: name });
  has(await answer("Nobodyhere"), /database: select .*⇒ no row/);
  await app.sql("UPDATE users SET name = 'Somebodyhere' WHERE id = 1");
  const found = await answer("Somebodyhere");
  has(found, "database: select");
  lacks(found, "no row");
});

const wordpress = realScenarios("wordpress", {
  servers: ["nginx"],
  files: {
    "wp-content/mu-plugins/letters.php": `<?php
class Letters {
    public $templates = [];
    function register() {
        add_action('init', $this->load(...));
        add_action('party_booked', [$this, 'send']);
    }
    function load() { $this->templates = ['party' => 'Thanks']; }
    function send($kind) { echo $this->templates[$kind] ?? ''; }
}
add_action('init', [new Letters, 'register'], 15);
function letters_setup() {}
add_action('wp_loaded', function () {
    add_action('init', 'letters_setup');
    if (did_action('init')) letters_setup();
});`,
    "wp-content/mu-plugins/parties.php": `<?php
class Rates { static function load() {} }
function subsidy($quote) { $quote->sum = intdiv($quote->sum * 8, 10); }
function ceiling($quote) { $quote->sum = min($quote->sum, 8500) - 17; }
add_action('adjust_quote', 'subsidy');
add_action('adjust_quote', 'ceiling');
add_action('rest_api_init', function () {
    $open = ['permission_callback' => '__return_true'];
    register_rest_route('house', 'party', $open + ['callback' => function () {
        Rates::load();
        do_action('party_booked', 'party');
        return 'booked';
    }]);
    register_rest_route('house', 'quote', $open + ['callback' => function () {
        $quote = (object) ['sum' => 12000];
        do_action('adjust_quote', $quote);
        return ['total' => $quote->sum];
    }]);
});`,
    "wp-content/mu-plugins/packs.php": `<?php
class Pack {
    function __construct(public $sections = []) {
        $this->sections = apply_filters('pack_sections', ['times']); // sections
    }
    function build() { return implode(', ', $this->sections); }
}
add_action('init', function () { $GLOBALS['pack'] = new Pack; }, 5);
add_action('init', fn () => add_filter('pack_sections', 'with_map'));
function with_map($sections) { return [...$sections, 'map']; }
add_action('rest_api_init', function () {
    $open = ['permission_callback' => '__return_true'];
    register_rest_route('house', 'pack', $open + ['callback' => function () {
        return (isset($_GET['anew']) ? new Pack : $GLOBALS['pack'])->build();
    }]);
});`,
    "wp-content/mu-plugins/gifts.php": `<?php
foreach (['credit.created' => 'present'] as $topic => $letter) {
    add_action("house/$topic", fn ($to) => print $letter);
}
add_action('wp_ajax_nopriv_gift', function () {
    do_action('house/credit.issued', $_GET['to']);
});
add_action('wp_ajax_nopriv_both', function () {
    do_action('house/credit.' . 'created', $_GET['to']);
    do_action('house/credit.issued', $_GET['to']);
});
add_action('pre_get_posts', fn ($query) => $query->get('is_season') && $query->set('posts_per_page', 2));
add_action('wp_ajax_nopriv_season', function () {
    echo count(get_posts(['is_season' => true, 'numberposts' => -1, 'post_type' => 'any']));
});`,
  },
});

const ajax = (app, query, options) =>
  app.call("request", { url: app.url(`wp-admin/admin-ajax.php?action=${query}`), ...options });

wordpress("a hook with no callback names the one of its family that never fired", async (app) => {
  has(
    await ajax(app, "gift&to=friendly", { track: "friendly" }),
    "fired house/credit.issued, which has no callback; {closure} waits for house/credit.created",
    "foreach (['credit.created' => 'present']",
  );
  lacks(await ajax(app, "both&to=friendly", { track: "friendly" }), "waits for");
  lacks(await ajax(app, "gift&to=friendly", { trace: true }), "waits for");
});

wordpress("a query that filled its limit is the one that missed a text", async (app) => {
  const answer = await ajax(app, "season", { track: "Treasure Island" });
  has(
    answer,
    /most likely missed it \(a guess\):\nSELECT .*LIMIT 0, 2 \(2 rows\) ← .*$(?!\nSELECT)/m,
  );
});

const rest = (app, route, options) =>
  app.call("request", { url: app.url(`?rest_route=/house/${route}`), ...options });

wordpress("a callback that was added too late is listed where its file's code ran", async (app) => {
  has(
    await rest(app, "party", { trace: true }),
    "added $this->load(...) to init, which had reached priority 10 already, so it never ran",
    "[party_booked] #",
  );
  lacks(await rest(app, "party", { trace: true }), "added letters_setup");
  lacks(await rest(app, "quote", { trace: true }), "never ran");
  lacks(await rest(app, "quote", { track: "8483" }), "never ran");
});

wordpress(
  "a filter added after a constructor applied it is listed where the object is used",
  async (app) => {
    has(
      await rest(app, "pack", { trace: true }),
      "added with_map to pack_sections, which had fired already, so it never ran",
      "apply_filters('pack_sections', ['times']); // sections",
    );
    lacks(await rest(app, "pack&anew", { trace: true }), "added with_map");
    lacks(await rest(app, "party", { trace: true }), "added with_map");
  },
);

wordpress("the callbacks that changed one object come in order, with their lines", async (app) => {
  has(
    await rest(app, "quote", { track: "8483" }),
    "ran in turn subsidy, ceiling. Named at:\n :5  add_action('adjust_quote', 'subsidy');\n :6  add_action(",
  );
});
