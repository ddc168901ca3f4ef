<?php
/**
 * Describes the call at which the engine has halted. It runs none of the application's code, and
 * keeps none of its objects alive. The answer is JSON, which xdbg parses quickest.
 */
final class XdbgEffects
{
    private const MAX_FRAMES = 200;
    private const MAX_TEXT_BYTES = 4000;
    private const DATABASE_CLASSES = ['PDO', 'PDOStatement', 'mysqli', 'mysqli_stmt', 'SQLite3', 'SQLite3Stmt'];
    // JSON_THROW_ON_ERROR leaves json_last_error() as the application had it.
    private const JSON = JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES | JSON_THROW_ON_ERROR;

    /** The number of each stack that has been sent, by its hash. */
    private static $stacks = [];
    /** A loop sends the same stack again, which is quicker to compare than to hash. */
    private static $latestFrames;
    private static $latestHash;
    private static $classes = [];
    private static $startedAt = 0;

    /** Gives, as JSON, what the method `$reader` makes of the innermost call of `$function`. */
    public static function read(array $reader, string $function, array $options, bool $isFirst): string
    {
        // A forked process inherits stacks that its own session was never sent.
        if ($isFirst) {
            self::$stacks = [];
        }
        set_error_handler([XdbgGuard::class, 'ignore']);
        try {
            $elapsed = hrtime(true) - self::$startedAt;
            $call = self::from($function, debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT, 5))[0];
            if (in_array($reader[0], ['XdbgQueries', 'XdbgConnections'], true) && self::isOverride($call)) {
                return '{"isOverride":true}';
            }
            $arguments = $call['args'] ?? [];
            if (isset($call['object'])) {
                array_unshift($arguments, $call['object']);
            }
            $reading = $reader($arguments, $function, $options);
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
        $hash = $frames === self::$latestFrames ? self::$latestHash : md5(serialize($frames));
        [self::$latestFrames, self::$latestHash] = [$frames, $hash];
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

    public static function text($value, int $limit = self::MAX_TEXT_BYTES): string
    {
        if (!is_scalar($value)) {
            return is_object($value) ? get_class($value) : '';
        }
        $size = strlen((string) $value);
        return $size > $limit ? substr($value, 0, $limit) . "… ($size bytes)" : (string) $value;
    }

    public static function mail(array $arguments): array
    {
        return ['kind' => 'mail', 'text' => self::text($arguments[0]), 'subject' => self::text($arguments[1])];
    }

    public static function command(array $arguments): array
    {
        $words = is_array($arguments[0]) ? array_filter($arguments[0], 'is_scalar') : [self::text($arguments[0])];
        return ['kind' => 'command', 'text' => self::text(implode(' ', $words))];
    }

    /** The exit code is known only when the caller asks for it. */
    public static function commandEnded(array $arguments, string $function): array
    {
        $code = $arguments[$function === 'exec' ? 2 : 1] ?? null;
        return is_int($code) && $code >= 0 ? ['exitCode' => $code] : ['unseen' => 'exit code'];
    }

    /** A closed resource keeps its id. */
    public static function process(array $arguments): array
    {
        return self::stackOnly() + ['handle' => is_array($arguments[0]) ? 0 : (int) $arguments[0]];
    }

    public static function log(array $arguments): array
    {
        $file = ($arguments[1] ?? 0) === 3 ? self::text($arguments[2] ?? '') : '';
        return ['kind' => 'log', 'text' => self::text($arguments[0]), 'subject' => $file];
    }

    public static function header(array $arguments, string $function): array
    {
        if (!$arguments) {
            return [];
        }
        $text = self::text($arguments[0]);
        $lines = ['header' => $text, 'http_response_code' => "status $text"];
        $isLate = PHP_SAPI !== 'cli' && headers_sent($file, $line);
        return [
            'kind' => 'header',
            'text' => $lines[$function] ?? "Set-Cookie: $text=",
            'status' => $status = (int) http_response_code(),
            'objects' => $status < 300 ? [] : array_map([self::class, 'identity'], array_column(debug_backtrace(), 'object')),
            'error' => $isLate ? 'output had begun' . ($file ? " at $file:$line" : '') : '',
        ];
    }

    /** A framework sends no headers once output has begun, and says nothing. */
    public static function lateResponse(): array
    {
        if (PHP_SAPI === 'cli' || !headers_sent($file, $line)) {
            return [];
        }
        $objects = array_map([self::class, 'identity'], array_column(debug_backtrace(), 'object'));
        return self::stackOnly() + ['objects' => $objects, 'error' => 'output had begun' . ($file ? " at $file:$line" : '')];
    }

    /** A response gets its status. An exception among the callers' arguments is the one being handled. */
    public static function response(array $arguments, string $function, array $setter): array
    {
        $status = array_slice($arguments, 1);
        foreach ($setter['statusAt'] as $key) {
            $status = is_array($status) ? $status[$key] ?? 0 : 0;
        }
        $reading = ['kind' => 'response', 'text' => '', 'status' => (int) self::text($status ?: $setter['defaultStatus'])];
        if ($reading['status'] < 300) {
            return [];
        }
        $reading['objects'] = [self::identity($arguments[0])];
        $thrown = null;
        foreach (array_merge(...array_column(debug_backtrace(0, self::MAX_FRAMES), 'args')) as $argument) {
            $thrown = $argument instanceof Throwable ? $argument : $thrown;
            if (is_object($argument) && in_array(get_class($argument), $setter['carriers'], true)) {
                $reading['objects'][] = self::identity($argument);
            }
        }
        if (!$thrown) {
            return $reading;
        }
        $frames = [['file' => $thrown->getFile(), 'line' => $thrown->getLine(), 'function' => '']];
        foreach (array_slice($thrown->getTrace(), 0, self::MAX_FRAMES) as $frame) {
            // Symfony adds a frame of its own making, which names no function.
            $frames[] = array_diff_key($frame, ['args' => true]) + ['function' => ''];
        }
        return $reading + ['thrown' => [
            'className' => explode("\0", get_class($thrown))[0],
            'message' => self::text($thrown->getMessage()),
            'frames' => $frames,
            'previous' => $thrown->getPrevious() ? explode("\0", get_class($thrown->getPrevious()))[0] : null,
        ]];
    }

    public static function receiver(array $arguments): array
    {
        return self::stackOnly() + ['objects' => [self::identity($arguments[0])]];
    }

    /** A freed object's id goes to the next one, which is seldom of the same class. */
    private static function identity(object $object): string
    {
        return get_class($object) . '#' . spl_object_id($object);
    }

    public static function stackOnly(): array
    {
        return ['kind' => 'stack', 'text' => ''];
    }

    public static function ended(): array
    {
        return ['error' => ''];
    }
}
