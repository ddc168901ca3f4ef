import assert from "node:assert/strict";
import { Failure } from "../../src/failure.ts";
import { formatProfile } from "../../src/format/profile.ts";
import type { ProfileKind } from "../../src/trace/profiler.ts";
import { IMAGES } from "../support/docker.ts";
import { onStage, type Stage } from "./stage.ts";

const KINDS: ProfileKind[] = ["time", "calls", "coverage"];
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

async function shown(stage: Stage, kind: ProfileKind, command: string, filter?: string) {
  const profile = await (await stage.command(kind, command, filter)).collect(stage.paths, {
    timeoutMs: 60_000,
  });
  assert.deepEqual(await stage.litter(), []);
  return formatProfile(profile);
}

async function costs(stage: Stage, command: string, filter?: string) {
  const profile = await (await stage.command("time", command, filter)).collect(stage.paths, {
    timeoutMs: 60_000,
  });
  const entries = profile.functions.map((cost) => [cost.name, {
    ...cost,
    leads: cost.leads.map(({ file, line, calls }) => `${stage.paths.show(file)}:${line} ×${calls}`)
      .sort(),
  }]);
  return Object.fromEntries(entries);
}

function failure(pattern: RegExp) {
  return (error: unknown) => error instanceof Failure && pattern.test(error.message);
}

