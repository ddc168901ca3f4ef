import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const servers = ["nginx"];
const ROUTES = "routes/web/views.php";

const laravel = realScenarios("laravel", {
  servers,
  files: {
    [ROUTES]: `<?php
use App\\Models\\{Order, User};
use Illuminate\\Http\\Request;

class Noisy extends Order {
    protected $table = 'orders';
    protected $casts = ['qty' => 'boolean'];
    public $note = 'none';
    function getStatusAttribute() { echo 'ACCESSOR'; }
    function __debugInfo() { echo 'DEBUG'; return []; }
}
Route::post('/models', function (Request $request) {
    $order = Order::with('product')->find(7);
    $order->status = 'paid';
    $order->product_id = '7';
    $draft = new Order(['table' => 'window']);
    $noisy = Noisy::find(3);
    $noisy->qty = true;
    $user = User::with('orders')->find(1);
    $user->orders[0]->setRelation('user', $user);
    $response = redirect('/done');
    $double = fn ($n) => 2 * $n; // closure
    return 'done'; // models
});
Route::get('/guzzle', function () {
    $sent = new GuzzleHttp\\Psr7\\Request('PUT', 'http://ann:open-sesame@rates.test:81/usd?day=1');
    $uri = $sent->getUri();
    $answer = new GuzzleHttp\\Psr7\\Response(502, ['Retry-After' => '9']);
    return 'done'; // guzzle
});
Route::get('/lists', function () {
    $orders = Order::with('product')->get();
    $numbers = collect(range(1, 120));
    abort_if(request('fail'), 500);
    return 'done'; // lists
});
Route::get('/steps', function () {
    [$order, $noisy, $names, $db] = [Order::find(7), Noisy::find(3), collect(['a']), DB::connection()];
    $db->enableQueryLog();
    $order->status = 'paid'; // steps
    $order->save();
    $order->load('product');
    $names->push('b');
    $noisy->note = $db->table('orders')->count();
    $order->update(['status' => 'new']);
    return 'done';
});
`,
    "tests/PageTest.php": `<?php
require __DIR__ . '/TestCase.php';
class PageTest extends Tests\\TestCase {
    function testPage() {
        $response = $this->get('/orders/1');
        $response->assertOk();
    }
}
`,
  },
});

