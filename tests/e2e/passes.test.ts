import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { eventually } from "../support/network.ts";
import { runSource as run, scenarios } from "../support/stack.ts";

const scenario = scenarios();

const logOf = (outcome) => outcome.split("\n").filter((row) => /^a\.php:\d+ /.test(row));

const TEMPLATE = `<?php foreach ([1, 2, 3, 4] as $x): ?>
<td><?= $x ?></td>
<?php endforeach ?>
`;
const ITEMS = `<?php
function f($n) {
    global $a, $b, $c;
    echo $n, ';', "\\n";
    $text = 'one; two'; // for; while
}
f(1);
f(2);
`;
const EQUAL_ITEMS = `<?php
foreach ([1, 1] as $x) {
    if (abs($x) > 1) echo $x;
}
`;
const ENDLESS = `<?php
for (;;) {
    $n = ($n ?? 0) + 1;
    if (TEST) {
        break;
    }
}
`;

scenario("one pass through a line is one hit, however many halts it has", async (s) => {
  assert.deepEqual(
    logOf(await run(s, TEMPLATE, { log: ["a.php:2 x={$x}"] })),
    [1, 2, 3, 4].map((x) => `a.php:2 x=${x}`),
  );
  assert.deepEqual(
    logOf(await run(s, ITEMS, { log: [3, 4, 5].map((line) => `a.php:${line} n={$n}`) })),
    [1, 2].flatMap((n) => [3, 4, 5].map((line) => `a.php:${line} n=${n}`)),
  );
  const log = ["a.php:5 n={$n}"];
  assert.deepEqual(logOf(await run(s, ENDLESS.replace("TEST", "$n > 2"), { log })), [
    "a.php:5 n=3",
  ]);
  has(
    await run(s, ENDLESS.replace("TEST", "abs($n) > 2"), { log }),
    "a.php:5 n=3",
    "some hits may be turns of the for (;;)",
  );
  has(
    await run(s, EQUAL_ITEMS, { log: ["a.php:3 x={$x}"] }),
    "equal items in a row may count as one hit",
  );
});

const SHARED_VARIABLE = `<?php
foreach ([1, 2, 3, 4] as $x) {
    if (abs($x) % 3 === 1) { $x *= 10; echo 'y'; } else echo 'n';
}
foreach ([5, 6] as $x) {
    foreach ([$x * 10, $x * 100] as $x) { echo $x, ' '; }
}
echo 'end';
`;

