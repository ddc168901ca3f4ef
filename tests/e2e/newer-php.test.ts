import { has, lacks } from "../support/client.ts";
import { runSource, scenarios } from "../support/stack.ts";

const scenario = scenarios();

scenario("a function is entered although its default runs other code first", async (s) => {
  // Xdebug 3.0 does not say which breakpoint it halts for.
  if (s.xdebug < 3.1) return;
  const source = `<?php
spl_autoload_register(function ($class) { eval("class $class { const USUAL = 19; }"); });
class Clock { function __construct(public int $time = 0) {} }
function tax($net, $rate = Rates::USUAL) {
    return $net * $rate;
}
function due($days, $clock = new Clock(5)) {
    return $days + $clock->time;
}
echo tax(2), ' ', due(1);
`;
  has(await runSource(s, source, { breakpoints: ["tax", "due"] }), "a.php:5 in tax", "$rate = 19");
  has(await s.call("run"), "a.php:8 in due (breakpoint 2, hit 1)");
  has(await s.call("run"), "stdout: 38 6");
  has(await runSource(s, source, { record: "due" }), "recorded 1 step in 1 call of due");
});

scenario("an exception that leaves a fiber is shown where it was thrown", async (s) => {
  if (s.php < 8.1) return;
  const source = `<?php
function share($sum, $parts) {
    return intdiv($sum, $parts);
}
$fiber = new Fiber(function () { echo share(8, Fiber::suspend()); });
$fiber->start();
$fiber->resume(0);
`;
  const outcome = await runSource(s, source);
  has(outcome, "\nat a.php:3 in share", "$parts = 0");
  lacks(outcome, "throw 1");
});

scenario("calls that fibers interleave keep their own results and steps", async (s) => {
  if (s.php < 8.1) return;
  const source = `<?php
function fetch($name) {
    $sum = 0;
    $sum += Fiber::suspend($name);
    $sum *= 2;
    return $sum;
}
[$a, $b] = [new Fiber(fn () => fetch('a')), new Fiber(fn () => fetch('b'))];
$a->start();
$b->start();
$a->resume(10);
$b->resume(30);
`;
  await runSource(s, source, { trace: true });
  const calls = await s.call("trace", { calls: "fetch" });
  has(calls, '("a") suspended', '("b") suspended', '("a") resumed = 20', '("b") resumed = 60');
  has(await s.call("trace", { writes: "$sum" }), /\$sum \+= 30 {2}in #\d+ fetch/);
  lacks(await s.call("profile", { kind: "calls" }), '() = "a"');
  await runSource(s, source, { record: "fetch" });
  has(await s.call("history", { variable: "$sum" }), "0 → 10", "10 → 20", "0 → 30", "30 → 60");
});

scenario("a property's hooks are functions like any other", async (s) => {
  if (s.php < 8.4) return;
  const source = `<?php
class Price {
    public ?string $note = null { set => trim($value); }
    public string $label { get => "$this->cents ct"; }
    function __construct(
        public int $cents {
            set => $value * 100;
        },
    ) {}
}
$price = new Price(12);
$price->cents = 34;
echo $price->label;
`;
  const logged = await runSource(s, source, { log: ["a.php:7 value={$value}"] });
  has(logged, "a.php:7 value=12\na.php:7 value=34");
  lacks(logged, "×");
  const breakpoints = ["Price::$cents::set if $value > 20", "a.php:13"];
  has(await runSource(s, source, { breakpoints }), "in Price->$cents::set", "$value = 34");
  has(await s.call("run"), "cents: 3400", "get hooks not run");
  has(await s.fail("property_get", { name: "$price->label" }), "A get hook may compute it");
  has(await s.call("eval", { expression: "$price->label" }), '"3400 ct"');
  const misnamed = await runSource(s, source, { breakpoints: ["Price::label"] });
  has(misnamed, "did you mean $label::get?");
  has(await runSource(s, source, { track: "3400" }), "set => $value * 100;  ⇒ $value = 34");
});

scenario("a variadic parameter shows all its arguments, and a longer word is named", async (s) => {
  const source = `<?php
function tag($name, ...$classes) { $made = clone(new ArrayObject($classes)); return $name . count($made); }
echo tag('Annual', 'big', 'red');
`;
  has(await runSource(s, source, { track: "Ann" }), "stdout (only inside Annual2)");
  has(await s.call("trace", { call: 2 }), '...$classes = "big", "red"', "function tag(");
});
