import { order, SHOP } from "../support/apps.ts";
import { has } from "../support/client.ts";
import { eventually, freePort } from "../support/network.ts";
import { startStack } from "../support/stack.ts";
import { BareSession, post } from "./bare.ts";
import { medians, time, timesFloor } from "./measure.ts";

const TRIGGER = { cookie: "XDEBUG_SESSION=1" };
const LOOP = `<?php
function work($turns) {
    $order = ['id' => 7, 'tags' => ['a', 'b']];
    $name = 'Ann';
    $sum = 0;
    while ($turns-- > 0) {
        $sum += 3; // turn
        $last = $sum % 7;
    }
}
work($argv[1]);
`;
const SHORT_LOOP = `<?php
function work($turns) {
    $sum = 0;
    for ($i = 0; $i < $turns; $i++) {
        $sum += $i; // turn
    }
}
work((int) $argv[1]);
`;

export async function measureSessions() {
  await using stack = await startStack("local");
  await stack.write({ ...SHOP, "loop.php": LOOP, "short.php": SHORT_LOOP });
  return [
    await measureStep(stack, "loop.php", "One step with its report, over MCP"),
    await measureStep(stack, "short.php", "The same in a short loop with three scalars"),
    await measureRequest(stack),
    await measureStranger(stack),
    ...await measureRecording(stack),
    ...await measureThrows(stack),
  ];
}

async function measureStep(stack, file, name) {
  await using xdbg = await stack.connect();
  await xdbg.call("run_command", {
    command: `php ${file} 99999`,
    breakpoints: [stack.at(file, "turn")],
  });
  await xdbg.call("breakpoint_clear");
  const port = freePort();
  using listener = Deno.listen({ port });
  const php = stack.shell(
    `XDEBUG_MODE=debug XDEBUG_SESSION=1 XDEBUG_CONFIG=client_port=${port} php ${file} 99999`,
  );
  const bare = await BareSession.accept(listener);
  await bare.send(...Array(6).fill("step_into"));
  const [ours, floor] = await medians(
    { warmUp: 500, rounds: 2000 },
    () => time(() => xdbg.client.callTool({ name: "step_over" })),
    () =>
      time(() => bare.send("step_over", "stack_get", "context_get").then(() => xdbg.client.ping())),
  );
  has(await xdbg.call("step_over", { count: 2 }), "$sum: ");
  bare.close();
  await php;
  return timesFloor(name, ours, floor, 2.5);
}

async function measureRequest(stack) {
  await using xdbg = await stack.connect();
  const [url, body, place] = [stack.url("orders.php"), order(20), stack.at("src/Cart.php", "last")];
  const [ours, floor] = await medians({ warmUp: 100, rounds: 300 }, async () => {
    let stop;
    const elapsed = await time(async () =>
      stop = await xdbg.client.callTool({
        name: "request",
        arguments: { url, method: "POST", body, breakpoints: [place] },
      })
    );
    has(stop.content[0].text, `break at ${place}`);
    await xdbg.call("run");
    return elapsed;
  }, async () => {
    using listener = await eventually(() => Deno.listen({ port: stack.dbgPort }));
    let bare, response;
    const elapsed = await time(async () => {
      response = post(url, body, TRIGGER);
      bare = await BareSession.accept(listener);
      await bare.send(
        `breakpoint_set -t line -f file://${stack.inside}/${place.replace(":", " -n ")}`,
        "run",
        "stack_get",
        "context_get",
      );
    });
    bare.close();
    await response;
    return elapsed;
  });
  return timesFloor("A request until its stop report", ours, floor, 4);
}

/** While a request of ours is under way, each stranger must be asked for its token. */
async function measureStranger(stack) {
  await stack.write({
    "hold.php": "<?php for ($i = 0; $i < 3000 && !file_exists('done'); $i++) usleep(10000);",
  });
  await using xdbg = await stack.connect();
  const sample = async () =>
    (await medians(
      { warmUp: 50, rounds: 300 },
      () => time(() => post(stack.url("orders.php"), order(20), TRIGGER)),
    ))[0];
  const floor = await sample();
  has(await xdbg.call("request", { url: stack.url("hold.php"), timeoutMs: 500 }), "running");
  const ours = await sample();
  await stack.shell("touch done");
  has(await xdbg.call("wait"), "350 other connections were let go");
  return {
    name: "A stranger's request while we listen",
    ours,
    floor,
    unit: "ms",
    limit: "floor + 5 ms",
    ok: ours <= floor + 5,
  };
}

