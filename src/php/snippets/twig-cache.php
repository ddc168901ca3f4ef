<?php
/**
 * Stands in for the cache of a Twig that has none, and keeps nothing beyond the request either.
 * Twig would evaluate its templates, and Xdebug confuses code that was evaluated from one line. Here
 * each is included instead, from a stream with a name of its own.
 */
final class XdbgTwigCache
{
    private static $compiled = [];
    /** PHP sets this on a stream. */
    public $context;
    private $unread = '';

    public static function install(object $twig): void
    {
        if (in_array('twig', stream_get_wrappers(), true) ? self::$compiled : stream_wrapper_register('twig', self::class)) {
            $property = new ReflectionProperty('Twig\Environment', 'cache');
            $property->setAccessible(true);
            $property->setValue($twig, new self());
        }
    }

    public static function source(string $path): ?string
    {
        return self::$compiled[$path] ?? null;
    }

    public function generateKey(): string
    {
        return '';
    }

    public function write(string $key, string $content): void
    {
        $path = 'twig://' . md5($content) . '.php';
        self::$compiled[$path] = $content;
        include $path;
    }

    public function load(): void
    {
    }

    public function getTimestamp(): int
    {
        return 0;
    }

    public function stream_open(string $path): bool
    {
        $this->unread = self::source($path);
        return $this->unread !== null;
    }

    public function stream_read(int $count): string
    {
        $part = substr($this->unread, 0, $count);
        $this->unread = (string) substr($this->unread, $count);
        return $part;
    }

    public function stream_eof(): bool
    {
        return $this->unread === '';
    }

    public function stream_stat(): array
    {
        return [];
    }

    public function stream_set_option(): bool
    {
        return false;
    }

    /** Error pages ask whether a frame's file exists. */
    public function url_stat(): bool
    {
        return false;
    }
}
