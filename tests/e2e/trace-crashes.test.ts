import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";

const scenario = scenarios();

const HYDRATE = `<?php
function label($value) { $label = "<$value>"; return $label; }
function hydrate(array $row) {
    $object = new stdClass();
    foreach ($row as $key => $value) {
        $object->$key = label($value); // named
        $last = $value; // after
    }
    foreach ($row as $key => $value) $object->{$key} = $value; // short
    return $object;
}
`;
const PAGE = (library) =>
  `<?php require '${library}'; echo json_encode(hydrate(['sku' => 'A', 7 => 'B', 'qty' => 'C']));`;
const JSON_TEXT = '{"sku":"A","7":"B","qty":"C"}';

scenario("a property that a number names does not crash a traced script", async (s) => {
  await s.write({ "hydrate.php": HYDRATE, "page.php": PAGE("hydrate.php") });
  const launches = [
    ["run_command", { command: "php page.php" }],
    ["request", { url: s.url("page.php") }],
  ];
  for (const [tool, args] of launches) {
    const outcome = await s.call(tool, { ...args, trace: true });
    has(outcome, "script finished", JSON_TEXT);
    const places = ["named", "short"].map((mark) => s.at("hydrate.php", mark));
    has(outcome, `The trace lacks the assignments made in ${places.join(", ")}`);
    if (s.xdebug < 3.1) continue;
    has(await s.call("trace", { writes: "$last" }), '"A"', '"B"', '"C"');
    const labels = await s.call("trace", { writes: "$label" });
    has(labels, '"<A>"', '"<C>"');
    lacks(labels, '"<B>"');
  }
});

scenario("a breakpoint on such a line stops as it does without a trace", async (s) => {
  await s.write({ "hydrate.php": HYDRATE, "page.php": PAGE("hydrate.php") });
  const breakpoints = [`${s.at("hydrate.php", "named")} if $value === 'C'`];
  const command = "php page.php";
  has(await s.call("run_command", { command, breakpoints, trace: true }), '$key = "qty"');
  has(await s.call("run"), JSON_TEXT);
  const stepped = { command, breakpoints: ["hydrate"], trace: true };
  await s.call("run_command", stepped);
  has(await s.call("step_into", { count: 100 }), "script finished", JSON_TEXT);
});

scenario("after the tracer has crashed in vendor code, a rerun traces the rest", async (s) => {
  await s.write({ "vendor/lib/hydrate.php": HYDRATE, "lib.php": PAGE("vendor/lib/hydrate.php") });
  const crashed = await s.call("run_command", { command: "php lib.php", trace: true });
  has(
    crashed,
    "connection lost",
    "Tracing may be the cause",
    "rerun will trace without assignments",
  );
  has(await s.call("rerun"), JSON_TEXT, "This trace has no assignments");
  has(await s.call("trace", { calls: "label" }), '"<B>"');
});

scenario(
  "a trace that read a SimpleXML list says what that may do",
  async ({ write, call, php }) => {
    await write({
      "list.php": `<?php
function size($items) { return count($items); }
echo size(simplexml_load_string('<a><b>1</b><b>2</b></a>')->b);`,
    });
    const text = await call("run_command", { command: "php list.php", trace: true });
    (php < 8.4 ? has : lacks)(text, "Tracing read a SimpleXML list");
  },
  { only: ["local"] },
);
