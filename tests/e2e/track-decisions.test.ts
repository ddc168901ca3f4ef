import { has, lacks } from "../support/client.ts";
import { scenarios } from "../support/stack.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments(scenarios());

scenario("a label that a comparison chose leads to the rows that were added up", async (s) => {
  const source = `function parties() {
$db = new PDO('sqlite::memory:');
return $db->query("SELECT 6 AS heads UNION ALL SELECT 42")->fetchAll(PDO::FETCH_OBJ);
}
function expected() {
$sum = 0;
foreach (parties() as $party) {
$sum += $party->heads;
}
return $sum;
}
function level() {
$spare = 48 - expected();
if ($spare <= 0) {
return 'Sold out';
}
return 'Open';
}
echo level();`;
  const answer = await way(s, source, "Sold out");
  has(answer, "⇒ expected() = 48", "$sum += $party->heads;");
  has(answer, "read from the database: SELECT 6 AS heads");
  lacks(answer, /\$sum = 0;/);
});

scenario("a sum that is reset in its loop keeps that line", async (s) => {
  const source = `foreach ([[1200, 34], [5600, 78]] as $order) {
$sum = 0;
foreach ($order as $price) $sum += $price;
}
echo 'Total ' . $sum;`;
  has(await way(s, source, "Total 5678"), "← :3  $sum = 0;");
});

scenario("a part of a match comes with its pattern and its text, once", async (s) => {
  const source = (next) =>
    `function minutes($text) {
if (preg_match('/(\\d+) h/', $text, $m)) {
return $m[1] * 61;
}
}
$v0 = minutes('2.5 hours');
${next}`;
  const steps = Array.from({ length: 9 }, (_, at) => `$v${at + 1} = $v${at} + 1;`).join("\n");
  for (const [next, text] of [["echo $v0;", "305"], [`${steps}\necho $v9;`, "314"]]) {
    const answer = await way(s, source(next), text);
    has(answer, /preg_match.*\$text = "2.5 hours"/);
    lacks(answer, /preg_match[^]*preg_match/);
  }
});

scenario("an arm of a match leads into the call that decided for it", async (s) => {
  if (s.php < 8) return;
  const source = `function closed() { return false; }
function taken() { return 1234; }
function clashes() { return taken() > 1000; }
$problem = match (true) {
closed() || clashes() => 'Not available',
strlen('a') > 2 => 'Too long',
default => '',
};
echo $problem;`;
  has(await way(s, source, "Not available"), "taken() = 1234");
});

scenario(
  "of arrays that are joined or unpacked, only the one with the key is followed",
  async (s) => {
    if (s.php < 8) return;
    const source = `function plot() { return strtoupper('mill lane'); }
function rent($plot, $months) { return $months * 617; }
function show($values) { echo 'Rent ' . $values['rent']; }
$terms = ['plot' => plot(), 'months' => intdiv(24, 12)];
show($terms + ['rent' => rent(...$terms)]);`;
    const answer = await way(s, source, "1234");
    has(answer, "⇒ $months = 2", "intdiv(24, 12)");
    lacks(answer, "strtoupper");
  },
);

scenario("a query's text of several lines is shown beyond its first", async ({ write, call }) => {
  await write({
    "a.php": `<?php
function guests($db, $status) {
return $db->query(
sprintf(
'SELECT name FROM ' . strtolower('GUESTS') . "
WHERE status <> '%s'
ORDER BY name",
$status
)
)->fetchAll();
}
$db = new PDO('sqlite::memory:');
$db->exec("CREATE TABLE guests (name, status); INSERT INTO guests VALUES (char(74, 111, 97, 110), 'late')");
echo count(guests($db, 'late'));`,
  });
  has(await call("run_command", { command: "php a.php", track: "Joan" }), /^6 +WHERE status <>/m);
});

scenario("a request's field that was unset has that line", async ({ write, call, url }) => {
  await write({
    "list.php": `<?php
function strip($patterns) {
foreach (array_keys($_GET) as $name) {
if (fnmatch($patterns[0], $name)) {
$GLOBALS['seen'][$name] = $_GET[$name];
unset($_GET[$name]);
unset($_GET['other']);
}
}
}
strip(['ac*']);
foreach (['captioned', 'signed'] as $key) echo "<option value=\\"$key\\">" . ucfirst($key);`,
  });
  const answer = await call("request", {
    url: url("list.php?access=captioned"),
    track: "captioned",
  });
  has(answer, "unset($_GET[$name]);");
  lacks(answer, "lost or replaced");
});

const BOOKINGS = `$rows = [['paid', 1200], ['settled', 900], ['paid', 34], ['void', 5]];
[$sum, $live] = [0, ['paid']];
foreach ($rows as [$status, $seats]) {`;

