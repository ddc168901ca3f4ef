<?php
/**
 * Tells xdbg the texts that `#[SensitiveParameter]` marks, before any value that may hold them is
 * shown. PHP knows the attribute from 8.2.
 */
final class XdbgSensitive
{
    private const MOST_FRAMES = 100;
    private const MOST_REMEMBERED = 200;

    private static $told = [];
    /** By class: the mangled names of the properties that its constructors promote from such parameters. */
    private static $promoted = [];

    public static function tellArguments(): void
    {
        $marked = [];
        foreach (PHP_VERSION_ID < 80200 ? [] : array_column(debug_backtrace(0, self::MOST_FRAMES), 'args') as $arguments) {
            foreach ($arguments as $argument) {
                if ($argument instanceof SensitiveParameterValue) {
                    self::tell(($marked[] = $argument)->getValue());
                }
            }
        }
        // Freed from the last, the wrappers leave the script's later objects their ids.
        unset($arguments, $argument);
        while (array_pop($marked));
    }

    public static function tellProperties(string $class, array $properties): void
    {
        foreach (PHP_VERSION_ID < 80200 ? [] : self::$promoted[$class] ??= self::promotedIn($class) as $name) {
            self::tell($properties[$name] ?? null);
        }
    }

    private static function promotedIn(string $class): array
    {
        $names = [];
        for (; $class && method_exists($class, '__construct'); $class = get_parent_class($class)) {
            $constructor = new ReflectionMethod($class, '__construct');
            for ($parameters = $constructor->getParameters(); $parameter = array_pop($parameters); $parameter = null) {
                if ($parameter->isPromoted() && $parameter->getAttributes('SensitiveParameter')) {
                    array_push($names, $parameter->name, "\0*\0$parameter->name", "\0$constructor->class\0$parameter->name");
                }
            }
            $constructor = null;
        }
        return $names;
    }

    private static function tell($value): void
    {
        if (!is_string($value) || isset(self::$told[$hash = md5($value)]) || !function_exists('xdebug_notify')) {
            return;
        }
        self::$told = [$hash => true] + array_slice(self::$told, 0, self::MOST_REMEMBERED, true);
        xdebug_notify("xdbg-secret $value");
    }
}
