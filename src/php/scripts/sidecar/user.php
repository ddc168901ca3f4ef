<?php

/**
 * Makes a sidecar that the exec prefix started run as the real worker's user. The worker names
 * the programs and settings to run, so it must gain no rights by that. Only the kernel is believed.
 */
function becomeUserOf($workerSocket, array $real): void
{
    $port = sprintf('%04X', (int) substr(strrchr(stream_socket_get_name($workerSocket, true), ':'), 1));
    $status = (string) @file_get_contents('/proc/' . (int) $real['pid'] . '/status');
    $isFound = preg_match("/^ *\\d+: 0100007F:$port 0100007F:\\w+ 01 \\S+ \\S+ \\S+ +(\\d+)/m", (string) @file_get_contents('/proc/net/tcp'), $owner) &&
        preg_match("/^Name:\\s*\\S*(php|apache|httpd).*^Uid:\\s+\\d+\\s+$owner[1]\\s.*^Gid:\\s+\\d+\\s+(\\d+)/ms", $status, $process);
    if (!$isFound) throw new Refusal('elsewhere');
    [$user, $group] = [(int) $owner[1], (int) $process[2]];
    if (fileowner('/proc/self/status') === $user) return;
    if (!extension_loaded('posix')) @dl('posix');
    $entry = extension_loaded('posix') ? posix_getpwuid($user) : false;
    $hasChanged = $entry && posix_setgid($group) && posix_initgroups($entry['name'], $group) && posix_setuid($user);
    if (!$hasChanged) throw new Refusal('otherUser', $entry['name'] ?? (string) $user);
}
