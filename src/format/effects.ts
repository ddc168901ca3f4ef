import { seeStream } from "../audience.ts";
import type { Effect, EffectKind, EffectsReport, Origin, PhpWarning } from "../debugger/api.ts";
import { FRAMEWORKS } from "../frameworks/all.ts";
import { shapeOfSql, withoutNumberedAliases } from "../php/sql.ts";
import { isSamePlace } from "../project/place.ts";
import { at, clip, firstRows, plural } from "./text.ts";

/** One line of code that runs a query this often most likely does so in a loop. */
const REPEATS = 5;
const SLOW_MS: Partial<Record<EffectKind, number>> = { query: 250, http: 1000, command: 1000 };
const FAILURES_SHOWN = 4;
const MISUSES_SHOWN = 2;
const PROBE_QUERIES = FRAMEWORKS.flatMap(({ calls }) => calls?.probeQueries ?? []);
const TRANSACTION = /^(BEGIN|COMMIT|ROLLBACK)$/;

/** Effects that read alike and come from the same line. */
export interface EffectGroup {
  readonly first: Effect;
  readonly all: Effect[];
}

export interface EffectsContext {
  /** The effects of the run before. */
  readonly earlier?: readonly Effect[];
  /** The script ran on without the debugger. */
  readonly wasLeft?: boolean;
}

/** The project lines that led to a call, or else its place in vendor code. */
export function formatOrigin({ place, name, leads }: Origin): string {
  if (leads.length > 0) return leads.map(at).join(" ← ");
  if (/^(\{main\}|(require|include)(_once)?)$/.test(name)) return at(place);
  return `${at(place)} in ${clip(name.replace(/.*\\/, ""), 100)}`;
}

/** The counts, and a line for each thing that stands out. */
export function formatEffects(
  report: EffectsReport,
  scale: number,
  { earlier = [], wasLeft }: EffectsContext = {},
): string[] {
  const { effects } = report;
  const length = 160 * scale;
  const groups = grouped(effects.filter(({ isRoutine }) => !isRoutine));
  const rows = (found: readonly EffectGroup[], most: number): string[] =>
    firstRows(
      found.map((group) => effectRow(group, length)),
      most,
      (more) => `(${more} more: ${seeStream("effects")})`,
    );
  const told = grouped(earlier.filter(({ origin }) => origin.isPublished));
  const wasTold = ({ first, all }: EffectGroup): boolean =>
    first.origin.isPublished === true &&
    told.some((group) => group.all.length === all.length && keyOf(group.first) === keyOf(first));
  const failed = grouped(effects.filter(hasFailed));
  const failedAgain = failed.filter(wasTold).length;
  const fine = groups.filter(({ first }) => !hasFailed(first));
  const repeated = fine.filter(isRepeated).sort((a, b) => b.all.length - a.all.length);
  const slow = fine.filter((group) => !repeated.includes(group) && group.all.some(isSlow));
  const quotesFailure = ({ text }: Effect): boolean =>
    failed.some(({ first: { error } }) => error && text.includes(error));
  return [
    ...[counts(effects)].filter(Boolean).map((text) => wasLeft ? `${text} until the detach` : text),
    ...rows(failed.filter((group) => !wasTold(group)), FAILURES_SHOWN),
    ...failedAgain > 0
      ? [
        `${plural(failedAgain, "failure")} in published plugins, as in the last run: ${
          seeStream("effects")
        }`,
      ]
      : [],
    ...rows(fine.filter(({ first }) => first.kind === "misuse"), MISUSES_SHOWN),
    ...rows(repeated.filter((group) => !wasTold(group)), 2),
    ...rows(slow.sort((a, b) => totalMs(b.all) - totalMs(a.all)), 2),
    ...rows(fine.filter(({ first }) => first.kind === "log" && !quotesFailure(first)), 3),
    ...formatOpenCall(report),
    ...caveats(report),
  ];
}

