<?php
// Runs in the private server before the application, and makes the request look as it did in the
// real one. It leaves no variable behind. Where the probe evaluates it, that has set $folder.
(static function (string $folder): void {
    define('XDBG_RESTORED', true);
    // Any user of this machine can reach a port on loopback. php-fpm's socket needs no such check.
    $isOurs = PHP_SAPI === 'fpm-fcgi' || (string) $_SERVER['REMOTE_PORT'] === @file_get_contents("$folder/client");
    if (!$isOurs || !is_file("$folder/request")) {
        http_response_code(403);
        exit;
    }
    $real = unserialize(file_get_contents("$folder/request"), ['allowed_classes' => false]);
    // The request holds cookies and the environment's secrets.
    unlink("$folder/request");
    // The clock goes on from now, so that the application does not count our start as its time.
    $_SERVER = array_replace($real['server'], array_intersect_key($_SERVER, ['REQUEST_TIME' => 1, 'REQUEST_TIME_FLOAT' => 1]));
    $_ENV = $real['env'];
    // Failed uploads cannot be sent again. Those that succeeded have new temporary files.
    $uploads = array_map(static fn (array $file): array => ['tmp_name' => $file['tmp_name']], $_FILES);
    $_FILES = array_replace_recursive($real['files'], $uploads);
    if (function_exists('putenv') && function_exists('getenv')) {
        foreach (['PHP_INI_SCAN_DIR', 'XDBG'] as $name) putenv($name);
        foreach ($real['environment'] as $name => $value) {
            if (getenv($name, true) !== $value) putenv("$name=$value");
        }
        // The real server's own variables, such as those of SetEnv.
        foreach ($real['getenv'] as $name => $value) {
            if (getenv($name) === $value) continue;
            function_exists('apache_setenv') ? apache_setenv($name, $value) : putenv("$name=$value");
        }
    }
    // Without its router, `php -S` can serve no second request.
    if (is_link("$folder/router") && unlink("$folder/router")) clearstatcache(true);
    if (function_exists('chdir')) chdir($real['cwd']);
})($folder ?? __DIR__);
