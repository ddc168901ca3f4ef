<?php

/** Starts a sidecar from the debugged process, so that it has the same user and container. */
final class XdbgSidecar
{
    /**
     * Tries each program in turn. Unless $0 is sh, the sidecar is left to run on by itself. It must
     * not hold the worker's sockets, or their peers would miss the worker's death.
     */
    private const SHELL = 'exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
    for php; do command -v "$php" >/dev/null || continue
        [ "$0" = sh ] && exec "$php" -n -r "$XDBG_SIDECAR"
        "$php" -n -r "$XDBG_SIDECAR" & exit
    done; echo noProgram';
    /** @var resource[] */
    private static array $children = [];

    /** The command-line programs that may belong to this PHP, the likeliest first. */
    public static function programs(): array
    {
        $names = ['php' . PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION, 'php' . PHP_MAJOR_VERSION . PHP_MINOR_VERSION, 'php'];
        $programs = strpos(PHP_SAPI, 'cli') === 0 ? [PHP_BINARY] : [];
        foreach ([PHP_BINDIR, dirname(PHP_BINARY, 2) . '/bin'] as $folder) {
            foreach ($names as $name) $programs[] = "$folder/$name";
        }
        return [...$programs, 'php'];
    }

    /**
     * Gives "connected", or why not. A sidecar that ends with the request stays our child, and is
     * waited for: the first process of a container may not collect orphans.
     */
    public static function start(array $environment, bool $endsWithRequest): string
    {
        if (!function_exists('proc_open') || !function_exists('proc_close')) return 'disabled';
        $command = PHP_OS_FAMILY === 'Windows'
            ? [dirname(PHP_BINARY) . '\php.exe', '-n', '-r', "eval(getenv('XDBG_SIDECAR'));"]
            : ['/bin/sh', '-c', self::SHELL, $endsWithRequest ? 'sh' : 'background', ...self::programs()];
        foreach (['PATH', 'TMPDIR', 'TEMP', 'SystemRoot', 'LD_LIBRARY_PATH'] as $name) {
            $environment[$name] = function_exists('getenv') ? (string) getenv($name, true) : '';
        }
        $child = proc_open($command, [['pipe', 'r'], ['pipe', 'w'], ['redirect', 1]], $pipes, null, $environment);
        if (!$child) return 'noProgram';
        $answer = trim((string) fgets($pipes[1]));
        array_map('fclose', $pipes);
        if ($answer === 'connected' && ($endsWithRequest || PHP_OS_FAMILY === 'Windows')) self::$children[] = $child;
        else proc_close($child);
        return $answer;
    }

    public static function awaitEnd(): void
    {
        while (self::$children) proc_close(array_pop(self::$children));
    }
}
