import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const ROUTES = "routes/web/records.php";
const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    [ROUTES]: `<?php
use App\\Models\\{Order, Product, User};

Route::get('/join', function () {
    $me = User::find(1);
    $row = DB::table('orders')->join('users', 'users.id', 'user_id')->where('user_id', $me->id)->first();
    return ['product' => $row->name];
});
Route::get('/total', function () {
    $previous = Order::find(4);
    $order = Order::find(7);
    return ['total' => $order->qty * 5503];
});
class Regular extends User {
    protected $table = 'users';
    function lastOrder() {
        return $this->hasOne(Order::class, 'user_id')->latestOfMany();
    }
}
Route::get('/latest', fn () => ['due' => Regular::find(1)->lastOrder->qty * 5503 . ' pence']);
Route::get('/pluck', function () {
    $names = User::all()->pluck('name');
    return ['customer' => $names[1]];
});
Route::get('/label', fn () => '<b>' . config('buttons.confirm') . '</b>');
Route::get('/quiet', function () {
    Order::updated(function () {});
    Order::whereKey(22)->update(['status' => 'paid']);
});
Route::get('/stale', function () {
    $order = Order::find(22);
    return optional($order->status === 'paid' ? $order : null)->id; // stale
});
Route::get('/wares/{product}', fn (Product $product) => $product); // ware
Route::get('/members', fn () => 'in')->middleware('auth'); // members
Route::get('/download', fn () => 'file')->middleware(Illuminate\\Routing\\Middleware\\ValidateSignature::class); // signed
Route::get('/busy', fn () => 'ok')->middleware(Illuminate\\Routing\\Middleware\\ThrottleRequests::class . ':1'); // busy
Route::get('/wares/export', fn () => 'csv');
`,
    "config/buttons.php":
      "<?php return [\n'cancel' => 'Go back',\n'confirm' => 'Go back',\n'next' => 'Go on to the payment',\n];",
  },
});

const steps = (answer) => answer.split("Code that may bear")[0];

laravel("of two reads or literals with the text, the one that went out is given", async (app) => {
  const way = async (path, track) =>
    steps(await app.call("request", { url: app.url(path), track }));
  const joined = await way("join", "Ann");
  has(joined, "read from the database: select * from `orders` inner join");
  lacks(joined, "from `users`", "a guess");
  const total = await way("total", "11006");
  has(total, /qty = 2 read from the database: .* \[7\]/);
  lacks(total, "[4]");
  const label = await way("label", "Go back");
  has(label, "config/buttons.php:3");
  lacks(label, "config/buttons.php:2");
  lacks(await app.call("request", { url: app.url("pluck"), track: "Bob" }), "config/app.php");
});

laravel("a story of one function quotes it", async ({ call, url }) => {
  has(await call("request", { url: url("stale"), trace: true }), '// stale  ⇒ status: "new"');
});

laravel("a model's event is found by its short name", async ({ call, url }) => {
  await call("request", { url: url("quiet"), trace: true });
  has(await call("trace", { hook: "updated" }), "never ran: {closure}");
});

laravel("a record that a route's parameter lacks names the route", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("wares/export") }),
    `the URL matched wares/{product}, the route of {closure} at ${at(ROUTES, "ware")}`,
  );
});

laravel("a middleware of the framework that refuses names the route", async ({ call, url, at }) => {
  const headers = { Accept: "application/json" };
  for (const [path, mark] of [["members", "members"], ["download", "signed"], ["busy", "busy"]]) {
    await call("request", { url: url(path), headers });
    has(
      await call("request", { url: url(path), headers }),
      `the URL matched ${path}, the route of {closure} at ${at(ROUTES, mark)}`,
    );
  }
});

laravel("a field of a relation has the line and the join that chose its row", async (s) => {
  const outcome = await s.call("request", { url: s.url("latest") });
  const answer = await s.call("trace", { track: /"due":"(\d+)/.exec(outcome)[1] });
  has(answer, "join (select MAX(", "->latestOfMany();");
});

const symfony = realScenarios("symfony", {
  servers: ["nginx"],
  files: {
    "src/Controller/ListController.php": `<?php
namespace App\\Controller;
use Doctrine\\ORM\\EntityManagerInterface;
use Symfony\\Component\\Routing\\Annotation\\Route;
class ListController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController {
    #[Route('/list')]
    function all(EntityManagerInterface $em) {
        $products = $em->getRepository(\\App\\Entity\\Product::class)->findBy(['id' => [3, 4]]);
        return $this->render('list.html.twig', ['products' => $products]);
    }
    #[Route('/pack')]
    function pack(EntityManagerInterface $em) {
        $em->getEventManager()->addEventListener('preUpdate', $this);
        $em->find(\\App\\Entity\\Order::class, 21)->setStatus('packed');
        $em->flush();
        return $this->json([]);
    }
    function preUpdate($event) {}
}
`,
    "templates/list.html.twig": "{% for p in products %}<li>{{ p.name }}</li>{% endfor %}\n",
  },
});

symfony("a template's loop loses nothing by going on", async ({ call, url }) => {
  const way = await call("request", { url: url("list"), track: "Product 3" });
  has(way, "read from the database");
  lacks(way, "lost or replaced");
  lacks(await call("trace", { writes: "$context" }), "__TwigTemplate");
});

symfony("Doctrine's events have their listeners", async ({ call, url }) => {
  await call("request", { url: url("pack"), trace: true });
  has(await call("trace", { hook: "preUpdate" }), "event preUpdate(", "ListController::preUpdate");
});
