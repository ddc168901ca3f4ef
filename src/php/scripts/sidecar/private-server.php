<?php

/** A second server for one request, with the real one's program, settings and environment. */
abstract class PrivateServer
{
    private const START_SECONDS = 10;
    /** The real worker's description of itself: see XdbgRelay::describe(). */
    protected array $real;
    protected Folder $folder;
    protected PrivateIni $ini;
    protected string $address = '';
    /** @var resource|null */
    private $process;
    /** @var resource|null */
    private $output;

    /** The kind that is most like the real server. */
    public static function like(array $real, Folder $folder): self
    {
        if ($real['sapi'] === 'fpm-fcgi' && is_executable($real['binary'])) return new FpmServer($real, $folder);
        if ($real['sapi'] === 'apache2handler' && ApacheServer::isPossible($real)) return new ApacheServer($real, $folder);
        return new BuiltInServer($real, $folder);
    }

    final public function __construct(array $real, Folder $folder)
    {
        $this->real = $real;
        $this->folder = $folder;
    }

    /** Its name, as xdbg shows it. */
    abstract public function kind(): string;

    /** The real worker's request, in the protocol that this server speaks. */
    abstract public function exchange(string $body): Exchange;

    /** Writes its configuration, sets $address, and gives its command line. */
    abstract protected function configure(): array;

    /** Whether the application would see a wrong $_SERVER unless restore.php runs before it. */
    abstract protected function needsPrepend(): bool;

    /** Returns the connection for the request. */
    public function start(array $changes, string $restore)
    {
        $this->ini = new PrivateIni($this->real, $changes + $this->restoring($restore));
        $command = $this->configure();
        $this->folder->write('php.ini', $this->ini->text());
        $log = $this->folder->write('output', '');
        $this->output = fopen($log, 'rbe');
        $streams = [['pipe', 'r'], ['file', $log, 'a'], ['file', $log, 'a']];
        umask($this->real['umask']);
        $this->process = @proc_open($command, $streams, $pipes, $this->workingFolder(), $this->environment()) ?: null;
        if (!$this->process) throw new Refusal('failed', "$command[0] cannot be run");
        $this->folder->tieProcess(proc_get_status($this->process)['pid']);
        for ($deadline = microtime(true) + self::START_SECONDS; microtime(true) < $deadline; usleep(2000)) {
            $connection = $this->connect();
            if ($connection) {
                // What it says as it starts is not the application's.
                $this->newOutput();
                $this->folder->write('client', (string) parse_url('//' . stream_socket_get_name($connection, false), PHP_URL_PORT));
                return $connection;
            }
            if (!proc_get_status($this->process)['running']) break;
        }
        throw new Refusal('failed', trim(substr($this->newOutput(), -300)) ?: "$command[0] did not listen");
    }

    /** Comes just before the request is sent. */
    public function admitRequest(): void
    {
    }

    /** @return resource|false */
    public function connect()
    {
        return @stream_socket_client($this->address, $code, $message, 1);
    }

    /** What the application has written to its standard error since the last call. */
    public function newOutput(): string
    {
        for ($text = ''; ($more = (string) fread($this->output, 65536)) !== ''; $text .= $more);
        return $text;
    }

    public function stop(): void
    {
        if (!$this->process) return;
        for ($tries = 0; $tries < 1000 && proc_get_status($this->process)['running']; $tries++) {
            if ($tries === 0 || $tries === 900) proc_terminate($this->process, $tries === 0 ? 15 : 9);
            usleep(2000);
        }
        $this->process = null;
    }

    protected function workingFolder(): string
    {
        return $this->folder->path;
    }

    /** These would override our settings, or start more workers. restore.php brings them back. */
    protected function environment(array $more = []): array
    {
        $kept = array_diff_key($this->real['environment'], array_flip(['XDEBUG_MODE', 'XDEBUG_CONFIG', 'PHP_CLI_SERVER_WORKERS']));
        $lines = [];
        // proc_open() drops empty values from a map, but not from a list.
        foreach ($more + $kept as $name => $value) $lines[] = "$name=$value";
        return $lines ?: ['XDBG='];
    }

    /** The arguments that make a PHP program read our php.ini alone, with all extensions in it. */
    protected function iniArguments(string $program): array
    {
        $arguments = ['-n', '-c', "{$this->folder->path}/php.ini"];
        $missing = function () use ($program, $arguments): array {
            $this->folder->write('php.ini', $this->ini->text());
            $off = ['-d', 'xdebug.mode=off', '-d', 'opcache.enable=0', '-d', 'opcache.preload='];
            $loaded = preg_split('/\R/', strtolower($this->outputOf([$program, ...$arguments, ...$off, '-m'])));
            return array_diff($this->real['extensions'], $loaded);
        };
        $names = $missing();
        $this->ini->addExtensions($names);
        if (in_array('xdebug', $names, true) && in_array('xdebug', $missing(), true)) {
            throw new Refusal('failed', "$program does not load Xdebug");
        }
        return $arguments;
    }

    protected function outputOf(array $command): string
    {
        $process = @proc_open($command, [['pipe', 'r'], ['pipe', 'w'], ['redirect', 1]], $pipes, null, $this->environment());
        if (!$process) return '';
        $output = stream_get_contents($pipes[1]);
        proc_close($process);
        return $output;
    }

    /** A folder that holds nothing but a link to the real script, by the given name. */
    protected function linkScript(string $name): string
    {
        $root = "{$this->folder->path}/root";
        if (!mkdir($root) || !@symlink($this->real['server']['SCRIPT_FILENAME'], "$root/$name")) {
            throw new Refusal('failed', "the script cannot be linked into $root");
        }
        return $root;
    }

    protected static function freeAddress(): string
    {
        $socket = stream_socket_server('tcp://127.0.0.1:0');
        $address = stream_socket_get_name($socket, false);
        fclose($socket);
        return $address;
    }

    /** Writes restore.php with its data, and gives the settings that lead to it. */
    private function restoring(string $restore): array
    {
        $settings = $this->real['settings'];
        $this->folder->write('restore.php', $restore);
        $data = array_intersect_key($this->real, array_flip(['server', 'env', 'environment', 'getenv', 'files', 'cwd']));
        $changes = ['xdbg.folder' => $this->folder->path];
        if ($this->needsPrepend()) {
            // The probe runs restore.php first. With no probe, the request is a stranger's or xdbg has died.
            $code = "<?php (defined('XDBG_RESTORED') || require_once __DIR__ . '/restore.php')";
            $own = $settings['auto_prepend_file'] ?? '';
            // It stays one statement, so that one step takes the debugger past it.
            if ($own !== '') $code .= ' && require ' . var_export($own, true);
            $changes['auto_prepend_file'] = $this->folder->write('prepend.php', "$code;");
        }
        if (($settings['open_basedir'] ?? '') !== '') {
            $changes['open_basedir'] = $settings['open_basedir'] . PATH_SEPARATOR . $this->folder->path;
        }
        $this->folder->write('request', serialize($data));
        return $changes;
    }
}
