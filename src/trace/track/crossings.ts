/** The built-ins by which a value enters or leaves the process. */

import { type Bytes, toText } from "../../bytes.ts";
import { MASK } from "../../host/masks.ts";
import { maskSecretLiterals, mentionsSecret } from "../../php/sql.ts";
import { entriesIn, type Entry, textOf, type Value } from "../../php/value.ts";
import { normalize } from "../../project/paths.ts";
import type { Crossing, TracedQuery } from "../answers/track.ts";
import type { Callee } from "../reader/call-index.ts";
import { describeCall } from "../reader/describe.ts";
import type { Trace } from "../reader/trace.ts";
import { isCutValue } from "../reader/values.ts";

type Channels = readonly (readonly [Crossing["channel"], RegExp])[];

const SENDS_SQL =
  /^(PDO::(query|exec|prepare)|mysqli(_|::)((real_|multi_|execute_)?query|prepare)|pg_(query(_params)?|prepare)|SQLite3::(query(Single)?|exec|prepare))$/;
const BINDS =
  /^(PDOStatement::(execute|bind(Value|Param))|mysqli_stmt(_|::)(bind_param|execute)|pg_execute|SQLite3Stmt::bind(Value|Param))$/;

/** These bind a variable, which may hold another value by the time that the query runs. */
const BINDS_VARIABLE = /^bind_?param$|_bind_param$/;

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
/** How many calls a fetch may come after its query. */
const QUERY_REACH = 200_000;
const MAX_QUERIES_READ = 10_000;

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

/** The statements that were sent or prepared, within the call `within` if one is given. */
export function sentSql(
  trace: Trace,
  within?: number,
): IteratorObject<{ call: number; sql: Bytes }> {
  return trace.callsOf(({ kind, name }) => kind === "builtin" && SENDS_SQL.test(name))
    .filter((call) => within === undefined || trace.contains(within, call))
    .take(MAX_QUERIES_READ).flatMap((call) => {
      const sql = trace.arguments(call).findLast(({ kind }) => kind === "string");
      return sql?.kind === "string" ? [{ call, sql: sql.bytes }] : [];
    });
}

export function readsOutputBuffer({ name }: Callee): boolean {
  return /^ob_get_(clean|contents|flush)$/.test(name);
}

export function describeCrossing(
  trace: Trace,
  call: number,
  channel: Crossing["channel"],
): Crossing {
  const query = channel === "database" ? queryAt(trace, call) : undefined;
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
  const opened = trace.callsOf(({ name }) => name === "fopen").find((other) =>
    trace.tracedResult(other) === handle
  );
  return opened === undefined ? undefined : textOf(trace.argument(opened, 0));
}

/** A trace does not say which statement a method was called on, so this is the latest one. */
function queryAt(trace: Trace, call: number): TracedQuery | undefined {
  const isOne = (names: RegExp, other: number): boolean =>
    trace.callee(other).kind === "builtin" && names.test(trace.callee(other).name);
  let sent = call;
  while (sent > Math.max(0, call - QUERY_REACH) && !isOne(SENDS_SQL, sent)) sent--;
  const sql = trace.arguments(sent).findLast(({ kind }) => kind === "string");
  if (!sql || !isOne(SENDS_SQL, sent)) return undefined;
  let bound: Entry[] = [];
  let areValuesEarly = false;
  const isPrepared = /prepare$/.test(trace.callee(sent).name);
  for (let next = sent + 1; isPrepared && next <= Math.min(trace.count, call + 2000); next++) {
    if (isOne(SENDS_SQL, next)) break;
    if (!isOne(BINDS, next)) continue;
    const [{ shortName }, args] = [trace.callee(next), trace.arguments(next)];
    const isRun = shortName.endsWith("execute");
    areValuesEarly ||= BINDS_VARIABLE.test(shortName);
    const named = (name: string | undefined) => (value: Value): Entry => ({
      name: name ?? "",
      value,
    });
    if (isRun) bound.push(...entriesIn(args.at(-1)));
    else if (shortName.endsWith("bind_param")) {
      bound.push(...args.slice(shortName === "bind_param" ? 1 : 2).map(named("")));
    } else bound.push(...args.slice(1, 2).map(named(textOf(args[0]))));
    if (isRun && (next >= call || !isOne(BINDS, call))) break;
    // A prepared statement may run many times.
    if (isRun) bound = [];
  }
  return { ...withoutSecrets(sql, bound), areValuesEarly };
}

function withoutSecrets(sql: Value, bound: readonly Entry[]): Omit<TracedQuery, "areValuesEarly"> {
  const masked = maskSecretLiterals(sql.kind === "string" ? sql.bytes : "", MASK);
  const secrets = [...masked.secrets];
  const values = bound.map(({ name, value }, position): Value => {
    const text = value.kind === "string" ? value.bytes : "";
    const key = /^:?\D/.test(name) ? name.replace(/^:?/, ":") : position;
    if (text === "" || !masked.placeholders.has(key)) return value;
    secrets.push(text);
    return { kind: "scalar", text: MASK };
  });
  return {
    sql: sql.kind === "string" ? { ...sql, bytes: masked.text } : sql,
    bound: values,
    secrets: secrets.map(toText),
  };
}

/** What the run's queries stored in, or compared with, columns such as `password`. */
export function secretsOfQueries(trace: Trace): string[] {
  return sentSql(trace).filter(({ sql }) => mentionsSecret(sql))
    .flatMap(({ call }) => queryAt(trace, call)?.secrets ?? []).toArray();
}
