import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

scenario(
  "a step shows what a string or an array gained, however long it is",
  async ({ write, call }) => {
    await write({
      "grow.php": `<?php
function grow($row, $page, $few, $many, $stack) {
    $row .= '<td>9</td>';
    $page .= '<li>last</li>';
    $page .= str_repeat('é', 300) . 'end';
    array_push($few, ...range(1, 9));
    $many[] = 'new';
    array_unshift($stack, 'first');
    $page = 'x' . $page;
    return;
}
grow(str_repeat('<td></td>', 6), str_repeat('<li>item</li>', 900), ['a'], range(1, 5000), range(1, 5000));
`,
    });
    await call("run_command", { command: "php grow.php", breakpoints: ["grow.php:3"] });
    const steps = await call("step_over", { count: 7 });
    has(
      steps,
      '$row: added "<td>9</td>" (54 → 64 bytes)',
      '$page: added "<li>last</li>" (11700 → 11713 bytes)',
      /\$page: now ends in "é+end" \(11713 → 12316 bytes\)/,
      "$few: added [1 => 1, 2 => 2, ",
      '$many: added [5000 => "new"] (5000 → 5001 entries)',
      /\$stack: array\(5000\) .* → array\(5001\) \["first", 1/,
    );
    lacks(steps, "$stack: added", /'x' \. \$page;\n {2}\$page: (added|now)/);
  },
);

scenario("a vendor object's counters never push out a real change", async ({ write, call }) => {
  const counters = Array.from({ length: 6 }, (_, n) => `c${n}`);
  await write({
    "vendor/meter.php": `<?php
class Meter {
    public ${counters.map((name) => `$${name} = 0`).join(", ")};
    function tick() { ${counters.map((name) => `$this->${name}++;`).join(" ")} return 1; }
}`,
    "meter.php": `<?php
require __DIR__ . '/vendor/meter.php';
class Report { static $made = 0; public $a, $b, $total = 0;
    function add() {
        $this->total = $this->a->tick() + $this->b->tick();
        $this->a->tick();
        return;
    }
}
$report = new Report(); [$report->a, $report->b] = [new Meter(), new Meter()];
$report->add();
`,
  });
  lacks(
    await call("run_command", { command: "php meter.php", breakpoints: ["meter.php:5"] }),
    "static $made:",
  );
  has(await call("step_over"), /\n\$this->total: 0 → 2\n\(\d+ changes inside vendor objects\)/);
  has(await call("step_over"), "$this->a->c0: 1 → 2");
});

// The real applications run on one PHP, so this puts the reading of views on every version.
scenario(
  "a subclass reads by its parent's view, and none of its code runs",
  async ({ write, call }) => {
    await write({
      "basket.php": `<?php
namespace Doctrine\\Common\\Collections {
    class ArrayCollection { private $elements; function __construct($all) { $this->elements = $all; } }
}
namespace {
    class Basket extends Doctrine\\Common\\Collections\\ArrayCollection {
        function __get($name) { echo 'MAGIC'; }
    }
    $basket = new Basket(['mug' => new Basket([2, 3])]);
    echo 'done';
}`,
    });
    const stop = await call("run_command", {
      command: "php basket.php",
      breakpoints: ["basket.php:10"],
    });
    has(stop, '$basket = Basket ["mug" => Basket [2, 3]]');
    has(await call("property_get", { name: '$basket["mug"][1]' }), "= 3");
    has(await call("property_get", { name: "$basket", raw: true }), "Basket {elements: ");
    lacks(await call("run"), "MAGIC");
  },
);

scenario("a variable that gets another object has changed no property", async ({ write, call }) => {
  await write({
    "swap.php": `<?php
class Price { public $cents; function __construct($cents) { $this->cents = $cents; }
    function double() { $this->cents *= 2; return $this; } }
function swap($price, $other) {
    $price = $price->double();
    $price = $other;
    return;
}
swap(new Price(1), new Price(7));
`,
  });
  await call("run_command", { command: "php swap.php", breakpoints: ["swap.php:5"] });
  has(
    await call("step_over", { count: 2 }),
    "$price->cents: 1 → 2",
    "$price: Price {cents: 2} → Price {cents: 7}",
  );
});
