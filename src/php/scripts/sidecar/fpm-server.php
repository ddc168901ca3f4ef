<?php

/** A php-fpm with one worker, on a socket that only its user can reach. */
final class FpmServer extends PrivateServer
{
    public function kind(): string
    {
        return 'php-fpm';
    }

    public function exchange(string $body): Exchange
    {
        // Their effect is already in the settings, and they could undo ours.
        $dropped = ['PHP_VALUE', 'PHP_ADMIN_VALUE', 'XDEBUG_CONFIG', 'XDEBUG_MODE'];
        $parameters = array_diff_key(array_filter($this->real['server'], 'is_string'), array_flip($dropped));
        if ($body !== '') $parameters['CONTENT_LENGTH'] = (string) strlen($body);
        return new FastCgiExchange($parameters, $body);
    }

    protected function configure(): array
    {
        $socket = "{$this->folder->path}/socket";
        $this->address = "unix://$socket";
        $lines = [
            '[global]',
            'error_log = ' . PrivateIni::quote("{$this->folder->path}/output"),
            // Its notices are not the application's.
            'log_level = warning',
            'log_limit = 1048576',
            '[xdbg]',
            'listen = ' . PrivateIni::quote($socket),
            'pm = static',
            'pm.max_children = 1',
            'clear_env = no',
            'security.limit_extensions =',
            'catch_workers_output = yes',
            'decorate_workers_output = no',
        ];
        foreach ($this->ini->locked() as $name => $value) $lines[] = "php_admin_value[$name] = " . PrivateIni::quote($value);
        $config = $this->folder->write('fpm.conf', implode("\n", $lines) . "\n");
        $program = $this->real['binary'];
        return [$program, ...$this->iniArguments($program), '--nodaemonize', '--allow-to-run-as-root', '-y', $config];
    }

    protected function needsPrepend(): bool
    {
        return false;
    }
}
