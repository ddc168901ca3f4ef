<?php
// Runs one statement of ours under the name of a project file. To Xdebug it is that file, yet none
// of the application's code runs and nothing is written.
class XdbgStandIn
{
    public static $path, $source;
    public $context;
    public function stream_open($path, $mode, $options, &$opened) { $opened = self::$path; return true; }
    public function stream_read($size)
    {
        $part = (string) substr(self::$source, 0, $size);
        self::$source = (string) substr(self::$source, $size);
        return $part;
    }
    public function stream_eof() { return self::$source === ''; }
    public function stream_stat() { return ['size' => strlen(self::$source)]; }
    public function stream_set_option() { return false; }
}
XdbgStandIn::$path = realpath($ask['path']);
XdbgStandIn::$source = '<?php ' . str_repeat("\n", $ask['line'] - 1) . '$proof = true;';
// Until the code of `php -r` has ended, PHP tells Xdebug of no statement.
register_shutdown_function(function () {
    stream_wrapper_unregister('file');
    stream_wrapper_register('file', 'XdbgStandIn');
    include XdbgStandIn::$path;
});
