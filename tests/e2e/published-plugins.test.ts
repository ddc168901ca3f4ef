import { has, lacks } from "../support/client.ts";
import { realScenarios } from "../support/real-apps.ts";

const OWN = "wp-content/mu-plugins/own.php";
const STORE = "wp-content/mu-plugins/store";
const DRAFT = "wp-content/mu-plugins/draft";

const busy = (name) =>
  `<?php
function ${name}_step($n) { return $n + 1; }
add_action('wp', function () {
    if (!isset($_GET['${name}'])) return;
    for ($n = 0; $n < 5000;) $n = ${name}_step($n);
    remove_action('wp_head', '${name}_gone');
    wp_remote_get('https://${name}.invalid/news');
    apply_filters('${name}_allows', true, 3);
});
`;

const wordpress = realScenarios("wordpress", {
  servers: ["nginx"],
  files: {
    [`${STORE}/README.txt`]: "=== Store ===\r\nContributors: storemakers\r\n",
    [`${STORE}/store.php`]: busy("store"),
    [`${DRAFT}/readme.txt`]: "=== Draft ===\nContributors: (your user names)\n",
    [`${DRAFT}/draft.php`]: busy("draft"),
    [OWN]: `<?php
require __DIR__ . '/store/store.php';
require __DIR__ . '/draft/draft.php';
add_filter('store_allows', function ($isAllowed, $count) { return $count < 2; }, 10, 2);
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
  has(story, `(left out as published code: ${STORE} (5002 calls)`, "(true, 3) = false");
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
  const again = await get();
  has(again, "1 failure in published plugins, as in the last run", "draft.invalid/news failed");
  lacks(again, "store.invalid");
});

wordpress("a missing post leads to the callback that narrowed the main query", async (s) => {
  const answer = await s.call("request", { url: s.url("?cheap"), track: "Hello world!" });
  has(answer, "missed it (a guess):\nSELECT SQL_CALC_FOUND_ROWS wp_posts.ID FROM wp_posts");
  has(answer.split("Code that may bear")[1], OWN, "$query->set('meta_query'");
});
