<?php
/** Describes the calls that reach the network or a file, for XdbgEffects::read. */
final class XdbgStreams
{
    private const WRITERS = ['file_put_contents', 'save', 'saveHTMLFile', 'asXML', 'saveXML'];
    private const XML_LOADERS = ['simplexml_load_file', 'load', 'loadHTMLFile'];

    /** The transfers that multi handles run, by the id of their curl handle. */
    private static $transfers = [];

    public static function curl(array $arguments, string $function): array
    {
        $handle = end($arguments);
        $reading = ['kind' => 'http', 'text' => XdbgEffects::text(curl_getinfo($handle, CURLINFO_EFFECTIVE_URL))];
        if ($function === 'curl_exec') {
            unset(self::$transfers[self::idOf($handle)]);
            return $reading;
        }
        self::$transfers[self::idOf($handle)] = [
            'multi' => self::idOf($arguments[0]),
            'object' => is_object($handle) ? WeakReference::create($handle) : null,
            'hasStarted' => false,
            'earlierErrno' => curl_getinfo($handle, CURLINFO_OS_ERRNO),
        ];
        return $reading + ['handle' => self::idOf($handle)];
    }

    private static function idOf($handle): int
    {
        return is_object($handle) ? spl_object_id($handle) : (int) $handle;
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

    /** The results of the transfers that a call on a multi handle, or on one of its handles, shows to be over. */
    public static function transfers(array $arguments, string $function): array
    {
        $isPoll = $function === 'curl_multi_exec';
        foreach ($isPoll ? self::$transfers : [] as $id => $transfer) {
            self::$transfers[$id]['hasStarted'] = $transfer['hasStarted'] || $transfer['multi'] === self::idOf($arguments[0]);
        }
        if ($isPoll && $arguments[1] !== 0) {
            return [];
        }
        $isOfOne = $function === 'curl_multi_getcontent' || $function === 'curl_multi_remove_handle';
        $isLast = $function === 'curl_multi_close' || $function === 'curl_multi_remove_handle';
        $subject = self::idOf($isOfOne ? end($arguments) : $arguments[0]);
        $results = [];
        foreach (self::$transfers as $id => $transfer) {
            if (($isOfOne ? $id : $transfer['multi']) !== $subject || ($isPoll && isset($transfer['isOver']))) {
                continue;
            }
            $handle = $transfer['object'] ? $transfer['object']->get() : get_resources('curl')[$id] ?? null;
            $isFinal = !$handle || $isLast || curl_errno($handle) !== 0;
            if ($handle && ($isFinal || $isPoll || ($isOfOne && curl_getinfo($handle, CURLINFO_HTTP_CODE)))) {
                $results[] = ['handle' => $id, 'isFinal' => $isFinal] + self::transferEnded($handle, $transfer);
                self::$transfers[$id]['isOver'] = $isPoll ?: null;
            }
            if ($isFinal) {
                unset(self::$transfers[$id]);
            }
        }
        return ['transfers' => $results];
    }

    /** A handle gets its error only from curl_multi_info_read(), which would take the message from the application. */
    private static function transferEnded($handle, array $transfer): array
    {
        $ended = self::curlEnded([$handle]);
        // The system's error may be that of an earlier transfer, or of an address that curl tried first.
        $errno = curl_getinfo($handle, CURLINFO_OS_ERRNO);
        $isCause = $errno && $errno !== $transfer['earlierErrno'] && !curl_getinfo($handle, CURLINFO_CONNECT_TIME);
        $isHttp = stripos(curl_getinfo($handle, CURLINFO_EFFECTIVE_URL), 'http') === 0;
        if ($ended['error'] || $ended['status'] || !($isHttp || $isCause)) {
            return $ended;
        }
        $cause = $isCause && function_exists('posix_strerror') ? ': ' . posix_strerror($errno) : '';
        return ['error' => $transfer['hasStarted'] ? "no response$cause" : 'not sent, as no curl_multi_exec followed'] + $ended;
    }

    /** A call that takes a path or a URL is an effect if it reaches the web, or changes a file. */
    public static function path(array $arguments, string $function): array
    {
        $path = self::pathOf($arguments[0]);
        if (stripos($path, 'http://') === 0 || stripos($path, 'https://') === 0) {
            // Xdebug opens the result, which would run the __debugInfo() of the application's class.
            $isOwnClass = $function === 'simplexml_load_file' && ($arguments[1] ?? 'SimpleXMLElement') !== 'SimpleXMLElement';
            return $isOwnClass ? [] : ['kind' => 'http', 'text' => $path] + self::httpMethod($arguments, $function);
        }
        $verbs = ['unlink' => 'delete'] + array_fill_keys(self::WRITERS, 'write');
        if (in_array($function, ['copy', 'rename', 'move_uploaded_file'], true)) {
            [$path, $verb] = [self::pathOf($arguments[1]), 'write'];
        } elseif (in_array($function, ['fopen', 'gzopen', '__construct'], true)) {
            // The modes a, c and r+ leave a file as it is, and often serve only to lock it or to try it.
            $mode = XdbgEffects::text($arguments[1] ?? 'r');
            $verb = strpbrk($mode, 'wx') ? 'write' : (strpbrk($mode, 'ac+') ? 'open' : null);
        } else {
            $verb = $verbs[$function] ?? null;
        }
        if (!$verb || strpos($path, 'php://') === 0 || strpos($path, '/dev/') === 0) {
            return [];
        }
        return ['kind' => 'file', 'text' => $path, 'method' => $verb, 'folder' => (string) getcwd()]
            + ($function === 'rename' ? ['subject' => self::pathOf($arguments[0])] : []);
    }

    /** Only the application's __toString() could tell the path of another object. */
    private static function pathOf($path): string
    {
        if ($path instanceof SplFileInfo && (new ReflectionMethod($path, '__toString'))->class === 'SplFileInfo') {
            return (string) $path;
        }
        $text = XdbgEffects::text($path);
        return $text !== '' && is_scalar($path) ? $text : '(' . ($text ?: 'no path') . ')';
    }

    public static function methodPath(array $arguments, string $function): array
    {
        return is_string($arguments[1] ?? null) ? self::path(array_slice($arguments, 1), $function) : [];
    }

    private static function httpMethod(array $arguments, string $function): array
    {
        // The context that libxml has been given cannot be read.
        if (in_array($function, self::XML_LOADERS, true)) {
            return [];
        }
        if ($function === 'getimagesize') {
            return ['method' => 'GET'];
        }
        // The call is about to make the default context itself, if there is none yet.
        $context = current(array_filter($arguments, 'is_resource')) ?: stream_context_get_default();
        return ['method' => XdbgEffects::text(stream_context_get_options($context)['http']['method'] ?? 'GET')];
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
