<?php
/** Keeps what evaluated code prints out of the response, in a way that the code cannot notice. */
final class XdbgOutput
{
    /** Any other output function ends PHP when it is called inside an output handler. */
    private const READERS = ['ob_get_contents', 'ob_get_length', 'ob_get_level', 'ob_get_status', 'ob_list_handlers'];

    public static $isOwnBuffer = false;

    private static $isCapturing = false;
    private static $isInHandler = false;
    private static $printed = '';
    /** The level of the buffer that takes the output, or 0. */
    private static $level = 0;
    /** Where the output begins in the application's buffer. It is null if the buffer is ours. */
    private static $start;
    private static $outerLevel = 0;

    /** Must run in the top frame, from which the whole stack can be seen. */
    public static function begin(): void
    {
        self::$printed = '';
        self::$level = 0;
        self::$isOwnBuffer = false;
        self::$outerLevel = ob_get_level();
        self::$isCapturing = true;
        // PHP drops what is printed inside a handler.
        self::$isInHandler = XdbgFrames::isInOutputHandler();
        self::open();
    }

    public static function end(): string
    {
        // Code that threw may have left buffers open above ours.
        while (self::$level > 0 && ob_get_level() > self::$level && ob_end_flush());
        self::close();
        self::$isCapturing = self::$isInHandler = false;
        return self::$printed;
    }

    /** What has been printed since `begin` or the previous call. */
    public static function take(): string
    {
        if (self::$level === 0 || ob_get_level() !== self::$level || ob_get_length() <= (int) self::$start) {
            return '';
        }
        self::close();
        [$printed, self::$printed] = [self::$printed, ''];
        self::open();
        return $printed;
    }

    /** Stands in for the `ob_` function $name, which then finds the buffers as the application left them. */
    public static function __callStatic(string $name, array $arguments)
    {
        if (!in_array($name, self::READERS, true) && (self::$isInHandler || XdbgFrames::isInOutputHandler())) {
            throw new Error("$name() cannot be used inside an output handler");
        }
        self::close();
        try {
            return $name(...$arguments);
        } finally {
            if (self::$isCapturing && self::$level === 0 && ob_get_level() <= self::$outerLevel) {
                self::open();
            }
        }
    }

    private static function open(): void
    {
        if (self::$isInHandler) {
            return;
        }
        $top = ob_get_status();
        $isPlain = $top && $top['name'] === 'default output handler' && $top['chunk_size'] === 0
            && $top['flags'] & PHP_OUTPUT_HANDLER_CLEANABLE;
        self::$start = $isPlain ? ob_get_length() : null;
        self::$isOwnBuffer = !$isPlain && ob_start();
        self::$level = ob_get_level();
    }

    private static function close(): void
    {
        if (self::$level === 0 || ob_get_level() > self::$level) {
            return;
        }
        if (ob_get_level() === self::$level && self::$start === null) {
            self::$printed .= ob_get_clean();
        } elseif (ob_get_level() === self::$level && ob_get_length() > self::$start) {
            $all = ob_get_contents();
            ob_clean();
            echo substr($all, 0, self::$start);
            self::$printed .= substr($all, self::$start);
        }
        self::$level = 0;
        self::$isOwnBuffer = false;
    }
}
