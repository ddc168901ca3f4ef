import type { ProfileKind } from "./profile.ts";

/** What a probe found as its script started. */
export interface ProbeReply {
  /** `refused` when Xdebug's mode does not allow the kind. */
  readonly state: "started" | "refused" | "unwritable";
  readonly folder: string;
}

/** Sets `$started`. The profiler cannot be started from PHP, and often starts after the probe. */
const START: Readonly<Record<ProfileKind, string>> = {
  time: "$started = true;",
  calls: String.raw`
    $running = (string) xdebug_get_tracefile_name();
    $started = strpos($running, $run) !== false;
    if (!$started) {
      if ($running !== '') { xdebug_stop_trace(); unlink($running); }
      $set('xdebug.collect_return', '1');
      $set('xdebug.collect_params', '1');
      $set('xdebug.collect_assignments', '0');
      $set('xdebug.var_display_max_depth', '1');
      $set('xdebug.var_display_max_children', '6');
      $set('xdebug.var_display_max_data', '60');
      $started = (bool) xdebug_start_trace($stem, XDEBUG_TRACE_COMPUTERIZED);
    }`,
  coverage: "$started = xdebug_start_code_coverage(XDEBUG_CC_UNUSED | XDEBUG_CC_DEAD_CODE);",
};

/** Adds to `$notes`, in rows of a topic, a detail and a file. */
const NOTE: Readonly<Record<ProfileKind, string>> = {
  time: String.raw`$notes .= "profile\t\t" . ($profile ? realpath($profile) : '') . "\n";`,
  calls: String.raw`
    foreach (array_merge(get_declared_classes(), get_declared_traits()) as $name) {
      $file = (new ReflectionClass($name))->getFileName();
      if ($file) $notes .= "defined\t$name\t$file\n";
    }
    foreach (get_defined_functions()['user'] as $name) {
      $function = new ReflectionFunction($name);
      $notes .= "defined\t$function->name\t" . $function->getFileName() . "\n";
    }`,
  coverage: String.raw`
    foreach (xdebug_get_code_coverage() as $file => $lines) {
      $notes .= "covered\t";
      foreach ($lines as $line => $state) if ($state !== -2) $notes .= ($state > 0 ? $line : -$line) . ',';
      $notes .= "\t$file\n";
    }`,
};

/**
 * The PHP expression that starts collecting into files named `RUN-SESSION.*`. It writes its notes
 * three times, since any of them may be the last chance: before the application's shutdown
 * functions, after them, and after its destructors (an object made in a destructor goes last).
 * It removes the files that our trigger makes Xdebug's other modes write, and those of a run that
 * was discarded. `max` is an error handler that does nothing.
 */
export function probe(kind: ProfileKind, run: string, session: number): string {
  const code = String.raw`return (static function () {
    set_error_handler('max');
    try {
      $run = '${run}';
      $folder = ini_get('xdebug.output_dir');
      if (!is_dir($folder) || !is_writable($folder)) $folder = sys_get_temp_dir();
      $folder = realpath($folder) ?: $folder;
      $stem = "$folder/$run-${session}";
      if (!touch("$stem.notes")) return "unwritable $folder";
      $set = static function ($name, $value) { if (function_exists('ini_set')) ini_set($name, $value); };
      ${START[kind]}
      $pid = getmypid();
      $write = static function () use ($run, $stem, $pid, $set, $started) {
        if (getmypid() !== $pid) return;
        set_error_handler('max');
        try {
          $set('memory_limit', '-1');
          clearstatcache();
          $isWanted = file_exists("$stem.notes");
          $profile = xdebug_get_profiler_filename();
          $trace = xdebug_get_tracefile_name();
          if ($profile && !($isWanted && ${kind === "time"})) unlink($profile);
          if ($trace && strpos($trace, $run) === false) unlink($trace);
          if (!$isWanted) return;
          $notes = '';
          if ($started) { ${NOTE[kind]} }
          file_put_contents("$stem.notes", $notes . "end\t\t\n");
        } catch (Throwable $error) {
        } finally {
          restore_error_handler();
        }
      };
      register_shutdown_function(static function () use ($write) {
        $write();
        register_shutdown_function($write);
        new class($write) {
          static $kept = [];
          public $write;
          function __construct($write) { $this->write = $write; self::$kept[] = $this; }
          function __destruct() { count(self::$kept) < 2 ? new self($this->write) : ($this->write)(); }
        };
      });
      return ($started ? 'started' : 'refused') . " $folder";
    } finally {
      restore_error_handler();
    }
  })();`;
  // Some engines give the debugger's own code no frames, and its calls would pass for the script's.
  return `eval('${code.replace(/[\\']/g, "\\$&")}')`;
}

export function parseReply(reply: string | undefined): ProbeReply | undefined {
  const [, state, folder = ""] = /^(\w+) (.*)$/s.exec(reply ?? "") ?? [];
  const isKnown = state === "started" || state === "refused" || state === "unwritable";
  return isKnown ? { state, folder } : undefined;
}
