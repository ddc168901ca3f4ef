<?php
/** Starts a profile, a trace or coverage, and notes at the script's end what a reader will need. */
final class XdbgProfile
{
    /** Values in a trace of calls are only a hint at what went by. */
    private const TRACE_SETTINGS = [
        'xdebug.collect_return' => '1',
        'xdebug.collect_params' => '1',
        'xdebug.collect_assignments' => '0',
        'xdebug.var_display_max_depth' => '1',
        'xdebug.var_display_max_children' => '6',
        'xdebug.var_display_max_data' => '60',
    ];

    private static $kind, $run, $stem, $pid, $isStarted;
    /** Objects whose destructors run as the script ends. */
    private static $kept = [];

    /** $kind is time, calls or coverage. The files are named RUN-SESSION.*. */
    public static function start(string $kind, string $run, int $session): array
    {
        $folder = ini_get('xdebug.output_dir');
        if (!is_dir($folder) || !is_writable($folder)) {
            $folder = sys_get_temp_dir();
        }
        $folder = realpath($folder) ?: $folder;
        [self::$kind, self::$run, self::$stem, self::$pid] = [$kind, $run, "$folder/$run-$session", getmypid()];
        if (!touch(self::$stem . '.notes')) {
            return ['state' => 'unwritable', 'folder' => $folder];
        }
        // The profiler cannot be started from PHP, and often starts only after this call.
        self::$isStarted = $kind === 'time' || ($kind === 'calls'
            ? self::startTrace()
            : xdebug_start_code_coverage(XDEBUG_CC_UNUSED | XDEBUG_CC_DEAD_CODE));
        register_shutdown_function([self::class, 'shutDown']);
        return ['state' => self::$isStarted ? 'started' : 'refused', 'folder' => $folder];
    }

    /**
     * The notes are written three times, since any may be the last chance: before the application's
     * shutdown functions, after them, and after its destructors.
     */
    public static function shutDown(): void
    {
        self::save();
        register_shutdown_function([self::class, 'save']);
        self::$kept[] = new self();
    }

    /** An object that is made in a destructor goes last. */
    public function __destruct()
    {
        if (count(self::$kept) < 2) {
            self::$kept[] = new self();
        } else {
            self::save();
        }
    }

    public static function save(): void
    {
        // A forked child inherits the shutdown functions, and has a session of its own.
        if (getmypid() === self::$pid) {
            XdbgGuard::call([self::class, 'writeNotes'], []);
        }
    }

    /** It also removes what our trigger made Xdebug's other modes write, and a discarded run's files. */
    public static function writeNotes(): void
    {
        self::set('memory_limit', '-1');
        clearstatcache();
        $isWanted = file_exists(self::$stem . '.notes');
        $profile = xdebug_get_profiler_filename();
        $trace = xdebug_get_tracefile_name();
        if ($profile && !($isWanted && self::$kind === 'time')) {
            unlink($profile);
        }
        if ($trace && strpos($trace, self::$run) === false) {
            unlink($trace);
        }
        if ($isWanted) {
            file_put_contents(self::$stem . '.notes', (self::$isStarted ? self::notes($profile) : '') . "end\t\t\n");
        }
    }

    /** Rows of a topic, a detail and a file. */
    private static function notes($profile): string
    {
        if (self::$kind === 'time') {
            return "profile\t\t" . ($profile ? realpath($profile) : '') . "\n";
        }
        return self::$kind === 'calls' ? self::definitions() : self::coverage();
    }

    private static function definitions(): string
    {
        $notes = '';
        foreach (array_merge(get_declared_classes(), get_declared_traits()) as $name) {
            $file = (new ReflectionClass($name))->getFileName();
            $notes .= $file ? "defined\t$name\t$file\n" : '';
        }
        foreach (get_defined_functions()['user'] as $name) {
            $function = new ReflectionFunction($name);
            $notes .= "defined\t$function->name\t{$function->getFileName()}\n";
        }
        return $notes;
    }

    /** A line that did not run gets a minus sign. Xdebug marks dead code with -2. */
    private static function coverage(): string
    {
        $notes = '';
        foreach (xdebug_get_code_coverage() as $file => $lines) {
            $notes .= "covered\t";
            foreach ($lines as $line => $state) {
                $notes .= $state === -2 ? '' : ($state > 0 ? $line : -$line) . ',';
            }
            $notes .= "\t$file\n";
        }
        return $notes;
    }

    private static function startTrace(): bool
    {
        $running = (string) xdebug_get_tracefile_name();
        if (strpos($running, self::$run) !== false) {
            return true;
        }
        if ($running !== '') {
            xdebug_stop_trace();
            unlink($running);
        }
        foreach (self::TRACE_SETTINGS as $name => $value) {
            self::set($name, $value);
        }
        return (bool) xdebug_start_trace(self::$stem, XDEBUG_TRACE_COMPUTERIZED);
    }

    private static function set(string $name, string $value): void
    {
        if (function_exists('ini_set')) {
            ini_set($name, $value);
        }
    }
}
