<?php

/** An Apache of one process with the real one's PHP module. It exits after one connection. */
final class ApacheServer extends PrivateServer
{
    /** Each is loaded if the real server has it as a library. */
    private const NEEDED = ['mpm_prefork', 'unixd', 'authz_core', 'alias'];
    /** Applications ask apache_get_modules() about these, and they do nothing unless configured. */
    private const HARMLESS = ['deflate', 'dir', 'env', 'expires', 'filter', 'headers', 'rewrite', 'setenvif'];

    public static function isPossible(array $real): bool
    {
        return self::library($real, '(apache2|httpd)') && self::library($real, '(lib|mod_)php[\d.]*\.so') &&
            !array_diff(['prefork', 'mod_authz_core'], $real['apacheModules']);
    }

    public function kind(): string
    {
        return 'Apache';
    }

    public function exchange(string $body): Exchange
    {
        $path = $this->hasAliases() ? explode('?', $this->real['server']['REQUEST_URI'] ?? '/')[0] : '/script';
        return new HttpExchange($this->real, HttpExchange::target($path, $this->real['server']), $body);
    }

    protected function configure(): array
    {
        $listen = self::freeAddress();
        $this->address = "tcp://$listen";
        $folder = self::quote($this->folder->path);
        $root = $this->linkScript('script');
        $lines = [];
        foreach ([...self::NEEDED, ...self::HARMLESS] as $name) {
            $file = self::library($this->real, "mod_$name\\.so");
            if ($file) $lines[] = "LoadModule {$name}_module " . self::quote($file);
        }
        $php = $this->real['version'][0] === '7' ? 'php7_module' : 'php_module';
        array_push(
            $lines,
            "LoadModule $php " . self::quote(self::library($this->real, '(lib|mod_)php[\d.]*\.so')),
            "PHPIniDir $folder",
            "DefaultRuntimeDir $folder",
            'PidFile ' . self::quote("{$this->folder->path}/pid"),
            'ErrorLog ' . self::quote("{$this->folder->path}/output"),
            'ServerName localhost',
            "Listen $listen",
            'MaxConnectionsPerChild 1',
            'KeepAlive Off',
            // The real server has applied its own limits already.
            'Timeout 86400',
            'LimitRequestBody 0',
            'LimitRequestFields 0',
            'LimitRequestFieldSize 1048576',
            'LimitRequestLine 1048576',
            'HttpProtocolOptions Unsafe',
            'AllowEncodedSlashes NoDecode',
            'DocumentRoot ' . self::quote($root),
            'SetHandler application/x-httpd-php'
        );
        if ($this->hasAliases()) $lines[] = 'AliasMatch ^ ' . self::quote("$root/script");
        foreach ($this->ini->locked() as $name => $value) {
            $lines[] = "php_admin_value $name " . self::quote($value === '' ? 'none' : $value);
        }
        $config = $this->folder->write('apache.conf', implode("\n", $lines) . "\n");
        return [self::library($this->real, '(apache2|httpd)'), '-X', '-d', $this->folder->path, '-f', $config];
    }

    protected function needsPrepend(): bool
    {
        return true;
    }

    protected function environment(array $more = []): array
    {
        return parent::environment(['PHP_INI_SCAN_DIR' => ''] + $more);
    }

    /** Apache's own lines begin with a date and name one of its messages, such as AH00094. */
    public function newOutput(): string
    {
        return preg_replace('/^\[.*?\] \[\w+:notice\] \[pid [^]]*\] AH\d+: .*\n/m', '', parent::newOutput());
    }

    /** With the real path in the request, filter_input() sees it too. */
    private function hasAliases(): bool
    {
        return in_array('mod_alias', $this->real['apacheModules'], true);
    }

    private static function library(array $real, string $name): string
    {
        return (string) current(preg_grep("~/$name$~", $real['libraries']));
    }

    private static function quote(string $value): string
    {
        return '"' . addcslashes(strtr($value, "\r\n", '  '), '\\"') . '"';
    }
}
