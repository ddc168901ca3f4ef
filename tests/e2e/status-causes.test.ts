import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";
import { scenarios } from "../support/stack.ts";

const PLUGIN = "wp-content/mu-plugins/causes.php";
const servers = ["nginx"];

const wordpress = realScenarios("wordpress", {
  servers,
  files: {
    [PLUGIN]: `<?php
function route($name, $callback) {
    $options = ['callback' => $callback, 'permission_callback' => '__return_true'];
    add_action('rest_api_init', fn () => register_rest_route('c/v1', "/$name", $options));
}
function coupon($status) { return new WP_Error('no_coupon', 'No coupon', ['status' => $status]); }
route('added', function () {
    coupon(400);
    $errors = new WP_Error(); // added
    $errors->add('name', 'Name missing', ['status' => 400]);
    return $errors;
});
route('bare', function () {
    coupon(500);
    return new WP_Error('no_stock', 'No stock'); // bare
});
route('two', function () {
    $sent = new WP_REST_Response(['no token'], 400); // first
    $unsent = new WP_REST_Response(['banned'], 400); // second
    return $sent;
});
route('inner', function () {
    rest_do_request('/c/v1/added');
    return new WP_Error('closed', 'Closed', ['status' => 400]); // outer
});
add_action('wp_ajax_nopriv_reset', function () {
    status_header(403); // forbid
    wp_die('no'); // reset
});
add_action('wp_ajax_nopriv_url', function () {
    wp_remote_get(get_option('api_base') . '/v1/rates'); // url
});
add_action('wp_ajax_nopriv_table', function () {
    global $wpdb;
    require_once ABSPATH . 'wp-admin/includes/upgrade.php';
    $wpdb->query('START TRANSACTION');
    $wpdb->query('UPDATE wp_posts SET menu_order = 0 WHERE ID = 1');
    dbDelta("CREATE TABLE wp_notes (\\nid int NOT NULL\\n);");
});
add_action('wp_ajax_nopriv_manual', function () {
    global $wpdb;
    $wpdb->query('SET autocommit=0'); // manual
    $wpdb->query('UPDATE wp_posts SET menu_order = 8 WHERE ID = 1');
});
`,
  },
});

wordpress("a REST error is put down to the object that was returned", async ({ call, url, at }) => {
  const get = (name) => call("request", { url: url(`?rest_route=/c/v1/${name}`) });
  has(await get("added"), `HTTP 400 Bad Request, set at ${at(PLUGIN, "added")}\n`);
  has(await get("bare"), `Internal Server Error, set at ${at(PLUGIN, "bare")}\n`);
  has(await get("two"), `set at ${at(PLUGIN, "first")}\n`);
  has(await get("inner"), `HTTP 400 Bad Request, set at ${at(PLUGIN, "outer")}\n`);
});

wordpress("what WordPress undoes or refuses is told, and its probes are not", async (s) => {
  const ajax = (name) =>
    s.call("request", { url: s.url(`wp-admin/admin-ajax.php?action=${name}`) });
  const at = (mark) => s.at(PLUGIN, mark);
  has(await ajax("reset"), `status 403 was set at ${at("forbid")}, and replaced at ${at("reset")}`);
  has(
    await ajax("url"),
    new RegExp(`^request /v1/rates failed: .*valid URL.* ← ${at("url")}$`, "m"),
  );
  lacks(await ajax("table"), "failed", "COMMIT");
  has(await ajax("manual"), `no COMMIT followed: SET autocommit=0 ← ${at("manual")}`);
});

const laravel = realScenarios("laravel", {
  servers,
  files: {
    "routes/web/causes.php": `<?php
Route::get('/payed', fn () => App\\Models\\Order::where('status', 'payed')->first() ?? response('', 404));`,
  },
});

laravel("a 404 shows the query of PDO that found no row", async ({ call, url }) => {
  has(await call("request", { url: url("payed") }), /found no row: select .*\['payed'\]/);
});

const scenario = scenarios({}, ["local"]);

scenario("a later header is not credited with a status that it did not set", async (s) => {
  await s.write({
    "moved.php": "<?php\nheader('Location: /a', true, 301);\nheader('Location: /b');",
    "line.php": "<?php\nheader('HTTP/1.1 404 Not Found');\nhttp_response_code(403);",
  });
  const get = (file) => s.call("request", { url: s.url(file) });
  has(await get("moved.php"), "set at moved.php:2, its Location at moved.php:3");
  has(await get("line.php"), "HTTP 404 Not Found, set at line.php:2");
});
