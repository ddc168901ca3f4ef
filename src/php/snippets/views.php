<?php
/**
 * Finds the parts of an object that its view needs. A path is the names of properties and keys,
 * joined by dots. `viewsForPhp` in `frameworks/views.ts` makes the table.
 */
final class XdbgViews
{
    /** By class: `paths` to read, `fields` by name, and `spread`, the paths whose entries are the object's own. */
    private static $views = [];
    private static $viewClasses = [];
    private static $isInherited = [];

    public static function set(array $views): void
    {
        self::$views = $views;
        self::$viewClasses = [];
    }

    /** The class whose view fits the object. It is empty if there is none. */
    public static function classOf(object $object): string
    {
        return self::$viewClasses[get_class($object)] ??= self::find($object);
    }

    /** The object stands for an array, as a collection does. */
    public static function isList(string $class): bool
    {
        return self::$views[$class]['isList'];
    }

    /** Gives the values at the view's paths, then the properties that a subclass added, then all others. */
    public static function split(object $object, array $properties, string $class): array
    {
        ['paths' => $paths, 'spread' => $spread] = self::$views[$class];
        $parts = $added = $others = [];
        foreach ($paths as $path) {
            foreach (self::follow($object, $path, $properties) as $value) {
                $parts[$path] = $value instanceof stdClass && in_array($path, $spread, true) ? (array) $value : $value;
            }
        }
        foreach ($properties as $key => $value) {
            [$name, $isInherited] = self::$isInherited[$class][$key] ??= self::describe($class, (string) $key);
            if (array_key_exists($name, $parts)) {
                continue;
            } elseif ($isInherited) {
                $others[$key] = $value;
            } else {
                $added[$key] = $value;
            }
        }
        return [$parts, $added, $others];
    }

    /** What the object's view has under $key, as a list of one or none. */
    public static function entry(object $object, string $key): array
    {
        $view = self::$views[self::classOf($object)] ?? ['fields' => [], 'spread' => []];
        $paths = $view['fields'][$key] ?? [];
        foreach ($paths as $path) {
            $found = self::follow($object, $path);
            if (isset($found[0])) {
                return $found;
            }
        }
        foreach ($view['spread'] as $path) {
            $holder = self::follow($object, $path)[0] ?? null;
            $holder = $holder instanceof stdClass ? (array) $holder : $holder;
            if (is_array($holder) && array_key_exists($key, $holder)) {
                return [$holder[$key]];
            }
        }
        return $paths ? self::follow($object, $paths[0]) : [];
    }

    /** Throws where following $keys would load a relation, which the script would then find loaded. */
    public static function refuseLoad($value, array $keys): void
    {
        foreach ($keys as $key) {
            $found = (is_object($value) ? self::entry($value, $key) : []) ?: self::follow($value, $key);
            if (!$found && is_object($value) && self::isRelation($value, $key)) {
                throw new Error("$key is not loaded. To run its query all the same, put the path in parentheses");
            }
            $value = $found[0] ?? null;
        }
    }

    private static function isRelation(object $object, string $name): bool
    {
        $mayLoad = (self::$views[self::classOf($object)]['loadsByMethod'] ?? false) && method_exists($object, $name);
        // A method that gives an Attribute is an accessor.
        $type = $mayLoad ? (new ReflectionMethod($object, $name))->getReturnType() : null;
        return $mayLoad && !($type instanceof ReflectionNamedType && substr($type->getName(), -10) === '\\Attribute');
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

    private static function find(object $object): string
    {
        foreach (self::$views as $class => $view) {
            if ($object instanceof $class) {
                return $class;
            }
        }
        return '';
    }

    /** A property's plain name, and whether $class or a parent of it declares that. */
    private static function describe(string $class, string $key): array
    {
        $parts = explode("\0", $key);
        $name = $parts[count($parts) - 1];
        $isParentsOwn = isset(class_parents($class, false)[$parts[1] ?? '']);
        return [$name, $isParentsOwn || property_exists($class, $name)];
    }

    /** The value as a list of one, or none. $table is that of $value, if it is at hand. */
    private static function follow($value, string $path, ?array $table = null): array
    {
        foreach (explode('.', $path) as $name) {
            $keys = [$name];
            if (is_object($value)) {
                $table ??= XdbgObjects::open($value, false)[0];
                $keys = array_key_exists("\0*\0$name", $table) ? ["\0*\0$name"] : self::spellings($value, $name);
            } else {
                $table = is_array($value) ? $value : [];
            }
            $found = array_intersect_key(array_flip($keys), $table);
            if (!$found) {
                return [];
            }
            [$value, $table] = [$table[array_key_first($found)], null];
        }
        return [$value];
    }
}
