import { has, lacks } from "../support/client.ts";
import { runSource, scenarios } from "../support/stack.ts";

// Debian's frameworks are older than these ways of working, so small libraries stand in.
const scenario = scenarios();

scenario("a file's source, read for its header, is no way of a text in it", async (s) => {
  await s.write({
    "vendor/core.php":
      "<?php function version_of($file) { return preg_match('/Version/', file_get_contents($file)); }",
  });
  const source = `<?php
require 'vendor/core.php';
version_of(__FILE__);
function banner() { echo 'Free shipping today'; }
`;
  const way = await runSource(s, source, { track: "Free shipping today" });
  has(way, "is in the source of what ran", "a.php:4");
  lacks(way, "preg_match");
});

scenario("a missing column is told from a null one that is read directly", async (s) => {
  await s.write({
    "vendor/model.php": `<?php
class Model {
    function __construct(protected $attributes) {}
    function __get($key) {
        return array_key_exists($key, $this->attributes)
            ? $this->getAttributeFromArray($key) : $this->throwMissingAttributeExceptionIfApplicable($key);
    }
    function getAttributeFromArray($key) { return $this->attributes[$key] ?? null; }
    function throwMissingAttributeExceptionIfApplicable($key) { return null; }
}`,
  });
  const source = `<?php
require 'vendor/model.php';
$db = new PDO('sqlite::memory:');
$db->exec('create table t (id, note, status); insert into t values (1, null, 2)');
$narrow = new Model($db->query('select id from t')->fetch(PDO::FETCH_ASSOC));
$whole = new Model($db->query('select * from t')->fetch(PDO::FETCH_ASSOC));
echo json_encode([$narrow->status, $whole->note]);
`;
  const story = await runSource(s, source, { trace: true });
  has(story, 'read "status", which the record has not loaded');
  lacks(story, 'read "note"');
}, { only: ["local"] });

scenario("the method that runs a test may have its newer name", async (s) => {
  await s.write({
    "vendor/phpunit.php": String.raw`<?php
namespace PHPUnit\Framework {
    class TestCase {
        function runLifecycle() { try { $this->testTotal(); } catch (\Throwable $t) { $e = $t; } $this->onFailure($e); }
        function onFailure($t) { throw $t; }
    }
}
namespace PHPUnit\Framework\TestRunner {
    class TestRunner {
        function runInProcess($test) {
            try { (new \ReflectionMethod(\PHPUnit\Framework\TestCase::class, 'runLifecycle'))->invoke($test); } catch (\Exception $e) {
                echo "There was 1 failure:\n\n1) CartTest::testTotal\n{$e->getMessage()}\n\n{$e->getFile()}:{$e->getLine()}\n\n";
                echo "FAILURES!\nTests: 1, Assertions: 1, Failures: 1.\n";
            }
        }
    }
}`,
  });
  const source = String.raw`<?php
require 'vendor/phpunit.php';
class CartTest extends PHPUnit\Framework\TestCase {
    function testTotal() { $total = 6; throw new Exception('Failed asserting that 6 is 5.'); }
}
(new PHPUnit\Framework\TestRunner\TestRunner())->runInProcess(new CartTest());
exit(1);
`;
  has(await runSource(s, source), "FAILED CartTest::testTotal at a.php:4", "$total = 6");
}, { only: ["local"] });
