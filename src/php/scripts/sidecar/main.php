<?php
// A sidecar runs beside the traced PHP, free of its limits, for one job. xdbg's first message says which.

/** Sends the files of scripts that write to $path, until xdbg has had enough. */
function sendFolder(string $path, Channel $xdbg, FileSender $files): void
{
    if (!is_dir($path) || is_link($path) || !is_writable($path)) throw new Refusal('elsewhere');
    $folder = new Folder($path);
    $files->owner = fileowner($path);
    $xdbg->send('R');
    for ($type = 'R'; $xdbg->isOpen && $type !== 'Q';) {
        [$readable, $none] = [[$xdbg->socket], null];
        if (!@stream_select($readable, $none, $none, 0, $files->sendSome() ? 0 : 10000)) continue;
        [$type, $data] = $xdbg->receive();
        $files->obey($type, $data);
    }
    $folder->remove();
    $xdbg->close();
    for (; $files->isBeingWritten(); usleep(100000)) $files->sendSome();
    $files->removeFiles();
    $folder->remove();
}

ini_set('memory_limit', '-1');
ini_set('display_errors', '0');
ini_set('log_errors', '0');
$channel = new Channel($xdbg);
$files = new FileSender($channel);
try {
    $channel->send('R');
    [$type, $data] = $channel->receive();
    if ($type === 'W') sendFolder($data, $channel, $files);
    if ($type === 'S') {
        $parts = explode("\0", $data);
        $order = array_combine(['name', 'key', 'changesUser', 'restore'], array_splice($parts, 0, 4));
        $order['settings'] = array_column(array_chunk($parts, 2), 1, 0);
        (new Relay($channel, $files))->run($order);
    }
} catch (Throwable $error) {
    $channel->send('E', ($error instanceof Refusal ? $error->cause : 'failed') . "\0" . $error->getMessage());
}
$channel->close();
