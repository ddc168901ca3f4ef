<?php
/** Questions about exceptions. Their getters are final, so none of the application's code runs. */
final class XdbgThrows
{
    private const LONGEST_CHAIN = 10;
    private const LONGEST_MESSAGE = 2000;

    /** A class, its parents and its interfaces. */
    public static function ancestry(string $class): array
    {
        return array_values([$class] + class_parents($class, false) + class_implements($class, false));
    }

    /** Each exception of this class that a variable holds, followed by its previous ones. */
    public static function chains(array $variables, string $class): array
    {
        $chains = [];
        foreach ($variables as $value) {
            if ($value instanceof Throwable && self::nameOf($value) === $class) {
                $chains[] = self::chainOf($value);
            }
        }
        return $chains;
    }

    private static function chainOf(Throwable $error): array
    {
        for ($chain = []; $error && count($chain) < self::LONGEST_CHAIN; $error = $error->getPrevious()) {
            $chain[] = [
                'className' => self::nameOf($error),
                'message' => substr($error->getMessage(), 0, self::LONGEST_MESSAGE) . '',
                'file' => $error->getFile(),
                'line' => $error->getLine(),
            ];
        }
        return $chain;
    }

    /** An anonymous class's name goes on after a NUL. */
    private static function nameOf(Throwable $error): string
    {
        return explode("\0", get_class($error))[0];
    }
}
