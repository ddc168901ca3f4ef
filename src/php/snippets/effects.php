<?php
/**
 * Describes the call at which the engine has halted. It runs none of the application's code, and
 * keeps none of its objects alive. The answer is JSON, which xdbg parses quickest.
 */
final class XdbgEffects
{
    private const MAX_FRAMES = 200;
    private const MAX_TEXT_BYTES = 4000;
    private const MAX_VALUE_BYTES = 200;
    private const MAX_VALUES = 50;
    private const DATABASE_CLASSES = ['PDO', 'PDOStatement', 'mysqli', 'mysqli_stmt', 'SQLite3', 'SQLite3Stmt'];
    // JSON_THROW_ON_ERROR leaves json_last_error() as the application had it.
    private const JSON = JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES | JSON_THROW_ON_ERROR;

    /** The number of each stack that has been sent, by its hash. */
    private static $stacks = [];
    private static $classes = [];
    /** The SQL and the bound values of each prepared statement, by its object's id. */
    private static $statements = [];
    private static $handles = [];
    private static $startedAt = 0;

    /** Gives, as JSON, what the method `$reader` makes of the innermost call of `$function`. */
    public static function read(string $reader, string $function, array $options, bool $isFirst): string
    {
        // A forked process inherits stacks that its own session was never sent.
        if ($isFirst) {
            self::$stacks = [];
        }
        set_error_handler([XdbgGuard::class, 'ignore']);
        try {
            $elapsed = hrtime(true) - self::$startedAt;
            $call = self::from($function, debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT, 5))[0];
            if ($reader !== 'response' && $reader !== 'ending' && self::isOverride($call)) {
                return '{"isOverride":true}';
            }
            $arguments = $call['args'] ?? [];
            if (isset($call['object'])) {
                array_unshift($arguments, $call['object']);
            }
            $reading = self::$reader($arguments, $function, $options);
            if (isset($reading['kind'])) {
                $reading += self::stack($function) + self::newSubclasses();
            } elseif ($reading) {
                $reading += ['elapsed' => $elapsed / 1e6];
            }
            return json_encode($reading, self::JSON);
        } catch (Throwable $error) {
            return 'null';
        } finally {
            restore_error_handler();
            self::$startedAt = hrtime(true);
        }
    }

    /** The application's own version of a method. If that calls PHP's, the engine halts again. */
    private static function isOverride(array $call): bool
    {
        return isset($call['class']) && !in_array($call['class'], self::DATABASE_CLASSES, true);
    }

    private static function from(string $function, array $trace): array
    {
        return array_slice($trace, array_search($function, array_column($trace, 'function')));
    }

    private static function stack(string $function): array
    {
        $frames = self::from($function, debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, self::MAX_FRAMES));
        $hash = md5(serialize($frames));
        if (isset(self::$stacks[$hash])) {
            return ['stack' => self::$stacks[$hash]];
        }
        return ['stack' => self::$stacks[$hash] = count(self::$stacks), 'frames' => $frames];
    }

    /** Xdebug matches a method by its object's class, so each subclass needs breakpoints of its own. */
    private static function newSubclasses(): array
    {
        $declared = get_declared_classes();
        if (count($declared) === count(self::$classes)) {
            return [];
        }
        $found = [];
        foreach (array_filter(array_diff($declared, self::$classes), 'get_parent_class') as $class) {
            foreach (array_intersect(class_parents($class, false), self::DATABASE_CLASSES) as $base) {
                $found[] = ['name' => $class, 'base' => $base];
            }
        }
        self::$classes = $declared;
        return ['subclasses' => $found];
    }

    private static function text($value, int $limit = self::MAX_TEXT_BYTES): string
    {
        if (!is_scalar($value)) {
            return is_object($value) ? get_class($value) : '';
        }
        $size = strlen((string) $value);
        return $size > $limit ? substr($value, 0, $limit) . "… ($size bytes)" : (string) $value;
    }

    private static function literal($value): string
    {
        if (is_string($value)) {
            $size = strlen($value);
            $start = substr($value, 0, self::MAX_VALUE_BYTES);
            return $size > self::MAX_VALUE_BYTES ? "'{$start}…' ($size bytes)" : "'$value'";
        }
        if (is_scalar($value) || $value === null) {
            return var_export($value, true);
        }
        return is_object($value) ? get_class($value) : gettype($value);
    }

    /** Calls PHP's own method, which a subclass may have overridden. */
    private static function own(string $class, string $method, object $object)
    {
        return (new ReflectionMethod($class, $method))->invoke($object);
    }

    // Queries

    private static function queryOf($sql, $values = [], array $literals = []): array
    {
        $values = is_array($values) ? $values : [];
        $count = count($values + $literals);
        foreach (array_slice($values, 0, self::MAX_VALUES, true) as $key => $value) {
            $literals[$key] = self::literal($value);
        }
        ksort($literals);
        $shown = [];
        foreach (array_slice($literals, 0, self::MAX_VALUES, true) as $key => $literal) {
            $shown[] = is_int($key) ? $literal : ':' . ltrim($key, ':') . " = $literal";
        }
        if ($count > self::MAX_VALUES) {
            $shown[] = '…' . ($count - self::MAX_VALUES) . ' more';
        }
        return ['kind' => 'query', 'text' => self::text($sql), 'values' => $shown];
    }

    private static function query(array $arguments): array
    {
        return self::queryOf($arguments[1], $arguments[2] ?? []);
    }

    private static function transaction(array $arguments, string $function): array
    {
        $verb = stripos($function, 'begin') === false ? str_replace('mysqli_', '', $function) : 'begin';
        return self::queryOf(strtoupper($verb));
    }

    /** A new statement's id is the one that PHP will hand out next, which a probe object reveals. */
    private static function prepare(array $arguments): array
    {
        [$owner, $sql] = $arguments;
        $database = $owner instanceof SQLite3 ? WeakReference::create($owner) : null;
        $id = spl_object_id($owner instanceof mysqli_stmt ? $owner : new stdClass());
        self::$statements[$id] = ['sql' => self::text($sql), 'database' => $database];
        return [];
    }

    /** Preparing is an effect only when it fails. */
    private static function prepared(array $arguments): array
    {
        $error = self::queryEnded($arguments)['error'];
        return $error ? self::queryOf($arguments[1]) + ['error' => $error] : [];
    }

    private static function &statement(object $statement): array
    {
        $known = &self::$statements[spl_object_id($statement)];
        $sql = $statement instanceof PDOStatement ? self::text($statement->queryString) : null;
        if (!$known || ($sql !== null && $known['sql'] !== $sql)) {
            $known = ['sql' => $sql ?? '(a statement that was prepared unseen)'];
        }
        return $known;
    }

    private static function bind(array $arguments): array
    {
        $known = &self::statement($arguments[0]);
        $key = self::keyOf($arguments[1]);
        unset($known['variables'][$key], $known['copies'][$key]);
        $known['literals'][$key] = self::literal($arguments[2]);
        return [];
    }

    /**
     * A bound variable is read when the statement runs. A backtrace has only copies, so the
     * references come from the caller's variables, by the names that its source gives.
     */
    private static function bindVariables(array $arguments, string $function, array $options): array
    {
        $known = &self::statement($arguments[0]);
        $positions = $function === 'bindParam'
            ? [self::keyOf($arguments[1]) => 2]
            : array_slice(array_keys($arguments), 2);
        $shift = $function === 'mysqli_stmt_bind_param' ? 0 : 1;
        foreach ($positions as $key => $position) {
            $name = $options['names'][$position - $shift] ?? '';
            unset($known['variables'][$key], $known['copies'][$key]);
            if (array_key_exists($name, $options['variables'])) {
                $known['variables'][$key] = &$options['variables'][$name];
            } else {
                $known['literals'][$key] = self::literal($arguments[$position]);
                $known['copies'][$key] = true;
            }
        }
        return [];
    }

    private static function keyOf($parameter)
    {
        return is_string($parameter) ? ltrim($parameter, ':') : $parameter;
    }

    private static function execute(array $arguments): array
    {
        $known = self::statement($arguments[0]);
        if (is_array($arguments[1] ?? null)) {
            return self::queryOf($known['sql'], $arguments[1]);
        }
        $query = self::queryOf($known['sql'], $known['variables'] ?? [], $known['literals'] ?? []);
        return $query + ['areValuesEarly' => !empty($known['copies'])];
    }

    private static function queryEnded(array $arguments): array
    {
        $subject = $arguments[0];
        if ($subject instanceof SQLite3Stmt) {
            $subject = self::statement($subject)['database']->get();
        }
        if ($subject instanceof SQLite3) {
            // SQLite's codes 100 and 101 mean "a row" and "done".
            $isFine = in_array(self::own('SQLite3', 'lastErrorCode', $subject), [0, 100, 101], true);
            return ['error' => $isFine ? '' : self::own('SQLite3', 'lastErrorMsg', $subject)];
        }
        if ($subject instanceof mysqli) {
            return ['error' => mysqli_error($subject), 'rows' => (int) mysqli_affected_rows($subject)];
        }
        if ($subject instanceof mysqli_stmt) {
            return ['error' => mysqli_stmt_error($subject), 'rows' => (int) mysqli_stmt_affected_rows($subject)];
        }
        $class = $subject instanceof PDO ? 'PDO' : 'PDOStatement';
        [$state, , $message] = self::own($class, 'errorInfo', $subject) + [2 => null];
        $ended = ['error' => (string) $state === '' || $state === '00000' ? '' : $message ?? "SQLSTATE $state"];
        if ($class === 'PDOStatement') {
            // Some drivers count no rows for any SELECT.
            $rows = self::own($class, 'rowCount', $subject);
            $ended['rows'] = $rows > 0 || self::own($class, 'columnCount', $subject) === 0 ? $rows : -1;
        }
        return $ended;
    }

    private static function postgres(array $arguments, string $function): array
    {
        [$first, $second] = array_slice($arguments, is_string($arguments[0]) ? 0 : 1) + [1 => []];
        if ($function === 'pg_prepare') {
            self::$statements["pg $first"] = self::text($second);
            $error = self::postgresEnded($arguments)['error'];
            return $error ? self::queryOf($second) + ['error' => $error] : [];
        }
        $sql = $function === 'pg_execute' ? self::$statements["pg $first"] ?? "EXECUTE $first" : $first;
        return self::queryOf($sql, $second);
    }

    private static function postgresEnded(array $arguments): array
    {
        return ['error' => is_string($arguments[0]) ? pg_last_error() : pg_last_error($arguments[0])];
    }

    /** Leaves out the arguments that hold the user and the password. */
    private static function connect(array $arguments, string $function): array
    {
        $isMysqli = $function === 'mysqli_connect' || ($arguments[0] ?? null) instanceof mysqli;
        $rest = array_slice($arguments, is_object($arguments[0] ?? null) ? 1 : 0);
        if (!$rest) {
            return [];
        }
        $database = $isMysqli && !empty($rest[3]) ? ';dbname=' . self::text($rest[3]) : '';
        return ['kind' => 'connection', 'text' => ($isMysqli ? 'mysql:host=' : '') . self::text($rest[0]) . $database];
    }

    private static function mysqliConnected(): array
    {
        return ['error' => (string) mysqli_connect_error()];
    }

    // HTTP and files

    private static function curl(array $arguments, string $function): array
    {
        $handle = end($arguments);
        $reading = ['kind' => 'http', 'text' => self::text(curl_getinfo($handle, CURLINFO_EFFECTIVE_URL))];
        if ($function === 'curl_exec') {
            return $reading;
        }
        $id = is_object($handle) ? spl_object_id($handle) : (int) $handle;
        self::$handles[$id] = is_object($handle) ? WeakReference::create($handle) : $handle;
        return $reading + ['handle' => $id];
    }

    private static function curlEnded(array $arguments): array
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
    private static function transfers(array $arguments, string $function): array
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
    private static function path(array $arguments, string $function): array
    {
        $path = self::text($arguments[0]);
        if (stripos($path, 'http://') === 0 || stripos($path, 'https://') === 0) {
            $method = 'GET';
            foreach (array_filter($arguments, 'is_resource') as $context) {
                $method = self::text(stream_context_get_options($context)['http']['method'] ?? $method);
            }
            return ['kind' => 'http', 'text' => $path, 'method' => $method];
        }
        $verbs = ['file_put_contents' => 'write', 'unlink' => 'delete'];
        if (in_array($function, ['copy', 'rename', 'move_uploaded_file'], true)) {
            [$path, $verb] = [self::text($arguments[1]), 'write'];
        } elseif ($function === 'fopen') {
            $verb = strpbrk(self::text($arguments[1]), 'waxc+') ? 'write' : null;
        } else {
            $verb = $verbs[$function] ?? null;
        }
        if (!$verb || strpos($path, 'php://') === 0 || strpos($path, '/dev/') === 0) {
            return [];
        }
        return ['kind' => 'file', 'text' => $path, 'method' => $verb, 'folder' => (string) getcwd()];
    }

    /** `$options` holds the caller's $http_response_header, whose last status line follows all redirects. */
    private static function pathEnded(array $arguments, string $function, array $options): array
    {
        $lines = function_exists('http_get_last_response_headers') ? http_get_last_response_headers() : $options;
        $status = 0;
        foreach ($lines ?? [] as $line) {
            $status = is_string($line) && strpos($line, 'HTTP/') === 0 ? (int) strstr($line, ' ') : $status;
        }
        return ['status' => $status];
    }

    private static function socket(array $arguments, string $function): array
    {
        $port = $function !== 'stream_socket_client' && ($arguments[1] ?? 0) > 0 ? ":$arguments[1]" : '';
        return ['kind' => 'connection', 'text' => self::text($arguments[0]) . $port];
    }

    private static function socketWrite(array $arguments): array
    {
        $isSocket = strpos(stream_get_meta_data($arguments[0])['stream_type'], 'tcp_socket') === 0;
        if (!$isSocket || !is_string($arguments[1])) {
            return [];
        }
        return ['kind' => 'socketWrite', 'text' => self::text($arguments[1]), 'end' => substr($arguments[1], -5)];
    }

    // The rest

    private static function mail(array $arguments): array
    {
        return ['kind' => 'mail', 'text' => self::text($arguments[0]), 'subject' => self::text($arguments[1])];
    }

    private static function command(array $arguments): array
    {
        $words = is_array($arguments[0]) ? array_filter($arguments[0], 'is_scalar') : [self::text($arguments[0])];
        return ['kind' => 'command', 'text' => self::text(implode(' ', $words))];
    }

    /** The exit code is known only when the caller asks for it. */
    private static function commandEnded(array $arguments, string $function): array
    {
        $code = $arguments[$function === 'exec' ? 2 : 1] ?? 0;
        return ['error' => is_int($code) && $code !== 0 ? "exit code $code" : ''];
    }

    private static function log(array $arguments): array
    {
        return ['kind' => 'log', 'text' => self::text($arguments[0])];
    }

    private static function header(array $arguments, string $function): array
    {
        if (!$arguments) {
            return [];
        }
        $text = self::text($arguments[0]);
        $lines = ['header' => $text, 'http_response_code' => "status $text"];
        return [
            'kind' => 'header',
            'text' => $lines[$function] ?? "Set-Cookie: $text=",
            'status' => (int) http_response_code(),
            'error' => PHP_SAPI !== 'cli' && headers_sent() ? 'output had already begun' : '',
        ];
    }

    /** A response gets its status. An exception among the callers' arguments is the one being handled. */
    private static function response(array $arguments, string $function, array $options): array
    {
        $status = array_slice($arguments, 1);
        foreach ($options['statusAt'] as $key) {
            $status = is_array($status) ? $status[$key] ?? 0 : 0;
        }
        $reading = ['kind' => 'response', 'text' => '', 'status' => (int) self::text($status)];
        if ($reading['status'] < 300) {
            return [];
        }
        $thrown = null;
        foreach (array_merge(...array_column(debug_backtrace(0, self::MAX_FRAMES), 'args')) as $argument) {
            $thrown = $argument instanceof Throwable ? $argument : $thrown;
        }
        if (!$thrown) {
            return $reading;
        }
        $frames = [['file' => $thrown->getFile(), 'line' => $thrown->getLine(), 'function' => '']];
        foreach (array_slice($thrown->getTrace(), 0, self::MAX_FRAMES) as $frame) {
            $frames[] = array_diff_key($frame, ['args' => true]);
        }
        $details = [];
        foreach ($options['errorLists'] as $class => $path) {
            $details = $thrown instanceof $class ? self::textsAt($thrown, $path) : $details;
        }
        return $reading + ['thrown' => [
            'className' => explode("\0", get_class($thrown))[0],
            'message' => self::text($thrown->getMessage()),
            'details' => $details,
            'frames' => $frames,
        ]];
    }

    /** The texts in the array that a path of properties leads to. */
    private static function textsAt($value, array $path): array
    {
        foreach ($path as $name) {
            $properties = is_object($value) ? get_mangled_object_vars($value) : [];
            $value = $properties[$name] ?? $properties["\0*\0$name"] ?? null;
        }
        $texts = [];
        foreach (is_array($value) ? array_slice($value, 0, self::MAX_VALUES, true) : [] as $key => $each) {
            $texts[] = "$key: " . self::text(is_array($each) ? reset($each) : $each, self::MAX_VALUE_BYTES);
        }
        return $texts;
    }

    private static function ending(): array
    {
        return ['kind' => 'ending', 'text' => ''];
    }

    private static function ended(): array
    {
        return ['error' => ''];
    }
}
