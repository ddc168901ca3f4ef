<?php
/**
 * Checks what the agent's `eval` or `include` is about to compile, which is known only as it runs.
 * The operand is assigned to a property of this class, so that the code needs no closing bracket.
 */
final class XdbgLoads
{
    /** By the hash of a source: its compile error, or false. */
    private static $errors = [];

    public static function check(): self
    {
        return new self();
    }

    /** $how is `eval`, `include` or `once`. */
    public function __set(string $how, $operand): void
    {
        $source = is_string($operand) ? self::sourceOf($how, $operand) : null;
        if ($source === null) {
            return;
        }
        $error = (self::$errors[md5($source)] ??= XdbgCompiler::fatalErrorIn($source) ?? false) ?: self::redeclaration($source);
        if ($error) {
            throw new CompileError($how === 'eval' ? $error : "$error in $operand");
        }
    }

    private static function sourceOf(string $how, string $operand): ?string
    {
        if ($how === 'eval') {
            return "<?php $operand";
        }
        $path = stream_resolve_include_path($operand);
        $isSkipped = !$path || !is_file($path) || ($how === 'once' && in_array($path, get_included_files(), true));
        return $isSkipped ? null : (string) file_get_contents($path);
    }

    /** Looks at the functions and classes that the source declares outside all blocks. */
    private static function redeclaration(string $source): ?string
    {
        [$namespace, $depth, $words] = ['', 0, []];
        foreach (function_exists('token_get_all') ? token_get_all($source) : [] as $token) {
            [$kind, $text] = is_array($token) ? $token : [$token, $token];
            if (in_array($kind, [T_WHITESPACE, T_COMMENT, T_DOC_COMMENT, T_OPEN_TAG], true)) {
                continue;
            }
            // The words are those of the statement so far.
            [$first, $last] = [strtolower($words[0] ?? ''), strtolower((string) end($words))];
            if ($first === 'namespace' && $kind === ';') {
                $namespace = implode(array_slice($words, 1)) . '\\';
            }
            // What follows a guard may be meant to be skipped.
            if ($depth === 0 && $kind === T_IF) {
                return null;
            }
            if ($depth === 0 && $kind === T_STRING && $first !== 'use') {
                $isType = in_array($last, ['class', 'interface', 'trait', 'enum'], true);
                if (XdbgCode::existing($isType ? [$namespace . $text] : [], $last === 'function' ? [$namespace . $text] : [])) {
                    return "$namespace$text is already declared";
                }
            }
            $depth += (int) in_array($kind, ['{', T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES], true) - (int) ($kind === '}');
            $words[] = $text;
            if (in_array($kind, [';', '{', '}'], true)) {
                $words = [];
            }
        }
        return null;
    }
}
