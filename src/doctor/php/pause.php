<?php
// Runs with Xdebug on, so that it opens its control socket if it is going to.
$answer([
    'isLinux' => PHP_OS === 'Linux',
    'hasSignals' => function_exists('pcntl_async_signals'),
    'hasControlSocket' => $hasControlSocket(),
]);
