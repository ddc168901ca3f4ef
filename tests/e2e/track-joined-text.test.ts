import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

const VALUES = `function title() { return strrev('atoR'); }
function pay() { return 7 * 7; }
function unit() { return strrev('stfihs'); }
`;
const JOINED =
  `'<h1>' . title() . '</h1><p class="a">Pay: <b>' . pay() . '</b> for two ' . unit() . '</p>'`;

scenario("of a joined text, only the values between its own words are followed", async (s) => {
  for (const statement of [`echo ${JOINED};`, `$html = ${JOINED};\necho $html;`]) {
    const answer = await way(s, VALUES + statement, "Pay: 49");
    has(answer, "return 7 * 7;");
    lacks(answer, "atoR", "stfihs");
  }
});

scenario("an empty operand at the end of a value on the way is still followed", async (s) => {
  const source = `function filter() { return trim(' '); }
$sql = 'SELECT name FROM rota WHERE 1 ' . filter();
echo crc32($sql);`;
  has(await way(s, source, "2094640720"), "return trim(' ');");
});

scenario("a column's sum leads to that item of its records", async (s) => {
  const source = `$lines = [];
foreach ([1, 1, 1] as $net) {
  $lines[] = [
    'name' => strtoupper('a'),
    'share' => (int) ($net / 3 * 100),
  ];
}
$sum = array_sum(array_column($lines, 'share'));
echo "Total $sum %";`;
  const answer = await way(s, source, "Total 99 %");
  has(answer, "← :6  'share' => (int) ($net / 3 * 100),");
  lacks(answer, "strtoupper");
});

const PLUGIN = "wp-content/plugins/rota/rota.php";
const wordpress = realScenarios("wordpress", {
  servers: ["nginx"],
  files: {
    [PLUGIN]: `<?php
function rota_rows() {
    $rows = [];
    foreach ([3, 4] as $hours) {
        $rows[] = ['who' => 'Ann', 'pay' => $hours * 7]; // pay
    }
    return $rows;
}
add_action('wp', function () {
    if (!isset($_GET['rota'])) return;
    set_query_var('rota_guests', range(1, 6)); // guests
    load_template(__DIR__ . '/rows.php', false, ['title' => strrev('atoR'), 'rows' => rota_rows()]);
    exit;
});`,
    "wp-content/plugins/rota/rows.php": `<?php
$sum = 0;
foreach ($args['rows'] as $row) {
    $sum += $row['pay'];
}
echo '<h1>' . esc_html($args['title']) . '</h1><p>Pay: ' . $sum . ' for ' . count($args['rows']) . ' shifts</p>';
echo count($rota_guests), ' guests';`,
  },
});

wordpress("a template's variables lead to the code that gave them", async ({ call, url, at }) => {
  const ways = [await call("request", { url: url("blue-mug/?rota"), track: "Pay: 49" })];
  ways.push(await call("trace", { track: "2 shifts" }));
  for (const [answer] of ways.map((whole) => whole.split("Code that may bear"))) {
    has(answer, "'pay' => $hours * 7];");
    lacks(answer, "(a guess)", '= "Rota"');
  }
  has(await call("trace", { track: "6 guests" }), `${at(PLUGIN, "guests")}  set_query_var(`);
});
