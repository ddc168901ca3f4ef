<?php

/** The folder in which PHP writes a run's files. Only its owner can enter it. */
final class Folder
{
    public string $path;
    /** @var resource|false */
    private $watchdog = false;
    private array $pipes = [];

    /** From now on the folder goes when the sidecar does, even if the sidecar is killed. */
    public function __construct(string $path)
    {
        $this->path = $path;
        if (PHP_OS_FAMILY === 'Windows') return;
        $script = 'trap "" HUP INT TERM; read -r server && read -r _; ${server:+kill $server}; rm -rf -- "$0"';
        $silence = ['file', '/dev/null', 'w'];
        $this->watchdog = @proc_open(['/bin/sh', '-c', $script, $path], [['pipe', 'r'], $silence, $silence], $this->pipes);
    }

    public static function create(string $name): self
    {
        foreach ([sys_get_temp_dir(), '/tmp', '/var/tmp', '/dev/shm'] as $parent) {
            // The path of a Unix socket holds only about a hundred bytes.
            if (strlen($parent) < 60 && @mkdir("$parent/$name", 0700)) return new self(realpath("$parent/$name"));
        }
        throw new Refusal('unwritable', sys_get_temp_dir());
    }

    /** Has the process ended too if the sidecar is killed. */
    public function tieProcess(int $pid): void
    {
        if ($this->watchdog) fwrite($this->pipes[0], "$pid\n");
    }

    public function write(string $name, string $content): string
    {
        if (@file_put_contents("$this->path/$name", $content) === false) throw new Refusal('unwritable', $this->path);
        return "$this->path/$name";
    }

    public function remove(): void
    {
        self::removeTree($this->path);
        if (!$this->watchdog) return;
        proc_terminate($this->watchdog, 9);
        proc_close($this->watchdog);
        $this->watchdog = false;
    }

    private static function removeTree(string $path): void
    {
        if (is_link($path) || !is_dir($path)) {
            @unlink($path);
            return;
        }
        foreach (array_diff(@scandir($path) ?: [], ['.', '..']) as $name) self::removeTree("$path/$name");
        @rmdir($path);
    }
}
