import assert from "node:assert/strict";
import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

/** Like a framework in production: it throws and catches on its own, and its page gives nothing away. */
const KERNEL = `<?php
function probe($what) { try { throw new InvalidArgumentException("no $what"); } catch (Exception $e) {} }
function query($sql) { run_query($sql); }
function run_query($sql) {
    try { throw new RuntimeException('driver: no such column'); } catch (Exception $e) {
        throw new UnexpectedValueException("query failed: $sql", 0, $e);
    }
}
function render($view) { try { $view(); } catch (Exception $e) { throw new OutOfBoundsException('while rendering', 0, $e); } }
function dispatch($controller) { try { return $controller(); } finally { $cleaned = true; } }
function middleware($controller) { try { return dispatch($controller); } catch (Throwable $e) {
    throw $e;
} }
function handle($controller) {
    set_error_handler(function ($type, $text, $file, $line) { throw new ErrorException($text, 0, $type, $file, $line); });
    probe('cache');
    try { echo middleware($controller); } catch (Throwable $e) {
        probe('template');
        http_response_code(500);
        echo '<!DOCTYPE html><html><head><title>Server &amp; Error</title><style>', str_repeat('p{}', 9000), '</style></head><body><h1>Oops</h1></body></html>';
    }
}
`;

async function serve({ write, call, url }, body) {
  await write({
    "vendor/kernel.php": KERNEL,
    "app.php":
      `<?php\nrequire 'vendor/kernel.php';\nfunction controller() {\n${body}\n}\nhandle('controller');\n`,
  });
  return await call("request", { url: url("app.php") });
}

scenario(
  "the cause is picked from among harmless throws, and can be explored like a core dump",
  async (s) => {
    const outcome = await serve(
      s,
      `try { throw new LogicException('harmless too'); } catch (Exception $e) {}
    $order = ['id' => 7, 'lines' => [['sku' => 'A']]]; $deep = [[[[[[['bottom']]]]]]];
    throw new DomainException('no stock');`,
    );
    has(
      outcome,
      "HTTP 500",
      "error page: Server & Error (",
      "post-mortem: DomainException: no stock\nat app.php:6 in controller, caught in vendor code",
      '$order = ["id" => 7, "lines" => [["sku" => "A"]]]',
      "#1–3 in vendor code\n#4 {main} app.php:8",
      "throw 2: LogicException: harmless too at app.php:4, caught at app.php:4",
    );
    lacks(outcome, "p{}");
    has(
      await s.call("property_get", { name: "$order['lines'][0]" }),
      "post-mortem snapshot",
      '["sku" => "A"]',
    );
    has(
      await s.call("property_get", { name: "$deep[0][0][0][0][0][0][0]" }),
      "not captured",
      "5 levels",
    );
    has(await s.call("property_get", { name: "$order['nope']" }), "(not found)");
    has(await s.call("context", { stackDepth: 2 }), "not captured");
    has(await s.call("context"), "$order = ");
    has(await s.call("stack", { all: true }), "#2 middleware vendor/kernel.php:11");
    has(await s.fail("eval", { expression: "1" }), "rerun");
    has(await s.call("output"), "p{}p{}");
  },
);

scenario(
  "a throw deep in vendor code shows the nearest project frame, and its previous exceptions",
  async (s) => {
    const outcome = await serve(s, `$column = 'nmae';\nquery("select $column");`);
    has(
      outcome,
      "post-mortem: UnexpectedValueException: query failed: select nmae\nat vendor/kernel.php:6",
      "#2 controller app.php:5",
      '$column = "nmae"',
      "previous: RuntimeException: driver: no such column at vendor/kernel.php:5",
    );
    has(await s.call("context"), "frame 2", "$column");
    has(await s.call("context", { stackDepth: 0 }), "$sql");
  },
);

scenario("a project's exception that vendor code wraps is the one shown", async (s) => {
  has(
    await serve(
      s,
      `render(function () {\n$user = null;\nthrow new LengthException('no name');\n});`,
    ),
    "post-mortem: LengthException: no name",
    "$user = null",
    "wrapped in OutOfBoundsException: while rendering",
  );
});

scenario(
  "a TypeError, a built-in's error and a warning turned into an exception have their values",
  async (s) => {
    has(
      await serve(s, `$qty = 'two';\n(function (int $n) {})($qty);`),
      "post-mortem: TypeError",
      "called in app.php on line 5",
      '$qty = "two"',
    );
    has(
      await serve(s, `$parts = 0;\nintdiv(5, $parts);`),
      "post-mortem: DivisionByZeroError",
      "at app.php:5 in controller",
      "$parts = 0",
    );
    has(
      await serve(s, `$row = ['a' => 1];\nreturn $row['b'];`),
      /post-mortem: ErrorException: Undefined (array key|index)/,
      "controller app.php:5",
      '$row = ["a" => 1]',
    );
  },
);

