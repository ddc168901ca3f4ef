import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const servers = ["nginx"];
const NOTES = "wp-content/plugins/notes/notes.php";
const NOTE = "<article class='note'>A note</article>\n";

const wordpress = realScenarios("wordpress", {
  servers,
  files: {
    "wp-content/plugins/notes/templates/head.php": "<h1>Notes</h1>\n",
    "wp-content/plugins/notes/templates/note.php": `${NOTE}<p>Keep it cool and dry</p>\n`,
    "wp-content/themes/plain/notes/note.php": NOTE,
    [NOTES]: `<?php
function notes_get_template($name) {
    include locate_template("notes/$name") ?: __DIR__ . "/templates/$name";
}
add_action('wp_ajax_nopriv_note', fn () => array_map('notes_get_template', ['head.php', 'note.php']));
function notes_once($text) {
    remove_filter('notes_text', 'notes_once', 13); // remove
    return $text;
}
function notes_allergens($text) { return $text . 'Contains nuts'; }
function notes_other($text) { return $text; }
add_filter('notes_text', 'notes_other');
add_filter('notes_text', 'notes_once', 13);
add_filter('notes_text', 'notes_allergens', 15);
add_action('wp', fn () => print(apply_filters('notes_text', '')));
function notes_fee($pence, $isMatinee = false) { return $isMatinee ? $pence / 2 : $pence; }
function notes_fee_too($pence, $isMatinee = false) { return $isMatinee ? $pence : 0; }
add_filter('notes_fee', 'notes_fee'); // few
add_filter('notes_fee', 'notes_fee_too', 11, 2);
add_action('wp_ajax_nopriv_fee', fn () => wp_send_json(apply_filters('notes_fee', 450, true)));
add_action('notes_voucher_issued', 'notes_other'); // waits
add_action('notes_gift_sent', 'notes_other');
add_action('notes_orders_dropped', 'notes_other');
function notes_drop_all() { do_action('notes_orders_dropped'); }
add_action('wp_ajax_nopriv_issue', function () {
    do_action('notes_credit_issued'); // fires
    do_action('notes_letter_sent');
    do_action('notes-fee');
    do_action('notes_order_dropped');
    apply_filters('notes_fee', 450);
    if (isset($_GET['gift'])) do_action('notes_gift_sent');
});
class Notes_Fares {
    function child($pence, $age = null) { return $age === null ? $pence : 0; }
    function late($pence) { return $pence; }
}
function notes_wrapped($inner) { return fn ($pence) => $inner($pence); }
add_filter('notes_fare', (new Notes_Fares)->child(...)); // callable
add_filter('notes_fare', notes_wrapped(fn ($pence) => $pence + 1), 11);
add_action('wp_ajax_nopriv_fare', function () {
    $fare = apply_filters('notes_fare', 450, 7);
    $fares = new Notes_Fares;
    add_filter('notes_fare', $fares->late(...), 12);
    wp_send_json($fare);
});
add_action('init', function () {
    if (!isset($_GET['new'])) return;
    add_rewrite_rule('^workshops/([a-z-]+)/?$', 'index.php?name=$matches[1]', 'top'); // rule
    register_post_type('leaflet', ['public' => true]); // type
});
add_action('wp_ajax_nopriv_latest', function () {
    $posts = get_posts(['numberposts' => 1, 'orderby' => 'title', 'order' => 'ASC']);
    echo strtoupper(sprintf('%d to read', count($posts) + 6));
});
add_action('pre_get_posts', function ($query) {
    if (!$query->is_main_query()) {
        return; // idle
    }
});
add_action('wp_ajax_nopriv_stored', function () {
    global $wpdb;
    $json = json_encode(['Zoë']);
    $wpdb->query('START TRANSACTION');
    update_post_meta(1, 'names', isset($_GET['fine']) ? wp_slash($json) : $json); // slash
    update_post_meta(1, 'login', ['password' => 'hunter\\two']);
    $order = isset($_GET['fine']) ? '18' : '18:30';
    $wpdb->update($wpdb->posts, ['menu_order' => $order], ['ID' => 1], ['%d']); // format
    $wpdb->query('ROLLBACK');
});
add_action('wp_ajax_nopriv_capped', function () {
    add_action('pre_get_posts', fn ($query) => $query->set('posts_per_page', 12)); // cap
    get_posts(['numberposts' => (int) $_GET['count']]); // ask
});
add_action('wp_ajax_nopriv_quote', fn () => wp_send_json(wptexturize(strrev("s'thginoT"))));
function notes_next($query) { if (!$query->have_posts()) return false; $query->the_post(); return true; }
add_action('wp_ajax_nopriv_idioms', function () {
    $query = new WP_Query(['post_type' => 'post']);
    while (notes_next($query)) echo get_the_title();
    wp_reset_postdata();
    add_filter('notes_name', fn ($name, $isUpper = false) => $isUpper ? strtoupper($name) : $name);
    echo apply_filters('notes_name', 'Jo', 12);
    return update_option('blogname', get_option('blogname'));
});
function notes_route($path, $callback) {
    register_rest_route('notes', $path, ['callback' => $callback, 'permission_callback' => '__return_true']);
}
function notes_spread($gym) { return get_option("notes_spread_$gym"); }
add_action('rest_api_init', fn () => notes_route('/routes', function () {
    foreach (['north', 'south'] as $gym) wp_cache_set("notes_spread_$gym", ['easy' => 5, 'hard' => 13], 'options');
    $first = notes_spread('north');
    $hours = array_merge(['sun' => '09:00-20:00'], ['sun' => '10:00-18:00']);
    return sprintf('%d routes', array_sum(notes_spread('south')));
}));
add_action('wp_ajax_nopriv_some', fn () => get_posts(['post__in' => array_filter([(int) $_GET['id']])])); // ids
function notes_today() { return current_datetime()->format('Y-m-d'); }
add_action('wp_ajax_nopriv_today', function () {
    $GLOBALS['wpdb']->get_col('SELECT UTC_TIMESTAMP() AS seen');
    echo strtoupper('day ' . notes_today());
});
function notes_late($where) { return $where . " AND post_title LIKE 'Z%'"; }
add_action('wp_ajax_nopriv_notes', function () {
    add_filter('posts_where', 'notes_late', 20); // add
    foreach (explode(',', $_GET['at']) as $priority) remove_filter('posts_where', 'notes_late', (int) $priority);
    $errors = apply_filters('notes_errors', new WP_Error());
    $shifts = wp_parse_args([7 => 'evening'], [7 => 'morning', 9 => 'night']);
    wp_send_json(wp_list_pluck((new WP_Query(['post_type' => 'post']))->posts, 'post_title'));
});`,
  },
});

