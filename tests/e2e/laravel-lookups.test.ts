import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const ROUTES = "routes/web/lookups.php";
const MODELS = "app/Models/Stocked.php";

const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    [MODELS]: String.raw`<?php
namespace App\Models;
class Stocked extends \Illuminate\Database\Eloquent\Model {
    protected $table = 'products';
    protected $guarded = [];
    public $timestamps = false;
    function scopeAvailable($query) {
        return $query->where('price', '>', 99999999);
    }
}`,
    "app/StockWatcher.php": String.raw`<?php
namespace App;
class StockWatcher {
    function updated($product) {
        if ($product->price === '77') {
            error_log('cheap now');
        }
    }
}`,
    "resources/lang/en/till.php": "<?php return ['hello' => 'Hello :name', 'bye' => 'Come again'];",
    "resources/lang/de/till.php": "<?php return ['hello' => 'Hallo :name', 'by' => 'Bis bald'];",
    "config/till.php": "<?php return ['vat_rate' => 7, 'note' => null];",
    "resources/views/frame.blade.php": "<main>@yield('content')</main>",
    "resources/views/sheet.blade.php": `@extends('frame')
@section('content')
@if(false)
<p>Closed on Mondays</p>
@endif
@endsection
@section('aside')
@push('scripts')
<script src="/map-widget.js"></script>
@endpush
<p>Gift cards in stock</p>
@endsection`,
    [ROUTES]: String.raw`<?php
use App\Models\{Order, Stocked};
Route::get('/hello', function () {
    return __('till.hello', ['user' => 'Ann']); // hello
});
Route::get('/bye', function () {
    app('translator')->setFallback('en');
    app()->setLocale('de');
    return __('till.hello', ['name' => 'Ann']) . __('till.bye');
});
Route::get('/changed', function () {
    config(['till.vat_rate' => 19]); // change
    $rate = config('till.vat_rate');
    Cache::forget('engine');
    $made = Cache::remember('engine', 60, php_sapi_name(...));
    $kept = Cache::remember('engine', 60, php_sapi_name(...));
    return 'Changed';
});
Route::get('/guests', function () {
    $names = [];
    collect(['x' => 'Ann', 'y' => 'Bob', 'z' => 'Cyril'])->each(function ($name) use (&$names) {
        $names[] = $name;
        return $name !== 'Bob';
    });
    return implode(',', $names);
});
Route::get('/available', function () {
    return Stocked::available()->get();
});
Route::get('/reprice', function () {
    Stocked::observe(App\StockWatcher::class);
    Order::observe(App\StockWatcher::class);
    DB::beginTransaction();
    Stocked::first()->update(['price' => 77]);
    DB::rollBack();
});
function all_rates() {
    return collect(['AB-1' => 12])->merge(collect(['AB-1' => 11, '4715208' => 9])); // merge
}
Route::get('/rate', function () {
    $rate = all_rates()->get('4715208', 31);
    return 'Rate: ' . $rate * 2;
});
Route::get('/mapped', function () {
    $fees = collect(['post' => 'town', 'van' => 'far', 'bike' => 'edge'])->map(function ($zone) {
        if ($zone === 'town') {
            return 0; // near
        }
        return $zone === 'far' ? 0 : 3;
    });
    return 'Fee: ' . $fees['post'];
});
Route::get('/sheet', fn () => view('sheet'));
Route::get('/vat', function () {
    $rate = config('till.vatRate', 19); // misspelt
    $fee = config('till.fee') + config('till.tip', 0) + config('till.note');
    config('till.vat_rate', config('till.fallback'));
    config('till.vat_rates', config('till.vat_rate'));
    $extra = [config('till.bonus') ?? 0, config('till.gift') ?: 0, Illuminate\Support\Facades\Config::get('till.coupon', 0)];
    $deposit = Illuminate\Support\Facades\Config::get('till.deposit'); // facade
    return 'VAT: ' . ($fee + 2 * $rate);
});
Route::get('/rates', function () {
    $rate = config('till.vat_rate');
    $both = [config('till.vat_rate'), config('till.note')];
    return "Rates $rate";
});
Route::get('/logged', function () {
    config(['mail' => ['default' => 'log', 'mailers' => ['log' => ['transport' => 'log']]]]);
    app()->register(Illuminate\Mail\MailServiceProvider::class);
    app('mailer')->raw('Hi', fn ($mail) => $mail->from('a@shop.test')->to('b@shop.test')->subject('Käse')); // mail
});`,
  },
});

