<?php
/** Sends a logpoint's rows from within its breakpoint's condition, so that PHP need not halt. */
final class XdbgLog
{
    private const ROWS = 'xdbg-log rows ';
    /** Newer versions of Xdebug cut a message at this setting, and older ones at `max_data`. */
    private const LENGTH_SETTING = 'xdebug.var_display_max_data';
    /** PHP halts this often all the same, since it takes up new breakpoints and pauses only then. */
    private const PERIOD_NS = 1e8;
    /** A message costs more than a row, so a period's later rows travel together. */
    private const ROWS_SENT_ALONE = 100;
    private const MAX_HELD_BYTES = 16000;
    private const MAX_STACKS = 500;
    private const MAX_CALLS = 200;

    private static $held = self::ROWS;
    private static $isHolding = false;
    private static $isFlushedAtExit = false;
    private static $rowsInPeriod = 0;
    private static $periodEnd = 0;
    private static $hasFailed = [];
    private static $stacks = [];

    /** The server may have disabled a function, or locked the setting. */
    public static function canSend(): bool
    {
        return function_exists('xdebug_notify') && function_exists('hrtime') && function_exists('ini_set')
            && ini_set(self::LENGTH_SETTING, ini_get(self::LENGTH_SETTING)) !== false;
    }

    /** Whether a pass is to be logged. $verdict is a string if the condition threw. */
    public static function accepts(string $key, $verdict): bool
    {
        if (is_string($verdict) && !isset(self::$hasFailed[$key])) {
            self::$hasFailed[$key] = true;
            self::append([$key, $verdict, []]);
            self::flush();
        } elseif ($verdict !== true && self::$isHolding && hrtime(true) > self::$periodEnd) {
            self::flush();
        }
        return $verdict === true;
    }

    /** Gives true when the engine is to halt. */
    public static function add(string $key, $cells, bool $mayHold, bool $needsStack): bool
    {
        self::append($needsStack ? [$key, true, $cells, ...self::stack($key)] : [$key, true, $cells]);
        if (hrtime(true) > self::$periodEnd) {
            self::flush();
            xdebug_notify('xdbg-log halting');
            return true;
        }
        if (++self::$rowsInPeriod === self::ROWS_SENT_ALONE && $mayHold) {
            self::beginHolding();
        }
        if (!self::$isHolding || strlen(self::$held) > self::MAX_HELD_BYTES) {
            self::send();
        }
        return false;
    }

    /** Begins a new period. It allocates nothing, since it also runs once memory is exhausted. */
    public static function flush(): void
    {
        self::send();
        if (self::$isHolding) {
            xdebug_notify('xdbg-log flushed');
        }
        self::$isHolding = false;
        self::$rowsInPeriod = 0;
        self::$periodEnd = hrtime(true) + self::PERIOD_NS;
    }

    /** The stack's number, and its calls if they have not been sent. */
    private static function stack(string $key): array
    {
        $trace = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, self::MAX_CALLS);
        $places = implode(',', array_column($trace, 'file')) . implode(',', array_column($trace, 'line'));
        $hash = md5($key . $places);
        if (isset(self::$stacks[$hash])) {
            return [self::$stacks[$hash]];
        }
        if (count(self::$stacks) === self::MAX_STACKS) {
            self::$stacks = [];
        }
        $calls = [];
        foreach ($trace as $call) {
            if (isset($call['file']) && strncmp($call['file'], 'xdebug://', 9) !== 0) {
                $calls[] = [($call['class'] ?? '') . ($call['type'] ?? '') . $call['function'], $call['file'], $call['line']];
            }
        }
        return [self::$stacks[$hash] = count(self::$stacks), $calls];
    }

    private static function append(array $row): void
    {
        $text = serialize($row);
        self::$held .= strlen($text) . ':' . $text;
    }

    private static function send(): void
    {
        if (self::$held !== self::ROWS) {
            $limit = ini_set(self::LENGTH_SETTING, '-1');
            xdebug_notify(self::$held);
            ini_set(self::LENGTH_SETTING, $limit);
            self::$held = self::ROWS;
        }
    }

    private static function beginHolding(): void
    {
        // When PHP itself made the outermost call, the shutdown functions may have run already.
        $calls = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS);
        if (!isset(end($calls)['file']) || !function_exists('register_shutdown_function')) {
            return;
        }
        if (!self::$isFlushedAtExit) {
            register_shutdown_function([self::class, 'flush']);
        }
        self::$isHolding = self::$isFlushedAtExit = true;
        xdebug_notify('xdbg-log holding');
    }
}
