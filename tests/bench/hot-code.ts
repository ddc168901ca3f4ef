import { has } from "../support/client.ts";
import { startRealApp } from "../support/real-apps.ts";
import { startStack } from "../support/stack.ts";
import { medians, time, timesFloor } from "./measure.ts";

const PASSES = 20_000;
const HOT = `<?php
function add($sum, $i) {
    return $sum + $i; // first
}
function work($turns) {
    $sum = 0;
    for ($i = 0; $i < $turns; $i++) {
        $sum = add($sum, $i); // turn
    }
}
work(${PASSES});
`;
const TEMPLATE = `<?php
class Counter {
    public $label = 'turns';
    function count() {
        for ($turn = 0; $turn < 99999; $turn++) {
            $last = $turn % 7; // method
        }
    }
}
if (isset($_GET['method'])) (new Counter)->count();
for ($turn = 0; $turn < 99999; $turn++) {
    $last = $turn % 7; // global
}
`;

export async function measureHotCode() {
  return [...await measurePasses(), await measureGlobalScope()];
}

async function measurePasses() {
  await using stack = await startStack("local");
  await stack.write({ "hot.php": HOT });
  await using xdbg = await stack.connect();
  const [turn, first] = ["turn", "first"].map((mark) => stack.at("hot.php", mark));
  const run = (options, expected) => () =>
    time(async () =>
      has(await xdbg.call("run_command", { command: "php hot.php", ...options }), expected)
    );
  const never = (place) => run({ breakpoints: [`${place} if $i < 0`] }, "never true");
  const [logged, onLine, onEntry, onFirstLine] = await medians(
    { warmUp: 1, rounds: 7 },
    run({ log: [`${turn} i={$i} sum={$sum}`] }, `\n${PASSES} ${PASSES - 1} `),
    never(turn),
    never("add"),
    never(first),
  );
  return [
    timesFloor("A logpoint over 20,000 passes", logged, onLine, 3),
    timesFloor("A condition on a function's entry", onEntry, onFirstLine, 1.5),
  ];
}

/** A theme's template runs in the global scope, with all of WordPress's globals. */
async function measureGlobalScope() {
  const file = "wp-content/themes/plain/index.php";
  await using app = await startRealApp("wordpress", { files: { [file]: TEMPLATE } });
  await using xdbg = await app.connect();
  const stepAt = async (mark) => {
    const breakpoints = [app.at(file, mark)];
    has(await xdbg.call("request", { url: app.url(`?${mark}`), breakpoints }), "break at");
    await xdbg.call("breakpoint_clear");
    const [median] = await medians(
      { warmUp: 200, rounds: 500 },
      () => time(() => xdbg.client.callTool({ name: "step_over" })),
    );
    has(await xdbg.call("step_over", { count: 4 }), "$last: ");
    await xdbg.call("stop");
    return median;
  };
  const [inMethod, inGlobalScope] = [await stepAt("method"), await stepAt("global")];
  return timesFloor("A step in WordPress's global scope", inGlobalScope, inMethod, 3);
}
