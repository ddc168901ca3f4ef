<?php
/**
 * Finds what a call's source names among the caller's variables, since a backtrace has only copies.
 * It keeps no reference to an element or a property: that would tie the copies of its owner together.
 */
final class XdbgOperands
{
    /** The caller's variables, with the `$this` that get_defined_vars() leaves out. */
    public static function scope(array $variables, string $function): array
    {
        $frames = debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS, 10);
        $callers = array_slice($frames, array_search('read', array_column($frames, 'function')));
        $caller = $callers[array_search($function, array_column($callers, 'function')) + 1] ?? [];
        return isset($caller['object']) ? $variables + ['this' => $caller['object']] : $variables;
    }

    /** The operands of the only call on the line that can have given these arguments. */
    public static function ofCall(array $calls, array $arguments, array $scope): array
    {
        foreach (count($calls) > 1 ? $calls : [] as $index => $operands) {
            foreach ($operands as $position => $operand) {
                $found = self::find($operand, $scope);
                // Comparing arrays that hold themselves is a fatal error.
                if ($found && !is_array($found['value']) && $found['value'] !== ($arguments[$position] ?? null)) {
                    unset($calls[$index]);
                }
            }
        }
        return count($calls) === 1 ? current($calls) : [];
    }

    /** An operand's `value`, the `id` of its reference if it is one, and the `operand` with its present keys as literals. */
    public static function find(?array $operand, array $scope): ?array
    {
        if (!isset($operand['variable'])) {
            return $operand ? ['value' => $operand['literal'], 'id' => null, 'operand' => $operand] : null;
        }
        [$table, $key] = [$scope, $operand['variable']];
        foreach ($operand['steps'] as $index => $step) {
            $owner = $table[$key] ?? null;
            if (isset($step['property'])) {
                $table = self::propertiesOf($owner);
                $key = self::keyOfProperty($table, $step['property']);
            } else {
                [$table, $key] = [$owner, self::find($step['key'], $scope)['value'] ?? null];
                $operand['steps'][$index] = ['key' => ['literal' => $key]];
            }
            if (!is_array($table) || !(is_int($key) || is_string($key))) {
                return null;
            }
        }
        if (!array_key_exists($key, $table)) {
            return null;
        }
        // ReflectionReference does not take '1' for 1, as an array does.
        $reference = ReflectionReference::fromArrayElement($table, key([$key => true]));
        return ['value' => $table[$key], 'id' => $reference ? $reference->getId() : null, 'operand' => $operand];
    }

    /** A built-in class may act when it is asked for its properties. */
    private static function propertiesOf($owner): array
    {
        if (!is_object($owner)) {
            return [];
        }
        $root = array_key_last(class_parents($owner, false)) ?? get_class($owner);
        return $root === 'stdClass' || !(new ReflectionClass($root))->isInternal() ? get_mangled_object_vars($owner) : [];
    }

    /** The key of a private or protected property has its name after a NUL. A parent may have one of the same name. */
    private static function keyOfProperty(array $properties, string $name): ?string
    {
        $keys = [];
        foreach (array_keys($properties) as $key) {
            if (substr("\0$key", -strlen($name) - 1) === "\0$name") {
                $keys[] = $key;
            }
        }
        return count($keys) === 1 ? $keys[0] : null;
    }
}
