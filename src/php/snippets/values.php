<?php
/**
 * Writes a value as one string, which `decode-values.ts` reads. Xdebug opens every object that it is
 * shown, and some react to that, so it is shown only these strings.
 */
final class XdbgValues
{
    /** The levels that a plan insists on end after this many entries all the same. */
    private const MOST_ENTRIES = 2600;
    /** The end of a string or an array that is cut shows what was added to it. */
    private const TAIL_BYTES = 160;
    private const TAIL_ENTRIES = 4;
    /** A model's attributes are one object to its user, so they get this many times an array's width. */
    private const MEMBERS_FACTOR = 4;

    private static $files = [];

    /**
     * Reads level by level, while the next one fits the plan. `ReadPlan` describes its keys.
     * $statics are further entries of the value itself.
     */
    public static function encode($value, array $plan, array $statics = []): string
    {
        // Most variables hold no other value, and need none of what follows.
        if (is_string($value) && ($size = strlen($value)) <= $plan['bytes']) {
            return "0:1:0s$size:$size:$value;";
        }
        if (!is_string($value) && !is_array($value) && !is_object($value)) {
            return is_int($value) ? "0:1:0i$value:;" : '0:1:0' . self::scalar($value) . ';';
        }
        ['bytes' => $bytes, 'isAsked' => $isAsked, 'hasTails' => $hasTails] = $plan;
        $text = '';
        $lastId = 0;
        $spent = 0;
        $width = 1;
        $namedClasses = [];
        // A table is an array's or an object's entries, with the id of their owner. That of an object
        // with a view also says how many of them are the view's parts, and how many are opened at all.
        $tables = [[0, [$value], [], null]];
        for ($depth = 0; $tables; $depth++) {
            $next = [];
            // The arrays that a view is made of are read right after it, at no cost in depth.
            $parts = [];
            for ($index = 0; $parts || (isset($tables[$index]) && $spent < self::MOST_ENTRIES + $plan['nodes']);) {
                $isPart = $parts !== [];
                [$id, $table, $ancestors, $view] = $isPart ? array_shift($parts) : $tables[$index++];
                $isMembers = $isPart && !$view['isList'];
                $view = $isPart ? null : $view;
                $most = $view ? count($table) : ($isMembers ? self::MEMBERS_FACTOR * $width : $width);
                if ($depth === 1 && $plan['offset'] > 0 && !$view && !$isMembers) {
                    $table = array_slice($table, $plan['offset'], $most, true);
                }
                $left = count($table) < $most ? count($table) : $most;
                // A bar comes before an array's tail, and before the properties that a view does not need.
                $bar = $view['opened'] ?? -1;
                if ($hasTails && $ancestors && count($table) > $most) {
                    $tail = array_slice($table, max($most, count($table) - self::TAIL_ENTRIES), null, true);
                    [$table, $bar, $left] = [array_slice($table, 0, $most, true) + $tail, $most, $most + count($tail)];
                }
                $spent += $left;
                $text .= "$id:";
                $at = -1;
                foreach ($table as $name => $item) {
                    if (++$at === $left) {
                        break;
                    }
                    $text .= ($at === $bar ? '|' : '') . strlen((string) $name) . ":$name";
                    $isOpened = !$view || $at < $bar;
                    if (is_string($item)) {
                        $size = strlen($item);
                        if ($size <= $bytes) {
                            $text .= "s$size:$size:$item";
                        } else {
                            $end = $hasTails ? substr($item, -self::TAIL_BYTES) : '';
                            $text .= "S$size:$bytes:" . substr($item, 0, $bytes) . strlen($end) . ":$end";
                        }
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
                        if ($size > 0 && $view && $at < $view['parts']) {
                            $parts[] = [$lastId, $item, [$size => [$table, $name]], $view];
                        } elseif ($size > 0 && $isOpened) {
                            $next[] = [$lastId, $item, [$size => [$table, $name]] + $ancestors, null];
                        }
                    } elseif (is_object($item) && !$item instanceof UnitEnum) {
                        [$properties, $omission] = XdbgObjects::open($item, $isAsked);
                        $class = get_class($item);
                        $viewClass = $plan['isRaw'] || ($omission && $omission !== 'hooked') ? '' : XdbgViews::classOf($item);
                        if ($depth === 0 && !$viewClass) {
                            $properties += $statics;
                        }
                        // A class's file is written once.
                        $file = isset($namedClasses[$class]) ? '' : $namedClasses[$class] = self::fileOf($class);
                        $text .= 'o' . count($properties) . ":$omission:$viewClass:"
                            . strlen($class) . ":$class" . strlen($file) . ":$file";
                        $lastId++;
                        if ($viewClass && $isOpened && $depth < $plan['depth']) {
                            $next[] = self::viewTable($lastId, $item, $properties, $viewClass, $depth === 0 && !$isAsked);
                        } elseif ($properties && $isOpened) {
                            $next[] = [$lastId, $properties, [], null];
                        }
                    } else {
                        $text .= self::scalar($item);
                    }
                }
                $text .= ';';
            }
            $width = $next && $depth < $plan['depth'] ? self::widthFor($next, $depth, $spent, $plan) : 0;
            if ($width === 0) {
                $next = $depth < $plan['depth'] ? self::viewsThatFit($next, $plan['nodes'] - $spent, $plan['children']) : [];
                $width = $plan['children'];
            }
            $tables = $next;
        }
        return $text;
    }

    /** $hasOthers keeps the raw properties of a variable within reach of a post-mortem. */
    private static function viewTable(int $id, object $object, array $properties, string $class, bool $hasOthers): array
    {
        [$parts, $added, $others] = XdbgViews::split($object, $properties, $class);
        $view = ['parts' => count($parts), 'opened' => count($parts) + count($added), 'isList' => XdbgViews::isList($class)];
        return [$id, $parts + $added + ($hasOthers ? $others : []), [], $view];
    }

    private static function costOf(array $table, ?array $view, int $width): int
    {
        if (!$view) {
            return count($table) < $width ? count($table) : $width;
        }
        $cost = count($table);
        foreach (array_slice($table, 0, $view['parts']) as $part) {
            $cost += is_array($part) ? min(count($part), $view['isList'] ? $width : self::MEMBERS_FACTOR * $width) : 0;
        }
        return $cost;
    }

    /** Of a level that is too large, the first few models say more than none. */
    private static function viewsThatFit(array $tables, int $budget, int $width): array
    {
        $fitting = [];
        foreach ($tables as $table) {
            if ($table[3] && ($budget -= self::costOf($table[1], $table[3], $width)) >= 0) {
                $fitting[] = $table;
            }
        }
        return $fitting;
    }

    private static function fileOf(string $class): string
    {
        return self::$files[$class] ??= (string) (new ReflectionClass($class))->getFileName();
    }

    /** How many entries of each table the next level takes. It is 0 when that level does not fit. */
    private static function widthFor(array $tables, int $depth, int $spent, array $plan): int
    {
        ['children' => $usual, 'wideChildren' => $wide] = $plan;
        $usualCost = $wideCost = $spent;
        foreach ($tables as [, $table, , $view]) {
            $size = count($table);
            $usualCost += $view ? self::costOf($table, $view, $usual) : ($size < $usual ? $size : $usual);
            $wideCost += $view ? self::costOf($table, $view, $wide) : ($size < $wide ? $size : $wide);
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
        // A parameter holds no PHP value while its default, such as a class constant, is looked up.
        if (gettype($value) === 'unknown type') {
            return 'x13:(not set yet)';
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
}
