import { has, lacks } from "../support/client.ts";
import { browse } from "../support/network.ts";
import { realScenarios } from "../support/real-apps.ts";

const servers = ["nginx"];
const ROUTES = "routes/web/findings.php";

const laravel = realScenarios("laravel", {
  servers,
  files: {
    [ROUTES]: `<?php
use App\\Models\\{Order, Product, User};

function reserve(Order $order)
{
    DB::beginTransaction(); // nested
    if ($order->qty > 0) {
        return $order;
    }
    DB::commit();
    return null;
}

Route::get('/nested', fn () => DB::transaction(function () {
    Order::whereKey(1)->update(['status' => 'paid']);
    return reserve(Order::find(1))->status;
}));
Route::get('/chunks/{how}', function ($how) {
    DB::beginTransaction();
    Order::where('status', 'new')->chunk(10, function ($orders) use ($how) { // chunk
        $page = Order::whereKey($orders->modelKeys());
        match ($how) {
            'qty' => $page->increment('qty'),
            'status' => $page->update(['status' => 'done']), // update
            'same' => $page->update(['status' => 'new', 'qty' => 9]),
            'delete' => $page->delete(),
        };
    });
    DB::rollBack();
});
Route::get('/keyset/{column}', function ($column) {
    Order::where($column, '>', 0)->orderBy($column)->chunkById(10, fn () => true); // keyset
});
Route::get('/second', fn () => DB::select('select * from orders where id > 9 order by qty limit 1, 10'));
Route::get('/swallowed', function () {
    try {
        return Order::where('a_column_that_orders_never_had', 1)->count();
    } catch (Exception $e) {
        return 0;
    }
});
Route::get('/cursor', fn () => Order::where(fn ($query) => $query->where('qty', '>', 2)
    ->orWhere(fn ($query) => $query->where('qty', 2)->where('id', '>', 9)))
    ->orderBy('qty')->orderBy('id')->limit(10)->pluck('id'));
Route::get('/columns', function () {
    $order = Order::select('id', 'qty')->find(2);
    $user = User::find(1);
    return [$order->status ?? 'unknown', $user->remember_token]; // read
});
class CountReturn { function handle() {} }
Route::get('/twice', function () {
    foreach (range(1, request('times')) as $_) Event::listen('returned', CountReturn::class);
    Event::dispatch('returned');
    Event::dispatch('returned');
});
Route::get('/sum', function () {
    $lines = Product::limit(2)->get()->map(fn ($product) => [
        'tax' => $product->price * 7,
    ]);
    $line = new Order();
    $line->qty += 1;
    return number_format($lines->sum('tax'));
});
Route::get('/secret', function () {
    $token = strrev('887766554433-nekot');
    DB::update("update users set name = ?, remember_token = ?, password = 'plain-secret' where id = 0", [request('name'), $token]);
});
Route::get('/merge', function () {
    $found = Product::whereKey([1, 2])->get()->merge(User::whereKey(2)->get()); // merge
    return $found->pluck('name');
});
`,
  },
});

laravel("a nested transaction that returned early is quoted", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("nested"), trace: true }),
    `within it began SAVEPOINT trans2 ← ${at(ROUTES, "nested")}`,
    "sent: UPDATE orders",
    /^8 +return \$order;/m,
    /^10 DB::commit\(\);/m,
  );
});

laravel("paging by offset stands out once rows leave the result", async ({ call, url, at }) => {
  const walk = (how) => call("request", { url: url(`chunks/${how}`) });
  for (const how of ["qty", "same"]) lacks(await walk(how), "may skip");
  has(await call("rerun", { trace: true }), "sent: UPDATE orders (status, qty) ×3, ROLLBACK");
  has(
    await walk("status"),
    /^paging by offset 10 may skip rows: select \* from `orders` where `status` = \?.* \(10 rows\)/m,
    `a query set status, which it chooses by ← ${at(ROUTES, "update")}`,
  );
  has(await walk("delete"), "a query deleted from its table");
});

laravel("paging by id stands out if another column sorts first", async ({ call, url, at }) => {
  const get = (path) => call("request", { url: url(path) });
  has(
    await get("keyset/qty"),
    "paging by id may skip rows, as it sorts by qty first",
    at(ROUTES, "keyset"),
  );
  has(await get("second"), "paging by id may skip rows");
  for (const path of ["keyset/id", "cursor"]) lacks(await get(path), "may skip");
});

