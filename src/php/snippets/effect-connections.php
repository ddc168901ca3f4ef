<?php
/** Describes the calls that open or set up a connection to a database, for XdbgEffects::read. */
final class XdbgConnections
{
    /** PDO::MYSQL_ATTR_USE_BUFFERED_QUERY, which exists only with that driver. */
    private const MYSQL_BUFFERS = 1000;

    /** Whether each PDO connection fails without an exception, by its object's id. */
    private static $isSilent = [];
    private static $hasSqlitePdo = false;
    /** Whether every PDO connection counts the rows of a SELECT, so that 0 means none. */
    private static $countsRows;

    /** Leaves out the arguments that hold the user and the password. */
    public static function connect(array $arguments, string $function): array
    {
        $isMysqli = $function === 'mysqli_connect' || ($arguments[0] ?? null) instanceof mysqli;
        $rest = array_slice($arguments, is_object($arguments[0] ?? null) ? 1 : 0);
        if (!isset($rest[0])) {
            return [];
        }
        $scheme = $isMysqli ? 'mysql:host=' : ($arguments[0] instanceof SQLite3 ? 'sqlite:' : '');
        $database = $isMysqli && !empty($rest[3]) ? ';dbname=' . XdbgEffects::text($rest[3]) : '';
        return ['kind' => 'connection', 'text' => $scheme . XdbgEffects::text($rest[0]) . $database];
    }

    /** PDO::getAttribute() would clear the connection's error, so its mode is taken from the calls that set it. */
    public static function connectPdo(array $arguments, string $function): array
    {
        $isStatic = $function === 'connect';
        $options = $arguments[$isStatic ? 3 : 4] ?? null;
        $mode = (is_array($options) ? $options[PDO::ATTR_ERRMODE] ?? null : null)
            ?? (PHP_VERSION_ID < 80000 ? PDO::ERRMODE_SILENT : PDO::ERRMODE_EXCEPTION);
        // PDO::connect() has no object yet, so its connections get ids that no other takes over.
        $id = $isStatic ? -count(self::$isSilent) - 1 : spl_object_id($arguments[0]);
        $connection = self::connect($arguments, $function);
        self::$hasSqlitePdo = self::$hasSqlitePdo || strncmp($connection['text'] ?? '', 'sqlite:', 7) === 0;
        $driver = explode(':', $connection['text'] ?? '')[0];
        $isBuffered = !is_array($options) || ($options[self::MYSQL_BUFFERS] ?? true);
        self::$countsRows = (self::$countsRows ?? true) && ($driver === 'pgsql' || ($driver === 'mysql' && $isBuffered));
        return $connection + self::noteErrorMode($id, $mode);
    }

    public static function setAttribute(array $arguments): array
    {
        if (($arguments[1] ?? null) === self::MYSQL_BUFFERS && empty($arguments[2])) {
            self::$countsRows = false;
        }
        $isErrorMode = ($arguments[1] ?? null) == PDO::ATTR_ERRMODE;
        return $isErrorMode ? self::noteErrorMode(spl_object_id($arguments[0]), $arguments[2] ?? null) : [];
    }

    private static function noteErrorMode(int $id, $mode): array
    {
        self::$isSilent[$id] = $mode !== PDO::ERRMODE_EXCEPTION;
        return ['hasSilentPdo' => in_array(true, self::$isSilent, true)];
    }

    public static function mysqliConnected(): array
    {
        return ['error' => (string) mysqli_connect_error()];
    }

    /** For a SELECT, some of PDO's drivers count no rows, and SQLite gives the count of the last write. */
    public static function isSelectCount(int $rows): bool
    {
        return self::$countsRows || ($rows > 0 && !self::$hasSqlitePdo);
    }
}
