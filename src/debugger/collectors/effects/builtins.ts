/** Calls that share a limit, after which none of them is watched. */
export type WatchGroup = "queries" | "files" | "network" | "others";

/** How one built-in is watched. The readers are methods of effects.php. */
export interface BuiltinWatch {
  readonly group: WatchGroup;
  readonly onCall?: string;
  /** After `onCall` this completes its effect. Alone, it saves the halt at the call. */
  readonly onReturn?: string;
  /** Most calls are no effect, and PHP must say which before the engine goes on. */
  readonly isRarelyEffect?: boolean;
  /** A subclass may have its own version, at whose first statement the engine halts as well. */
  readonly mayBeOverridden?: boolean;
  /** The result `false` may be all that tells of a failure. */
  readonly failsWithFalse?: boolean;
}

const QUERY = { group: "queries", onCall: "query", onReturn: "queryEnded" } as const;
const EXECUTE = { ...QUERY, onCall: "execute" } as const;
const PREPARE = { group: "queries", onCall: "prepare", onReturn: "prepared" } as const;
const BIND = { group: "queries", onCall: "bind" } as const;
const BIND_VARIABLES = { group: "queries", onCall: "bindVariables" } as const;
const TRANSACTION = { group: "queries", onCall: "transaction" } as const;
const CONNECT = { group: "network", onCall: "connect", onReturn: "ended" } as const;
const MYSQLI_CONNECT = { ...CONNECT, onReturn: "mysqliConnected" } as const;
const POSTGRES = { group: "queries", onCall: "postgres", onReturn: "postgresEnded" } as const;
const SOCKET = { ...CONNECT, onCall: "socket", failsWithFalse: true } as const;
const TRANSFERS = { group: "network", onCall: "transfers" } as const;
const COMMAND = { group: "others", onCall: "command" } as const;
const HEADER = { group: "others", onReturn: "header" } as const;
const PATH = {
  group: "files",
  onCall: "path",
  onReturn: "pathEnded",
  isRarelyEffect: true,
  failsWithFalse: true,
} as const;

type WatchTable = Readonly<Record<string, BuiltinWatch>>;

export const FUNCTIONS: WatchTable = {
  mysqli_connect: MYSQLI_CONNECT,
  mysqli_real_connect: MYSQLI_CONNECT,
  mysqli_query: QUERY,
  mysqli_real_query: QUERY,
  mysqli_multi_query: QUERY,
  mysqli_execute_query: QUERY,
  mysqli_prepare: PREPARE,
  mysqli_stmt_prepare: PREPARE,
  mysqli_stmt_bind_param: BIND_VARIABLES,
  mysqli_stmt_execute: EXECUTE,
  mysqli_begin_transaction: TRANSACTION,
  mysqli_commit: TRANSACTION,
  mysqli_rollback: TRANSACTION,
  pg_connect: { ...CONNECT, failsWithFalse: true },
  pg_pconnect: { ...CONNECT, failsWithFalse: true },
  pg_query: POSTGRES,
  pg_query_params: POSTGRES,
  pg_execute: POSTGRES,
  pg_prepare: { group: "queries", onReturn: "postgres" },
  curl_exec: { group: "network", onCall: "curl", onReturn: "curlEnded" },
  curl_multi_add_handle: { group: "network", onCall: "curl" },
  curl_multi_getcontent: TRANSFERS,
  curl_multi_remove_handle: TRANSFERS,
  curl_multi_close: TRANSFERS,
  fsockopen: SOCKET,
  stream_socket_client: SOCKET,
  file_get_contents: PATH,
  file_put_contents: PATH,
  fopen: PATH,
  file: PATH,
  readfile: PATH,
  copy: PATH,
  rename: PATH,
  unlink: PATH,
  move_uploaded_file: PATH,
  mail: { group: "others", onCall: "mail", onReturn: "ended", failsWithFalse: true },
  exec: { ...COMMAND, onReturn: "commandEnded" },
  system: { ...COMMAND, onReturn: "commandEnded" },
  passthru: { ...COMMAND, onReturn: "commandEnded" },
  shell_exec: { ...COMMAND, onReturn: "ended" },
  popen: COMMAND,
  proc_open: COMMAND,
  error_log: { group: "others", onCall: "log" },
  header: HEADER,
  http_response_code: HEADER,
  setcookie: HEADER,
};

/** These are watched only while a socket may be speaking SMTP or HTTP. */
export const SOCKET_WRITES: WatchTable = {
  fwrite: { group: "network", onCall: "socketWrite", isRarelyEffect: true },
  fputs: { group: "network", onCall: "socketWrite", isRarelyEffect: true },
};

export const METHODS: Readonly<Record<string, WatchTable>> = {
  PDO: {
    __construct: CONNECT,
    connect: CONNECT,
    query: QUERY,
    exec: QUERY,
    prepare: { group: "queries", onReturn: "prepared" },
    beginTransaction: TRANSACTION,
    commit: TRANSACTION,
    rollBack: TRANSACTION,
  },
  PDOStatement: { bindValue: BIND, bindParam: BIND_VARIABLES, execute: EXECUTE },
  mysqli: {
    __construct: MYSQLI_CONNECT,
    real_connect: MYSQLI_CONNECT,
    query: QUERY,
    real_query: QUERY,
    multi_query: QUERY,
    execute_query: QUERY,
    prepare: PREPARE,
    begin_transaction: TRANSACTION,
    commit: TRANSACTION,
    rollback: TRANSACTION,
  },
  mysqli_stmt: { prepare: PREPARE, bind_param: BIND_VARIABLES, execute: EXECUTE },
  SQLite3: { query: QUERY, querySingle: QUERY, exec: QUERY, prepare: PREPARE },
  SQLite3Stmt: { bindValue: BIND, bindParam: BIND_VARIABLES, execute: EXECUTE },
};

/** PHP 8.4's PDO::connect() gives an object of one of these classes. */
export const PDO_DRIVERS = ["Pdo\\Mysql", "Pdo\\Pgsql", "Pdo\\Sqlite"];