laravel("a throw for a failed query leaves the message to that query's line", async (s) => {
  const outcome = await s.call("request", { url: s.url("swallowed") });
  has(outcome, "QueryException for a failed query below", "query failed: Unknown column");
  lacks(outcome, "SQLSTATE");
});

laravel("a column that was not selected is told from a null one", async ({ call, url, at }) => {
  const story = await call("request", { url: url("columns"), trace: true });
  has(story, `read "status", which the record has not loaded: the query at ${ROUTES}:`);
  has(story, `left it out  ${at(ROUTES, "read")}`);
  lacks(story, 'read "remember_token"');
});

laravel("a listener that was added twice says so", async ({ call, url }) => {
  const story = (times) => call("request", { url: url(`twice?times=${times}`), trace: true });
  has(await story(2), /CountReturn::handle\(\).*twice in one firing/);
  lacks(await story(1), "twice in one firing");
});

laravel("a sum leads to the function that made its records", async ({ call, url }) => {
  const way = await call("request", { url: url("sum"), track: "2,800" });
  has(way, "⇒ $product->price = 250");
  lacks(way, "has not loaded");
});

laravel("a traced query masks what the sql stream masks", async ({ call, url }) => {
  const way = await call("request", { url: url("secret?name=Nicky"), track: "Nicky" });
  has(way, `password = '[masked]' where id = 0 ["Nicky", [masked]]`);
  const writes = await call("trace", { writes: "$token" });
  has(writes, "[masked]");
  lacks(way + writes, "plain-secret", "token-3344");
});

laravel("a record that a library's index replaced names its rival", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("merge"), track: "Product 2" }),
    `Lost or replaced:\n${at(ROUTES, "merge")}`,
    /the entry with key 2: Product \{id: 2.* → User \{id: 2/,
  );
});

const PLUGIN = "wp-content/plugins/findings/findings.php";
const wordpress = realScenarios("wordpress", {
  servers,
  files: {
    [PLUGIN]: `<?php
function findings_formats()
{
    $GLOBALS['wpdb']->field_types += ['comment_author' => '%d'];
}
function findings_order()
{
    return ['meta_key' => 'findings_rank'];
}
function findings_discount($cents, $id = 0)
{
    return $id === 7 ? $cents - 100 : $cents;
}
findings_formats();
add_filter('findings_price', 'findings_discount'); // added
add_action('pre_get_posts', function ($query) {
    foreach ($query->is_search() ? findings_order() : [] as $name => $value) {
        $query->set($name, $value);
    }
});
add_action('wp_ajax_nopriv_save', function () {
    global $wpdb;
    $wpdb->insert($wpdb->comments, ['comment_author' => $_POST['author'], 'comment_content' => '']); // insert
    wp_die();
});
function findings_first($leavesEarly)
{
    $query = new WP_Query(['p' => 10]);
    while ($query->have_posts()) {
        $query->the_post(); // switch
        if ($leavesEarly) return;
    }
    wp_reset_postdata();
}
function findings_main()
{
    global $wp_query;
    $wp_query->query(['p' => 10]);
    $wp_query->the_post();
}
add_action('wp_ajax_nopriv_loop', function () {
    if (isset($_GET['main'])) findings_main();
    else findings_first(isset($_GET['early']));
    if (isset($_GET['reset'])) wp_reset_postdata();
    if (switch_to_locale(get_locale())) restore_previous_locale();
    wp_send_json(get_the_title());
});
add_action('wp_ajax_nopriv_seats', function () {
    $test = ['key' => 'seats', 'compare' => '>=', 'value' => $_GET['least'], 'type' => $_GET['type']];
    wp_send_json(get_posts(['meta_query' => [$test]])); // seats
});
add_action('wp_ajax_nopriv_price', function () {
    wp_send_json(number_format(apply_filters('findings_price', 4321, 7) / 100, 2));
});
`,
  },
});

wordpress("a missing post leads to the query and to what narrowed it", async ({ call, url }) => {
  const answer = await call("request", { url: url("?s=mug"), track: "Blue mug" });
  has(
    answer,
    /most likely missed it \(a guess\):\nSELECT .*meta_key = 'findings_rank'/,
    "8 return ['meta_key' => 'findings_rank'];",
  );
  lacks(answer, "were the project's");
});

wordpress("a number that is compared as text stands out", async ({ call, url, at }) => {
  const get = (query) =>
    call("request", { url: url(`wp-admin/admin-ajax.php?action=seats&${query}`) });
  has(
    await get("least=52&type=CHAR"),
    "meta_value >= '52' compares texts, not numbers",
    at(PLUGIN, "seats"),
  );
  for (const query of ["least=52&type=NUMERIC", "least=20260101&type=CHAR"]) {
    lacks(await get(query), "compares texts");
  }
});