const BEHAVIOURS: Record<string, (stage: Stage) => Promise<void>> = {
  async "time leads through vendor frames to the project line of a repeated query"(stage) {
    const found = await costs(stage, "php main.php");
    assert.deepEqual(found["Db\\Connection->send"].leads, ["src/Shop.php:5 ×20"]);
    assert.deepEqual(found.usleep.leads, ["src/Shop.php:21 ×10", "src/Shop.php:5 ×20"]);
    assert.deepEqual(found["App\\Shop->total"].leads, ["src/Shop.php:10 ×1"]);
    assert.deepEqual(Object.keys(found).filter((name) => /xdebug|error_handler/.test(name)), []);
    assert.ok(found.usleep.ownMs >= 22);
    const text = await shown(stage, "time", "php main.php", "Connection::query");
    assert.match(text, /^[\d.]+ [\d.]+ ×20 Db\\Connection->query ← src\/Shop.php:5$/m);
    assert.doesNotMatch(text, /depth/);
  },

  async "a recursive function's time counts once"(stage) {
    const { "App\\depth": depth, usleep } = await costs(stage, "php main.php", "depth");
    assert.deepEqual([depth.calls, usleep.calls], [10, 10]);
    assert.ok(Math.abs(depth.totalMs - depth.ownMs - usleep.ownMs) < 0.001);
  },

  async "calls that outgrow the memory kept for them keep their lines"(stage) {
    const { a, b, c } = await costs(stage, "php many.php");
    assert.deepEqual(
      [a.leads, b.leads, c.leads],
      [["many.php:2 ×40000"], ["many.php:1 ×40000"], ["many.php:3 ×40000"]],
    );
  },

  async "calls show values, and fold repeats, recursion and vendor code"(stage) {
    const text = await shown(stage, "calls", "php main.php");
    assert.equal(stage.output, "9");
    assert.deepEqual(text.split("\n"), [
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
  },

  async "a filter opens the vendor function that it names"(stage) {
    const text = await shown(stage, "calls", "php main.php", "\\Db\\Connection::send()");
    assert.match(text, /^Db\\Connection->send\("SELECT 8"\).* vendor\/db.php:3 ×20/m);
    assert.match(text, /^ usleep\(1000\).* ×20$/m);
    assert.doesNotMatch(text, /orders/);
    for (const kind of KINDS) {
      assert.match(await shown(stage, kind, "php main.php", "absent"), /nothing that ran matches/);
    }
  },

  async "coverage gives ranges for project files, destructors included"(stage) {
    assert.deepEqual((await shown(stage, "coverage", "php main.php")).split("\n").slice(1), [
      "main.php all ran",
      "src/Shop.php ran 4-7,10-22; not 8",
    ]);
    const method = await shown(stage, "coverage", "php main.php", "Shop->orders");
    assert.match(method, /file\nsrc\/Shop.php ran 4-7,10; not 8$/);
    const vendor = await shown(stage, "coverage", "php main.php", "vendor/");
    assert.match(vendor, /file\nvendor\/db.php all ran$/);
  },

  async "coverage survives exit, an uncaught exception and exhausted memory"(stage) {
    const lastLines = { exit: "2-5; not 6-", throw: "2-6; not 7-", memory: "2-9; not 10" };
    for (const [ending, expected] of Object.entries(lastLines)) {
      const text = await shown(stage, "coverage", `php ends.php ${ending}`);
      assert.match(text, RegExp(`ends.php ran ${expected}`));
      assert.match(stage.output, /bye$/);
    }
  },

  async "a killed script gives what it wrote, or says why there is nothing"(stage) {
    for (const kind of ["time", "calls"]) {
      assert.match(await shown(stage, kind, "php ends.php kill"), /The end is missing/);
    }
    await assert.rejects(shown(stage, "coverage", "php ends.php kill"), failure(/was killed/));
    assert.deepEqual(await stage.litter(), []);
  },

  async "child processes add up"(stage) {
    assert.equal((await costs(stage, "php parent.php"))["Db\\Connection->query"].calls, 40);
    assert.match(await shown(stage, "calls", "php parent.php"), /^main.php ×2$/m);
  },

  async "a large run is cut to the budget, and the cut is admitted"(stage) {
    for (const kind of KINDS) {
      for (const filter of [undefined, "función"]) {
        const text = await shown(stage, kind, "php wide.php", filter);
        assert.ok(new TextEncoder().encode(text).length < (filter ? 6000 : 3000), text);
        assert.match(text, /… [\d,]+ more.*call profile with.*filter/s);
      }
    }
  },

  async "discarding or cancelling removes the files"(stage) {
    for (const kind of KINDS) {
      const profiler = await stage.command(kind, "php main.php");
      assert.notDeepEqual(await stage.litter(), []);
      await profiler.discard();
      assert.deepEqual(await stage.litter(), []);
      const cancelled = await stage.command(kind, "php main.php");
      await assert.rejects(
        cancelled.collect(stage.paths, { timeoutMs: 60_000, signal: AbortSignal.abort() }),
        Failure,
      );
      assert.deepEqual(await stage.litter(), []);
    }
    await (await stage.request("time", "debug,profile", "late.php")).discard();
    assert.deepEqual(await stage.litter(), []);
  },

  async "a request is profiled though its worker ends late, and other modes leave nothing"(stage) {
    const expected = {
      time: /usleep ← late.php:2/,
      calls: /usleep\(100000\)/,
      coverage: /all ran/,
    };
    for (const kind of KINDS) {
      const profiler = await stage.request(kind, "debug,profile,trace,coverage", "late.php");
      const profile = await profiler.collect(stage.paths, { timeoutMs: 60_000 });
      assert.equal(stage.output, "early");
      assert.match(formatProfile(profile), expected[kind]);
      assert.deepEqual([profile.isPartial, await stage.litter()], [false, []]);
    }
  },

  async "a server in the wrong mode is told the setting, and its response is unharmed"(stage) {
    const modes = { time: "profile", calls: "trace", coverage: "coverage" };
    for (const kind of KINDS) {
      const profiler = await stage.request(kind, "debug", "main.php");
      assert.equal(stage.output, "9");
      await assert.rejects(
        profiler.collect(stage.paths, { timeoutMs: 60_000 }),
        failure(RegExp(`xdebug.mode=debug,${modes[kind]}`)),
      );
      assert.deepEqual(await stage.litter(), []);
    }
  },

  async "a command that runs no PHP is a failure"(stage) {
    await assert.rejects(shown(stage, "time", "true"), failure(/no PHP script connected/));
  },
};

for (const image of [undefined, ...IMAGES]) {
  Deno.test(`profiles with ${image ?? "local PHP"}`, (test) =>
    onStage(image, PROJECT, async (stage) => {
      for (const [name, check] of Object.entries(BEHAVIOURS)) {
        await test.step(name, () => check(stage));
      }
    }));
}
