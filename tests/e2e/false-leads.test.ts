import assert from "node:assert/strict";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const servers = ["nginx"];
const ROUTES = "routes/web/leads.php";

const laravel = realScenarios("laravel", {
  servers,
  debug: false,
  files: {
    [ROUTES]: `<?php
use App\\Models\\Order;
use Illuminate\\Http\\Request;

Route::get('/down', fn () => response('down', 503));
Route::get('/abort', function () {
    $reason = 'closed';
    abort(410); // abort
});
Route::get('/policy', function () {
    Auth::onceUsingId(1);
    $order = Order::find(2);
    Gate::authorize('view', $order); // policy
});
Route::get('/validate', function (Request $request) {
    $rules = ['qty' => 'required|integer'];
    $request->validate($rules); // validate
});
Route::get('/query', function () {
    $column = 'nope';
    return DB::table('orders')->where($column, 1)->count(); // query
});
Route::get('/swallow', function () {
    foreach (['first', 'second'] as $name) {
        try { DB::table($name)->count(); } catch (Exception $e) {} // swallow
    }
    $step = 'last';
    try { throw new LogicException('harmless'); } catch (Exception $e) {}
    return redirect('/');
});
Route::get('/transaction', function () {
    DB::transaction(function () { throw new DomainException('rolled back'); }); // transaction
});
Route::get('/can/{order}', fn (Order $order) => 'mine')->middleware('can:view,order');
class Market { function handle($request, $next) { return $next($request); } }
class Campaign { function handle($request, $next) { return $next($request); } }
class Closed { function handle($request, $next) { abort(403); } } // closed
Route::get('/passed', fn () => abort(403))->middleware([Market::class, Campaign::class]);
Route::get('/closed', fn () => 'open')->middleware([Market::class, Closed::class]);
Route::get('/rescue/{status}', function ($status) {
    rescue(fn () => DB::table('nope')->count());
    return response('', $status);
});
Gate::define('refund', function (?App\\Models\\User $user, $amount) { // refund
    return $amount < 100;
});
class RefundRequest extends Illuminate\\Foundation\\Http\\FormRequest {
    function authorize() { return false; } // form
}
class NoteRequest extends Illuminate\\Foundation\\Http\\FormRequest {
    function rules() { return ['note' => 'required']; } // rules
}
Route::get('/note', fn (NoteRequest $request) => 'noted');
Route::get('/gate', fn () => Gate::authorize('refund', 500));
Route::get('/unknown', fn () => Gate::authorize('delete', Order::find(2)));
Route::get('/form', fn (RefundRequest $request) => 'refunded');
Route::get('/before', function () {
    Gate::before(fn (?App\\Models\\User $user) => false);
    Gate::authorize('refund', 5);
});
Route::get('/twice', function () {
    $sent = redirect('/first'); // sent
    $unsent = redirect('/second');
    return $sent;
});
Route::get('/uncommitted', function () {
    DB::beginTransaction(); // begin
    Order::find(3)->increment('qty');
    if (request('commit')) DB::commit();
});
Route::get('/signup', fn () => DB::table('users')->insert(['password' => strrev('emases-nepo')]));
class Sync implements Illuminate\\Contracts\\Queue\\ShouldQueue, Illuminate\\Contracts\\Queue\\ShouldBeUnique {
    use Illuminate\\Foundation\\Bus\\Dispatchable;
    function handle() {}
}
Route::get('/unique', function () {
    config(['cache.default' => 'array', 'cache.stores.array.driver' => 'array']);
    Illuminate\\Support\\Facades\\Queue::fake();
    Sync::dispatch();
    Sync::dispatch(); // unique
});
Route::get('/card', fn () => view('card', ['id' => 7]));
Route::get('/view', fn () => view('order', ['order' => null]));
Route::get('/dd', fn () => Order::limit(1)->get()->dd()); // collection
Route::get('/dd/query', fn () => Order::limit(1)->dd());
Route::get('/late', function () {
    register_shutdown_function(function () { throw new RuntimeException('the log is not writable'); });
    app()->terminating(function () { throw new RuntimeException('metrics are down'); });
    throw new DomainException('no stock');
});
`,
    "resources/views/components/box.blade.php":
      "@props(['heading' => 'Untitled'])\n{{ $heading }} {{ $slot }}",
    "resources/views/components/price.blade.php": "@props(['cents'])\n{{ $cents }}",
    "resources/views/card.blade.php":
      `<x-box title="Sale {{ $id }}">\n<x-price :cents="150" />\n{{ 12 / request('by', 1) }}\n</x-box>`,
    "tests/CardTest.php": `<?php
require_once __DIR__ . '/TestCase.php';
class CardTest extends Tests\\TestCase {
    function testCard() { $this->get('/card?by=0')->assertOk(); }
}`,
  },
});

