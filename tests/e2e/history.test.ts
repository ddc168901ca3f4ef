import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const PRICE = `<?php
namespace App;
function helper($n) { return $n; }
class Quote {
    public $totals = ['net' => 0];
    function price($qty, $stream) {
        $unit = helper(10);
        $net = $qty * $unit;
        if ($net > 50) {
            $net = $net - 100;
        }
        $this->totals['net'] = $net;
        return $net;
    }
}
function fact($n) {
    $result = 1;
    if ($n > 1) {
        $result = $n * fact($n - 1);
    }
    return $result;
}
function counter($from) {
    $at = $from;
    yield $at;
    $at++;
    yield $at;
    $at++;
}
`;
const MAIN = `<?php
require 'price.php';
for ($i = 0; $i < $argv[1]; $i++) $open[] = fopen('php://memory', 'r');
echo (new App\\Quote())->price((int) $argv[1], end($open));
$both = App\\fact(3) + App\\fact(1);
$a = App\\counter(10); $b = App\\counter(20);
$a->current(); $b->current(); $a->next(); $b->next(); $a->next(); $b->next();
`;

const record = async ({ write, call }, subject, quantity = 2, more = {}) => {
  await write({ "price.php": PRICE, "main.php": MAIN });
  return await call("run_command", {
    command: `php main.php ${quantity}`,
    record: subject,
    ...more,
  });
};

scenario("a change is put down to the line that made it", async (s) => {
  has(await record(s, "Quote::price", 6), "recorded 6 steps in 1 call of App\\Quote::price");
  has(
    await s.call("history", { variable: "$net" }),
    "#2 price.php:8 $net = $qty * $unit;\n  (unset) → 60\n#4 price.php:10 $net = $net - 100;\n  60 → -40",
  );
  has(
    await s.call("history", { variable: "$this->totals['net']" }),
    "begins: $this->totals['net'] = 0",
    "price.php:12",
    "0 → -40",
  );
  has(await s.call("history", { step: 4 }), "before step 4 of 6, at price.php:10", "$net = 60");
  has(await s.call("history", { step: 6, variable: "$this->totals" }), '["net" => -40]');
  has(
    await s.call("history"),
    "run 1: php main.php 6, exit code 0, 6 steps",
    "#1 7 | $unit = helper(10);\n  $unit: (unset) → 10",
  );
  has(await s.fail("history", { variable: "$nett" }), "never set", "$net");
  has(await s.fail("history", { step: 7 }), "has 6 steps");
});

scenario(
  "compare gives the first value and the first line that differ, and no resource ids",
  async (s) => {
    has(await s.fail("history", { compare: true }), "record");
    await record(s, "App\\Quote::price", 2);
    await record(s, "App\\Quote::price", 6);
    const comparison = await s.call("history", { compare: true });
    has(
      comparison,
      "first value that differs, as call 1",
      "$qty: 2 vs 6",
      "after the branch #3 price.php:9 if ($net > 50) {\n  $net: 20 vs 60",
      "run 1 goes to #4 price.php:12",
      "run 2 goes to #4 price.php:10",
    );
    lacks(comparison, "$stream");
    await s.write({
      "price.php": PRICE.replace("class Quote {", "// moved\nclass Quote {").replace(
        "helper(10)",
        "helper(11)",
      ),
    });
    await s.call("rerun");
    has(
      await s.call("history", { compare: 2 }),
      "first value that differs, after #1 price.php:8 $unit = helper(11);\n  $unit: 10 vs 11",
      "Both ran the same lines",
    );
  },
);

scenario("recursion and repeated calls stay apart", async (s) => {
  has(await record(s, "App\\fact"), "recorded 14 steps in 4 calls");
  has(
    await s.call("history", { variable: "$result" }),
    /\(call 2\) price.php:19 .*\n {2}1 → 2\n#3 \(call 1\) line 19: 1 → 6\n.*\(call 4\) line 17: \(unset\) → 1/,
  );
});

scenario("two generators stay apart through their resumptions", async (s) => {
  has(await record(s, "counter"), "in 2 calls");
  has(
    await s.call("history", { variable: "$at" }),
    /\(call 1\) price.php:26 \$at\+\+;\n {2}10 → 11\n#\d+ \(call 2\) line 26: 20 → 21/,
    "11 → 12",
    "21 → 22",
  );
});

