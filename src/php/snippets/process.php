<?php
/** Questions about the process and its files. */
final class XdbgProcess
{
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

    public static function isReadableFile(string $path): bool
    {
        return is_file($path) && is_readable($path);
    }

    /** Gives the earlier setting, or null where it cannot be changed. */
    public static function setPrecision(string $digits): ?string
    {
        $earlier = function_exists('ini_set') ? ini_set('precision', $digits) : false;
        return $earlier === false ? null : $earlier;
    }
}
