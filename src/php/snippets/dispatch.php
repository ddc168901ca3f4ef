<?php
/** Reads which hooks and events are being dispatched. */
final class XdbgDispatch
{
    /**
     * For each of the functions, its calls on the stack, innermost first. A call is its first two
     * arguments: a string as it is, an object as its class, and anything else as null.
     */
    public static function namesPassedTo(array $functions): array
    {
        $calls = array_fill_keys($functions, []);
        foreach (debug_backtrace(0) as $call) {
            if (isset($calls[$call['function']])) {
                $calls[$call['function']][] = array_map([self::class, 'nameOf'], array_slice($call['args'] ?? [], 0, 2));
            }
        }
        return array_values($calls);
    }

    private static function nameOf($argument): ?string
    {
        if (is_object($argument)) {
            return explode("\0", get_class($argument))[0];
        }
        return is_string($argument) ? substr($argument, 0, 200) : null;
    }
}
