import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const ROUTES = "routes/web/habits.php";

const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    "app/Models/Item.php": String.raw`<?php
namespace App\Models;
class Label implements \Illuminate\Contracts\Database\Eloquent\CastsAttributes {
    public function get($model, $key, $value, $attributes) { return strtoupper($value); }
    public function set($model, $key, $value, $attributes) { return $value; }
}
class Day implements \Illuminate\Contracts\Database\Eloquent\CastsAttributes {
    public function get($model, $key, $value, $attributes) { return \Carbon\Carbon::parse($value); }
    public function set($model, $key, $value, $attributes) { return [$key => (string) $value]; }
}
class Item extends \Illuminate\Database\Eloquent\Model {
    protected $table = 'products';
    public $timestamps = false;
    protected $casts = ['name' => Label::class, 'price' => 'integer', 'sold_on' => 'date', 'due_on' => Day::class];
}`,
    "app/Models/Secretive.php": String.raw`<?php
namespace App\Models;
class Secretive extends Product { protected $table = 'products'; protected $hidden = ['name']; }`,
    "app/Models/Twinned.php": String.raw`<?php
namespace App\Models;
class Twinned extends Product {
    protected $table = 'products';
    public function twin() { return $this->hasOne(Product::class, 'id')->where('price', -1); } // twin
}`,
    "resources/views/shell.blade.php": "<main>@yield('content')</main>",
    "resources/views/stock.blade.php": "<p>{{ $product->name }} ({{ $product->price }} pence)</p>",
    "resources/views/open.blade.php": `@extends('shell')
@section('content')
<p>Open orders: {{ $open }}</p>
@endsection
`,
    "resources/views/late.blade.php": `@forelse ($late as $order)
{{ $order->id }}
@empty
Nothing is late
@endforelse`,
    "resources/lang/en/shop.php": "<?php return ['pay' => 'Pay now'];",
    "resources/views/row.blade.php":
      "<p>{{ $product->id }} {{ $product->name }} {{ $product->colour ?? 'no colour' }}</p>",
    [ROUTES]: String.raw`<?php
use App\Models\{Item, Product, Secretive};
Gate::define('export', fn (?App\Models\User $user) => $user !== null); // gate
Route::get('/bare', function () {
    abort_unless(Gate::allows('export'), 403);
});
Route::get('/later', function () {
    Gate::allows('export');
    abort_if(Product::count() > 0, 403);
});
Route::get('/casts', function () {
    $items = Item::paginate(2);
    $item = $items[0];
    return $item->id; // casts
});
Route::get('/undone', function () {
    DB::beginTransaction();
    Product::whereKey(1)->increment('price');
    DB::rollBack(); // undone
    return 'saved';
});
Route::get('/count', fn () => 'Units: ' . Product::where('id', '<', 5)->count() * 1001);
Route::get('/row', fn () => view('row', ['product' => Product::find(1)]));
Route::get('/twin', function () {
    $describe = function ($product) {
        $twin = $product->twin;
        return match (true) {
            $twin === null => 'No twin found',
            default => $twin->name,
        };
    };
    return $describe(App\Models\Twinned::with('twin')->find(1));
});
Route::get('/hidden', fn () => Secretive::find(12));
Route::get('/keys', fn () => __('shop.pay') . __('shop.check_out') . __('Go on.') . __('Node.js') . __('shop.example.com') . app('translator')->has('shop.no'));
Route::get('/lists', function () {
    $rows = collect([['sku' => 'a'], ['sku' => 'a'], ['sku' => 'b']]);
    $rows->merge([['sku' => 'c']]); // merge
    $rows->filter(fn ($row) => print(''));
    $rows->values()->keyBy(fn ($row, $index) => $index);
    return $rows->keyBy('sku'); // keys
});
Route::get('/dates', function () {
    $item = new Item;
    $item->sold_on = '2027-01-10';
    return $item->sold_on->addDays(3)->format('j F Y');
});
Route::get('/due/{field}', function ($field) {
    $item = (new Item)->setRawAttributes([$field => '2027-01-10']);
    $isLate = $item->$field->addDays(abs(3))->isPast(); // due
    return $item->$field->format('j F Y');
});
class Claim { public $excess; }
class ClaimResource extends Illuminate\Http\Resources\Json\JsonResource {
    public function toArray($request) { return ['excess' => number_format($this->excess / 100, 2)]; }
}
Route::get('/claim', function () {
    $terms = json_decode('{"excess":12000}', true);
    $others = App\Models\Order::where('status', 'claimed')->get(); // others
    $claim = new Claim;
    $claim->excess = $terms['excess'] - $others->sum('qty'); // excess
    return new ClaimResource($claim);
});
class OrderWatcher { public function updated($order) {} }
Route::get('/bulk/{how}', function ($how) {
    App\Models\Order::observe(OrderWatcher::class);
    DB::beginTransaction();
    match ($how) {
        'query' => App\Models\Order::whereKey(3)->update(['qty' => 77]), // bulk
        'model' => App\Models\Order::find(3)->forceFill(['qty' => 77])->save(),
        'other' => App\Models\Product::whereKey(3)->update(['price' => 77]),
    };
    DB::rollBack();
});
Route::get('/contact', function () {
    return request()->validate(['adress' => 'nullable']); // validate
});
Route::get('/ledger', function () {
    $charges = collect([1])->map(fn ($count) => ['price' => $count * 1250]); // charge
    $credits = App\Models\Product::whereKey(12)->get()->map(fn ($product) => ['price' => -$product->price]);
    return number_format($credits[0]['price'] / 100, 2);
});
Route::get('/none', fn () => App\Models\Order::where('status', 'lost')->first()?->status ?? 'Never lost');
Route::get('/open', fn () => view('open', ['open' => App\Models\Order::where('qty', 1)->count() + 3]));
Route::get('/stock', fn () => view('stock', ['product' => Product::find(28)]));
Route::get('/sold', fn () => App\Models\Item::selectRaw("id, '2027-01-11' as sold_on")->first()->sold_on->format('D j M'));
Route::get('/late', fn () => view('late', ['late' => App\Models\Order::where('status', 'late')->get()]));
Route::get('/merged/{model}', fn ($model) => App\Models\Order::whereKey([1, 2])->get()
    ->merge(('App\Models\\' . $model)::whereKey([2, 3])->get())->count()); // mixed
class Zones { public function __construct(string $filename) {} }
class Tariff { public function __construct(public ?Zones $zones = null) {} }
Route::get('/tariff', fn (Tariff $tariff) => response()->json(['zones' => $tariff->zones, 'note' => 'a  b'], 200, [], JSON_PRETTY_PRINT));
Route::get('/joined', function () {
    $query = App\Models\Order::join('products', 'products.id', '=', 'orders.product_id');
    return $query->limit(1)->get(request('columns', '*')); // joined
});
class Uplift { function handle($event) { $event->rent *= 2; } } // uplift
Route::get('/twice', function () {
    foreach (range(1, request('times')) as $_) Event::listen('review', Uplift::class);
    event('review', $review = (object) ['rent' => 1234]);
    event('review', $review);
    return $review->rent;
});
Route::get('/bump', fn () => Product::whereKey(2)->increment('price'));
Route::get('/plan', function () {
    $plan = 'gold-8.5';
    return 'Rate ' . (count(config("app.plans.$plan", [])) + 1234) * 3;
});
`,
  },
});

