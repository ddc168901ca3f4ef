<?php

/**
 * Turns the real server's worker into a relay. It hands its request to a sidecar, xdbg ends its
 * script before the first statement, and a shutdown function passes the private server's response
 * on. So the real web server still handles the request and the response.
 */
final class XdbgRelay
{
    /** @var resource|false */
    private static $sidecar = false;

    /** Gives '' or the name of a function that it needs and that is disabled. */
    public static function handOver(string $address, string $key): string
    {
        foreach (['stream_socket_client', 'ini_get_all', 'getenv', 'getcwd', 'header', 'register_shutdown_function'] as $name) {
            if (!function_exists($name)) return $name;
        }
        register_shutdown_function([self::class, 'respond']);
        self::$sidecar = stream_socket_client("tcp://$address", $code, $message, 2);
        if (!self::$sidecar) return '';
        stream_set_timeout(self::$sidecar, 365 * 24 * 3600);
        fwrite(self::$sidecar, $key);
        self::send('D', serialize(self::describe()));
        if (self::sendFile('php://input') === 0) self::sendForm();
        self::send('E', '');
        return '';
    }

    /** Unless the sidecar says go, the application has run here after all, and nothing is to do. */
    public static function respond(): void
    {
        // A late header, or a client that has gone, is no reason for a warning in the response.
        set_error_handler('max');
        if (self::$sidecar && self::receive()[0] === 'G') {
            self::stepAside();
            while (($message = self::receive())[0] !== '' && !connection_aborted()) self::pass(...$message);
        }
        if (self::$sidecar) stream_socket_shutdown(self::$sidecar, STREAM_SHUT_RDWR);
        XdbgSidecar::awaitEnd();
        restore_error_handler();
    }

    private static function describe(): array
    {
        $maps = (string) file_get_contents('/proc/self/maps');
        $environment = $served = [];
        foreach (array_keys(getenv() + $_SERVER) as $name) {
            $environment[$name] = getenv((string) $name, true);
            $served[$name] = getenv((string) $name);
        }
        return self::settings() + [
            'sapi' => PHP_SAPI,
            'pid' => function_exists('getmypid') ? getmypid() : 0,
            'binary' => PHP_BINARY,
            'programs' => XdbgSidecar::programs(),
            'version' => PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION,
            'libraries' => preg_match_all('~ (/.*)$~m', $maps, $paths) ? array_values(array_unique($paths[1])) : [],
            'apacheModules' => function_exists('apache_get_modules') ? apache_get_modules() : [],
            'extensions' => array_map('strtolower', array_diff(get_loaded_extensions(), XdbgServerFacts::SAPI_EXTENSIONS)),
            'environment' => array_filter($environment, 'is_string'),
            'getenv' => array_filter($served, 'is_string'),
            'cwd' => getcwd(),
            'umask' => function_exists('umask') ? umask() : 022,
            'router' => PHP_SAPI === 'cli-server' ? self::router() : '',
            'headers' => function_exists('getallheaders') ? getallheaders() : self::headers(),
            'server' => $_SERVER,
            'env' => $_ENV,
            'files' => $_FILES,
        ];
    }

    private static function settings(): array
    {
        $settings = $system = [];
        foreach (ini_get_all() as $name => ['local_value' => $value, 'global_value' => $first, 'access' => $access]) {
            // The debugger has lifted the time limit, and Xdebug refuses its own removed settings.
            if ($name === 'max_execution_time') $value = $first;
            if ($value === null || strpos($value, 'This setting has been') === 0) continue;
            $settings[$name] = $value;
            if ($access === INI_SYSTEM) $system[] = $name;
        }
        // A pool's list is added to that of php.ini, but only one of them shows.
        $disabled = array_merge(explode(',', (string) get_cfg_var('disable_functions')), explode(',', $settings['disable_functions'] ?? ''));
        $settings['disable_functions'] = implode(',', array_diff(array_unique(array_map('trim', $disabled)), ['ini_alter']));
        $files = function_exists('php_ini_scanned_files') ? [php_ini_loaded_file(), ...explode(',', (string) php_ini_scanned_files())] : [];
        return ['settings' => $settings, 'systemSettings' => $system, 'iniFiles' => array_filter(array_map('trim', $files))];
    }

