import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { HAS_SYMFONY, order, SYMFONY, SYMFONY_MOUNTS } from "../support/apps.ts";
import { has } from "../support/client.ts";
import { browse } from "../support/network.ts";
import { scenarios } from "../support/stack.ts";

const register = scenarios({ mounts: HAS_SYMFONY ? SYMFONY_MOUNTS : [] });
const scenario = (name, body) =>
  register(name, async (s) => {
    await s.write(SYMFONY);
    await browse(s.url("symfony.php/warm-up"));
    await body({
      ...s,
      post: (body, more) =>
        s.call("request", {
          url: s.url("symfony.php/orders?page=2"),
          method: "POST",
          body,
          ...more,
        }),
    });
  }, { ignore: !HAS_SYMFONY });

const within = (tokens, text) =>
  assert.ok(encode(text).length < tokens, `${encode(text).length} tokens:\n${text}`);

scenario(
  "a stop in a controller, among the container and the request, is short and useful",
  async ({ post, call, at }) => {
    const stop = await post(order(20), { breakpoints: [at("src/OrderController.php", "reply")] });
    has(
      stop,
      "in App\\OrderController->create",
      "$total = 34.0",
      '"page" => "2"',
      '"sku" => "A"',
      /#1–\d in vendor code\n#\d \{main\} symfony.php/,
    );
    within(800, stop);
    has(
      await call("property_get", { name: '$request->headers->headers["content-type"]' }),
      '["application/json"]',
    );
    has(await call("step_into"), "/usr/share/php/Symfony/", "#1 App\\OrderController->create");
    has(await call("run"), "HTTP 200", '{"total":34,"page":"2"}');
  },
);

scenario(
  "a 500 behind Symfony's error page has its post-mortem",
  async ({ post, call, url, at }) => {
    const thrown = await post(order(-20));
    has(
      thrown,
      "HTTP 500",
      "error page: An Error Occurred",
      "post-mortem: DomainException: The total is negative: -6",
      "$discount = 5.0",
      "#1 App\\OrderController->create",
    );
    within(800, thrown);
    has(await call("context", { stackDepth: 1 }), "$order = ");
    has(
      await post('{"items":[{"sku":"A","qty":"two","price":1}]}'),
      "post-mortem: TypeError",
      "#1 App\\Cart->__construct",
      '$item = ["sku" => "A", "qty" => "two"',
    );
    has(
      await post("{}"),
      /post-mortem: ErrorException: (Warning|Notice): Undefined (array key|index)/,
      "App\\OrderController->create",
      "$order = []",
    );
    const deep = await call("request", { url: url("symfony.php/link?to=nowhere") });
    has(
      deep,
      "RouteNotFoundException",
      `App\\OrderController->link ${at("src/OrderController.php", "link")}`,
      '$route = "order_nowhere"',
    );
    within(800, deep);
    has(await call("request", { url: url("symfony.php/nowhere") }), "HTTP 404", "No route found");
  },
);