wordpress("a callback that removed itself is why the next never ran", async ({ call, url, at }) => {
  has(
    await call("request", { url: url("blue-mug/"), track: "Contains nuts" }),
    "Never ran: notes_allergens",
    `a callback that removes itself, as at ${at(NOTES, "remove")}`,
  );
});

wordpress("a hook without a callback names its sibling that nothing fires", async (s) => {
  const url = s.url("wp-admin/admin-ajax.php?action=issue");
  const story = await s.call("request", { url, trace: true });
  has(
    story,
    "fired notes_credit_issued, which has no callback; notes_other waits for notes_voucher_issued",
    "add_action('notes_voucher_issued', 'notes_other');",
  );
  lacks(story, "fired notes_letter_sent", "fired notes-fee", "fired notes_order_dropped");
});

wordpress("a theme's copy of a plugin's template names the line that it lacks", async (s) => {
  const url = s.url("wp-admin/admin-ajax.php?action=note");
  has(
    await s.call("request", { url, track: "Keep it cool and dry" }),
    "wp-content/themes/plain/notes/note.php ran, and lacks",
    "wp-content/plugins/notes/templates/note.php:2",
  );
});

wordpress("a skipped priority is listed without a question about its hook", async (s) => {
  has(
    await s.call("request", { url: s.url("blue-mug/"), trace: true }),
    `removed the running callback of notes_text, so the hook skipped the next priority: notes_allergens never ran  ${
      s.at(NOTES, "remove")
    }`,
  );
});

wordpress("a removal by another priority says which it takes", async ({ call, url, at }) => {
  const get = (priorities, more) =>
    call("request", { url: url(`wp-admin/admin-ajax.php?action=notes&at=${priorities}`), ...more });
  has(
    await get("10", { track: "Blue mug" }),
    `removed nothing: ${at(NOTES, "add")} added it with priority 20`,
  );
  const story = await get("10,20", { trace: true });
  has(story, "wp_parse_args() renumbered the keys 7, 9");
  lacks(story, "removed nothing", '"notes_errors", WP_Error {})');
});

