import assert from "node:assert/strict";
import { has } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const wordpress = realScenarios("wordpress");
const laravel = realScenarios("laravel");
const symfony = realScenarios("symfony");

wordpress("a breakpoint stops in a plugin", async ({ call, url, write, at }) => {
  const file = "wp-content/plugins/sale/sale.php";
  await write({
    [file]: `<?php
add_filter('shop_price', function ($text, $cents) {
    return "only $text"; // sale
}, 10, 2);`,
  });
  const stop = await call("request", { url: url("blue-mug/"), breakpoints: [at(file, "sale")] });
  has(stop, at(file, "sale"), "$cents = 1250");
  has(await call("run"), "200 OK", "Blue mug");
});

laravel("a breakpoint stops in a route and in its queued job", async (app) => {
  const { call, url, write, at, sql } = app;
  await app.resetDatabase();
  await write({
    "routes/web/ship.php": `<?php
Route::get('/ship/{order}', function (App\\Models\\Order $order) {
    App\\Jobs\\ShipOrder::dispatch($order);
    return view('order', ['order' => $order]); // view
});`,
  });
  const [route, job] = [at("routes/web/ship.php", "view"), at("app/Jobs/ShipOrder.php", "ship")];
  has(await call("request", { url: url("ship/7"), breakpoints: [route] }), route);
  has(await call("run"), "200 OK", "2 of Product 7: new");
  const command = "php artisan queue:work --once";
  has(await call("run_command", { command, breakpoints: [job] }), job);
  await call("run");
  assert.equal(await sql("SELECT status FROM orders WHERE id = 7"), "shipped");
});

symfony("a breakpoint stops in a controller", async ({ call, url, at }) => {
  const line = at("src/Controller/OrderController.php", "render");
  has(await call("request", { url: url("orders/7"), breakpoints: [line] }), line, "$id = 7");
  has(await call("run"), "200 OK", "2 of Product 7: new");
});
