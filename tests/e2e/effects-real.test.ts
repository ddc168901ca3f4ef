import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { EFFECT_FILES, EFFECT_TASKS } from "../support/effect-tasks.ts";
import { realScenarios } from "../support/real-apps.ts";

const scenarios = Object.fromEntries(
  Object.entries(EFFECT_FILES).map(([name, files]) => [name, realScenarios(name, { files })]),
);
const { wordpress, laravel } = scenarios;
const DESK = "wp-content/plugins/desk/desk.php";
const REPORTS = "routes/web/reports.php";
const ONCE = { only: ["nginx"] };

for (const [name, scenario] of Object.entries(scenarios)) {
  scenario("one call says why this status, and which query stands out", async (s) => {
    for (const { app, perform } of EFFECT_TASKS) if (app === name) await perform(s);
  });
}

/** Requests that read, write, fail and redirect. */
const PATHS = {
  wordpress: ["blue-mug/?desk=queries", "?desk=write", "?desk=redirect", "?desk=deny"],
  laravel: ["report", "ship/7", "dashboard", "dashboard?onboarded=1"],
  symfony: ["sales", "sales/close", "orders/7"],
};

/** WordPress stores the time of day in its transients, and keys its schedule by it. */
const withoutTimes = (dump) =>
  dump.replace(/\b1\d{9}(\.\d+)?\b/g, "TIME").split("\n").filter((row) =>
    !row.includes(",'cron',")
  );

/** A page of output may end in the middle of a line. */
const joined = (body) => body.replaceAll("\n", "");

for (const [name, paths] of Object.entries(PATHS)) {
  scenarios[name]("responses and database are the same with and without xdbg", async (s) => {
    async function replay(send) {
      await s.resetDatabase();
      const responses = [];
      for (const path of paths) responses.push(await send(s.url(path)));
      return { responses, database: withoutTimes(await s.dumpDatabase()) };
    }
    await s.resetDatabase();
    const untouched = withoutTimes(await s.dumpDatabase());
    const plain = await replay(async (url) => {
      const response = await fetch(url, { redirect: "manual", headers: { connection: "close" } });
      const { status, headers } = response;
      return { status, location: headers.get("location"), body: joined(await response.text()) };
    });
    const debugged = await replay(async (url) => {
      await s.call("request", { url });
      const head = await s.call("output", { stream: "headers" });
      const body = joined(await wholeBody(s));
      const location = /^location: (.*)/im.exec(head)?.[1] ?? null;
      return { status: Number(head.split(" ")[1]), location, body };
    });
    assert.notDeepEqual(plain.database, untouched);
    assert.deepEqual(debugged, plain);
  });
}

async function wholeBody({ call }) {
  let body = "";
  for (let page = 1;; page++) {
    const text = await call("output", { page });
    body += text.replace(/\(page \d+ of \d+.*\)$|^\(body is empty\)$/, "");
    if (!text.endsWith(`next: page ${page + 1})`)) return body;
  }
}

wordpress("mail, HTTP calls and a REST error name the plugin's line", async (s) => {
  const { call, url, at } = s;
  await s.resetDatabase();
  has(await call("request", { url: url("?desk=write") }), "1 mail");
  has(
    await call("output", { stream: "sql" }),
    new RegExp(`^INSERT INTO .wp_options.*'desk', 'open'.* ← ${at(DESK, "option")}$`, "m"),
  );
  has(
    await call("output", { stream: "effects", find: "mail to" }),
    `mail to ann@example.test: "Desk" ← ${at(DESK, "mail")}`,
  );
  has(
    await call("request", { url: url("?desk=remote") }),
    `nothing.txt?token=[masked] → 404 ← ${at(DESK, "remote")}`,
  );
  const busy = await call("request", { url: url("?rest_route=/desk/close") });
  has(busy, `HTTP 409 Conflict, set at ${at(DESK, "busy")}`);
  const missing = await call("request", { url: url("no-such-page/") });
  has(missing, /404 Not Found, set at wp-includes\/class-wp.php:\d+ in WP::handle_404/);
  has(missing, /^the query before it found no row: SELECT .*post_name = /m);
  lacks(missing, "ended by");
}, ONCE);

