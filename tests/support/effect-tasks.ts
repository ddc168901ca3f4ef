import { has, lacks } from "./client.ts";

const DESK = "wp-content/plugins/desk/desk.php";
const REPORTS = "routes/web/reports.php";
const ONBOARDED = "app/Http/Middleware/Onboarded.php";
const SALES = "src/Controller/SalesController.php";

/** What the tasks below need in each real application. */
export const EFFECT_FILES = {
  wordpress: {
    "wp-content/plugins/desk/views/crash.php": "<?php\n$price = null;\necho $price->amount();",
    [DESK]: `<?php
add_action('init', function () {
    global $wpdb;
    $task = $_GET['desk'] ?? '';
    if ($task === 'redirect') {
        wp_safe_redirect(home_url('/login')); // redirect
        exit; // exit
    }
    if ($task === 'deny') {
        wp_die('Members only', '', ['response' => 403]); // deny
    }
    if ($task === 'runs-on') {
        wp_safe_redirect(home_url('/login')); // runs on
    }
    if ($task === 'too-long') {
        $wpdb->insert($wpdb->posts, ['post_status' => str_repeat('x', 40)]); // too long
    }
    if ($task === 'misuse') {
        $wpdb->query($wpdb->prepare("UPDATE $wpdb->posts SET menu_order = %d WHERE ID = %d", 1)); // misuse
    }
    if ($task === 'crash') {
        add_filter('template_include', fn () => __DIR__ . '/views/crash.php');
    }
    if ($task === 'auth') {
        auth_redirect(); // auth
    }
    if ($task === 'nonce') {
        check_ajax_referer('desk', 'nonce', false);
        check_ajax_referer('desk', 'nonce', isset($_GET['strict'])); // nonce
    }
    if ($task === 'queries') {
        for ($id = 100; $id < 130; $id++) {
            get_post_meta($id, 'price', true); // loop
        }
        $wpdb->get_var("SELECT nope FROM $wpdb->posts"); // nope
    }
    if ($task === 'write') {
        update_option('desk', 'open'); // option
        wp_mail('ann@example.test', 'Desk', 'It is open', 'From: shop@example.test'); // mail
    }
    if ($task === 'remote') {
        wp_remote_get(home_url('/wp-includes/nothing.txt?token=abc123')); // remote
    }
});
add_action('rest_api_init', function () {
    register_rest_route('desk', '/close', [
        'permission_callback' => '__return_true',
        'callback' => function () {
            $busy = new WP_Error('busy', 'The desk is busy', ['status' => 409]); // busy
            $locked = new WP_Error('locked', 'The desk is locked', ['status' => 409]);
            return isset($_GET['locked']) ? $locked : $busy;
        },
    ]);
});`,
  },
  laravel: {
    [ONBOARDED]: `<?php
namespace App\\Http\\Middleware;

class Onboarded
{
    public function handle($request, $next)
    {
        if (!$request->has('onboarded')) {
            return redirect('/login'); // redirect
        }
        return $next($request);
    }
}`,
    [REPORTS]: `<?php
use App\\Models\\Order;
use Illuminate\\Support\\Facades\\{Cache, DB, Log, Route};

Route::get('/dashboard', fn () => 'Welcome')->middleware(App\\Http\\Middleware\\Onboarded::class);
Route::get('/report', function () {
    $total = 0;
    foreach (Order::all() as $order) {
        $total += $order->product->price; // loop
    }
    try {
        DB::table('orders')->where('nope', 7)->count(); // nope
    } catch (Exception $e) {
        Log::warning('no count');
    }
    Cache::put('total', $total);
    return ['total' => $total];
});
Route::get('/ship/{order}', function (Order $order) {
    DB::transaction(fn () => $order->update(['status' => 'shipped'])); // ship
    return response()->json(['error' => 'shipped twice'], 409); // conflict
});
Route::get('/check', fn () => request()->validate(['qty' => 'required', 'sku' => 'required'])); // check
Route::get('/dump-text', function () {
    Illuminate\\Support\\Str::of('mug')->upper()->dd(); // text
});
Route::get('/dump-order', function () {
    dd(Order::with('product')->whereKey(7)->get());
});
Route::get('/flaky', function () {
    retry(2, fn ($attempt) => $attempt > 1 ?: throw new RuntimeException('flaky'));
    return response()->json(['error' => 'upstream'], 503); // unavailable
});
Route::get('/early', function () {
    echo str_repeat(' ', 5000), 'left over'; // output
    flush();
    return redirect('/login'); // unsent
});
Route::get('/cached', function () {
    DB::statement('create temporary table cache (\`key\` varchar(99) primary key, value text, expiration int)');
    $store = new Illuminate\\Cache\\DatabaseStore(DB::connection(), 'cache');
    foreach ([1, 2] as $rate) $store->put('rate', $rate, 60);
    return 'rate ' . $store->get('rate');
});
Route::get('/refused', fn () => (new GuzzleHttp\\Client())->get(url('nothing?api_key=') . strrev('a4b5c6d7e8f9evil')));
Route::get('/dump', function () {
    dd(Order::count()); // dump
});`,
  },
  symfony: {
    [SALES]: `<?php
namespace App\\Controller;

use App\\Entity\\Order;
use Doctrine\\ORM\\EntityManagerInterface;
use Symfony\\Component\\Routing\\Annotation\\Route;

class SalesController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController
{
    public function __construct(private EntityManagerInterface $entities)
    {
    }

    #[Route('/sales')]
    public function sales()
    {
        $names = [];
        foreach ($this->entities->getRepository(Order::class)->findAll() as $order) {
            $names[] = $order->getProduct()->getName(); // loop
        }
        return $this->json(count($names));
    }

    #[Route('/sales/close')]
    public function close()
    {
        $this->entities->find(Order::class, 7)->setStatus('closed');
        $this->entities->flush(); // flush
        return $this->redirectToRoute('order', ['id' => 7]); // redirect
    }
}`,
  },
};

