import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios({
  mode: "debug,profile,trace,coverage",
  ini: "xdebug.start_with_request=trigger\nxdebug.output_dir=${SCRATCH}/output",
});

const KINDS = ["time", "calls", "coverage"];
const PROJECT = {
  "vendor/db.php": String.raw`<?php namespace Db;
    class Connection {
      function query($sql) { return $this->send(trim($sql)); }
      function send($sql) { usleep(1000); return ['id' => strlen($sql), 'paid' => false]; }
      function transaction($work) { return $this->guard($work); }
      function guard($work) { return $work->total(null, "a\tb's"); }
    }`,
  "src/Shop.php": `<?php namespace App;
class Shop {
  function orders($db) {
    foreach (range(8, 27) as $id) {
      $rows[] = $db->query("SELECT $id");
    }
    if (!$rows) {
      return [];
    }
    return $db->transaction($this);
  }
  function total($a, $b) {
    return [1.5, 2];
  }
  function __destruct() {
    $this->gone = true;
  }
  public $gone;
}
function depth($n) {
  usleep(200);
  return $n ? depth($n - 1) + 1 : 0;
}
`,
  "main.php": `<?php
require __DIR__ . '/vendor/db.php';
require __DIR__ . '/src/Shop.php';
$shop = $again = new App\\Shop;
$total = $shop->orders(new Db\\Connection);
echo App\\depth(9);
`,
  "ends.php": `<?php
register_shutdown_function(function () {
  echo "bye";
});
if ($argv[1] === 'exit') exit(3);
if ($argv[1] === 'throw') throw new Exception();
if ($argv[1] === 'kill') exec('kill -9 ' . getmypid());
ini_set('memory_limit', '8M');
while ($argv) $all[] = str_repeat('x', 100000);
echo "never";
`,
  "parent.php": `<?php passthru('php main.php'); passthru('php main.php');`,
  "late.php": `<?php echo "early"; fastcgi_finish_request();
usleep(100000);
`,
  "wide.php": `<?php
for ($i = 0; $i < 300; $i++) {
  $name = "función_" . str_repeat("é", 40) . $i;
  $body = "function $name(\\$a) {\\n" . str_repeat("if (\\$a === 1)\\n  abs(\\$a);\\n", 40) . "return md5(\\$a); }";
  file_put_contents("$name.php", "<?php $body");
  require "$name.php";
  $hash = $name(str_repeat("ü", 500));
}`,
  "many.php": `<?php function a() { b(); } function b() {} function c() {}
for ($i = 0; $i < 40000; $i++) { a();
  c(); }`,
};

