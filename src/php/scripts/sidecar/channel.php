<?php

/** Ends the sidecar with a cause that xdbg knows, and a detail for the user. */
final class Refusal extends Exception
{
    public string $cause;

    public function __construct(string $cause, string $detail = '')
    {
        parent::__construct($detail);
        $this->cause = $cause;
    }
}

/** Messages over a socket. Each is a letter for its type, a 32-bit length and that many bytes. */
final class Channel
{
    /** @var resource */
    public $socket;
    public bool $isOpen = true;

    public function __construct($socket)
    {
        $this->socket = $socket;
        stream_set_timeout($socket, 365 * 24 * 3600);
        // A buffer would hide a waiting message from stream_select().
        stream_set_read_buffer($socket, 0);
        stream_set_chunk_size($socket, 1 << 20);
    }

    public function send(string $type, string $data = ''): void
    {
        $message = $type . pack('N', strlen($data)) . $data;
        if ($this->isOpen && @fwrite($this->socket, $message) !== strlen($message)) $this->close();
    }

    /** Waits for the next message's type and data. The type is '' once the other side has gone. */
    public function receive(): array
    {
        $head = $this->read(5);
        $data = $head === null ? null : $this->read(unpack('N', $head, 1)[1]);
        return $data === null ? ['', ''] : [$head[0], $data];
    }

    public function close(): void
    {
        // Child processes inherit the socket, so closing our copy would not end the connection.
        if ($this->isOpen) @stream_socket_shutdown($this->socket, STREAM_SHUT_RDWR);
        $this->isOpen = false;
    }

    private function read(int $size): ?string
    {
        for ($data = ''; $this->isOpen && strlen($data) < $size; $data .= $more) {
            $more = (string) @fread($this->socket, $size - strlen($data));
            if ($more === '') $this->close();
        }
        return $this->isOpen ? $data : null;
    }
}
