import assert from "node:assert/strict";
import { readTestReport } from "../../src/format/test-report.ts";

const RULE = `  ${"─".repeat(76)}  `;

Deno.test("Pest's failures keep their own names, messages and lines", () => {
  const report = readTestReport(`
   FAIL  Tests\\Unit\\CartTest
  ✓ it starts empty                                                      0.01s
  ⨯ it adds up                                                           0.02s
  ⨯ it has a price                                                       0.01s
${RULE}
   FAILED  Tests\\Unit\\CartTest > it adds up
  Failed asserting that two strings are identical.
  --- Expected
  +++ Actual
  @@ @@
  -'5 EUR'
  +'6 EUR'

  at tests/Unit/CartTest.php:9
      8▕ it('adds up', function () {
  ➜   9▕     expect(total())->toBe('5 EUR');

  1   tests/Unit/CartTest.php:9

${RULE}
   FAILED  Tests\\Unit\\CartTest > it has a price              DomainException
  no price for 3

  at app/Cart.php:31
  ➜  31▕     throw new DomainException("no price for $id");

  1   app/Cart.php:31
  2   tests/Unit/CartTest.php:13


  Tests:    2 failed, 1 passed (2 assertions)
  Duration: 0.11s
`);
  assert.equal(report.summary, "Tests: 2 failed, 1 passed (2 assertions)");
  assert.equal(report.printed.trim(), "");
  assert.deepEqual(
    report.failures.map(({ name, message, trace }) => [name, message, trace.at(-1)]),
    [
      [
        "Tests\\Unit\\CartTest > it adds up",
        "Failed asserting that two strings are identical.\n-'5 EUR'\n+'6 EUR'",
        "tests/Unit/CartTest.php:9",
      ],
      [
        "Tests\\Unit\\CartTest > it has a price",
        "DomainException:\nno price for 3",
        "tests/Unit/CartTest.php:13",
      ],
    ],
  );
});

Deno.test("the first Pest marks a failure with a bullet", () => {
  const { failures } = readTestReport(`
  ---

  • Tests\\Unit\\CartTest > it adds up
  Failed asserting that 6 is identical to 5.

  at tests/Unit/CartTest.php:9
  ➜   9▕     expect(total())->toBe(5);

  Tests:  1 failed
  Time:   0.05s
`);
  assert.deepEqual(failures, [{
    name: "Tests\\Unit\\CartTest > it adds up",
    message: "Failed asserting that 6 is identical to 5.",
    trace: ["tests/Unit/CartTest.php:9"],
  }]);
});

Deno.test("PHPUnit's lists of warnings and deprecations are no failures", () => {
  const { failures } = readTestReport(`F.

There was 1 PHPUnit test runner warning:

1) No code coverage driver available

--

There was 1 failure:

1) CartTest::testTotal
Failed asserting that 6 is identical to 5.

tests/CartTest.php:9

--

1 test triggered 1 PHP deprecation:

1) src/Cart.php:4
Creation of dynamic property Cart::$sum is deprecated

FAILURES!
Tests: 2, Assertions: 2, Failures: 1, Deprecations: 1.
`);
  assert.deepEqual(failures, [{
    name: "CartTest::testTotal",
    message: "Failed asserting that 6 is identical to 5.",
    trace: ["tests/CartTest.php:9"],
  }]);
  assert.equal(readTestReport("Tests: 12, all of them fine"), undefined);
});

Deno.test("--testdox keeps its failures beside an error of PHPUnit's own, and lists each once", () => {
  const failure = ` ✘ Wrong class
   │
   │ Failed asserting that exception of type "Error" matches expected exception "Late". Message was: "no" at
   │ src/Cart.php:3
   │ tests/CartTest.php:10
   │ .

   │`;
  const report = readTestReport(`
Cart
 ⚠ Warns
${failure}

Summary of tests with errors, failures, or issues:

Cart
${failure}

There was 1 PHPUnit error:

1) CartTest::testRows
The data provider specified for CartTest::testRows is invalid

tests/CartTest.php:17

ERRORS!
Tests: 2, Assertions: 1, Errors: 1, Failures: 1.
`);
  assert.deepEqual(report.failures.map(({ name, trace }) => [name, trace]), [
    ["CartTest::testRows", ["tests/CartTest.php:17"]],
    ["Cart > Wrong class", ["src/Cart.php:3", "tests/CartTest.php:10"]],
  ]);
  assert.match(report.failures[1].message, /Message was: "no"$/);
  assert.equal(report.printed.trim(), "");
});

Deno.test("a name that Pest cut in a heading is taken from its list of tests", () => {
  const report = readTestReport(`
   FAIL  Tests\\CartTest
  ⨯ it refuses a negative quantity of mugs                               0.02s
${RULE}
   FAILED  Tests\\CartTest > it refuses a negative quantit…  DomainException
  negative

  Tests:    1 failed (0 assertions)
`);
  assert.equal(report.failures[0].name, "Tests\\CartTest > it refuses a negative quantity of mugs");
});

Deno.test("a diff whose lines differ only in blanks shows them", () => {
  const report = readTestReport(`There was 1 failure:

1) NameTest::testName
Failed asserting that two arrays are identical.
--- Expected
+++ Actual
@@ @@
-    0 => 'a  b'
-    1 => 'c'
+    0 => 'a b'
+    1 => 'd'

/app/NameTest.php:4

Tests: 1, Assertions: 1, Failures: 1.
`);
  assert.deepEqual(report.failures[0].message.split("\n").slice(1), [
    "-····0·=>·'a··b'",
    "- 1 => 'c'",
    "+····0·=>·'a·b'",
    "+ 1 => 'd'",
  ]);
});
