<?php
/**
 * Plugin Name: Deals
 */

class Deals_Titles
{
    private array $words = ['mug' => 'cup', 'pot' => 'pan'];

    public function __construct()
    {
        add_filter('the_title', [$this, 'tidy'], 5);
        add_filter('the_title', [$this, 'rename'], 20);
    }

    public function tidy($title)
    {
        return trim($title);
    }

    public function rename($title)
    {
        return strtr($title, $this->words); // rename
    }
}

function deals_rate(): float
{
    $settings = json_decode(get_option('deals_settings', "{'rate': 0.8}"), true); // decode
    return $settings['rate'] ?? 0; // rate
}

function deals_price($text, $cents)
{
    $reduced = $cents * deals_rate(); // reduce
    return number_format($reduced / 100, 2, ',', '.') . ' EUR'; // format
}

function deals_badge($title)
{
    return "$title (deal)";
}

function deals_related($content)
{
    global $post;
    foreach (get_posts(['exclude' => [$post->ID]]) as $other) {
        $post = $other; // clobber
        $content .= '<p>See also ' . esc_html($post->post_title) . '</p>';
    }
    return $content;
}

function deals_too_late()
{
    echo 'Free shipping today';
}

new Deals_Titles();
add_filter('shop_price', 'deals_price', 10, 2);
add_filter('the_title', 'deals_badge', 30); // badge
add_filter('the_content', 'deals_related', 20);
add_action('init', function () {
    remove_filter('the_title', 'deals_badge', 30); // remove
    add_action('plugins_loaded', 'deals_too_late'); // late
    wp_insert_term('', 'category'); // term
});
add_action('wp_footer', function () {
    ?><p>Prices include VAT &amp; delivery</p><?php // footer
});

add_action('wp_haed', '__return_true'); // typo
add_filter('deals_unused', [new ArrayObject(), 'count']);
remove_filter('deals_unused', [new ArrayObject(), 'count']);
