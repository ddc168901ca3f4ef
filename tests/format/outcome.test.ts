import { formatEffects, sqlRows } from "../../src/format/effects.ts";
import { formatOutcome } from "../../src/format/outcome.ts";
import { formatOtherThrows, formatPostMortem } from "../../src/format/post-mortem.ts";
import {
  breakpoint,
  frame,
  NO_REPORTS,
  place,
  postMortem,
  reads,
  response,
  run,
  snapshot,
  thrown,
  value,
} from "./plain-data.ts";

const stream = (text) => ({ text, total: text.length });
const origin = (at) => ({ place: at, name: "load", leads: [at] });
const effect = (kind, text, line, rest) => ({
  kind,
  text,
  origin: origin(place("src/Orders.php", line)),
  isRoutine: false,
  isUnfinished: false,
  ...rest,
});

Deno.test("a command's outcome has its streams, warnings and missed breakpoints", () => {
  const warnings = [
    {
      thrown: { className: "Warning", message: 'Undefined array key "qty"' },
      place: place("cart.php", 9),
      count: 3,
    },
    {
      thrown: { className: "Deprecated", message: "old" },
      place: place("vendor/lib.php", 2),
      count: 1,
    },
  ];
  const outcome = run({
    output: { stdout: stream("total: 0\n"), stderr: stream("no rates\nusing 1.0\n") },
    misses: [{ breakpoint: breakpoint(), cause: { kind: "notReached" } }],
  }, { warnings });
  reads(
    formatOutcome(outcome),
    `
stopping: script finished, exit code 0
stdout: total: 0
stderr:
no rates
using 1.0
PHP Warning: Undefined array key "qty" at cart.php:9 (×3)
breakpoint 1 at src/Cart.php:12 was never hit: the file was loaded, but this line was not reached`,
  );
});

Deno.test("a redirect's outcome names the line that set it, and no cookie's value", () => {
  const there = origin(place("src/Guard.php", 19));
  const effects = {
    ...NO_REPORTS.effects,
    statuses: [{ status: 302, origin: there }],
    ending: { by: "exit", origin: there, isGuess: false },
  };
  const result = response(302, "Found", {
    "Content-Type": "text/html",
    Location: "/login",
    "Set-Cookie": "sid=abc123; Path=/",
  });
  reads(
    formatOutcome(run({ result }, { effects })),
    `
stopping: script finished, HTTP 302 Found, set at src/Guard.php:19
ended by exit there
Location: /login
Set-Cookie: sid`,
  );
});

Deno.test("a lost connection says where PHP was last seen", () => {
  const outcome = run({
    result: { kind: "command", exit: { code: 137, signal: "SIGKILL" }, hasFailed: true },
    lost: [{
      kind: "lost",
      cause: "PHP closed the connection",
      isByPeer: true,
      lastPlace: place("cart.php", 4),
      during: "run",
    }],
  });
  reads(
    formatOutcome(outcome),
    `
stopping: connection lost, ended by SIGKILL
Lost after cart.php:4: PHP closed the connection. It was killed, as by a timeout such as a queue worker's own, or for lack of memory.`,
  );
});

const PIPELINE = "Illuminate\\Pipeline\\Pipeline->";
const relay = frame(`${PIPELINE}Illuminate\\Pipeline\\{closure}`, "vendor/Pipeline.php", 167);
const middleware = (name) => frame(`App\\Http\\Middleware\\${name}->handle`, `app/${name}.php`, 18);

function refusal(callers) {
  const gate = frame("Gate->authorize", "vendor/Gate.php", 120);
  const show = frame("InvoiceController->show", "app/InvoiceController.php", 16);
  const source = [
    "    {",
    "        $this->authorize('view', $invoice);",
    "        return view('invoice');",
  ];
  const cause = thrown("AuthorizationException", "This action is unauthorized.", gate, {
    frames: [gate, show, ...callers],
    snapshots: new Map([[
      1,
      snapshot(show, source, { $invoice: value({ id: 8, user_id: 3 }, "Invoice") }),
    ]]),
    caught: { frame: relay, height: 3 },
  });
  return postMortem({ cause });
}

