import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const servers = ["nginx"];
const [ROUTES, BUYER] = ["routes/web/silent.php", "app/Models/Buyer.php"];

const laravel = realScenarios("laravel", {
  servers,
  files: {
    [BUYER]: String.raw`<?php
namespace App\Models;
enum State: string { case New = 'new'; }
class Buyer extends User {
    const CARD = 'id,user_id,product_id'; // card
    protected $table = 'users';
    function purchases() {
        return $this->hasMany(Order::class, 'user_id')->orderBy('product_id'); // relation
    }
    function scopeIdle($query, $busy) {
        return $query->whereNotIn('id', $busy); // idle
    }
    static function named($query, $name) {
        return $query->where('name', $name)->orWhere('email', $name); // named
    }
}
class Ticket extends Order {
    protected $table = 'orders';
    protected $casts = ['status' => State::class];
}`,
    "app/Refunds.php": `<?php
namespace App;
class Refunds {
    function updated($order) {
        $order->refund(); // refund
    }
    static function isDue($order) {
        $isEven = $order->id % 2 === 0;
        return $isEven || $order->id > 9;
    }
}`,
    "app/Identify.php":
      "<?php namespace App; class Identify { function handle($request, $next) { return $next($request); } }",
    [ROUTES]: String.raw`<?php
use App\Models\{Buyer, Order, Ticket, User};
class_exists(Buyer::class);
Route::get('/latest', function () {
    $order = Buyer::find(1)->purchases()->latest('product_id')->first(); // latest
    return ['fee' => number_format($order->product_id * 123.45, 2)];
});
Route::get('/idle', function () {
    $busy = DB::table('users')->select('remember_token'); // busy
    return Buyer::idle($busy)->get();
});
Route::get('/idle-found', function () {
    return Buyer::idle(DB::table('orders')->where('id', 1)->select('user_id'))->get();
});
function rows($sql) { return DB::select(str_replace('{users}', 'users', $sql)); }
Route::get('/handed', function () {
    return rows('SELECT id FROM {users}
        WHERE id NOT IN (SELECT remember_token FROM {users})');
});
Route::get('/named', fn () => Buyer::named(Buyer::where('id', 1), 'bob@example.test')->get());
Route::get('/card', function () {
    $buyer = Buyer::with('purchases:' . Buyer::CARD)->find(1); // eager
    return ['size' => $buyer->purchases[0]->qty > 1 ? 'large' : 'single'];
});
Route::get('/open', fn () => Ticket::take(2)->get()->whereNotIn('status', ['new'])->count());
Route::get('/each', function () {
    $notify = fn ($order) => $order->id !== 2; // notify
    Order::take(4)->get()->each($notify);
    Order::take(4)->get()->each(function ($order) { return $order->id > 1; });
});
Route::get('/each/{source}', function ($source) {
    $notify = fn ($order) => $order->id !== 2;
    if ($source === 'model') Order::each($notify);
    if ($source === 'query') Order::where('id', '>', 0)->each($notify);
    if ($source === 'table') DB::table('orders')->orderBy('id')->each($notify);
    if ($source === 'cursor') Order::cursor()->each($notify);
});
Route::get('/named-month', fn () => DB::select(
    'SELECT id FROM failed_jobs WHERE failed_at BETWEEN :first AND :last',
    ['last' => '2026-11-30', 'first' => '2026-11-01'],
));
Route::get('/odd', fn () => Order::take(3)->get()->filter(fn ($order) => $order->user_id === 1));
Route::get('/trade/{user}', fn (User $user) => $user)->middleware(App\Identify::class);
Route::get('/month', function () {
    $end = Carbon\CarbonImmutable::parse('2026-11-01')->addMonth()->subDay(); // month
    return DB::table('failed_jobs')->whereBetween('failed_at', ['2026-11-01', $end])->get();
});
Route::get('/cancel', function () {
    Order::observe(App\Refunds::class);
    return Order::whereKey(30)->update(['status' => uniqid()]);
});
Route::get('/paused', fn () => Order::take(3)->get()->filter(fn ($order) => App\Refunds::isDue($order))->count());
Route::get('/names', fn () => Order::take(6)->get()->map(fn ($order) => $order->product->name));
Route::get('/due', function () {
    $due = Order::take(2)->get()->sum(
        fn ($order) => $order->qty * 1234
    );
    return number_format($due / 100, 2);
});`,
  },
});

