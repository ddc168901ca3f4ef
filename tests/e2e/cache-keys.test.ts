import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";
import { scenarios } from "../support/stack.ts";

const FINDING = /the cache key|sent no query/;
const scenario = scenarios();

async function storyOfMemo(s, key, second) {
  await s.write({
    "a.php": `<?php
function price($db, $show) {
    static $known = [];
    $key = ${key};
    return $known[$key] ??= $db->query("SELECT 1100 WHERE {$show->venue} > 0 AND '{$show->kind}' > ''")->fetchColumn();
}
$db = new PDO('sqlite::memory:');
echo price($db, (object) ['id' => 7, 'venue' => 7, 'kind' => 'evening']);
echo price($db, (object) ${second});`,
  });
  return await s.call("run_command", { command: "php a.php", trace: true });
}

scenario("a memo that answers for a field which its query went by is listed", async (s) => {
  has(
    await storyOfMemo(s, "$show->venue", "['id' => 8, 'venue' => 7, 'kind' => 'matinee']"),
    `price() had $show's kind = "matinee", sent no query, and gave the same as #3, whose query had "evening"`,
    ":4  $key = $show->venue;",
  );
});

scenario("a memo whose key has all that its query used is not listed", async (s) => {
  const key = "$show->venue . $show->kind";
  lacks(await storyOfMemo(s, key, "['id' => 8, 'venue' => 7, 'kind' => 'evening']"), FINDING);
  lacks(await storyOfMemo(s, key, "['id' => 8, 'venue' => 7, 'kind' => 'matinee']"), FINDING);
});

const ROUTES = "routes/web/keys.php";
const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    [ROUTES]: String.raw`<?php
use App\Models\{Order, User};
use Illuminate\Support\{Carbon, Str};
function keyOf(array $arguments) {
    $parts = array_filter($arguments, 'is_scalar'); // filter
    return 'report:' . md5(json_encode($parts));
}
function remembered(array $arguments, Closure $make) {
    return Cache::remember(keyOf($arguments), 60, $make);
}
function since(int $shop, Carbon $from) {
    return remembered(compact('shop', 'from'), fn () => [$shop, $from->toDateString()]); // report
}
Route::get('/report-since', fn () => since(31, Carbon::parse('2024-05-01')));
function page(string $status, int $number) {
    return Cache::remember("orders.$status", 60, function () use ($status, $number) {
        return [$status, $number];
    });
}
Route::get('/paged', fn () => page('paid', 23));
function sound(User $user, string $email, Carbon $day, string $label) {
    $size = 15;
    $owner = User::where('email', $email)->value('id');
    return [
        Cache::remember("a.{$user->id}", 60, fn () => Order::whereBelongsTo($user)->take($size)->count()),
        Cache::remember("b.$owner", 60, fn () => strlen($email)),
        Cache::remember('c.' . $day->format('ymd'), 60, fn () => $day->dayOfWeek),
        Cache::remember('d.' . Str::slug($label), 60, fn () => strlen($label)),
        Cache::remember('e.' . sha1($label), 60, fn () => strlen($label)),
        Cache::remember('f.' . substr(md5($label), 0, 6), 60, fn () => strlen($label)),
    ];
}
Route::get('/sound', function () {
    $user = User::find(1);
    return sound($user, $user->email, Carbon::parse('2024-05-01'), 'Crème Brûlée');
});`,
  },
});

laravel("a key that lost a date is listed, whether the cache has it or not", async (app) => {
  for (const _ of ["missing", "kept"]) {
    const answer = await app.call("request", { url: app.url("report-since"), trace: true });
    has(
      answer,
      "holds nothing of $from = Carbon(2024-05-01 00:00:00 UTC), which its callback uses",
    );
    has(answer, app.at(ROUTES, "report"), "array_filter($arguments, 'is_scalar');");
    lacks(answer, "nothing of $shop");
  }
});

laravel("a key that lacks one parameter of its closure is listed", async (app) => {
  const answer = await app.call("request", { url: app.url("paged"), trace: true });
  has(answer, `the cache key "orders.paid" holds nothing of $number = 23, which`);
});

laravel("a key that has each value in some form is not listed", async (app) => {
  const answer = await app.call("request", { url: app.url("sound"), trace: true });
  has(answer, "HTTP 200");
  lacks(answer, FINDING);
});

const wordpress = realScenarios("wordpress", {
  servers: ["nginx"],
  files: {
    "wp-content/mu-plugins/keys.php": `<?php
function keys_remember($group, $key, callable $make) {
    return wp_cache_get($key, $group) ?: $make();
}
function keys_rates($country, $year) {
    return keys_remember("rates_$year", 'all', function () use ($country, $year) {
        return "$country $year";
    });
}
add_action('wp_ajax_nopriv_rates', fn () => print keys_rates('Ireland', 2031));`,
  },
});

wordpress("a project's own helper around the object cache counts, with its group", async (app) => {
  const url = app.url("wp-admin/admin-ajax.php?action=rates");
  has(
    await app.call("request", { url, trace: true }),
    `the cache key "all" holds nothing of $country = "Ireland", which`,
  );
});