Deno.test("a post-mortem shows the project frame, and middleware that passed on is one line", () => {
  const passing = ["Campaign", "Market", "Locale", "Canonical", "Headers", "Proxies"]
    .flatMap((name) => [middleware(name), relay]);
  const callers = [
    frame("Route->run", "vendor/Route.php", 205),
    relay,
    ...passing,
    frame("{main}", "public/index.php", 20),
  ];
  reads(
    formatPostMortem(refusal(callers), 1),
    `
post-mortem: AuthorizationException: This action is unauthorized.
at vendor/Gate.php:120, caught in vendor code
#1 InvoiceController->show app/InvoiceController.php:16
> 16 | $this->authorize('view', $invoice);
  17 | return view('invoice');
$invoice = Invoice {id: 8, user_id: 3}
#2–15 in vendor code, through middleware Campaign, Market, Locale, Canonical, 2 more
#16 {main} public/index.php:20`,
  );
});

Deno.test("a middleware that does work of its own, and a pipeline's caller, keep their frames", () => {
  const then = frame(`${PIPELINE}then`, "vendor/Pipeline.php", 103);
  const callers = [
    middleware("Audit"),
    relay,
    then,
    frame("Checkout->run", "app/Checkout.php", 7),
    relay,
  ];
  reads(
    formatPostMortem(refusal(callers), 1).split("\n").slice(-4),
    `
#2 App\\Http\\Middleware\\Audit->handle app/Audit.php:18
#3–4 in vendor code
#5 Checkout->run app/Checkout.php:7
#6 Illuminate\\Pipeline\\Pipeline->Illuminate\\Pipeline\\{closure} vendor/Pipeline.php:167`,
  );
});

Deno.test("a post-mortem without a snapshot says how to get one, and keeps its chain", () => {
  const cause = thrown("RuntimeException", "no rates", place("src/Rates.php", 30), {
    previous: [{ className: "JsonException", message: "Syntax error", at: "src/Rates.php:27" }],
  });
  const other = thrown("PDOException", "gone away", place("vendor/Db.php", 80), {
    order: 2,
    projectPlace: place("src/Cache.php", 11),
    caught: { frame: frame("Cache->get", "src/Cache.php", 12), height: 2 },
  });
  const found = postMortem({
    cause,
    isGuess: true,
    others: [{ record: other, count: 4, isOwn: true }],
  });
  reads(
    [formatPostMortem(found, 1), formatOtherThrows(found)],
    `
post-mortem (a guess: little ties it to the failure): RuntimeException: no rates
at src/Rates.php:30
(its variables were not captured: rerun with stopOnException)
previous: JsonException: Syntax error at src/Rates.php:27
throw 2 (×4): PDOException: gone away at vendor/Db.php:80 ← src/Cache.php:11, caught at src/Cache.php:12`,
  );
});

Deno.test("effects are counted, and only the failed, repeated and slow ones get a line", () => {
  const effects = [
    effect("query", "SELECT * FROM orders", 10, { ms: 2, rows: 5 }),
    ...[1, 2, 3, 4, 5].map((id) =>
      effect("query", "SELECT * FROM users WHERE id = ?", 14, { ms: 1, values: [`${id}`] })
    ),
    effect("query", "UPDATE stock SET qty = 0", 20, { ms: 1, error: "no such table: stock" }),
    effect("http", "http://rates.test/eur", 25, { method: "GET", status: 200, ms: 1500 }),
    effect("mail", "ann@example.test", 28, { subject: "Your order" }),
    effect("file", "cache/views.php", 30, { method: "write", isRoutine: true }),
    effect("log", "order 7 has no lines", 33),
  ];
  const report = { ...NO_REPORTS.effects, effects };
  reads(
    formatEffects(report, 1),
    `
7 queries in 8 ms, 1 HTTP call, 1 mail
query failed: no such table: stock in UPDATE stock SET qty = 0 ← src/Orders.php:20
×5 SELECT * FROM users WHERE id = ? ← src/Orders.php:14
GET http://rates.test/eur → 200 (1.5 s) ← src/Orders.php:25
error_log: order 7 has no lines ← src/Orders.php:33`,
  );
  reads(
    sqlRows(report),
    `
7 queries in 8 ms
SELECT * FROM orders (5 rows, 2 ms) ← src/Orders.php:10
×5 SELECT * FROM users WHERE id = ? (5 ms) ← src/Orders.php:14
  [1] [2] [3] [4] [5]
query failed: no such table: stock in UPDATE stock SET qty = 0 (1 ms) ← src/Orders.php:20`,
  );
});
