import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const OWN = "wp-content/mu-plugins/own.php";
const STORE = "wp-content/mu-plugins/store";
const DRAFT = "wp-content/mu-plugins/draft";

const ASIDE = "wp-content/mu-plugins/aside";
const LOOP = `<?php
foreach (get_posts(['include' => [1]]) as $post) {
    echo esc_html($post->post_name);
}
`;

const busy = (name) =>
  `<?php
function ${name}_step($n) { return $n + 1; }
add_action('wp', function () {
    if (!isset($_GET['${name}'])) return;
    for ($n = 0; $n < 5000;) $n = ${name}_step($n);
    remove_action('wp_head', '${name}_gone');
    wp_remote_get('https://${name}.invalid/news');
    apply_filters('${name}_allows', true, 3);
    try { ${name}_check(-1); } catch (Exception $e) {}
    try { do_action('${name}_saves'); } catch (Exception $e) {}
});
function ${name}_check($price) { throw new RangeException("No price of $price"); }
`;

const wordpress = realScenarios("wordpress", {
  servers: ["nginx"],
  files: {
    [`${STORE}/README.txt`]: "=== Store ===\r\nContributors: storemakers\r\n",
    [`${STORE}/store.php`]: busy("store"),
    [`${DRAFT}/readme.txt`]: "=== Draft ===\nContributors: (your user names)\n",
    [`${DRAFT}/draft.php`]: busy("draft"),
    [`${ASIDE}/loop.php`]: LOOP,
    [`${ASIDE}/reset.php`]: `${LOOP}wp_reset_postdata();`,
    [OWN]: `<?php
require __DIR__ . '/store/store.php';
require __DIR__ . '/draft/draft.php';
add_filter('store_allows', function ($isAllowed, $count) { return $count < 2; }, 10, 2);
add_action('store_saves', fn () => store_check(-2)); // saves
add_action('template_redirect', function () {
    if (!isset($_GET['aside'])) return;
    $GLOBALS['wp_query']->the_post();
    load_template(__DIR__ . '/aside/' . $_GET['aside'] . '.php');
    exit('Post <b>no.</b> ' . get_the_ID() * 1111);
});
add_filter('sanitize_post_meta_shelf', 'absint'); // absint
add_action('init', fn () => isset($_GET['shelf']) && update_post_meta(1, 'shelf', $_GET['shelf']));
add_action('pre_get_posts', function ($query) {
    if (isset($_GET['cheap']) && $query->is_main_query()) {
        $query->set('meta_query', [['key' => 'price', 'value' => '9', 'compare' => '<']]); // narrows
    }
});
`,
  },
});

wordpress("the story leaves out a published plugin that would bury the rest", async (s) => {
  const story = await s.call("request", { url: s.url("?store"), trace: true });
  has(story, "(published, and so read as vendor code here: store)", "(true, 3) = false");
  lacks(story, "store_step", "store_gone");
  has(await s.call("trace", { calls: "store_step" }), "5000 calls of store_step");
  const own = await s.call("request", { url: s.url("?draft"), trace: true });
  has(own, "draft_step(0) = 1", "draft_gone");
  lacks(own, "published");
});

wordpress("a plugin that the user takes back is not published", async (s) => {
  const story = await s.call("request", { url: s.url("?store"), trace: true });
  has(story, "store_step(0) = 1");
  lacks(story, "published");
}, { flags: ["--vendor", `!${STORE}`] });

wordpress("a published plugin's failure is spelled out once", async ({ call, url }) => {
  const get = () => call("request", { url: url("?store&draft") });
  has(await get(), "https://store.invalid/news failed", "https://draft.invalid/news failed");
  await call("request", { url: url() });
  await call("request", { url: url() });
  const again = await get();
  has(again, "1 failure in published plugins, as in an earlier run", "draft.invalid/news failed");
  lacks(again, "store.invalid");
});

wordpress("a missing post leads to the callback that narrowed the main query", async (s) => {
  const answer = await s.call("request", { url: s.url("?cheap"), track: "Hello world!" });
  has(answer, "missed it (a guess):\nSELECT SQL_CALC_FOUND_ROWS wp_posts.ID FROM wp_posts");
  has(answer.split("Code that may bear")[1], OWN, "$query->set('meta_query'");
});

wordpress("a published plugin's throw is told if the user's code led to it", async (s) => {
  const outcome = await s.call("request", { url: s.url("?store") });
  has(outcome, new RegExp(`No price of -2 at ${STORE}/store.php:\\d+ ← ${s.at(OWN, "saves")}`));
  lacks(outcome, "No price of -1");
});

wordpress("a template's loop over the global post is listed, unless it is reset", async (s) => {
  const track = (aside) => s.call("request", { url: s.url(`?aside=${aside}`), track: "no. 1111" });
  has(
    await track("loop"),
    "is in the response once",
    `a loop overwrote the global $post, and later code went by it  ${ASIDE}/loop.php:2`,
  );
  lacks(await track("reset"), "a loop overwrote");
});

wordpress("a library's callback that lost a text names the line that added it", async (s) => {
  has(
    await s.call("request", { url: s.url("?shelf=745.61HAR"), track: "745.61HAR" }),
    `← added to the hook at ${s.at(OWN, "absint")}`,
  );
});
