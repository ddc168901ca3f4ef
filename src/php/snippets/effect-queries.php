<?php
/** Describes the calls that send queries, for XdbgEffects::read. */
final class XdbgQueries
{
    private const MAX_VALUE_BYTES = 200;
    private const MAX_VALUES = 50;
    private const UNSEEN = '(not seen)';

    /** The SQL and the bound values of each prepared statement, by its object's id. */
    private static $statements = [];
    /** The id of the connection of the latest multi_query(), until that fails or another query follows on it. */
    private static $multiQueryLink;

    private static function queryOf($sql, $values = [], array $literals = []): array
    {
        $values = is_array($values) ? $values : [];
        $count = count($values + $literals);
        foreach (array_slice($values, 0, self::MAX_VALUES, true) as $key => $value) {
            $literals[$key] = self::literal($value);
        }
        ksort($literals);
        $kept = array_slice($literals, 0, self::MAX_VALUES, true);
        return [
            'kind' => 'query',
            'text' => XdbgEffects::text($sql),
            'parameters' => array_map(null, array_keys($kept), $kept),
            'parameterCount' => $count,
        ];
    }

    public static function query(array $arguments): array
    {
        return self::queryOf($arguments[1], $arguments[2] ?? []);
    }

    public static function transaction(array $arguments, string $function): array
    {
        $verb = stripos($function, 'begin') === false ? str_replace('mysqli_', '', $function) : 'begin';
        return self::queryOf(strtoupper($verb));
    }

    public static function autocommit(array $arguments): array
    {
        return self::queryOf('SET autocommit=' . ($arguments[1] ? 1 : 0));
    }

    /** multi_query() returns after its first statement. The others tell of a failure as their results are fetched. */
    public static function multiQueryEnded(array $arguments): array
    {
        $ended = self::queryEnded($arguments);
        self::$multiQueryLink = $ended['error'] ? null : spl_object_id($arguments[0]);
        return mysqli_more_results($arguments[0]) ? ['rows' => -1, 'unseen' => 'later results'] + $ended : $ended;
    }

    public static function laterResult(array $arguments): array
    {
        if (self::$multiQueryLink !== spl_object_id($arguments[0])) {
            return [];
        }
        $error = mysqli_error($arguments[0]);
        self::$multiQueryLink = $error ? null : self::$multiQueryLink;
        return ['laterResult' => ['error' => $error] + (mysqli_more_results($arguments[0]) ? ['unseen' => 'later results'] : [])];
    }

    /** A new statement's id is the one that PHP will hand out next, which a probe object reveals. */
    public static function prepare(array $arguments): array
    {
        [$owner, $sql] = $arguments;
        $database = $owner instanceof SQLite3 ? WeakReference::create($owner) : null;
        $id = spl_object_id($owner instanceof mysqli_stmt ? $owner : new stdClass());
        self::$statements[$id] = ['sql' => XdbgEffects::text($sql), 'database' => $database];
        return [];
    }

    /** Preparing is an effect only when it fails. */
    public static function prepared(array $arguments): array
    {
        $error = self::queryEnded($arguments)['error'];
        return $error ? self::queryOf($arguments[1]) + ['error' => $error] : [];
    }

    private static function &statement(object $statement): array
    {
        $known = &self::$statements[spl_object_id($statement)];
        $sql = $statement instanceof PDOStatement ? XdbgEffects::text($statement->queryString) : null;
        if (!$known || ($sql !== null && $known['sql'] !== $sql)) {
            $known = ['sql' => $sql ?? '(a statement that was prepared unseen)'];
        }
        return $known;
    }

    public static function bind(array $arguments): array
    {
        $known = &self::statement($arguments[0]);
        $key = self::keyOf($arguments[1]);
        unset($known['variables'][$key], $known['copies'][$key]);
        $known['literals'][$key] = self::literal($arguments[2]);
        $known['boundAnew'][$key] = true;
        return [];
    }

    /** A bound variable is read when the statement runs. `$options` has the caller's variables, and its line's calls. */
    public static function bindVariables(array $arguments, string $function, array $options): array
    {
        $known = &self::statement($arguments[0]);
        $positions = $function === 'bindParam'
            ? [self::keyOf($arguments[1]) => 2]
            : array_slice(array_keys($arguments), 2);
        $scope = XdbgOperands::scope($options['variables'], $function);
        $operands = XdbgOperands::ofCall($options['calls'], $arguments, $scope);
        foreach ($positions as $key => $position) {
            $found = XdbgOperands::find($operands[$position] ?? null, $scope);
            unset($known['variables'][$key], $known['copies'][$key]);
            $known['boundAnew'][$key] = true;
            if (isset($found['id']) && !$found['operand']['steps']) {
                $known['variables'][$key] = &$scope[$found['operand']['variable']];
            } else {
                // Binding makes a missing element NULL, and the script sets it afterwards.
                $known['literals'][$key] = $arguments[$position] === null ? self::UNSEEN : self::literal($arguments[$position]);
                $known['copies'][$key] = isset($found['id']) ? ['id' => $found['id'], 'operand' => $found['operand']] : [];
            }
        }
        return [];
    }

    private static function keyOf($parameter)
    {
        return is_string($parameter) ? ltrim($parameter, ':') : $parameter;
    }

