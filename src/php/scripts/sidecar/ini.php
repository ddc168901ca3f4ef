<?php

/** The real worker's settings and extensions, as one php.ini for the private server. */
final class PrivateIni
{
    private array $real;
    private string $text = '';
    /** @var array<string, string> */
    private array $values = [];

    /** $changes are the settings in which the private server differs from the real one. */
    public function __construct(array $real, array $changes)
    {
        $this->real = $real;
        // The files are needed only for their extensions, and for names that no extension claims.
        foreach ($real['iniFiles'] as $file) {
            $this->text .= preg_split('/^\s*\[(PATH|HOST)=/mi', (string) @file_get_contents($file))[0] . "\n";
        }
        $this->values = array_merge($real['settings'], $changes);
    }

    public function text(): string
    {
        $text = $this->text;
        foreach ($this->values as $name => $value) $text .= "$name=" . self::quote($value) . "\n";
        return $text;
    }

    /** Adds the extensions that the real server loads in some other way, such as `php -d`. */
    public function addExtensions(array $names): void
    {
        foreach ($names as $name) {
            $file = $name === 'zend opcache' ? 'opcache' : $name;
            $paths = preg_grep('~/' . preg_quote($file, '~') . '\.so$~', $this->real['libraries']);
            $key = in_array($file, ['xdebug', 'opcache'], true) ? 'zend_extension' : 'extension';
            $this->text .= "$key=" . self::quote(reset($paths) ?: $file) . "\n";
        }
    }

    /** The settings that php_admin_value keeps the application from changing. */
    public function locked(): array
    {
        $defaults = ini_get_all();
        $isLocked = function (string $name) use ($defaults): bool {
            // The caches refuse a value once their memory is set up, and the probe changes Xdebug's.
            if (preg_match('/^(opcache|apc|xdebug)\./', $name)) return false;
            return in_array($name, $this->real['systemSettings'], true) && ($defaults[$name]['access'] ?? 0) !== INI_SYSTEM;
        };
        return array_filter($this->values, $isLocked, ARRAY_FILTER_USE_KEY);
    }

    public static function quote(string $value): string
    {
        return '"' . addcslashes($value, '\\"$') . '"';
    }
}
