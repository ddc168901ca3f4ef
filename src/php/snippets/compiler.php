<?php
/** Starts a second PHP of the same version, in which the agent's code may fail to compile. */
final class XdbgCompiler
{
    private const VERSION = PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION;

    /** Gives what $script printed, or null where no such PHP can be started from here. */
    public static function run(string $script, array $job): ?string
    {
        foreach (self::programs() as $program) {
            $output = self::outputOf([$program, '-n', '-r', $script], var_export($job, true));
            if (strpos($output, 'xdbg-compiled ' . self::VERSION . ' ') !== false) {
                return $output;
            }
        }
        return null;
    }

    /** The error that would end a process as it compiles a file of $source. PHP survives a syntax error. */
    public static function fatalErrorIn(string $source): ?string
    {
        $options = ['-n', '-d', 'short_open_tag=' . (int) ini_get('short_open_tag'), '-l'];
        foreach (self::programs() as $program) {
            if (strpos(self::outputOf([$program, '-n', '-v'], ''), 'PHP ' . self::VERSION . '.') === 0) {
                $output = self::outputOf([$program, ...$options], $source);
                return preg_match('/^Fatal error: (.*) in Standard input code( on line \d+)$/m', $output, $error)
                    ? $error[1] . $error[2]
                    : null;
            }
        }
        return null;
    }

    private static function programs(): array
    {
        // The application's handler would take our child for one of its own.
        $watchesChildren = function_exists('pcntl_signal_get_handler') && !is_int(pcntl_signal_get_handler(SIGCHLD));
        if ($watchesChildren || !function_exists('proc_open') || !function_exists('proc_close')) {
            return [];
        }
        $programs = [PHP_BINDIR . '/php' . self::VERSION, PHP_BINDIR . '/php', 'php'];
        return strncmp(PHP_SAPI, 'cli', 3) === 0 ? [PHP_BINARY, ...$programs] : $programs;
    }

    private static function outputOf(array $command, string $input): string
    {
        $process = proc_open($command, [['pipe', 'r'], ['pipe', 'w'], ['redirect', 1]], $pipes);
        if (!$process) {
            return '';
        }
        fwrite($pipes[0], $input);
        fclose($pipes[0]);
        $output = (string) stream_get_contents($pipes[1]);
        proc_close($process);
        return $output;
    }
}