const get = ({ call, url }, path, more = {}) => call("request", { url: url(path), ...more });
const inOneCall = (app, name, perform) => ({ app, name, calls: 1, tokens: 400, perform });

/** Questions that one call must answer. Each task checks its answer. */
export const EFFECT_TASKS = [
  inOneCall("wordpress", "Why this 302, in WordPress?", async (s) => {
    has(await get(s, "?desk=redirect"), `302 Found, set at ${s.at(DESK, "redirect")}\n`);
  }),
  inOneCall("wordpress", "Why this 403, in WordPress?", async (s) => {
    const outcome = await get(s, "?desk=deny");
    has(outcome, `403 Forbidden, set at ${s.at(DESK, "deny")}\nended by wp_die there`);
  }),
  inOneCall("wordpress", "Who ended this request?", async (s) => {
    has(await get(s, "?desk=redirect"), `\nended by exit at ${s.at(DESK, "exit")}\n`);
  }),
  inOneCall("wordpress", "Which query is repeated or failed, in WordPress?", async (s) => {
    has(
      await get(s, "blue-mug/?desk=queries"),
      new RegExp(`^×30 SELECT post_id, meta_key.* ← ${s.at(DESK, "loop")}$`, "m"),
      new RegExp(`^query failed: Unknown column 'nope'.* ← ${s.at(DESK, "nope")}$`, "m"),
    );
  }),
  inOneCall("laravel", "Why this 302, in Laravel?", async (s) => {
    has(await get(s, "dashboard"), `302 Found, set at ${s.at(ONBOARDED, "redirect")}\n`);
  }),
  inOneCall("laravel", "Why this 403, in Laravel?", async (s) => {
    await s.call("request", { url: s.url("login"), jar: "ann" });
    const form = { email: "ann@example.test", password: "ann-pass" };
    await s.call("request", { url: s.url("login"), jar: "ann", form });
    // Logging in is no part of the question.
    s.transcript.length = 0;
    const outcome = await get(s, "orders/8", { jar: "ann" });
    const line = s.at("app/Http/Controllers/OrderController.php", "authorize");
    has(outcome, "403 Forbidden", "AuthorizationException", line);
    lacks(outcome, "set at");
  }),
  inOneCall("laravel", "Why this 419, in Laravel?", async (s) => {
    const outcome = await get(s, "login", { method: "POST" });
    has(outcome, "HTTP 419", "TokenMismatchException", "VerifyCsrfToken");
    lacks(outcome, "set at", "unknown status");
  }),
  inOneCall("laravel", "Which query is repeated or failed, in Laravel?", async (s) => {
    const outcome = await get(s, "report");
    has(
      outcome,
      new RegExp(`^×30 select \\* from .products. where .* ← ${s.at(REPORTS, "loop")}$`, "m"),
      new RegExp(`^query failed: Unknown column 'nope'.* ← ${s.at(REPORTS, "nope")}$`, "m"),
    );
    lacks(outcome, /files? changed/);
  }),
  inOneCall("symfony", "Why this 302, in Symfony?", async (s) => {
    has(await get(s, "sales/close"), `302 Found, set at ${s.at(SALES, "redirect")}\n`);
  }),
  inOneCall("symfony", "Which query is repeated, in Symfony?", async (s) => {
    const outcome = await get(s, "sales");
    has(outcome, new RegExp(`^×30 SELECT .* FROM products .* ← ${s.at(SALES, "loop")}$`, "m"));
    lacks(outcome, /files? changed/);
  }),
];
