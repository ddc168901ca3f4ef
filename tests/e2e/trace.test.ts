import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { XDBG } from "../support/xdbg.ts";

const scenario = scenarios();

const CART = `<?php
namespace App;
class Cart {
    public $status = 'new';
    function price($qty, $unit) {
        if ($qty > 4) {
            return -1; // refuse
        }
        return $qty * $unit;
    }
    function total(array $quantities) {
        $total = 0;
        foreach ($quantities as $qty) {
            $total += $this->price($qty, 125); // add
        }
        $this->status = 'priced'; // status
        return $total;
    }
    function unused() {}
}
class Dispatcher {
    public $listeners = [];
    function dispatch($event) {
        foreach ($this->listeners as $listener) if (!$event->isStopped) $listener($event);
    }
}
class Paid { public $isStopped = false; function stopPropagation() { $this->isStopped = true; } }
function audit(Paid $event) { $event->stopPropagation(); }
function label($cents) {
    return 'Due: ' . number_format($cents / 100, 2) . ' € <net>'; // label
}
`;
const MAIN = `<?php
require __DIR__ . '/cart.php';
$last = (int) ($_GET['last'] ?? $argv[1] ?? 5);
$cart = new App\\Cart();
$label = App\\label($cart->total([1, 2, 3, $last]));
$cart->price(2, 21);
@file_get_contents('/no/such/file'); // read
strpos('abc', 'z');
$events = new App\\Dispatcher();
$events->listeners = ['App\\audit', 'var_dump'];
$events->dispatch(new App\\Paid());
echo htmlspecialchars($label);
`;
const FILES = { "cart.php": CART, "checkout.php": MAIN };

const numberOf = (text, name) => Number(new RegExp(`#(\\d+) ${name}`).exec(text)[1]);
/** Xdebug 3.0 writes no assignments, and each answer that needs them says so. */
const lacksAssignments = async (call) =>
  /no assignments at all/.test(await call("trace", { writes: "$cart" }));

scenario("the story, and each question about it", async ({ write, call, at, url }) => {
  await write(FILES);
  const story = await call("request", { url: url("checkout.php"), trace: true });
  has(
    story,
    /\n#\d+ Cart::total\(\[1, 2, 3, 5\]\) = 749 +cart.php:11\n/,
    /\n #\d+ Cart::price\(1, 125\) = 125, then 3 more with other arguments: .*odd one: #\d+ \(5, 125\) = -1/,
    `file_get_contents("/no/such/file") = false  ${at("checkout.php", "read")}`,
  );
  lacks(story, "strpos", "Xdbg");
  has(
    await call("trace", { track: "Due: 7.49 € <net>" }),
    "is in the response once",
    `${at("cart.php", "label")}  return 'Due: '`,
    "⇒ $cents = 749",
  );
  has(
    await call("trace", { calls: "cart->price" }),
    "5 calls of App\\Cart::price",
    "(3, 125) = 375",
  );
  has(await call("trace", { calls: "price(21)" }), "1 call of");
  has(await call("trace", { calls: "Cart::unused" }), "no call", "it was loaded: cart.php:19");
  has(await call("trace", { calls: "Cart::totl" }), "Did you mean App\\Cart::total?");
  has(await call("trace", { hook: "Paid" }), /audit .*STOPPED the rest: stopped propagation/);
  has(await call("trace", { track: "7.50" }), "in no traced value", "A trace holds two levels");
  const view = await call("trace", { call: numberOf(story, "Cart::total") });
  has(
    view,
    "($quantities = [1, 2, 3, 5]",
    "$qty takes 1, 2, 3, 5",
    "returned here",
    "checkout.php:5",
  );
  if (await lacksAssignments(call)) return has(view, "no assignments at all");
  has(view, "$total += 125, 250, 375, -1");
  has(await call("trace", { writes: "$total" }), "5 writes", /\$total \+= -1 .*:14/);
  has(await call("trace", { writes: "$cart->status" }), `"priced"`, at("cart.php", "status"));
  has(await call("trace", { writes: "$totl" }), "no assignment", "Did you mean $total?", "foreach");
});

scenario("a GET is repeated, and nothing else is", async ({ write, call, fail, url, at }) => {
  await write(FILES);
  has(await fail("trace"), "there has been no run");
  await call("request", { url: url("checkout.php?last=4") });
  await call("request", { url: url("checkout.php?last=5") });
  has(
    await call("trace", { compare: true }),
    "Run 1 had no trace, so its request was repeated as run 3",
    "Run 2 had no trace, so its request was repeated as run 4",
    /: 4 → 5/,
    /Cart::price\(\): 500 → -1/,
  );
  lacks(await call("trace", { run: 1, track: "12.50" }), "repeated", "no traced value");
  has(await fail("trace", { run: 1, compare: 3 }), "with itself");
  has(await fail("trace", { run: 9 }), "run 9 is not kept");
  has(await fail("trace", { call: 9999 }), "There is no call 9999");
  has(await fail("trace", { writes: "$a + $b" }), "Give a name such as");
  await call("request", { url: url("checkout.php"), method: "POST" });
  has(await fail("trace"), "Call rerun with trace: true, which runs its POST again");
  has(await call("rerun", { track: "7.49" }), at("cart.php", "label"));
  await call("request", { url: url("checkout.php?last=6") });
  await call("request", { url: url("checkout.php"), method: "POST", trace: true });
  lacks(await call("trace", { compare: true }), "repeated");
  await call("run_command", { command: "php checkout.php" });
  has(await fail("trace"), "which runs its command again");
});

