<?php
/**
 * Finds the callback that a framework asked before it refused access. The callback has returned by
 * then, so this reads the framework's own tables, and runs none of the application's code.
 */
final class XdbgRefusals
{
    /** Laravel's gate asks the model's policy if that has the method, and else the ability's callback. */
    public static function gate(): ?array
    {
        $call = self::callOf('Illuminate\Auth\Access\Gate', 'authorize')
            ?? self::callOf('Illuminate\Auth\Access\Gate', 'inspect');
        if (!$call) {
            return self::formRequest();
        }
        [$gate, $ability, $arguments] = [$call['object'], $call['args'][0], $call['args'][1] ?? []];
        $ability = is_object($ability) ? $ability->value : $ability;
        $policy = self::policyOf($gate, is_array($arguments) ? $arguments[0] ?? null : $arguments);
        $method = str_replace('-', '', $ability);
        $named = self::at($gate, 'stringCallbacks', $ability);
        $asked = $policy && method_exists($policy, $method)
            ? new ReflectionMethod($policy, $method)
            : self::reflect($named ? explode('@', $named) + [1 => '__invoke'] : self::at($gate, 'abilities', $ability));
        if (!$asked && (self::at($gate, 'guessPolicyNamesUsingCallback') || ($policy && method_exists($policy, '__call')))) {
            return null;
        }
        $user = $asked ? $asked->getParameters()[0] ?? null : null;
        $takesGuest = $user && (($user->hasType() && $user->allowsNull()) || $user->isOptional());
        return self::describe($asked) + [
            'subject' => $ability,
            'isForGuest' => $asked && !$takesGuest && self::isGuest($gate),
            'mayBeOverruled' => self::at($gate, 'beforeCallbacks') || ($policy && method_exists($policy, 'before')),
        ];
    }

    public static function formRequest(string $method = 'authorize'): ?array
    {
        $call = self::callOf('Illuminate\Foundation\Http\FormRequest', 'validateResolved');
        return $call ? self::describe(self::reflect([$call['object'], $method])) : null;
    }

    /** A form request may build a validator of its own, or add checks to the one from its rules. */
    public static function formRules(): ?array
    {
        $hasOthers = self::formRequest('validator') || self::formRequest('withValidator') || self::formRequest('after');
        return $hasOthers ? null : self::formRequest('rules');
    }

    public static function permissionCallback(): ?array
    {
        $call = self::callOf('WP_REST_Server', 'respond_to_request');
        $asked = self::reflect(self::at($call, 'args', 2, 'permission_callback'));
        return $asked ? self::describe($asked) : null;
    }

    /** Symfony keeps each vote, but only in debug mode. */
    public static function voter(): ?array
    {
        $kernel = self::callOf('Symfony\Component\HttpKernel\Kernel', 'handle');
        foreach (self::at($kernel, 'object', 'container', 'privates') ?? [] as $service) {
            $decision = array_slice(self::at($service, 'decisionLog') ?? [], -1)[0] ?? [];
            if (!isset($decision['voterDetails']) || !empty($decision['result'])) {
                continue;
            }
            $subject = ['subject' => implode(', ', array_filter($decision['attributes'], 'is_string'))];
            $deniers = [];
            foreach ($decision['voterDetails'] as $detail) {
                if ($detail['vote'] === -1) {
                    $method = method_exists($detail['voter'], 'voteOnAttribute') ? 'voteOnAttribute' : 'vote';
                    $deniers[] = self::describe(new ReflectionMethod($detail['voter'], $method))['callback'];
                }
            }
            if ($deniers) {
                return ['callback' => array_shift($deniers), 'others' => $deniers] + $subject;
            }
            if (!array_filter(array_column($decision['voterDetails'], 'vote'))) {
                return $subject + ['hasNoVote' => true];
            }
        }
        return null;
    }

    /** The first rule whose path matches has applied, unless it has another condition, which only the framework can test. */
    public static function accessControl(): ?array
    {
        $listener = self::callOf('Symfony\Component\Security\Http\Firewall\AccessListener', 'authenticate');
        $path = self::at(self::callOf('Symfony\Component\HttpKernel\HttpKernel', 'handleRaw'), 'args', 0, 'pathInfo');
        foreach ($path === null ? [] : self::at($listener, 'object', 'map', 'map') ?? [] as [$matcher]) {
            [$pattern, $conditions] = self::conditionsOf($matcher);
            if ($pattern !== null && !preg_match('{' . $pattern . '}s', rawurldecode($path))) {
                continue;
            }
            return (self::voter() ?? []) + ($pattern !== null && $conditions === 1 ? ['rule' => $pattern] : []);
        }
        return self::voter();
    }

    /** A rule's pattern of the path, and the number of its conditions. Since Symfony 6.2 each is an object. */
    private static function conditionsOf(?object $matcher): array
    {
        $parts = self::at($matcher, 'matchers');
        if (!is_array($parts)) {
            return [self::at($matcher, 'path'), count(array_filter($matcher ? get_mangled_object_vars($matcher) : []))];
        }
        foreach ($parts as $part) {
            if (is_a($part, 'Symfony\Component\HttpFoundation\RequestMatcher\PathRequestMatcher')) {
                return [self::at($part, 'regexp'), count($parts)];
            }
        }
        return [null, count($parts)];
    }

