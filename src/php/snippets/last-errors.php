<?php
/** Puts back `json_last_error()` and `preg_last_error()`. PHP cannot set them, so this makes the same mistake again. */
final class XdbgLastErrors
{
    public static function read(): array
    {
        return [function_exists('json_last_error') ? json_last_error() : 0, preg_last_error()];
    }

    public static function restore(array $codes): void
    {
        [$json, $preg] = self::read();
        if ($json !== $codes[0]) {
            self::repeatJsonError($codes[0]);
        }
        if ($preg !== $codes[1]) {
            self::repeatPregError($codes[1]);
        }
    }

    private static function repeatJsonError(int $code): void
    {
        $texts = [
            JSON_ERROR_NONE => '0', JSON_ERROR_DEPTH => '[[[]]]', JSON_ERROR_STATE_MISMATCH => '[}',
            JSON_ERROR_CTRL_CHAR => "\"\x01\"", JSON_ERROR_SYNTAX => '{', JSON_ERROR_UTF8 => "\"\xff\"",
            JSON_ERROR_INVALID_PROPERTY_NAME => '{"\u0000":0}', JSON_ERROR_UTF16 => '"\ud800"',
        ];
        if (isset($texts[$code])) {
            json_decode($texts[$code], false, 2);
            return;
        }
        $loop = [];
        $loop[] = &$loop;
        json_encode([JSON_ERROR_INF_OR_NAN => INF, JSON_ERROR_RECURSION => $loop][$code] ?? stream_context_create());
        $loop = null;
    }

    private static function repeatPregError(int $code): void
    {
        [$pattern, $subject, $offset] = [
            PREG_NO_ERROR => ['/a/', 'a', 0],
            PREG_INTERNAL_ERROR => ['/a/', 'a', 2],
            PREG_BACKTRACK_LIMIT_ERROR => ['/(*NO_JIT)(*LIMIT_MATCH=1)(a|b)*c/', 'abc', 0],
            PREG_RECURSION_LIMIT_ERROR => ['/(*NO_JIT)(*LIMIT_RECURSION=1)(a|b)*c/', 'abc', 0],
            PREG_BAD_UTF8_ERROR => ['/a/u', "\xff", 0],
            PREG_BAD_UTF8_OFFSET_ERROR => ['/a/u', "\xc3\xa9", 1],
        ][$code] ?? ['/^(a|b)*$/', str_repeat('a', 50000), 0];
        preg_match($pattern, $subject, $matches, 0, $offset);
    }
}
