import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({ pool: "env[MAIL_TOKEN] = mt-7731-zulu" });

const FILES = {
  ".env":
    '\uFEFFSTRIPE_SECRET="sk_live_4eC39HqLyjWDarjt" # live\r\nDB_PASSWORD=password\r\nSHOP=Corner\r\n',
  ".env.example": "STRIPE_SECRET=put-your-key-here\n",
  "public/pay.php": `<?php
function pay($key, $mail, $password) {
    $hint = 'put-your-key-here'; $field = 'password'; $shop = 'Corner';
    throw new RuntimeException("refused $key"); // refuse
}
pay(strrev('tjraDWjyLqH93Ce4_evil_ks'), getenv('MAIL_TOKEN'), 'pass' . 'word');
`,
  "login.php": `<?php
function check($user,
    #[\\SensitiveParameter]
    $pin,
    #[\\SensitiveParameter]
    array $more
) {
    $copy = $more['token'];
    throw new DomainException("wrong for $user"); // wrong
}
check('bob', 4000 + 711, ['token' => 'abc' . '-123-xyz']);
`,
};

scenario("secrets of the environment and of .env are shown only when asked for", async (s) => {
  await s.write(FILES);
  const request = { url: s.url("public/pay.php") };
  const stop = await s.call("request", {
    ...request,
    breakpoints: [s.at("public/pay.php", "refuse")],
  });
  has(stop, '$key = "[masked]"', '$mail = "[masked]"', '$password = "[masked]"');
  has(stop, '"put-your-key-here"', '$field = "password"', '"Corner"');
  has(await s.call("eval", { expression: "$key" }), "sk_live_4eC39HqLyjWDarjt");
  has(await s.call("property_get", { name: "$mail" }), "mt-7731-zulu");
  const outcome = await s.call("run");
  has(outcome, "refused [masked]");
  lacks(outcome + await s.call("context"), "4eC39", "mt-77", "zulu");
  has(await s.call("property_get", { name: "$key" }), "sk_live_4eC39HqLyjWDarjt");
});

scenario("a sensitive parameter is shown only when asked for", async (s) => {
  await s.write(FILES);
  const launch = { command: "php login.php", breakpoints: [s.at("login.php", "wrong")] };
  const stop = await s.call("run_command", launch);
  has(stop, '$user = "bob"', "$pin = [masked]", "$more = [masked]", '$copy = "[masked]"');
  has(await s.call("eval", { expression: "$pin" }), "4711");
  const outcome = await s.call("run");
  has(outcome, "$pin = [masked]");
  has(await s.call("property_get", { name: "$pin" }), "4711");
  has(await s.call("property_get", { name: "$more['token']" }), "abc-123-xyz");
});

scenario("the debug log gets neither the environment nor .env", async (s) => {
  await s.write({ ...FILES, "hello.php": "<?php echo 'hello';" });
  const file = `${s.root}/debug.log`;
  {
    await using xdbg = await s.connect(["--log-level", "debug", "--log-file", file]);
    has(await xdbg.call("request", { url: s.url("hello.php") }), "hello");
  }
  const log = await Deno.readTextFile(file);
  has(log, "XdbgEnvironment", "(confidential)");
  lacks(log, "4eC39", "mt-77", "zulu");
}, { only: ["local"] });

scenario("a secret with a quote or dollar signs is masked as PHP's loaders read it", async (s) => {
  await s.write({
    "signs/.env":
      `A_PASSWORD="Zq8x\\"Lm4_Tr9vK2"\nB_PASSWORD="Pa\\$\\$w0rd_9xQ2zK"\nC_PASSWORD='Xy$$k7Lm_4bN8vC'\nBASE=zzTop9182\nD_TOKEN="\${BASE}-77"\n`,
    "signs/a.php": `<?php
[$a, $b, $c] = array_map('strrev', ['2Kv9rT_4mL"x8qZ', 'Kz2Qx9_dr0w$$aP', 'Cv8Nb4_mL7k$$yX']);
$filler = 1;
$filler = 2; $d = strrev('77-2819poTzz');
echo 'done';`,
  });
  const stop = await s.call("run_command", {
    command: "php signs/a.php",
    breakpoints: ["signs/a.php:5"],
  });
  has(stop, `$a = '[masked]'`, '$b = "[masked]"', '$c = "[masked]"', '$d = "[masked]"');
});

scenario("a sensitive argument stays masked in callees, logpoints and its property", async (s) => {
  if (s.php < 8.2) return;
  await s.write({
    "passed.php": `<?php
class Db {
    function __construct(public string $user, #[\\SensitiveParameter] private string $dsn) {}
    function query() { return 1; }
}
function login(#[\\SensitiveParameter] string $pin) {
    return check($pin);
}
function check($text) {
    return strlen($text);
}
(new Db('ann', strrev('1_terceS_xZ9aa')))->query();
foreach ([2, 3, 4] as $n) login($n . strrev('_terceS_xZ9bb'));`,
  });
  const start = (options) => s.call("run_command", { command: "php passed.php", ...options });
  has(await start({ log: ["passed.php:7 {$pin}"] }), 'passed.php:7 "[masked]"');
  lacks(await s.call("output", { stream: "log" }), "Secret");
  has(await start({ breakpoints: ["passed.php:4"] }), 'Db {user: "ann", dsn: "[masked]"}');
  has(await s.call("property_get", { name: "$this->dsn" }), "aa9Zx_Secret_1");
});

scenario("a stop in a callee masks what its caller marks as sensitive", async (s) => {
  if (s.php < 8.2) return;
  await s.write({
    "callee.php": `<?php
function check($text) {
    return strlen($text);
}
function login(#[\\SensitiveParameter] string $pin) { return check($pin); }
login(strrev('2_terceS_xZ9bb'));`,
  });
  const options = { command: "php callee.php", breakpoints: ["callee.php:3"] };
  has(await s.call("run_command", options), '$text = "[masked]"');
});
