import { has, lacks } from "../support/client.ts";
import { runSource as run, scenarios } from "../support/stack.ts";

const scenario = scenarios();

const statuses = (opening) =>
  `<?php ${opening}
foreach (['new', 'paid', 'new'] as $status) {
    echo $status, ';';
}
`;
const PLAIN_OUTPUT = /^stdout: new;paid;new;$/m;

scenario("what a logpoint, a condition or a watch prints stays out of the output", async (s) => {
  for (const source of ["", "ob_start();", "ob_start(fn ($text) => $text);"].map(statuses)) {
    const logged = await run(s, source, { log: ["a.php:3 {print_r($status)} {strlen($status)}"] });
    has(logged, PLAIN_OUTPUT, 'a.php:3 "new" 3\na.php:3 "paid" 4\na.php:3 "new" 3');
    has(await run(s, source, { breakpoints: ["a.php:3 if var_dump($status)"] }), PLAIN_OUTPUT);
  }
  await s.call("watch", { add: ["print_r($status)"] });
  const breakpoints = ["a.php:3 if $status === 'paid'"];
  has(await run(s, statuses(""), { breakpoints }), 'watch print_r($status) = "paid"');
  has(await s.call("run"), PLAIN_OUTPUT);
});

scenario("a condition with = for == is refused, and changes nothing", async (s) => {
  for (const condition of ["$status = 'paid'", "true && $status = 'paid'"]) {
    const outcome = await run(s, statuses(""), { log: [`a.php:3 here if ${condition}`] });
    has(outcome, PLAIN_OUTPUT, "Write == to compare");
  }
  const meant = await run(s, statuses(""), { log: ["a.php:3 here if ($status = 'paid')"] });
  has(meant, "stdout: paid;paid;paid;");
});

scenario("a misspelled variable is named in until and in property_set", async (s) => {
  const source = "<?php\n$total = 1;\n$total++;\n$total++;\n$last = $total;\necho $total;";
  const warning = /Undefined variable:? \$?totl/;
  await run(s, source, { breakpoints: ["a.php:3"] });
  has(await s.call("step_over", { until: "$totl > 1", count: 2 }), "is not true after 2", warning);
  has(await s.call("property_set", { name: "$total", value: "$totl" }), "$total = null", warning);
  has(await s.call("step_over", { until: "$totl > 1" }), "until was never true", warning);
  await run(s, source, { breakpoints: ["a.php:3"] });
  lacks(await s.call("step_over", { until: "$last > 9" }), "Undefined");
});

const JSON_MISTAKES = `<?php
$loop = [];
$loop[] = &$loop;
$texts = ['1', '[}', "\\"\\x01\\"", '{bad', "\\"\\xff\\"", '{"\\u0000":0}', '"\\ud800"', str_repeat('[', 600)];
foreach ([...$texts, NAN, STDIN, $loop] as $turn => $input) {
    is_string($input) ? json_decode($input) : json_encode($input);
    echo json_last_error(), ' ';
}
`;

scenario("JSON in a logpoint or an eval leaves json_last_error() as it was", async (s) => {
  const codes = "stdout: 0 2 3 4 5 9 10 1 7 8 6";
  const log = ["a.php:7 {json_encode($turn)} {json_decode($turn ? '1' : 'x')}"];
  has(await run(s, JSON_MISTAKES, { log }), codes);
  await run(s, JSON_MISTAKES, { breakpoints: ["a.php:7 if $turn === 3"] });
  has(await s.call("eval", { expression: "json_encode([1])" }), "[1]");
  has(await s.call("run"), codes);
});

const PREG_MISTAKES = `<?php
$many = str_repeat('a', 100000);
foreach ([['/a/', 'a', 0], ['/a/', 'a', 5], ['/(?:\\\\D+|<\\\\d+>)*[!?]/', 'foobar foobar foobar', 0], ['/b/u', "\\xfe", 0],
    ['/b/u', 'é', 1], ['/(*NO_JIT)(*LIMIT_RECURSION=2)(a|b)*$/', $many, 0], ['/^(a|b)*$/', $many, 0]] as $turn => [$pattern, $text, $at]) {
    preg_match($pattern, $text, $found, 0, $at);
    echo preg_last_error(), ' ';
}
`;

scenario("a pattern in a logpoint or an eval leaves preg_last_error() as it was", async (s) => {
  const codes = "stdout: 0 1 2 4 5 3 6";
  has(await run(s, PREG_MISTAKES, {}), codes);
  const log = [`a.php:6 {preg_match('/a/u', $turn ? 'a' : "\\xff")}`];
  has(await run(s, PREG_MISTAKES, { log }), codes);
  await run(s, PREG_MISTAKES, { breakpoints: ["a.php:6 if $turn === 3"] });
  has(await s.call("eval", { expression: "preg_replace('/a/', 'b', 'a')" }), '"b"');
  has(await s.call("run"), codes);
});

scenario("a look at a fixed array keeps none of its items alive", async (s) => {
  const source = `<?php
class Lock { function __destruct() { echo 'released '; } }
class Pool extends SplFixedArray { protected $name = 'main'; }
$pool = new Pool(1); $pool[0] = new Lock();
$pool[0] = null;
echo 'after';`;
  has(await run(s, source, { breakpoints: ["a.php:5"] }), "0: Lock {}", 'name: "main"');
  has(await s.call("run"), "stdout: released after");
});

scenario("property_set says when a magic setter took the value", async (s) => {
  const source = `<?php
class User { public $age = 1; function __set($name, $value) {} }
$user = new User();
echo 'end';`;
  await run(s, source, { breakpoints: ["a.php:4"] });
  has(await s.call("property_set", { name: "$user->role", value: "'admin'" }), "magic setter");
  lacks(await s.call("property_set", { name: "$user->age", value: "2" }), "magic");
});
