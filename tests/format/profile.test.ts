import { formatProfile } from "../../src/format/profile.ts";
import { reads } from "./plain-data.ts";

const site = (line) => ({ file: "src/Orders.php", line });

Deno.test("a time profile leads with own time, and leaves out what is negligible", () => {
  const cost = (name, calls, ownMs, totalMs, leads) => ({
    name,
    calls,
    ownMs,
    totalMs,
    leads,
    touchesProject: true,
  });
  const functions = [
    cost("{main}", 1, 2, 120, []),
    cost("Orders->load", 1, 0.3, 118, [{ file: "index.php", line: 5, calls: 1 }]),
    cost("PDO->query", 30, 117.6, 117.6, [{ ...site(14), calls: 29 }, { ...site(10), calls: 1 }]),
    cost("trim", 30, 0.1, 0.1, [{ ...site(15), calls: 30 }]),
  ];
  reads(
    formatProfile({ kind: "time", totalMs: 120, functions, isPartial: false }),
    `
time: 120 ms (slowed by profiling) in 62 calls
own ms, total ms, calls, function ← the project line that leads to it
by own time:
118 118 ×30 PDO->query ← src/Orders.php:14 ×29, src/Orders.php:10 ×1
2.0 120 ×1 {main}
others, by total time:
0.30 118 ×1 Orders->load ← index.php:5
… 1 more function
For more, call profile with filter: part of a function, class or path.`,
  );
});

Deno.test("a call tree gives the first and last values of a repeated call, in our notation", () => {
  const node = (name, line, first, rest) => ({
    name,
    site: site(line),
    isProject: true,
    isFromProject: true,
    count: 1,
    recurses: false,
    first,
    last: first,
    folded: 0,
    children: [],
    ...rest,
  });
  const price = node("price", 14, { args: ["'mug'"], result: "3" }, {
    count: 4,
    last: { args: ["'cup'"], result: "NULL" },
  });
  const roots = [
    node("total", 30, { args: ["[0 => 1, 1 => 2]"], result: "9" }, { children: [price] }),
  ];
  reads(
    formatProfile({ kind: "calls", calls: 5, dropped: 0, roots, isPartial: true }),
    `
calls: 5 calls; each with its result if used, and the line that made it
total([1, 2]) = 9 src/Orders.php:30
 price("mug") = 3 src/Orders.php:14 ×4, last ("cup") = null
The end is missing: PHP was killed or is still running.`,
  );
});

Deno.test("coverage gives ranges of lines, and an empty one says why", () => {
  const file = (file, ran, missed) => ({
    file,
    lines: [...ran, ...missed].sort((a, b) => a - b).map((line) => ({
      line,
      ran: ran.includes(line),
    })),
  });
  const files = [
    file("src/Cart.php", [3, 4, 6, 12], [8, 9]),
    file("index.php", [2], []),
    file("src/Tax.php", [], [5]),
  ];
  reads(
    formatProfile({ kind: "coverage", files, isPartial: false }),
    `
coverage: 5 of 8 lines ran, in 3 loaded files
index.php all ran
src/Cart.php ran 3-6,12; not 8-9
src/Tax.php none ran`,
  );
  reads(
    formatProfile({ kind: "coverage", files: [], filter: "Nope", isPartial: false }),
    `
coverage for "Nope": nothing that ran matches. Leave out filter to see what did.`,
  );
});
