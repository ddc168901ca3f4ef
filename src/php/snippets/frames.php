<?php
/** Questions about the stack, which PHP answers better than Xdebug does. */
final class XdbgFrames
{
    /** A backtrace names code that is no function so. `unknown` is Xdebug's evaluation itself. */
    private const NO_FUNCTIONS = [
        'unknown' => true, 'eval' => true,
        'include' => true, 'include_once' => true, 'require' => true, 'require_once' => true,
    ];
    private const BUILDERS = ['__construct' => true, '__wakeup' => true, '__unserialize' => true];
    private const MOST_FRAMES = 400;

    private static $builtIns = [];
    private static $delegators = 0;

    /** Has `current` pass over the generators that wait in a `yield from` above the wanted call. */
    public static function skip(int $delegators): void
    {
        self::$delegators = $delegators;
    }

    /** The file and line at which each function stands, innermost first, to some way past $depth. */
    public static function places(int $depth): array
    {
        $places = [];
        $inner = [];
        foreach (debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, $depth + self::MOST_FRAMES) as $call) {
            if (isset($inner['file']) && self::isScripts($call)) {
                $places[] = [$inner['file'], $inner['line']];
            }
            $inner = $call;
        }
        return $places;
    }

    /**
     * Whether a call runs PHP code: the innermost call of this name, after $earlier others.
     * Xdebug counts it as frame $depth, and PHP's own list differs from that by a few.
     */
    public static function hasCode(string $name, int $earlier, int $depth): bool
    {
        $trace = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, $depth + 50);
        foreach ($trace as $call) {
            $isIt = substr(strrchr('\\' . $call['function'], '\\'), 1) === $name && !self::isOurs($call);
            if ($isIt && $earlier-- === 0) {
                return !self::isBuiltIn($call);
            }
        }
        return false;
    }

    /** The call of the function whose variables evaluated code sees. It is empty in the global scope. */
    public static function current(int $options = DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS): array
    {
        // A condition asks at every pass, and the answer is nearly always among the first frames.
        foreach ([7, self::MOST_FRAMES] as $limit) {
            $trace = debug_backtrace($options, $limit);
            $skipped = 0;
            foreach ($trace as $call) {
                if (self::isScripts($call) && $skipped++ === self::$delegators) {
                    return $call;
                }
            }
            // Some versions count frames against the limit that they then leave out.
            if (count($trace) < $limit - 2) {
                break;
            }
        }
        return [];
    }

    public static function objectClass(): string
    {
        return explode("\0", get_class(self::current()['object']))[0];
    }

    public static function isKindOf(?string $class, string $ancestor): ?bool
    {
        return $class === null ? null : is_a($class, $ancestor, true);
    }

    /** A built-in constructor that throws has its object half made, and reading that can crash PHP. */
    public static function isBeingBuilt(object $object): bool
    {
        foreach (debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS, 16) as $call) {
            if (($call['object'] ?? null) === $object && isset(self::BUILDERS[$call['function']]) && self::isBuiltIn($call)) {
                return true;
            }
        }
        return false;
    }

    /** Stands in for a function that would see our frames, or for a magic constant. */
    public static function __callStatic(string $name, array $arguments)
    {
        if ($name === 'debug_backtrace') {
            $trace = debug_backtrace($arguments[0] ?? DEBUG_BACKTRACE_PROVIDE_OBJECT);
            while ($trace && self::isOurs($trace[0])) {
                array_shift($trace);
            }
            return array_slice($trace, $trace && !self::isFunction($trace[0]) ? 1 : 0, ($arguments[1] ?? 0) ?: null);
        }
        $call = self::current(0);
        [$class, $function] = [$call['class'] ?? '', $call['function'] ?? ''];
        switch ($name) {
            case 'className':
                return $class;
            case 'functionName':
                return $function;
            case 'methodName':
                return $class === '' || substr($function, -1) === '}' ? $function : "$class::$function";
        }
        if (!$call) {
            throw new Error("$name() cannot be called from the global scope");
        }
        $given = $call['args'] ?? [];
        if ($name === 'func_get_arg' && !array_key_exists($arguments[0] ?? -1, $given)) {
            throw new Error('func_get_arg(): the function got no argument at that position');
        }
        return $name === 'func_get_arg' ? $given[$arguments[0]] : ($name === 'func_num_args' ? count($given) : $given);
    }

    /** PHP does not say which handler is running, so this looks for a call of any with its two arguments. */
    public static function isInOutputHandler(): bool
    {
        $handlers = [];
        foreach (ob_get_status(true) as $buffer) {
            if ($buffer['type'] === 1) {
                $handlers[] = strtolower($buffer['name']);
            }
        }
        foreach ($handlers ? debug_backtrace(0) : [] as $call) {
            $function = strtolower($call['function']);
            $arguments = $call['args'] ?? [];
            if (($function === '__call' || $function === '__callstatic') && is_string($arguments[0] ?? null)) {
                [$function, $arguments] = [strtolower($arguments[0]), array_values((array) ($arguments[1] ?? []))];
            }
            if (count($arguments) !== 2 || self::isOurs($call)) {
                continue;
            }
            foreach ($handlers as $handler) {
                // A closure may have been made from a named function, and then bears that name.
                $fits = $handler === 'closure::__invoke'
                    ? is_int($arguments[1] ?? null)
                    : $handler === $function || substr($handler, -strlen($function) - 1) === ":$function";
                if ($fits) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A call of one of the script's own functions. */
    private static function isScripts(array $call): bool
    {
        return !self::isOurs($call) && self::isFunction($call) && !self::isBuiltIn($call);
    }

    private static function isOurs(array $call): bool
    {
        return isset($call['file']) && $call['file'][0] === 'x' && strncmp($call['file'], 'xdebug://', 9) === 0;
    }

    private static function isFunction(array $call): bool
    {
        return isset($call['class']) || !isset(self::NO_FUNCTIONS[$call['function']]);
    }

    private static function isBuiltIn(array $call): bool
    {
        $function = $call['function'];
        if (isset($call['class'])) {
            // A closure may be bound to an object of a built-in class.
            return $function[-1] !== '}'
                && (self::$builtIns[$call['class'] . '::'] ??= (new ReflectionClass($call['class']))->isInternal());
        }
        return self::$builtIns[$function] ??= function_exists($function)
            && (new ReflectionFunction($function))->isInternal();
    }
}
