import { has, lacks } from "../support/client.ts";

const DEALS = "wp-content/plugins/deals/deals.php";

/** The benchmark counts these tasks' calls and tokens. Each checks that its answer names the cause. */
export const TRACE_TASKS = [{
  app: "wordpress",
  name: "Where does this text come from?",
  calls: 1,
  tokens: 600,
  async perform({ call, url, at }) {
    has(
      await call("request", { url: url("blue-mug/"), track: "0,00 EUR" }),
      `${at(DEALS, "format")}  return number_format(`,
      "⇒ $cents = 1250, deals_rate() = 0",
      /meta_value = "1250" read from the database: SELECT .* FROM wp_postmeta/,
      /return \$settings\['rate'\] \?\? 0; +⇒ \$settings = null/,
      `json_decode("{'rate': 0.8}", true) = null  ${at(DEALS, "decode")}`,
    );
  },
}, {
  app: "laravel",
  name: "Where was this value lost?",
  calls: 1,
  tokens: 600,
  async perform({ call, url, at }) {
    const form = {
      name: "Max",
      email: `${crypto.randomUUID()}@x.test`,
      remember_token: "tok-4711",
    };
    const text = await call("request", { url: url("api/customers"), form, track: "tok-4711" });
    has(
      text,
      "came in with the request's body",
      `${at("app/Billing/InvoiceController.php", "create")}  return Customer::create(`,
      'remember_token: "tok-4711" was dropped by Model::fillableFromArray',
    );
    lacks(text, "Went out");
  },
}, {
  app: "wordpress",
  name: "Which filter changed it?",
  calls: 2,
  tokens: 700,
  async perform({ call, url, at }) {
    await call("request", { url: url("blue-mug/") });
    has(
      await call("trace", { hook: "the_title" }),
      /Deals_Titles::tidy .* unchanged/,
      /Deals_Titles::rename .* CHANGED "Blue mug" → "Blue cup"/,
      `never ran: deals_badge, added at ${at(DEALS, "badge")}, and removed at ${
        at(DEALS, "remove")
      }`,
    );
  },
}, {
  app: "wordpress",
  name: "Who wrote this global?",
  calls: 2,
  tokens: 500,
  async perform({ call, url, at }) {
    await call("request", { url: url("blue-mug/") });
    has(
      await call("trace", { writes: "$post" }),
      new RegExp(`global \\$post = WP_Post \\{ID: 1,.* deals_related  ${at(DEALS, "clobber")}`),
    );
  },
}, {
  app: "laravel",
  name: "The story of a Laravel request",
  calls: 1,
  tokens: 1200,
  async perform({ call, url }) {
    const text = await call("request", { url: url("api/invoices/1?code=spring"), trace: true });
    has(
      text,
      /\n#\d+ InvoiceController::show\(User \{id: 1/,
      /\[InvoiceIssued\] #\d+ Listeners::skipHeld\(.*\) = false/,
      /Invoice::lineTotal\(2, 150\) = 300, then 4 more with other arguments: .*odd one: #\d+ \(1, 950\) = 0/,
      /Discounts::apply\(3800\) = 380/,
      /#\d+ resources\/views\/invoice.blade.php/,
    );
    lacks(text, "vendor/", "storage/framework");
  },
}];
