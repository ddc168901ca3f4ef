<?php
/**
 * Writes a value as one string, which `decode-values.ts` reads. Xdebug opens every object that it is
 * shown, and some react to that, so it is shown only these strings.
 */
final class XdbgValues
{
    /** The levels that a plan insists on end after this many entries all the same. */
    private const MOST_ENTRIES = 2600;
    /** Objects with a view may hold each other, and each is read at no cost in depth. */
    private const MOST_FREE_LEVELS = 2;

    /** By class or interface: the only properties that its view needs. */
    private static $views = [];
    private static $viewsByClass = [];

    public static function setViews(array $views): void
    {
        self::$views = $views;
        self::$viewsByClass = [];
    }

    /**
     * Reads level by level, while the next one fits the plan. `ReadPlan` describes its keys.
     * $statics are further entries of the value itself.
     */
    public static function encode($value, array $plan, array $statics = []): string
    {
        ['bytes' => $bytes, 'isAsked' => $isAsked] = $plan;
        $text = '';
        $lastId = 0;
        $spent = 0;
        $width = 1;
        // A table is an array's or an object's entries, with the id of their owner.
        $tables = [[0, [$value], [], 0]];
        for ($depth = 0; $tables; $depth++) {
            $next = [];
            for ($index = 0; isset($tables[$index]) && $spent < self::MOST_ENTRIES + $plan['nodes']; $index++) {
                [$id, $table, $ancestors, $freeLevels] = $tables[$index];
                if ($depth === 1 && $plan['offset'] > 0) {
                    $table = array_slice($table, $plan['offset'], $width, true);
                }
                $left = $freeLevels > 0 || count($table) < $width ? count($table) : $width;
                $spent += $left;
                $text .= "$id:";
                foreach ($table as $name => $item) {
                    if ($left-- === 0) {
                        break;
                    }
                    $text .= strlen((string) $name) . ":$name";
                    if (is_string($item)) {
                        $size = strlen($item);
                        $text .= $size > $bytes ? "s$size:$bytes:" . substr($item, 0, $bytes) : "s$size:$size:$item";
                    } elseif (is_int($item)) {
                        $text .= "i$item:";
                    } elseif (is_array($item)) {
                        $size = count($item);
                        if (isset($ancestors[$size]) && self::isSameReference($table, $name, ...$ancestors[$size])) {
                            $text .= 'r';
                            continue;
                        }
                        $text .= "a$size:";
                        $lastId++;
                        if ($size > 0) {
                            $next[] = [$lastId, $item, [$size => [$table, $name]] + $ancestors, 0];
                        }
                    } elseif (is_object($item) && !$item instanceof UnitEnum) {
                        [$properties, $omission] = XdbgObjects::open($item, $isAsked);
                        $class = get_class($item);
                        $viewed = $isAsked && $depth === 0 ? [] : self::$viewsByClass[$class] ??= self::viewOf($item);
                        if ($depth === 0 && !$viewed) {
                            $properties += $statics;
                        }
                        $text .= 'o' . count($properties) . ":$omission:" . strlen($class) . ":$class";
                        $lastId++;
                        if ($viewed && $freeLevels < self::MOST_FREE_LEVELS) {
                            $tables[] = [$lastId, array_intersect_key($properties, $viewed), [], $freeLevels + 1];
                        } elseif ($properties && !$viewed) {
                            $next[] = [$lastId, $properties, [], 0];
                        }
                    } else {
                        $text .= self::scalar($item);
                    }
                }
                $text .= ';';
            }
            $width = $next && $depth < $plan['depth'] ? self::widthFor($next, $depth, $spent, $plan) : 0;
            $tables = $width > 0 ? $next : [];
        }
        return $text;
    }

    /** How many entries of each table the next level takes. It is 0 when that level does not fit. */
    private static function widthFor(array $tables, int $depth, int $spent, array $plan): int
    {
        ['children' => $usual, 'wideChildren' => $wide] = $plan;
        $usualCost = $wideCost = $spent;
        foreach ($tables as [, $table]) {
            $size = count($table);
            $usualCost += $size < $usual ? $size : $usual;
            $wideCost += $size < $wide ? $size : $wide;
        }
        if ($depth < 2 && $wide > $usual && $wideCost <= $plan['wideNodes']) {
            return $wide;
        }
        return $depth < $plan['leastDepth'] || $usualCost <= $plan['nodes'] ? $usual : 0;
    }

    private static function scalar($value): string
    {
        if ($value === null || is_bool($value)) {
            return $value === null ? 'n' : ($value ? 't' : 'f');
        }
        // A float's own bytes do not depend on `precision` or the locale.
        if (is_float($value)) {
            return 'd' . pack('E', $value);
        }
        $text = is_object($value)
            ? get_class($value) . '::' . $value->name
            : 'resource(' . get_resource_type($value) . ') #' . (int) $value;
        return 'x' . strlen($text) . ":$text";
    }

    /** An array can hold itself only through a reference. */
    private static function isSameReference(array $table, $key, array $otherTable, $otherKey): bool
    {
        $id = self::referenceId($table, $key);
        return $id !== null && $id === self::referenceId($otherTable, $otherKey);
    }

    private static function referenceId(array $table, $key): ?string
    {
        // An object's table may hold a numeric name as a string, where no key can reach it.
        $reference = array_key_exists($key, $table) ? ReflectionReference::fromArrayElement($table, $key) : null;
        return $reference ? $reference->getId() : null;
    }

    /** The mangled names that an object's view needs, as keys. */
    private static function viewOf(object $object): array
    {
        $names = [];
        foreach (self::$views as $class => $properties) {
            foreach ($object instanceof $class ? $properties : [] as $property) {
                $names += array_flip(self::spellings($object, $property));
            }
        }
        return $names;
    }

    /** Each key under which an object's table may hold the property $name, or `Parent::name`. */
    public static function spellings(object $object, string $name): array
    {
        $keys = [$name, "\0*\0$name", "\0" . str_replace('::', "\0", $name)];
        for ($class = get_class($object); $class; $class = get_parent_class($class)) {
            $keys[] = "\0$class\0$name";
        }
        return $keys;
    }
}
