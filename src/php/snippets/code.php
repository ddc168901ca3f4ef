<?php
/** Runs the agent's code, out of reach of the application's error handler. */
final class XdbgCode
{
    private const HANDLER = [self::class, 'noteWarning'];
    private const LONGEST_TEXT = 4000;

    /** The code of the evaluation that is under way. */
    public static $source;
    /** The variables that repeated code has assigned, on their way back to the frame. */
    public static $written = [];
    /** By breakpoint: why its condition made the engine halt. */
    public static $verdicts = [];
    /** The first warning that the agent's own lines raised. */
    public static $warning;

    /** The value or the error of the evaluation. It stays empty if the code never returns. */
    public static $result = [];

    private static $anyWarning;
    private static $lastErrors;

    /** An evaluation is three commands, so that its end runs even after an `exit`. */
    public static function begin(string $source): void
    {
        self::$source = $source;
        self::$result = [];
        self::$anyWarning = null;
        set_error_handler(self::HANDLER);
        XdbgOutput::begin();
        self::$lastErrors = XdbgLastErrors::read();
    }

    public static function keep($value): void
    {
        self::$result = ['value' => $value];
    }

    public static function fail(Throwable $error): void
    {
        self::$result = ['error' => self::describe($error), 'isSyntax' => $error instanceof CompileError];
    }

    public static function finish(array $plan): array
    {
        $result = self::$result;
        self::$source = self::$result = null;
        try {
            if (array_key_exists('value', $result)) {
                $result['value'] = XdbgReader::path($result, ['value'], $plan);
            }
        } catch (Throwable $error) {
            $result = ['error' => self::describe($error)];
        }
        XdbgLastErrors::restore(self::$lastErrors);
        $result['output'] = substr(XdbgOutput::end(), 0, 16 * self::LONGEST_TEXT) . '';
        // A handler that the code has set lies on top of ours, and is meant to stay.
        $top = set_error_handler(null);
        restore_error_handler();
        restore_error_handler();
        if ($top !== self::HANDLER) {
            $below = set_error_handler(null);
            restore_error_handler();
            if ($below === self::HANDLER) {
                restore_error_handler();
                set_error_handler($top);
            }
        }
        return $result + ['warning' => self::$anyWarning];
    }

    /** Hands over the result of an expression that must run outside the guard's error handler. */
    public static function give($result)
    {
        return $result;
    }

    /** Evaluates on copies of the variables, and gives those of $names that must be written back. */
    public static function evaluateOnCopies(array $variables, array $names): array
    {
        $after = self::bind(function () {
            extract(func_get_arg(0));
            try {
                XdbgCode::keep(eval(XdbgCode::$source));
            } catch (Throwable $__xdbg) {
                XdbgCode::fail($__xdbg);
            }
            return get_defined_vars();
        })($variables);
        $changed = [];
        foreach (array_intersect_key($after, array_flip($names)) as $name => $value) {
            // Comparing arrays that hold themselves is a fatal error.
            if (is_array($value) || !array_key_exists($name, $variables) || $value !== $variables[$name]) {
                $changed[$name] = $value;
            }
        }
        return $changed;
    }

    /** Declares the function of some repeated code. Gives the error, if there is one. */
    public static function define(string $source): ?string
    {
        try {
            eval($source);
            return null;
        } catch (Throwable $error) {
            return self::describe($error);
        }
    }

    /** Runs repeated code. $function gives a closure, which is compiled once and so leaks nothing. */
    public static function run(string $function, array $variables, ?string $calledClass = null)
    {
        self::$warning = null;
        try {
            set_error_handler(self::HANDLER);
            $closure = $function();
            return self::bind($closure, $calledClass)($variables);
        } catch (Throwable $error) {
            return self::describe($error);
        } finally {
            restore_error_handler();
        }
    }

    /** As `run`, for code that calls functions: those may print, or reset `json_last_error()` and its like. */
    public static function runCaptured(string $function, array $variables, ?string $calledClass = null)
    {
        XdbgOutput::begin();
        $lastErrors = XdbgLastErrors::read();
        try {
            return self::run($function, $variables, $calledClass);
        } finally {
            XdbgLastErrors::restore($lastErrors);
            XdbgOutput::end();
        }
    }

    /** A value for a logpoint or a watch. A warning makes it an error: `$nope` is not null. */
    public static function cell($value, array $plan, bool $mayWarn): string
    {
        $printed = XdbgOutput::take();
        // These are the results of `var_dump`, `print_r` and their like, which say nothing.
        if ($printed !== '' && ($value === null || $value === true)) {
            $value = $printed;
        }
        [$warning, self::$warning] = [self::$warning, null];
        if ($warning !== null && !$mayWarn) {
            return "!$warning";
        }
        if (is_int($value)) {
            return "0:1:0i$value:;";
        }
        if (!is_float($value) && !is_bool($value) && $value !== null) {
            XdbgSensitive::tellArguments();
        }
        return XdbgValues::encode($value, $plan);
    }

    public static function failedCell(Throwable $error): string
    {
        self::$warning = null;
        XdbgOutput::take();
        return '!' . self::describe($error);
    }

    /** The engine's condition. It keeps the verdict, so that a halt need not evaluate it again. */
    public static function decide(int $breakpoint, $verdict, bool $stopsOnError): bool
    {
        if ($verdict === true || ($verdict !== false && $stopsOnError)) {
            self::$verdicts[$breakpoint] = $verdict;
            return true;
        }
        return false;
    }

    /** Hands over the verdicts of a halt, and forgets those that the engine left. */
    public static function takeVerdicts(array $verdicts): array
    {
        self::$verdicts = [];
        return $verdicts;
    }

    public static function takeWritten(): array
    {
        [$written, self::$written] = [self::$written, []];
        return $written;
    }

    /** Those of $classes and $functions that exist. None is loaded. */
    public static function existing(array $classes, array $functions): array
    {
        $found = [];
        foreach ($classes as $name) {
            if (class_exists($name, false) || interface_exists($name, false) || trait_exists($name, false)) {
                $found[] = $name;
            }
        }
        return array_merge($found, array_filter($functions, 'function_exists'));
    }

    public static function noteWarning(int $type, string $message, string $file): bool
    {
        // An `include` looks beside the running file, and evaluated code has Xdebug's made-up path.
        if (strpos($message, 'wrapper "xdebug"') !== false) {
            return true;
        }
        $message = substr($message, 0, self::LONGEST_TEXT) . '';
        self::$anyWarning ??= $message;
        if ($type !== E_DEPRECATED && strncmp($file, 'xdebug://', 9) === 0) {
            self::$warning ??= $message;
        }
        return true;
    }

    /** Gives a closure the `$this` and the class of the frame. */
    private static function bind(Closure $closure, ?string $calledClass = null): Closure
    {
        $call = XdbgFrames::current();
        // Without an object, a closure has one class for both `self` and `static`.
        $class = (isset($call['object']) ? null : $calledClass) ?? $call['class'] ?? null;
        // A closure that was bound with no scope has the class Closure, to which none can be bound.
        return Closure::bind($closure, $call['object'] ?? null, $class === 'Closure' ? null : $class);
    }

    private static function describe(Throwable $error): string
    {
        return explode("\0", get_class($error))[0] . ': ' . substr($error->getMessage(), 0, self::LONGEST_TEXT);
    }
}
