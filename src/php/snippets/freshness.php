<?php
/** Makes PHP run its files as they are now, and finds those for which it cannot. */
final class XdbgFreshness
{
    /**
     * Runs before the script's first statement, when only $entry has been compiled. $freshDigest is
     * the digest that an earlier call gave for $entry, after which OPcache had no older version.
     */
    public static function refresh(string $entry, ?string $freshDigest): array
    {
        $facts = ['inode' => fileinode($entry), 'entry' => 'fresh', 'others' => 'fresh', 'preloaded' => []];
        if (!self::isOn('enable') || (PHP_SAPI === 'cli' && !self::isOn('enable_cli'))) {
            return $facts;
        }
        $facts['hidesFiles'] = self::wrapsDebugger() || ini_get('opcache.preload');
        $validates = self::isOn('validate_timestamps');
        $delay = (int) ini_get('opcache.revalidate_freq');
        // Without this protection, two versions of a file may be cached under one timestamp.
        $isProtected = (int) ini_get('opcache.file_update_protection') > 0;
        $status = function_exists('opcache_get_status') && function_exists('opcache_invalidate')
            ? opcache_get_status(false)
            : false;
        $counters = $status['opcache_statistics'] ?? null;
        $preloaded = $status['preload_statistics']['scripts'] ?? [];
        foreach ($preloaded as $path) {
            if (filemtime($path) > $counters['start_time']) {
                $facts['preloaded'][] = $path;
            }
        }
        if ($validates && $delay === 0 && $isProtected) {
            return $facts;
        }

        $wasCached = $counters && function_exists('opcache_is_script_cached') && opcache_is_script_cached($entry);
        $checksFromNow = self::set('revalidate_freq', '0') && self::set('validate_timestamps', '1');
        if ($validates && $checksFromNow && $isProtected) {
            $isRecent = filectime($entry) >= time() - $delay - 1;
            if ($wasCached && !opcache_is_script_cached($entry)) {
                $facts['entry'] = 'stale';
                opcache_invalidate($entry, true);
            } elseif (!$counters && $isRecent && PHP_SAPI !== 'cli') {
                $facts['entry'] = 'unknown';
            }
            return $facts;
        }

        if ($counters) {
            $since = max($counters['start_time'], $counters['last_restart_time']);
            $scripts = array_diff_key(opcache_get_status(true)['scripts'] ?? [], array_flip($preloaded));
            $facts['digest'] = md5_file($entry);
            // The entry is compiled before any setting of ours, so it may have no timestamp to go by.
            if ($facts['digest'] === $freshDigest || ($scripts[$entry]['hits'] ?? 0) === 0) {
                unset($scripts[$entry]);
            }
            $dropped = self::dropChanged($scripts, $since, $isProtected, $checksFromNow);
            $facts['entry'] = in_array($entry, $dropped, true) ? 'stale' : 'fresh';
        }
        // The cache on disk cannot be listed, so the script goes without.
        if (!$counters || (!$validates && ini_get('opcache.file_cache'))) {
            $facts['others'] = self::set('enable', '0') ? 'fresh' : 'unknown';
            $facts['entry'] = $wasCached && PHP_SAPI !== 'cli' ? $facts['entry'] : 'unknown';
        }
        return $facts;
    }

    /** Has PHP compile each file anew where Xdebug would not see it otherwise. False where that cannot be. */
    public static function exposeToDebugger(array $paths): array
    {
        $status = ini_get('opcache.preload') && function_exists('opcache_get_status') ? opcache_get_status(false) : [];
        $isWrapped = self::wrapsDebugger();
        $loaded = array_merge($status['preload_statistics']['scripts'] ?? [], $isWrapped ? get_included_files() : []);
        $areSeen = [];
        foreach ($paths as $path) {
            $real = realpath((string) $path);
            $areSeen[] = !$real || (!in_array($real, $loaded, true) && (!$isWrapped || self::bypassCache($real)));
        }
        return $areSeen;
    }

    /** False for a file that is not there. */
    public static function digests(array $paths): array
    {
        clearstatcache();
        return array_map('md5_file', $paths);
    }

    public static function includedAfter(int $count): array
    {
        return array_slice(get_included_files(), $count);
    }

    /** Whether Twig checks its templates' times itself, and else the template of $class if it is newer than its compiled file. */
    public static function twigTemplate(object $twig, string $class): array
    {
        if ($twig->isAutoReload()) {
            return ['reloads' => true];
        }
        $reflection = new ReflectionClass($class);
        $path = $reflection->newInstanceWithoutConstructor()->getSourceContext()->getPath();
        $compiledAt = filemtime($reflection->getFileName());
        return ['reloads' => false, 'outdated' => $compiledAt && filemtime($path) > $compiledAt ? $path : null];
    }

    private static function dropChanged(array $scripts, int $since, bool $isProtected, bool $checksFromNow): array
    {
        $dropped = [];
        foreach ($scripts as $path => $script) {
            $timestamp = $isProtected ? $script['timestamp'] ?? 0 : 0;
            $hasChanged = $timestamp > 0 ? filemtime($path) !== $timestamp : (filectime($path) ?: $since) >= $since;
            // A compiled template is rewritten in the middle of a request, under the same name.
            $mayChange = !($timestamp > 0 && $checksFromNow) && preg_match('/[0-9a-f]{32}\.php$/', $path);
            if (($hasChanged || $mayChange) && opcache_invalidate($path, true)) {
                $dropped[] = $path;
            }
        }
        return $dropped;
    }

    private static function bypassCache(string $path): bool
    {
        return (function_exists('opcache_invalidate') && opcache_invalidate($path, true)) || self::set('enable', '0');
    }

    /** The extension that was loaded last is the first to be asked for a file. */
    private static function wrapsDebugger(): bool
    {
        $order = array_flip(get_loaded_extensions(true));
        return ($order['Zend OPcache'] ?? 0) > ($order['Xdebug'] ?? 0);
    }

    private static function isOn(string $setting): bool
    {
        $value = strtolower((string) ini_get("opcache.$setting"));
        return (int) $value !== 0 || in_array($value, ['on', 'true', 'yes'], true);
    }

    /** The setting lasts for this request only. A server's `php_admin_value` forbids it. */
    private static function set(string $setting, string $value): bool
    {
        $name = "opcache.$setting";
        return ini_get($name) === $value || (function_exists('ini_set') && ini_set($name, $value) !== false);
    }
}