scenario("a file is recorded with all its functions", async (s) => {
  await record(s, "price.php");
  has(
    await s.call("history", { variable: "$n" }),
    "as App\\helper begins: $n = 10",
    "as App\\fact begins: $n = 3",
  );
  has(await s.call("history", { variable: "$at" }), "10 → 11", "20 → 21");
  has(await s.call("history", { variable: "$net" }), "(unset) → 20");
});

scenario("a breakpoint and steps inside a recorded function lose nothing", async (s) => {
  has(
    await record(s, "Quote::price", 6, { breakpoints: ["price.php:7"] }),
    "break at price.php:7",
    "hit 1",
  );
  has(await s.call("step_into"), "in App\\helper");
  has(await s.call("run"), "recorded 6 steps");
});

scenario(
  "a loop's variable is changed by its head, and a long history keeps what stands out",
  async ({ write, call }) => {
    await write({
      "sum.php":
        "<?php\nfunction total($rows) {\n  $sum = 0;\n  foreach ($rows as $row) {\n    $sum += $row;\n  }\n  while ($last = array_pop($rows)) {\n    $seen = 1;\n  }\n}\n$rows = array_fill(0, 400, 5); $rows[250] = -900; total($rows);\n",
    });
    await call("run_command", { command: "php sum.php", record: "total" });
    has(await call("history", { variable: "$row" }), "line 4: 5 → -900");
    has(await call("history", { variable: "$last" }), "line 7: 5 → -900");
    has(
      await call("history", { variable: "$sum" }),
      "401 changes",
      "line 5: 1250 → 350",
      "add page 1 for all",
    );
    has(await call("history", { variable: "$sum", page: 1 }), "line 5: 500 → 505");
  },
);

scenario(
  "a loop's head is found above a statement of several lines, and gaps are admitted",
  async ({ write, call }) => {
    await write({
      "rows.php":
        "<?php\nfunction f($text) {\n  foreach ([10, 20] as $item) {\n    $row = [\n      'a' => $item,\n    ];\n    $text[1500] = 'b';\n  }\n}\nf(str_repeat('a', 2000));\n",
    });
    await call("run_command", { command: "php rows.php", record: "f" });
    has(await call("history", { variable: "$item" }), "line 3: 10 → 20");
    has(await call("history", { variable: "$text" }), "changes may be missing");
  },
);

scenario("a write far into a long list is recorded", async ({ write, call }) => {
  await write({
    "far.php":
      "<?php\nfunction f($list) {\n  $at = 250;\n  $list[$at] += 5;\n  return $list;\n}\nf(range(0, 299));\n",
  });
  await call("run_command", { command: "php far.php", record: "f" });
  has(await call("history", { variable: "$list" }), "far.php:4", "$list[250]: 250 → 255");
}, { only: ["local"] });

scenario("recording what never ran says so", async (s) => {
  has(await record(s, "App\\nope"), "Nothing was recorded: App\\nope did not run");
}, { only: ["local"] });

scenario("a write that may have been skipped is not called a change", async ({ write, call }) => {
  await write({
    "maybe.php": `<?php
function f($skip) {
    foreach ([1, 2] as $v) {
        $skip || $v = 5;
    }
    return $v = 9;
}
f(true);`,
  });
  await call("run_command", { command: "php maybe.php", record: "f" });
  has(
    await call("history", { variable: "$v" }),
    "1 → (not seen, perhaps unchanged)",
    "2 → (not seen)",
  );
}, { only: ["local"] });

scenario("what a loop's head changes through a call is not put down to its body", async (s) => {
  await s.write({
    "heads.php": `<?php
function take(&$row) { return ++$row < 3; }
function show($row) { echo $row; }
function add(&$list) { $list[] = 1; }
function the_post() { global $post; return ++$post < 3; }
class Pager {
    public $page = 0;
    function pages() { while ($this->page < 2) yield ++$this->page; }
    function walk($row, $list) {
        global $post;
        while (take($row)) {
            show($row);
        }
        while (count($list) < 2) {
            add($list);
        }
        $sum = 0;
        $alias = &$sum;
        while (the_post()) {
            $sum += 10 * $post;
        }
        foreach ($this->pages() as $number) {
            echo $number;
        }
        return 1;
    }
}
$post = 0;
(new Pager)->walk(0, []);`,
  });
  await s.call("run_command", { command: "php heads.php", record: "Pager::walk" });
  const of = (variable) => s.call("history", { variable });
  has(await of("$row"), "show($row);\n  1 → 2 (or by line 11)");
  lacks(await of("$list"), "or by");
  has(await of("$post"), "line 19: 1 → 2", "line 19: 2 → 3");
  has(await of("$alias"), "line 20: 10 → 30");
  has(await of("$this->page"), "line 22: 1 → 2");
  has(await s.call("history"), "walk($row = 0, $list = [])", "$row: 1 → 2 (or by line 11)");
}, { only: ["local"] });