const isCheap = (outcome) =>
  assert.ok(encode(outcome).length <= 400, `${encode(outcome).length} tokens: ${outcome}`);

laravel("middleware that only passed the request on is one line", async ({ call, url, at }) => {
  const passed = await call("request", { url: url("passed") });
  has(passed, /^#\d+–\d+ in vendor code, through middleware Campaign, Market$/m);
  lacks(passed, "Pipeline", "->handle", "frames in all");
  has(await call("stack"), /^#\d+ Campaign->handle routes/m);
  has(
    await call("request", { url: url("closed") }),
    `Closed->handle ${at(ROUTES, "closed")}`,
    /through middleware Market$/m,
  );
});

laravel("a 403 names the policy, gate or request that refused", async ({ call, url, at }) => {
  const policy = "OrderPolicy::view at app/Policies/OrderPolicy.php:9";
  const cases = {
    policy: [`"view" was refused by ${policy}\n`, "return $order->user_id === $user->id;"],
    "can/1": [`"view" was refused: nobody is logged in, and ${policy} takes no guest\n`],
    gate: [`"refund" was refused by {closure} at ${at(ROUTES, "refund")}\n`, "$amount < 100"],
    unknown: ['"delete" was refused: no gate or policy method of that name was found\n'],
    form: [`refused by RefundRequest::authorize at ${at(ROUTES, "form")}\n`],
    before: [", unless a before callback answered first\n"],
  };
  for (const [path, expected] of Object.entries(cases)) {
    const outcome = await call("request", { url: url(path) });
    has(outcome, "HTTP 403", ...expected);
    isCheap(outcome);
  }
  lacks(await call("request", { url: url("closed") }), "refused");
});

laravel("a unique job that was not queued is told of", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("unique"), trace: true }),
    `the job was not queued, as it does not get its unique lock  ${at(ROUTES, "unique")}`,
  );
});

laravel("a later component does not lose an earlier one's attribute", async ({ call, url }) => {
  const way = await call("request", { url: url("card"), track: "Sale 7" });
  has(way, "resources/views/card.blade.php:1");
  lacks(way, "was dropped");
});

laravel("a view's error behind a failing test has the view's line", async ({ call }) => {
  has(
    await call("run_command", { command: "phpunit tests/CardTest.php" }),
    /during it, .*Division by zero.* at resources\/views\/card.blade.php:3/,
  );
});

laravel("a form request that refuses the input names its rules", async ({ call, url, at }) => {
  for (const headers of [{}, { Accept: "application/json" }]) {
    const outcome = await call("request", { url: url("note"), headers });
    has(
      outcome,
      `refused by NoteRequest::rules at ${at(ROUTES, "rules")}\n`,
      "'note' => 'required'",
    );
    isCheap(outcome);
  }
});

laravel("of two redirects, the one that was sent is named", async ({ call, url, at }) => {
  has(await call("request", { url: url("twice") }), `set at ${at(ROUTES, "sent")}\n`);
});

laravel("a transaction that was never committed stands out", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("uncommitted") }),
    `no COMMIT followed: BEGIN ← ${at(ROUTES, "begin")}`,
  );
  lacks(await call("request", { url: url("uncommitted?commit=1") }), "COMMIT");
});

laravel("a password is masked in the exception that quotes its query", async ({ call, url }) => {
  const outcome = await call("request", { url: url("signup") });
  has(outcome, /post-mortem: .*values \(\[masked\]\)/);
  lacks(outcome + await call("output", { stream: "errors" }), "open-sesame");
});

laravel("an error in a view is told once, without static members", async ({ call, url }) => {
  const outcome = await call("request", { url: url("view") });
  has(outcome, "resources/views/order.blade.php:2", "$order = null");
  lacks(outcome, "static::", /^throw \d/m, "throw new ErrorException", "public/index.php");
});

laravel("dd() on a collection or a query names its line", async ({ call, url, at }) => {
  has(await call("request", { url: url("dd") }), `ended by dd at ${at(ROUTES, "collection")}`);
  has(await call("request", { url: url("dd/query") }), "ended by dd there");
});

