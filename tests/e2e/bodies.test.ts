import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const servers = ["nginx"];

const wordpress = realScenarios("wordpress", {
  servers,
  files: {
    "wp-content/plugins/bodies/bodies.php": `<?php
add_action('init', function () {
    if (isset($_GET['refuse'])) wp_die('You may not <b>refund</b> this order.', '', 403);
    if (isset($_GET['stray'])) echo 'left over';
    if (isset($_GET['nothing'])) exit;
});
if (isset($_GET['blocks'])) {
    add_filter('pre_option_template', fn () => 'twentytwentythree');
    add_filter('pre_option_stylesheet', fn () => 'twentytwentythree');
}
`,
  },
});

wordpress("a page is its title and text, and find searches the whole", async ({ call, url }) => {
  for (const path of ["blue-mug/", "blue-mug/?blocks"]) {
    const outcome = await call("request", { url: url(path) });
    has(outcome, /^page: Blue mug.* of HTML: output\)\ntext: /im);
    lacks(outcome, "<", "Skip to content");
    assert.ok(encode(outcome).length <= 250, outcome);
  }
  has(await call("output"), "<!DOCTYPE html>");
  has(
    await call("output", { find: "CANONICAL" }),
    /^1 match in body:\n\d+: <link rel="canonical" href=".*blue-mug\/" \/>$/,
  );
  has(await call("output", { find: "no such words" }), '"no such words" is not in body');
  has(await call("output", { stream: "headers", find: "content-type" }), "text/html");
});

wordpress("a login page names its form", async ({ call, url }) => {
  const outcome = await call("request", { url: url("wp-login.php") });
  has(outcome, /^form POST \S+wp-login.php: log, pwd, rememberme; hidden: redirect_to/m);
  assert.ok(encode(outcome).length <= 250, outcome);
});

wordpress("a rerun says what became of the body", async ({ call, url, sql, resetDatabase }) => {
  await call("request", { url: url("blue-mug/") });
  has(await call("rerun"), /^same body as in the last run: Blue mug/im);
  await sql(
    "update wp_posts set post_content = concat(post_content, '<p>Sold out</p>') where ID = 10",
  );
  has(await call("rerun"), /since the last run: .* → ".*Sold out"/);
  lacks(await call("request", { url: url("blue-mug/?other") }), "last run");
  await resetDatabase();
});

wordpress("wp_die, stray output and an empty body are named", async ({ call, url }) => {
  has(
    await call("request", { url: url("?refuse") }),
    "error page: ",
    "message: You may not refund this order.",
  );
  has(await call("request", { url: url("blue-mug/?stray") }), "before the page: left over");
  has(await call("request", { url: url("?nothing") }), "(empty body)");
});

const laravel = realScenarios("laravel", {
  servers,
  debug: true,
  files: {
    "routes/web/bodies.php": `<?php
Route::get('/dd', function () { dd(['qty' => 3, 'note' => 'a <b>'], 9.5); });
Route::get('/broken', function () { throw new DomainException('The <cart> is "empty"'); });
Route::get('/inertia', fn () => '<html><body><div data-page="' . e('{"props":{"total":5}}') . '"></div>');
Route::get('/list', fn () => ['data' => array_map(fn ($id) => ['id' => $id], range(1, 500)), 'total' => 500]);
Route::get('/blank', fn () => '<html><body><div id="app"></div>');
Route::get('/latin', fn () => response("<html><body>Gr\\xf6\\xdfe")->header('Content-Type', 'text/html; charset=iso-8859-1'));
`,
    "tests/CartTest.php": `<?php
function price($cents) {
    throw new DomainException("no price for $cents", 0, new Exception('inner')); // thrown
}
class CartTest extends PHPUnit\\Framework\\TestCase {
    function testTotal() {
        $total = 6;
        echo "total is $total\\n";
        $this->assertSame(5, $total); // total
    }
    function testSameWords() {
        $total = 6; $other = true;
        $this->assertSame(5, $total); // same
    }
    function testLines() {
        $this->assertEquals(['a' => 1, 'b' => 2], ['a' => 1, 'b' => 3], "custom\\n\\n4) words"); // lines
    }
    /** @dataProvider rows */
    function testRows($n) {
        $this->assertLessThan(0, $n); // rows
    }
    function rows() { return array_map(fn ($n) => [$n], range(0, 24)); }
    function testPrice() {
        price(3); // price
    }
    function testThrows() { $this->expectException(LogicException::class); } // unmet
    function testExpected() { $this->expectException(DomainException::class); price(1); }
    function testSkipped() { $this->markTestSkipped('later'); }
    function testRisky() {}
}
`,
    "tests/PageTest.php": `<?php
require __DIR__ . '/TestCase.php';
class PageTest extends Tests\\TestCase {
    function testPage() {
        $response = $this->get('/broken');
        $this->assertSame(200, $response->status()); // status
    }
}
`,
  },
});

