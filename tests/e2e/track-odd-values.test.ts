import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

scenario("the one turn that added another number is followed, and kept in the story", async (s) => {
  const source = (cents) =>
    `function price($cents) {
    return $cents / 100;
}
$sum = 0;
for ($i = 1; $i <= 40; $i++) {
    $sum += price($i === 23 ? 999900 : ${cents});
}
echo $sum;`;
  has(await way(s, source("1000"), "10389"), "= 9999 in turn 23; each time: 10 ×22, 9999, 10 ×17");
  has(await s.call("trace"), /= 10, then 39 more; odd one: #\d+ \(999900\) = 9999/);
  has(await way(s, source("100 * $i"), "10796"), "= 9999 in turn 23");
});

scenario("a subtotal that is only echoed is found by adding up its writes", async (s) => {
  const source = `foreach ([[10.1, 20.2], [100.1, 23.2, 0.3]] as $prices) {
    $sum = 0;
    foreach ($prices as $price) $sum += $price;
    $sum -= 5;
    echo "<td>$sum</td>";
}`;
  has(await way(s, source, "25.3"), "each time: 10.1, 20.2", ":5  $sum -= 5;");
  has(await way(s, source, "118.6"), "each time: 100.1, 23.2, 0.3");
});

scenario("of a mapped list, the item that gave another number is followed", async (s) => {
  const source = `function amount($price) {
    return (float) $price;
}
$prices = [...array_fill(0, 46, '10.00'), '1,250.00', ...array_fill(0, 13, '10.00')];
echo array_sum(array_map('amount', $prices));`;
  has(await way(s, source, "591"), /⇒ \$price = "1,250.00"/);
});

scenario("a change that was made twice names both callers", async (s) => {
  const source = `class Cart {
    public $total = 72.25;
    function coupon($off) { $this->total -= $off; }
}
function preview($cart) {
    $cart->coupon(7.5);
}
$cart = new Cart();
preview($cart);
$cart->coupon(7.5);
echo "Pay {$cart->total}";`;
  has(await way(s, source, "57.25"), /← :7 {2}\$cart->coupon/, /← :11 {2}\$cart->coupon/);
});

scenario("a number that stands alone is told from the same within a text", async (s) => {
  const source = `function cents($price) {
    return (int) ($price * 100);
}
$order = ['ref' => 'INV-1998', 'price' => 19.99];
echo json_encode(['ref' => $order['ref'], 'amount' => cents($order['price'])]);`;
  has(await way(s, source, "1998"), /^:3 {2}return \(int\)/m);
});

scenario("the callback of array_walk is followed by what it writes", async (s) => {
  const source = `function bill($net) {
    $prices = ['gross' => $net * 1.19];
    array_walk($prices, function (&$price) {
        // Cents are cut off.
        $price = floor($price);
    });
    return $prices['gross'];
}
echo 'Due ', bill(41.5);`;
  const answer = await way(s, source, "49");
  has(answer, /← :6 {2}\$price = floor/);
  lacks(answer, "gave null");
});

scenario("of a line's several values, the one between the text's words is followed", async (s) => {
  const source = `$limit = 1 + 2;
$rate = 90 + 9;
echo "Showing $limit items, shipping $rate EUR";`;
  const [steps] = (await way(s, source, "Showing 3 items")).split("Code that may bear");
  has(steps, /\$limit = 1 \+ 2/);
  lacks(steps, /\$rate = 90/);
});

scenario("a function that gives another argument back has lost nothing", async (s) => {
  const source = `function audit($data, $given) {
    return $data;
}
function insert($given) {
    $data = ['title' => $given['title'], 'body' => $given['body'] ?? ''];
    return audit($data, $given);
}
echo json_encode(insert(['title' => 'Feedback', 'content' => 'The lid was broken']));`;
  has(await way(s, source, "The lid was broken"), /Lost or replaced:\n\S+:7 /);
});

const ROUTES = "routes/web/odd.php";
const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    [ROUTES]: `<?php
function renewal() {
    return Illuminate\\Support\\Carbon::parse('2026-01-31')->addMonth(); // renewal
}
Route::get('/renewal', fn () => view('renewal', ['day' => renewal()]));
Route::get('/quantity', function (Illuminate\\Http\\Request $request) {
    $request->merge(['qty' => (int) $request->input('quantity', 1)]); // merge
    return ['qty' => $request->input('qty')];
});
Route::get('/lone', function () {
    Event::listen('paid', fn () => false);
    event('paid');
});
`,
    "resources/views/renewal.blade.php": "<p>Renews {{ $day->format('M j, Y') }}</p>\n",
  },
});

laravel("a date that a view formats is followed to where it was made", async (app) => {
  const answer = await app.call("request", { url: app.url("renewal"), track: "Mar 3, 2026" });
  has(answer, new RegExp(`^← \\S*:${app.at(ROUTES, "renewal").split(":")[1]} {2}return `, "m"));
});

laravel("a field that a merge into the request replaced names that line", async (app) => {
  has(
    await app.call("request", { url: app.url("quantity?qty=48"), track: "48" }),
    `lost or replaced:\n${app.at(ROUTES, "merge")}`,
    'qty: "48" → 1',
  );
});

laravel("an event's only listener is not said to have kept another from running", async (app) => {
  has(
    await app.call("request", { url: app.url("lone"), trace: true }),
    "; no later listener was seen to be added",
  );
});

const PLUGIN = "wp-content/mu-plugins/stock.php";
const wordpress = realScenarios("wordpress", {
  servers: ["nginx"],
  files: {
    [PLUGIN]: `<?php
add_action('init', function () {
    register_post_meta('post', 'stock', ['sanitize_callback' => 'absint']); // register
    if (isset($_GET['stock'])) update_post_meta(1, 'stock', $_GET['stock']);
});
add_action('wp_footer', function () {
    echo '<p>', strtoupper('thanks for coming'), '</p>';
});
add_action('wp_footer', function () {
    $limit = apply_filters('stock_limit', 1300) + 37;
    echo "<p>Showing $limit items</p>";
});
`,
  },
});

wordpress("a sanitizer that a registration added names that registration", async (app) => {
  has(
    await app.call("request", { url: app.url("?stock=-37"), track: "-37" }),
    `← added to the hook at ${app.at(PLUGIN, "register")}`,
  );
});

wordpress("the earlier callbacks of an action do not bear on a later one's text", async (app) => {
  const answer = await app.call("request", { url: app.url(), track: "Showing 1337 items" });
  has(answer, /\$limit = apply_filters/);
  lacks(answer, "strtoupper");
});
