<?php
/** Starts a second PHP of the same version, in which the agent's code may fail to compile. */
final class XdbgCompiler
{
    /** Gives what $script printed, or null where no such PHP can be started from here. */
    public static function run(string $script, array $job): ?string
    {
        // The application's handler would take our child for one of its own.
        $watchesChildren = function_exists('pcntl_signal_get_handler') && !is_int(pcntl_signal_get_handler(SIGCHLD));
        if ($watchesChildren || !function_exists('proc_open') || !function_exists('proc_close')) {
            return null;
        }
        $version = PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION;
        $programs = [PHP_BINDIR . "/php$version", PHP_BINDIR . '/php', 'php'];
        foreach (strncmp(PHP_SAPI, 'cli', 3) === 0 ? [PHP_BINARY, ...$programs] : $programs as $program) {
            $output = self::outputOf([$program, '-n', '-r', $script], var_export($job, true));
            if (strpos($output, "xdbg-compiled $version ") !== false) {
                return $output;
            }
        }
        return null;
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
