import { formatBreakpoint, formatMisses } from "../../src/format/breakpoints.ts";
import { formatLog } from "../../src/format/log.ts";
import { formatDebuggerStatus, formatPending } from "../../src/format/status.ts";
import { breakpoint, place, reads, run, value } from "./plain-data.ts";

const TEMPLATE = {
  source: "sum={$sum} sku={$sku}",
  texts: ["sum=", " sku=", ""],
  expressions: ["$sum", "$sku"],
};

function logOf(rows) {
  const lines = rows.map((cells, index) => ({
    breakpointId: 1,
    template: TEMPLATE,
    hit: index + 1,
    place: place("src/Cart.php", 12),
    cells: cells.map((cell) =>
      cell instanceof Error ? { error: cell.message } : { value: value(cell) }
    ),
    conditionError: undefined,
  }));
  return { lines, total: lines.length, logpoints: [breakpoint({ log: TEMPLATE })] };
}

Deno.test("a short log is sentences, with repeats folded and an error spelled out once", () => {
  const failure = new Error("Undefined variable $sku");
  reads(
    formatLog(logOf([[3, "mug"], [3, "mug"], [7, failure], [9, failure]]), 5400),
    `
src/Cart.php:12 sum=3 sku="mug" (×2)
src/Cart.php:12 sum=7 sku=(Undefined variable $sku)
src/Cart.php:12 sum=9 sku=(same error)`,
  );
});

Deno.test("a long log is a table of its ends and of the row that stands out", () => {
  const rows = Array.from(
    { length: 200 },
    (_, index) => [index + 100, index === 120 ? null : "mug"],
  );
  reads(
    formatLog(logOf(rows), 320),
    `
log at src/Cart.php:12, 200 lines: hit | sum | sku
1 100 "mug"
2 101 "mug"
3 102 "mug"
4 103 "mug"
5 104 "mug"
…
120 219 "mug"
121 220 null
…
197 296 "mug"
198 297 "mug"
199 298 "mug"
200 299 "mug"
(189 rows left out, the ends and outliers kept: output with stream "log")`,
  );
});

Deno.test("status lists each session, and what still runs unattended", () => {
  const session = { isCurrent: false, pausedAt: undefined, script: "index.php", sapi: "fpm-fcgi" };
  const status = {
    state: "break",
    sessions: [
      { ...session, id: 1, pid: 41, isCurrent: true, pausedAt: place("src/Cart.php", 12) },
      { ...session, id: 2, pid: 42 },
    ],
    unattended: [{ number: 3, trigger: { kind: "command", command: "php import.php" } }],
    breakpoints: 2,
    lastEvent: "stop",
  };
  reads(
    formatDebuggerStatus(status),
    `
state: break, place: src/Cart.php:12, breakpoints: 2
session 1 (current): paused at src/Cart.php:12, index.php, pid 41
session 2: running, index.php, pid 42
run 3 (php import.php) was detached and still runs: stop ends it when nothing else is under way`,
  );
});

Deno.test("a wait that ends early tells what there is so far", () => {
  const running = run({
    hasEnded: false,
    result: { kind: "command", exit: undefined, hasFailed: true },
  }, { log: logOf([[3, "mug"]]) });
  const output = { stdout: { text: "importing\n", total: 10 } };
  reads(
    formatPending({ kind: "pending", run: running, output }),
    `
running: no stop yet. Call wait, pause or stop.
stdout: importing
src/Cart.php:12 sum=3 sku="mug"`,
  );
});

Deno.test("a breakpoint shows what was asked for, and the statement that it stands on", () => {
  const moved = breakpoint({
    site: { ...breakpoint().site, place: place("src/Cart.php", 11) },
    condition: "$price < 0",
    hitCount: { operator: ">=", count: 2 },
    hits: 1,
    isLasting: false,
  });
  const lost = breakpoint({
    id: 2,
    enabled: false,
    site: { kind: "lost", name: "src/Old.php:4", reason: "the file is gone" },
  });
  const returning = breakpoint({
    id: 3,
    site: { kind: "function", name: "Cart::total", onReturn: true, problem: undefined },
  });
  reads(
    [
      formatBreakpoint(moved, { withState: true }),
      formatBreakpoint(lost),
      formatBreakpoint(returning),
      formatBreakpoint(breakpoint({ id: 4, log: TEMPLATE })),
    ],
    `
breakpoint 1 at src/Cart.php:11, resolved to line 12, if $price < 0, hitCount >=2, enabled, 1 hit, this run only
  12 | $sum += $price;
breakpoint 2 at src/Old.php:4, disabled
  the file is gone
breakpoint 3 at return from Cart::total
logpoint 4 at src/Cart.php:12, log sum={$sum} sku={$sku}
  12 | $sum += $price;`,
  );
});

Deno.test("each miss has its own cause", () => {
  const causes = [
    { kind: "neverTrue", warning: "Undefined variable $prize" },
    { kind: "tooFewHits", hits: 1 },
    { kind: "wrongMapping", script: "/srv/index.php", dockerRoot: "/srv" },
    { kind: "leftToWorker", run: 2 },
  ];
  reads(
    formatMisses(
      causes.map((cause, index) => ({ breakpoint: breakpoint({ id: index + 1 }), cause })),
    ),
    `
breakpoint 1 at src/Cart.php:12 was never hit: it was reached, but its condition was never true (Undefined variable $prize)
breakpoint 2 at src/Cart.php:12 was never hit: it was reached only 1 time, short of its hitCount
breakpoint 3 at src/Cart.php:12 was never hit: the path mapping is wrong. PHP ran /srv/index.php: start xdbg with --docker-root /srv
breakpoint 4 at src/Cart.php:12 is not hit yet: the worker of run 2 has it too. Call wait`,
  );
});
