<?php
// Dials the debug port as Xdebug would, and where that fails, the other addresses of the host.
$gateway = $subnet = '';
foreach (array_slice(@file('/proc/net/route') ?: [], 1) as $route) {
    $route = array_map(function ($hex) { return strrev((string) @hex2bin($hex)); }, explode("\t", $route));
    if ($route[1] === "\0\0\0\0") $gateway = inet_ntop($route[2]);
    elseif (!$subnet) $subnet = inet_ntop($route[1]) . '/' . substr_count(decbin(unpack('N', $route[7])[1]), '1');
}
$seconds = $ask['connectMs'] / 1000;
$isGreeted = function ($socket) use ($ask) {
    stream_set_blocking($socket, true);
    stream_set_timeout($socket, 2);
    return !$ask['greeting'] || @fread($socket, 100) === $ask['greeting'];
};
$addressOf = function ($host) use ($ask) {
    if (strpos($host, 'unix://') === 0) return $host . $ask['socketSuffix'];
    return (strpos($host, ':') === false ? "tcp://$host" : "tcp://[$host]") . ":$ask[port]";
};
// With its mode off, Xdebug has not applied XDEBUG_CONFIG, where the last value wins.
$given = preg_match('/.*(?:^|\s)client_host=(\S+)/s', (string) getenv('XDEBUG_CONFIG'), $match) ? $match[1] : '';
$named = $ask['host'] ?? ($given ?: (ini_get('xdebug.client_host') ?: 'localhost'));
$host = $named === 'xdebug://gateway' ? $gateway : $named;
if ($host === 'xdebug://nameserver' && preg_match('/^nameserver\s+(\S+)/m', (string) @file_get_contents('/etc/resolv.conf'), $match)) {
    $host = $match[1];
}
$socket = @stream_socket_client($addressOf($host), $code, $message, $seconds);
$result = ['host' => $named, 'gateway' => $gateway, 'subnet' => $subnet, 'error' => $socket ? '' : $message, 'others' => []];
$answer($result += ['isReached' => $socket && $isGreeted($socket)]);
// Without Xdebug, no other address is of any use.
if ($result['isReached'] || !isset($ask['host']) && !extension_loaded('xdebug')) exit;
$pending = [];
foreach (array_unique(array_filter(array_merge($ask['others'], [$ask['triesGateway'] ? $gateway : '']))) as $other) {
    if ($other !== $host) {
        $pending[$other] = @stream_socket_client($addressOf($other), $code, $message, $seconds, STREAM_CLIENT_ASYNC_CONNECT | STREAM_CLIENT_CONNECT);
    }
}
$pending = array_filter($pending);
$deadline = microtime(true) + $seconds;
while (($ready = $pending) && ($left = $deadline - microtime(true)) > 0) {
    $none = null;
    if (!stream_select($none, $ready, $none, (int) $left, (int) (fmod($left, 1) * 1e6))) break;
    foreach ($ready as $other => $socket) {
        unset($pending[$other]);
        if (stream_socket_get_name($socket, true) !== false && $isGreeted($socket)) $result['others'][] = $other;
    }
}
$answer($result + ['isComplete' => true]);