wordpress("what WordPress refuses or overrides in silence is told", async ({ call, url, at }) => {
  const get = (path) => call("request", { url: url(path) });
  has(
    await get("?desk=too-long"),
    "query failed: wpdb found post_status too long or invalid in a query on wp_posts, " +
      `which was never sent ← ${at(DESK, "too long")}`,
  );
  const misused = await get("?desk=misuse");
  has(
    misused,
    "WordPress objects to wpdb::prepare: The query does not contain the correct number of " +
      `placeholders (2) for the number of arguments passed (1). ← ${at(DESK, "misuse")}`,
  );
  lacks(misused, "incorrectly</strong>");
  has(await get("?desk=runs-on"), `the script ran on after the redirect at ${at(DESK, "runs on")}`);
  lacks(await get("?desk=redirect"), "ran on");
  has(
    await get("wp-admin/admin-ajax.php?action=nothing"),
    'ended by wp_die there, under if (! has_action( "wp_ajax_nopriv_{$action}" ))',
  );
}, ONCE);

wordpress("settings and the core's globals are no leads", async ({ call, url }) => {
  const noRoute = await call("request", { url: url("?rest_route=/desk/nothing") });
  has(noRoute, "404 Not Found, set at");
  lacks(noRoute, "found no row");
  const crash = await call("request", { url: url("?desk=crash") });
  has(crash, /^\$price = null\n\(\d+ more variables: context\)$/m);
}, ONCE);

wordpress("an exit in the core names the plugin's line that called it", async (s) => {
  const { call, url, at } = s;
  has(
    await call("request", { url: url("?desk=auth") }),
    `set at ${at(DESK, "auth")}\nended by exit there`,
  );
  has(
    await call("request", { url: url("?desk=nonce&strict") }),
    new RegExp(`ended by exit at .*${at(DESK, "nonce")}`),
  );
  lacks(await call("request", { url: url("?desk=nonce") }), "ended by");
}, ONCE);

laravel("a response's status, validation errors and dd() name their lines", async (s) => {
  const { call, url, at } = s;
  await s.resetDatabase();
  has(await call("request", { url: url("ship/7") }), `set at ${at(REPORTS, "conflict")}`);
  has(await call("output", { stream: "sql" }), "['shipped', 7]", `COMMIT ← ${at(REPORTS, "ship")}`);
  const invalid = await call("request", { url: url("check") });
  has(invalid, "HTTP 302", at(REPORTS, "check"), "qty: validation.", "sku: validation.");
  has(await call("request", { url: url("dump") }), `${at(REPORTS, "dump")}\nended by dd there`);
  has(await call("request", { url: url("flaky") }), `set at ${at(REPORTS, "unavailable")}`);
  const model = await call("request", { url: url("dump-order") });
  has(model, /Order \{#\d+ attributes: array:\d+ \[ "id" => 7 /, '"name" => "Product 7"');
  lacks(model, "primaryKey");
  has(await call("request", { url: url("dump-text") }), /ended by dd/, at(REPORTS, "text"));
}, ONCE);

laravel("a response that early output kept from being sent is named", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("early") }),
    `header status 302 failed: output had begun at ${at(REPORTS, "output")} ← ${
      at(REPORTS, "unsent")
    }`,
  );
  lacks(await call("request", { url: url("dashboard") }), "output had begun");
}, ONCE);

laravel(
  "the cache's own failed insert is no news, and a refused call's key stays masked",
  async (s) => {
    const cached = await s.call("request", { url: s.url("cached") });
    has(cached, "rate 2");
    lacks(cached, "query failed");
    const refused = await s.call("request", { url: s.url("refused") });
    has(refused, /ClientException: .*api_key=\[masked\]/);
    lacks(refused, "live9f8e");
  },
  ONCE,
);