scenario("it claims nothing beyond the trace", async ({ write, call }) => {
  await write({
    "long.php": `<?php
function keep($value) { return $value; }
$a = keep(str_repeat('x', 5000) . 'needle');
$b = keep(range(1, 100));
$c = keep([[['deep']]]);
for ($i = 0; $i < 600; $i++) $d = keep("row $i");
echo 'done'; // end
`,
  });
  await call("run_command", { command: "php long.php", trace: true, breakpoints: ["long.php:7"] });
  has(
    await call("trace", { calls: "keep(row 599)" }),
    "1 call of",
    "The trace ends before the script does",
  );
  await call("run");
  const first = await call("trace", { calls: "keep", page: 1 });
  has(first, "603 calls", "(4096+ bytes)", "array(32+)", "array(…)", /page 1 of \d+; next: page 2/);
  lacks(first, "ends before");
  has(await call("trace", { calls: "keep" }), /\(\d+ more calls: add page 1\)/);
  await new Promise((resolve) => setTimeout(resolve, 20));
  await write({ "long.php": "<?php\nfunction other() {}\n" });
  const view = await call("trace", { call: Number(/#(\d+)/.exec(first)[1]) });
  has(view, "Edited since the run");
  lacks(view, "other()");
});

scenario("a key that array_merge renumbers is lost there", async ({ write, call }) => {
  await write({
    "prices.php": `<?php
$prices = json_decode('{"mug": 900, "40170725": 450}', true);
$prices = array_merge($prices, ['pot' => 1900]);
echo count($prices);
`,
  });
  has(
    await call("run_command", { command: "php prices.php", track: "40170725" }),
    /Lost or replaced:\nprices.php:3 .*array_merge.*the key 40170725 → 0/,
  );
});

scenario("a default that was taken names the key that was missing", async ({ write, call }) => {
  await write({
    "rate.php": `<?php
function rate($currency, $rates) { return $rates[$currency] ?? 0; }
$currency = strtolower('USD');
echo number_format(12 * rate($currency, ['USD' => 0.9]), 2) . ' EUR';
`,
  });
  has(
    await call("run_command", { command: "php rate.php", track: "0.00" }),
    '⇒ $currency = "usd", $rates = ["USD" => 0.9], $rates[$currency] = (no such key)',
    ":3  $currency = strtolower('USD');",
  );
});

scenario("passwords are masked in every answer", async ({ write, call }) => {
  await write({
    "login.php": `<?php
function check($user, $password) { return password_verify($password, 'none'); }
function sign(
    #[SensitiveParameter]
    $token
) { return strlen($token); }
$ok = check('ann', base64_decode('VHIwdWI0ZG9yJjM='));
$length = sign(strrev('retnuh'));
function connect(
    $host,
    #[SensitiveParameter]
    ...$keys
) { return count($keys); }
$count = connect('db', strrev('1tsrif'), strrev('2dnoces'));
`,
  });
  const texts = [await call("run_command", { command: "php login.php", trace: true })];
  for (
    const question of [{ calls: "password_verify" }, { calls: "base64_decode" }, {
      call: numberOf(texts[0], "check"),
    }]
  ) {
    texts.push(await call("trace", question));
  }
  for (const text of texts) has(text, "[masked]");
  lacks(texts.join("\n"), "Tr0ub4dor", "hunter", "first1", "second2");
});

scenario("--read-only repeats nothing, and --no-eval does", async ({ write, stack, url }) => {
  await write(FILES);
  await using noEval = await stack.connect(["--no-eval"]);
  await noEval.call("request", { url: url("checkout.php") });
  has(await noEval.call("trace"), "was repeated", "Cart::total");
  await using readOnly = await stack.connect(["--read-only"]);
  await readOnly.call("listen", { background: true });
  has(await readOnly.fail("trace"), "Call listen with trace: true");
}, { only: ["local"] });

scenario("the shell asks the same questions", async ({ write, args, root, at }) => {
  await write(FILES);
  const shell = async (...flags) => {
    const [program, ...start] = XDBG;
    const all = [...start, "run", ...args, ...flags, "--", "php", "checkout.php", "5"];
    const { code, stdout, stderr } = await new Deno.Command(program, { args: all, cwd: root })
      .output();
    return { code, text: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
  };
  const asked = await shell(
    "--track",
    "7.49",
    "--writes",
    "$total",
    "--calls",
    "label",
    "--hook",
    "Paid",
  );
  assert.equal(asked.code, 0);
  has(asked.text, at("cart.php", "label"), "5 writes to $total", "1 call of App\\label", "STOPPED");
  lacks(asked.text, "were the project's");
  has((await shell("--trace")).text, "were the project's", "Failed without a word");
  has((await shell("--track", " ")).text, "--track must not be empty");
}, { only: ["local"] });
