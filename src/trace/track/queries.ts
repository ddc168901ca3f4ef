/** The queries in a trace: their text and their bound values. */

import { type Bytes, toText } from "../../bytes.ts";
import { MASK } from "../../host/masks.ts";
import { maskSecretLiterals, maskSecretMembers, mentionsSecret } from "../../php/sql.ts";
import { entriesIn, type Entry, textOf, type Value } from "../../php/value.ts";
import type { TracedQuery } from "../answers/track.ts";
import type { Trace } from "../reader/trace.ts";

export const SENDS_SQL =
  /^(PDO::(query|exec|prepare)|mysqli(_|::)((real_|multi_|execute_)?query|prepare)|pg_(query(_params)?|prepare)|SQLite3::(query(Single)?|exec|prepare))$/;
export const BINDS =
  /^(PDOStatement::(execute|bind(Value|Param))|mysqli_stmt(_|::)(bind_param|execute)|pg_execute|SQLite3Stmt::bind(Value|Param))$/;

const FETCHES =
  /^(PDOStatement::fetch|mysqli_(result::)?fetch(?!_field)|pg_fetch|SQLite3Result::fetch)/;

/** These bind a variable, which may hold another value by the time that the query runs. */
export const BINDS_VARIABLE = /^bind_?param$|_bind_param$/;

/** How many calls a fetch may come after its query, and an `execute` after a value is bound. */
const QUERY_REACH = 200_000;
const BIND_REACH = 2000;
export const MAX_QUERIES_READ = 10_000;

/** What the source tells of the statement that a call was made on. */
export interface StatementUse {
  /** The call that sent or prepared it. */
  readonly sent: number;
  /** The calls nearby that bound values to other statements, or ran those. */
  readonly others: ReadonlySet<number>;
}

export function isOneOf(trace: Trace, call: number, builtIns: RegExp): boolean {
  const { kind, name } = trace.callee(call);
  return kind === "builtin" && builtIns.test(name);
}

export function isExecution(trace: Trace, call: number): boolean {
  return isOneOf(trace, call, BINDS) && trace.callee(call).shortName.endsWith("execute");
}

/** The statements that were sent or prepared, within the call `within` if one is given. */
export function sentSql(
  trace: Trace,
  within?: number,
): IteratorObject<{ call: number; sql: Bytes }> {
  const range = within === undefined ? undefined : { from: within, to: trace.after(within) };
  return trace.callsOf(({ kind, name }) => kind === "builtin" && SENDS_SQL.test(name), range)
    .take(MAX_QUERIES_READ).flatMap((call) => {
      const sql = sqlOf(trace, call);
      return sql?.kind === "string" ? [{ call, sql: sql.bytes }] : [];
    });
}

function sqlOf(trace: Trace, call: number): Value | undefined {
  return trace.arguments(call).findLast(({ kind }) => kind === "string");
}

/** A trace does not say which statement a method was called on. Without `use`, it is the latest one. */
export function queryAt(trace: Trace, call: number, use?: StatementUse): TracedQuery | undefined {
  const latest = use?.sent ?? sentBefore(trace, call);
  const isFetch = isOneOf(trace, call, FETCHES);
  const isUnsure = !use && isFetch;
  const sent = isUnsure ? unfinishedQuery(trace, call) ?? latest : latest;
  const sql = sqlOf(trace, sent);
  if (!sql || !isOneOf(trace, sent, SENDS_SQL)) return undefined;
  const binds = trace.callee(sent).name.endsWith("prepare") ? bindsOf(trace, call, sent, use) : [];
  return {
    ...withoutSecrets(sql, binds.flatMap((bind) => valuesBoundBy(trace, bind))),
    areValuesEarly: binds.some((bind) => BINDS_VARIABLE.test(trace.callee(bind).shortName)),
    isGuess: sent !== latest || isFetch && mayBeOfEarlier(trace, sent, { isNamed: !isUnsure }),
    hasFailed: [sent, ...binds.filter((bind) => isExecution(trace, bind))].some((each) =>
      trace.tracedResult(each) === "FALSE" && !trace.callee(each).shortName.endsWith("single") ||
      trace.hasSurelyThrown(each)
    ),
  };
}

function sentBefore(trace: Trace, call: number): number {
  let sent = call;
  while (sent > Math.max(0, call - QUERY_REACH) && !isOneOf(trace, sent, SENDS_SQL)) sent--;
  return sent;
}