scenario("a write by a call's last statement is told, and blamed for no throw", async (s) => {
  await s.write({
    "job.php": `<?php
class Job {
    public $busy = false, $runs = 0;
    function run() {
        $this->busy = true;
        try {
            throw new Exception('x');
        } finally {
            $this->busy = false;
        }
    }
}
try { (new Job)->run(); } catch (Exception $e) {
    echo 'caught';
}`,
  });
  await s.call("run_command", { command: "php job.php", record: "Job::run" });
  has(await s.call("history", { variable: "$this->busy" }), "false → true", "true → (not seen)");
  has(await s.call("history", { variable: "$this->runs" }), "0 changes");
  await s.call("rerun", { record: "", breakpoints: ["job.php:5"] });
  const steps = await s.call("step_over", { count: 5 });
  has(steps, "line 7 threw Exception: x");
  lacks(steps, "line 9 threw");
}, { only: ["local"] });

scenario("compare sees each call's return value, and names what it could not read", async (s) => {
  await s.write({
    "twice.php": `<?php
function pick($i) { return $_SERVER['argv'][$i]; }
function load() { $xml = simplexml_load_string("<a>{$_SERVER['argv'][2]}</a>");
    return 1; }
echo pick(1), pick(2), load();`,
  });
  const compare = async (record) => {
    for (const last of ["b", "c"]) {
      await s.call("run_command", { command: `php twice.php a ${last}`, record });
    }
    return await s.call("history", { compare: true });
  };
  has(await compare("pick"), "first value that differs", 'returned: "b" vs "c"');
  has(await compare("load"), "Cut short: $xml", "were not compared");
}, { only: ["local"] });

scenario("a change that the agent made is put down to no line", async ({ write, call }) => {
  await write({ "edit.php": "<?php\nfunction f($a) {\n$b = 1;\nreturn $a + $b; }\necho f(1);" });
  await call("run_command", { command: "php edit.php", record: "f", breakpoints: ["edit.php:3"] });
  await call("property_set", { name: "$a", value: "5" });
  has(await call("run"), "stdout: 6");
  has(await call("history", { variable: "$a" }), /your eval or property_set\)\n +1 → 5/);
  has(await call("history", { variable: "$b" }), /edit.php:3 \$b = 1;\n +\(unset\) → 1/);
});

scenario("the turn of a for (;;) is not shown as its last line", async ({ write, call }) => {
  await write({
    "turns.php": `<?php
function turns($i) {
    for (;;) {
        $i++;
        if ($i > 2) {
            break;
        }
    }
}
turns(0);`,
  });
  await call("run_command", { command: "php turns.php", record: "turns" });
  const steps = await call("history");
  assert.equal(steps.match(/\| break;/g)?.length, 1, steps);
});

scenario("a static member has a history under each of its names", async ({ write, call }) => {
  await write({
    "count.php": `<?php
class Counter {
    static $n = 0;
    function add() {
        self::$n += 5;
        return 1;
    }
}
(new Counter())->add();
`,
  });
  await call("run_command", { command: "php count.php", record: "Counter::add" });
  for (const variable of ["self::$n", "static::$n", "Counter::$n"]) {
    has(await call("history", { variable }), "count.php:5 self::$n += 5;\n  0 → 5");
  }
  has(await call("history", { variable: "Other::$n" }), "not captured");
});

scenario("a match is recorded on its own line, and not on an arm's", async (s) => {
  if (s.php < 8) return;
  await s.write({
    "size.php": `<?php
function label($n) {
    $size = match (true) {
        $n > 5 => 'big',
        default => 'small',
    };
    return $size;
}
label(1);
`,
  });
  const log = ["size.php:3 {$n}"];
  lacks(
    await s.call("run_command", { command: "php size.php", record: "label", log }),
    "nothing runs",
  );
  has(await s.call("history", { variable: "$size" }), "size.php:3 $size = match (true) {");
});