/** The warnings, without those that say again what a failure among `formatEffects` says. */
export function withoutToldWarnings(
  warnings: readonly PhpWarning[],
  { effects }: EffectsReport,
): PhpWarning[] {
  const told = grouped(effects.filter(hasFailed)).slice(0, FAILURES_SHOWN).map(({ first }) =>
    first
  );
  const misuses = grouped(effects.filter(({ kind, isRoutine }) => kind === "misuse" && !isRoutine))
    .slice(0, MISUSES_SHOWN).map(({ first }) => first.origin);
  return warnings.filter(({ place, lead = place, thrown: { className, message } }) =>
    !(className === "Notice" && !place.isProject &&
      misuses.some(({ leads }) => leads[0] && isSamePlace(leads[0], lead))) &&
    !told.some(({ kind, origin, error, status }) =>
      isSamePlace(origin.leads[0] ?? origin.place, lead) &&
      message.includes(kind === "header" ? "headers already sent" : error ?? ` ${status}`)
    )
  );
}

/** The last call, if it has not returned: a script that hangs most likely waits there. */
export function formatOpenCall({ effects }: EffectsReport): string[] {
  const last = effects.at(-1);
  return last?.isUnfinished ? [effectRow({ first: last, all: [last] }, 160)] : [];
}

/** Every query, with its repeats folded into the first. Those that project code led to come first. */
export function sqlRows(report: EffectsReport): string[] {
  const queries = report.effects.filter(({ kind }) => kind === "query");
  const rowsOf = (isOwn: boolean): string[] =>
    grouped(queries.filter(({ origin }) => origin.leads.length > 0 === isOwn)).flatMap((group) => [
      effectRow(group, Infinity),
      ...group.all.length > 1 ? variantsOf(group) : [],
    ]);
  const [own, others] = [rowsOf(true), rowsOf(false)];
  return [
    ...queries.length > 0 ? [counts(queries)] : [],
    ...caveats(report),
    ...own,
    ...own.length > 0 && others.length > 0 ? ["with no project line behind them:"] : [],
    ...others,
  ];
}

/** Every effect in order. Only neighbours are folded. */
export function effectRows(report: EffectsReport): string[] {
  const runs: EffectGroup[] = [];
  for (const effect of report.effects) {
    const last = runs.at(-1);
    if (last && keyOf(last.first) === keyOf(effect)) last.all.push(effect);
    else runs.push({ first: effect, all: [effect] });
  }
  const lengthOf = ({ kind, origin }: Effect): number =>
    kind === "query" && origin.leads.length === 0 ? 120 : 1000;
  return [
    ...caveats(report),
    ...runs.map((group) => effectRow(group, lengthOf(group.first), { isVerbatim: true })),
  ];
}

function caveats({ limits, lateClasses }: EffectsReport): string[] {
  return [
    ...limits.map(({ what, count, after }) =>
      `(stopped watching ${what} after ${count}${
        after ? `, the last at ${formatOrigin(after)}` : ""
      })`
    ),
    ...lateClasses.map((name) =>
      `(queries through ${name} may be missing: it was noticed late, and a rerun has them)`
    ),
  ];
}

function counts(effects: readonly Effect[]): string {
  const of = (wanted: EffectKind): Effect[] =>
    effects.filter(({ kind, isRoutine }) => kind === wanted && !isRoutine);
  const queries = of("query");
  const { changed = [], opened = [] } = Object.groupBy(
    of("file").filter((file) => !hasFailed(file)),
    ({ method }) => method === "open" ? "opened" : "changed",
  );
  const files = filesChangedBy(changed);
  const others = new Set(opened.map(({ text }) => text)).difference(files);
  return [
    queries.length > 0 &&
    `${queries.length} ${queries.length === 1 ? "query" : "queries"} in ${time(totalMs(queries))}`,
    of("http").length > 0 && plural(of("http").length, "HTTP call"),
    of("mail").length > 0 && plural(of("mail").length, "mail"),
    files.size > 0 && `${plural(files.size, "file")} changed`,
    others.size > 0 && `${plural(others.size, "file")} opened for writing`,
    of("command").length > 0 && plural(of("command").length, "command"),
  ].filter(Boolean).join(", ");
}

/** A file that the run wrote and then renamed is one file, as in an atomic save. */
function filesChangedBy(changes: readonly Effect[]): Set<string> {
  const files = new Set<string>();
  for (const { text, subject = "" } of changes) {
    files.delete(subject);
    files.add(text);
  }
  return files;
}

/** A framework tries its own files and commands, and expects some of that to fail. */
function hasFailed({ text, error, status = 0, isRoutine, origin }: Effect): boolean {
  const isProbe = origin.isProbe ||
    (!origin.place.isProject && PROBE_QUERIES.some((query) => query.test(text)));
  return !isRoutine && !isProbe && (error !== undefined || status >= 400);
}

