import { has, lacks } from "../support/client.ts";
import { scenariosWithAssignments, way } from "../support/tracking.ts";

const scenario = scenariosWithAssignments();

scenario("a number that an echo computes leads to that echo", async (s) => {
  const source = `$order = ['total' => 130];
echo $order['total'] - 4, ' ';
echo $order['total'] * 2, ' ';
foreach ([20, 35] as $price) echo $price * 4, ' ';`;
  const sure = await way(s, source, "260");
  has(sure, /step back\):\na.php:4 /);
  lacks(sure, ":3 ", ":5 ");
  has(await way(s, source, "140"), /step back\):\n\(a guess\) a.php:5 /);
});

scenario("a return whose arithmetic gives another number was not the one", async (s) => {
  const source = `function price($cents) {
    try {
        return $cents * 3;
    } finally {
        if ($cents > 100) return 999;
    }
}
echo price(140);`;
  const answer = await way(s, source, "999");
  has(answer, /step back\):\na.php:6 {2}return 999;/);
  lacks(answer, ":4 ");
});

scenario("a closure that took a sum along is not its origin", async (s) => {
  const source = `$total = 120;
$total += 35;
$bump = fn () => $total += 500;
$bump();
echo "Total $total";`;
  const answer = await way(s, source, "155");
  has(answer, ":3  $total += 35;");
  lacks(answer, ":4 ");
});

scenario("two methods on one line are told apart", async (s) => {
  const source =
    `class Fees { function fee() { return 15; } function total() { return 200 + $this->fee(); } }
echo (new Fees())->total();`;
  has(await way(s, source, "215"), "a.php:2  return 200 + $this->fee();");
});

scenario("a generator's item leads to its yield", async (s) => {
  const source = `function lines() {
    foreach ([3, 4] as $qty) yield $qty * 110;
}
foreach (lines() as $line) echo "Line $line ";`;
  has(await way(s, source, "Line 440"), "← :3  yield $qty * 110;");
});
