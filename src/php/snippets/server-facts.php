<?php

/** What decides how a script can be traced or profiled. It changes nothing. */
final class XdbgServerFacts
{
    private const MODES = [
        'develop' => 'Development \w+',
        'coverage' => 'Coverage',
        'profile' => 'Profiler',
        'trace' => 'Tracing',
    ];

    public const SAPI_EXTENSIONS = ['apache2handler', 'cgi-fcgi', 'cli_server', 'frankenphp', 'litespeed'];

    public static function read(): array
    {
        // See XdbgProbe::suspend(): the next line may start a trace of the server's own.
        if (function_exists('ini_alter')) ini_alter('xdebug.collect_assignments', '0');
        // Xdebug starts its profiler with the first code that is not the debugger's own.
        eval('return;');
        $info = self::info();
        $modes = array_keys(array_filter(self::MODES, static fn ($label) => preg_match("/$label\\W+enabled/", $info)));
        return [
            'sapi' => PHP_SAPI,
            'isRequest' => PHP_SAPI !== 'cli' && isset($_SERVER['REQUEST_METHOD']) && empty($_SERVER['FRANKENPHP_WORKER']),
            'script' => (string) realpath($_SERVER['SCRIPT_FILENAME'] ?? ''),
            'modes' => $modes,
            'isProfiling' => in_array('profile', $modes, true) && xdebug_get_profiler_filename(),
            'canSetIni' => function_exists('ini_set') || function_exists('ini_alter'),
            'hasSignals' => function_exists('pcntl_async_signals') && function_exists('pcntl_signal'),
            'triggers' => array_keys(array_intersect_key(['XDEBUG_SESSION' => 1, 'XDEBUG_TRIGGER' => 1], $_COOKIE + $_GET)),
            'addresses' => self::addresses($info),
            'privateFolder' => function_exists('get_cfg_var') ? (string) get_cfg_var('xdbg.folder') : '',
            // Each SAPI brings an extension of its own.
            'extensions' => array_values(array_diff(get_loaded_extensions(), self::SAPI_EXTENSIONS)),
            'caches' => array_keys(array_filter(['OPcache' => ini_get('opcache.enable'), 'APCu' => ini_get('apc.enabled')])),
            // Until 8.4, reading a list of elements rewinds it.
            'rewindsXml' => PHP_VERSION_ID < 80400,
        ];
    }

    /** xdebug_info('mode') came only with 3.1, and nothing else tells where Xdebug has connected. */
    private static function info(): string
    {
        ob_start();
        (new ReflectionExtension('xdebug'))->info();
        // xdebug_info() crashes a worker whose mode came from a variable that php-fpm has since cleared.
        $isCleared = strpos(ob_get_contents(), "'XDEBUG_MODE' env") !== false && !(function_exists('getenv') && getenv('XDEBUG_MODE', true));
        if (!$isCleared) xdebug_info();
        return strip_tags(str_replace('</td>', ' ', ob_get_clean()));
    }

    /** Where xdbg can be reached, the likeliest first. Xdebug does not always say where it dialled. */
    private static function addresses(string $info): array
    {
        if (preg_match('/Connected Client[ =>]+(\S+):(\d+)/', $info, $client)) {
            [$hosts, $port] = [[$client[1]], $client[2]];
        } else {
            $sender = $_SERVER[ini_get('xdebug.client_discovery_header')] ?? $_SERVER['HTTP_X_FORWARDED_FOR'] ?? $_SERVER['REMOTE_ADDR'] ?? '';
            $discovered = ini_get('xdebug.discover_client_host') ? explode(',', $sender)[0] : '';
            [$hosts, $port] = [array_filter([$discovered, ini_get('xdebug.client_host')]), ini_get('xdebug.client_port')];
        }
        return array_map(static fn ($host) => strpos($host, ':') === false ? "$host:$port" : "[$host]:$port", array_values($hosts));
    }
}