    public static function execute(array $arguments, string $function, array $variables): array
    {
        $known = &self::statement($arguments[0]);
        $isPdo = $arguments[0] instanceof PDOStatement;
        if (is_array($arguments[1] ?? null)) {
            $query = self::queryOf($known['sql'], $arguments[1]);
            // PDO binds these in place of all earlier values.
            if ($isPdo) {
                $known = ['sql' => $known['sql']];
                foreach ($query['parameters'] as [$key, $literal]) {
                    $known['literals'][is_int($key) ? $key + 1 : self::keyOf($key)] = $literal;
                }
            }
            return $query;
        }
        if ($isPdo) {
            self::dropOthersValues($known, $arguments[0]);
        }
        $known['boundAnew'] = [];
        [$literals, $areValuesEarly] = [$known['literals'] ?? [], false];
        $scope = empty($known['copies']) ? [] : XdbgOperands::scope($variables, $function);
        foreach ($known['copies'] ?? [] as $key => $bound) {
            $found = XdbgOperands::find($bound['operand'] ?? null, $scope);
            if ($found && $found['id'] === $bound['id']) {
                $literals[$key] = self::literal($found['value']);
            } else {
                $areValuesEarly = $areValuesEarly || $literals[$key] !== self::UNSEEN;
            }
        }
        return self::queryOf($known['sql'], $known['variables'] ?? [], $literals) + ['areValuesEarly' => $areValuesEarly];
    }

    /** A new statement may have the id and the SQL of a freed one. Then it has fewer values than are known. */
    private static function dropOthersValues(array &$known, PDOStatement $statement): void
    {
        $bound = ($known['literals'] ?? []) + ($known['variables'] ?? []);
        $anew = $known['boundAnew'] ?? [];
        // No buffer can be opened while an output handler runs.
        if (!array_diff_key($bound, $anew) || array_diff(ob_list_handlers(), ['default output handler'])) {
            return;
        }
        ob_start();
        self::own('PDOStatement', 'debugDumpParams', $statement);
        $parts = explode("\nParams:", ob_get_clean());
        $isOthers = count($parts) > 1 && (int) end($parts) < count($bound);
        foreach ($isOthers ? ['literals', 'variables', 'copies'] : [] as $table) {
            $known[$table] = array_intersect_key($known[$table] ?? [], $anew);
        }
    }

    public static function clearValues(array $arguments): array
    {
        $known = &self::statement($arguments[0]);
        unset($known['literals'], $known['variables'], $known['copies']);
        return [];
    }

    public static function queryEnded(array $arguments): array
    {
        $subject = $arguments[0];
        if ($subject instanceof SQLite3Stmt) {
            $subject = self::statement($subject)['database']->get();
        }
        if ($subject instanceof SQLite3) {
            // SQLite's codes 100 and 101 mean "a row" and "done".
            $isFine = in_array(self::own('SQLite3', 'lastErrorCode', $subject), [0, 100, 101], true);
            return ['error' => $isFine ? '' : self::own('SQLite3', 'lastErrorMsg', $subject)];
        }
        if ($subject instanceof mysqli) {
            self::$multiQueryLink = self::$multiQueryLink === spl_object_id($subject) ? null : self::$multiQueryLink;
            return ['error' => mysqli_error($subject), 'rows' => (int) mysqli_affected_rows($subject)];
        }
        if ($subject instanceof mysqli_stmt) {
            return ['error' => mysqli_stmt_error($subject), 'rows' => (int) mysqli_stmt_affected_rows($subject)];
        }
        $class = $subject instanceof PDO ? 'PDO' : 'PDOStatement';
        [$state, , $message] = self::own($class, 'errorInfo', $subject) + [2 => null];
        $ended = ['error' => (string) $state === '' || $state === '00000' ? '' : $message ?? "SQLSTATE $state"];
        if ($class === 'PDOStatement') {
            $rows = self::own($class, 'rowCount', $subject);
            $isCounted = XdbgConnections::isSelectCount($rows) || self::own($class, 'columnCount', $subject) === 0;
            $ended['rows'] = $isCounted ? $rows : -1;
        }
        return $ended;
    }

    public static function postgres(array $arguments, string $function): array
    {
        [$first, $second] = array_slice($arguments, is_string($arguments[0]) ? 0 : 1) + [1 => []];
        if ($function === 'pg_prepare') {
            self::$statements["pg $first"] = XdbgEffects::text($second);
            $error = self::postgresEnded($arguments)['error'];
            return $error ? self::queryOf($second) + ['error' => $error] : [];
        }
        $sql = $function === 'pg_execute' ? self::$statements["pg $first"] ?? "EXECUTE $first" : $first;
        return self::queryOf($sql, $second);
    }

    public static function postgresEnded(array $arguments): array
    {
        return ['error' => is_string($arguments[0]) ? pg_last_error() : pg_last_error($arguments[0])];
    }

    private static function literal($value): string
    {
        if (is_string($value)) {
            $size = strlen($value);
            $start = substr($value, 0, self::MAX_VALUE_BYTES);
            return $size > self::MAX_VALUE_BYTES ? "'{$start}…' ($size bytes)" : "'$value'";
        }
        if (is_scalar($value) || $value === null) {
            return var_export($value, true);
        }
        return is_object($value) ? get_class($value) : gettype($value);
    }

    /** Calls PHP's own method, which a subclass may have overridden. */
    private static function own(string $class, string $method, object $object)
    {
        return (new ReflectionMethod($class, $method))->invoke($object);
    }
}
