import { has, lacks } from "../support/client.ts";
import { runSource, scenarios } from "../support/stack.ts";

// A trace has no row for a condition or a `return`, so code that did not run must not be followed.
const scenario = scenarios({}, ["local"]);

const stepsOf = (text) => text.split("Code that may bear")[0];

scenario("a `return` that threw within a `try` is not where the result came from", async (s) => {
  const source = `<?php
function rate() { throw new RuntimeException('no rate'); }
function price($net) {
    try {
        return $net * rate();
    } catch (RuntimeException $error) {
        return $net;
    }
}
function share($sum, $parts) {
    try {
        return intdiv($sum, $parts);
    } catch (DivisionByZeroError $error) {
        return $sum;
    }
}
echo price(444), share(777, 0);`;
  await runSource(s, source, { trace: true });
  for (const [call, thrown, taken] of [["price", 5, 7], ["share", 12, 14]]) {
    const number = Number(/#(\d+)/.exec(await s.call("trace", { calls: call }))[1]);
    const view = await s.call("trace", { call: number });
    lacks(view, new RegExp(`^${thrown} .*returned`, "m"));
    has(view, new RegExp(`^${taken} .*returned`, "m"));
  }
});

scenario("a throw passes through a `finally`, and through a `catch` that throws", async (s) => {
  const source = `<?php
function release(): void {}
function send($to): void { throw new DomainException('smtp'); }
function job($to): void {
    try {
        send($to);
    } catch (DomainException $error) {
        throw new RuntimeException('wrapped');
    } finally {
        release();
    }
}
function handle($to): void { job($to); }
try { handle('ann'); } catch (Exception $error) {}`;
  const story = await runSource(s, source, { trace: true });
  has(story, 'handle("ann") threw', 'job("ann") threw', 'send("ann") threw');
  lacks(story, "release() threw");
});

scenario("a test of a length rules its `return` out", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `<?php
function check($name, $roles, $age) {
    if (strlen($name) < 3) {
        return false;
    }
    if (count($roles) < 1) {
        return false;
    }
    if ($age < 18) {
        return false;
    }
    return true;
}
echo check('Annabel', ['guest'], 12) ? 'Welcome' : 'Denied';`;
  const steps = stepsOf(await runSource(s, source, { track: "Denied" }));
  has(steps, ":10  return false;");
  lacks(steps, ":4 ", ":7 ");
});

scenario("only the branch of a ternary that ran is followed", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = (isFormal) =>
    `<?php
function greet($person, $isFormal) {
    $first = strtoupper($person['first']);
    $last = strtoupper($person['last']);
    return $isFormal ? "Dear $last" : "Dear $first";
}
echo greet(['first' => 'ann', 'last' => 'lee'], ${isFormal});`;
  const formal = stepsOf(await runSource(s, source(true), { track: "Dear LEE" }));
  has(formal, ":4  $last =");
  lacks(formal, ":3  $first =");
  const familiar = stepsOf(await runSource(s, source(false), { track: "Dear ANN" }));
  has(familiar, ":3  $first =");
  lacks(familiar, ":4  $last =");
});

scenario("a computed item of a list is followed by its position", async (s) => {
  if (s.xdebug < 3.1) return;
  const source = `<?php
function build() {
    $cents = 1250;
    $other = 990;
    return [$other + 1, $cents + 1];
}
echo implode('|', build());`;
  const steps = stepsOf(await runSource(s, source, { track: "1251" }));
  has(steps, ":3  $cents = 1250;");
  lacks(steps, "$other = 990;");
});

const PRICES = `<?php
$db = new PDO('sqlite::memory:');
$db->exec('CREATE TABLE p (id INT, price INT); INSERT INTO p VALUES (1, 4000 + 711), (2, 9000 + 123)');`;

scenario("a row of one of two open statements names its query as a guess", async (s) => {
  const byName = `${PRICES}
class Open {
    public $statements = [];
    function next($name) { return $this->statements[$name]->fetch(PDO::FETCH_ASSOC); }
}
$open = new Open();
foreach ([1, 2] as $id) $open->statements[$id] = $db->query("SELECT price FROM p WHERE id = $id");
echo $open->next(1)['price'];`;
  const prepared = `${PRICES}
function run($db, $id) {
    $statement = $db->prepare('SELECT price FROM p WHERE id = ?');
    $statement->execute([$id]);
    return $statement;
}
$cheap = run($db, 1);
$dear = run($db, 2);
echo $cheap->fetchColumn();`;
  for (const source of [byName, prepared]) {
    const steps = stepsOf(await runSource(s, source, { track: "4711" }));
    has(steps, /from the database: (probably SELECT|SELECT.*(id = 1|\[1\]))/);
  }
});

scenario("a number beside letters is said to be inside its word", async (s) => {
  const source = `<?php\n$grams = 6 * abs(125);\necho "Weight: {$grams}g, 17500 in stock";`;
  has(await runSource(s, source, { track: "750" }), "not in stdout (only inside 750g)");
  lacks(await runSource(s, source, { track: "125" }), "only inside");
});

scenario("a script without assignments is not taken for a lack in the trace", async (s) => {
  if (s.xdebug < 3.1) return;
  await runSource(s, "<?php\nfunction twice($n) { return 2 * $n; }\necho twice(4);", {
    trace: true,
  });
  lacks(await s.call("trace", { call: 2 }), "no assignments at all");
});

scenario("an increment through $GLOBALS shows no nameless target", async (s) => {
  const source = "<?php\nfunction hit() {\n$GLOBALS['hits']++;\n}\n$hits = 7;\nhit();";
  await runSource(s, source, { trace: true });
  const view = await s.call("trace", { call: 2 });
  has(view, "$GLOBALS['hits']++;");
  lacks(view, "(null)");
});

scenario("a comparison says that a call did not return", async (s) => {
  await s.write({
    "a.php": `<?php
function share($parts) { return 12 / $parts; }
try { echo share((int) $argv[1]); } catch (Error $error) {}`,
  });
  for (const parts of [4, 0]) {
    await s.call("run_command", { command: `php a.php ${parts}`, trace: true });
  }
  has(await s.call("trace", { compare: true }), "share(): 3 → (did not return)");
});