laravel(
  "models, requests and responses read as their users think of them",
  async ({ call, url, at }) => {
    await call("request", { url: url("login"), jar: "a" });
    const form = { qty: "3" };
    const breakpoints = [at(ROUTES, "models")];
    await call("request", {
      url: url("models?tab=2"),
      method: "POST",
      form,
      jar: "a",
      breakpoints,
    });
    const variables = await call("context");
    has(
      variables,
      '$order = App\\Models\\Order {id: 7, user_id: 1, product_id: "7", qty: 2, status: "paid" (dirty, was "new"), product: App\\Models\\Product {id: 7, name: "Product 7", price: 750}}',
      '$draft = App\\Models\\Order (not in the database) {table: "window"}',
      '$noisy = Noisy {id: 3, user_id: 1, product_id: 3, qty: true, status: "new"',
      '$request = Illuminate\\Http\\Request {method: "POST", requestUri: "/models?tab=2", query: ["tab" => "2"], request: ["qty" => "3"]',
      /\$response = \S+RedirectResponse \{statusCode: 302, location: "http:\S+\/done"/,
      `$double = Closure($n) at ${at(ROUTES, "closure")}`,
      /\$user = .*name: "Ann"/,
    );
    lacks(variables, "$2y$", "static", "primaryKey");
    const get = (name, more) => call("property_get", { name, ...more });
    const paths = {
      "$order->status": '"paid"',
      "$order->product->name": '"Product 7"',
      "$order['qty']": "2",
      '$order->original["status"]': '"new"',
      "$order->primaryKey": '"id"',
      "$draft->table": '"window"',
      "$noisy->status": '"new"',
      "$noisy->note": '"none"',
      "$user->orders[1]->id": "3",
      "$user->orders[0]->user->orders[0]->user->name": '"Ann"',
      '$request->query["tab"]': '"2"',
      '$request->query->parameters["tab"]': '"2"',
      "$response->statusCode": "302",
    };
    for (const [path, value] of Object.entries(paths)) has(await get(path), `${path} = ${value}`);
    has(await get("$order->user"), "(not found: $order stores no such field");
    has(await get("$user"), "->password = ", "->orders = ");
    has(await get("$order", { raw: true }), "->primaryKey = ", "->attributes = ");
    has(await get("$order", { raw: true }), "::$booted = ");
    has(await get("$draft->table", { raw: true }), "= null");
    has(
      await call("eval", { expression: "$order->product" }),
      'App\\Models\\Product {id: 7, name: "Product 7"',
    );
    lacks(await call("run"), "ACCESSOR", "DEBUG");
  },
);

laravel(
  "a collection shows its items, in a stop, a logpoint and a post-mortem",
  async ({ call, url, at }) => {
    const place = at(ROUTES, "lists");
    const stop = await call("request", { url: url("lists"), breakpoints: [place] });
    has(
      stop,
      /\$orders = \S+Collection array\(30\) \[App\\Models\\Order \{id: 1, /,
      /Collection array\(120\) \[1, 2, 3/,
    );
    has(await call("property_get", { name: "$orders" }), /\[29\] = App\\Models\\Order \{id: 30, /);
    has(await call("property_get", { name: "$numbers", page: 3 }), "[119] = 120", "101–120 of 120");
    has(await call("property_get", { name: "$numbers[110]" }), "= 111");
    has(await call("rerun", { breakpoints: [], log: [`${place} {$orders[0]}`] }), "Order {id: 1, ");
    has(await call("request", { url: url("lists?fail=1") }), "post-mortem");
    has(await call("property_get", { name: "$orders[1]->status" }), '= "new"');
    has(await call("property_get", { name: "$orders->items[1]->attributes['qty']" }), "= 3");
  },
);

laravel(
  "a step reports a model's changes, and a service's counters come last",
  async ({ call, url, at }) => {
    await call("request", { url: url("steps"), breakpoints: [at(ROUTES, "steps")] });
    const steps = await call("step_over", { count: 5 });
    has(
      steps,
      /= 'paid';.*\n {2}\$order->status: "new" → "paid"\n\d/,
      /save\(\);\n {2}\$order: \(dirty\) → \(as stored\)\n/,
      /\n {2}\$order->product: \(unset\) → App\\Models\\Product \{id: 7/,
      '$names[1]: (unset) → "b"',
      /count\(\);\n {2}\$noisy->note: "none" → 30\n {2}\$db->queryLog/,
    );
    lacks(steps, "->original", "->changes", "->attributes");
    await call("run");
  },
);

laravel("Guzzle's messages show their target and status", async ({ call, url, at }) => {
  const stop = await call("request", { url: url("guzzle"), breakpoints: [at(ROUTES, "guzzle")] });
  has(
    stop,
    'Request {method: "PUT", host: "rates.test", port: 81, path: "/usd", query: "day=1"',
    "Response {statusCode: 502",
  );
  lacks(await call("context"), "open-sesame");
  has(await call("property_get", { name: "$answer->headers" }), '"Retry-After"');
});

laravel("a test's response shows its status and where it leads", async ({ call }) => {
  has(
    await call("run_command", { command: "phpunit tests/PageTest.php" }),
    /\$response = \S+TestResponse \{statusCode: 302, location: "\S+\/login"/,
  );
});

const symfony = realScenarios("symfony", {
  servers,
  files: {
    "src/Controller/ViewController.php": `<?php
namespace App\\Controller;
use Symfony\\Component\\HttpFoundation\\{JsonResponse, Request};
use Symfony\\Component\\Routing\\Annotation\\Route;

class ViewController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController
{
    public function __construct(private \\Doctrine\\ORM\\EntityManagerInterface $entities) {}

    #[Route('/views/{id}')]
    public function show(int $id, Request $request)
    {
        $order = $this->entities->find(\\App\\Entity\\Order::class, $id);
        $customer = $order->getCustomer();
        $response = new JsonResponse(['ok' => true], 201);
        $orders = $customer->getOrders(); // load
        $count = count($orders->toArray());
        return $response;
    }

    #[Route('/session')]
    public function session(Request $request)
    {
        $session = $request->getSession();
        $session->set('cart', 7); // session
        $this->addFlash('ok', 'Saved');
        return new JsonResponse();
    }

    #[Route('/dql')]
    public function dql()
    {
        $builder = $this->entities->createQueryBuilder()->select('o')->from(\\App\\Entity\\Order::class, 'o')
            ->where('o.status = :status')->setParameter('status', 'new')->setMaxResults(3);
        $query = $builder->getQuery();
        $response = new JsonResponse();
        $response->headers->setCookie(\\Symfony\\Component\\HttpFoundation\\Cookie::create('theme', 'dark'));
        return $response; // dql
    }
}
`,
  },
});

symfony(
  "Doctrine's proxies and collections say whether they are loaded, and stay so",
  async ({ call, url, at }) => {
    const breakpoints = [at("src/Controller/ViewController.php", "load")];
    await call("request", { url: url("views/7?a=b"), breakpoints });
    const variables = await call("context");
    has(
      variables,
      "$customer = App\\Entity\\Customer (not loaded) {id: 1}",
      /\$request = \S+ \{method: "GET", requestUri: "\/views\/7\?a=b", query: \["a" => "b"\], attributes: .*"id" => "7"/,
      /\$response = \S+ \{statusCode: 201, content: '\{"ok":true\}'/,
    );
    lacks(variables, "__initializer__", "__CG__");
    has(await call("property_get", { name: "$customer" }), "(not loaded)");
    has(
      await call("step_over"),
      "$customer: (not loaded) → ",
      '$customer->name, $order->customer->name: (unset) → "Ann"',
      /\$orders: \(unset\) → \S+PersistentCollection \(not loaded\)/,
    );
    has(await call("step_over"), "$count: (unset) → 15");
    has(
      await call("context"),
      "$customer = App\\Entity\\Customer (proxy) {id: 1",
      /\$orders = \S+PersistentCollection array\(15\) \[App\\Entity\\Order \{id: 1/,
    );
    has(await call("property_get", { name: "$orders[3]->status" }), '= "new"');
  },
);

symfony("a session shows its values, and none of its counters", async ({ call, url, at }) => {
  const breakpoints = [at("src/Controller/ViewController.php", "session")];
  has(await call("request", { url: url("session"), breakpoints }), "Session (not open)");
  const step = await call("step_over");
  has(step, "$session->cart: (unset) → 7");
  has(await call("step_over"), '$session->flashes["ok"]: (unset) → ["Saved"]');
  lacks(step, "usageIndex", "vendor objects");
});

symfony("a query shows its DQL, and a response its cookies", async ({ call, url, at }) => {
  const breakpoints = [at("src/Controller/ViewController.php", "dql")];
  await call("request", { url: url("dql"), breakpoints });
  const get = (name) => call("property_get", { name });
  has(await get("$query"), "WHERE o.status = :status", "->maxResults = 3");
  has(await get("$builder->parameters"), '"status"', '"new"');
  has(await get("$response->cookies"), "theme");
});

const PLUGIN = "wp-content/plugins/views/views.php";
const wordpress = realScenarios("wordpress", {
  servers,
  files: {
    [PLUGIN]: `<?php
add_action('wp', function () {
    global $wpdb, $wp_query;
    $post = get_post(10);
    $user = get_user_by('id', 1);
    $error = new WP_Error('sold_out', 'No mugs are left.', ['status' => 409]);
    $error->add('closed', 'The shop is closed.'); // objects
    $found = $wpdb->get_var('SELECT 42');
    return;
});
add_action('rest_api_init', fn () => register_rest_route('views', '/(?P<id>[0-9]+)', [
    'permission_callback' => fn ($request) => $request['id'] === '7', // permission
    'callback' => function ($request) {
        $response = new WP_REST_Response(['ok' => true], 201);
        return $response; // rest
    },
]));
add_action('init', fn () => isset($_GET['mail']) && wp_mail('nobody', 'Hello', '')); // mail
`,
  },
});

wordpress("posts, errors and users lead with what matters", async ({ call, url, at }) => {
  await call("request", { url: url("blue-mug/"), breakpoints: [at(PLUGIN, "objects")] });
  const variables = await call("context");
  has(
    variables,
    '$post = WP_Post {ID: 10, post_type: "post", post_status: "publish", post_title: "Blue mug"',
    '$error = WP_Error {errors: ["sold_out" => ["No mugs are left."]], error_data: ["sold_out" => ["status" => 409]]}',
    /\$user = WP_User \{roles: \["administrator"\], ID: "1", user_login: "admin"/,
    /\$wp_query = WP_Query \{query: .*found_posts: 1/,
  );
  lacks(variables, "user_pass", "dbpassword");
  has(await call("property_get", { name: "$user->user_login" }), '= "admin"');
  has(await call("step_over"), '$error->errors["closed"]: (unset) → ["The shop is closed."]');
  has(await call("step_over"), /\n\$found: \(unset\) → "42"\n/);
});

wordpress("a REST request shows its parameters, and a refusal its callback", async (s) => {
  const { call, url, at } = s;
  has(
    await call("request", { url: url("wp-json/views/7?qty=2"), breakpoints: [at(PLUGIN, "rest")] }),
    '$request = WP_REST_Request {method: "GET", route: "/views/7", URL: ["id" => "7"], GET: ["qty" => "2"]',
    '$response = WP_REST_Response {status: 201, data: ["ok" => true]',
  );
  has(
    await call("request", { url: url("wp-json/views/8") }),
    "HTTP 401",
    `\nrefused by {closure} at ${at(PLUGIN, "permission")}\n`,
  );
});

wordpress("a mail that wp_mail() gave up on is told", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("?mail") }),
    new RegExp(`^throw 1: .*Invalid address.* ← ${at(PLUGIN, "mail")}`, "m"),
  );
});