scenario(
  "a loop's end, and an object's own code in its head, are not put down to its body",
  async (s) => {
    await s.write({
      "ends.php": `<?php
function items(&$count) { yield 1; $count = 99; }
class Rows { public $read = 0; function __get($name) { return ++$this->read < 3; } }
function walk($count, $rows) {
    foreach (items($count) as $item) {
        $last = $item;
    }
    while ($rows->more) {
        $seen = $rows->read . '.';
    }
    return 1;
}
walk(0, new Rows);`,
    });
    await s.call("run_command", { command: "php ends.php", record: "walk" });
    has(await s.call("history", { variable: "$count" }), "as $item) {\n  0 → 99");
    has(await s.call("history", { variable: "$rows->read" }), "2 → 3 (or by line 8)");
  },
  { only: ["local"] },
);

scenario("a throw inside a finally is not taken for the one that is held up", async (s) => {
  await s.write({
    "held.php": `<?php
function work() {
    try {
        throw new Exception('outer');
    } finally {
        try {
            throw new LogicException('inner');
        } catch (LogicException $e) {
            $isLogged = true;
        }
    }
}
try { work(); } catch (Exception $e) {}`,
  });
  await s.call("run_command", { command: "php held.php", breakpoints: ["held.php:4"] });
  has(await s.call("step_over", { count: 4 }), "line 7 threw LogicException: inner");
}, { only: ["local"] });

/** Statements that change something other than a variable that they name. */
const INDIRECT_WRITES = [
  "$item += 5;",
  "$item++;",
  "$item = 'v' . $item;",
  "$row->raise();",
  "$row->count++;",
  "self::$total++;",
  "static::$total += 2;",
  "$GLOBALS['shared']++;",
  "$$name += 1;",
  "$alias += 1;",
  "$pair[0]++;",
  "$shelf = [$key, 9];",
  "$shelf[] = 3;",
  "[$alias, $plain] = [$alias + 1, $plain + 3];",
  "unset($stock[$key]);",
];
const QUIET_HEADS = [
  "foreach ($list as $key => &$item) {",
  "foreach (self::$numbers as $key => &$item) {",
  "foreach ($holder->numbers as $key => &$item) {",
  "foreach ($rows as $key => $row) {",
  "foreach (array_slice($rows, 0) as $key => $row) {",
  "foreach (new ArrayIterator($rows) as $key => $row) {",
  "foreach ($items as $key => $row) {",
  "for ($key = 0; isBelow($key); $key++) {",
];

scenario(
  "what a loop's last statement changes indirectly is never put down to its head",
  async (s) => {
    const loops = QUIET_HEADS.flatMap((head) => INDIRECT_WRITES.map((body) => [head, body]));
    const methods = loops.map(([head, body], index) =>
      `static function loop${index}() {
    global $shared;
    $rows = [new Row, new Row]; $row = $rows[0]; $items = each_of($rows); $holder = new Row;
    $list = $stock = [1, 2]; $item = $sum = $plain = $other = 0; $alias = &$sum; $shelf = &$stock; $pair = [&$other]; $name = 'sum';
    ${head}
        ${body}
    }
    return 1;
}`
    );
    await s.write({
      "loops.php": `<?php
class Row { public $count = 0, $numbers = [1, 2]; function raise() { $this->count++; } }
function each_of($rows) { yield from $rows; }
function isBelow($key) { return $key < 2; }
class Loops { static $total = 0, $numbers = [1, 2];
${methods.join("\n")}
}
$shared = 0;
Loops::{"loop$argv[1]"}();`,
    });
    const blamed = [];
    for (const [index, [head, body]] of loops.entries()) {
      await s.call("run_command", {
        command: `php loops.php ${index}`,
        record: `Loops::loop${index}`,
      });
      const steps = (await s.call("history")).split(/^(?=#\d)/m).filter((step) =>
        step.includes(head)
      );
      assert.ok(steps.length > 0, head);
      const rows = steps.flatMap((step) => step.trim().split("\n").slice(1));
      blamed.push(
        ...rows.filter((row) => !/^ +\$(key|item|row): /.test(row)).map((row) =>
          `${head} ${body} ${row}`
        ),
      );
    }
    assert.deepEqual(blamed, []);
  },
  { only: ["local"] },
);
