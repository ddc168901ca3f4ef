<?php
// Xdebug 3.3 and 3.4 pad the socket's name with a y and many x.
$hasControlSocket = function () {
    return (bool) preg_match('/ @xdebug-ctrl\.' . getmypid() . '(?!\d)/', (string) @file_get_contents('/proc/net/unix'));
};