scenario("the next halt tells a loop's turn from a line that assigns its variable", async (s) => {
  assert.deepEqual(
    logOf(await run(s, SHARED_VARIABLE, { log: ["a.php:3 x={$x}"] })).filter((row) =>
      /x=/.test(row)
    ),
    [1, 2, 3, 4].map((x) => `a.php:3 x=${x}`),
  );
  await run(s, SHARED_VARIABLE, { record: "a.php" });
  const history = await s.call("history", { variable: "$x" });
  const changes = [...history.matchAll(/^#\d+ (?:line |a\.php:)(\d+)(?:: | .*\n +).+ → (.+)$/gm)];
  assert.equal(
    changes.map(([, line, value]) => `${line}:${value}`).join(" "),
    "2:1 3:10 2:2 2:3 2:4 3:40 5:5 6:50 6:500 5:6 6:60 6:600",
  );
});

const TWO_GENERATORS = `<?php
function items($id) {
    $i = 0;
    do {
        yield 1;
    } while (++$i < 3);
}
$first = items(1);
$first->next();
foreach (items(2) as $item) {}
`;

scenario("a generator is not taken for another that has got as far", async (s) => {
  await run(s, TWO_GENERATORS, { record: "items" });
  assert.doesNotMatch(await s.call("history", { variable: "$id" }), /→/);
});

const PARTS = `<?php
class Query { function when($v, $f) { return $v ? $f($this) : $this; } function get() { return 1; } }
$n = 1;
$text = $n > 9
    ? strtoupper('big')
    : 'small';
$rows = (new Query)
    ->when(false, fn ($q) => $q)
    ->get();
`;
const ARMS = `<?php
$n = 1;
$text = match (true) {
    $n > 9 => strtoupper('big'),
    default => 'small',
};
`;

scenario("a place inside a longer expression says what stands for it", async (s) => {
  const outcome = await run(s, PARTS, { log: ["a.php:5 n={$n}"], breakpoints: ["a.php:8"] });
  has(
    outcome,
    "line 5 is a part of the statement at line 4, which stands for it",
    "it stands on the closure that opens there, which was not called. For the statement around it, use line 7",
  );
  lacks(outcome, "not reached");
  has(
    await run(s, PARTS, { breakpoints: ["a.php:6"] }),
    "line 6 is a part of the statement at line 4",
  );
  if (s.php < 8) return;
  has(
    await run(s, ARMS, { log: ["a.php:4 n={$n}"] }),
    "line 4 is a part of the statement at line 3",
  );
});

const OPENERS = `<?php
function route($path, $action) { return $action; }
function wrap($n) {
    $n++;
    return route($n, function () {
        return 'inner';
    });
}
$first = 1;
route('/a', function () {
    return 'a';
});
route('/b', function () {
    return 'b';
});
wrap(1);
wrap(2);
`;

scenario(
  "a breakpoint on a line that opens a closure stands on that line's statement",
  async (s) => {
    assert.deepEqual(
      logOf(await run(s, OPENERS, { log: ["a.php:5 n={$n}", "a.php:10 a", "a.php:13 b"] })),
      ["a.php:10 a", "a.php:13 b", "a.php:5 n=2", "a.php:5 n=3"],
    );
    has(await run(s, OPENERS, { breakpoints: ["a.php:16"] }), "break at a.php:16");
    await s.call("set_breakpoint", { file: "a.php", line: 5 });
    has(await s.call("run"), "break at a.php:5 in wrap", "$n = 2");
  },
);

const SCALE = `<?php
function scale() {
    foreach ([1, 2, 3] as $v) {
        $seen = true;
        $v = $v * 100;
    }
}
scale();
`;
const CALLS = `<?php
$rows = [(object) ['id' => 1], (object) ['id' => 2]];
$ids = array_map(
    fn ($row) => $row->id,
    $rows);
echo 'done';
`;

scenario("a change is put down to the line and the call that made it", async (s) => {
  await run(s, SCALE, { record: "scale" });
  const history = await s.call("history", { variable: "$v" });
  assert.deepEqual(history.match(/(\(.*?\)|\d+) → .*/g), [
    "(unset) → 1",
    "1 → (not seen)",
    "(not seen) → 2",
    "2 → (not seen)",
    "(not seen) → 3",
    "3 → 300",
  ]);
  has(history, "a.php:5 $v = $v * 100;\n  1 → (not seen)", "line 3: (not seen) → 2");

  await run(s, CALLS, { breakpoints: ["a.php:3"] });
  const steps = await s.call("step_into", { count: 3 });
  has(steps, /in \{closure\}\(\$row = .*id: 1/, /in \{closure\}\(\$row = .*id: 2/);
  lacks(steps, "1 → 2");
});

scenario("a logpoint's condition needs no variable", async (s) => {
  const outcome = await run(s, TEMPLATE, { log: ["a.php:2 x={$x} if time() < 5"] });
  assert.deepEqual(logOf(outcome), []);
  has(outcome, "never true");
});

scenario("a comparison says how far it compared, and a step what it could not", async (s) => {
  await s.write({
    "a.php": `<?php
function fill() {
    $deep = array_fill(0, 900, array_fill(0, 60, 0));
    $deep[899]
        [59] = 1;
    $note = '$deep[0] = 1';
    $note = '$deep[0] = 1';
}
$GLOBALS['last'] = $argv[1];
function rows() { $rows = [...range(1, 5000), $GLOBALS['last']]; return 1; }
function text() { $text = str_repeat('x', 5000) . $GLOBALS['last']; return 1; }
rows();
text();
fill();
`,
  });
  const compare = async (record) => {
    for (const last of ["a", "b"]) {
      await s.call("run_command", { command: `php a.php ${last}`, record });
    }
    return await s.call("history", { compare: true });
  };
  has(await compare("text"), "first value that differs", "alike in the first 1024");
  const comparison = await compare("rows");
  has(comparison, "compared only as far as they were recorded", "Cut short: $rows");
  lacks(comparison, "No recorded value differs");

  await s.call("run_command", { command: "php a.php a", breakpoints: ["a.php:4"] });
  has(await s.call("step_over"), "$deep is too large to compare in full");
  await s.call("step_over");
  lacks(await s.call("step_over"), "too large");
});

const STALLS = `<?php
function work() {
    $a = 1;
    $b = 2;
    $c = 3;
    sleep(60);
}
work();
`;

scenario("steps and a recording that run out of time say how far they got", async (s) => {
  const untilStalled = (first, progress) =>
    eventually(async () => {
      const text = first.shift() ?? await s.call("wait", { timeoutMs: 200 });
      return text.includes(progress) && text;
    }, progress);
  await run(s, STALLS, { breakpoints: ["a.php:3"] });
  const stepped = await s.call("step_over", { count: 10, timeoutMs: 200 });
  has(
    await untilStalled([stepped], "3 steps done so far; the next began at a.php:6"),
    "$b: (unset) → 2",
  );
  await s.call("stop");
  const recorded =
    (await s.attempt("rerun", { breakpoints: [], record: "work", timeoutMs: 200 })).text;
  await untilStalled([recorded], "recorded 4 steps in 1 call of work so far, the last at a.php:6");
  has(await s.call("history", { variable: "$b" }), "(unset) → 2");
  await s.call("stop");
});

const GENERATORS = `<?php
function items($v) {
    yield $v;
    $v++;
}
foreach (items(10) as $outer) {
    foreach (items(20) as $inner) echo $inner;
}
function last($v) {
    return $v = 5;
}
last(30);
`;

scenario("history keeps generators apart, and shows a write that ends its call", async (s) => {
  await run(s, GENERATORS, { record: "a.php" });
  const history = await s.call("history", { variable: "$v" });
  assert.deepEqual(history.match(/\d+ → .*/g), ["20 → 21", "10 → 11", "30 → (not seen)"]);
});

/** Without a jump table, PHP reports a `switch` over a plain variable on its first `case`. */
const SWITCHES = `<?php
class Kind { const A = 'a'; const B = 'b'; static function f() { return 1; } }
function name($n, $s) {
    switch ($n) {
        case 1: $r = 'one'; break;
        case 2: $r = 'two';
    }
    switch ($s) {
        case Kind::A: $r = 'a'; break;
        case Kind::B: $r = 'b';
    }
    switch (true) {
        case $n > 2: return 'many';
    }
    switch ($n) {
        default: $r = 'other'; break;
        case 2: $r = 'two';
    }
}
foreach ([[2, 'a'], [1, 'b'], [3, 'c']] as [$n, $s]) name($n, $s);
Kind::f();
`;

scenario("a switch's first case is hit only when it is taken", async (s) => {
  const passes = async (...log) =>
    logOf(await run(s, SWITCHES, { log: log.map((text) => `a.php:${text}`) }))
      .map((row) => row.split(" ")[1]).join(" ");
  assert.equal(
    await passes("5 one={$n}", "9 a={$n}", "13 many={$n}", "17 two={$n}", "2 f"),
    "a=2 two=2 one=1 many=3 f",
  );
  assert.equal(await passes("5 one={$n} if $n < 3", "9 a={$n} if $n < 3"), "a=2 one=1");
  assert.equal(await passes("4 n={$n}", "8 s={$n} if $n > 1"), "n=2 s=2 n=1 n=3 s=3");
  has(await run(s, SWITCHES, { log: [], breakpoints: ["a.php:5"] }), "hit 1", "$n = 1");
  has(await s.call("step_over"), '$r: (unset) → "one"');
});

scenario("a nullsafe call's argument is called a part of its statement", async (s) => {
  const source = "<?php\n$a = $b = 1;\n$c = ($none ?? null)?->f(\n    abs($a));\n";
  has(await run(s, source, { log: ["a.php:4 x"] }), "line 4 is a part of the statement at line 3");
}, { only: ["local"] });

scenario("a line that leaves an endless loop misses no turn", async (s) => {
  const source = "<?php\n$n = 0;\nwhile (true) {\n    if (++$n > 3) break;\n}\necho $n;";
  const outcome = await run(s, source, { log: ["a.php:4 {$n}"] });
  assert.deepEqual(logOf(outcome).slice(0, 4), [0, 1, 2, 3].map((n) => `a.php:4 ${n}`));
  has(outcome, "the last hit may be the way out of the loop");
  has(await run(s, source, { breakpoints: ["a.php:4 if $n == 1"] }), "break at a.php:4", "$n = 1");
});

const SURPRISES = `<?php
for ($i = 0; $i < 2; $i++) {
    $all = array_map(fn ($item) => $item * $i, [1, 2]);
}
if ($i > 5) {
    // Nothing yet.
}
echo 'end';
`;

scenario("a log says where its hits are not simply the line's passes", async (s) => {
  const outcome = await run(s, SURPRISES, { log: ["a.php:2 head", "a.php:3 map", "a.php:6 big"] });
  has(
    outcome,
    "a.php:2: PHP halts on a for's head as it begins, tests and counts",
    "a.php:3: the hits include each call of the function that is declared on this line",
    "a.php:6: nothing runs on that line, so it stands on line 8",
  );
  lacks(await run(s, SURPRISES, { log: ["a.php:8 end"] }), "(logpoint");
});

scenario(
  "a loop's one line that assigns the loop's variable says that its count is in doubt",
  async (s) => {
    const source = "<?php\nforeach (['a', 'b'] as $item) {\n" +
      "    if (strlen(trim($item))) { $item .= '!'; echo 'y'; } else echo 'n';\n}\n";
    has(await run(s, source, { log: ["a.php:3 {$item}"] }), "also assigns its loop's variable");
  },
);

scenario("a line that goes on after its yield is one hit", async (s) => {
  const source = `<?php
function items() {
    foreach ([1, 2, 3] as $v) {
        try { yield $v; } finally { echo 'f'; }
    }
}
$other = items();
foreach (items() as $item) {
    $other->next();
}`;
  assert.deepEqual(
    logOf(await run(s, source, { log: ["a.php:4 v={$v}"] })),
    ["v=1 (×2)", "v=2 (×2)", "v=3 (×2)"].map((row) => `a.php:4 ${row}`),
  );
});

scenario(
  "steps name a switch, and the loop that writes through a leftover reference",
  async (s) => {
    const source = `<?php
function work(array $rows, $kind) {
    foreach ($rows as &$row) {}
    foreach ($rows as $row) {
        $seen = true;
    }
    switch ($kind) {
        case 1:
            return 'one';
        default:
            return 'other';
    }
}
work([1, 2, 3], 6);`;
    await run(s, source, { record: "work" });
    const steps = await s.call("history");
    has(
      steps,
      "foreach ($rows as $row) {\n  $row: 1 → 2\n  $rows[2]: 1 → 2",
      "7 | switch ($kind) {",
    );
    assert.doesNotMatch(steps, /case 1/);
  },
);
