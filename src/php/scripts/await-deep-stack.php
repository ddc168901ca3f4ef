<?php
// Prints its last argument once the process that has the given id and token has a deep C stack. It
// ends in silence with that process, or after the given seconds.
[, $pid, $token, $leastKilobytes, $seconds, $done] = $argv;
$isOurs = strpos((string) @file_get_contents("/proc/$pid/environ"), "DBGP_COOKIE=$token\0") !== false;
for ($end = time() + $seconds; $isOurs && time() < $end; usleep(50000)) {
    if (!preg_match('/^VmStk:\s*(\d+)/m', (string) @file_get_contents("/proc/$pid/status"), $size)) {
        break;
    }
    if ($size[1] >= $leastKilobytes) {
        echo $done;
        break;
    }
}
