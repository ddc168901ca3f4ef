import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const FILES = {
  "vendor/lib.php": `<?php
function each_of(array $items, callable $callback) {
    $count = count($items);
    foreach ($items as $item) {
        $callback($item);
    }
    return $count;
}
`,
  "order.php": `<?php
require __DIR__ . '/vendor/lib.php';
class Order { public $tags = ['a', 'b']; public $lines = []; }
function tax($amount) {
    $rate = 0.5; // rate
    try { throw new RuntimeException('harmless'); } catch (Exception $e) {}
    return $amount * $rate; // taxed
}
function checkout(Order $order) {
    $order->tags[] = 'gift'; // start
    $order->lines[0]['item']['qty'] = 1;
    $order->lines[0]['item']['qty'] = 2; // deep
    $tax = tax(10); // call
    $sum = 0; // after
    foreach ([3, 4] as $price) { // each
        $sum += $price; // add
    }
    for ($i = 0; $i < 2; $i++) { // for
        $sum *= 2; // double
    }
    $count = each_of([7], function ($item) { // vendor
        $seen = $item; // callback
    });
    return $sum + $tax; // end
}
echo checkout(new Order());
`,
};

function start({ write, call, at }, ...marks) {
  return write(FILES).then(() =>
    call("run_command", {
      command: "php order.php",
      breakpoints: marks.map((mark) => at("order.php", mark)),
    })
  );
}

scenario("a step shows only what changed, nested changes included", async (s) => {
  await start(s, "start");
  assert.equal(
    await s.call("step_over"),
    `break at order.php:11 in checkout (step)\n> 11 | $order->lines[0]['item']['qty'] = 1;\n$order->tags[2]: (unset) → "gift"`,
  );
  await s.call("step_over");
  has(await s.call("step_over"), '$order->lines[0]["item"]["qty"]: 1 → 2');
});

scenario("count lists each line with its own changes, a loop's head included", async (s) => {
  await start(s, "after");
  const listing = await s.call("step_over", { count: 8 });
  has(
    listing,
    "14 | $sum = 0; // after\n  $sum: (unset) → 0\n15 | foreach ([3, 4] as $price) { // each\n  $price: (unset) → 3\n" +
      "16 | $sum += $price; // add\n  $sum: 0 → 3\n15 | foreach ([3, 4] as $price) { // each\n  $price: 3 → 4\n16 | $sum += $price; // add\n  $sum: 3 → 7\n",
    "19 | $sum *= 2; // double\n  $sum: 7 → 14\n18 | for ($i = 0; $i < 2; $i++) { // for\n  $i: 0 → 1\n",
    "(8 steps)",
  );
});

scenario("until steps until its expression is true, or says why it gave up", async (s) => {
  await start(s, "start");
  has(
    await s.call("step_over", { until: "$sum > 10" }),
    /\(\$sum > 10 is true after \d+ steps\)/,
    "$sum: 7 → 14",
  );
  has(await s.call("step_over", { until: "$sum >" }), "until is not true after 1 step: ParseError");
  has(
    await s.call("step_over", { until: "false" }),
    "$sum: 14 → 28",
    "script finished",
    "stdout: 33",
  );
});

scenario(
  "step_into enters a call, and step_out shows its value where the engine offers it",
  async (s) => {
    await start(s, "call");
    has(
      await s.call("step_into"),
      "break at order.php:5 in tax (step)",
      "$amount = 10",
      "#1 checkout order.php:13",
    );
    const out = await s.call("step_out");
    has(out, "break at order.php:14 in checkout (step)", "$tax = 5.0");
    assert.equal(out.includes("tax returned 5.0"), s.xdebug >= 3.2, out);
  },
);

scenario(
  "steps across calls name each function, and put a result down to its calling line",
  async (s) => {
    await start(s, "call");
    has(
      await s.call("step_into", { until: "isset($tax)" }),
      "in tax($amount = 10) order.php\n5 | $rate",
      "13 | (goes on) $tax = tax(10); // call\n  $tax: (unset) → 5.0",
    );
  },
);

