<?php
/** Where an application keeps its secrets, so that xdbg knows what to mask. */
final class XdbgEnvironment
{
    private const MAX_FILE_BYTES = 200000;

    /** The environment, and the text of each `.env` file in or above the script's folder. */
    public static function read(string $script): array
    {
        $files = [];
        for ($path = $script; ($folder = dirname($path)) !== $path; $path = $folder) {
            foreach (glob(addcslashes($folder, '*?[]\\') . '/.env*') ?: [] as $file) {
                $isSample = in_array(pathinfo($file, PATHINFO_EXTENSION), ['example', 'dist', 'sample'], true);
                if (!$isSample && is_file($file)) {
                    $files[] = (string) file_get_contents($file, false, null, 0, self::MAX_FILE_BYTES);
                }
            }
        }
        $variables = [];
        foreach ($_SERVER + (function_exists('getenv') ? getenv() : []) as $name => $value) {
            // A request's own headers and URL are the agent's to see.
            $isOfRequest = strncmp((string) $name, 'HTTP_', 5) === 0 || $name === 'SCRIPT_URI';
            if (is_string($value) && !$isOfRequest) {
                $variables[] = [(string) $name, $value];
            }
        }
        return ['variables' => $variables, 'files' => $files];
    }
}