scenario(
  "a frame that is calling a built-in has its variables and its $this",
  async ({ write, call }) => {
    await write({
      "repo.php": `<?php
class Repo { private $table = 'users';
  function format($zone) {
    $ids = array_map(function ($id) {
      return $id; // callback
    }, [$this->table]);
    $when = new DateTimeZone($zone);
  }
}
(new Repo())->format('Mars/' . 'Olympus');
`,
    });
    await call("run_command", { command: "php repo.php", breakpoints: ["repo.php:5"] });
    has(
      await call("context", { stackDepth: 2 }),
      '$zone = "Mars/Olympus"',
      '$this = Repo {table: "users"}',
    );
    assert.equal(
      await call("eval", { expression: "$this->table . $zone", stackDepth: 2 }),
      '"usersMars/Olympus"',
    );
    assert.equal(await call("context", { stackDepth: 1 }), "(no variables)");
    await call("set_breakpoint", { exception: "Exception" });
    has(
      await call("run"),
      "break at repo.php:7 in Repo->format",
      '$ids = ["users"]',
      '$this = Repo {table: "users"}',
    );
    assert.equal(await call("property_get", { name: "$this->table" }), '$this->table = "users"');
    assert.equal(await call("eval", { expression: "$this->table" }), '"users"');
    await call("breakpoint_clear");
    has(
      await call("run"),
      "post-mortem",
      '$zone = "Mars/Olympus"',
      '$this = Repo {table: "users"}',
    );
  },
);

scenario("a 500 with only harmless throws blames none of them", async (s) => {
  const outcome = await serve(s, `http_response_code(500); return 'down';`);
  lacks(outcome, "post-mortem");
  lacks(outcome, "InvalidArgumentException");
  has(outcome, "1 throw stayed in vendor code");
});

scenario("a throw that little ties to the failure is called a guess", async ({ write, call }) => {
  await write({
    "tests.php":
      "<?php\ntry { throw new Exception('expected'); } catch (Exception $e) {}\necho '2 failed';\nexit(1);\n",
  });
  const outcome = await call("run_command", { command: "php tests.php" });
  has(outcome, "post-mortem (a guess: little ties it to the failure): Exception: expected");
  lacks(outcome, "$_SERVER");
});

scenario("after a success, only what the project swallowed is mentioned", async (s) => {
  const outcome = await serve(
    s,
    `try { dispatch(function () { throw new RuntimeException('mail is down'); }); } catch (Exception $e) {}\nreturn 'ok';`,
  );
  has(
    outcome,
    "HTTP 200",
    "throw 2: RuntimeException: mail is down at app.php:4, caught at app.php:",
  );
  lacks(outcome, "post-mortem", "no cache");
  has(await s.call("stack"), "snapshot from the throw at app.php:4", "#1 dispatch");
  has(await s.call("output", { stream: "errors" }), "no cache");
});

scenario(
  "an uncaught exception in a command has its chain, with host paths",
  async ({ write, call, inside }) => {
    await write({
      "job.php":
        "<?php\nfunction job($id) {\n  $inner = new Exception('root in trouble');\n  throw new RuntimeException(\"job $id\", 0, $inner);\n}\njob(9);\n",
    });
    const outcome = await call("run_command", { command: "php job.php" });
    has(
      outcome,
      "exit code 255",
      "post-mortem: RuntimeException: job 9\nat job.php:4 in job\n",
      "$id = 9",
      "previous: Exception: root in trouble at job.php:3",
    );
    lacks(outcome, `${inside}/job.php:`);
  },
);

scenario(
  "memory exhaustion keeps its frame, also in runaway recursion",
  async ({ write, call }) => {
    await write({
      "hog.php":
        "<?php\nfunction hog($size) {\n  $ratio = 0.5;\n  while (true) $all[] = str_repeat('x', $size);\n}\nhog(100000);\n",
      "down.php": "<?php\nfunction down($n) {\n  return down($n + 1);\n}\ndown(0);\n",
    });
    has(
      await call("run_command", { command: "php -d memory_limit=16M hog.php" }),
      "exit code 255",
      "post-mortem: Fatal error: Allowed memory size",
      "hog.php:4",
      "$size = 100000",
      /\$all = array\(\d+\)/,
    );
    has(
      await call("run_command", {
        command: "php -d memory_limit=4M -d xdebug.max_nesting_level=-1 down.php",
      }),
      "post-mortem: Fatal error: Allowed memory",
      "recursion: down down.php:3 → again",
    );
  },
);

