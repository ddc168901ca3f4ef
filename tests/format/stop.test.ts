import { formatChanges } from "../../src/format/changes.ts";
import { eventRows, formatComparison, formatState } from "../../src/format/history.ts";
import { formatSeries, ranSteps, recordingRows } from "../../src/format/steps.ts";
import { formatStop } from "../../src/format/stop.ts";
import { changesBetween } from "../../src/php/changes.ts";
import { variableUse } from "../../src/php/source/variable-use.ts";
import { entries, frame, place, reads, run, snapshot, value } from "./plain-data.ts";

const SOURCE = [
  "function total($prices) {",
  "    $sum = array_sum($prices);",
  "    $sum -= $prices[0];",
  "    return $sum;",
  "}",
];

/** One call of `total`, with a step for each of its statements. */
function stepsOf(prices, sum, rest) {
  const call = {
    number: 1,
    name: "total",
    isSeenFromStart: true,
    returned: value(rest),
    hasReturned: true,
  };
  const steps = [];
  for (const [index, locals] of [{}, { $sum: sum }, { $sum: rest }].entries()) {
    steps.push({
      number: index + 1,
      call,
      place: place("cart.php", index + 2),
      text: SOURCE[index + 1].trim(),
      source: { lines: SOURCE, modifiedAt: 0 },
      variables: entries({ $prices: prices, ...locals }),
      use: variableUse([]),
      replaced: undefined,
      previous: steps.at(-1),
    });
  }
  return steps;
}

const STEPS = stepsOf([3, 4], 7, 4);
const recordingOf = (steps) => ({ steps, calls: 1, isFull: false, subject: "total" });
const seriesOf = (steps) => ({
  steps,
  calls: 1,
  isFull: false,
  session: 1,
  endsAtStop: true,
  begun: steps.length - 1,
});

function stopEvent(stop, series = []) {
  const top = frame("total", "cart.php", 4);
  return {
    kind: "stop",
    run: run({ hasEnded: false }, { steps: { recording: undefined, series } }),
    session: 1,
    stop: {
      ...snapshot(top, SOURCE.slice(2), { $prices: [3, 4], $sum: 4, $later: { kind: "unset" } }),
      frames: [
        top,
        frame("Hook->apply", "vendor/Hook.php", 324),
        { ...frame("do_action", "vendor/plugin.php", 517), dispatch: 'do_action("init")' },
        frame("{main}", "index.php", 17),
      ],
      watches: [],
      isSourceEdited: false,
      ...stop,
    },
    isRepeat: false,
    isOneOfSeveral: false,
    alsoPaused: [],
    newLogLines: 0,
  };
}

Deno.test("a stop has its source, the variables in use first, its watches and its callers", () => {
  const event = stopEvent({
    reason: { kind: "breakpoint", hits: [{ id: 2, hit: 3, askedLine: 4 }] },
    watches: [{
      expression: "$sum > 5",
      now: { value: value(false) },
      before: { value: value(true) },
    }],
  });
  reads(
    formatStop(event),
    `
break at cart.php:4 in total (breakpoint 2, hit 3)
  3 |     $sum -= $prices[0];
> 4 |     return $sum;
  5 | }
$sum = 4
$prices = [3, 4]
watch $sum > 5 = false (changed, was true)
#1–2 in vendor code: do_action("init")
#3 {main} index.php:17`,
  );
});

Deno.test("a step in the same call shows only the new line and what changed", () => {
  const call = { ...STEPS[0].call, isSeenFromStart: false };
  const first = { ...STEPS[1], call, previous: undefined };
  const series = seriesOf([first, { ...STEPS[2], call, previous: first }]);
  const event = stopEvent({ reason: { kind: "step", count: 1 } }, [series]);
  reads(
    formatStop(event),
    `
break at cart.php:4 in total (step)
> 4 | return $sum;
$sum: 7 → 4`,
  );
});

Deno.test("a series and a recording list each statement with what it changed", () => {
  reads(
    formatSeries(ranSteps(seriesOf(STEPS)), 2000),
    `
in total($prices = [3, 4]) cart.php
2 | $sum = array_sum($prices);
  $sum: (unset) → 7
3 | $sum -= $prices[0];
  $sum: 7 → 4`,
  );
  reads(
    recordingRows(recordingOf(STEPS)),
    `
call 1 total($prices = [3, 4]) cart.php
#1 2 | $sum = array_sum($prices);
  $sum: (unset) → 7
#2 3 | $sum -= $prices[0];
  $sum: 7 → 4
#3 4 | return $sum;
  returned 4`,
  );
});

Deno.test("a change that several variables reach is told once", () => {
  const frameWith = (total, count) => {
    const order = value({ total }, "Order");
    return entries({
      $order: order,
      $same: order,
      $this: value({ order }, "Cart"),
      $i: count,
      $j: count,
    });
  };
  reads(
    formatChanges(changesBetween(frameWith(5, 0), frameWith(9, 1)), 200),
    `
$order->total, $same->total, $this->order->total: 5 → 9
$i: 0 → 1
$j: 0 → 1`,
  );
});

Deno.test("history gives a variable's changes, and the state before a step", () => {
  const events = STEPS.slice(1).map(({ previous, variables }) => ({
    kind: "change",
    step: previous,
    changes: changesBetween(previous.variables, variables),
  }));
  reads(
    eventRows({ events, hasGaps: false }, "$sum", recordingOf(STEPS)),
    `
#1 cart.php:2 $sum = array_sum($prices);
  (unset) → 7
#2 cart.php:3 $sum -= $prices[0];
  7 → 4`,
  );
  reads(
    formatState(STEPS[1], 3),
    `
before step 2 of 3, at cart.php:3 in call 1 total
  2 | $sum = array_sum($prices);
> 3 | $sum -= $prices[0];
  4 | return $sum;
$prices = [3, 4]
$sum = 7`,
  );
});

Deno.test("a comparison names the first value that differs, and what it led to", () => {
  const later = stepsOf([3, 5], 8, 5);
  const differences = [
    {
      cause: undefined,
      step: later[0],
      changes: [{ path: "$prices[1]", before: value(4), after: value(5) }],
    },
    {
      cause: later[0],
      step: later[1],
      changes: [{ path: "$sum", before: value(7), after: value(8) }],
    },
  ];
  const [first, second] = [STEPS, later].map((steps, index) =>
    run({ number: index + 1 }, { steps: { recording: recordingOf(steps), series: [] } })
  );
  reads(
    formatComparison({ differences, partlyCompared: [], fork: undefined }, first, second),
    `
run 1 (exit code 0) vs run 2 (exit code 0)
first value that differs, as call 1 total begins
  $prices[1]: 4 vs 5
then after #1 cart.php:2 $sum = array_sum($prices);
  $sum: 7 vs 8
Both ran the same lines.
returned: 4 vs 5`,
  );
});
