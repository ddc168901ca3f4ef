<?php
/** Questions about the process and its files. */
final class XdbgProcess
{
    private static $precision = false;

    /** What it takes to interrupt this process later on, and the real paths of $folders. */
    public static function describe(array $folders, bool $armSignal): array
    {
        $canArm = function_exists('pcntl_signal') && function_exists('pcntl_async_signals');
        if ($armSignal && $canArm) {
            pcntl_async_signals(true);
        }
        return [
            'sapi' => PHP_SAPI,
            'hostname' => self::hostname(),
            'stat' => PHP_SAPI === 'fpm-fcgi' ? (string) file_get_contents('/proc/self/stat') : '',
            // SIGURG is ignored by default, and next to no application uses it.
            'pausesOnSignal' => $armSignal && $canArm && pcntl_signal(SIGURG, 'xdebug_break'),
            'realFolders' => array_map('realpath', $folders),
        ];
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