wordpress("a field that a library reformats leads to its format", async ({ call, url, at }) => {
  const form = { action: "save", author: "12 Monkeys" };
  const request = { url: url("wp-admin/admin-ajax.php"), form };
  has(
    await call("request", { ...request, track: "12 Monkeys" }),
    `${at(PLUGIN, "insert")}  $wpdb->insert(`,
    "got it, and sent:\nINSERT INTO `wp_comments` (`comment_author`, `comment_content`) VALUES (12, '')",
    "->field_types += ['comment_author' => '%d'];",
  );
});

wordpress("a callback that lacks arguments says where it was added", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("wp-admin/admin-ajax.php?action=price"), track: "43.21" }),
    "$id not given",
    `added at ${at(PLUGIN, "added")}  add_filter(`,
  );
});

wordpress("a loop that leaves the global post switched is told", async ({ call, url, at }) => {
  const story = (query) =>
    call("request", { url: url(`wp-admin/admin-ajax.php?action=loop${query}`), trace: true });
  has(
    await story("&early"),
    `its caller ended without wp_reset_postdata()  ${at(PLUGIN, "switch")}`,
  );
  for (const query of ["", "&early&reset", "&main"]) lacks(await story(query), "ended without");
});

const symfony = realScenarios("symfony", {
  servers,
  files: {
    "src/Controller/FindingsController.php": `<?php
namespace App\\Controller;
use Symfony\\Component\\Routing\\Annotation\\Route;

class FindingsController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController
{
    #[Route('/findings')]
    public function show(\\Doctrine\\ORM\\EntityManagerInterface $entities)
    {
        $order = $entities->find(\\App\\Entity\\Order::class, 8); // find
        $bill = new \\stdClass();
        $bill->rows = [['grams' => $order->getQty() * 1117]]; // grams
        return $this->render('bill.html.twig', ['bill' => $bill, 'unit' => 'grams']);
    }

    #[Route('/filters')]
    public function filters(\\Doctrine\\ORM\\EntityManagerInterface $entities)
    {
        $filters = $entities->getFilters();
        foreach (['meant', 'forgotten'] as $name) {
            $entities->getConfiguration()->addFilter($name, NoFilter::class);
            $filters->enable($name);
        }
        $this->forGood($filters);
        $this->forAWhile($filters, false);
        return $this->json($entities->find(\\App\\Entity\\Order::class, 8)->getQty());
    }

    #[Route('/joined/{condition}/{isLoadedAgain}')]
    public function joined(\\Doctrine\\ORM\\EntityManagerInterface $entities, $condition, $isLoadedAgain)
    {
        $where = ['order' => 'o.qty > 2', 'customer' => 'c.id = 1'][$condition];
        $query = $entities->createQuery("SELECT c, o FROM App\\Entity\\Customer c JOIN c.orders o WHERE $where ORDER BY o.id");
        [$customer] = $query->getResult(); // join
        if ($isLoadedAgain === 'clear') {
            $entities->clear();
        }
        if ($isLoadedAgain) {
            [$customer] = $entities->getRepository(\\App\\Entity\\Customer::class)->findBy(['name' => 'Ann']);
        }
        return $this->json(count($customer->getOrders())); // count
    }

    #[Route('/cost')]
    public function cost(\\Doctrine\\ORM\\EntityManagerInterface $entities)
    {
        return $this->json(number_format($entities->find(\\App\\Entity\\Product::class, 28)->getPrice() / 100, 2));
    }

    #[Route('/count')]
    public function count(\\Doctrine\\ORM\\EntityManagerInterface $entities)
    {
        $orders = $entities->find(\\App\\Entity\\Customer::class, 1)->getOrders();
        return $this->json(sprintf('%d orders', $orders->count()));
    }

    #[Route('/indexed/{field}')]
    public function indexed(\\Doctrine\\ORM\\EntityManagerInterface $entities, $field)
    {
        $entities->getClassMetadata(\\App\\Entity\\Customer::class)->associationMappings['orders']['indexBy'] = $field;
        $proxy = $entities->find(\\App\\Entity\\Order::class, 1)->getCustomer();
        return $this->json($this->sizeOf([[$proxy]]));
    }

    private function sizeOf($customers)
    {
        return count($customers[0][0]->getOrders()->toArray());
    }

    #[Route('/funds')]
    public function funds()
    {
        $funds = [];
        foreach ([2, 3] as $id) {
            $funds[$id] = ['awards' => ['Jo'], 'spent' => $id * 6000];
        }
        $near = abs(-30);
        $far = $near + 15;
        return $this->render('funds.html.twig', ['funds' => $funds, 'travel' => compact('near', 'far')]);
    }

    #[Route('/term')]
    public function term(\\Doctrine\\ORM\\EntityManagerInterface $entities)
    {
        $entities->getConnection()->executeStatement("CREATE TEMPORARY TABLE terms AS SELECT 1 AS id, '2026-09-07' AS starts, '2026-09-25' AS due");
        return $this->json($entities->find(\\App\\Entity\\Term::class, 1)->getStarts()->format('j M Y'));
    }

    #[Route('/sheet')]
    public function sheet()
    {
        return $this->render('sheet.html.twig', ['sheet' => $this->totals(abs(200), abs(0))]);
    }

    private function totals($units, $rate)
    {
        $net = $units * 100;
        $saving = $rate * 3;
        $warnings = array_diff(['chicken'], ['chicken']);
        return compact('net', 'saving', 'warnings');
    }

    #[Route('/menu')]
    public function menu()
    {
        return $this->render('menu.html.twig', ['rows' => [['pupils' => strlen($this->getParameter('kernel.charset')) + 1]]]);
    }

    #[Route('/cap')]
    public function cap()
    {
        return $this->json(number_format($this->getParameter('review')['cap'] / 100, 2));
    }

    #[Route('/often')]
    public function often(\\Doctrine\\ORM\\EntityManagerInterface $entities)
    {
        $query = $entities->createQuery('SELECT o, c, p FROM App\\Entity\\Order o JOIN o.customer c JOIN o.product p WHERE o.qty = :qty');
        return $this->json(array_map(fn ($qty) => count($query->execute(['qty' => $qty])), range(1, 5)));
    }

    private function forGood($filters)
    {
        $filters->disable('meant');
    }

    private function forAWhile($filters, $hasRows)
    {
        $filters->disable('forgotten');
        if (!$hasRows) {
            return;
        }
        $filters->enable('forgotten');
    }
}

class NoFilter extends \\Doctrine\\ORM\\Query\\Filter\\SQLFilter
{
    public function addFilterConstraint($entity, $alias): string
    {
        return '';
    }
}
`,
    "config/packages/review.yaml": "parameters:\n  review:\n    floor: 1575\n    cap: 2575\n",
    "templates/funds.html.twig": `{% for row in funds %}
<p>{{ row.awards|map(name => name ~ '!')|join }}</p>
<p>{{ row.spent|number_format }}</p>
{% for award in row.awards %}{{ award }}{% endfor %}
{% endfor %}
<p>Paid at {{ travel.near }}p and {{ travel.far }}p a mile</p>
`,
    "src/Entity/Term.php": `<?php
namespace App\\Entity;
use Doctrine\\ORM\\Mapping as ORM;
#[ORM\\Entity, ORM\\Table(name: 'terms')]
class Term
{
    #[ORM\\Id, ORM\\Column(type: 'integer')]
    private $id;
    #[ORM\\Column(type: 'date_immutable')]
    private $starts;
    #[ORM\\Column(type: 'date_immutable')]
    private $due;
    public function getStarts() { return $this->starts; }
}
`,
    "templates/menu.html.twig": `{% for page in 'a'..'h' %}{{ loop.last ? '' : page }}{% endfor %}
{% for row in rows %}<td>{{ row.pupils }}</td>{% endfor %}
`,
    "templates/sheet.html.twig": `<p>{{ sheet.saving|number_format(2) }}</p>
{% for warning in sheet.warnings %}
{{ warning }}
{% else %}
<p>No warnings.</p>
{% endfor %}
`,
    "templates/frame.html.twig": `{% set unit = 'ounces' %}
{% for name in ['Home', 'Help'] %}<a>{{ name }}</a>{% endfor %}
{% block body %}{% endblock %}
`,
    "templates/bill.html.twig": `{% extends 'frame.html.twig' %}
{% block body %}
{% for row in bill.rows %}
<p>{{ row.grams|number_format }} {{ unit|upper }}</p>
{% endfor %}
{% set boxes = 20 + bill.rows|length %}<p>Needs {{ boxes }} boxes</p>
{% endblock %}
`,
  },
});