const get = ({ call, url }, path, more = {}) => call("request", { url: url(path), ...more });

laravel("a bare 403 names the check that had just said no", async (s) => {
  has(
    await get(s, "bare"),
    `before it, "export" was refused by {closure} at ${s.at(ROUTES, "gate")}`,
  );
  lacks(await get(s, "later"), "was refused");
});

laravel("an attribute that code reads as another type says so", async (s) => {
  const stop = await get(s, "casts", { breakpoints: [s.at(ROUTES, "casts")] });
  has(stop, /name: "Product 1" \(before its cast Label\), price: \d+[,}]/);
  const read = (name) => s.call("property_get", { name });
  has(await read("$items[1]->name"), '= "Product 2" (before its cast Label)');
  lacks(await read("$item->price"), "its cast");
  has(await read("$item->name->text"), "$item->name is the stored value (before its cast Label)");
  has(await read("$item->subtotal"), "$item stores no such field", "takes eval");
  lacks(await read("$item->price->text"), "eval");
});

laravel("a rollback names the writes that it undid", async (s) => {
  has(await get(s, "undone"), `a ROLLBACK undid UPDATE products ← ${s.at(ROUTES, "undone")}`);
});

laravel("a count leads to its query", async (s) => {
  has(
    await get(s, "count", { track: "4004" }),
    /aggregate = 4 read from the database: select count/,
  );
});

laravel("a default in a template says which attribute was not set", async (s) => {
  const way = await get(s, "row", { track: "no colour" });
  has(way, "⇒ $product->colour = (not set)");
  lacks(way, /id = "no colour"/);
});

laravel("an attribute that JSON leaves out leads to the model's list", async (s) => {
  has(await get(s, "hidden", { track: "Product 12" }), "was dropped (see the model's $hidden");
});

laravel("a key without a translation is listed, and a sentence is not", async (s) => {
  const story = await get(s, "keys", { trace: true });
  has(story, 'found no translation of "shop.check_out"');
  for (const fine of ["shop.pay", "Go on.", "Node.js", "shop.example.com", "shop.no"]) {
    lacks(story, `translation of "${fine}"`);
  }
});

laravel("a collection's unused copy and its repeated keys are listed", async (s) => {
  const failures = (await get(s, "lists", { trace: true })).split("Code that may bear")[0];
  has(
    failures,
    `changes nothing, and its result was not used  ${s.at(ROUTES, "merge")}`,
    `Collection::keyBy() kept 2 of 3 items, as their keys repeat  ${s.at(ROUTES, "keys")}`,
  );
  lacks(failures, "Collection::filter", "of 3 items, as their keys repeat ×");
});

