<?php
// Starts a sidecar. It calls xdbg back on Xdebug's port, and gets the rest of its program there,
// since a command line is too short for it on some systems.
$addresses = getenv('XDBG_ADDRESSES');
if (!$addresses) {
    preg_match('/.*client_host=(\S+)/s', (string) getenv('XDEBUG_CONFIG'), $setting);
    $addresses = ($setting[1] ?? (get_cfg_var('xdebug.client_host') ?: 'localhost')) . ':' . getenv('XDBG_PORT');
}
$xdbg = false;
// Without this option, the second of two short replies waits 40 ms for the first to be acknowledged.
define('XDBG_SOCKET_OPTIONS', ['socket' => ['tcp_nodelay' => true]]);
$context = stream_context_create(XDBG_SOCKET_OPTIONS);
foreach (explode(' ', $addresses) as $address) {
    // A Unix socket has no port.
    $address = preg_match('~^\[?(unix://.+?)\]?(:\d+)?$~', $address, $socket) ? $socket[1] : "tcp://$address";
    if ($xdbg = @stream_socket_client($address, $code, $message, 2, STREAM_CLIENT_CONNECT, $context)) break;
}
if (!$xdbg) exit("it cannot reach xdbg at $addresses\n");
define('XDBG_ADDRESS', $address);
fwrite($xdbg, getenv('XDBG_GREETING'));
echo "connected\n";
$size = (int) fgets($xdbg);
foreach (explode("\0", $size ? stream_get_contents($xdbg, $size) : '') as $source) eval("?>$source");
