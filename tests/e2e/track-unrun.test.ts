import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { way } from "../support/tracking.ts";

const scenario = scenarios();

scenario("a test that was never reached is not why a text is missing", async (s) => {
  const chain = `function kind($n) { return $n; }
$n = 2;
if (kind($n) == 2) {
    echo 'Pair price';
} elseif (kind($n + 1) > 0) {
    echo 'Bulk price';
}`;
  const first = await way(s, chain, "Bulk price");
  has(first, "⇒ in the else", "← :4  if (kind($n) == 2)");
  lacks(first, "elseif");
  const reached = await way(s, chain.replace("== 2", "== 3").replace("> 0", "> 5"), "Bulk price");
  has(reached, "← :6 ");
  lacks(reached, "← :4 ");
  if (s.xdebug < 3.1) return;
  const nested = `$isOpen = false;
$isLarge = true;
if ($isOpen) {
    if ($isLarge) {
        echo 'Bulk price';
    }
}`;
  const outer = await way(s, nested, "Bulk price");
  has(outer, "if ($isOpen)");
  lacks(outer, "if ($isLarge)");
});

scenario("an early exit or another case is why a later text is missing", async (s) => {
  const early = `function greet($user) {
    if (!$user['active']) return 'Inactive';
    if ($user['visits'] > 1) {
        return 'Welcome back';
    }
}
echo greet(['active' => false, 'visits' => 5]);`;
  const answer = await way(s, early, "Welcome back");
  has(answer, "if (!$user['active'])  ⇒ $user['active'] = false");
  lacks(answer, "if ($user['visits']", "in the else");
  const switched = `function ship($kind, $isOut) {
    switch ($kind) {
        case 'physical':
            if ($isOut) echo 'Cannot ship';
    }
}
ship('digital', true);`;
  const other = await way(s, switched, "Cannot ship");
  has(other, 'switch ($kind)  ⇒ $kind = "digital"');
  lacks(other, "if ($isOut)  ⇒");
});

scenario("a text in a function that never ran is said to be so", async (s) => {
  const source = `function banner() {
    echo 'Free shipping';
}
function footer($isShown) {
    if ($isShown) echo 'Small print';
}
$later = fn () => print('Sent later');
echo strrev('x'), ' Same line'[0]; $never = fn () => 1;
footer(false);`;
  const NOTE = "(), which has no traced call";
  has(await way(s, source, "Free shipping"), NOTE);
  has(await s.call("trace", { track: "Sent later" }), NOTE);
  lacks(await s.call("trace", { track: "Small print" }), NOTE);
  lacks(await s.call("trace", { track: "Same line" }), NOTE);
});

scenario("a cache that gave a value without calling its closure is named", async (s) => {
  await s.write({
    "vendor/cache.php": `<?php
function remember($key, $make) { static $all = []; return $all[$key] ?? $all[$key] = $make(); }`,
  });
  const source = (key) =>
    `require 'vendor/cache.php';
function rate($key, $country) {
    return remember($key, fn () => $country === 'DE' ? 1934 : 2150);
}
rate('vat', 'DE');
echo 'VAT ' . rate('${key}', 'NL');`;
  has(await way(s, source("vat"), "VAT 1934"), "remember() did not call its closure");
  lacks(await way(s, source("nl"), "VAT 2150"), "did not call");
});

scenario("a number that vendor code met by chance is not where it came from", async (s) => {
  await s.write({
    "vendor/loader.php": `<?php${"\n".repeat(226)}function boot() {
    return (new ReflectionFunction('boot'))->getStartLine() > 0;
}
function keep($closure) { return [$closure]; }`,
  });
  const source = `require 'vendor/loader.php';
$isUp = boot();
function add($n) { return $n + 77; }
$kept = keep(function () {});
$sum = add(150);
echo $sum, ' and ', add(-72);`;
  const answer = await way(s, source, "227");
  has(answer, "return $n + 77;");
  lacks(answer, "getStartLine");
  lacks((await s.call("trace", { track: "5" })).split("Code that")[0], "keep(");
});

scenario("an enum's case is found by the value that is stored for it", async (s) => {
  if (s.php < 8.1) return;
  await s.write({
    "vendor/model.php":
      "<?php function fillable($all) { return array_intersect_key($all, ['qty' => 1]); }",
  });
  const source = `require 'vendor/model.php';
enum Status: string { case Done = 'paid'; }
$saved = fillable(['qty' => 2, 'status' => Status::Done]);
echo json_encode($saved);`;
  has(await way(s, source, "paid"), "status: Status::Done was dropped");
});

scenario("a text that a library made a number of is lost there", async (s) => {
  await s.write({
    "vendor/options.php": `<?php
function sanitize_option($name, $value) { return (int) $value ?: 1; }
function update_option($name, $value) { $GLOBALS['saved'] = sanitize_option($name, $value); }`,
  });
  const source = "require 'vendor/options.php';\nupdate_option('per_page', 'twelve');";
  has(await way(s, source, "twelve"), '"twelve" → 1 by sanitize_option');
  lacks(await s.call("trace", { track: "per_page" }), "Lost");
});

scenario("data that begins like a PHP file is followed in project code", async (s) => {
  const source = `function clean($text) { return strip_tags($text); }
echo clean(base64_decode('${btoa("<?php echo 'Hello snippet'; ?>")}'));`;
  has(await way(s, source, "Hello snippet"), "Lost or replaced:", "strip_tags");
});

scenario("a piece that a library's parser takes of a text is no loss", async (s) => {
  await s.write({
    "vendor/query.php": `<?php
function names($query) { $found = []; $found[substr($query, 0, 3)] = true; return count($found); }`,
  });
  const source = "require 'vendor/query.php';\necho names('min=300');";
  lacks(await way(s, source, "min=300"), "substr");
});
