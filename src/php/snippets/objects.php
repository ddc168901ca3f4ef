<?php
/**
 * Lists what an object holds, without changing it or running the application's code. The object's
 * class decides how, before anything is read.
 *
 * Helper objects are freed in the reverse order of their making, so that the script's later objects
 * get the ids that they would have got anyway.
 */
final class XdbgObjects
{
    /** The SPL copies a whole collection to show it. */
    private const LARGEST_COLLECTION = 20000;

    /** Built-in classes that need a way of their own. The first that fits counts. */
    private const KINDS = [
        'Closure' => 'closure',
        'SimpleXMLElement' => 'simpleXml',
        'DateTimeInterface' => 'cast',
        'DateTimeZone' => 'cast',
        'WeakReference' => 'weakReference',
        'WeakMap' => 'weakMap',
        'GMP' => 'gmp',
        'BcMath\Number' => 'cast',
        'Uri\Rfc3986\Uri' => 'uri',
        'Uri\WhatWg\Url' => 'uri',
        'SplFixedArray' => 'fixedArray',
        'ArrayObject' => 'spl',
        'ArrayIterator' => 'spl',
        'SplDoublyLinkedList' => 'spl',
        'SplHeap' => 'spl',
        'SplPriorityQueue' => 'spl',
        'SplObjectStorage' => 'spl',
        'SplFileInfo' => 'spl',
    ];

    /** By class: its kind, and the nearest built-in class among itself and its parents. */
    private static $classes = [];

    /**
     * Gives the properties by their mangled names, and why they are not all, if they are not.
     * $isAsked: the agent asked for this value, so that reading it may cost more.
     */
    public static function open(object $object, bool $isAsked): array
    {
        [$kind, $builtIn] = self::$classes[get_class($object)] ??= self::classify($object);
        if ($kind === 'plain' || $kind === 'hooked') {
            // A cast runs no hook, and wakes no lazy object.
            $isLazy = PHP_VERSION_ID >= 80400
                && (new ReflectionClass($object))->isUninitializedLazyObject($object);
            $properties = (array) $object;
            XdbgSensitive::tellProperties(get_class($object), $properties);
            return [$properties, $isLazy ? 'lazy' : ($kind === 'hooked' ? $kind : '')];
        }
        if (!$object instanceof Throwable && XdbgFrames::isBeingBuilt($object)) {
            return [[], 'unready'];
        }
        try {
            return self::$kind($object, $builtIn, $isAsked);
        } catch (Throwable $error) {
            // A built-in object refuses to be read when its constructor has not run.
            return [$kind === 'simpleXml' ? [] : get_mangled_object_vars($object), 'unready'];
        }
    }

    /** One property that an extension computes, such as a DOM node's parent, as a list of one or none. */
    public static function computed(object $object, string $name): array
    {
        [$kind] = self::$classes[get_class($object)] ??= self::classify($object);
        // PHP passes a name that the extension does not know on to a subclass's own code.
        $isSafe = $kind === 'extension' && !method_exists($object, '__isset')
            && !method_exists($object, '__get') && !self::isUserProperty($object, $name);
        try {
            return $isSafe && (isset($object->$name) || property_exists($object, $name)) ? [$object->$name] : [];
        } catch (Throwable $error) {
            return [];
        }
    }

    /** A class's static properties, named `::$name`. */
    public static function statics(string $class): array
    {
        $statics = [];
        try {
            $reflection = new ReflectionClass($class);
            // Reading the values evaluates the class's constants, which may load other classes.
            $declared = $reflection->getProperties(ReflectionProperty::IS_STATIC);
            $hasAny = $declared !== [];
            while (array_pop($declared));
            foreach ($hasAny ? $reflection->getStaticProperties() : [] as $name => $value) {
                $statics['::$' . $name] = $value;
            }
        } catch (Throwable $error) {
        }
        return $statics;
    }

    private static function classify(object $object): array
    {
        $builtIn = get_class($object);
        while ($builtIn && !(new ReflectionClass($builtIn))->isInternal()) {
            $builtIn = get_parent_class($builtIn);
        }
        if (!$builtIn || $builtIn === 'stdClass') {
            return [self::hasGetHook(get_class($object)) ? 'hooked' : 'plain', ''];
        }
        foreach (self::KINDS as $class => $kind) {
            if ($object instanceof $class) {
                return [$kind, $builtIn];
            }
        }
        $extension = (new ReflectionClass($builtIn))->getExtensionName();
        $computes = in_array($extension, ['dom', 'mysqli', 'xmlreader'], true) && !$object instanceof Throwable;
        return [$computes ? 'extension' : 'stored', $builtIn];
    }

    private static function hasGetHook(string $class): bool
    {
        $hasOne = false;
        $properties = PHP_VERSION_ID >= 80400 ? (new ReflectionClass($class))->getProperties() : [];
        for (; $property = array_pop($properties); $property = null) {
            $hasOne = $hasOne || isset($property->getHooks()['get']);
        }
        return $hasOne;
    }