scenario("skipVendor passes through vendor code to a callback, and back", async (s) => {
  await start(s, "end", "double");
  await s.call("breakpoint_clear");
  await s.call("run", { to: s.at("order.php", "vendor") });
  const stop = await s.call("step_into", { skipVendor: true });
  has(
    stop,
    "break at order.php:22 in {closure} (step)",
    "$item = 7",
    "#1 each_of vendor/lib.php:5",
  );
  has(
    await s.call("step_into", { skipVendor: true, count: 2 }),
    "break at order.php:24 in checkout",
  );
});

scenario("run takes to, once", async (s) => {
  await start(s, "start");
  has(
    await s.call("run", { to: s.at("order.php", "add") }),
    "break at order.php:16 in checkout (reached)",
  );
  has(
    await s.call("run", { to: s.at("order.php", "start") }),
    "script finished",
    "order.php:10 was not reached",
  );
});

scenario("a breakpoint that interrupts a step leaves no phantom stop", async (s) => {
  await start(s, "call", "rate");
  has(await s.call("step_over"), "break at order.php:5 in tax (breakpoint 2, hit 1)");
  has(await s.call("run"), "script finished");
});

scenario("false conditions, logpoints and throws on the way do not lose a step", async (s) => {
  await s.write(FILES);
  const at = (mark) => s.at("order.php", mark);
  await s.call("run_command", {
    command: "php order.php",
    breakpoints: [at("call"), `${at("rate")} if $amount > 99`],
    log: [`${at("taxed")} rate={$rate}`, `${at("after")} tax={$tax}`],
  });
  has(
    await s.call("step_over"),
    "break at order.php:14 in checkout (step)",
    "$tax: (unset) → 5.0",
    "log order.php:14 tax=5.0",
  );
  has(await s.call("run"), "order.php:7 rate=0.5\norder.php:14 tax=5.0");
});

scenario("a step that lands on a breakpoint counts as its hit, once", async (s) => {
  await start(s, "after", "add");
  has(
    await s.call("step_over", { count: 5 }),
    "break at order.php:16 in checkout (breakpoint 2, hit 1)",
  );
  has(await s.call("run"), "(breakpoint 2, hit 2)");
});

scenario(
  "a step tells of an exception that comes out of its line, and a series ends with its frame",
  async ({ write, call }) => {
    await write({
      "throw.php":
        "<?php\nfunction fail() { throw new Exception('no'); }\nfunction work() {\n  $a = 1;\n  fail();\n}\ntry {\n  work();\n} catch (Exception $e) {\n  $b = 1;\n  $c = 2;\n}\n",
    });
    await call("run_command", { command: "php throw.php", breakpoints: ["throw.php:4"] });
    has(
      await call("step_over", { count: 9 }),
      "5 | fail();\n  line 5 threw Exception: no\nbreak at throw.php:10 in {main} (2 steps)",
    );
    await call("rerun", { breakpoints: ["throw.php:8"] });
    has(await call("step_over"), "break at throw.php:10", "line 8 threw Exception: no");
  },
);

scenario("a change to a shared object is told once, by its own path", async ({ write, call }) => {
  await write({
    "shared.php":
      "<?php\n$db = (object) ['tables' => []];\n$app = (object) array_map(function () use ($db) { return (object) ['db' => $db]; }, array_flip(['a', 'b', 'c']));\nunset($db);\n$app->a->db->tables['t'] = 1;\necho 1;\n",
  });
  await call("run_command", { command: "php shared.php", breakpoints: ["shared.php:5"] });
  has(
    await call("step_over"),
    /\n\$app->a->db->tables\["t"\]: \(unset\) → 1 \(and by 2 other paths\)$/,
  );
});

scenario("a step says when its file was edited during the pause", async ({ write, call }) => {
  const code = "<?php\n$a = 1;\n$b = 2;\n$c = 3;\n$d = 4;\n";
  await write({ "edited.php": code });
  await call("run_command", { command: "php edited.php", breakpoints: ["edited.php:2"] });
  lacks(await call("step_over"), "was edited");
  await write({ "edited.php": `${code}// later\n` });
  has(await call("step_over"), "this file was edited after the run began");
});

