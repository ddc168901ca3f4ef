import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";
import { bugsOf } from "../trace/bugs.ts";
import { TRACE_TASKS } from "../trace/tasks.ts";

const [wordpress, laravel, symfony] = ["wordpress", "laravel", "symfony"].map((name) =>
  realScenarios(name, { servers: ["nginx"], files: bugsOf(name) })
);

for (const { app, name, perform } of TRACE_TASKS) ({ wordpress, laravel })[app](name, perform);

wordpress("hooks that never ran, ignored errors and echoed HTML", async ({ call, url, at }) => {
  const deals = (mark) => at("wp-content/plugins/deals/deals.php", mark);
  has(
    await call("request", { url: url("blue-mug/"), trace: true }),
    /\[the_title\] #\d+ Deals_Titles::rename\("Blue mug"\) = "Blue cup"/,
    /wp_insert_term\("", "category"\) made WP_Error\("empty_term_name"/,
  );
  has(
    await call("trace", { hook: "plugins_loaded" }),
    `never ran: deals_too_late, added at ${deals("late")}, after the hook last fired`,
  );
  has(
    await call("trace", { track: "Free shipping today" }),
    `a callback of plugins_loaded. Never ran: deals_too_late, added at ${deals("late")}, after`,
  );
  has(
    await call("trace", { hook: "wp_head" }),
    `added at ${deals("typo")} to wp_haed, which never fired`,
  );
  has(
    await call("trace", { hook: "deals_unused" }),
    /^never ran: ArrayObject::count, added at [^,]*$/m,
  );
  lacks(await call("trace", { hook: "wp_footer" }), "never ran: {closure}");
  has(await call("trace", { hook: "shop_prices" }), "no firing", "These did fire: shop_price.");
  has(await call("trace", { track: "Prices include VAT & delivery" }), `\n${deals("footer")}  `);
  has(
    await call("trace", { track: "Blue mug" }),
    `${deals("rename")}  return strtr(`,
    '→ "Blue cup"',
  );
  has(
    await call("trace", { calls: "get_option(deals_settings)" }),
    "1 call of get_option",
    deals("decode"),
  );
});

laravel("a total, its listeners, its template and its comparison", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("api/invoices/1?code=spring"), track: "3,80 EUR" }),
    `${at("app/Billing/Discounts.php", "percent")}  return intdiv(`,
    "⇒ $cents = 3800, $percent = 10",
    "each time: 300, 350, 1650, 1500, 0",
    "return 0;  ⇒ under if ($price > 900) with $price = 950",
  );
  has(
    await call("trace", { hook: "InvoiceIssued" }),
    /Listeners::hold .*\$event->order->status = "held"\n/,
    /Listeners::skipHeld .*STOPPED the rest: returned false\n skipped: Listeners::notify/,
  );
  has(
    await call("trace", { writes: "->status" }),
    "1 write",
    at("app/Billing/Listeners.php", "hold"),
  );
  has(
    await call("trace", { track: "Payable within 41 days" }),
    "\nresources/views/invoice.blade.php:7  ",
  );
  has(
    await call("trace", { track: "For Ann" }),
    "\nresources/views/invoice.blade.php:5  ",
    "from `users`",
  );
  await call("request", { url: url("api/invoices/1") });
  has(
    await call("trace", { compare: true }),
    'query(): "spring" → "none"',
    `${at("app/Billing/Discounts.php", "known")}  they part at if (!isset(`,
  );
});

laravel("the middleware that stopped the rest", async ({ call, url }) => {
  await call("request", { url: url("api/regional") });
  has(
    await call("trace", { hook: "middleware" }),
    /Authenticate::handle .*STOPPED the rest: threw\n skipped: .*RequireRegion/,
  );
});

laravel("a label and a value of Blade lead to their own row", async ({ call, url }) => {
  const cents = await call("request", { url: url("api/orders-page"), track: "1100 cents" });
  has(cents, "\nresources/views/orders.blade.php:2  ", "⇒ $each->id = 1 ");
  lacks(cents, "public/index.php", "bootstrap/app.php");
  has(await call("trace", { track: "Order #11" }), "orders.blade.php:5  ", "id = 11 read from");
  has(
    await call("trace", { writes: "$order" }),
    "then probably: resources/views/orders.blade.php:4",
  );
});

laravel("a number that a cast has cut leads back to its column", async ({ call, url }) => {
  has(
    await call("request", { url: url("api/whole-price"), track: "47.00" }),
    'castAttribute("price", "47.85") = 47',
    'price = "47.85" read from the database',
  );
});

laravel("records that are left out, and sums", async ({ call, url }) => {
  has(
    await call("request", { url: url("api/report"), track: "Product 4" }),
    /Reports::counts\(Order \{id: 4,.*\) = false/,
  );
  has(
    await call("trace", { track: "35.32" }),
    "each time: 8.03, 27.29",
    "config/shop.php:3  'tax' =>",
  );
  has(
    await call("request", { url: url("api/catalog"), track: "Product 7" }),
    "Reports::hidden(750) = true",
  );
  has(await call("trace", { track: "Product 2" }), `$items['Product1']: "Product 2" → "Product 3"`);
  has(await call("trace", { track: "Product 6" }), /array_slice.*"Product 6" was dropped/);
  const form = { status: "shipped", note: "Leave at door" };
  has(
    await call("request", { url: url("api/ship/1"), form, track: "shipped" }),
    '"shipped" → "review"',
  );
  has(
    await call("trace", { track: "Leave at door" }),
    /->validate\(.*note: "Leave at door" was dropped/,
  );
  has(await call("trace", { track: "review" }), /database: update `orders` .*\["review", 1\]/);
});

symfony("a fee from a listener, shown by Twig", async ({ call, url, at }) => {
  const surcharge = at("src/Shipping/BulkyGoods.php", "surcharge");
  await call("request", { url: url("quotes/5") });
  const text = await call("request", { url: url("quotes/5"), track: "17.29 EUR" });
  has(text, "\ntemplates/quote.html.twig:5  ", `${surcharge}  $quote->setFee(`);
  lacks(text, "var/cache");
  has(
    await call("trace", { hook: "quote.made" }),
    /BulkyGoods::__invoke .*STOPPED the rest: stopped propagation; \$this->fee = 1729\n skipped: FreeShipping::waive/,
  );
  has(
    await call("trace", { writes: "->fee" }),
    `${at("src/Shipping/Quote.php", "set")} ← ${surcharge}`,
  );
  has(await call("trace", { track: "Arrives within 41 days" }), "\ntemplates/quote.html.twig:6  ");
});
