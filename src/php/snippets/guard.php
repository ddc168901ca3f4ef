<?php
/** Every call that xdbg makes in the debugged process goes through here. */
final class XdbgGuard
{
    /** Xdebug can only assign in a frame below the top, so a result from there waits here. */
    public static $result;

    /**
     * Runs a method out of reach of the application's error handler. The result is one string,
     * since Xdebug would open any object that we gave it. It is null if the method threw.
     */
    public static function call(array $method, array $arguments): ?string
    {
        set_error_handler([self::class, 'ignore']);
        try {
            return serialize($method(...$arguments));
        } catch (Throwable $error) {
            return null;
        } finally {
            restore_error_handler();
        }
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
