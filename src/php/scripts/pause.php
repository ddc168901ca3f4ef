<?php
// Asks Xdebug's control socket, named by the first argument, for a pause, and prints the second once
// the request is delivered. Xdebug 3.3 and 3.4 pad the name to the whole address.
foreach ([$argv[1], str_pad($argv[1] . 'y', 107, 'x')] as $name) {
    $socket = @stream_socket_client("unix://\0$name", $code, $message, 1);
    if (!$socket || !fwrite($socket, 'pause')) {
        continue;
    }
    // PHP in a blocking call reads the request only afterwards, so no reply is no failure.
    stream_set_timeout($socket, 1);
    if (strpos((string) fread($socket, 4096), '<error') === false) {
        echo $argv[2];
    }
    break;
}