symfony("a value leads through Twig's loops and Doctrine's entities", async ({ call, url, at }) => {
  const controller = (mark) => at("src/Controller/FindingsController.php", mark);
  const way = await call("request", { url: url("findings"), track: "3,351" });
  has(way, "templates/bill.html.twig:4", controller("grams"), "read from the database");
  lacks(way, "for name in", "return $this->qty");
  has(await call("trace", { track: "21" }), "templates/bill.html.twig:6");
  has(await call("trace", { track: "OUNCES" }), 'over the "grams" that the template was given');
  has(
    await call("output", { stream: "sql" }),
    "SELECT t0.{id, qty, status, user_id, product_id} FROM",
  );
  has(await call("output", { stream: "effects" }), "SELECT t0.id AS id_1, t0.qty AS qty_2");
});

symfony("a filter that an early return left disabled is listed", async ({ call, url }) => {
  const story = await call("request", { url: url("filters"), trace: true });
  has(story, 'FilterCollection::disable("forgotten"), and its caller ended without enable()');
  lacks(story, '"meant"), and its caller');
});

symfony("a collection that a join filled in part is listed if other code gets it", async (s) => {
  const story = (path) => s.call("request", { url: s.url(`joined/${path}`), trace: true });
  const at = (mark) => s.at("src/Controller/FindingsController.php", mark);
  has(
    await story("order/1"),
    `filled Customer::$orders with only the joined rows that met its conditions, and ${
      at("count")
    } read it later  ${at("join")}`,
  );
  for (const fine of ["order/0", "customer/1", "order/clear"]) {
    lacks(await story(fine), "only the joined rows");
  }
});