scenario("a syntax error in an included file is the post-mortem", async ({ write, call }) => {
  await write({
    "broken.php": "<?php\nif (\n",
    "main.php": "<?php\n$step = 1;\nrequire 'broken.php';\n",
  });
  has(
    await call("run_command", { command: "php main.php" }),
    "post-mortem: ParseError",
    "broken.php:3",
  );
});

scenario(
  "10,000 caught exceptions are capped, and the cause after them is still captured",
  async ({ write, call }) => {
    await write({
      "many.php":
        "<?php\nfor ($i = 0; $i < 10000; $i++) {\n  try { throw new Exception(\"row $i\"); } catch (Exception $e) {}\n}\nthrow new LogicException('at last');\n",
    });
    has(
      await call("run_command", { command: "php many.php", timeoutMs: 55000 }),
      "post-mortem: LogicException: at last",
      "$i = 10000",
      "×10000",
      "snapshots are capped",
    );
  },
);

scenario(
  "a place that a loop has used up still shows the throw that mattered, or admits a guess",
  async ({ write, call }) => {
    const check =
      `<?php\nfunction check($id) { throw new RuntimeException("bad row $id"); }\nfor ($i = 0; $i < 15; $i++) { try { check($i); } catch (Exception $e) {} }\n`;
    await write({
      "other.php":
        `${check}try { check(777); } catch (Exception $e) { echo $argv[1] ?? ''; exit(1); }\n`,
      "same.php": `${check}exit(1);\n`,
    });
    for (const quote of ["'bad row 777'", ""]) {
      has(
        await call("run_command", { command: `php other.php ${quote}` }),
        "post-mortem: RuntimeException: bad row 777",
        "$id = 777",
        "×15",
      );
    }
    has(await call("run_command", { command: "php same.php" }), "post-mortem (a guess");
  },
);

scenario(
  "a throw during the unwinding of another hides it only if it escapes",
  async ({ write, call }) => {
    const work = (cleanUp) =>
      `<?php\nfunction noise() { throw new LogicException('noise'); }\nfunction work($n) {\n  try {\n    throw new RuntimeException('real');\n  } finally {\n    ${cleanUp}\n    $after = 1;\n  }\n}\n`;
    const quiet = work("try {\n noise();\n } catch (LogicException $caught) {\n $seen = 1;\n }");
    const handled = "try {\n  work(5);\n} catch (Exception $e) {\n  exit(1);\n}\n";
    await write({
      "a.php": `${quiet}work(5);\n`,
      "b.php": quiet + handled,
      "c.php": work("noise();") + handled,
    });
    for (const file of ["a.php", "b.php"]) {
      has(
        await call("run_command", { command: `php ${file}` }),
        "post-mortem: RuntimeException: real",
        "$n = 5",
        "#1 {main}",
      );
    }
    has(
      await call("run_command", { command: "php c.php" }),
      "post-mortem: LogicException: noise",
      "previous: RuntimeException: real",
    );
  },
);

scenario(
  "an anonymous exception and a missing include have their variables and host paths",
  async ({ write, call, inside }) => {
    await write({
      "anon.php":
        "<?php\nfunction f($n) {\n  throw new class('why') extends RuntimeException {};\n}\nf(3);\n",
      "gone.php": "<?php\nrequire __DIR__ . '/missing.php';\n",
    });
    has(
      await call("run_command", { command: "php anon.php" }),
      /post-mortem: \w+@anonymous: why/,
      "$n = 3",
    );
    lacks(await call("run_command", { command: "php gone.php" }), `${inside}/missing.php`);
  },
);

scenario("different warnings on one line stay apart", async ({ write, call, url }) => {
  await write({
    "keys.php":
      "<?php\n$row = [];\nforeach (range('a', 'g') as $key) {\n  $value = $row[$key];\n}\n",
  });
  has(
    await call("request", { url: url("keys.php") }),
    /"?a"? at keys.php:4\n.*"?b"? at keys.php:4\n/,
    "(further messages) at keys.php:4 (×3)",
  );
});

scenario("PHP warnings come with the outcome, folded", async ({ write, call, url }) => {
  await write({
    "warn.php": "<?php\nforeach ([1, 2, 3] as $n) {\n  echo $missing;\n}\necho 'ok';\n",
  });
  const outcome = await call("request", { url: url("warn.php") });
  has(outcome, /PHP (Warning|Notice): Undefined variable:? \$?missing at warn.php:3 \(×3\)/);
  assert.doesNotMatch(outcome, /post-mortem/);
});

scenario("an exception that a finally drops is not given to a later catch", async (s) => {
  await s.write({
    "dropped.php": `<?php
function save() {
    try {
        throw new RuntimeException('disk');
    } finally {
        return false;
    }
}
save();
try { echo 'fine'; } catch (Exception $e) { echo 'never'; }
`,
  });
  has(
    await s.call("run_command", { command: "php dropped.php" }),
    "disk at dropped.php:4, dropped by the return in a finally at dropped.php:6",
  );
});

