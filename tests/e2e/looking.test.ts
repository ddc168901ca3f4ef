import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const servers = ["nginx"];
const ROUTES = "routes/web/looking.php";

const laravel = realScenarios("laravel", {
  servers,
  files: {
    [ROUTES]: `<?php
use App\\Models\\Order;

Route::get('/lazy', function () {
    $order = Order::find(7);
    $order->product_id = 3; // before
    return 'product ' . $order->product->id;
});
Route::get('/dates', function () {
    $period = Carbon\\CarbonPeriod::create('2024-03-01', '2024-03-05');
    $length = Carbon\\CarbonInterval::days(3);
    $copy = Order::find(7)->replicate(); // dates
    return 'ok';
});`,
  },
});

laravel("a path in a logpoint loads no relation unless asked to", async ({ call, url, at }) => {
  const logged = (code) =>
    call("request", { url: url("lazy"), log: [`${at(ROUTES, "before")} ${code}`] });
  has(
    await logged("{$order->qty} {$order->product->id}"),
    "\nproduct 3\n",
    " 2 (Error: product is not loaded",
  );
  has(await logged("{($order->product->id)}"), "\nproduct 7\n");
});

laravel("the throw that our cookie causes stops only those who name it", async ({ call, url }) => {
  has(
    await call("request", { url: url("dates"), stopOnException: "Exception" }),
    "script finished",
  );
  has(
    await call("request", { url: url("dates"), stopOnException: "DecryptException" }),
    "break at",
  );
});

laravel("periods read as dates, and a deep cache is no change", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("dates"), breakpoints: [at(ROUTES, "dates")] }),
    /\$period = Carbon\\CarbonPeriod \{start: .*2024-03-01/,
    /\$length = Carbon\\CarbonInterval \{.*d: 3/,
  );
  lacks(await call("step_over"), "wildcardsCache");
});

const PLUGIN = "wp-content/mu-plugins/looking.php";
const wordpress = realScenarios("wordpress", {
  servers,
  files: {
    [PLUGIN]: `<?php
add_action('wp_ajax_nopriv_look', function () {
    global $wpdb;
    $query = new WP_Query(['post_type' => 'post']);
    $result = $wpdb->query('SELECT nope'); // fail
    $query->the_post();
    return;
});`,
  },
});

wordpress("a step shows a failed query's error, and the loop's turn", async ({ call, url, at }) => {
  const breakpoints = [at(PLUGIN, "fail")];
  await call("request", { url: url("wp-admin/admin-ajax.php?action=look"), breakpoints });
  has(await call("step_over"), /\$wpdb->last_error: "" → "Unknown column/);
  has(await call("step_over"), "$query->current_post: -1 → 0");
});
