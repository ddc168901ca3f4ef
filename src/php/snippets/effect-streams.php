<?php
/** Describes the calls that reach the network or a file, for XdbgEffects::read. */
final class XdbgStreams
{
    /** The curl handles that a multi handle runs, by their id. */
    private static $handles = [];

    public static function curl(array $arguments, string $function): array
    {
        $handle = end($arguments);
        $reading = ['kind' => 'http', 'text' => XdbgEffects::text(curl_getinfo($handle, CURLINFO_EFFECTIVE_URL))];
        if ($function === 'curl_exec') {
            return $reading;
        }
        $id = is_object($handle) ? spl_object_id($handle) : (int) $handle;
        self::$handles[$id] = is_object($handle) ? WeakReference::create($handle) : $handle;
        return $reading + ['handle' => $id];
    }

    public static function curlEnded(array $arguments): array
    {
        $info = curl_getinfo($arguments[0]);
        return [
            'method' => $info['effective_method'] ?? '',
            'status' => $info['http_code'],
            'ms' => $info['total_time'] * 1000,
            'error' => curl_error($arguments[0]),
        ];
    }

    /** The state of the transfers that a multi handle gives back. */
    public static function transfers(array $arguments, string $function): array
    {
        $transfers = [];
        foreach (self::$handles as $id => $kept) {
            $handle = is_object($kept) ? $kept->get() : $kept;
            if ($function !== 'curl_multi_close' && $handle !== end($arguments)) {
                continue;
            }
            unset(self::$handles[$id]);
            if (is_object($handle) || is_resource($handle)) {
                $transfers[] = ['handle' => $id] + self::curlEnded([$handle]);
            }
        }
        return ['transfers' => $transfers];
    }

    /** A call that takes a path or a URL is an effect if it reaches the web, or changes a file. */
    public static function path(array $arguments, string $function): array
    {
        $path = XdbgEffects::text($arguments[0]);
        if (stripos($path, 'http://') === 0 || stripos($path, 'https://') === 0) {
            $method = 'GET';
            foreach (array_filter($arguments, 'is_resource') as $context) {
                $method = XdbgEffects::text(stream_context_get_options($context)['http']['method'] ?? $method);
            }
            return ['kind' => 'http', 'text' => $path, 'method' => $method];
        }
        $verbs = ['file_put_contents' => 'write', 'unlink' => 'delete'];
        if (in_array($function, ['copy', 'rename', 'move_uploaded_file'], true)) {
            [$path, $verb] = [XdbgEffects::text($arguments[1]), 'write'];
        } elseif ($function === 'fopen') {
            // The modes a, c and r+ leave a file as it is, and often serve only to lock it or to try it.
            $mode = XdbgEffects::text($arguments[1]);
            $verb = strpbrk($mode, 'wx') ? 'write' : (strpbrk($mode, 'ac+') ? 'open' : null);
        } else {
            $verb = $verbs[$function] ?? null;
        }
        if (!$verb || strpos($path, 'php://') === 0 || strpos($path, '/dev/') === 0) {
            return [];
        }
        return ['kind' => 'file', 'text' => $path, 'method' => $verb, 'folder' => (string) getcwd()]
            + ($function === 'rename' ? ['subject' => XdbgEffects::text($arguments[0])] : []);
    }

    /** `$options` holds the caller's $http_response_header, whose last status line follows all redirects. */
    public static function pathEnded(array $arguments, string $function, array $options): array
    {
        $lines = function_exists('http_get_last_response_headers') ? http_get_last_response_headers() : $options;
        $status = 0;
        foreach ($lines ?? [] as $line) {
            $status = is_string($line) && strpos($line, 'HTTP/') === 0 ? (int) strstr($line, ' ') : $status;
        }
        return ['status' => $status];
    }

    public static function socket(array $arguments, string $function): array
    {
        $port = $function !== 'stream_socket_client' && ($arguments[1] ?? 0) > 0 ? ":$arguments[1]" : '';
        return ['kind' => 'connection', 'text' => XdbgEffects::text($arguments[0]) . $port];
    }

    public static function socketWrite(array $arguments): array
    {
        $isSocket = strpos(stream_get_meta_data($arguments[0])['stream_type'], 'tcp_socket') === 0;
        if (!$isSocket || !is_string($arguments[1])) {
            return [];
        }
        return ['kind' => 'socketWrite', 'text' => XdbgEffects::text($arguments[1]), 'end' => substr($arguments[1], -5)];
    }
}