laravel("dd() is its values, and a debug page its message", async ({ call, url }) => {
  const dumped = await call("request", { url: url("dd") });
  has(dumped, 'dump: array:2 [ "qty" => 3 "note" => "a <b>" ]\ndump: 9.5');
  lacks(dumped, "Sfdump", "post-mortem", "error page");
  const page = await call("request", { url: url("broken") });
  has(page, 'error page: The <cart> is "empty" (500');
  lacks(page, "Symfony Docs", "Stack Trace");
  const json = await call("request", {
    url: url("broken"),
    headers: { Accept: "application/json" },
  });
  has(
    json,
    '{"message":"The <cart> is \\"empty\\"","exception":"DomainException"',
    /"trace":"\(\d+ frames: output\)"/,
  );
});

laravel("long JSON is its first items, and output has the whole", async ({ call, url }) => {
  has(await call("request", { url: url("list") }), '{"id":5},…495 more items],"total":500}');
  has(await call("output", { find: '"id":377' }), "1 match");
});

laravel("find gives a form's hidden fields, which then submit it", async ({ call, url }) => {
  await call("request", { url: url("login"), jar: "ann" });
  for (const find of ["<form", "_token", "hidden"]) {
    has(
      await call("output", { find }),
      /^form POST .*\n {2}hidden: \{"_token":"\w{40}"\}\n {2}other fields: email, password/m,
    );
  }
  const hidden = JSON.parse(/hidden: (.*)/.exec(await call("output", { find: "<form" }))[1]);
  const form = { ...hidden, email: "ann@example.test", password: "ann-pass" };
  has(await call("request", { url: url("login"), method: "POST", form, jar: "ann" }), "HTTP 302");
});

laravel("PHPUnit's failures each have their own name, message and line", async ({ call, at }) => {
  const place = (mark) => at("tests/CartTest.php", mark);
  const outcome = await call("run_command", { command: "phpunit tests/CartTest.php" });
  has(
    outcome,
    "Tests: 33, ",
    `FAILED CartTest::testTotal at ${place("total")} (throw `,
    `FAILED CartTest::testSameWords at ${place("same")} (throw `,
    "custom 4) words Failed asserting that two arrays are equal. - 'b' => 2 + 'b' => 3",
    `FAILED CartTest::testPrice at ${place("thrown")} ← ${place("price")} (throw `,
    "DomainException: no price for 3",
    `FAILED CartTest::testThrows at ${
      place("unmet")
    }\n  Failed asserting that exception of type "LogicException" is thrown.`,
    "total is 6",
  );
  for (let n = 0; n < 25; n++) {
    has(
      outcome,
      new RegExp(`#${n} \\(${n}\\) at ${place("rows")}.*\n  Failed asserting that ${n} is less`),
    );
  }
  lacks(outcome, "testExpected", "testSkipped", "testRisky", "post-mortem", "no price for 1");
  const number = (name) => Number(new RegExp(`${name} .*\\(throw (\\d+)\\)`).exec(outcome)[1]);
  has(await call("context", { throw: number("testSameWords") }), "$other = true");
  lacks(await call("context", { throw: number("testTotal") }), "$other");
  has(await call("property_get", { name: "$n", throw: number("#7") }), "$n = 7");

  const testdox = await call("run_command", {
    command: "phpunit --testdox --colors=always tests/CartTest.php",
  });
  has(testdox, `FAILED Cart > Same words at ${place("same")}`, "DomainException: no price for 3");
  const passing = await call("run_command", {
    command: "phpunit --filter 'Expected|Skipped' tests/CartTest.php",
  });
  lacks(passing, "throw");
});

laravel(
  "a lone failing test has its variables, and the exception behind its 500",
  async ({ call, at }) => {
    has(
      await call("run_command", { command: "phpunit tests/PageTest.php" }),
      `FAILED PageTest::testPage at ${at("tests/PageTest.php", "status")}`,
      /during it, throw \d+: DomainException: The <cart> is "empty" at routes\/web\/bodies.php:3/,
      "$response = ",
    );
  },
);

laravel(
  "a page that a script draws says so, and a page reads in its own charset",
  async ({ call, url }) => {
    has(await call("request", { url: url("inertia") }), 'data-page: {"props":{"total":5}}');
    has(await call("request", { url: url("blank") }), "(no visible text)");
    has(await call("request", { url: url("latin") }), "text: Größe");
    has(await call("output", { find: "größe" }), "1 match");
  },
);
