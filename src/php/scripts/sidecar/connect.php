<?php
// Starts a sidecar. It calls xdbg back on Xdebug's port, and gets the rest of its program there,
// since a command line is too short for it on some systems.
$addresses = getenv('XDBG_ADDRESSES');
if (!$addresses) {
    preg_match('/.*client_host=(\S+)/s', (string) getenv('XDEBUG_CONFIG'), $setting);
    $addresses = ($setting[1] ?? (get_cfg_var('xdebug.client_host') ?: 'localhost')) . ':' . getenv('XDBG_PORT');
}
$xdbg = false;
foreach (explode(' ', $addresses) as $address) {
    $xdbg = $xdbg ?: @stream_socket_client("tcp://$address", $code, $message, 2);
}
if (!$xdbg) exit("it cannot reach xdbg at $addresses\n");
fwrite($xdbg, getenv('XDBG_GREETING'));
echo "connected\n";
$size = (int) fgets($xdbg);
foreach (explode("\0", $size ? stream_get_contents($xdbg, $size) : '') as $source) eval("?>$source");
