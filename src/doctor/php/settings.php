<?php
// Reports how this PHP is set up. It runs on the command line and in the web server.
$files = array_map('trim', explode(',', php_ini_loaded_file() . ',' . php_ini_scanned_files()));
$files = array_values(array_filter($files));
$lines = [];
foreach ($files as $file) {
    foreach (@file($file) ?: [] as $line) {
        if (preg_match('/^\s*xdebug\.(\w+)\s*=/', $line, $match)) {
            $lines[] = ['name' => $match[1], 'file' => $file, 'line' => trim($line)];
        }
    }
}
$values = [];
foreach ($ask['names'] as $name) {
    $values[] = [$name, (string) ini_get("xdebug.$name"), get_cfg_var("xdebug.$name")];
}
// ini_get misses XDEBUG_MODE, and xdebug_info takes no argument before 3.1.
ob_start();
function_exists('xdebug_info') && xdebug_info();
$info = ob_get_clean();
$answer([
    'sapi' => PHP_SAPI,
    'hostname' => (string) @gethostname(),
    'php' => PHP_VERSION,
    'xdebug' => (string) phpversion('xdebug'),
    'isInstalled' => (bool) @glob(ini_get('extension_dir') . '/*xdebug.*'),
    'system' => @is_file('/usr/local/bin/docker-php-ext-enable') ? 'official'
        : (@is_file('/etc/alpine-release') ? 'alpine' : (@is_dir('/etc/php') ? 'debian' : '')),
    'files' => array_map(function ($file) { return [$file, @realpath($file) ?: $file]; }, $files),
    'scanFolder' => PHP_CONFIG_FILE_SCAN_DIR,
    'lines' => $lines,
    'values' => $values,
    'isDebugging' => (bool) preg_match('/Step Debugger.{0,60}?\benabled/', $info),
    'hasModeVariable' => strpos($info, "'XDEBUG_MODE' env") !== false,
    'modeVariable' => (string) getenv(PHP_SAPI === 'cli' ? 'XDBG_MODE' : 'XDEBUG_MODE'),
    'config' => (string) getenv('XDEBUG_CONFIG'),
]);
