<?php
/** Questions about the process and its files. */
final class XdbgProcess
{
    private const LARGE_STACK = 512 << 20;

    private static $precision = false;
    /** Signals are asynchronous because of us alone. */
    private static $holdsSignals = null;
    private static $alarmSeconds = 0;

    /** What it takes to interrupt this process later on, and the real paths of $folders. */
    public static function describe(array $folders, bool $armSignal): array
    {
        $canArm = function_exists('pcntl_signal') && function_exists('pcntl_async_signals');
        if ($armSignal && $canArm) {
            // A fork keeps what its parent has settled.
            self::$holdsSignals ??= !pcntl_async_signals(true);
        }
        self::enlargeStack();
        return [
            'sapi' => PHP_SAPI,
            'hostname' => self::hostname(),
            'stat' => PHP_SAPI === 'fpm-fcgi' ? (string) file_get_contents('/proc/self/stat') : '',
            // SIGURG is ignored by default, and next to no application uses it.
            'pausesOnSignal' => $armSignal && $canArm && pcntl_signal(SIGURG, 'xdebug_break'),
            'realFolders' => array_map('realpath', $folders),
        ];
    }

    /**
     * Under Xdebug each call takes C stack, which PHP does not guard before 8.3. With enough of it,
     * endless recursion ends at the memory limit, as it does without Xdebug.
     */
    private static function enlargeStack(): void
    {
        $canEnlarge = PHP_OS === 'Linux' && PHP_INT_SIZE === 8
            && function_exists('posix_getrlimit') && function_exists('posix_setrlimit');
        if (PHP_VERSION_ID >= 80300 || !$canEnlarge) {
            return;
        }
        ['soft stack' => $soft, 'hard stack' => $hard] = posix_getrlimit();
        if (is_int($soft) && $soft < self::LARGE_STACK) {
            $wanted = is_int($hard) ? min($hard, self::LARGE_STACK) : self::LARGE_STACK;
            posix_setrlimit(POSIX_RLIMIT_STACK, $wanted, is_int($hard) ? $hard : -1);
        }
    }

    /** Endless recursion would use up even the enlarged stack before it reached the memory limit. */
    public static function lacksRecursionLimit(): bool
    {
        $limit = strtolower((string) ini_get('memory_limit'));
        $bytes = (int) $limit << (['k' => 10, 'm' => 20, 'g' => 30][substr($limit, -1)] ?? 0);
        return PHP_OS === 'Linux' && PHP_VERSION_ID < 80300 && ($bytes <= 0 || $bytes > self::LARGE_STACK / 4);
    }

    /** Once a recursion that no memory limit ends is known, more stack only makes its crash costlier. */
    public static function reduceStack(): void
    {
        ['soft stack' => $soft, 'hard stack' => $hard] = posix_getrlimit();
        if ($soft === self::LARGE_STACK) {
            posix_setrlimit(POSIX_RLIMIT_STACK, self::LARGE_STACK / 4, is_int($hard) ? $hard : -1);
        }
    }

    /** At a call that deals with signals. It is false if the call sets no handler, and so settles nothing. */
    public static function returnSignals(): bool
    {
        foreach (debug_backtrace(0, 8) as $call) {
            if ($call['function'] === 'pcntl_signal' && is_int($call['args'][1] ?? null)) {
                return false;
            }
        }
        if (self::$holdsSignals) {
            self::$holdsSignals = false;
            pcntl_async_signals(false);
        }
        return true;
    }

    /** It is false if no alarm was set. */
    public static function holdAlarm(): bool
    {
        return (self::$alarmSeconds = pcntl_alarm(0)) > 0;
    }

    public static function releaseAlarm(): void
    {
        pcntl_alarm(self::$alarmSeconds);
    }

    public static function hostname(): string
    {
        return function_exists('gethostname') ? (string) gethostname() : '';
    }

    /** Whether the running code is under `@`. It is null where nothing is reported in any case. */
    public static function isSilenced(): ?bool
    {
        // `@` leaves only the fatal errors in the level, and does not touch the setting.
        $mild = E_WARNING | E_NOTICE | E_DEPRECATED | E_USER_WARNING | E_USER_NOTICE | E_USER_DEPRECATED;
        $setting = (string) ini_get('error_reporting');
        return $setting === '' || (int) $setting & $mild ? (error_reporting() & $mild) === 0 : null;
    }

    /** The seconds that the script would get without a debugger. Xdebug has set the live value to 0. */
    public static function configuredTimeLimit(): int
    {
        // Only the list of all settings has a value that an FPM pool gave.
        $all = PHP_SAPI === 'cli' ? [] : ini_get_all('core');
        return (int) ($all['max_execution_time']['global_value'] ?? get_cfg_var('max_execution_time'));
    }

    /** The argument of the call of `set_time_limit` at which PHP is halted. */
    public static function askedTimeLimit(): int
    {
        foreach (debug_backtrace(0, 8) as $call) {
            if ($call['function'] === 'set_time_limit') {
                return is_scalar($call['args'][0] ?? null) ? (int) $call['args'][0] : 0;
            }
        }
        return 0;
    }

    /** Xdebug's own `source` cannot open a file while an exception is being thrown. */
    public static function readFile(string $path): ?string
    {
        return is_file($path) && is_readable($path) ? file_get_contents($path) : null;
    }

    public static function raisePrecision(): void
    {
        self::$precision = function_exists('ini_set') ? ini_set('precision', '17') : false;
    }

    public static function restorePrecision(): void
    {
        if (self::$precision !== false) {
            ini_set('precision', self::$precision);
        }
    }
}
