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

scenario("a policy that the model names by an attribute is found", async (s) => {
  await s.write({
    "vendor/gate.php": String.raw`<?php
namespace Illuminate\Auth\Access;
class Response {
    function authorize() { throw new \Exception('This action is unauthorized.'); }
}
class Gate {
    public $policies = [], $userResolver;
    function authorize($ability, $model) {
        $user = 'ann';
        $this->userResolver = function () use ($user) {};
        (new Response)->authorize();
    }
}`,
  });
  const source = (model) =>
    String.raw`<?php
require 'vendor/gate.php';
class Rules { function view($user, $sale) { return false; } }
#[Illuminate\Database\Eloquent\Attributes\UsePolicy(Rules::class)]
class Sale {}
class Refund extends Sale {}
(new Illuminate\Auth\Access\Gate)->authorize('view', new ${model});
`;
  for (const model of ["Sale", "Refund"]) {
    has(await runSource(s, source(model)), '"view" was refused by Rules::view at a.php:3');
  }
}, { only: ["local"] });

scenario("an IsGranted attribute's refusal names the controller", async (s) => {
  await s.write({
    "vendor/security.php": String.raw`<?php
namespace Symfony\Component\Security\Http\EventListener;
class IsGrantedAttributeListener {
    function onKernelControllerArguments($event) { throw new \Exception('Access Denied.'); }
}`,
  });
  const source = (controller) =>
    String.raw`<?php
require 'vendor/security.php';
class Orders {
    function edit() {}
    function __invoke() {}
}
(new Symfony\Component\Security\Http\EventListener\IsGrantedAttributeListener)
    ->onKernelControllerArguments((object) ['controllerEvent' => (object) ['controller' => ${controller}]]);
`;
  has(await runSource(s, source("[new Orders, 'edit']")), "guards Orders::edit at a.php:4");
  has(await runSource(s, source("new Orders")), "guards Orders::__invoke at a.php:5");
}, { only: ["local"] });

scenario("a test that is a closure is not blamed for the throw of the one before", async (s) => {
  await s.write({
    "vendor/pest.php": String.raw`<?php
namespace Illuminate\Routing {
    class Route { function run($action) { try { $action(); } catch (\Exception $e) { return 403; } } }
}
namespace PHPUnit\Framework {
    class TestCase {
        function runBare($test) {
            try { $test(); } catch (\Throwable $e) {
                $place = basename($e->getFile()) . ':' . $e->getLine();
                echo "There was 1 failure:\n\n1) CartTest::counts\n{$e->getMessage()}\n\n$place\n\nFAILURES!\nTests: 2, Assertions: 2, Failures: 1.\n";
            }
        }
    }
}`,
  });
  const source = (forbids) =>
    String.raw`<?php
require 'vendor/pest.php';
function forbid() { (new Illuminate\Routing\Route)->run(function () { throw new DomainException('Forbidden'); }); }
(new PHPUnit\Framework\TestCase)->runBare(function () {
    forbid();
});
(new PHPUnit\Framework\TestCase)->runBare(function () {
    ${forbids ? "forbid();" : ""}
    throw new Exception('Failed asserting that 1 is 2.');
});
exit(1);
`;
  has(await runSource(s, source(true)), "FAILED CartTest::counts at a.php:9", "during it, throw 2");
  lacks(await runSource(s, source(false)), "during it");
}, { only: ["local"] });

scenario("an argument that Symfony cannot make names the route's controller", async (s) => {
  await s.write({
    "vendor/kernel.php": String.raw`<?php
namespace Symfony\Bridge\Doctrine\ArgumentResolver {
    class EntityValueResolver { function resolve($options) { throw new \Exception('Post not found'); } }
}
namespace Symfony\Component\HttpKernel {
    class HttpKernel {
        function handle($request) {
            try { $this->handleRaw($request); } catch (\Exception $e) { http_response_code(404); }
        }
        function handleRaw($request) { (new \Symfony\Bridge\Doctrine\ArgumentResolver\EntityValueResolver)->resolve(7); }
    }
}`,
    "posts.php": String.raw`<?php
require 'vendor/kernel.php';
class Posts { function show() {} }
$parameters = ['_controller' => 'Posts::show', '_route_params' => ['id' => 'latest']];
(new Symfony\Component\HttpKernel\HttpKernel)->handle(['attributes' => ['parameters' => $parameters]]);`,
  });
  const outcome = await s.call("request", { url: s.url("posts.php") });
  has(outcome, 'the URL matched, with id = "latest", the route of Posts::show at posts.php:3');
  lacks(outcome, "$options");
}, { only: ["local"] });

scenario("a WooCommerce record reads as its data and what is not saved", async (s) => {
  await s.write({
    "vendor/shop.php": `<?php
class WC_Data {
    protected $id = 7, $data = ['status' => 'pending'], $changes = ['total' => '9'], $cache_group = 'orders';
}
class WC_Order extends WC_Data {}`,
  });
  const source = "<?php\nrequire 'vendor/shop.php';\n$order = new WC_Order;\necho 1;";
  has(
    await runSource(s, source, { breakpoints: ["a.php:4"] }),
    '$order = WC_Order {id: 7, changes: ["total" => "9"], status: "pending"}',
  );
}, { only: ["local"] });

scenario("a long assertion keeps its end, which says what was expected", async (s) => {
  const source = `<?php
echo "There was 1 failure:\\n\\n1) PageTest::testForm\\nFailed asserting that ", str_repeat('header ', 400),
    "is redirected.\\n\\na.php:2\\n\\nFAILURES!\\nTests: 1, Assertions: 1, Failures: 1.\\n";
exit(1);`;
  has(await runSource(s, source), /Failed asserting that header .*chars\).* is redirected\./);
}, { only: ["local"] });
