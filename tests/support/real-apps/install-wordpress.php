<?php
// Fills an empty database. It runs once, in the folder of a WordPress, and its dump is cached.
define('WP_INSTALLING', true);

function wp_new_blog_notification()
{
}

require 'wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

// The installer would otherwise send requests to try out permalinks.
add_filter('pre_http_request', fn () => new WP_Error('offline', 'No requests while installing'));
wp_install('Shop', 'admin', 'admin@example.test', true, '', 'admin-pass');
wp_create_user('ann', 'ann-pass', 'ann@example.test');
switch_theme('plain');
$wp_rewrite->set_permalink_structure('/%postname%/');
wp_insert_post([
    'import_id' => 10,
    'post_title' => 'Blue mug',
    'post_content' => 'A mug for [price].',
    'post_status' => 'publish',
    'post_author' => 1,
    'meta_input' => ['price' => 1250],
]);
delete_option('rewrite_rules');
