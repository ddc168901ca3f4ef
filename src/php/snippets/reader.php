<?php
/** Reads variables and paths. None of the application's code runs. */
final class XdbgReader
{
    /** PHP keeps these among the global variables. They are no frame's own. */
    private const SUPERGLOBALS = [
        'GLOBALS' => 0, '_GET' => 0, '_POST' => 0, '_COOKIE' => 0, '_FILES' => 0, '_SERVER' => 0,
        '_ENV' => 0, '_REQUEST' => 0, '_SESSION' => 0,
    ];
    /** The fewest entries that a variable may have read, however many others there are. */
    private const SMALLEST_SHARE = 12;

    /** Every step reads a frame, so its plans are compiled once. The second is for long lists. */
    private static $framePlans = [];

    public static function setFramePlans(array $plan, array $widening): void
    {
        self::$framePlans = [$plan, $widening + $plan];
    }

    /**
     * A frame's variables by name, with `this` and, in a static method, `::$name`.
     * $wanted has the variables in use, each with the number of its plan. The others share a budget.
     */
    public static function frame(array $variables, array $wanted): array
    {
        if (isset($variables['_GET'])) {
            $variables = array_diff_key($variables, self::SUPERGLOBALS, ['argc' => 0, 'argv' => 0]);
        }
        $call = XdbgFrames::current();
        if (isset($call['object'])) {
            $variables['this'] = $call['object'];
        } elseif (isset($call['class'])) {
            $variables += XdbgObjects::statics($call['class']);
        }
        return self::template($variables, $wanted);
    }

    /** As `frame`, for variables that belong to no call. */
    public static function template(array $variables, array $wanted): array
    {
        return self::table($variables, self::$framePlans[0], $wanted);
    }

    public static function globals(array $plan): array
    {
        // PHP fills `$_SERVER` when code first names it.
        $variables = ['_SERVER' => $_SERVER];
        foreach ($GLOBALS as $name => $value) {
            if ($name !== 'GLOBALS') {
                $variables[$name] = $value;
            }
        }
        return self::table($variables, $plan);
    }

    public static function constants(array $plan): array
    {
        return self::table(get_defined_constants(true)['user'] ?? [], $plan);
    }

    public static function request(array $plan): array
    {
        $arrays = ['_SERVER' => $_SERVER, '_GET' => $_GET, '_POST' => $_POST, '_FILES' => $_FILES, '_COOKIE' => $_COOKIE];
        return self::table($arrays + (isset($_SESSION) ? ['_SESSION' => $_SESSION] : []), $plan);
    }

    /** The value at the end of $keys, which start in $table. It is null if there is none. */
    public static function path(array $table, array $keys, array $plan): ?string
    {
        XdbgGuard::liftLimits();
        $found = self::follow($table, $keys, $plan['isRaw']);
        return $found ? self::page($found[0], $plan) : null;
    }

    /** One page of a value that the agent asked for. */
    public static function page($value, array $plan): string
    {
        if (is_string($value)) {
            $bytes = (string) substr($value, $plan['firstByte'], $plan['bytes']);
            return '0:1:0s' . strlen($value) . ':' . strlen($bytes) . ":$bytes;";
        }
        return XdbgValues::encode($value, $plan, $plan['isRaw'] && is_object($value) ? XdbgObjects::statics(get_class($value)) : []);
    }

    public static function ownObject(): array
    {
        $call = XdbgFrames::current();
        return isset($call['object']) ? ['this' => $call['object']] : [];
    }

    /** A class's static property or constant, in a table of its own. */
    public static function member(string $class, string $name): array
    {
        try {
            if (!class_exists($class, false) && !interface_exists($class, false)) {
                return [];
            }
            if ($name[0] === '$') {
                $statics = XdbgObjects::statics($class);
                return array_key_exists("::$name", $statics) ? [$name => $statics["::$name"]] : [];
            }
            return [$name => (new ReflectionClassConstant($class, $name))->getValue()];
        } catch (Throwable $error) {
            return [];
        }
    }

    /** Names and values take turns in the result. */
    private static function table(array $variables, array $plan, array $wanted = []): array
    {
        XdbgGuard::liftLimits();
        XdbgSensitive::tellArguments();
        $crowd = 0;
        foreach ($variables as $value) {
            $crowd += (int) (is_array($value) || is_object($value));
        }
        $share = max(self::SMALLEST_SHARE, min($plan['nodes'], intdiv($plan['frameNodes'], max(1, $crowd))));
        $least = $crowd <= $plan['crowd'] ? $plan['leastDepth'] : (int) ($crowd <= 2 * $plan['crowd']);
        $shared = ['nodes' => $share, 'leastDepth' => $least] + $plan;
        $encoded = [];
        foreach ($variables as $name => $value) {
            $statics = $name === 'this' ? XdbgObjects::statics(get_class($value)) : [];
            $own = isset($wanted[$name]) ? self::$framePlans[$wanted[$name]] : $shared;
            $encoded[] = (string) $name;
            $encoded[] = XdbgValues::encode($value, $own, $statics);
        }
        return $encoded;
    }

    /** The value as a list of one, or none. A name is looked for in an object's view first. */
    private static function follow($owner, array $keys, bool $isRaw): array
    {
        if (!$keys) {
            return [$owner];
        }
        $key = array_shift($keys);
        $viewed = !$isRaw && is_object($owner) ? XdbgViews::entry($owner, $key) : [];
        $found = $viewed ? self::follow($viewed[0], $keys, $isRaw) : [];
        $raw = $found ? [] : self::entry($owner, $key);
        return $raw ? self::follow($raw[0], $keys, $isRaw) : $found;
    }

    /** The entry as a list of one, or none. */
    private static function entry($owner, string $key): array
    {
        if (!is_object($owner)) {
            return is_array($owner) && array_key_exists($key, $owner) ? [$owner[$key]] : [];
        }
        if (strncmp($key, '::$', 3) === 0) {
            return self::entry(XdbgObjects::statics(get_class($owner)), $key);
        }
        [$properties] = XdbgObjects::open($owner, true);
        foreach (XdbgViews::spellings($owner, $key) as $name) {
            if (array_key_exists($name, $properties)) {
                return [$properties[$name]];
            }
        }
        // PHP code reaches the items of these collections with `[key]`.
        $items = $properties["\0ArrayObject\0storage"] ?? $properties["\0ArrayIterator\0storage"]
            ?? $properties["\0SplDoublyLinkedList\0dllist"] ?? null;
        return is_array($items) ? self::entry($items, $key) : XdbgObjects::computed($owner, $key);
    }
}
