<?php

/** Takes the real worker's request to a private server, and the response back. */
final class Relay
{
    /** How long a request may go on once xdbg has let go of it. */
    private const ORPHAN_SECONDS = 600;
    private const POLL_MICROSECONDS = 10000;
    private Channel $xdbg;
    private FileSender $files;
    private ?Channel $worker = null;
    private ?Folder $folder = null;
    private ?PrivateServer $server = null;
    private ?float $orphanedAt = null;

    public function __construct(Channel $xdbg, FileSender $files)
    {
        $this->xdbg = $xdbg;
        $this->files = $files;
    }

    /** $order holds the folder's name, the worker's key, the settings to change, and restore.php. */
    public function run(array $order): void
    {
        try {
            [$real, $body] = $this->meetWorker($order['key']);
            if ($order['changesUser']) becomeUserOf($this->worker->socket, $real);
            $this->folder = Folder::create($order['name']);
            $this->files->owner = fileowner($this->folder->path);
            $this->server = PrivateServer::like($real, $this->folder);
            $connection = $this->server->start($order['settings'] + $this->xdebugSettings(), $order['restore']);
            $exchange = $this->server->exchange($body);
            unset($body);
            $this->xdbg->send('R', $this->server->kind());
            // Only xdbg knows that the real worker's script was ended, and will not run as well.
            if ($this->xdbg->receive()[0] !== 'G') return;
            $this->worker->send('G');
            $this->server->admitRequest();
            $this->pass($exchange, $connection);
            $this->awaitEndOfScript();
            $this->passOutput($exchange->logged());
        } finally {
            if ($this->server) $this->server->stop();
            $this->files->sendAll();
            $this->files->removeFiles();
            if ($this->folder) $this->folder->remove();
            if ($this->worker) $this->worker->close();
        }
    }

    /** Gives the worker's description of itself, and the request's body. */
    private function meetWorker(string $key): array
    {
        $context = stream_context_create(XDBG_SOCKET_OPTIONS);
        $listener = @stream_socket_server('tcp://127.0.0.1:0', $code, $message, STREAM_SERVER_BIND | STREAM_SERVER_LISTEN, $context);
        if (!$listener) throw new Refusal('failed', 'it cannot listen on 127.0.0.1');
        $this->xdbg->send('R', stream_socket_get_name($listener, false));
        [$ready, $none] = [[$listener, $this->xdbg->socket], null];
        stream_select($ready, $none, $none, 30);
        $socket = @stream_socket_accept($listener, 0);
        fclose($listener);
        if (!$socket || stream_get_contents($socket, strlen($key)) !== $key) throw new Refusal('elsewhere');
        $this->worker = new Channel($socket);
        $real = unserialize($this->worker->receive()[1], ['allowed_classes' => false]);
        for ($body = ''; ($message = $this->worker->receive())[0] === 'B'; $body .= $message[1]);
        if ($message[0] !== 'E') throw new Refusal('failed', 'the request did not arrive whole');
        return [$real, $body];
    }

    /** The private server dials the address at which we have reached xdbg. */
    private function xdebugSettings(): array
    {
        // The peer's name of a Unix socket is its path on the host.
        $peer = strpos(XDBG_ADDRESS, 'unix://') === 0 ? XDBG_ADDRESS . ':1' : stream_socket_get_name($this->xdbg->socket, true);
        preg_match('/^\[?(.*?)\]?:(\d+)$/', $peer, $address);
        return [
            'xdebug.discover_client_host' => '0',
            'xdebug.client_host' => $address[1],
            'xdebug.client_port' => $address[2],
            'xdebug.output_dir' => $this->folder->path,
        ];
    }

    /** Sends and receives at once, since a script may answer before it has read its body. */
    private function pass(Exchange $exchange, $connection): void
    {
        stream_set_blocking($connection, false);
        $sent = 0;
        while (!$exchange->isComplete && $this->worker->isOpen && !$this->isOverdue()) {
            $this->wait($connection, $sent < strlen($exchange->request));
            if ($sent < strlen($exchange->request)) {
                $count = @fwrite($connection, substr($exchange->request, $sent, 1 << 18));
                $sent = $count === false ? PHP_INT_MAX : $sent + $count;
            }
            $bytes = (string) @fread($connection, 1 << 16);
            if ($bytes === '' && feof($connection)) break;
            foreach ($exchange->take($bytes) as [$type, $data]) $this->worker->send($type, $data);
        }
        if (!$exchange->hasHead) $this->worker->send('H', '502 Bad Gateway');
        foreach ($exchange->logged() as $message) $this->worker->send('L', $message);
        $this->worker->send('E');
        // If the client has gone, the script learns of it as it would from the real server.
        @stream_socket_shutdown($connection, STREAM_SHUT_RDWR);
    }

    /** A script can outlive its response. The one worker drops an empty connection only after it. */
    private function awaitEndOfScript(): void
    {
        $connection = $this->server->connect();
        if ($connection) stream_socket_shutdown($connection, STREAM_SHUT_WR);
        while ($connection && !$this->wait($connection, false) && !$this->isOverdue());
    }

    /** Sends files and obeys xdbg for a moment. True if the connection has something to read. */
    private function wait($connection, bool $isWriting): bool
    {
        $hasMore = $this->files->sendSome();
        $channels = array_filter([$this->xdbg, $this->worker], fn (Channel $channel) => $channel->isOpen);
        [$readable, $writable, $none] = [[$connection, ...array_column($channels, 'socket')], $isWriting ? [$connection] : [], null];
        if (!@stream_select($readable, $writable, $none, 0, $hasMore ? 0 : self::POLL_MICROSECONDS)) return false;
        if (in_array($this->worker->socket, $readable, true)) $this->worker->close();
        if (in_array($this->xdbg->socket, $readable, true)) {
            [$type, $data] = $this->xdbg->receive();
            if ($type === 'K') $this->server->stop();
            if ($type === 'Q') $this->xdbg->close();
            $this->files->obey($type, $data);
        }
        return in_array($connection, $readable, true);
    }

    /** php-fpm also prints what it logs, and the real worker has logged those messages already. */
    private function passOutput(array $logged): void
    {
        $output = $this->server->newOutput();
        foreach ($logged as $message) $output = implode('', explode("PHP message: $message\n", $output, 2));
        if ($output !== '') $this->worker->send('O', $output);
    }

    private function isOverdue(): bool
    {
        if (!$this->xdbg->isOpen) $this->orphanedAt ??= microtime(true);
        return $this->orphanedAt !== null && microtime(true) > $this->orphanedAt + self::ORPHAN_SECONDS;
    }
}
