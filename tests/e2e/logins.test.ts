import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { has, lacks } from "../support/client.ts";
import { LOGINS } from "../support/logins.ts";
import { realScenarios } from "../support/real-apps.ts";

const APPS = {
  wordpress: realScenarios("wordpress", { servers: ["nginx"] }),
  laravel: realScenarios("laravel", { servers: ["nginx"] }),
};
const SEEN = { wordpress: '$login = "ann"', laravel: /^break at .*OrderController.*show/ };

for (const { app, name, calls, tokens, perform } of LOGINS) {
  APPS[app](name, async (s) => {
    has(await perform(s), SEEN[app]);
    const spent = s.transcript.reduce((sum, { text }) => sum + encode(text).length, 0);
    assert.ok(s.transcript.length <= calls && spent <= tokens, `${spent} tokens`);
    const cookies = await s.call("property_get", { name: "$_COOKIE" });
    has(cookies, "[masked]");
    lacks(cookies, "eyJpdiI6", /ann\|\d+\|\w/);
    has(await s.call("run"), "200 OK");
  });
}

APPS.laravel(
  "a login is refused without the jar, and leads back to the page with it",
  async (s) => {
    const { call, url } = s;
    const form = { email: "ann@example.test", password: "ann-pass" };
    has(await call("request", { url: url("login"), form }), "HTTP 419");
    const ann = { jar: "ann", followRedirects: true };
    has(
      await call("request", { url: url("orders/7"), ...ann }),
      "GET /orders/7 302 → GET /login 200",
    );
    const page = await call("request", { url: url("login"), form, ...ann });
    has(page, "POST /login 302 → GET /orders/7 200", "Order 7");
  },
);
