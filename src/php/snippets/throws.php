<?php
/** Questions about exceptions. Their getters are final, so none of the application's code runs. */
final class XdbgThrows
{
    private const LONGEST_CHAIN = 10;
    private const LONGEST_MESSAGE = 2000;
    private const MOST_DETAILS = 100;
    private const MOST_CALLS = 30;

    /** A class, its parents and its interfaces. */
    public static function ancestry(string $class): array
    {
        return array_values([$class] + class_parents($class, false) + class_implements($class, false));
    }

    /**
     * Each variable that holds an exception of this class, or of any, with its id, the lines of its trace
     * and its chain. `$details` has, by class, the properties that lead to what its message leaves out.
     */
    public static function chains(array $variables, ?string $class, array $details): array
    {
        $chains = [];
        foreach ($variables as $name => $value) {
            if ($value instanceof Throwable && ($class === null || self::nameOf($value) === $class)) {
                $callLines = array_column(array_slice($value->getTrace(), 0, self::MOST_CALLS), 'line');
                $chains[] = ["$name", spl_object_id($value), $callLines, self::chainOf($value, $details)];
            }
        }
        return $chains;
    }

    /** The file and line of the test method that PHPUnit is running. */
    public static function runningTest(): ?array
    {
        foreach (array_column(debug_backtrace(), 'object') as $test) {
            if ($test instanceof PHPUnit\Framework\TestCase) {
                $properties = get_mangled_object_vars($test);
                $prefix = "\0" . PHPUnit\Framework\TestCase::class . "\0";
                $method = new ReflectionMethod($test, $properties["{$prefix}methodName"] ?? $properties["{$prefix}name"]);
                return [$method->getFileName(), $method->getStartLine()];
            }
        }
        return null;
    }

    private static function chainOf(Throwable $error, array $details): array
    {
        for ($chain = []; $error && count($chain) < self::LONGEST_CHAIN; $error = $error->getPrevious()) {
            $chain[] = [
                'className' => self::nameOf($error),
                'message' => substr($error->getMessage(), 0, self::LONGEST_MESSAGE) . '',
                'file' => $error->getFile(),
                'line' => $error->getLine(),
                'detail' => self::detailOf($error, $details),
            ];
        }
        return $chain;
    }

    private static function detailOf(Throwable $error, array $details): string
    {
        foreach ($details as $class => $properties) {
            $value = $error instanceof $class ? $error : null;
            foreach ($properties as $name) {
                $all = is_object($value) ? get_mangled_object_vars($value) : [];
                $value = $all[$name] ?? $all["\0*\0$name"] ?? null;
            }
            if (is_array($value)) {
                return substr(self::textOf($value, 2), 0, self::LONGEST_MESSAGE) . '';
            }
        }
        return '';
    }

    /** The strings in an array, each after its key unless that is a number. */
    private static function textOf($value, int $depth): string
    {
        if (!is_array($value) || $depth === 0) {
            return is_string($value) ? $value : '';
        }
        $parts = [];
        foreach (array_slice($value, 0, self::MOST_DETAILS, true) as $key => $item) {
            $parts[] = (is_int($key) ? '' : "$key: ") . self::textOf($item, $depth - 1);
        }
        return implode(' ', $parts);
    }

    /** An anonymous class's name goes on after a NUL. */
    private static function nameOf(Throwable $error): string
    {
        return explode("\0", get_class($error))[0];
    }
}
