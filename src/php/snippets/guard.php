<?php
/** Every call that xdbg makes in the debugged process goes through here. */
final class XdbgGuard
{
    /** Xdebug can only assign in a frame below the top, so a result from there waits here. */
    public static $result;

    /** The settings that `liftLimits` changed, until they are back. */
    private static $memoryLimit = false;
    private static $collects = false;

    /**
     * Runs a method out of reach of the application's error handler. The result is one string,
     * since Xdebug would open any object that we gave it. It is null if the method threw.
     */
    public static function call(array $method, array $arguments): ?string
    {
        try {
            // At Xdebug's nesting limit this call throws, and yet takes effect.
            set_error_handler([self::class, 'ignore']);
            return serialize($method(...$arguments));
        } catch (Throwable $error) {
            return null;
        } finally {
            self::restoreLimits();
            restore_error_handler();
        }
    }

    /** A read must not exhaust the script's memory, nor start the collector, which runs destructors. */
    public static function liftLimits(): void
    {
        if (function_exists('gc_disable') && function_exists('gc_enable') && gc_enabled()) {
            self::$collects = true;
            gc_disable();
        }
        $limit = function_exists('ini_set') ? ini_set('memory_limit', '-1') : false;
        self::$memoryLimit = self::$memoryLimit === false ? $limit : self::$memoryLimit;
    }

    /** PHP takes no limit below what it holds. While a result of ours is the cause, a later call tries again. */
    public static function restoreLimits(): void
    {
        if (self::$collects) {
            self::$collects = false;
            gc_enable();
        }
        if (self::$memoryLimit === false) {
            return;
        }
        set_error_handler([self::class, 'ignore']);
        $isBack = ini_set('memory_limit', self::$memoryLimit) !== false;
        if (!$isBack) {
            gc_mem_caches();
            $isBack = ini_set('memory_limit', self::$memoryLimit) !== false;
        }
        if ($isBack) {
            self::$memoryLimit = false;
        } else {
            ini_set('memory_limit', (string) memory_get_usage(true));
        }
        restore_error_handler();
    }

    public static function takeResult(): ?string
    {
        [$result, self::$result] = [self::$result, null];
        return $result;
    }

    public static function ignore(): bool
    {
        return true;
    }
}