async function measureRecording(stack) {
  await using xdbg = await stack.connect();
  await stack.write({
    "list.php":
      "<?php\nfunction work($turns) {\n  $all = [];\n  foreach (range(1, $turns) as $n) {\n    $sum = ($sum ?? 0) + $n;\n    $all[] = $sum;\n  }\n}\nwork($argv[1]);",
    "rows.php":
      "<?php\nfunction work($rows) {\n  foreach ($rows as $row) {\n    $sum = ($sum ?? 0) + $row['qty'];\n  }\n}\nwork(array_fill(0, $argv[1], ['id' => 1, 'sku' => 'A', 'qty' => 2, 'ok' => true]));",
  });
  const speedAt = (turns, file = "loop.php") => async () => {
    let outcome;
    const elapsed = await time(async () =>
      outcome = await xdbg.call("run_command", {
        command: `php ${file} ${turns}`,
        record: "work",
        timeoutMs: 55_000,
      })
    );
    return Number(/recorded (\d+) steps/.exec(outcome)[1]) / elapsed * 1000;
  };
  const [short, long, list, rows] = await medians(
    { warmUp: 1, rounds: 3 },
    speedAt(1000),
    speedAt(10_000),
    speedAt(2000, "list.php"),
    speedAt(2000, "rows.php"),
  );
  return [
    {
      name: "Recording 3,000 steps, PHP's start included",
      ours: short,
      unit: "a second",
      limit: "2000 or more",
      ok: short >= 2000,
    },
    {
      name: "Recording ten times as many",
      ours: long,
      unit: "a second",
      limit: "linear: 80% of that or more",
      ok: long >= 0.8 * short,
    },
    {
      name: "Recording with a growing list in scope",
      ours: list,
      unit: "a second",
      limit: "2000 or more",
      ok: list >= 2000,
    },
    {
      name: "Recording with 2,000 rows in scope",
      ours: rows,
      unit: "a second",
      limit: "none",
    },
  ];
}

/** What watching for throws costs, beside a bare session that only sends `run`. */
async function measureThrows(stack) {
  await stack.write({
    "calm.php": "<?php function f($n) { return abs($n); } for ($i = 0; $i < 500000; $i++) f($i);",
    "throws.php":
      "<?php for ($i = 0; $i < 10000; $i++) try { throw new Exception('x'); } catch (Exception $e) {}",
  });
  await using xdbg = await stack.connect();
  const port = freePort();
  using listener = Deno.listen({ port });
  const debugged = (file) => () => time(() => xdbg.call("run_command", { command: `php ${file}` }));
  const [calm, floor, throwing] = await medians(
    { warmUp: 1, rounds: 9 },
    debugged("calm.php"),
    () =>
      time(async () => {
        const php = stack.shell(
          `XDEBUG_MODE=debug XDEBUG_SESSION=1 XDEBUG_CONFIG=client_port=${port} php calm.php`,
        );
        const bare = await BareSession.accept(listener);
        await bare.send("run");
        bare.close();
        await php;
      }),
    debugged("throws.php"),
  );
  return [
    timesFloor("A command that throws nothing", calm, floor, 1.25),
    {
      name: "A command that throws and catches 10,000 times",
      ours: throwing,
      unit: "ms",
      limit: "5000 ms",
      ok: throwing <= 5000,
    },
  ];
}

/** A stop with ten times the variables, frames or breakpoints, beside one of the usual size. */
export async function measureScaling() {
  await using stack = await startStack("local");
  const script = (variables, frames) =>
    `<?php\nfunction down($n) {\n  if ($n > 1) return down($n - 1);\n  ${
      Array.from({ length: variables }, (_, i) => `$v${i} = ['id' => ${i}, 'name' => 'x'];`).join(
        " ",
      )
    }\n` +
    `  for ($i = 0; $i < 9999; $i++) {\n    $seen = $i;\n  }\n}\ndown(${frames});\n`;
  await stack.write({ "idle.php": `<?php\n${"echo 1;\n".repeat(100)}` });
  const open = async (name, { variables = 20, frames = 20, breakpoints = 10 }) => {
    await stack.write({ [`${name}.php`]: script(variables, frames) });
    const xdbg = await stack.connect(["--dbg-port", `${freePort()}`]);
    const others = Array.from({ length: breakpoints - 1 }, (_, i) => `idle.php:${i + 2}`);
    has(
      await xdbg.call("run_command", {
        command: `php ${name}.php`,
        breakpoints: [`${name}.php:6`, ...others],
      }),
      "break at",
    );
    return xdbg;
  };
  const sizes = {
    usual: {},
    variables: { variables: 200 },
    frames: { frames: 200 },
    breakpoints: { breakpoints: 100 },
  };
  const servers = await Promise.all(Object.entries(sizes).map(([name, size]) => open(name, size)));
  // The client asserts that each result is within 8 KB.
  const [usual, ...larger] = await medians(
    { warmUp: 100, rounds: 300 },
    ...servers.map((xdbg) => () => time(() => xdbg.call("run"))),
  );
  await Promise.all(servers.map((xdbg) => xdbg[Symbol.asyncDispose]()));
  return larger.map((ours, index) =>
    timesFloor(`A stop with ten times the ${Object.keys(sizes)[index + 1]}`, ours, usual, 10)
  );
}