scenario("profiles", async ({ write, call, fail, url, shell, root, container, t }) => {
  await write(PROJECT);
  const profile = (kind, command, filter) => call("profile", { kind, command, filter });
  /** The rows after the status. */
  const rows = async (...args) => (await profile(...args)).split("\n").slice(1);

  await t.step("time leads through vendor frames to the project line of a query", async () => {
    const text = await profile("time", "php main.php");
    has(text, "×30 usleep ← src/Shop.php:5 ×20, src/Shop.php:21 ×10");
    lacks(text, /xdebug|error_handler|Xdbg/);
    assert.ok(Number(/^([\d.]+) \S+ ×30 usleep/m.exec(text)[1]) >= 22);
    const queries = await profile("time", "php main.php", "Connection::query");
    has(queries, /^[\d.]+ [\d.]+ ×20 Db\\Connection->query ← src\/Shop.php:5$/m);
    has(queries, /×20 Db\\Connection->send ← src\/Shop.php:5$/m);
    lacks(queries, "depth");
    has(await profile("time", "php main.php", "total"), "×1 App\\Shop->total ← src/Shop.php:10");
  });

  await t.step("a recursive function's time counts once", async () => {
    const text = await profile("time", "php main.php", "depth");
    const [own, total] = /^(\S+) (\S+) ×10 App\\depth/m.exec(text).slice(1).map(Number);
    const asleep = Number(/^(\S+) \S+ ×10 usleep/m.exec(text)[1]);
    // The figures are rounded to two digits.
    assert.ok(Math.abs(total - own - asleep) < total / 5, text);
  });

  await t.step("calls that outgrow the memory kept for them keep their lines", async () => {
    const text = await profile("time", "php many.php");
    has(text, "×40000 a ← many.php:2", "×40000 b ← many.php:1", "×40000 c ← many.php:3");
  });

  await t.step("calls show values, and fold repeats, recursion and vendor code", async () => {
    assert.deepEqual(await rows("calls", "php main.php"), [
      "calls: 129 calls; each with its result if used, and the line that made it",
      "main.php",
      " require vendor/db.php main.php:2",
      " require src/Shop.php main.php:3",
      " App\\Shop->orders(Db\\Connection {}) = [1.5, 2] main.php:5",
      "  range(8, 27) = [8, 9, 10, 11, 12, 13, …] src/Shop.php:4",
      '  Db\\Connection->query("SELECT 8") = ["id" => 8, "paid" => false] src/Shop.php:5 ×20, ' +
      'last ("SELECT 27") = ["id" => 9, "paid" => false] [80 in vendor code]',
      "  Db\\Connection->transaction(App\\Shop {gone: null}) = [1.5, 2] src/Shop.php:10 " +
      "[1 in vendor code]",
      '   App\\Shop->total(null, "a\\tb\'s") = [1.5, 2] from vendor code',
      " App\\depth(9) = 9 main.php:6",
      "  usleep(200) = null src/Shop.php:21",
      "  App\\depth(8) = 8 src/Shop.php:22 ×9 recursive, last (0) = 0",
      "   usleep(200) = null src/Shop.php:21 ×9",
      "App\\Shop->__destruct() = null",
      "For more, call profile with filter: part of a function, class or path.",
    ]);
    assert.equal(await call("output", { stream: "stdout" }), "9");
  });

  await t.step("a filter opens the vendor function that it names", async () => {
    const text = await profile("calls", "php main.php", "\\Db\\Connection::send()");
    has(text, /^Db\\Connection->send\("SELECT 8"\).* vendor\/db.php:3 ×20/m);
    has(text, /^ usleep\(1000\).* ×20$/m);
    lacks(text, "orders");
    for (const kind of KINDS) {
      has(await profile(kind, "php main.php", "absent"), "nothing that ran matches");
    }
  });

  await t.step("coverage gives ranges for project files, destructors included", async () => {
    assert.deepEqual((await rows("coverage", "php main.php")).slice(1), [
      "main.php all ran",
      "src/Shop.php ran 4-7,10-22; not 8",
    ]);
    const method = await profile("coverage", "php main.php", "Shop->orders");
    has(method, /file\nsrc\/Shop.php ran 4-7,10; not 8$/);
    has(await profile("coverage", "php main.php", "vendor/"), /file\nvendor\/db.php all ran$/);
  });

  await t.step("coverage survives exit, an uncaught exception and exhausted memory", async () => {
    const lastLines = { exit: "2-5; not 6-", throw: "2-6; not 7-", memory: "2-9; not 10" };
    for (const [ending, expected] of Object.entries(lastLines)) {
      has(await profile("coverage", `php ends.php ${ending}`), `ends.php ran ${expected}`);
      has(await call("output", { stream: "stdout" }), /bye$/);
    }
  });

  await t.step("a killed script gives what it wrote, or says why there is nothing", async () => {
    const command = "php ends.php kill";
    for (const kind of ["time", "calls"]) has(await profile(kind, command), "The end is missing");
    has(await fail("profile", { kind: "coverage", command }), "was killed");
  });

  await t.step("child processes add up", async () => {
    has(await profile("time", "php parent.php"), "×40 Db\\Connection->query");
    has(await profile("calls", "php parent.php"), /^main.php ×2$/m);
  });

  await t.step("a large run is cut to the budget, and the cut is admitted", async () => {
    // Here the host's copy of the project is apart from PHP's.
    if (!container) await shell(`php wide.php && cp función* '${root}'`);
    for (const kind of KINDS) {
      for (const filter of [undefined, "función"]) {
        const text = await profile(kind, "php wide.php", filter);
        assert.ok(new TextEncoder().encode(text).length < (filter ? 6000 : 3000), text);
        has(text, /… [\d,]+ more.*call profile with.*filter/s);
      }
    }
  });

  await t.step(
    "a server that has the mode does the work, though its worker ends late",
    async () => {
      const folder = container ? "/tmp/output" : `${root}/../run/output`;
      await shell(`mkdir -m 777 '${folder}'`);
      const expected = {
        time: "usleep ← late.php:2",
        calls: "usleep(100000)",
        coverage: "all ran",
      };
      for (const kind of KINDS) {
        const text = await call("profile", { kind, url: url("late.php") });
        has(text, expected[kind]);
        lacks(text, "private", "missing");
        assert.equal(await call("output", { stream: "body" }), "early");
        assert.equal(await shell(`ls '${folder}'`), "");
      }
    },
  );

  await t.step("a command that runs no PHP is a failure", async () => {
    has(await fail("profile", { command: "true" }), "never connected");
  });

  // This machine's own /tmp is shared with other tests.
  if (container) assert.equal(await shell("ls /tmp | grep '^xdbg-[0-9a-f]\\{20\\}' || true"), "");
});
