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
// ini_get misses XDEBUG_MODE, and xdebug_info() crashes a worker once FPM has cleared that variable.
ob_start();
extension_loaded('xdebug') && (new ReflectionExtension('xdebug'))->info();
$info = ob_get_clean();
$features = [
    'develop' => 'Development', 'coverage' => 'Coverage', 'gcstats' => 'GC Stats',
    'profile' => 'Profiler', 'debug' => 'Step Debugger', 'trace' => 'Tracing',
];
// An empty part of the variable stands for the built-in folder, but an empty variable for none.
$variable = getenv('PHP_INI_SCAN_DIR');
$scanFolders = $variable === '' ? [] : array_filter(array_map(function ($folder) {
    return $folder ?: PHP_CONFIG_FILE_SCAN_DIR;
}, explode(PATH_SEPARATOR, (string) $variable)));
$answer([
    'sapi' => PHP_SAPI,
    'hostname' => (string) @gethostname(),
    'php' => PHP_VERSION,
    'xdebug' => (string) phpversion('xdebug'),
    'isInstalled' => (bool) @glob(ini_get('extension_dir') . '/*xdebug.*'),
    'system' => @is_file('/usr/local/bin/docker-php-ext-enable') ? 'official'
        : (@is_file('/etc/alpine-release') ? 'alpine' : (@is_dir('/etc/php') ? 'debian' : '')),
    'files' => array_map(function ($file) { return [$file, @realpath($file) ?: $file]; }, $files),
    'scanFolder' => (string) end($scanFolders),
    'phpIni' => php_ini_loaded_file() ?: (DIRECTORY_SEPARATOR === '/' ? PHP_CONFIG_FILE_PATH : dirname(PHP_BINARY)) . '/php.ini',
    'hasControlSocket' => $hasControlSocket(),
    'lines' => $lines,
    'values' => $values,
    'modes' => array_keys(array_filter($features, function ($title) use ($info) {
        return preg_match("/$title.{0,60}?\\b(en|dis)abled/", $info, $match) && $match[1] === 'en';
    })),
    'hasModeVariable' => strpos($info, "'XDEBUG_MODE' env") !== false,
    'modeVariable' => (string) getenv('XDBG_MODE'),
    'config' => (string) getenv('XDEBUG_CONFIG'),
]);