const symfony = realScenarios("symfony", {
  servers,
  files: {
    "src/Fault.php": "<?php\nnamespace App;\nclass Fault {}",
    "src/Hazard.php": "<?php\nnamespace App;\nclass Hazard extends Fault {}",
    "src/Workshop.php": `<?php
namespace App;
class Workshop implements \\Symfony\\Component\\EventDispatcher\\EventSubscriberInterface {
    static function getSubscribedEvents(): array { return [Fault::class => 'repair', 'shop.fault_found' => 'note', 'fault' => 'note']; }
    function note() {}
    function repair(Fault $fault) {}
}`,
    "src/Gatekeeper.php": `<?php
namespace App;
class Gatekeeper implements \\Symfony\\Component\\EventDispatcher\\EventSubscriberInterface {
    static function getSubscribedEvents(): array { return ['kernel.request' => ['turnAway', 40]]; }
    function turnAway($event) {
        if ($event->getRequest()->query->has('closed')) {
            $event->setResponse(new \\Symfony\\Component\\HttpFoundation\\Response('closed'));
        }
    }
}`,
    "src/Controller/FaultController.php": `<?php
namespace App\\Controller;
use Symfony\\Component\\{HttpFoundation\\Response, Routing\\Annotation\\Route};
class FaultController extends \\Symfony\\Bundle\\FrameworkBundle\\Controller\\AbstractController {
    #[Route('/report/{how}')]
    function report(string $how, \\Psr\\EventDispatcher\\EventDispatcherInterface $events) {
        $events->dispatch(new \\App\\Hazard(), $how === 'named' ? \\App\\Fault::class : null);
        if ($how === 'both') $events->dispatch(new \\App\\Hazard(), \\App\\Fault::class);
        return new Response('noted');
    }
    #[Route('/found/{name}')]
    function found(string $name, \\Psr\\EventDispatcher\\EventDispatcherInterface $events) {
        $events->dispatch(new \\stdClass(), $name);
        return new Response('noted');
    }
}`,
  },
});

symfony("an event that missed its parent's listeners is listed", async ({ call, url }) => {
  const story = (how) => call("request", { url: url(`report/${how}`), trace: true });
  has(
    await story("plain"),
    "Hazard did not reach the listeners of its parent Fault: Workshop::repair",
    "src/Workshop.php:4  static function getSubscribedEvents",
  );
  for (const fine of ["named", "both"]) lacks(await story(fine), "did not reach");
});

symfony("a listener under an event's old name is listed beside those of its class", async (s) => {
  has(
    await s.call("request", { url: s.url("report/named"), trace: true }),
    "fired App\\Fault; Workshop::note waits for fault, which never fired",
  );
});

symfony("an event whose name differs from its listener's by a slip is listed", async (s) => {
  const story = (name) => s.call("request", { url: s.url(`found/${name}`), trace: true });
  has(
    await story("shop.fault.found"),
    "fired shop.fault.found, which has no callback; Workshop::note waits for shop.fault_found",
  );
  for (const fine of ["shop.fault_found", "shop.fault_mended"]) {
    lacks(await story(fine), "waits for");
  }
});

symfony("skipped listeners are told from those of their name that ran", async ({ call, url }) => {
  const answer = await call("request", { url: url("report/plain?closed=1"), trace: true });
  has(answer, /skipped: router_listener::onKernelRequest, locale_listener::onKernelRequest/);
  lacks(answer, /skipped: .*(session_listener|ValidateRequestListener)/);
});

const ajax = ({ call, url }, action, more) =>
  call("request", { url: url(`wp-admin/admin-ajax.php?action=${action}`), ...more });

wordpress("a callback that was added for too few arguments is listed", async (s) => {
  const story = await ajax(s, "fee", { trace: true });
  has(story, /notes_fee\(\) was not given \$isMatinee, as it was added for fewer arguments/);
  has(story, `than its hook has  ${s.at(NOTES, "few")}`);
  lacks(story, "notes_fee_too() was not");
});

