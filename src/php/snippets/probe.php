<?php

/**
 * Has Xdebug trace, profile or cover this script, and writes the notes that a reader needs too.
 * A row of the notes is a topic, two details and a file, with tabs between them.
 */
final class XdbgProbe
{
    /** The objects that get the last word: see __destruct(). */
    private static array $lastObjects = [];
    /** @var resource|false */
    private static $notes = false;
    /** @var resource|false The sidecar takes the trace's name away, so it is opened at once. */
    private static $traceFile = false;
    private static array $noted = [];
    private static string $mode = '';
    private static string $trace = '';
    private static int $pid = 0;
    private static string $assignments = '0';

    /** A folder that only this user can enter, or '' if there is no place for one. */
    public static function makeFolder(string $name): string
    {
        foreach ([sys_get_temp_dir(), ini_get('xdebug.output_dir'), ini_get('upload_tmp_dir'), '/tmp'] as $parent) {
            $folder = "$parent/$name";
            if ($parent && (mkdir($folder, 0700) || (is_dir($folder) && is_writable($folder)))) return realpath($folder);
        }
        return '';
    }

    public static function removeFolder(string $folder): void
    {
        rmdir($folder);
    }

    /** Gives the paths of the notes and of Xdebug's file, if the mode has one, or nothing. */
    public static function start(string $mode, string $stem, array $settings, bool $stopsOnSignal): array
    {
        // An included file would show in get_included_files(), by which old code tells a direct request.
        $folder = dirname($stem);
        if (!defined('XDBG_RESTORED') && is_file("$folder/restore.php")) eval('?>' . file_get_contents("$folder/restore.php"));
        // A fork inherits all of this from its parent.
        $isFork = self::$pid !== 0;
        [self::$mode, self::$pid, self::$noted] = [$mode, self::pid(), []];
        self::$notes = fopen("$stem.notes", 'abe');
        if (!self::$notes) return [];
        // The lock tells the sidecar that this script still runs.
        flock(self::$notes, LOCK_SH);
        self::removeUnwantedFiles($mode);
        if (!$isFork) register_shutdown_function([self::class, 'atShutdown']);
        if ($mode === 'profile') return ["$stem.notes", (string) realpath((string) xdebug_get_profiler_filename())];
        if ($mode === 'coverage') return self::startCoverage() ? ["$stem.notes"] : [];
        if ($stopsOnSignal) {
            pcntl_async_signals(true);
            pcntl_signal(SIGWINCH, [self::class, 'stop']);
        }
        if (xdebug_get_tracefile_name()) xdebug_stop_trace();
        foreach ($settings as $name => $value) self::set($name, $value);
        self::$assignments = $settings['xdebug.collect_assignments'];
        self::suspend();
        // Appending lets the sidecar empty the file at the cap, and is never compressed.
        $options = XDEBUG_TRACE_COMPUTERIZED | XDEBUG_TRACE_APPEND | XDEBUG_TRACE_NAKED_FILENAME;
        self::$trace = (string) xdebug_start_trace("$stem.xt", $options);
        if (self::$trace === '') return [];
        self::$traceFile = fopen(self::$trace, 'rbe');
        return ["$stem.notes", self::$trace];
    }

    /** Our trigger also starts the other modes that the server has. Their files are of no use. */
    public static function removeUnwantedFiles(string $mode): void
    {
        $profile = $mode === 'profile' ? false : xdebug_get_profiler_filename();
        foreach ([$profile, xdebug_get_tracefile_name()] as $file) {
            if ($file && $file !== self::$trace) unlink($file);
        }
    }

    public static function stop(): void
    {
        if (self::$trace !== '' && xdebug_get_tracefile_name() === self::$trace) xdebug_stop_trace();
    }

    /**
     * Keeps the debugger's own work out of the trace. Xdebug would run __debugInfo for its values,
     * and crashes on an assignment where the script has no frame: at its start, and at its end.
     */
    public static function suspend(): void
    {
        self::set('xdebug.collect_assignments', '0');
        xdebug_set_filter(XDEBUG_FILTER_TRACING, XDEBUG_PATH_INCLUDE, ['no such path']);
    }

    public static function resume(): void
    {
        self::set('xdebug.collect_assignments', self::$assignments);
        xdebug_set_filter(XDEBUG_FILTER_TRACING, XDEBUG_FILTER_NONE, []);
    }

    /** This takes effect with the next `resume`. */
    public static function traceAssignments(bool $isOn): void
    {
        self::$assignments = $isOn ? '1' : '0';
    }

    /** Xdebug flushes each row, so the file's size marks this moment. */
    public static function markThrow(int $line, string $property): void
    {
        if (!self::$notes || self::pid() !== self::$pid) return;
        $size = fstat(self::$traceFile)['size'];
        fwrite(self::$notes, "throw\t$size\t$line\t$property\n");
    }

