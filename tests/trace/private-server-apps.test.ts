import assert from "node:assert/strict";
import { has } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const scenario = realScenarios("laravel");

scenario("a traced login holds, and a traced page is the same", async ({ call, url, server }) => {
  const jar = "ann";
  await call("request", { url: url("login"), jar });
  const form = { email: "ann@example.test", password: "ann-pass" };
  has(
    await call("request", { url: url("login"), jar, form, trace: true }),
    "HTTP 302",
    `(private ${server === "apache" ? "Apache" : "php-fpm"}`,
  );
  const seen = [];
  for (const trace of [false, true]) {
    const outcome = await call("request", { url: url("orders/7"), jar, trace });
    has(outcome, "HTTP 200");
    seen.push([/^\d+ queries/m.exec(outcome)[0], await call("output", { stream: "body" })]);
  }
  assert.deepEqual(seen[1], seen[0]);
});