    /** The router script of `php -S`, or ''. */
    private static function router(): string
    {
        $arguments = explode("\0", (string) file_get_contents('/proc/self/cmdline'));
        if (in_array('-S', $arguments, true)) {
            foreach (array_slice($arguments, 1) as $before => $argument) {
                if ($arguments[$before] !== '-c' && is_file($argument)) return realpath($argument);
            }
            return '';
        }
        // Without the command line: a first script that nobody asked for is a router.
        $first = get_included_files()[0] ?? '';
        $asked = [$_SERVER['DOCUMENT_ROOT'] . $_SERVER['SCRIPT_NAME'], (string) ini_get('auto_prepend_file')];
        return in_array($first, array_map('realpath', $asked), true) ? '' : $first;
    }

    private static function headers(): array
    {
        $headers = [];
        foreach ($_SERVER as $name => $value) {
            if (preg_match('/^(?:HTTP_(.+)|(CONTENT_(?:TYPE|LENGTH)))$/', $name, $parts)) $headers[strtr(end($parts), '_', '-')] = $value;
        }
        return $headers;
    }

    /** PHP keeps no multipart body, so it is put together again. Files go first: MAX_FILE_SIZE has been applied. */
    private static function sendForm(): void
    {
        if (!preg_match('/^multipart\/form-data.*?boundary=(?|"([^"]+)"|([^,;]+))/i', $_SERVER['CONTENT_TYPE'] ?? '', $type)) return;
        $head = static fn (string $name): string => "--$type[1]\r\nContent-Disposition: form-data; name=" . self::quote($name);
        foreach ($_FILES as $field => $upload) {
            $columns = array_map(static fn ($column): array => self::flatten($field, $column), $upload);
            foreach (array_keys($columns['error'], UPLOAD_ERR_OK, true) as $name) {
                $filename = self::quote(($columns['full_path'] ?? $columns['name'])[$name]);
                self::send('B', $head($name) . "; filename=$filename\r\nContent-Type: {$columns['type'][$name]}\r\n\r\n");
                self::sendFile($columns['tmp_name'][$name]);
                self::send('B', "\r\n");
            }
        }
        foreach ($_POST as $field => $values) {
            foreach (self::flatten($field, $values) as $name => $value) self::send('B', $head($name) . "\r\n\r\n$value\r\n");
        }
        self::send('B', "--$type[1]--\r\n");
    }

    /** The values of a nested field by their names in a form, such as "a[0][b]". */
    private static function flatten(string $name, $value): array
    {
        if (!is_array($value)) return [$name => $value];
        $flat = [];
        foreach ($value as $key => $child) $flat += self::flatten("{$name}[$key]", $child);
        return $flat;
    }

    private static function quote(string $text): string
    {
        return '"' . addcslashes($text, '\\"') . '"';
    }

    private static function sendFile(string $path): int
    {
        $file = fopen($path, 'rb');
        for ($size = 0; $file && ($data = (string) fread($file, 1 << 16)) !== ''; $size += strlen($data)) self::send('B', $data);
        return $size;
    }

    /** The private server has done all of this to the response already. */
    private static function stepAside(): void
    {
        if (function_exists('session_abort')) session_abort();
        while (ob_get_level() > 0 && ob_end_clean());
        if (function_exists('ignore_user_abort')) ignore_user_abort(true);
        if (function_exists('ini_set')) {
            foreach (['default_mimetype' => '', 'default_charset' => '', 'zlib.output_compression' => '0'] as $name => $value) ini_set($name, $value);
        }
        header_remove();
    }

    private static function pass(string $type, string $data): void
    {
        if ($type === 'H') {
            $lines = explode("\n", $data);
            foreach (array_slice($lines, 1) as $line) header($line, false);
            // The status goes last, since some headers change it.
            header(($_SERVER['SERVER_PROTOCOL'] ?? 'HTTP/1.1') . " $lines[0]");
        } elseif ($type === 'B' && $data !== '') {
            echo $data;
            flush();
        } elseif ($type === 'E' && function_exists('fastcgi_finish_request')) {
            fastcgi_finish_request();
        } elseif ($type === 'L' && function_exists('error_log')) {
            error_log($data, 4);
        } elseif ($type === 'O') {
            file_put_contents('php://stderr', $data);
        }
    }

    private static function send(string $type, string $data): void
    {
        fwrite(self::$sidecar, $type . pack('N', strlen($data)) . $data);
    }

    private static function receive(): array
    {
        $head = (string) stream_get_contents(self::$sidecar, 5);
        if (strlen($head) < 5) return ['', ''];
        $size = unpack('N', $head, 1)[1];
        return [$head[0], $size > 0 ? (string) stream_get_contents(self::$sidecar, $size) : ''];
    }
}
