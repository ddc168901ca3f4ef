import { CONNECTIONS, CORE, QUERIES, type Reader, STREAMS } from "./reader.ts";

/** Calls that share a limit, after which none of them is watched. */
export type WatchGroup = "queries" | "files" | "network" | "others";

/** How one built-in is watched. */
export interface BuiltinWatch {
  readonly group: WatchGroup;
  readonly onCall?: Reader;
  /** After `onCall` this completes its effect. Alone, it saves the halt at the call. */
  readonly onReturn?: Reader;
  /** Every use of the extension begins with such a call, so its others need no breakpoint before. */
  readonly isEntry?: boolean;
  readonly role?:
    | "beginsFamily"
    | "bindsValue"
    | "bindsVariables"
    | "opensSocket"
    | "opensPath"
    | "writesSocket"
    | "startsTransfer"
    | "pollsTransfers"
    | "sendsStatements"
    | "readsLaterResult"
    | "setsErrorMode"
    | "failsByErrorMode";
  /** The result `false` may be all that tells of a failure. */
  readonly failsWithFalse?: boolean;
  /** The extension says itself whether the call failed, and a warning may be a callback's. */
  readonly hasOwnErrors?: boolean;
  /** It sends the present values of the variables that were bound. */
  readonly readsBoundVariables?: boolean;
  /** It parses what it has read, and may warn of that and yet succeed. */
  readonly warnsOfContent?: boolean;
}

export type WatchTable = Readonly<Record<string, BuiltinWatch>>;

/** The functions and classes of one extension, or of one part of it. */
export interface BuiltinFamily {
  readonly functions?: WatchTable;
  readonly classes?: Readonly<Record<string, WatchTable>>;
}

const core = (method: string): Reader => ({ snippet: CORE, method });
const connections = (method: string): Reader => ({ snippet: CONNECTIONS, method });
const queries = (method: string): Reader => ({ snippet: QUERIES, method });
const streams = (method: string): Reader => ({ snippet: STREAMS, method });

function query(onCall: string | undefined, onReturn?: string): BuiltinWatch {
  return {
    group: "queries",
    onCall: onCall === undefined ? undefined : queries(onCall),
    onReturn: onReturn === undefined ? undefined : queries(onReturn),
    hasOwnErrors: true,
  };
}

const QUERY = query("query", "queryEnded");
const EXECUTE = { ...query("execute", "queryEnded"), readsBoundVariables: true };
const PREPARE = query("prepare", "prepared");
const BIND_VALUE = { ...query("bind"), role: "bindsValue" } as const;
const BIND_VARIABLES = { ...query("bindVariables"), role: "bindsVariables" } as const;
const STATEMENT = { bindValue: BIND_VALUE, bindParam: BIND_VARIABLES, execute: EXECUTE };
const TRANSACTION = query("transaction");
const AUTOCOMMIT = query("autocommit");
const MULTI_QUERY = { ...query("query", "multiQueryEnded"), role: "sendsStatements" } as const;
const LATER_RESULT = { ...query(undefined, "laterResult"), role: "readsLaterResult" } as const;
const POSTGRES = query("postgres", "postgresEnded");
const ENDED = core("ended");
const CONNECT = {
  group: "network",
  onCall: connections("connect"),
  onReturn: ENDED,
  isEntry: true,
} as const;
const PDO_CONNECT = {
  ...CONNECT,
  onCall: connections("connectPdo"),
  role: "setsErrorMode",
} as const;
const MYSQLI_CONNECT = { ...CONNECT, onReturn: connections("mysqliConnected") };
const POSTGRES_CONNECT = { ...CONNECT, failsWithFalse: true };
const CURL = { group: "network", onCall: streams("curl"), hasOwnErrors: true } as const;
const TRANSFERS = { group: "network", onCall: streams("transfers") } as const;
const POLL = { group: "network", onReturn: streams("transfers"), role: "pollsTransfers" } as const;
const SOCKET = {
  group: "network",
  onCall: streams("socket"),
  onReturn: ENDED,
  role: "opensSocket",
  failsWithFalse: true,
} as const;
const SOCKET_WRITE = {
  group: "network",
  onCall: streams("socketWrite"),
  role: "writesSocket",
} as const;
const PATH = {
  group: "files",
  onCall: streams("path"),
  onReturn: streams("pathEnded"),
  role: "opensPath",
  failsWithFalse: true,
} as const;
const METHOD_PATH = { ...PATH, onCall: streams("methodPath") };
const PARSED_PATH = { ...PATH, warnsOfContent: true };
const XML_LOAD = { ...METHOD_PATH, warnsOfContent: true };
const XML_MAKER = { group: "files", isEntry: true, role: "beginsFamily" } as const;
const COMMAND = { group: "others", onCall: core("command") } as const;
const COMMAND_WITH_CODE = { ...COMMAND, onReturn: core("commandEnded") };
const HEADER = { group: "others", onReturn: core("header") } as const;