    private static function isUserProperty(object $object, string $name): bool
    {
        // Before PHP 8.1 a computed property exists, and yet is not declared.
        return property_exists(get_class($object), $name)
            && !(new ReflectionClass((new ReflectionProperty($object, $name))->class))->isInternal();
    }

    /** Reading such a property makes an object, and crashes PHP 8.4 where no constructor has run. */
    private static function holdsObject(string $class, string $name): bool
    {
        $type = property_exists($class, $name) ? (new ReflectionProperty($class, $name))->getType() : null;
        return $type instanceof ReflectionNamedType && !$type->isBuiltin();
    }

    private static function stored(object $object): array
    {
        return [get_mangled_object_vars($object), ''];
    }

    private static function cast(object $object): array
    {
        return [(array) $object, ''];
    }

    /** These extensions compute their properties, and some of that is slow or clears an error. */
    private static function extension(object $object, string $builtIn, bool $isAsked): array
    {
        $names = $isAsked ? array_keys(get_class_vars($builtIn)) : [];
        $telling = ['nodeName', 'length', 'num_rows', ...$isAsked ? ['textContent'] : []];
        $computed = [];
        foreach ([...$telling, ...$names] as $name) {
            $isCostly = $name === 'stat' || substr($name, -4) === 'HTML' || self::holdsObject($builtIn, $name);
            foreach ($isCostly ? [] : self::computed($object, $name) as $value) {
                if (is_scalar($value)) {
                    $computed[$name] = $value;
                }
            }
        }
        return [$computed + get_mangled_object_vars($object), 'computed'];
    }

    /** Any read of a SimpleXML list rewinds the loop that runs over it. A copy has a cursor of its own. */
    private static function simpleXml(object $object, string $builtIn, bool $isAsked): array
    {
        $canCopy = $isAsked && !method_exists($object, '__destruct') && !method_exists($object, '__clone');
        return $canCopy ? [(array) clone $object, ''] : [[], 'simpleXml'];
    }

    /** Calls the built-in's own `__debugInfo`, and never a subclass's. */
    private static function spl(object $object, string $builtIn): array
    {
        $isCopied = $object instanceof Countable && !$object instanceof SplFileInfo
            && !$object instanceof ArrayObject && !$object instanceof ArrayIterator;
        if ($isCopied && self::callBuiltIn($object, $builtIn, 'count') > self::LARGEST_COLLECTION) {
            return [get_mangled_object_vars($object), 'tooLarge'];
        }
        return [self::callBuiltIn($object, $builtIn, '__debugInfo'), ''];
    }

    /** Before PHP 8.3 a cast leaves a copy of the items in the object, which keeps them alive. */
    private static function fixedArray(object $object, string $builtIn): array
    {
        if (self::callBuiltIn($object, $builtIn, 'getSize') > self::LARGEST_COLLECTION) {
            return [[], 'tooLarge'];
        }
        if (PHP_VERSION_ID >= 80300) {
            return [(array) $object, ''];
        }
        $entries = self::callBuiltIn($object, $builtIn, 'toArray');
        for ($declared = (new ReflectionClass(get_class($object)))->getProperties(); $property = array_pop($declared); $property = null) {
            $property->setAccessible(true);
            if (!$property->isStatic() && !method_exists($object, '__get') && $property->isInitialized($object)) {
                $entries[$property->name] = $property->getValue($object);
            }
        }
        return [$entries, ''];
    }

    private static function weakReference(object $reference): array
    {
        return [['object' => $reference->get()], ''];
    }

    private static function weakMap(object $map): array
    {
        if (count($map) > self::LARGEST_COLLECTION) {
            return [[], 'tooLarge'];
        }
        $pairs = [];
        foreach ($map as $key => $value) {
            $pairs[] = ['key' => $key, 'value' => $value];
        }
        return [$pairs, ''];
    }

    private static function gmp(object $number): array
    {
        return [['num' => gmp_strval($number)], ''];
    }

    private static function uri(object $uri): array
    {
        return [array_filter($uri->__debugInfo(), 'is_scalar'), ''];
    }

    private static function closure(Closure $closure): array
    {
        $function = new ReflectionFunction($closure);
        $list = $function->getParameters();
        $parameters = [];
        while ($list) {
            $parameter = array_pop($list);
            $name = ($parameter->isPassedByReference() ? '&$' : '$') . $parameter->name;
            $parameters = [$name => $parameter->isOptional() ? '<optional>' : '<required>'] + $parameters;
            $parameter = null;
        }
        // From PHP 8.1, reading a closure's static variables could run a constructor.
        $used = PHP_VERSION_ID >= 80100 ? $function->getClosureUsedVariables() : $function->getStaticVariables();
        $own = $function->getClosureThis();
        $file = $function->getFileName();
        return [
            ($used ? ['static' => $used] : [])
                + ($own === null ? [] : ['this' => $own])
                + ($parameters ? ['parameter' => $parameters] : [])
                + ($file ? ['file' => $file, 'line' => $function->getStartLine()] : []),
            '',
        ];
    }

    private static function callBuiltIn(object $object, string $builtIn, string $method)
    {
        return (new ReflectionMethod($builtIn, $method))->invoke($object);
    }
}