scenario("a sum says which items a test in its loop left out", async (s) => {
  const bodies = [
    "if (in_array($status, $live)) {\n$sum += $seats;\n}",
    "if (!in_array($status, $live)) continue;\n$sum += $seats;",
    "if (!in_array($status, $live)) {\n$other = 1;\n} else {\n$sum += $seats;\n}",
  ];
  for (const body of bodies) {
    has(
      await way(s, `${BOOKINGS}\n${body}\n}\necho 'Taken ' . $sum;`, "1234"),
      /left out 2 of 4, first by #\d+ in_array\("settled", \["paid"\]\) = false/,
    );
  }
  const all =
    `${BOOKINGS}\nif (is_string($status)) {\n$sum += $seats;\n}\n}\necho 'Taken ' . $sum;`;
  lacks(await way(s, all, "2139"), "left out");
  const plain = all.replace("is_string($status)", "$status === 'paid'");
  has(await way(s, plain, "1234"), "under if ($status === 'paid')");
});

scenario("a sum lacks nothing that another branch added, or another sum missed", async (s) => {
  const [test, end] = [
    "if (in_array($status, $live)) {\n$sum += $seats;\n",
    "\n}\necho 'Taken ' . $sum;",
  ];
  for (
    const rest of ["} else {\n$sum += 2 * $seats;\n}", "continue;\n}\n$sum = $sum + 2 * $seats;"]
  ) {
    const answer = await way(s, `${BOOKINGS}\n${test}${rest}${end}`, "3044");
    has(answer, "$sum += $seats;");
    lacks(answer, "left out");
  }
  const groups = `foreach ([[1, 2, 300], [1200, 3, 134]] as $group) {
$sum = 0;
foreach ($group as $seats) {
if (!in_array($seats, [1, 2, 3])) {
$sum += $seats;
}
}${end}`;
  has(await way(s, groups, "1334"), /left out 1 of 3, first by #\d+ in_array\(3, /);
});

scenario(
  "a JSON key is followed as a key, and not to a library's text that spells it",
  async (s) => {
    await s.write({
      "vendor/rules.php": "<?php $rules = strrev('xob=epyt_tsop?');\nstrlen($rules);",
      "a.php": `<?php
require 'vendor/rules.php';
$options = ['post_type' => 'book'];
echo json_encode($options);`,
    });
    const answer = await s.call("run_command", { command: "php a.php", track: "post_type" });
    const steps = answer.split("Code that may")[0];
    has(steps, "a.php:3  $options = ['post_type' => 'book'];");
    lacks(steps, "strrev", "a guess");
  },
);

scenario("a list that stayed empty leads to what its loop's test was given", async (s) => {
  const source = `function district($code) { return substr($code, 0, 4); }
function drivers($code) {
$found = [];
foreach ([['SY3'], ['SY1']] as $districts) {
if (array_intersect([district($code)], $districts)) {
$found[] = $districts;
}
}
return $found;
}
echo 'Drivers: ' . json_encode(['all' => drivers('SY38XQ')]);`;
  const answer = await way(s, source, 'Drivers: {"all":[]}');
  has(answer, "left out 2 of 2", "return substr($code, 0, 4);");
});

scenario("a test of a list loses nothing, and other letter case is named", async (s) => {
  const source = `$item = strrev('snoillacs');
$isFine = !array_intersect([$item, 'bunching'], ['alliums']);
echo $isFine ? ucfirst(strrev('snoillacs')) : '';`;
  const answer = await way(s, source, "scallions");
  has(answer, 'is not in stdout (only as "Scallions")');
  lacks(answer, "was dropped");
});

scenario("a merge that replaces an inner array by a part of it is listed", async (s) => {
  const story = async (own, then = "") => {
    await s.write({
      "a.php": `<?php
$base = ['vat' => 20, 'deposit' => ['city' => 50, 'cargo' => 250], 'days' => [1, 2]];
$all = array_replace($base, ${own});
${then}
echo json_encode($all);`,
    });
    return await s.call("run_command", { command: "php a.php", trace: true });
  };
  has(
    await story("['deposit' => ['city' => 60]]"),
    "array_replace() replaced the inner array deposit whole, and so lost its cargo",
  );
  const mend = "$all['deposit'] = $all['deposit'] + $base['deposit'];";
  lacks(await story("['deposit' => ['city' => 60]]", mend), "inner array");
  const meant = [
    "['deposit' => ['flat' => 60]]",
    "['days' => [1]]",
    "['deposit' => [], 'a' => [1]]",
  ];
  for (const own of meant) lacks(await story(own), "inner array");
});

scenario("a value from a table of caches has the function that made its key", async (s) => {
  await s.write({
    "a.php": `<?php
function keyOf($parts) {
return 'contents_' . md5(json_encode($parts));
}
function cached($db, $parts) {
$key = keyOf($parts);
$row = $db->query("SELECT char(75, 97, 108, 101) || ' 250g' AS value WHERE '$key' <> ''")->fetch();
return $row['value'];
}
echo cached(new PDO('sqlite::memory:'), ['small', 7]);`,
  });
  has(await s.call("run_command", { command: "php a.php", track: "Kale 250g" }), '["small",7]');
});
