<?php
/**
 * Plugin Name: Shop
 */

function shop_price(int $post_id): string
{
    $cents = (int) get_post_meta($post_id, 'price', true);
    return apply_filters('shop_price', number_format($cents / 100, 2) . ' EUR', $cents);
}

add_shortcode('price', function () {
    return shop_price(get_the_ID());
});