laravel("our own cookie is never a lead", async ({ call, url }) => {
  for (const path of ["", "down"]) {
    lacks(
      await call("request", { url: url(path) }),
      "throw",
      "Decrypt",
      "post-mortem",
      "Deprecated",
      "notices",
    );
  }
  has(await call("output", { stream: "errors" }), /throw \d+: .*DecryptException/);
});

laravel(
  "a refusal shows its exception with the project frame's variables",
  async ({ call, url, at }) => {
    const cases = [
      ["abort", "HTTP 410", "HttpException", at(ROUTES, "abort"), '$reason = "closed"'],
      [
        "policy",
        "HTTP 403",
        "AuthorizationException: This action is unauthorized",
        at(ROUTES, "policy"),
        "$order = ",
      ],
      [
        "validate?qty=x",
        "HTTP 302",
        "ValidationException",
        /^ {2}qty: \S/m,
        at(ROUTES, "validate"),
        "$rules = ",
      ],
      ["can/2", "HTTP 403", '$ability = "view"', /Order \{id: 2/],
      ["orders/1", "HTTP 302", "AuthenticationException"],
      ["nowhere", "HTTP 404", "NotFoundHttpException"],
    ];
    for (const [path, ...expected] of cases) {
      const outcome = await call("request", { url: url(path) });
      has(outcome, "post-mortem: ", ...expected);
      lacks(outcome, "Decrypt", "a guess");
      isCheap(outcome);
    }
    const expired = await call("request", {
      url: url("login"),
      method: "POST",
      body: "_token=old",
    });
    has(
      expired,
      "HTTP 419",
      /post-mortem: .*TokenMismatchException/,
      "VerifyCsrfToken->handle",
      "$request = ",
    );
    isCheap(expired);
  },
);

laravel(
  "a redirect is not blamed on what was swallowed, and each throw opens by its number",
  async ({ call, fail, url, at }) => {
    const outcome = await call("request", { url: url("swallow") });
    lacks(outcome, "post-mortem", "PDOException");
    has(
      outcome,
      /throw \d+ \(×2, not all alike\): .*QueryException/,
      `← ${at(ROUTES, "swallow")}, caught at`,
    );
    const number = Number(/throw (\d+): LogicException/.exec(outcome)[1]);
    has(await call("context", { throw: number }), '$step = "last"');
    has(await call("stack", { throw: number }), ROUTES);
    const second = Number(
      /throw (\d+): \S+QueryException: .*`second`/.exec(
        await call("output", { stream: "errors" }),
      )[1],
    );
    has(await call("property_get", { name: "$name", throw: second }), '$name = "second"');
    has(await fail("context", { throw: 99 }), "There is no throw 99");
  },
);

laravel("a failed query is one throw, with PDO's as its cause", async ({ call, url }) => {
  has(await call("request", { url: url("query") }), /post-mortem: \S+QueryException/);
  const errors = await call("output", { stream: "errors" });
  has(errors, /throw \d+: \S+QueryException/);
  lacks(errors, /throw \d+: PDOException/);
  has(
    await call("request", { url: url("query"), stopOnException: "PDOException" }),
    /^break at/,
    "PDOException",
  );
});

laravel("what rescue() swallowed did not decide the status", async ({ call, url }) => {
  lacks(await call("request", { url: url("rescue/403") }), "post-mortem");
  lacks(await call("request", { url: url("rescue/500") }), "post-mortem: ");
});

laravel("what decided the response beats later throws", async ({ call, url }) => {
  has(
    await call("request", { url: url("late") }),
    "post-mortem: DomainException: no stock",
    /throw \d+: RuntimeException: metrics/,
  );
});

laravel(
  "stopOnException stops once at a vendor throw that reaches the project",
  async ({ call, url, at }) => {
    const start = (path) => call("request", { url: url(path), stopOnException: true });
    const cases = [
      ["abort", "HttpException", '$reason = "closed"'],
      ["query", "QueryException", '$column = "nope"'],
      ["policy", "AuthorizationException", "$order = "],
      ["transaction", "DomainException: rolled back", "> "],
    ];
    for (const [path, thrown, shown] of cases) {
      has(await start(path), /^break at/, thrown, at(ROUTES, path), shown);
      has(await call("run"), "script finished");
    }
    for (const path of ["", "nowhere", "orders/1"]) has(await start(path), "script finished");
  },
);

const symfony = realScenarios("symfony", {
  servers,
  files: {
    "src/Controller/RefundController.php": `<?php
namespace App\\Controller;
use Symfony\\Component\\Routing\\Annotation\\Route;
class RefundController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController {
    #[Route('/refund')]
    function refund() { $this->denyAccessUnlessGranted('REFUND', 500); }
    #[Route('/write-off')]
    function writeOff() { $this->denyAccessUnlessGranted('REFUND', 5000); }
    #[Route('/unvoted')]
    function unvoted() { $this->denyAccessUnlessGranted('REFUDN'); }
    #[Route('/forgetful')]
    function forgetful() {} // forgetful
    #[Route('/ledger')]
    function ledger(\\Doctrine\\ORM\\EntityManagerInterface $manager) {
        $table = 'nope';
        $manager->getConnection()->fetchOne("SELECT 1 FROM $table"); // ledger
    }
}
`,
    "src/RefundVoter.php": `<?php
namespace App;
class RefundVoter extends \\Symfony\\Component\\Security\\Core\\Authorization\\Voter\\Voter {
    function supports($attribute, $subject): bool { return $attribute === 'REFUND'; }
    function voteOnAttribute($attribute, $subject, $token): bool { return $subject < 100; } // vote
}
`,
    "src/WriteOffVoter.php": `<?php
namespace App;
class WriteOffVoter extends \\Symfony\\Component\\Security\\Core\\Authorization\\Voter\\Voter {
    function supports($attribute, $subject): bool { return $attribute === 'REFUND' && $subject > 1000; }
    function voteOnAttribute($attribute, $subject, $token): bool { return false; }
}
`,
    "bin/sync": `<?php
require __DIR__ . '/../vendor/autoload.php';
$console = new Symfony\\Component\\Console\\Application();
$console->register('sync')->addArgument('what')->addOption('dry')->setCode(function ($input) {
    if ($input->getArgument('what') === 'boom') throw new DomainException('cannot sync');
    return 1;
});
$console->run();
`,
  },
});

symfony("the console's first attempt to bind arguments is never blamed", async ({ call }) => {
  const run = (args) => call("run_command", { command: `php bin/sync sync ${args}` });
  lacks(await run("orders --dry"), "post-mortem", "throw");
  has(await run("boom --dry"), "post-mortem: DomainException: cannot sync");
  has(await run("orders --wet"), /post-mortem: \S+RuntimeException: The "--wet" option/);
});

symfony("a failed query is Doctrine's throw, and not PDO's too", async ({ call, url }) => {
  const outcome = await call("request", { url: url("ledger") });
  has(outcome, /post-mortem: \S+TableNotFoundException/, '$table = "nope"');
  lacks(await call("output", { stream: "errors" }), /throw \d+: PDOException/);
});

symfony("a 403 and a 404 show the controller's frame", async ({ call, url, at }) => {
  const controller = "src/Controller/OrderController.php";
  const headers = { Authorization: `Basic ${btoa("ann:ann-pass")}` };
  const denied = await call("request", { url: url("orders/7/ship"), method: "POST", headers });
  has(
    denied,
    "HTTP 403",
    /post-mortem: \S+AccessDeniedException/,
    at(controller, "deny"),
    "$id = 7",
  );
  isCheap(denied);
  const missing = await call("request", { url: url("orders/999") });
  has(missing, "HTTP 404", "There is no order 999.", at(controller, "missing"), "$id = 999");
  isCheap(missing);
  const unrouted = await call("request", { url: url("nowhere") });
  has(unrouted, /post-mortem: \S+NotFoundHttpException: No route found/);
  isCheap(unrouted);
});

symfony("a refusal names the voter", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("refund") }),
    `"REFUND" was refused by RefundVoter::voteOnAttribute at ${at("src/RefundVoter.php", "vote")}`,
  );
  has(
    await call("request", { url: url("write-off") }),
    ", and by WriteOffVoter::voteOnAttribute at src/WriteOffVoter.php:5",
  );
  has(await call("request", { url: url("unvoted") }), '"REFUDN" was refused: no voter voted on it');
});

symfony("a controller that returns nothing is named", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("forgetful") }),
    "script finished, HTTP 500",
    `in your controller? in ${at("src/Controller/RefundController.php", "forgetful")}`,
    // The host does not have this file, and the engine cannot open it during a throw.
    /^> +\d+ \| +throw new ControllerDoesNotReturnResponseException/m,
  );
});
