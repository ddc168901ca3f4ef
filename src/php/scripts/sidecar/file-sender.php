<?php

/** Sends the files of traced and profiled scripts to xdbg while they grow. */
final class FileSender
{
    private const CHUNK = 1 << 20;
    /** PHP names the files, and must not get at those of another user by that. */
    public int $owner = -1;
    private Channel $xdbg;
    /** @var array<string, resource> */
    private array $files = [];
    /** @var string[] */
    private array $paths = [];
    private bool $isCapped = false;

    public function __construct(Channel $xdbg)
    {
        $this->xdbg = $xdbg;
    }

    /** Acts on one of xdbg's messages. */
    public function obey(string $type, string $data): void
    {
        if ($type === 'F') {
            [$name, $path] = explode("\0", $data);
            $this->xdbg->send($this->follow($name, $path) ? 'R' : 'E', "unreadable\0$path");
        } elseif ($type === 'C') {
            $this->isCapped = true;
        } elseif ($type === 'Y') {
            $this->sendAll();
            $this->xdbg->send('R');
        }
    }

    /** Sends a little of each file, and says whether there may be more. */
    public function sendSome(): bool
    {
        $hasMore = false;
        foreach ($this->files as $name => $file) {
            if (!$this->isWanted($name)) {
                // Nothing outside PHP can stop Xdebug from writing, but the disk need not fill up.
                ftruncate($file, 0);
                continue;
            }
            $data = (string) fread($file, self::CHUNK);
            if ($data !== '') $this->xdbg->send('D', "$name\0$data");
            $hasMore = $hasMore || strlen($data) === self::CHUNK;
        }
        return $hasMore;
    }

    /** Sends all that has been written so far. It ends even if PHP writes faster than we send. */
    public function sendAll(): void
    {
        $unsent = 0;
        foreach ($this->files as $file) $unsent = max($unsent, fstat($file)['size'] - ftell($file));
        for (; $this->sendSome() && $unsent > 0; $unsent -= self::CHUNK);
    }

    /** Each script holds a lock on its notes until it ends. */
    public function isBeingWritten(): bool
    {
        foreach ($this->files as $name => $file) {
            if (self::isNotes($name) && !flock($file, LOCK_EX | LOCK_NB, $isLocked) && $isLocked) return true;
        }
        return false;
    }

    /** For systems on which an open file cannot be removed. */
    public function removeFiles(): void
    {
        array_map('fclose', $this->files);
        foreach ($this->paths as $path) @unlink($path);
        $this->files = $this->paths = [];
    }

    private function follow(string $name, string $path): bool
    {
        $file = is_file($path) && !is_link($path) ? @fopen($path, 'r+be') : false;
        if (!$file || fstat($file)['uid'] !== $this->owner) return false;
        stream_set_read_buffer($file, 0);
        $this->files[$name] = $file;
        // A file with no name is gone once PHP and the sidecar are, however they end.
        if (!@unlink($path)) $this->paths[] = $path;
        return true;
    }

    private function isWanted(string $name): bool
    {
        return $this->xdbg->isOpen && (!$this->isCapped || self::isNotes($name));
    }

    private static function isNotes(string $name): bool
    {
        return substr($name, -6) === '.notes';
    }
}