    /** The attribute is checked before its controller runs, so no project line is on the stack. */
    public static function isGranted(): ?array
    {
        $listener = 'Symfony\Component\Security\Http\EventListener\IsGrantedAttributeListener';
        $call = self::callOf($listener, 'onKernelControllerArguments');
        $controller = self::reflect(self::at($call, 'args', 0, 'controllerEvent', 'controller'));
        return (self::voter() ?? []) + self::describe($controller, 'action') + ['link' => '#[IsGranted] guards'];
    }

    /** A route's middleware runs, and its records are looked up, before the route's action runs. */
    public static function matchedRoute(): ?array
    {
        $call = self::callOf('Illuminate\Routing\Router', 'substituteImplicitBindings')
            ?? self::callOf('Illuminate\Routing\Router', 'runRouteWithinStack');
        $route = self::at($call, 'args', 0);
        $uses = self::at($route, 'action', 'uses');
        $action = self::reflect(is_string($uses) ? explode('@', $uses) : $uses);
        return $action ? self::describe($action, 'action') + ['link' => 'the URL matched ' . self::at($route, 'uri') . ', the route of'] : null;
    }

    /** Symfony makes a controller's arguments before it runs, so no project line is on the stack. */
    public static function controllerArguments(): ?array
    {
        $attributes = self::at(self::callOf('Symfony\Component\HttpKernel\HttpKernel', 'handleRaw'), 'args', 0, 'attributes', 'parameters');
        $controller = self::reflect(self::at($attributes, '_controller'));
        $given = [];
        foreach (array_filter(self::at($attributes, '_route_params') ?? [], 'is_scalar') as $name => $value) {
            $given[] = "$name = \"$value\"";
        }
        $link = 'the URL matched' . ($given ? ', with ' . implode(', ', $given) . ',' : '') . ' the route of';
        return $controller ? self::describe($controller, 'action') + ['link' => $link] : null;
    }

    /** The gate has loaded the policy by now, also one that it found by its name. */
    private static function policyOf(object $gate, $model): ?string
    {
        $class = is_object($model) ? get_class($model) : $model;
        if (!is_string($class) || !class_exists($class, false)) {
            return null;
        }
        $policies = self::at($gate, 'policies');
        $name = preg_quote(substr(strrchr("\\$class", '\\'), 1));
        $byName = preg_grep("/\\\\{$name}Policy$/", get_declared_classes());
        $inherited = array_intersect_key($policies, class_parents($class, false) + class_implements($class, false));
        $policy = $policies[$class] ?? self::policyNamedBy([$class]) ?? array_pop($byName)
            ?? array_shift($inherited) ?? self::policyNamedBy(class_parents($class, false));
        return $policy && class_exists($policy, false) ? $policy : null;
    }

    private static function policyNamedBy(array $classes): ?string
    {
        foreach (PHP_VERSION_ID >= 80000 ? $classes : [] as $class) {
            $attributes = (new ReflectionClass($class))->getAttributes('Illuminate\Database\Eloquent\Attributes\UsePolicy');
            if ($attributes) {
                return current($attributes[0]->getArguments());
            }
        }
        return null;
    }

    private static function isGuest(object $gate): bool
    {
        $given = (new ReflectionFunction(self::at($gate, 'userResolver')))->getStaticVariables();
        if (array_key_exists('user', $given)) {
            return $given['user'] === null;
        }
        $guards = self::at($gate, 'container', 'instances', 'auth', 'guards');
        foreach ($guards ?? [] as $guard) {
            if (!property_exists($guard, 'user') || self::at($guard, 'user')) {
                return false;
            }
        }
        return (bool) $guards;
    }

    private static function callOf(string $class, string $method): ?array
    {
        foreach (debug_backtrace() as $call) {
            if ($call['function'] === $method && ($call['object'] ?? null) instanceof $class) {
                return $call;
            }
        }
        return null;
    }

    /** Follows keys and properties of any visibility. */
    private static function at($value, ...$keys)
    {
        foreach ($keys as $key) {
            $all = is_object($value) ? get_mangled_object_vars($value) : (array) $value;
            $private = is_object($value) ? "\0" . get_class($value) . "\0$key" : $key;
            $value = $all[$key] ?? $all["\0*\0$key"] ?? $all[$private] ?? null;
        }
        return $value;
    }

    private static function reflect($callback): ?ReflectionFunctionAbstract
    {
        $isInvoked = is_object($callback) && !$callback instanceof Closure;
        $parts = is_string($callback) ? explode('::', $callback) : ($isInvoked ? [$callback, '__invoke'] : $callback);
        if ($callback instanceof Closure || (is_string($callback) && function_exists($callback))) {
            return new ReflectionFunction($callback);
        }
        $isLoaded = is_array($parts) && (is_object($parts[0]) || class_exists($parts[0], false));
        return $isLoaded && method_exists(...$parts) ? new ReflectionMethod(...$parts) : null;
    }

    private static function describe(?ReflectionFunctionAbstract $asked, string $role = 'callback'): array
    {
        return $asked ? [$role => [
            'name' => $asked instanceof ReflectionMethod ? "$asked->class::$asked->name" : $asked->name,
            'file' => (string) $asked->getFileName(),
            'line' => (int) $asked->getStartLine(),
            'endLine' => (int) $asked->getEndLine(),
        ]] : [];
    }
}
