<?php
// Apache and the command line run as different users, and share these files.
umask(0);

define('DB_NAME', getenv('DB_DATABASE'));
define('DB_USER', 'shop');
define('DB_PASSWORD', 'db-pass-4711');
define('DB_HOST', 'localhost:' . getenv('DB_SOCKET'));
define('DB_CHARSET', 'utf8mb4');
$table_prefix = 'wp_';

foreach (['AUTH', 'SECURE_AUTH', 'LOGGED_IN', 'NONCE'] as $kind) {
    define("{$kind}_KEY", "$kind key for tests");
    define("{$kind}_SALT", "$kind salt for tests");
}

define('WP_HOME', 'http://' . ($_SERVER['HTTP_HOST'] ?? '127.0.0.1'));
define('WP_SITEURL', WP_HOME);
define('WP_DEBUG', getenv('APP_DEBUG') === 'true');
define('DISABLE_WP_CRON', true);
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('WP_ACCESSIBLE_HOSTS', '127.0.0.1');

defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
