import { has, lacks } from "../support/client.ts";
import { eventually } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({}, ["local"]);

/** A library that has the shapes of the frameworks' dispatchers and start-up. */
const LIBRARY = `<?php
namespace Illuminate\\Events {
class Dispatcher {
    public $listeners = [];
    function listen($event, $listener) { $this->listeners[] = $listener; }
    function dispatch($event) {
        foreach ($this->listeners as $listener) if ($listener() === false) break;
    }
}
}
namespace {
class Application { function bootstrapWith($provider) { $provider->boot(); } }
function add_filter($name, $callback) { $GLOBALS['filters'][$name] = $callback; }
function apply_filters($name, ...$args) {
    return call_user_func_array($GLOBALS['filters'][$name], $args);
}
function is_main_query() { return false; }
function user_wants_mail() { return false; }
function save_row($row) { return false; }
}
`;

async function writeScript(write, name, code) {
  await write({
    "vendor/library.php": LIBRARY,
    [name]: `<?php\nrequire_once __DIR__ . '/vendor/library.php';\n${code}`,
  });
}

scenario("only what is known is called a throw or a failure", async ({ write, call }) => {
  await write({ "aside.php": "<?php\n$day = strtotime('31/03/2030');\n" });
  await writeScript(
    write,
    "ends.php",
    `require __DIR__ . '/aside.php';
class Lock { function __destruct() {} }
function refuse() { throw new Exception('no'); }
function leave() { exit; }
function guard() { $lock = new Lock(); return leave(); }
try { $a = refuse(); } catch (Exception $e) {}
$isMain = is_main_query();
if (user_wants_mail()) echo 'mail';
if (!save_row(1)) echo 'unsaved';
$data = json_decode('{');
echo strtoupper('total due');
$b = array_map('guard', [1]);
`,
  );
  const story = await call("run_command", { command: "php ends.php", trace: true });
  has(story, "refuse() threw", "leave() did not return", "save_row(1) = false", "strtotime(");
  lacks(story, "is_main_query", "user_wants_mail");
  const tracked = await call("rerun", { track: "TOTAL DUE" });
  has(tracked, "save_row(1) = false", 'json_decode("{") = null');
  lacks(tracked, "strtotime");
});