export const FAMILIES: readonly BuiltinFamily[] = [{
  classes: {
    PDO: {
      __construct: PDO_CONNECT,
      connect: PDO_CONNECT,
      setAttribute: {
        group: "queries",
        onCall: connections("setAttribute"),
        hasOwnErrors: true,
        role: "setsErrorMode",
      },
      query: QUERY,
      exec: QUERY,
      prepare: { ...query(undefined, "prepared"), role: "failsByErrorMode" },
      beginTransaction: TRANSACTION,
      commit: TRANSACTION,
      rollBack: TRANSACTION,
    },
    // A subclass of PDO that we do not know of connects unseen, but its statements give it away.
    PDOStatement: { ...STATEMENT, execute: { ...EXECUTE, isEntry: true } },
  },
}, {
  functions: {
    mysqli_connect: MYSQLI_CONNECT,
    mysqli_real_connect: MYSQLI_CONNECT,
    mysqli_query: QUERY,
    mysqli_real_query: QUERY,
    mysqli_multi_query: MULTI_QUERY,
    mysqli_next_result: LATER_RESULT,
    mysqli_store_result: LATER_RESULT,
    mysqli_execute_query: QUERY,
    mysqli_prepare: PREPARE,
    mysqli_stmt_prepare: PREPARE,
    mysqli_stmt_bind_param: BIND_VARIABLES,
    mysqli_stmt_execute: EXECUTE,
    mysqli_begin_transaction: TRANSACTION,
    mysqli_autocommit: AUTOCOMMIT,
    mysqli_commit: TRANSACTION,
    mysqli_rollback: TRANSACTION,
  },
  classes: {
    mysqli: {
      __construct: MYSQLI_CONNECT,
      real_connect: MYSQLI_CONNECT,
      query: QUERY,
      real_query: QUERY,
      multi_query: MULTI_QUERY,
      next_result: LATER_RESULT,
      store_result: LATER_RESULT,
      execute_query: QUERY,
      prepare: PREPARE,
      begin_transaction: TRANSACTION,
      autocommit: AUTOCOMMIT,
      commit: TRANSACTION,
      rollback: TRANSACTION,
    },
    mysqli_stmt: { prepare: PREPARE, bind_param: BIND_VARIABLES, execute: EXECUTE },
  },
}, {
  classes: {
    SQLite3: {
      __construct: CONNECT,
      query: QUERY,
      querySingle: QUERY,
      exec: QUERY,
      prepare: PREPARE,
    },
    SQLite3Stmt: { ...STATEMENT, clear: query("clearValues") },
  },
}, {
  functions: {
    pg_connect: POSTGRES_CONNECT,
    pg_pconnect: POSTGRES_CONNECT,
    pg_query: POSTGRES,
    pg_query_params: POSTGRES,
    pg_execute: POSTGRES,
    pg_prepare: query(undefined, "postgres"),
  },
}, {
  functions: {
    curl_multi_add_handle: { ...CURL, isEntry: true, role: "startsTransfer" },
    curl_multi_exec: POLL,
    curl_multi_info_read: POLL,
    curl_multi_getcontent: TRANSFERS,
    curl_multi_remove_handle: TRANSFERS,
    curl_multi_close: TRANSFERS,
  },
}, {
  // These methods stand among the functions, because their subclasses are not looked for.
  functions: {
    "DOMDocument::__construct": XML_MAKER,
    "SimpleXMLElement::__construct": XML_MAKER,
    simplexml_load_string: XML_MAKER,
    simplexml_load_file: { ...PARSED_PATH, isEntry: true },
    "DOMDocument::load": XML_LOAD,
    "DOMDocument::loadHTMLFile": XML_LOAD,
    "DOMDocument::save": METHOD_PATH,
    "DOMDocument::saveHTMLFile": METHOD_PATH,
    "SimpleXMLElement::asXML": METHOD_PATH,
    "SimpleXMLElement::saveXML": METHOD_PATH,
  },
}];

/** The functions that belong to no family, and are watched from the start. */
export const FUNCTIONS: WatchTable = {
  curl_exec: { ...CURL, onReturn: streams("curlEnded") },
  fsockopen: SOCKET,
  stream_socket_client: SOCKET,
  fwrite: SOCKET_WRITE,
  fputs: SOCKET_WRITE,
  file_get_contents: PATH,
  file_put_contents: PATH,
  fopen: PATH,
  file: PATH,
  readfile: PATH,
  gzopen: PATH,
  "SplFileObject::__construct": METHOD_PATH,
  get_headers: PATH,
  getimagesize: PARSED_PATH,
  copy: PATH,
  rename: PATH,
  unlink: PATH,
  move_uploaded_file: PATH,
  mail: { group: "others", onCall: core("mail"), onReturn: ENDED, failsWithFalse: true },
  exec: COMMAND_WITH_CODE,
  system: COMMAND_WITH_CODE,
  passthru: COMMAND_WITH_CODE,
  shell_exec: COMMAND_WITH_CODE,
  popen: COMMAND,
  proc_open: COMMAND,
  error_log: { group: "others", onCall: core("log"), onReturn: ENDED, failsWithFalse: true },
  header: HEADER,
  http_response_code: HEADER,
  setcookie: HEADER,
};

export const DATABASE_CLASSES: readonly string[] = FAMILIES.flatMap(({ classes = {} }) =>
  Object.keys(classes)
);

/** PHP 8.4's PDO::connect() gives an object of one of these classes. */
export const PDO_DRIVERS = ["Pdo\\Mysql", "Pdo\\Pgsql", "Pdo\\Sqlite"];