wordpress("a first-class callable and a wrapped closure are known to have run", async (s) => {
  const story = await ajax(s, "fare", { trace: true });
  has(story, "child() was not given $age");
  has(story, `than its hook has  ${s.at(NOTES, "callable")}`);
  const hook = await s.call("trace", { hook: "notes_fare" });
  has(hook, "$fares->late(...)");
  lacks(hook, /never ran: (\{closure|.*child)/);
});

wordpress("a rule that fits the URL and was never stored is listed", async ({ call, url, at }) => {
  // The first request stores the rules.
  await call("request", { url: url("blue-mug/") });
  const story = (path) => call("request", { url: url(`${path}?new`), trace: true });
  const ending = "or an earlier one matched  ";
  has(await story("workshops/stage-combat/"), ending + at(NOTES, "rule"));
  has(
    await story("leaflet/spring/"),
    "register_post_type() added leaflet/",
    ending + at(NOTES, "type"),
  );
  lacks(await story("blue-mug/"), "was not tried");
});

wordpress("a list of posts leads to its query, and not to an idle callback", async (s) => {
  const way = (await ajax(s, "latest", { track: "7 TO READ" })).split("Code that may")[0];
  has(way, /1 row read from the database: SELECT .*ORDER BY wp_posts.post_title ASC/);
  lacks(way, "return;");
});

wordpress("an entity is not taken from a phrase of WordPress's that never came out", async (s) => {
  const way = (await ajax(s, "quote", { track: "&#8217;" })).split("Code that may")[0];
  has(way, "wp-includes/formatting.php");
  lacks(way, "widget");
});

wordpress("a value that is changed as it is stored is listed", async (s) => {
  has(
    await ajax(s, "stored", { trace: true }),
    `took the backslash out of ["Zo\\u00eb"], as it expects slashed data  ${s.at(NOTES, "slash")}`,
    `sent menu_order = "18:30" as a number, by the format %d  ${s.at(NOTES, "format")}`,
  );
  lacks(await ajax(s, "stored&fine", { trace: true }), "backslash", "as a number");
});

wordpress("a callback that overrides what another query asked for is listed", async (s) => {
  has(
    await ajax(s, "capped&count=15", { trace: true }),
    `replaced the 15 of the query at ${s.at(NOTES, "ask")}  ${s.at(NOTES, "cap")}`,
  );
  lacks(await ajax(s, "capped&count=12", { trace: true }), "replaced the");
});

wordpress("idioms that only look like faults are not listed", async (s) => {
  const story = await ajax(s, "idioms", { trace: true });
  has(story, "notes_next");
  lacks(story, "Failed without a word");
});

wordpress("today's date ends at the clock, and not at a row that has it", async (s) => {
  const [text] = /DAY [\d-]{10}/.exec(await ajax(s, "today"));
  const way = (await s.call("trace", { track: text })).split("Code that may")[0];
  has(way, "current_datetime()");
  lacks(way, "read from the database");
});

wordpress("a REST story has the handler, and not the adding of routes", async ({ call, url }) => {
  const story = await call("request", { url: url("?rest_route=/notes/routes"), trace: true });
  has(story, 'notes_spread("south")');
  lacks(story, "notes_route(");
});

wordpress("a small sum is kept apart from an equal table and a longer text", async (s) => {
  const answer = await s.call("request", { url: s.url("?rest_route=/notes/routes"), track: "18" });
  const way = answer.split("Code that may")[0];
  has(way, "notes_spread('south')");
  lacks(way, '= "north"', "$first", "It replaced another value");
});

wordpress("a query for an empty list of ids is listed", async (s) => {
  has(
    await ajax(s, "some&id=0", { trace: true }),
    `get_posts() was given an empty post__in, which matches every id  ${s.at(NOTES, "ids")}`,
  );
  lacks(await ajax(s, "some&id=1", { trace: true }), "empty post__in");
});

const EVENTS = "routes/web/events.php";
const laravel = realScenarios("laravel", {
  servers,
  files: {
    [EVENTS]: `<?php
class Treated {}
class Boosted extends Treated {}
class Remind { function handle($event) {} }
function unused() { Event::listen(Treated::class, Remind::class); }
Event::listen(Treated::class, Remind::class); // listen
class Admitted {}
class Moved extends Admitted {}
class Register { function handle($event) {} }
$table = [
    Register::class => [Moved::class, Admitted::class],
    Remind::class => [Admitted::class], // table
];
foreach ($table as $listener => $events) Event::listen($events, $listener);
Event::listen('ward.bed_freed', Remind::class);
Event::listen('ward.*', fn () => null);
Route::get('/free', fn () => event('ward.bed.freed'));
Route::get('/treat/{event}', function ($event) {
    event(new $event); // fire
    return 'done';
});`,
  },
});

laravel("an event that missed its parent's listeners is listed with their line", async (s) => {
  const story = (event) => s.call("request", { url: s.url(`treat/${event}`), trace: true });
  has(
    await story("Boosted"),
    `Boosted did not reach the listeners of its parent Treated: Remind  ${s.at(EVENTS, "fire")}`,
    `:${s.at(EVENTS, "listen").split(":")[1]}  Event::listen(Treated::class, Remind::class);`,
  );
  lacks(await story("Treated"), "did not reach");
});

laravel("a listener that was added to a list of events counts for each", async (s) => {
  has(
    await s.call("request", { url: s.url("treat/Moved"), trace: true }),
    "Moved did not reach the listeners of its parent Admitted: Remind  ",
    "Remind::class => [Admitted::class], // table",
  );
});

laravel("an event that a pattern's listener got is not said to have none", async (s) => {
  const story = await s.call("request", { url: s.url("free"), trace: true });
  has(story, "fired ward.bed.freed; Remind waits for ward.bed_freed");
});
