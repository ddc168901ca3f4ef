/** The built-ins by which a value enters or leaves the process. */

import { textOf, type Value } from "../../php/value.ts";
import { normalize } from "../../project/paths.ts";
import type { Crossing } from "../answers/track.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue } from "../reader/values.ts";
import {
  BINDS,
  BINDS_VARIABLE,
  MAX_QUERIES_READ,
  queryAt,
  SENDS_SQL,
  type StatementUse,
} from "./queries.ts";

type Channels = readonly (readonly [Crossing["channel"], RegExp])[];

const READS: Channels = [
  [
    "database",
    /^(PDOStatement::fetch|(mysqli_(stmt_|result::)?|pg_|SQLite3Result::)fetch|PDO::lastInsertId|mysqli_insert_id|SQLite3::querySingle)/,
  ],
  [
    "file",
    /^(file_get_contents|file|fread|fgets|fgetcsv|stream_get_contents|parse_ini_file|simplexml_load_file|yaml_parse_file|SplFileObject::(f(gets|read|getcsv)|current))$/,
  ],
  ["network", /^(curl_exec|curl_multi_getcontent|socket_read|SoapClient::.*)$/],
  ["cache", /^(apcu_fetch|(Redis|Memcached?)::\w*[gG]et\w*)$/],
  [
    "system",
    /^(getenv|ini_get|shell_exec|exec|time|microtime|(mt_)?rand|random_(int|bytes)|uniqid|filter_input)$/,
  ],
];
const WRITES: Channels = [
  ["database", SENDS_SQL],
  ["database", BINDS],
  ["file", /^(file_put_contents|fwrite|fputs|fputcsv|SplFileObject::f(write|putcsv))$/],
  ["network", /^(curl_init|curl_setopt(_array)?|socket_(write|send))$/],
  ["cache", /^(apcu_(store|add)|(Redis|Memcached?)::(\w*[sS]et\w*|add|\wPush|publish))$/],
  ["mail", /^(mb_send_)?mail$/],
  ["header", /^(header|set(raw)?cookie)$/],
  ["log", /^(error_log|syslog)$/],
  ["system", /^(exec|shell_exec|system|passthru|proc_open|popen)$/],
];

function channelIn(channels: Channels, { kind, name }: Callee): Crossing["channel"] | undefined {
  return kind === "builtin" ? channels.find(([, names]) => names.test(name))?.[0] : undefined;
}

export function channelRead(callee: Callee): Crossing["channel"] | undefined {
  return channelIn(READS, callee);
}

export function channelWritten(callee: Callee): Crossing["channel"] | undefined {
  return channelIn(WRITES, callee);
}

/** The run made queries, and the trace has all of their text and values. */
export function hasOnlyWholeQueries(trace: Trace): boolean {
  const calls = [...trace.callsOf((callee) => channelWritten(callee) === "database")];
  const isCut = (value: Value): boolean => value.kind !== "object" && isCutValue(value);
  return calls.length > 0 && calls.length <= MAX_QUERIES_READ &&
    !calls.some((call) =>
      BINDS_VARIABLE.test(trace.callee(call).shortName) || trace.arguments(call).some(isCut)
    );
}

export function readsOutputBuffer({ name }: Callee): boolean {
  return /^ob_get_(clean|contents|flush)$/.test(name);
}

export function describeCrossing(
  trace: Trace,
  call: number,
  channel: Crossing["channel"],
  use?: StatementUse,
): Crossing {
  const query = channel === "database" ? queryAt(trace, call, use) : undefined;
  const described = describeCall(trace, call);
  const path = channel === "file" ? pathOfFile(trace, call) : undefined;
  const file = path?.startsWith("/") ? trace.place(normalize(path), 0).shown : undefined;
  return { channel, call: described, query, file };
}

/** The call reads or writes a buffer in memory, or the script's own output, and so crosses no edge. */
export function usesOwnStream(trace: Trace, call: number): boolean {
  if (!trace.tracedArguments(call)[0]?.startsWith("resource(")) return false;
  return /^resource\([23]\)/.test(trace.tracedArguments(call)[0] ?? "") &&
      !pathOfFile(trace, call) ||
    /^php:\/\/(temp|memory|output|stdout|stderr)/.test(pathOfFile(trace, call) ?? "");
}

/** A call that takes a handle has its path from the `fopen` that gave the handle. */
function pathOfFile(trace: Trace, call: number): string | undefined {
  const [handle] = trace.tracedArguments(call);
  if (!handle?.startsWith("resource(")) return textOf(trace.argument(call, 0));
  const opened = trace.callsNamed("fopen").find((other) => trace.tracedResult(other) === handle);
  return opened === undefined ? undefined : textOf(trace.argument(opened, 0));
}