const get = ({ call, url }, path, more = {}) => call("request", { url: url(path), ...more });

laravel("a translated text leads to the line that asked for it", async (s) => {
  has(
    await get(s, "hello", { track: "Hello :name" }),
    `${s.at(ROUTES, "hello")}  return __('till.hello', ['user' => 'Ann']);`,
    "← resources/lang/en/till.php:1",
  );
});

laravel("a text of the fallback locale says which locale lacked it", async (s) => {
  const answer = await get(s, "bye", { track: "Come again" });
  has(answer, 'found no de translation of "till.bye", and took the en one');
  lacks(answer, 'translation of "till.hello"');
});

laravel("a default leads to the collection that lacked the key", async (s) => {
  has(
    await get(s, "rate", { track: "Rate: 62" }),
    'all_rates() = Collection ["AB-1" => 11, 0 => 9]',
    `Collection::merge() renumbered the keys 4715208  ${s.at(ROUTES, "merge")}`,
  );
});

laravel("a setting's value comes with the line that declares it", async (s) => {
  const [, call] = /#(\d+) \{closure\}\(\) = "Rates/.exec(await get(s, "rates", { trace: true }));
  const view = await s.call("trace", { call: Number(call) });
  has(view, /vat_rate'\); +⇒ .*config\(\).* \(config\/till.php:1\)/);
  lacks(view, /till.note'\)\]; +⇒ .*till.php/);
});

laravel("a changed setting names the change, and a cache's miss is no hit", async (s) => {
  const story = await get(s, "changed", { trace: true });
  has(story, `19 (${s.at(ROUTES, "change")})`, /\$kept = .*from the cache/);
  lacks(story, "config/till.php", /\$made = .*from the cache/);
});

laravel("a test of another item is not said to have left an item out", async (s) => {
  const answer = await get(s, "guests", { track: "Cyril" });
  has(answer, "return $name !== 'Bob';");
  lacks(answer, "may have left its record out");
});

laravel("a setting that is not there is listed, unless it is optional", async (s) => {
  const answer = await get(s, "vat", { track: "VAT: 38" });
  has(
    answer,
    `found no setting "till.vatRate", but there is till.vat_rate  ${s.at(ROUTES, "misspelt")}`,
    'found no setting "till.fee"  ',
    `found no setting "till.deposit"  ${s.at(ROUTES, "facade")}`,
  );
  lacks(answer, 'no setting "till.bonus"', 'no setting "till.gift"', 'no setting "till.coupon"');
  lacks(answer, 'no setting "till.tip"', 'no setting "till.note"', 'till.fallback"', 'vat_rates"');
});

laravel("a text in a section that no layout prints names that section", async (s) => {
  const way = (track) => get(s, "sheet", { track });
  const began = "into a buffer that began at resources/views/sheet.blade.php";
  const section = await way("Gift cards in stock");
  has(section, `${began}:7  @section('aside')`);
  lacks(section, "may not have run");
  has(await way("map-widget.js"), `${began}:8  @push('scripts')`);
  const skipped = await way("Closed on Mondays");
  has(skipped, "may not have run", "@if(false)");
  lacks(skipped, "buffer");
});

laravel("an item of a mapped collection leads to its own call", async (s) => {
  has(
    await get(s, "mapped", { track: "Fee: 0" }),
    `← :${s.at(ROUTES, "near").split(":")[1]}  return 0;`,
  );
});

laravel("a row that a scope left out shows that scope", async (s) => {
  has(await get(s, "available", { track: "Product 2" }), "scopeAvailable()", "'>', 99999999");
});

laravel("an observer that did nothing is quoted, and another model's is told apart", async (s) => {
  has(await get(s, "reprice", { trace: true }), "if ($product->price === '77')");
  has(
    await s.call("trace", { hook: "eloquent.updated" }),
    /never ran: StockWatcher::updated.* to eloquent.updated: App\\Models\\Order, which never fired/,
  );
});

laravel("a mail that only goes to the log says so", async (s) => {
  has(
    await get(s, "logged"),
    "1 mail",
    `mail to b@shop.test: "Käse" (the log mailer only wrote it to the log) ← ${
      s.at(ROUTES, "mail")
    }`,
  );
});