scenario("folded throws say that they differ, and a handler is no catch", async (s) => {
  await s.write({
    "users.php": `<?php
function load($id) { throw new RuntimeException("no user $id"); }
foreach ([1, 2] as $id) try { load($id); } catch (Exception $e) { echo 'A'; }
foreach ([1, 2] as $id) try { intdiv($id, 0); } catch (Error $e) { echo 'B'; }
set_exception_handler(function ($e) {
    exit(1);
});
throw new DomainException('nobody catches this');
`,
  });
  has(
    await s.call("run_command", { command: "php users.php" }),
    "throw 1 (×2, not all alike): RuntimeException: no user 1",
    "throw 3 (×2): DivisionByZeroError",
    "uncaught, so it went to the exception handler at users.php:6",
  );
});

scenario("an exception that leaves a fiber is caught where the top level catches it", async (s) => {
  if (s.php < 8.1) return;
  await s.write({
    "fiber.php": `<?php
$fiber = new Fiber(function () { throw new Exception('x'); });
try {
    $fiber->start();
} catch (Exception $e) {
    echo 'caught';
}`,
  });
  has(await s.call("run_command", { command: "php fiber.php" }), "caught at fiber.php:5");
});

scenario("of two equal exceptions, the one that is thrown again is explained", async (s) => {
  const source = (rethrow) =>
    `<?php
function ship($order) { throw new RuntimeException('out of stock'); }
function shipAll($orders) {
    foreach ($orders as $order) {
        try { ship($order); } catch (RuntimeException $e) {
            $first ??= $e;
            $all[] = $e;
        }
    }
    throw ${rethrow};
}
shipAll(['pen', 'ink']);
`;
  const outcomeOf = async (rethrow) => {
    await s.write({ "ship.php": source(rethrow) });
    return await s.call("run_command", { command: "php ship.php" });
  };
  has(await outcomeOf("$first"), '$order = "pen"');
  has(await outcomeOf("$e"), '$order = "ink"');
  // Xdebug 3.0 names the exception's first place at each throw.
  has(await outcomeOf("$all[0]"), s.xdebug >= 3.1 ? "> 10 |" : "ship.php:2 in shipAll");
});

scenario("a new exception is told from an equal one that its function has caught", async (s) => {
  for (const failure of ["echo 1 % $zero;", "throw new RuntimeException('no rate');"]) {
    await s.write({
      "twice.php": `<?php
$zero = 0;
try { ${failure} } catch (Throwable $e) { $tries = 1; }
$tries++;
${failure}
`,
    });
    has(
      await s.call("run_command", { command: "php twice.php" }),
      "\nat twice.php:5",
      "$tries = 2",
    );
  }
});

scenario("an exception that a catch throws on is not caught by its finally", async (s) => {
  await s.write({
    "again.php": `<?php
function save() {
    try {
        throw new RuntimeException('disk full');
    } catch (RuntimeException $e) {
        throw $e;
    } finally {
        $isDone = true;
    }
}
try { save(); } catch (Exception $e) {
    echo 'sorry';
}
`,
  });
  has(await s.call("run_command", { command: "php again.php" }), "caught at again.php:11");
});

scenario("an exception is told from a like one that a finally catches", async (s) => {
  const source = (handler) =>
    `<?php ${handler}
function query($sql) { throw new RuntimeException('gone away'); }
function save() {
    try { query('LOCK'); } catch (RuntimeException $earlier) { $isLocked = false; }
    try {
        query('INSERT');
    } finally {
        try { query('UNLOCK'); } catch (RuntimeException $ignored) {}
    }
}
save();
`;
  for (const handler of ["", "set_exception_handler(function ($e) { exit(1); });"]) {
    await s.write({ "alike.php": source(handler) });
    const outcome = await s.call("run_command", { command: "php alike.php" });
    has(outcome, '$sql = "INSERT"', "#1 save alike.php:6");
  }
});

scenario(
  "an exception whose fiber is suspended in a finally is not caught meanwhile",
  async (s) => {
    if (s.php < 8.1) return;
    await s.write({
      "pending.php": `<?php
function work() {
    try { throw new Exception('pending'); }
    finally { Fiber::suspend(); }
}
$fiber = new Fiber('work'); $fiber->start();
try { throw new LogicException('main'); }
catch (LogicException $e) { echo 'c'; }
$fiber->resume();`,
    });
    const outcome = await s.call("run_command", { command: "php pending.php" });
    has(outcome, "exit code 255", /pending\.php:3 in work/);
    lacks(outcome, "caught at pending.php:7");
  },
);
