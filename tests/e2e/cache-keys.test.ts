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
    `price() had $show->kind = "matinee", sent no query, and gave the same as #3, whose query had "evening"`,
    ":4  $key = $show->venue;",
  );
});

scenario("a memo whose key has all that its query used is not listed", async (s) => {
  const key = "$show->venue . $show->kind";
  lacks(await storyOfMemo(s, key, "['id' => 8, 'venue' => 7, 'kind' => 'evening']"), FINDING);
  lacks(await storyOfMemo(s, key, "['id' => 8, 'venue' => 7, 'kind' => 'matinee']"), FINDING);
});

scenario("a guard's own result and a respelled key are no stale memo", async (s) => {
  await s.write({
    "a.php": `<?php
function seats($db, $hall) {
    if ($hall < 0) return 17;
    return (int) $db->query("SELECT 17 WHERE $hall")->fetchColumn();
}
function owner($db, $mail) {
    static $known = [];
    return $known[strtolower($mail)] ??= $db->query("SELECT 'Ann' WHERE '$mail' > ''")->fetchColumn();
}
$db = new PDO('sqlite::memory:');
echo seats($db, 999), seats($db, -1), owner($db, 'Ann@a.test'), owner($db, 'ann@a.test');`,
  });
  const answer = await s.call("run_command", { command: "php a.php", trace: true });
  has(answer, "1717AnnAnn");
  lacks(answer, FINDING);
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
        Cache::remember('logged', 60, function () use ($label) {
            logger()->debug($label);
            return 1;
        }),
        Cache::remember("b.$owner", 60, fn () => strlen($email)),
        Cache::remember('c.' . $day->format('ymd'), 60, fn () => $day->dayOfWeek),
        Cache::remember('d.' . Str::slug($label), 60, fn () => strlen($label)),
        Cache::remember('e.' . sha1($label), 60, fn () => strlen($label)),
        Cache::remember('f.' . substr(md5($label), 0, 6), 60, fn () => strlen($label)),
    ];
}
function chosen($status, $search, $ttl, $locale, $id, $name, #[SensitiveParameter] $password) {
    $key = match ($status) { 'paid' => 'closed', 'due' => 'open' };
    if ($search !== 'any') $key .= ":$search";
    $files = new Illuminate\Cache\FileStore(app('files'), storage_path("framework/cache/$locale"));
    return Cache::repository($files)->remember("$key:$id", 60, fn () => [$status, $search, $ttl, $locale, $name, strlen($password)]);
}
Route::get('/chosen', function () {
    $user = User::find(1);
    return chosen('paid', 'any', 3600, 'de', $user->id, $user->name, 'hunter2');
});
class Postcode {
    function __construct(public $outward, public $inward) {}
    function slug() {
        return strtolower($this->outward); // slug
    }
}
function serving(Postcode $code) {
    return Cache::remember('round.' . $code->slug(), 60, fn () => json_encode($code));
}
Route::get('/round', fn () => serving(new Postcode('WN4', '2AB')));
function terms(Order $order) {
    return Cache::rememberForever("terms.$order->status", fn () => json_encode($order));
}
Route::get('/terms', function () {
    Order::whereIn('id', [1, 2])->update(['status' => 'paid']);
    return [terms(Order::find(1)), terms(Order::find(2))];
});
function tides(int $year, int $month, int $day) {
    return Cache::remember("tides.$year$month$day", 60, fn () => [$year, $month, $day]);
}
Route::get('/tides', fn () => tides(2027, 1, 12));
function unbroken(int $year, int $month, int $day, string $shop, string $kind, string $code) {
    return [
        Cache::remember("g.$year$month", 60, fn () => [$year, $month]),
        Cache::remember(sprintf('h.%02d%02d', $month, $day), 60, fn () => [$month, $day]),
        Cache::remember("i.$shop$kind", 60, fn () => [$shop, $kind]),
        Cache::remember("v2$day.x$code", 60, fn () => [$day, $code]),
    ];
}
Route::get('/unbroken', fn () => unbroken(2027, 11, 12, 'north', 'rye', 'AB-7'));
function banded(int $item, int $band) {
    return Cache::remember("prices.$item", 60, fn () => [$item, $band]);
}
Route::get('/banded', fn () => banded(14, 4));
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

laravel("a digit of another variable in the key does not count", async (app) => {
  const answer = await app.call("request", { url: app.url("banded"), trace: true });
  has(answer, `the cache key "prices.14" holds nothing of $band = 4, which`);
});

laravel("a key that runs two numbers together is listed as that", async (app) => {
  const answer = await app.call("request", { url: app.url("tides"), trace: true });
  has(answer, `the cache key "tides.2027112" has nothing between $month = 1 and $day = 12, so`);
  lacks(answer, "holds nothing");
});

laravel("a key that has only a part of a small object is listed with its maker", async (app) => {
  has(
    await app.call("request", { url: app.url("round"), trace: true }),
    `the cache key "round.wn4" holds nothing of $code->inward = "2AB"`,
    "return strtolower($this->outward); // slug",
  );
});

laravel("one key for two records that its closure takes is listed", async (app) => {
  has(
    await app.call("request", { url: app.url("terms"), trace: true }),
    /the cache key "terms.paid" is the same for \$order = Order \{id: 2,.* as for Order \{id: 1,/,
  );
});

laravel("a key that has each value in some form is not listed", async (app) => {
  for (const path of ["sound", "chosen", "unbroken"]) {
    const answer = await app.call("request", { url: app.url(path), trace: true });
    has(answer, "HTTP 200");
    lacks(answer, FINDING);
  }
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
