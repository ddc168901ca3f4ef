import { has, lacks } from "../support/client.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

scenario("each kind of write through $GLOBALS is followed and listed", async (s) => {
  const cases = [
    ["$total = 41;", "$GLOBALS['total'] *= 3;", "$total"],
    ["$total = 122;", "$GLOBALS['total']++;", "$total"],
    ["$total = 5;", "$GLOBALS['total'] = 123;", "$total"],
    ["$total = ['net' => 41];", "$GLOBALS['total']['net'] *= 3;", "$total['net']"],
  ];
  for (const [start, update, read] of cases) {
    const source = `function raise() {
    $total = 9;
    ${update}
}
${start}
raise();
$gross = ${read} * 7;
echo $gross;`;
    const answer = await way(s, source, "861");
    has(answer, `← :4  ${update}`);
    lacks(answer, ":3 ", /⇒ \$total\S* = (41|122|5)\b/);
    has(await s.call("trace", { writes: "$total" }), "3 writes to $total", / raise .*:4/);
  }
});

scenario("a date that was changed in place is not shown as it was", async (s) => {
  const source = `function due($day) { return $day->modify('+30 days'); }
$issued = new DateTime('2024-03-05');
$due = due($issued);
$label = $issued->format('d.m.Y');
echo $label;`;
  lacks(await way(s, source, "04.04.2024"), /⇒ \$issued = DateTime\(2024-03-05/);
});

scenario("a variable that handed its value on and was used anew has lost nothing", async (s) => {
  const source = (between) =>
    `function note($text) {}
$in = json_decode('{"note":"Bring a ladder"}', true);
$value = $in['note'] ?? null;
${between}
$value = $in['email'] ?? null;`;
  lacks(await way(s, source("note($value);"), "Bring a ladder"), "Lost or replaced");
  has(await way(s, source(""), "Bring a ladder"), "Lost or replaced:\na.php:6");
});

scenario("a name that was only ever a key is followed to where it was dropped", async (s) => {
  const source = `function ranked($scores) {
    rsort($scores);
    return $scores;
}
foreach (ranked(['Ingrid' => 420, 'Tomasz' => 910]) as $who => $points) echo "$who: $points";`;
  const answer = await way(s, source, "Tomasz");
  has(answer, 'the key "Tomasz" → 0');
  lacks(answer, "may not have run");
});

scenario("a list that is only searched is no origin", async (s) => {
  const source = `const ALLOWED = ['low', 'normal'];
function save($priority) { echo "priority=$priority"; }
if (!array_search('low', ALLOWED)) {
    save('normal');
}`;
  const answer = await way(s, source, "normal");
  has(answer, /step back\):\na.php:5 /);
  lacks(answer, ":2 ");
});

scenario("a buffer that was read before it was cleaned discarded nothing", async (s) => {
  const source = `ob_start();
$badge = ob_get_contents();
$text = trim(strtoupper(strrev(nl2br($badge))));
ob_end_clean();
if ($badge) echo 'Escalate to on-call';`;
  lacks(await way(s, source, "Escalate to on-call"), "discarded");
});

scenario("an ini file's empty value is placed at its key", async (s) => {
  await s.write({ "shop.ini": "[shop]\nzip = 1\ncountry = NO\n" });
  const source = `$all = parse_ini_file(__DIR__ . '/shop.ini');
$flag = strtolower($all['country'] ?: 'Unknown') . '.png';
echo $flag;`;
  has(await way(s, source, "unknown.png"), "shop.ini:3  country = NO");
});

scenario("compare names the condition between two returns", async ({ write, call }) => {
  await write({
    "fee.php": `<?php
function fee($kg) {
    if ($kg > '20') {
        return 15;
    }
    return 5;
}
echo fee($argv[1]);`,
  });
  for (const weight of ["100", "100kg"]) {
    await call("run_command", { command: `php fee.php ${weight}`, trace: true });
  }
  has(
    await call("trace", { compare: true }),
    "fee.php:3  they part at if ($kg > '20')",
    "went on to :4 return 15;",
    "went on to :6 return 5;",
  );
});

scenario("a file is only a guess beside a function that returns the same text", async (s) => {
  await s.write({ "page.json": '{"title":"Summer Sale"}' });
  const source = `function heading() { return 'Summer Sale'; }
$page = json_decode(file_get_contents(__DIR__ . '/page.json'), true);
echo heading();`;
  has(await way(s, source, "Summer Sale"), "(a guess) page.json:1", "(a guess) a.php:2");
});

scenario("an unset in a copy is told beside a later assignment over the original", async (s) => {
  const source = `$message = ['note' => 'Leave at door', 'id' => 5];
$copy = $message;
unset($copy['note']);
$message = ['id' => 6];
echo json_encode($copy);`;
  has(await way(s, source, "Leave at door"), "a.php:4  unset($copy['note']);");
});

scenario("a value that no row got does not read as stored", async (s) => {
  const source = `$db = new PDO('sqlite::memory:');
$db->exec("create table users (id int primary key, name); insert into users values (1, 'Old')");
$db->prepare('insert or ignore into users values (1, ?)')->execute(['Edmund']);
$update = $db->prepare('update users set name = ?');
$name = 'Beatrix';
$update->bindParam(1, $name);
$name = 'Conrad';
$update->execute();`;
  has(await way(s, source, "Edmund"), "changed no row: insert or ignore");
  const replaced = await way(s, source, "Beatrix");
  has(replaced, "Lost or replaced:\na.php:8");
  lacks(replaced, "Went out");
});

scenario("a short text that lost its umlaut was changed there", async (s) => {
  const source = `$title = preg_replace('/[^a-z]/i', '', 'Käse');\necho $title;`;
  has(await way(s, source, "Käse"), '"Käse" → "Kse"');
});

scenario("a request's text is not placed at a router, nor sought in a SELECT", async (s) => {
  await s.write({
    "find.php": `<?php
$path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
$query = trim($_GET['q'] ?? $_POST['q']);
(new PDO('sqlite::memory:'))->query('select 1 where 0 and 1')->fetchAll();`,
  });
  const steps = async (options) =>
    (await s.call("request", options)).split("Code that may bear")[0];
  lacks(await steps({ url: s.url("find.php?q=zebra"), track: "zebra" }), "parse_url");
  const form = { q: `${"a".repeat(6000)} zebra` };
  lacks(await steps({ url: s.url("find.php"), form, track: "zebra" }), "missed it", "should have");
});