laravel("a model's date is made anew, so changing it in place is harmless", async (s) => {
  lacks(await get(s, "dates", { track: "13 January 2027" }), "in place");
});

laravel("a model that gets the id of a joined table is listed", async (s) => {
  const told = `each model got the id of products  ${s.at(ROUTES, "joined")}`;
  has(await get(s, "joined", { trace: true }), told, "Order::join('products', 'products.id'");
  lacks(await get(s, "joined?columns=orders.*", { trace: true }), told);
});

laravel("a listener that runs twice for one event is listed", async (s) => {
  has(await get(s, "twice?times=2", { trace: true }), "Uplift::handle ran twice for one event");
  lacks(await get(s, "twice?times=1", { trace: true }), "ran twice");
});

laravel("a plain launch names the tables that it wrote to", async (s) => {
  has(await get(s, "bump"), "sent: UPDATE products (price)");
  has(await s.call("output", { stream: "errors" }), /^by routine, throw 1: .*DecryptException/);
});

laravel("the repeat of a GET that wrote says so", async (s) => {
  await get(s, "bump");
  has(await s.call("trace"), /may have written again what run \d+ sent: UPDATE products/);
});

laravel("a setting that was not found shows the key that was put together", async (s) => {
  has(await get(s, "plan", { track: "3702" }), '"app.plans.gold-8.5"');
});

laravel("the effects of a script that was let go are counted until then", async (s) => {
  await get(s, "casts", { breakpoints: [s.at(ROUTES, "casts")] });
  has(await s.call("detach"), /queries in [\d.]+ ms until the detach/);
});

laravel("a relation that is null leads to its method", async (s) => {
  const [way] = (await get(s, "twin", { track: "No twin found" })).split("Code that");
  has(way, `← (a guess) ${s.at("app/Models/Twinned.php", "twin")}`);
  lacks(way, "Illuminate/");
});

laravel("a date that a cast keeps is listed when it was changed in place", async (s) => {
  has(
    await get(s, "due/due_on", { track: "13 January 2027" }),
    "changed $item->$field in place, to Carbon(2027-01-13",
  );
  lacks(await get(s, "due/sold_on", { trace: true }), "in place");
});

laravel("a resource's field leads to the object behind it, and on to an empty query", async (s) => {
  has(
    await get(s, "claim", { track: "120.00" }),
    "  $claim->excess = $terms['excess'] - $others->sum('qty');",
    'no row read from the database: select * from `orders` where `status` = ? ["claimed"]',
  );
});

laravel("an update by a query names the observers that it passed by", async (s) => {
  has(
    await get(s, "bulk/query", { trace: true }),
    `fires no model events, so OrderWatcher::updated did not run  ${s.at(ROUTES, "bulk")}`,
  );
  for (const how of ["model", "other"]) {
    lacks(await get(s, `bulk/${how}`, { trace: true }), "no model events");
  }
});

laravel("a field without a rule is lost in validation, also if it was the only one", async (s) => {
  has(
    await get(s, "contact?address=Orchard+Way", { track: "Orchard Way" }),
    'address: "Orchard Way" was dropped',
    s.at(ROUTES, "validate"),
  );
});

laravel("a model's field comes from its query, and not from an array with that key", async (s) => {
  const way = (await get(s, "ledger", { track: "-12.50" })).split("Code that may")[0];
  has(way, "price = 1250 read from the database");
  lacks(way, "$count * 1250");
});

laravel("a null and an empty loop lead to the query that found no row", async (s) => {
  const query = (status) => new RegExp(`no row read from the database: .*\\["${status}"\\]`);
  has(await get(s, "none", { track: "Never lost" }), query("lost"));
  has(await get(s, "late", { track: "Nothing is late" }), query("late"));
});

laravel("a short number in a section leads past the layout", async (s) => {
  has(await get(s, "open", { track: "13" }), "resources/views/open.blade.php:3");
});

laravel("a cast that a read runs by the way stays out of the story", async (s) => {
  const story = await get(s, "due/due_on", { trace: true });
  has(story, "Day::get");
  lacks(story, "Day::set");
});

laravel("a merge of two kinds of model with one id is listed", async (s) => {
  has(
    await get(s, "merged/Product", { trace: true }),
    "kept 3 of 4 records, as the key 2 repeats: merge() goes by a model's id",
  );
  lacks(await get(s, "merged/Order", { trace: true }), "records, as the key");
});

laravel("a dependency that became null is told, and JSON loses its indentation", async (s) => {
  has(await get(s, "tariff"), "string $filename ]] in class Zones", '{"zones":null,"note":"a  b"}');
});

laravel("of two attributes on a template's line, the printed one is followed", async (s) => {
  const way = (await get(s, "stock", { track: "2850 pence" })).split("Code that may")[0];
  has(way, "price = 2850 read from the database");
  lacks(way, "name = ");
});

laravel("a date that a cast made leads to its column", async (s) => {
  has(
    await get(s, "sold", { track: "Mon 11 Jan" }),
    'sold_on = "2027-01-11" read from the database',
  );
});
