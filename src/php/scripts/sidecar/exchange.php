<?php

/** One request to the private server. Its response becomes messages for the real worker. */
abstract class Exchange
{
    /** The bytes to send. */
    public string $request = '';
    public bool $hasHead = false;
    public bool $isComplete = false;
    /** What the server has sent for the web server's error log. */
    protected string $log = '';
    private string $head = '';

    /** Takes bytes from the server, and gives pairs of a message's type and data. */
    abstract public function take(string $bytes): array;

    /** From the lines of the head: the status, such as "404 Not Found", and the headers. */
    abstract protected function splitHead(array $lines): array;

    /** The messages of error_log(), one by one. */
    public function logged(): array
    {
        return array_slice(preg_split('/(^|; |\n)PHP message: /', rtrim($this->log, "\n")), 1);
    }

    protected function takeResponse(string $bytes): array
    {
        if ($this->hasHead) return [['B', $bytes]];
        $this->head .= $bytes;
        $parts = preg_split('/(^|\r\n)\r\n/', $this->head, 2);
        if (count($parts) < 2) return [];
        $this->hasHead = true;
        [$status, $headers] = $this->splitHead(array_filter(explode("\r\n", $parts[0]), 'strlen'));
        return [['H', implode("\n", [$status, ...$headers])], ['B', $parts[1]]];
    }
}

final class FastCgiExchange extends Exchange
{
    private const BEGIN_REQUEST = 1, END_REQUEST = 3, PARAMS = 4, STDIN = 5, STDOUT = 6, STDERR = 7;
    private const RESPONDER = 1;
    private string $unread = '';

    public function __construct(array $parameters, string $body)
    {
        $this->request = self::record(self::BEGIN_REQUEST, pack('nx6', self::RESPONDER));
        // php-fpm wants each pair whole in one record.
        foreach ($parameters as $name => $value) {
            $sizes = pack('NN', strlen($name) | 0x80000000, strlen($value) | 0x80000000);
            if (strlen("$sizes$name$value") <= 0xffff) $this->request .= self::record(self::PARAMS, "$sizes$name$value");
        }
        $this->request .= self::record(self::PARAMS, '');
        for ($at = 0; $at < strlen($body); $at += 0x8000) $this->request .= self::record(self::STDIN, substr($body, $at, 0x8000));
        $this->request .= self::record(self::STDIN, '');
    }

    public function take(string $bytes): array
    {
        $this->unread .= $bytes;
        $messages = [];
        while (strlen($this->unread) >= 8) {
            ['type' => $type, 'size' => $size, 'padding' => $padding] = unpack('x/Ctype/x2/nsize/Cpadding', $this->unread);
            if (strlen($this->unread) < 8 + $size + $padding) break;
            $data = (string) substr($this->unread, 8, $size);
            $this->unread = (string) substr($this->unread, 8 + $size + $padding);
            if ($type === self::STDOUT) array_push($messages, ...$this->takeResponse($data));
            if ($type === self::STDERR) $this->log .= $data;
            if ($type === self::END_REQUEST) $this->isComplete = true;
        }
        return $messages;
    }

    protected function splitHead(array $lines): array
    {
        $status = preg_grep('/^Status:/i', $lines);
        return [$status ? trim(substr(end($status), 7)) : '200 OK', array_values(array_diff_key($lines, $status))];
    }

    private static function record(int $type, string $data): string
    {
        return pack('CCnnxx', 1, $type, 1, strlen($data)) . $data;
    }
}

/** HTTP/1.0, in which a body is never chunked and ends with the connection. */
final class HttpExchange extends Exchange
{
    public function __construct(array $real, string $target, string $body)
    {
        $lines = ["{$real['server']['REQUEST_METHOD']} $target HTTP/1.0"];
        foreach ($real['headers'] as $name => $value) {
            if (preg_match('/^(Transfer-Encoding|Expect)$/i', $name)) continue;
            if (strcasecmp($name, 'Content-Length') === 0) $value = strlen($body);
            $lines[] = "$name: $value";
        }
        if ($body !== '' && !preg_grep('/^Content-Length:/i', $lines)) $lines[] = 'Content-Length: ' . strlen($body);
        $this->request = implode("\r\n", $lines) . "\r\n\r\n$body";
    }

    /** A path with the query as PHP got it, which the real server may have rewritten. */
    public static function target(string $path, array $server): string
    {
        $target = ($server['QUERY_STRING'] ?? '') === '' ? $path : "$path?{$server['QUERY_STRING']}";
        return preg_replace_callback('/[^\x21-\x7e]|#/', fn ($match) => rawurlencode($match[0]), $target);
    }

    public function take(string $bytes): array
    {
        return $this->takeResponse($bytes);
    }

    protected function splitHead(array $lines): array
    {
        $status = explode(' ', (string) array_shift($lines), 2)[1] ?? '502 Bad Gateway';
        // The real server adds its own.
        return [$status, array_values(preg_grep('/^(Connection|Date|Host|Server):/i', $lines, PREG_GREP_INVERT))];
    }
}