    /** Notes what has not been noted yet. */
    public static function note(): void
    {
        if (!self::$notes || self::pid() !== self::$pid) return;
        if (self::$mode === 'trace') self::noteDefinitions();
        if (self::$mode === 'coverage') self::noteCoverage();
    }

    /**
     * Any of three times may be the last chance for notes: before the application's shutdown
     * functions, after them, and after its destructors.
     */
    public static function atShutdown(): void
    {
        self::untraced(static function (): void {
            $error = error_get_last()['message'] ?? '';
            // Notes need memory of their own, and there may be none left.
            if (strpos($error, 'Allowed memory') === 0) self::set('memory_limit', '-1');
            self::note();
            if (self::pid() !== self::$pid) return;
            fwrite(self::$notes, (stripos($error, '__debuginfo() must') === 0 ? "debugInfoFailed\t\t\t\n" : '') . "end\t\t\t\n");
            register_shutdown_function([self::class, 'untraced'], [self::class, 'note']);
            self::$lastObjects[] = new self();
        });
    }

    /** An object that is made in a destructor is destroyed after all others. */
    public function __destruct()
    {
        self::untraced(static function (): void {
            if (count(self::$lastObjects) < 2) self::$lastObjects[] = new self();
            else self::note();
        });
    }

    /** For what PHP calls at its end, where no frame is left. So nothing here may assign. */
    public static function untraced(callable $work): void
    {
        if (self::$mode === 'trace') self::suspend();
        set_error_handler('max');
        try {
            $work();
        } catch (Throwable $error) {
            // A reader can do without notes, and the application must not fail for them.
        }
        restore_error_handler();
        if (self::$mode === 'trace') self::resume();
    }

    /**
     * Xdebug marks code as examined, and OPcache shares the mark with later requests, which then
     * miss the lines that did not run. So this request compiles for itself. Only its first script
     * has been loaded already.
     */
    private static function startCoverage(): bool
    {
        if (function_exists('opcache_invalidate')) opcache_invalidate(get_included_files()[0] ?? '', true);
        self::set('opcache.enable', '0');
        return xdebug_start_code_coverage(XDEBUG_CC_UNUSED | XDEBUG_CC_DEAD_CODE);
    }

    /** A line that did not run has a minus sign. */
    private static function noteCoverage(): void
    {
        foreach (xdebug_get_code_coverage() as $file => $states) {
            $lines = '';
            foreach ($states as $line => $state) {
                if ($state !== -2) $lines .= ($state > 0 ? $line : -$line) . ',';
            }
            if ((self::$noted[$file] ?? '') !== md5($lines)) fwrite(self::$notes, "covered\t$lines\t\t$file\n");
            self::$noted[$file] = md5($lines);
        }
    }

    /** A trace gives the place of a call, but not of the function that was called. */
    private static function noteDefinitions(): void
    {
        $rows = '';
        foreach (get_defined_functions()['user'] as $name) {
            if (!isset(self::$noted["$name()"])) $rows .= self::row('', new ReflectionFunction($name));
            self::$noted["$name()"] = true;
        }
        foreach (array_merge(get_declared_classes(), get_declared_traits()) as $name) {
            if (!isset(self::$noted[$name])) $rows .= self::classRows(new ReflectionClass($name));
            self::$noted[$name] = true;
        }
        fwrite(self::$notes, $rows);
    }

    private static function classRows(ReflectionClass $class): string
    {
        // Xdebug puts the file of an anonymous class into its name.
        if ($class->isInternal() || $class->isAnonymous()) return '';
        $parent = $class->getParentClass();
        $rows = "class\t$class->name\t" . ($parent ? $parent->name : '') . "\t{$class->getFileName()}\n";
        foreach ($class->getMethods() as $method) {
            if ($method->class === $class->name) $rows .= self::row("$class->name::", $method);
            if (strcasecmp($method->name, '__debugInfo') === 0 && !$method->isInternal()) {
                $rows .= "debugInfo\t$class->name\t\t{$method->getFileName()}\n";
            }
        }
        foreach (PHP_VERSION_ID < 80400 ? [] : $class->getProperties() as $property) {
            foreach ($property->getHooks() as $hook) {
                if ($hook->class === $class->name) $rows .= self::row("$class->name::", $hook);
            }
        }
        return $rows;
    }

    private static function row(string $prefix, ReflectionFunctionAbstract $function): string
    {
        if ($function->isInternal()) return '';
        return "function\t$prefix$function->name\t{$function->getStartLine()}-{$function->getEndLine()}\t{$function->getFileName()}\n";
    }

    /** A private server allows this other name of ini_set(), whatever the real one forbids. */
    private static function set(string $name, string $value): void
    {
        if (function_exists('ini_alter')) ini_alter($name, $value);
        elseif (function_exists('ini_set')) ini_set($name, $value);
    }

    private static function pid(): int
    {
        return function_exists('getmypid') ? getmypid() : 1;
    }
}
