import { has } from "../support/client.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();
const GROSS = `function gross($net, $rate) {
    $gross = $net * $rate;
    return $gross;
}`;

scenario("a float is found as PHP printed it", async (s) => {
  const printed = { "240, 1.08": "259.2", "19.99, 100": "1999", "-10, 1 / 3": "-3.3333333333333" };
  for (const [given, text] of Object.entries(printed)) {
    const answer = await way(s, `${GROSS}\n$price = gross(${given});\necho $price;`, text);
    has(answer, `stdout: ${text}\n`, "a.php:3  $gross = $net * $rate;");
  }
});

scenario("a float that was replaced is found without its last digits", async (s) => {
  const source = `${GROSS}
$order = ['id' => 4, 'total' => gross(240, 1.08)];
$order['total'] = 7;
echo json_encode($order);`;
  has(await way(s, source, "259.2"), /Lost or replaced:\na\.php:7 .* total: 259\.2\d* → 7/);
});

scenario("a float that JSON has in full is found too", async (s) => {
  const source = `${GROSS}\n$order = ['total' => gross(240, 1.08)];\necho json_encode($order);`;
  has(await way(s, source, "259.20000000000005"), ":3  $gross = $net * $rate;  ⇒ $net = 240");
});