symfony("a long query that is repeated shows its conditions", async ({ call, url }) => {
  has(
    await call("request", { url: url("often") }),
    /×5 SELECT … FROM orders .* WHERE o0_\.qty = \?/,
  );
});

symfony("a column reads by its own name, without Doctrine's number", async ({ call, url }) => {
  has(await call("request", { url: url("cost"), track: "28.50" }), " price = 2850 read from the");
});

symfony("a collection's count is its rows, and no column that equals it", async ({ call, url }) => {
  const way = await call("request", { url: url("count"), track: "15 orders" });
  has(way, "15 rows read from the database");
  lacks(way, "id = 15");
});

symfony("a parameter leads past the compiled container to its file", async ({ call, url }) => {
  const way = await call("request", { url: url("cap"), track: "25.75" });
  has(way, "config/packages/review.yaml:4  cap: 2575");
  lacks(way, "var/cache");
});

symfony("an indexBy whose keys repeat is listed", async (s) => {
  const story = (field) => s.call("request", { url: s.url(`indexed/${field}`), trace: true });
  has(await story("qty"), "kept 3 of 15 records", "the collection is mapped with indexBy");
  lacks(await story("id"), "Failed without a word");
});

symfony("a proxy that the trace has not opened reads as one, and was not edited", async (s) => {
  const story = await s.call("request", { url: s.url("indexed/id"), trace: true });
  has(await s.call("trace", { calls: "sizeOf" }), "[[Customer (proxy) {…}]]");
  // Each request writes the proxy's file anew.
  await browse(s.url("indexed/id"));
  const [, number] = /#(\d+) FindingsController::sizeOf/.exec(story);
  lacks(await s.call("trace", { call: Number(number) }), "Edited since");
});

symfony("a value of Twig's outer loop does not lead through an inner one", async (s) => {
  const way = (await s.call("request", { url: s.url("funds"), track: "18,000" }))
    .split("Code that may")[0];
  has(way, "'spent' => $id * 6000");
  lacks(way, "for award in", "row.awards|map");
});

symfony("a number with a unit's letter leads to its own part of the line", async (s) => {
  const way = await s.call("request", { url: s.url("funds"), track: "45p" });
  has(way.split("Code that may")[0], "  $far = $near + 15");
});

symfony("an entity's date leads to its column", async ({ call, url }) => {
  const way = await call("request", { url: url("term"), track: "7 Sep 2026" });
  has(way, 'starts = "2026-09-07" read from the database');
});

symfony("a small number is not taken from a loop's counter", async ({ call, url }) => {
  const way = (await call("request", { url: url("menu"), track: "6" })).split("Code that may")[0];
  has(way, "'pupils' =>");
  lacks(way, "for page in");
});

symfony("a zero and an empty list keep their key on the way out of Twig", async (s) => {
  const way = async (track) =>
    (await s.call("request", { url: s.url("sheet"), track })).split("Code that may")[0];
  const [zero, list] = [await way("0.00"), await way("No warnings.")];
  has(zero, "$rate * 3");
  has(list, "array_diff");
  lacks(zero + list, "$units * 100");
});
