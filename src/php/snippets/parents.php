<?php
/** Declares this process's classes anew without their code, for the PHP that checks the agent's heirs. */
final class XdbgParents
{
    /** By name in lower case. An outline has what its class inherits from the ancestors that get none. */
    public static function outlines(array $names): array
    {
        $classes = [];
        foreach ($names as $name) {
            if (class_exists($name) || interface_exists($name, false) || trait_exists($name, false)) {
                $class = $classes[strtolower($name)] = new ReflectionClass($name);
                $classes += self::constructorsOwner($class);
            }
        }
        $outlines = [];
        foreach ($classes as $name => $class) {
            $outlines[$name] = $name === strtolower($class->name)
                ? self::outline($class, $classes)
                : 'class_alias(' . var_export($class->name, true) . ',' . var_export($name, true) . ');';
        }
        return $outlines;
    }

    /** PHP checks a constructor only against an abstract one, however far up that is declared. */
    private static function constructorsOwner(ReflectionClass $class): array
    {
        try {
            $owner = $class->getMethod('__construct')->getPrototype()->getDeclaringClass();
            return $owner->isInternal() ? [] : [strtolower($owner->name) => $owner];
        } catch (ReflectionException $none) {
            return [];
        }
    }

    private static function outline(ReflectionClass $class, array $outlined): string
    {
        $isKnown = static fn ($other) => $other->isInternal() || isset($outlined[strtolower($other->name)]);
        for ($base = $class->getParentClass(); $base && !$isKnown($base); $base = $base->getParentClass());
        $isOwn = static fn ($member) => $member->class === $class->name
            || !($member->getDeclaringClass()->isInternal() || ($base && is_a($base->name, $member->class, true)));
        $members = '';
        foreach ($class->getReflectionConstants() as $constant) {
            // An interface's constant would seem ambiguous if it came by two outlines.
            $owner = $constant->getDeclaringClass();
            if (!$constant->isPrivate() && $isOwn($constant) && ($owner == $class || !$owner->isInterface())) {
                $members .= self::modifiers($constant) . " const $constant->name = \\XDBG_DEFAULT;";
            }
        }
        foreach ($class->getProperties() as $property) {
            if ((!$property->isPrivate() || $class->isTrait()) && $isOwn($property)) {
                $members .= self::property($property, $class);
            }
        }
        foreach ($class->getMethods() as $method) {
            if ($isOwn($method)) {
                $members .= self::method($method, $class->isInterface());
            }
        }
        $head = self::head($class, $base ?: null, array_filter($class->getInterfaces(), $isKnown));
        return "namespace {$class->getNamespaceName()}{{$head}{{$members}}}";
    }

    private static function head(ReflectionClass $class, ?ReflectionClass $base, array $knownInterfaces): string
    {
        $name = $class->getShortName();
        if ($class->isTrait()) {
            return "trait $name";
        }
        $interfaces = [];
        foreach ($knownInterfaces as $interface) {
            // PHP keeps an enum's interfaces for enums, and lets no class name Traversable itself.
            $isReserved = in_array($interface->name, ['UnitEnum', 'BackedEnum'], true)
                || ($interface->name === 'Traversable' && array_intersect(['Iterator', 'IteratorAggregate'], $class->getInterfaceNames()));
            if (!$isReserved && !($base && $base->implementsInterface($interface->name))) {
                $interfaces[] = "\\$interface->name";
            }
        }
        $list = implode(',', $interfaces);
        if ($class->isInterface()) {
            return "interface $name" . ($list ? " extends $list" : '');
        }
        return self::modifiers($class) . " class $name" . ($base ? " extends \\$base->name" : '') . ($list ? " implements $list" : '');
    }

    private static function method(ReflectionMethod $method, bool $isInInterface): string
    {
        $parameters = [];
        foreach ($method->getParameters() as $parameter) {
            $hasDefault = $parameter->isOptional() && !$parameter->isVariadic();
            $parameters[] = self::type($parameter->getType(), $method) . ($parameter->isPassedByReference() ? ' &' : ' ')
                . ($parameter->isVariadic() ? '...' : '') . "\$$parameter->name" . ($hasDefault ? ' = \\XDBG_DEFAULT' : '');
        }
        $modifiers = $isInInterface ? ($method->isStatic() ? 'static' : '') : self::modifiers($method);
        $result = $method->hasReturnType() ? ':' . self::type($method->getReturnType(), $method) : '';
        return "$modifiers function " . ($method->returnsReference() ? '&' : '') . "$method->name(" . implode(',', $parameters) . ")$result"
            . ($method->isAbstract() ? ';' : '{}');
    }

    private static function property(ReflectionProperty $property, ReflectionClass $class): string
    {
        $hooks = '';
        foreach (PHP_VERSION_ID < 80400 ? [] : $property->getHooks() as $kind => $hook) {
            // A hook that names its property makes that hold a value.
            $body = $hook->isAbstract() ? ';' : ($property->isVirtual() ? '{}' : "{\$this->$property->name;}");
            $parameter = $kind === 'set' ? '(' . self::type($hook->getParameters()[0]->getType(), $hook) . ' $value)' : '';
            $hooks .= ($hook->isFinal() ? 'final ' : '') . ($hook->returnsReference() ? '&' : '') . $kind . $parameter . $body;
        }
        $modifiers = str_replace($class->isInterface() ? ['virtual', 'abstract'] : 'virtual', '', self::modifiers($property));
        return "$modifiers " . self::type($property->getType(), $property) . " \$$property->name"
            . ($class->isTrait() ? self::defaultOf($property) : '') . ($hooks ? '{' . $hooks . '}' : ';');
    }

    /** PHP refuses a class that declares a trait's property with another default. */
    private static function defaultOf(ReflectionProperty $property): string
    {
        $defaults = $property->getDeclaringClass()->getDefaultProperties();
        return array_key_exists($property->name, $defaults) ? ' = ' . var_export($defaults[$property->name], true) : '';
    }

    private static function modifiers(Reflector $member): string
    {
        return implode(' ', Reflection::getModifierNames($member->getModifiers()));
    }

    private static function type(?ReflectionType $type, Reflector $member): string
    {
        if (!$type instanceof ReflectionNamedType) {
            $parts = [];
            foreach ($type ? $type->getTypes() : [] as $part) {
                $parts[] = $part instanceof ReflectionNamedType ? self::type($part, $member) : '(' . self::type($part, $member) . ')';
            }
            return implode($type instanceof ReflectionUnionType ? '|' : '&', $parts);
        }
        $name = $type->getName();
        $owners = ['self' => $member->class, 'parent' => get_parent_class($member->class)];
        $isNullable = $type->allowsNull() && $name !== 'mixed' && $name !== 'null';
        return ($isNullable ? '?' : '') . ($type->isBuiltin() || $name === 'static' ? $name : '\\' . ($owners[$name] ?? $name));
    }
}