scenario("stopped events, folded firings and effects", async ({ write, call }) => {
  await writeScript(
    write,
    "hooks.php",
    `function send() { return false; } function text_customer() { return send(); }
function give_points() {}
$events = new Illuminate\\Events\\Dispatcher();
$events->listen('delivered', 'text_customer');
$events->listen('delivered', 'give_points');
$events->dispatch('delivered');
function keep($value, $form, $field) { return $value; }
add_filter('field', 'keep');
foreach (['city' => 'Ghent', 'zip' => '9000', 'house' => '14a'] as $field => $value) {
    echo apply_filters('field', $value, 'profile', $field), ' ';
}
class Sale { function apply($quote) { $quote->unit = 800; } }
class Tier { function apply($quote) {} }
function quote($quote) {
    foreach ([new Sale(), new Tier()] as $rule) $rule->apply($quote);
}
quote(new stdClass());
`,
  );
  const stopped =
    /Event delivered was stopped: #\d+ text_customer returned false from send\(\) {2}hooks.php:\d+; skipped: give_points/;
  has(await call("run_command", { command: "php hooks.php", track: "14a" }), stopped);
  has(
    await call("trace", { hook: "field" }),
    'filter field("14a", "profile", "house")',
    /likewise #\d+ \(…, "9000", …, "zip"\) = "9000"/,
  );
  const calls = await call("trace", { calls: "keep" });
  has(calls, '= "Ghent"  by hook field ← hooks.php:12');
  lacks(calls, "library.php");
  lacks(await call("trace", { calls: "call_user_func_array" }), "  :", "by hook");
  const story = await call("trace");
  has(story, stopped);
  has(
    await call("trace", { call: Number(/#(\d+) quote/.exec(story)[1]) }),
    /Sale::apply\(\) wrote \$quote->unit = 800; #\d+ Tier::apply\(\)/,
  );
});

scenario("a long story begins with the controller's calls", async ({ write, call }) => {
  const names = Array.from({ length: 45 }, (_, index) => `setting${index}`);
  await writeScript(
    write,
    "long.php",
    `${names.map((name) => `function ${name}($key) { return "value of $key"; }`).join("\n")}
class Provider { function boot() { ${names.map((name) => `$a = ${name}('key');`).join(" ")} } }
class Editor { function change($address) {} }
class AddressController { function edit() { (new Editor())->change(new stdClass()); } }
(new Application())->bootstrapWith(new Provider());
(new AddressController())->edit();
`,
  );
  const first = await call("run_command", { command: "php long.php", trace: true });
  has(first, "Editor::change(", "46 lesser rows left out");
  lacks(first, "setting0");
  const [second, third] = [await call("trace"), await call("trace")];
  has(second, "setting0(");
  has(third, "setting44(");
  lacks(second + third, "Editor::change");
  lacks(third, "setting0(");
  has(await call("trace"), "no more rows");
  has(await call("trace", { page: 1 }), "setting0(");
});

scenario("calls that differ are never shown as one call repeated", async ({ write, call }) => {
  await writeScript(
    write,
    "money.php",
    `class Money { public $cents = 5; function times($n) { $this->cents *= $n; return $this; } }
function same($n) { return 1; }
class Provider { function boot() { return 2; } }
(new Application())->bootstrapWith(new Provider());
$money = new Money();
foreach ([1, 3] as $n) $a = $money->times($n);
foreach ([1, 2, 3] as $n) $a = same($n);
foreach ([7, 7] as $n) $a = same($n);
`,
  );
  const story = await call("run_command", { command: "php money.php", trace: true });
  has(
    story,
    "= Money {cents: 5}, then 1 more with other arguments: Money {cents: 15}",
    "same(1) = 1, then 2 more with other arguments",
    "same(7) = 1 ×2",
  );
  lacks(story, "Provider::boot");
});

scenario("a script that still runs has its functions at their declarations", async (stack) => {
  const { write, call } = stack;
  await write({
    "loop.php": `<?php
function tidy($name)
{
    // The first statement is three lines down.
    return strrev($name);
}
$name = tidy('job');
for ($turn = 0; $turn < 600; $turn++) usleep(100000);
`,
  });
  await call("run_command", { command: "php loop.php", background: true, trace: true });
  const story = await eventually(async () => {
    const { text } = await stack.attempt("trace", { page: 1 });
    return text.includes('= "boj"') && text;
  }, "the call is in the trace");
  has(story, 'tidy("job") = "boj"  loop.php:2');
  await call("stop");
});

scenario("an application's own hook is found by its name", async ({ write, call }) => {
  await write({
    "a.php": `<?php
function on($name, $callback) { $GLOBALS['hooks'][$name][] = $callback; }
function tidy($text) { return trim($text); }
function fire($name, $text) {
    $text = tidy($text);
    foreach ($GLOBALS['hooks'][$name] as $callback) $text = $callback($text);
    return $text;
}
function rebrand($text) { return str_replace('Acme', 'Globex', $text); }
function hook_audit_save_link($link) { return true; }
on('SHOW_PAGE', 'rebrand');
echo fire('SHOW_PAGE', 'Ask Acme'), hook_audit_save_link('a');`,
  });
  await call("run_command", { command: "php a.php", trace: true });
  const fired = await call("trace", { hook: "show_page" });
  has(fired, /^#\d+ fire\("SHOW_PAGE".*\n #\d+ rebrand\("Ask Acme"\) = "Ask Globex" {2}a.php:9$/m);
  lacks(fired, "no firing", "tidy");
  has(await call("trace", { hook: "save_link" }), 'hook_audit_save_link("a") = true');
  has(await call("trace", { hook: "other" }), "No dispatcher that xdbg knows fired other, and no");
});

scenario("a long start-up does not hide the check that refused", async ({ write, call }) => {
  const labels = Array.from({ length: 4000 }, (_, at) => `$labels[] = translate('label ${at}');`);
  await write({
    "labels.php": `<?php\n${labels.join("\n")}`,
    "a.php": `<?php
function look_up($key) { return $key; }
function translate($key) { return look_up($key); }
function validate_csrf($given) { return $given === 'stored'; }
require 'labels.php';
$isFresh = @filemtime('missing.cache') > 0;
if (validate_csrf('given')) echo 'saved';`,
  });
  const story = await call("run_command", { command: "php a.php", trace: true });
  has(story, 'validate_csrf("given") = false', "then 3993 more", /^4 function validate_csrf/m);
  lacks(story, "did not fit", "Failed without a word");
});

scenario("the test before an exit or a project's own throw is quoted", async ({ write, call }) => {
  await write({
    "guard.php":
      "<?php\n$level = strlen('ab');\nif ($level < 5) {\n  die('Invalid token');\n}\necho 1;",
    "a.php": "<?php\nrequire 'guard.php';\necho 'saved';",
    "b.php": `<?php
function enter($level) {
    if ($level < 5) throw new DomainException('denied');
}
try { enter(2); } catch (DomainException $denied) { echo 'Sorry'; }`,
  });
  has(await call("run_command", { command: "php a.php", trace: true }), /^3 if \(\$level < 5\)/m);
  has(await call("run_command", { command: "php b.php", trace: true }), /^3 if \(\$level < 5\)/m);
});

scenario("a built-in that threw has no result", async ({ write, call }) => {
  await write({
    "a.php": `<?php
$db = new PDO('sqlite::memory:');
try { $query = $db->prepare('SELECT nothing'); } catch (PDOException $error) {}`,
  });
  lacks(await call("run_command", { command: "php a.php", trace: true }), "= false");
  has(await call("trace", { calls: "PDO::prepare" }), /"SELECT nothing"\) (threw|did not return)/);
});

scenario("an exit after thousands of calls is explained by its file's test", async (s) => {
  await s.write({
    "guard.php": `<?php
function label($key) { return $key; }
$level = strlen('ab');
if ($level < 5) {
    for ($at = 0; $at < 7000; $at++) label($at);
    exit;
}
echo 1;`,
    "a.php": "<?php\nrequire 'guard.php';\necho 'saved';",
  });
  has(await s.call("run_command", { command: "php a.php", trace: true }), /^4 if \(\$level < 5\)/m);
});

scenario(
  "a firing that was stopped is kept apart, and a reference's change is shown",
  async (s) => {
    await s.write({
      "vendor/hooks.php": `<?php
namespace MediaWiki;
class HookContainer {
    function __construct(private $handlers) {}
    function run($name, $args) { return $this->handlers[$name](...$args) !== false; }
}`,
      "a.php": `<?php
require 'vendor/hooks.php';
function guard($action) { return $action !== 'edit'; }
function rewrite(&$text) { $own = 1; $text = strtoupper($text); }
$hooks = new MediaWiki\\HookContainer(['Guard' => 'guard', 'Rewrite' => 'rewrite']);
foreach (['read', 'edit', 'move'] as $action) $hooks->run('Guard', [$action]);
$text = 'page';
$hooks->run('Rewrite', [&$text]);`,
    });
    await s.call("run_command", { command: "php a.php", trace: true });
    has(
      await s.call("trace", { hook: "Guard" }),
      /\["edit"\].*\n.*STOPPED the rest: returned false/,
    );
    const rewritten = await s.call("trace", { hook: "Rewrite" });
    has(rewritten, /\$text = "PAGE"/);
    lacks(rewritten, "$own");
  },
);