function isSlow({ kind, ms = 0 }: Effect): boolean {
  return ms >= (SLOW_MS[kind] ?? Infinity);
}

/** What a framework repeats with no project line behind it is not the user's to mend. */
function isRepeated({ first: { kind, text, origin }, all }: EffectGroup): boolean {
  return (kind === "query" || kind === "http") && all.length >= REPEATS &&
    origin.leads.length > 0 && !origin.isProbe && !TRANSACTION.test(text);
}

function keyOf({ kind, text, origin, error, status, method, subject }: Effect): string {
  const shape = kind === "query" ? shapeOfSql(text) : text;
  return [kind, shape, formatOrigin(origin), error, status, method, subject].join("\0");
}

export function grouped(effects: readonly Effect[]): EffectGroup[] {
  return [...Map.groupBy(effects, keyOf).values()].flatMap((all) =>
    all[0] ? [{ first: all[0], all }] : []
  );
}

function totalMs(effects: readonly Effect[]): number {
  return effects.reduce((sum, { ms = 0 }) => sum + ms, 0);
}

function time(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return `${ms < 1 ? ms.toFixed(1) : Math.round(ms)} ms`;
}

function valuesOf({ values = [], areValuesEarly }: Effect, length: number): string {
  const caveat = areValuesEarly ? "when bound: " : "";
  return values.length > 0 ? ` [${caveat}${clip(values.join(", "), length)}]` : "";
}

/** What differs between the runs of a folded query: the bound values, or else the literals. */
function variantsOf({ first, all }: EffectGroup): string[] {
  const isBound = all.every(({ text }) => text === first.text);
  const variants = new Set(
    all.map((each) => (isBound ? "" : `${clip(each.text, 300)}`) + valuesOf(each, 300)),
  );
  if (variants.size === 1) return [];
  const rows = firstRows([...variants], isBound ? 30 : 3, (more) => ` (${more} more)`);
  return isBound ? [` ${rows.join("")}`] : rows.map((text) => `  ${text.trim()}`);
}

export function effectRow(group: EffectGroup, length: number, { isVerbatim = false } = {}): string {
  const { first, all } = group;
  const { kind, error, rows, isUnfinished } = first;
  const isTimed = first.ms !== undefined && kind in SLOW_MS &&
    (length >= 1000 || all.some(isSlow));
  const notes = [
    isUnfinished && "no result seen",
    all.length === 1 && rows !== undefined && length >= 1000 && plural(rows, "row"),
    isTimed && time(totalMs(all)),
  ].filter(Boolean).join(", ");
  const subject = describe(group, length, isVerbatim);
  const failure = error && clip(error, Math.min(2 * length, 1000));
  const text = !failure
    ? subject
    : kind === "query"
    ? `query failed: ${failure} in ${subject}`
    : `${subject} failed: ${failure}`;
  return `${all.length > 1 ? `×${all.length} ` : ""}${text}${notes && ` (${notes})`} ← ${
    formatOrigin(first.origin)
  }`;
}

function describe({ first, all }: EffectGroup, length: number, isVerbatim: boolean): string {
  const { kind, method, status, subject } = first;
  const text = clip(first.text.trim(), length);
  switch (kind) {
    case "query": {
      const isSame = all.every((each) =>
        each.text === first.text && each.values?.join() === first.values?.join()
      );
      const sql = isSame ? first.text.trim() : shapeOfSql(first.text);
      return clip(isVerbatim ? sql : withoutNumberedAliases(sql), length) +
        (isSame ? valuesOf(first, length) : "");
    }
    case "http":
      return `${method ?? "request"} ${text}${status ? ` → ${status}` : ""}`;
    case "mail":
      return `mail to ${text}${subject === undefined ? "" : `: "${clip(subject, length)}"`}`;
    case "file":
      return `${method} ${text}`;
    case "connection":
      return `connect to ${text}`;
    case "command":
      return `run ${text}`;
    case "header":
      return `header ${text}`;
    case "misuse":
      return clip(first.text, 1.5 * length);
    case "log":
      return `error_log${subject && first.error ? ` to ${clip(subject, length)}` : ""}: ${text}`;
  }
}