/** A fetch after `sent` may be of the query before, if that was a SELECT of which no row had been fetched. */
function mayBeOfEarlier(trace: Trace, sent: number, { isNamed }: { isNamed: boolean }): boolean {
  const earlier = sentBefore(trace, sent - 1);
  const sql = textOf(sqlOf(trace, earlier));
  // The source tells statements apart by their text, and so cannot tell two of the same.
  if (isNamed && sql !== textOf(sqlOf(trace, sent))) return false;
  const isSelect = isOneOf(trace, earlier, SENDS_SQL) &&
    !/single$/i.test(trace.callee(earlier).name) &&
    /^\s*select\b/i.test(sql ?? "") &&
    /^(class|resource)/.test(trace.tracedResult(earlier) ?? "");
  return isSelect &&
    trace.callsOf(({ name }) => FETCHES.test(name), { from: earlier, to: sent }).next().done ===
      true;
}

/** The latest query before `fetch` that still had rows, and whose first row had the same columns. */
function unfinishedQuery(trace: Trace, fetch: number): number | undefined {
  const columnsOf = (call: number): string =>
    entriesIn(trace.result(call)).map(({ name }) => name).join();
  let [hasEnded, firstFetch] = [false, fetch];
  for (let call = fetch - 1; call > Math.max(0, fetch - QUERY_REACH); call--) {
    const { kind, shortName } = trace.callee(call);
    if (kind !== "builtin") continue;
    if (isOneOf(trace, call, FETCHES)) {
      const isLast = /^(NULL|FALSE)$/.test(trace.tracedResult(call) ?? "");
      hasEnded ||= isLast || /fetch_?all/.test(shortName);
      firstFetch = call;
      continue;
    }
    // A write or a failed query has no rows.
    const hasRows = isOneOf(trace, call, SENDS_SQL) &&
      (!/^(TRUE|FALSE|\d+)$/.test(trace.tracedResult(call) ?? "") ||
        /(real|multi)_query/.test(shortName));
    if (!hasRows && !isExecution(trace, call)) continue;
    if (!hasEnded && columnsOf(firstFetch) === columnsOf(fetch)) return sentBefore(trace, call);
    if (hasRows) [hasEnded, firstFetch] = [false, fetch];
  }
  return undefined;
}

/** A prepared statement may run many times. These are the calls that gave values to the run that `call` is part of. */
function bindsOf(
  trace: Trace,
  call: number,
  sent: number,
  use: StatementUse | undefined,
): number[] {
  const isFetch = call !== sent && !isOneOf(trace, call, BINDS);
  const last = isFetch ? call : Math.min(trace.count, call + BIND_REACH);
  let [binds, hasRun]: [number[], boolean] = [[], false];
  for (let next = sent + 1; next <= last && !(hasRun && next > call); next++) {
    if (!use && isOneOf(trace, next, SENDS_SQL)) break;
    if (!isOneOf(trace, next, BINDS) || use?.others.has(next)) continue;
    if (hasRun) binds = [];
    binds.push(next);
    hasRun = isExecution(trace, next);
  }
  return binds;
}

function valuesBoundBy(trace: Trace, call: number): readonly Entry[] {
  const [{ shortName }, args] = [trace.callee(call), trace.arguments(call)];
  if (isExecution(trace, call)) return entriesIn(args.at(-1));
  return shortName.endsWith("bind_param")
    ? args.slice(shortName === "bind_param" ? 1 : 2).map((value) => ({ name: "", value }))
    : args.slice(1, 2).map((value) => ({ name: textOf(args[0]) ?? "", value }));
}

function withoutSecrets(
  sql: Value,
  bound: readonly Entry[],
): Pick<TracedQuery, "sql" | "bound" | "placeholders" | "secrets"> {
  const masked = maskSecretLiterals(sql.kind === "string" ? sql.bytes : "", MASK);
  const secrets = [...masked.secrets];
  const placeholders = bound.map(({ name }, position) =>
    /^:?\D/.test(name) ? name.replace(/^:?/, ":") : position
  );
  const values = bound.map(({ value }, position): Value => {
    const text = value.kind === "string" ? value.bytes : "";
    if (text === "" || !masked.placeholders.has(placeholders[position] ?? position)) {
      const data = maskSecretMembers(text, MASK);
      secrets.push(...data.secrets);
      return value.kind === "string" ? { ...value, bytes: data.text } : value;
    }
    secrets.push(text);
    return { kind: "scalar", text: MASK };
  });
  return {
    sql: sql.kind === "string" ? { ...sql, bytes: masked.text } : sql,
    bound: values,
    placeholders,
    secrets: secrets.map(toText),
  };
}

/** What the run's queries stored in, or compared with, columns such as `password`. */
export function secretsOfQueries(trace: Trace): string[] {
  return sentSql(trace).filter(({ sql }) => mentionsSecret(sql))
    .flatMap(({ call }) => queryAt(trace, call)?.secrets ?? []).toArray();
}
