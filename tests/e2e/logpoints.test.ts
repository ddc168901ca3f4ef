import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const ROWS = `<?php
$sum = 0;
for ($i = 1; $i <= $argv[1]; $i++) {
    $row = ['sku' => "S$i", 'price' => $i === 1371 ? -20 : 10 + $i % 7, 'tag' => $i === 777 ? null : 'x'];
    $sum += $row['price']; // add
}
echo $sum;
`;

const run = async ({ write, call }, count, ...log) => {
  await write({ "rows.php": ROWS });
  return await call("run_command", { command: `php rows.php ${count}`, log, timeoutMs: 55000 });
};

scenario("a few hits read as sentences, with conditions and hit counts", async (s) => {
  await s.write({ "rows.php": ROWS });
  await s.call("set_breakpoint", { file: "rows.php", line: 5, log: "every {$i}", hitCount: "%4" });
  has(
    await run(s, 9, "rows.php:5 sku={$row['sku']} if $i > 7", "rows.php:7 $sum"),
    'rows.php:5 every 4\nrows.php:5 every 8\nrows.php:5 sku="S8"\nrows.php:5 sku="S9"\nrows.php:7 114',
  );
});

scenario("many hits are a table, with repeats folded", async (s) => {
  has(
    await run(s, 100, "rows.php:5 tens={intdiv($i, 50)} {$row['tag']}"),
    'log at rows.php:5, 100 lines: hit | tens | $row[\'tag\']\n1–49 0 "x"\n50–99 1 "x"\n100 2 "x"',
  );
});

scenario("a table keeps its message's words", async (s) => {
  has(
    await run(s, 30, "rows.php:4 cache hit", "rows.php:5 paid so far {$sum}"),
    "rows.php:4 cache hit (×30)",
    '30 lines of "paid so far {$sum}"',
  );
}, { only: ["local"] });

scenario(
  "a table that must be cut keeps the first, the last and those that stand out",
  async (s) => {
    const outcome = await run(
      s,
      2000,
      "rows.php:5 sku={$row['sku']} price={$row['price']} tag={$row['tag']}",
    );
    has(
      outcome,
      '\n1 "S1" 11 "x"',
      '\n2000 "S2000"',
      '\n1371 "S1371" -20',
      '\n777 "S777" 10 null',
      'output with stream "log"',
    );
    has(await s.call("output", { stream: "log", page: 2 }), 'rows.php:5 sku="S200" price=14');
  },
);

scenario("an expression that throws is reported once, in place", async (s) => {
  const outcome = await run(s, 3, "rows.php:5 i={$i} bad={intdiv(1, 0)}");
  has(
    outcome,
    "i=1 bad=(DivisionByZeroError: Division by zero)\nrows.php:5 i=2 bad=(same error)",
    "stdout: 36",
  );
  lacks(outcome, /Division by zero.*Division by zero/s);
});

scenario("past its cap the log keeps both ends, and says so", async (s) => {
  has(
    await run(s, 10_500, "rows.php:5 {$i}"),
    "\n1 1\n",
    "\n10500 10500\n",
    "500 hits in the middle were not kept",
  );
}, { only: ["local"] });