scenario("step_out of a discarded call survives a read of a frame that has ended", async (s) => {
  await s.write({
    "ended.php": `<?php
function inner() {
    return 1; // inner
}
function middle($a, $b, $c) { return inner(); }
function outer($a, $b, $c) { return middle($a, $b, $c); }
function later() {
    [$a, $b, $c, $d, $e, $f, $g, $h, $i, $j, $k, $l, $m, $n, $o, $p] = range(1, 16);
    echo "clean"; // later
}
outer(1, 2, 3);
later();
echo " end";`,
  });
  const breakpoints = ["inner", "later"].map((mark) => s.at("ended.php", mark));
  await s.call("run_command", { command: "php ended.php", breakpoints });
  has(await s.call("context", { stackDepth: 1 }), "$c = 3");
  await s.call("run");
  has(await s.call("step_out"), "break at ended.php:13");
  has(await s.call("run"), "exit code 0", "clean end");
});

scenario("xdebug_break() stops, before and after any step", async ({ write, call }) => {
  await write({
    "break.php":
      "<?php\nfunction f() {\n  xdebug_break();\n  return 1;\n}\nf();\nf();\nf();\necho 'end';\n",
  });
  has(
    await call("run_command", { command: "php break.php" }),
    "break at break.php:4 in f (xdebug_break())",
  );
  has(await call("step_over"), "break at break.php:7");
  has(await call("step_over"), "break at break.php:4 in f (xdebug_break())");
  has(await call("run"), "break at break.php:4 in f (xdebug_break())", "#1 {main} break.php:8");
  has(await call("run"), "stdout: end");
});

scenario("watches show in every stop, marked when they change", async (s) => {
  has(
    await s.call("watch", { add: ["count($order->tags)", "$order->nope()"] }),
    "watching count($order->tags), $order->nope()",
  );
  has(
    await start(s, "start"),
    "watch count($order->tags) = 2\n",
    "watch $order->nope() = (Error: Call to undefined method Order::nope())",
  );
  has(await s.call("step_over"), "watch count($order->tags) = 3 (changed, was 2)");
  assert.equal(
    await s.call("watch", { remove: ["$order->nope()"] }),
    "watch count($order->tags) = 3",
  );
  lacks(await s.call("step_over"), "changed,");
  has(await s.fail("watch", { remove: ["$x"] }), "count($order->tags)");
});

scenario(
  "a change far into a long list is seen, and one beyond reach is admitted",
  async ({ write, call }) => {
    await write({
      "list.php":
        "<?php\n$short = range(0, 299); $long = range(0, 9999);\n$short[250] = -1;\n$long[9000] = -1;\necho 1;\n",
    });
    await call("run_command", { command: "php list.php", breakpoints: ["list.php:3"] });
    has(await call("step_over"), "$short[250]: 250 → -1");
    has(await call("step_over"), "$long is too large to compare in full");
  },
);

scenario("a long series of steps is cut, and output has them all", async ({ write, call }) => {
  await write({ "loop.php": "<?php\n$n = 0;\nwhile ($n < 999) {\n  $n++;\n}\n" });
  await call("run_command", { command: "php loop.php", stopOnEntry: true });
  has(
    await call("step_over", { until: "$n === 300" }),
    "$n: 0 → 1",
    /\d+ more steps: output with stream "steps"/,
    "$n: 299 → 300",
  );
  has(await call("output", { stream: "steps" }), "$n: 149 → 150", "next: page 2");
}, { only: ["local"] });

scenario("step_out names the line that threw, and not the one that it began on", async (s) => {
  await s.write({
    "out.php": "<?php\nfunction work() {\n  $a = 1;\n  throw new RangeException('x');\n}\n" +
      "try {\n  work();\n} catch (Exception $e) {\n  echo 'caught';\n}\n",
  });
  await s.call("run_command", { command: "php out.php", breakpoints: ["out.php:3"] });
  has(await s.call("step_out"), "break at out.php:9", "line 4 threw RangeException: x");
});