const story = ({ call, url }, path) => call("request", { url: url(path), trace: true });
const track = ({ call, url }, path, text) => call("request", { url: url(path), track: text });

laravel("two orders of one column name both of their lines", async (app) => {
  has(
    await track(app, "latest", "123.45"),
    "ordered by product_id twice, so the later desc counts for nothing",
    ` ${app.at(BUYER, "relation")}  return $this->hasMany`,
    ` ${app.at(ROUTES, "latest")}  $order =`,
  );
});

laravel("a NOT IN that found nothing names its subquery's column", async (app) => {
  has(
    await story(app, "idle"),
    "nothing in it rules that out for remember_token",
    "->select('remember_token')",
    app.at(BUYER, "idle"),
  );
  lacks(await story(app, "idle-found"), "NOT IN");
});

laravel("a NOT IN names the line that handed its text to a helper", async (app) => {
  has(
    await story(app, "handed"),
    /^ \S*:\d+ {2}WHERE id NOT IN \(SELECT remember_token FROM \{users/m,
  );
});

laravel("an orWhere beside other conditions names its line", async (app) => {
  has(await story(app, "named"), "has an OR before email with no brackets", app.at(BUYER, "named"));
});

laravel("an attribute that was not loaded names the list of columns", async (app) => {
  const answer = await track(app, "card", "single");
  has(answer, 'read "qty"', app.at(BUYER, "card"));
  // The word also stands in a file of settings, so that is no sure origin.
  lacks(answer, "\nconfig/logging.php");
});

laravel("a collection's methods that do less than they seem to", async (app) => {
  has(await story(app, "open"), 'whereNotIn() did not take App\\Models\\State::New for the "new"');
  const each = await story(app, "each");
  has(each, "each() stopped at item 2, as its callback gave false", /^ :\d+ {2}\$notify = fn/m);
  lacks(each, "stopped at item 1");
  for (const source of ["model", "query", "table", "cursor"]) {
    has(await story(app, `each/${source}`), "each() stopped at item 2, as its callback gave false");
  }
  has(await story(app, "odd"), "filter() kept the keys 0, 2, so the JSON has an object");
});

laravel("a collection's sum leads into its callback", async (app) => {
  has((await track(app, "due", "61.70")).split("Code that")[0], "$order->qty * 1234  ⇒");
});

laravel(
  "a route's record that is not found names the middleware that came too late",
  async (app) => {
    has(
      await story(app, "trade/99"),
      "SubstituteBindings::handle threw before the later middleware ran; skipped: Identify",
    );
    lacks(await story(app, "trade/1"), "skipped");
  },
);

laravel("beside a tracked text, a repeated query is only counted", async (app) => {
  const tracked = await track(app, "names", "Product 4");
  has(tracked, '(1 repeated: output with stream "effects")');
  lacks(tracked, "×6 select");
  has(await story(app, "names"), "×6 select");
});

laravel("a range of named parameters ends at midnight too", async (app) => {
  has(
    await story(app, "named-month"),
    "Failed without a word",
    "at the start of 2026-11-30",
  );
});

laravel("a range that ends at midnight names the line that made its end", async (app) => {
  has(
    await story(app, "month"),
    "ended its range of failed_at at the start of 2026-11-30",
    "->addMonth()->subDay();",
  );
});

laravel("an update by a query quotes the listener that it passed by", async (app) => {
  has(await story(app, "cancel"), `${app.at("app/Refunds.php", "refund")}  $order->refund();`);
});

laravel("a story with no fault quotes the test that gave the odd answer", async (app) => {
  has(await story(app, "paused"), "return $isEven || $order->id > 9;");
});

const CONTROLLER = "src/Controller/SilentController.php";
const LEASE = "src/Entity/Lease.php";

const symfony = realScenarios("symfony", {
  servers,
  files: {
    [LEASE]: String.raw`<?php
namespace App\Entity;
use Doctrine\ORM\Mapping as ORM;
#[ORM\Entity, ORM\Table(name: 'failed_jobs')]
class Lease {
    #[ORM\Id, ORM\Column] private int $id;
    #[ORM\Column] private ?string $queue = null;
    #[ORM\Column(name: 'failed_at')] private ?\DateTime $ends = null;
    function getQueue() { return $this->queue; }
    function extend() { $this->ends = self::later($this->ends); } // extend
    function renew() { $this->ends = clone self::later($this->ends); }
    function getEnds() { return $this->ends; }
    static function later($date) { return $date->modify('+1 year'); }
}`,
    "src/Entity/Contact.php": String.raw`<?php
namespace App\Entity;
use Symfony\Component\Validator\Constraints as Assert;
class Contact {
    public $email;
    static function rules($metadata) { $metadata->addPropertyConstraint('email', new Assert\NotBlank); }
}`,
    "src/Entity/Firm.php": String.raw`<?php
namespace App\Entity;
class Firm {
    public $contact;
    static function rules($metadata) {
        if (isset($_GET['valid'])) $metadata->addPropertyConstraint('contact', new \Symfony\Component\Validator\Constraints\Valid);
    }
}`,
    "templates/orders.html.twig": "{{ customer.orders|length }} orders",
    [CONTROLLER]: String.raw`<?php
namespace App\Controller;
use App\Entity\{Contact, Customer, Firm, Lease, Order};
use Symfony\Component\Form\{Extension, Forms};
use Doctrine\ORM\EntityManagerInterface;
use Symfony\Component\HttpFoundation\Response;
use Symfony\Component\Routing\Annotation\Route;
use Symfony\Component\Validator\{Constraints, Validation};
require_once 'Symfony/Component/Form/autoload.php';
require_once 'Symfony/Component/Validator/autoload.php';
class SilentController extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController {
    public $weight = 15000;
    function __construct(private EntityManagerInterface $entities) {}
    #[Route('/lease/{action}')]
    function lease($action) {
        $this->entities->find(Lease::class, 1)->$action();
        $this->entities->flush();
        return new Response('done');
    }
    #[Route('/postpone')]
    function postpone() {
        $this->entities->find(Lease::class, 1)->getEnds()->modify('+1 day');
        $this->entities->flush();
        return new Response('done');
    }
    #[Route('/unflushed')]
    function unflushed() {
        $this->entities->persist(new Customer);
        return new Response('done');
    }
    private function kindOf($record) { return $record::class === Customer::class ? 'customer' : 'other'; }
    #[Route('/kind/{how}')]
    function kind($how) { return new Response($this->kindOf($this->entities->$how(Customer::class, 1))); }
    private function preload() {
        $query = $this->entities->createQuery('SELECT partial l.{id, ends} FROM App\Entity\Lease l'); // partial
        return $query->getResult();
    }
    #[Route('/partial')]
    function partial() {
        $this->preload();
        return new Response($this->entities->find(Lease::class, 1)->getQueue() ?? 'none');
    }
    #[Route('/stale')]
    function stale() {
        $this->entities->find(Order::class, 3);
        $this->entities->createQuery('UPDATE App\Entity\Order o SET o.qty = o.qty + 40 WHERE o.id = 3')->execute(); // update
        return new Response($this->entities->getRepository(Order::class)->findOneBy(['id' => 3])->getQty());
    }
    #[Route('/limited')]
    function limited() {
        $query = $this->entities->createQuery('SELECT c, o FROM App\Entity\Customer c JOIN c.orders o');
        return new Response(count($query->setMaxResults(2)->getResult()));
    }
    private function busy() {
        return $this->entities->createQueryBuilder()
            ->select('l.queue')
            ->from(Lease::class, 'l')->getDQL();
    }
    #[Route('/free')]
    function free() {
        $query = $this->entities->createQueryBuilder()->select('c')->from(Customer::class, 'c');
        return $this->json($query->where($query->expr()->notIn('c.name', $this->busy()))->getQuery()->getResult());
    }
    #[Route('/firm')]
    function firm() {
        $validator = Validation::createValidatorBuilder()->addMethodMapping('rules')->getValidator();
        $form = Forms::createFormFactoryBuilder()
            ->addExtension(new Extension\Validator\ValidatorExtension($validator))
            ->getFormFactory()->createBuilder(data: new Firm);
        $type = Extension\Core\Type\FormType::class;
        $form->add($form->create('contact', $type, ['data_class' => Contact::class])->add('email'));
        return new Response((int) $form->getForm()->submit(['contact' => ['email' => '']])->isValid());
    }
    #[Route('/late')]
    function late() {
        $this->entities->getEventManager()->addEventListener('postUpdate', $this);
        $this->entities->find(Order::class, 5)->setStatus(uniqid());
        $this->entities->flush();
        return new Response('done');
    }
    function postUpdate() { $this->entities->persist(new Customer); } // late
    #[Route('/tracked/{how}')]
    function tracked($how) {
        $metadata = $this->entities->getClassMetadata(Order::class);
        if ($how !== 'plain') $metadata->setChangeTrackingPolicy($metadata::CHANGETRACKING_DEFERRED_EXPLICIT);
        $order = $this->entities->find(Order::class, 5);
        $order->setStatus(uniqid()); // untracked
        if ($how === 'persisted') $this->entities->persist($order);
        if ($how === 'refused') $this->entities->getEventManager()->addEventListener('preFlush', $this);
        try { $this->entities->flush(); } catch (\DomainException $refusal) {}
        return new Response('done');
    }
    function preFlush() { throw new \DomainException('closed'); }
    #[Route('/narrowed')]
    function narrowed() {
        $this->entities->createQuery('SELECT c, o FROM App\Entity\Customer c JOIN c.orders o WHERE o.id = 1')->getResult();
        $customer = $this->entities->getRepository(Customer::class)->findOneBy(['name' => 'Ann']);
        return $this->render('orders.html.twig', ['customer' => $customer]);
    }
    static function rules($metadata) {
        $metadata->addPropertyConstraint('weight', new Constraints\NotBlank(groups: ['Default', 'quick']));
        $metadata->addPropertyConstraint('weight', new Constraints\LessThan(8000)); // heavy
    }
    #[Route('/lift/{group}')]
    function lift($group) {
        $validator = Validation::createValidatorBuilder()->addMethodMapping('rules')->getValidator();
        return new Response(count($validator->validate($this, null, [$group])));
    }
}`,
  },
});

const addLease = ({ sql }, queue = "'main'") =>
  sql(`ALTER TABLE failed_jobs MODIFY queue TEXT;
    REPLACE failed_jobs VALUES (1, 'u', 'c', ${queue}, 'p', 'e', '2027-12-31')`);

symfony("a date that is changed in place is said to be unsaved only if it is", async (app) => {
  await addLease(app);
  has(await story(app, "lease/extend"), "flush found no change in ends", app.at(LEASE, "extend"));
  has(await story(app, "postpone"), "flush found no change in ends");
  lacks(await story(app, "lease/renew"), "found no change");
});

symfony("an entity that an earlier query loaded is not as its row says", async (app) => {
  await addLease(app);
  has(
    await story(app, "partial"),
    "loaded Lease as partial, without $queue",
    "partial l.{id, ends}",
  );
  has(
    await story(app, "stale"),
    "fetched qty = 41, but gave the Order that was loaded earlier, which keeps 1",
    "SET o.qty = o.qty + 40",
  );
});

symfony("a limit on a join that fills a collection is listed", async (app) => {
  has(await story(app, "limited"), "counts the joined rows of Customer::$orders");
});

symfony("a NOT IN names the line of its subquery in DQL", async (app) => {
  await addLease(app, "NULL");
  has(await track(app, "free", "Bob"), "rules that out for queue", "->select('l.queue')");
});

symfony("a constraint outside the validated group is named", async (app) => {
  has(
    await story(app, "lift/quick"),
    "validated the group quick, and never checked LessThan",
    "LessThan(8000)",
  );
  lacks(await story(app, "lift/Default"), "never checked");
});

symfony("an inner object that was filled and not validated is named", async (app) => {
  has(await story(app, "firm"), "validated Firm, but not the Contact", "src/Entity/Firm.php:4");
  lacks(await story(app, "firm?valid"), "but not the");
});

symfony("an entity that is persisted after the last flush began is named", async (app) => {
  has(await story(app, "unflushed"), "persisted a new Customer, and no flush followed");
  has(
    await story(app, "late"),
    "persisted a new Customer within a flush that was already writing",
    app.at(CONTROLLER, "late"),
  );
});

symfony("a change that no flush looked at is named", async (app) => {
  has(
    await story(app, "tracked/explicit"),
    "setStatus() was not saved: the flush compared no Order",
    app.at(CONTROLLER, "untracked"),
  );
  for (const how of ["plain", "persisted"]) {
    const told = await story(app, `tracked/${how}`);
    has(told, "UPDATE");
    lacks(told, "compared no");
  }
  const refused = await story(app, "tracked/refused");
  has(refused, "DomainException");
  lacks(refused, "compared no");
});

symfony("a narrowed collection that only a template reads is listed", async (app) => {
  has(await story(app, "narrowed"), "and templates/orders.html.twig:1 read it later");
});

symfony("the class of a proxy is named where project code asks for it", async (app) => {
  has(
    await story(app, "kind/getReference"),
    /was given a proxy, whose \$record::class is \S+__CG__/,
  );
  lacks(await story(app, "kind/find"), "given a proxy");
});

const [PLUGIN, JOURNEYS] = [
  "wp-content/plugins/silent/silent.php",
  "wp-content/plugins/silent/Journeys.php",
];

const wordpress = realScenarios("wordpress", {
  servers,
  files: {
    [JOURNEYS]: `<?php
class Journeys {
    function register() {
        add_action('silent_joined', fn () => print 'Welcome'); // listen
    }
}`,
    [PLUGIN]: `<?php
require __DIR__ . '/Journeys.php';
add_action('wp', function () { // page
    (new Journeys)->register();
});
add_action('wp_ajax_nopriv_join', function () {
    do_action('silent_joined');
    do_action('silent_unused');
});
foreach (['amount'] as $column) {
    $GLOBALS['wpdb']->field_types[$column] = '%d'; // format
}
add_action('wp_ajax_nopriv_gift', function () {
    global $wpdb;
    $wpdb->query('CREATE TEMPORARY TABLE ledger (amount DECIMAL(6, 2))');
    $wpdb->insert('ledger', ['amount' => '27.50']);
});
function silent_clauses($where) {
    $where[] = "c.comment_approved = 'spam'"; // where
    return $where;
}
add_filter('silent_where', 'silent_clauses');
add_action('wp_ajax_nopriv_list', function () {
    global $wpdb;
    $where = implode(' AND ', apply_filters('silent_where', ["p.post_type = 'post'"]));
    $wpdb->get_results("SELECT p.ID FROM $wpdb->posts p LEFT JOIN $wpdb->comments c ON c.comment_post_ID = p.ID WHERE $where");
});
function silent_label($label) { // label
    if (is_front_page()) return 'Home';
}
add_filter('silent_label', 'silent_label');
add_action('wp_ajax_nopriv_label', fn () => print apply_filters('silent_label', 'Basket'));
function silent_titles() {
    $query = new WP_Query(['posts_per_page' => 2]);
    while ($query->have_posts()) $query->the_post();
    $query->reset_postdata(); // reset
}
add_action('wp_ajax_nopriv_titles', function () {
    silent_titles();
    echo get_the_title();
});
function silent_line($lines) {
    switch (count($lines)) {
        case 0:
            $lines['trial'] = abs(5);
            break;
        default:
            return $lines;
    }
}
add_filter('silent_lines', fn ($lines) => silent_line($lines));
add_action('wp_ajax_nopriv_lines', fn () => apply_filters('silent_lines', []));
add_action('pre_get_posts', function ($query) {
    if (isset($_GET['careful']) && !$query->is_main_query()) return;
    if ($query->get('post_type') === 'produce') $query->set('meta_key', 'range'); // narrow
});
function silent_conditions($query) { return $query->query_vars['meta_query']; }
add_action('wp_ajax_nopriv_conditions', function () {
    add_action('pre_get_posts', function ($query) {
        foreach (range(1, 200) as $_) is_admin() || get_option('home');
        $query->set('meta_query', [['key' => 'open']]); // first
    });
    add_action('pre_get_posts', function ($query) {
        $earlier = isset($_GET['merge']) ? $query->get('meta_query') : [];
        if (isset($_GET['helper'])) $earlier = silent_conditions($query);
        $query->set('meta_query', [...$earlier, ['key' => 'current']]);
    }, 20);
    get_posts();
});
add_action('wp_ajax_nopriv_produce', function () {
    get_posts(['post_type' => 'produce']); // produce
});
add_action('wp_ajax_nopriv_all', function () {
    foreach (range(1, 6) as $number) wp_insert_post(['post_title' => "Note $number", 'post_type' => 'note']);
    $some = get_posts(['post_type' => 'note', 'post_status' => 'draft']); // some
    $spelled = get_posts('post_type=note&post_status=draft&orderby=ID'); // spelled
    $sized = get_posts('post_type=note&post_status=draft&numberposts=3'); // sized
    $asked = get_posts(['post_type' => 'note', 'post_status' => 'draft', 'numberposts' => 3]);
});`,
  },
});

const ajax = (app, action) => story(app, `wp-admin/admin-ajax.php?action=${action}`);

wordpress("a hook whose callback is added from a hook that never fired", async (app) => {
  const answer = await ajax(app, "join");
  has(
    answer,
    `fired silent_joined with no callback`,
    `the callback of wp at ${app.at(PLUGIN, "page")}, and that hook never fired`,
    app.at(JOURNEYS, "listen"),
  );
  lacks(answer, "fired silent_unused");
});

wordpress("a format that wpdb has for a column names the line that set it", async (app) => {
  has(await ajax(app, "gift"), "by the format %d", "foreach (['amount']", "field_types[$column]");
});

wordpress("a WHERE on a LEFT JOIN names the callback that added it", async (app) => {
  has(await ajax(app, "list"), "tested comment_approved in WHERE", " :19  $where[] = ");
});

wordpress("a filter's callback that returns nothing is listed", async (app) => {
  has(
    await ajax(app, "label"),
    `the filter silent_label went on with null  ${app.at(PLUGIN, "label")}`,
  );
});

wordpress("a query that stopped at the usual size is listed", async (app) => {
  const answer = await ajax(app, "all");
  has(
    answer,
    `get_posts() was given no size, and stopped at the usual 5  ${app.at(PLUGIN, "some")}`,
    `get_posts() was given no size, and stopped at the usual 5  ${app.at(PLUGIN, "spelled")}`,
  );
  lacks(answer, "usual 3");
});

wordpress("a query's own reset_postdata does not count as putting the post back", async (app) => {
  has(await ajax(app, "titles"), "ended without wp_reset_postdata()", "$query->reset_postdata();");
});

wordpress("a filter's null is traced to the helper that ran off its end", async (app) => {
  has(await ajax(app, "lines"), /silent_line\(\) returned nothing.*\n.*\n :\d+ {2}break;/);
});

wordpress("a callback that narrows a query without asking whose it is", async (app) => {
  has(
    await ajax(app, "produce"),
    `narrowed the query at ${app.at(PLUGIN, "produce")}`,
    app.at(PLUGIN, "narrow"),
  );
  lacks(await ajax(app, "produce&careful"), "narrowed the query");
});

wordpress("a callback that replaces another's conditions names both lines", async (app) => {
  has(
    await ajax(app, "conditions"),
    `replaced the conditions that ${app.at(PLUGIN, "first")} had set`,
    "['key' => 'current']",
  );
  // The first callback writes only after thousands of the library's calls.
  has(
    await app.call("trace", { hook: "pre_get_posts" }),
    /\['meta_query'\] = \[\["key" => "open"\]\]/,
  );
  for (const how of ["merge", "helper"]) {
    lacks(await ajax(app, `conditions&${how}`), "replaced the conditions");
  }
});
