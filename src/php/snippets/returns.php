<?php
/**
 * Only Xdebug can reach a return value, and it opens an object before it tells the class. So this
 * finds out beforehand whether the value could be one that reacts.
 */
final class XdbgReturns
{
    private const HARMLESS_TYPES = ['int', 'float', 'string', 'bool', 'true', 'false', 'null', 'void', 'never', 'array'];

    private static $examined = [];
    private static $reactingClass = null;

    /** The first loaded class whose objects react to being opened. */
    public static function reactingClass(): ?string
    {
        $classes = self::$reactingClass === null ? get_declared_classes() : [];
        foreach (count($classes) > count(self::$examined) ? $classes : [] as $class) {
            if (self::$examined[$class] ??= self::reacts($class)) {
                return self::$reactingClass = explode("\0", $class)[0];
            }
        }
        return self::$reactingClass;
    }

    /** Whether the function's declared type rules out that it returns an object. */
    public static function returnsNoObject(string $class, string $function): bool
    {
        if ($class === '' ? !function_exists($function) : !class_exists($class, false) || !method_exists($class, $function)) {
            return false;
        }
        $type = ($class === '' ? new ReflectionFunction($function) : new ReflectionMethod($class, $function))->getReturnType();
        return $function === '__construct' || !array_diff(explode('|', ltrim((string) $type, '?')), self::HARMLESS_TYPES);
    }

    /** Xdebug calls only that `__debugInfo` which a built-in's subclass has. */
    private static function reacts(string $class): bool
    {
        // PHP 8.4 crashes as it opens a double of a `Dom\Element`.
        if (is_subclass_of($class, 'SimpleXMLElement') || is_subclass_of($class, 'Dom\Element')) {
            return !(new ReflectionClass($class))->isInternal();
        }
        if (!method_exists($class, '__debugInfo') || !get_parent_class($class)) {
            return false;
        }
        $method = new ReflectionMethod($class, '__debugInfo');
        // Carbon's only formats the date, and nearly every Laravel request loads it.
        if ($method->isInternal() || strncmp($method->class, 'Carbon\\', 7) === 0) {
            return false;
        }
        $parents = class_parents($class, false);
        return (new ReflectionClass(end($parents)))->isInternal();
    }

    /** Xdebug finds this global where the caller has discarded the value. */
    public static function removePlaceholder(): void
    {
        unset($GLOBALS['__RETURN_VALUE']);
    }
}
