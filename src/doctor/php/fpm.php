<?php
// Has this container's PHP-FPM run $ask['script']. Nothing less shows the mode that it started
// with: FPM overwrites its environment in /proc.
foreach (glob('/proc/[0-9]*/cmdline') as $file) {
    if (preg_match('/^php-fpm: master process \((.+)\)/', (string) @file_get_contents($file), $master)) break;
}
if (empty($master)) exit;
$read = function ($file) use (&$read) {
    $lines = [];
    foreach (@file($file) ?: [] as $line) {
        $lines[] = ['file' => $file, 'line' => trim($line)];
        if (!preg_match('/^\s*include\s*=\s*(\S+)/', $line, $match)) continue;
        $pattern = $match[1][0] === '/' ? $match[1] : PHP_PREFIX . "/$match[1]";
        foreach (glob($pattern) ?: [] as $more) $lines = array_merge($lines, $read($more));
    }
    return $lines;
};
$lines = $read($master[1]);
$text = implode("\n", array_column($lines, 'line'));
// With several pools, there is no telling which one serves the project.
preg_match_all('/^\[(?!global\])(.+)\]/m', $text, $pools);
if (count(array_unique($pools[1])) !== 1 || !preg_match_all('/^listen\s*=\s*"?([^\s";]+)/m', $text, $listens)) exit;
$version = PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION;
$info = (string) shell_exec('PATH=$PATH:/usr/sbin:/usr/local/sbin; $(command -v php-fpm' . $version .
    ' || command -v php-fpm' . str_replace('.', '', $version) . ' || echo php-fpm) -d opcache.enable=0 -i');
// A prepended file is the application's code, and a script that always dials would disturb whoever listens.
if (!strpos($info, 'auto_prepend_file => no value') || preg_match('/^php_.*auto_prepend_file/m', $text)) exit;
if ($ask['isPortHeld'] && preg_match('/^(php_.*\[)?xdebug\.start_with_request\W+(1|yes|on)/mi', "$info\n$text")) exit;
$listen = str_replace('$pool', $pools[1][0], end($listens[1]));
$address = $listen[0] === '/' ? "unix://$listen" : preg_replace('/^(0\.0\.0\.0:|\[::\]:|\*:)?(?=\d+$)/', '127.0.0.1:', $listen);
$socket = @stream_socket_client($address, $code, $message, 1);
$script = sys_get_temp_dir() . '/xdbg-' . bin2hex(random_bytes(8)) . '.php';
if (!$socket || !@file_put_contents($script, $ask['script'])) exit;
chmod($script, 0644);
$record = function ($type, $body) { return pack('CCnnxx', 1, $type, 1, strlen($body)) . $body; };
$parameters = '';
foreach (['SCRIPT_FILENAME' => $script, 'REQUEST_METHOD' => 'GET'] as $name => $value) {
    $parameters .= chr(strlen($name)) . pack('N', strlen($value) | 1 << 31) . $name . $value;
}
fwrite($socket, $record(1, pack('nx6', 1)) . $record(4, $parameters) . $record(4, '') . $record(5, ''));
stream_set_timeout($socket, 1);
$output = '';
while (strlen($head = (string) stream_get_contents($socket, 8)) === 8) {
    $head = unpack('x/Ctype/x2/nsize/Cpadding', $head);
    $body = stream_get_contents($socket, $head['size'] + $head['padding']);
    if ($head['type'] === 6) $output .= substr($body, 0, $head['size']);
}
// Before any output, which would end us if xdbg has been interrupted.
@unlink($script);
$answer(['output' => $output, 'pool' => array_values(array_filter($lines, function ($one) {
    return preg_match('/^php_\w+\[xdebug\./', $one['line']);
}))]);
