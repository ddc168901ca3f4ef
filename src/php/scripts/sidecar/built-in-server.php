<?php

/** PHP's own web server: a copy of a real `php -S`, or a substitute for any other server. */
final class BuiltInServer extends PrivateServer
{
    /** As a substitute it serves only this path, which nobody else knows. */
    private string $path = '';
    /**
     * A router runs without the prepended file that turns strangers away. So it is run by a link
     * that is made as the request is sent, and that restore.php removes.
     */
    private string $routerLink = '';

    public function kind(): string
    {
        return 'php -S';
    }

    public function exchange(string $body): Exchange
    {
        $server = $this->real['server'];
        $target = $this->isCopy() ? $server['REQUEST_URI'] : HttpExchange::target($this->path, $server);
        return new HttpExchange($this->real, $target, $body);
    }

    public function admitRequest(): void
    {
        if ($this->routerLink !== '') symlink($this->real['router'], $this->routerLink);
    }

    /** Leaves out the server's own lines about its start and its connections. */
    public function newOutput(): string
    {
        return preg_replace('/^\[[^]]*\] (127\.0\.0\.1:\d+ |PHP \S+ Development Server ).*\n/m', '', parent::newOutput());
    }

    protected function configure(): array
    {
        $listen = self::freeAddress();
        $this->address = "tcp://$listen";
        $program = $this->isCopy() ? $this->real['binary'] : $this->programOfSameVersion();
        $command = [$program, ...$this->iniArguments($program), '-S', $listen, '-t'];
        if (!$this->isCopy()) {
            $name = bin2hex(random_bytes(16)) . '.php';
            $this->path = "/$name";
            return [...$command, $this->linkScript($name)];
        }
        $command[] = $this->real['server']['DOCUMENT_ROOT'];
        if ($this->real['router'] === '') return $command;
        if (PHP_OS_FAMILY === 'Windows') return [...$command, $this->real['router']];
        $this->routerLink = "{$this->folder->path}/router";
        // OPcache would otherwise remember where the link led.
        return [...$command, '-d', 'opcache.revalidate_path=1', $this->routerLink];
    }

    protected function needsPrepend(): bool
    {
        return !$this->isCopy() || $this->real['router'] === '';
    }

    protected function workingFolder(): string
    {
        return $this->real['cwd'];
    }

    private function isCopy(): bool
    {
        return $this->real['sapi'] === 'cli-server';
    }

    private function programOfSameVersion(): string
    {
        foreach ([...$this->real['programs'], PHP_BINARY] as $program) {
            $version = is_executable($program) ? $this->outputOf([$program, '-n', '-v']) : '';
            if (strpos($version, "PHP {$this->real['version']}.") === 0) return $program;
        }
        throw new Refusal('noProgram', $this->real['version']);
    }
}
