<?php
// A digest of each file. A checkout may change line ends, but not line numbers.
$answer(array_map(function ($path) {
    return is_file($path) ? md5(str_replace("\r", '', (string) @file_get_contents($path))) : '';
}, $ask));
