import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";
import { scenarios } from "../support/stack.ts";

const SALE = "wp-content/plugins/sale/sale.php";
const EVENTS = "routes/web/events.php";
const LISTENER = "src/Greeter.php";

const wordpress = realScenarios("wordpress", {
  servers: ["nginx"],
  files: {
    [SALE]: `<?php
add_action('init', function () {
    $task = $_GET['sale'] ?? '';
    if ($task === 'option') {
        update_option('sale', wp_rand()); // option
    }
    if ($task === 'warn') {
        wp_list_pluck([['id' => 1]], 'price'); // warn
    }
    if ($task === 'throw') {
        throw new DomainException('No sale'); // throw
    }
});
add_filter('shop_price', function ($text) {
    return "only $text"; // price
});`,
  },
});
const laravel = realScenarios("laravel", {
  servers: ["nginx"],
  files: {
    "app/Paid.php": "<?php namespace App; class Paid {}",
    [EVENTS]: `<?php
Illuminate\\Support\\Facades\\Event::listen(function (App\\Paid $paid) {
    return 'noted'; // listener
});
Route::get('/pay', fn () => event(new App\\Paid())); // fire`,
  },
});
const symfony = realScenarios("symfony", {
  servers: ["nginx"],
  files: {
    [LISTENER]: `<?php
namespace App;

class Greeter implements \\Symfony\\Component\\EventDispatcher\\EventSubscriberInterface
{
    public static function getSubscribedEvents(): array
    {
        return ['kernel.request' => 'greet'];
    }

    public function greet($event)
    {
        return 'hello'; // greet
    }
}`,
  },
});

wordpress("the core folds to the hooks that it fires", async ({ call, url, at }) => {
  const stop = await call("request", { url: url("blue-mug/"), breakpoints: [at(SALE, "price")] });
  has(
    stop,
    '#1–2 in vendor code: apply_filters("shop_price")\n#3 shop_price wp-content/plugins/shop/',
    /^#5–\d+ in vendor code: apply_filters\("the_content"\)$/m,
  );
  has(await call("stack", { all: true }), '#2 apply_filters("shop_price") wp-includes/plugin.php');
  has(await call("step_into", { skipVendor: true }), /^break at wp-content\//m);
  has(await call("request", { url: url("?sale=throw") }), at(SALE, "throw"), 'do_action("init")');
});

wordpress("a stop, a log line and a warning in the core name the plugin's line", async (s) => {
  const { call, url, at } = s;
  const option = url("?sale=option");
  await call("request", { url: option });
  const stop = await call("request", {
    url: option,
    breakpoints: ["update_option if $option === 'sale'"],
  });
  has(stop, ` in update_option ← ${at(SALE, "option")} (breakpoint`);
  const log = await call("request", { url: option, log: ["update_option name={$option}"] });
  has(log, `name="sale" ← ${at(SALE, "option")}`);
  has(
    await call("request", { url: url("?sale=warn") }),
    new RegExp(`key "price" at wp-includes/class-wp-list-util.php:\\d+ ← ${at(SALE, "warn")}`),
  );
});

wordpress("--vendor moves a plugin out of project code, and the core in", async (s) => {
  const { call, url, at } = s;
  const stop = await call("request", { url: url("blue-mug/"), breakpoints: [at(SALE, "price")] });
  has(stop, "#2 apply_filters wp-includes/plugin.php");
  lacks(stop, "plugins/shop/");
}, { flags: ["--vendor", "wp-content/plugins/shop", "--vendor", "!wp-includes/plugin.php"] });

laravel("dispatch folds to the event's class", async ({ call, url, at }) => {
  const stop = await call("request", { url: url("pay"), breakpoints: [at(EVENTS, "listener")] });
  has(stop, /^#1–\d+ in vendor code: dispatch\(App\\Paid\)$/m, at(EVENTS, "fire"));
});

symfony("dispatch folds to the event's name", async ({ call, url, at }) => {
  const stop = await call("request", { url: url(), breakpoints: [at(LISTENER, "greet")] });
  has(stop, /^#1–\d+ in vendor code: dispatch\("kernel.request"\)$/m);
});

scenarios()("a step goes through a library's warning, which names its caller", async (stack) => {
  const { call, write, at } = stack;
  await write({
    "vendor/acme/ratio.php": "<?php\nfunction first($list) {\n    return $list[0];\n}\n",
    "warn.php": `<?php
require 'vendor/acme/ratio.php';
$first = first([]); // call
$next = 1; // next`,
  });
  const place = at("warn.php", "call");
  await call("run_command", { command: "php warn.php", breakpoints: [place] });
  has(await call("step_over"), `break at ${at("warn.php", "next")}`);
  has(await call("run"), `at vendor/acme/ratio.php:3 ← ${place}`);
});
