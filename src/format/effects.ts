import { seeStream } from "../audience.ts";
import type { Effect, EffectKind, EffectsReport, PhpWarning } from "../debugger/api.ts";
import { FRAMEWORKS } from "../frameworks/all.ts";
import { isSamePlace } from "../project/place.ts";
import {
  describeEffect,
  type EffectGroup,
  effectRow,
  formatMs,
  formatOrigin,
  grouped,
  isCut,
  isSlow,
  keyOf,
  totalMs,
  variantsOf,
} from "./effect-rows.ts";
import { firstRows, plural } from "./text.ts";

/** One line of code that runs a query this often most likely does so in a loop. */
const REPEATS = 5;
const FAILURES_SHOWN = 4;
const MISUSES_SHOWN = 2;
const VIOLATIONS_SHOWN = 5;
const PROBE_QUERIES = FRAMEWORKS.flatMap(({ calls }) => calls?.probeQueries ?? []);
const TRANSACTION = /^(BEGIN|COMMIT|ROLLBACK|SET autocommit=[01])$/;

export interface EffectsContext {
  /** The `publishedFailures` of earlier runs. */
  readonly told?: readonly string[];
  /** The script ran on without the debugger. */
  readonly wasLeft?: boolean;
  /** The run follows a text, on which a repeated query seldom bears. */
  readonly isTracking?: boolean;
}

/** The counts, and a line for each thing that stands out. */
export function formatEffects(
  report: EffectsReport,
  scale: number,
  { told = [], wasLeft, isTracking }: EffectsContext = {},
): string[] {
  const { effects, limits } = report;
  const length = 160 * scale;
  const groups = grouped(effects.filter(({ isRoutine }) => !isRoutine), limits);
  const rows = (found: readonly EffectGroup[], most: number): string[] =>
    firstRows(
      found.map((group) => effectRow(group, length)),
      most,
      (more) => `(${more} more: ${seeStream("effects")})`,
    );
  const wasTold = ({ first }: EffectGroup): boolean => told.includes(keyOf(first));
  const failed = grouped(effects.filter(hasFailed), limits);
  const failedAgain = failed.filter(wasTold).length;
  const fine = groups.filter(({ first }) => !hasFailed(first));
  const repeated = fine.filter(isRepeated).sort((a, b) => b.all.length - a.all.length);
  const slow = fine.filter((group) => !repeated.includes(group) && group.all.some(isSlow));
  const quotesFailure = ({ text }: Effect): boolean =>
    failed.some(({ first: { error } }) => error && text.includes(error));
  return [
    ...[counts(report)].filter(Boolean).map((text) => wasLeft ? `${text} until the detach` : text),
    ...rows(failed.filter((group) => !wasTold(group)), FAILURES_SHOWN),
    ...failedAgain > 0
      ? [
        `${plural(failedAgain, "failure")} in published plugins, as in an earlier run: ${
          seeStream("effects")
        }`,
      ]
      : [],
    ...rows(fine.filter(({ first }) => first.kind === "misuse"), MISUSES_SHOWN),
    ...violationRows(fine.filter(({ first }) => first.kind === "violation"), length),
    ...rows(fine.filter((group) => group.first.fate !== undefined), 2),
    ...isTracking && repeated.length > 0
      ? [`(${repeated.length} repeated: ${seeStream("effects")})`]
      : rows(repeated, 2),
    ...rows(slow.sort((a, b) => totalMs(b.all) - totalMs(a.all)), 2),
    ...rows(fine.filter(({ first }) => first.kind === "log" && !quotesFailure(first)), 3),
    ...formatOpenCall(report),
    ...caveats(report),
  ];
}

/** The errors of the failed queries that `formatEffects` lists. */
export function toldQueryErrors({ effects }: EffectsReport, told: readonly string[]): string[] {
  return grouped(effects.filter(hasFailed)).filter(({ first }) => !told.includes(keyOf(first)))
    .slice(0, FAILURES_SHOWN).flatMap(({ first }) => first.kind === "query" && first.error || []);
}

/** A published plugin often fails in the same way on every page. */
export function publishedFailures({ effects }: EffectsReport): string[] {
  return effects.filter((effect) => effect.origin.isPublished && hasFailed(effect)).map(keyOf);
}

/** A form finds all its errors on one line of the project, which is named once. */
function violationRows(groups: readonly EffectGroup[], length: number): string[] {
  const rows = groups.map((group, index) => {
    const [origin, earlier] = [group, groups[index - 1]].map((each) =>
      each && formatOrigin(each.first.origin)
    );
    return origin === earlier ? describeEffect(group, length, false) : effectRow(group, length);
  });
  return firstRows(rows, VIOLATIONS_SHOWN, (more) => `(${more} more: ${seeStream("effects")})`);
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
    grouped(queries.filter(({ origin }) => origin.leads.length > 0 === isOwn), report.limits)
      .flatMap((group) => [
        effectRow(group, Infinity),
        ...group.all.length > 1 ? variantsOf(group) : [],
      ]);
  const [own, others] = [rowsOf(true), rowsOf(false)];
  return [
    ...queries.length > 0 ? [counts({ ...report, effects: queries })] : [],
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
  const cut = report.limits.flatMap(({ kinds }) => kinds).map((kind) =>
    runs.findLast(({ first }) => first.kind === kind)
  );
  const lengthOf = ({ kind, origin }: Effect): number =>
    kind === "query" && origin.leads.length === 0 ? 120 : 1000;
  return [
    ...caveats(report),
    ...runs.map((group) =>
      effectRow({ ...group, isCut: cut.includes(group) }, lengthOf(group.first), {
        isVerbatim: true,
      })
    ),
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

function counts({ effects, limits }: EffectsReport): string {
  const of = (wanted: EffectKind): Effect[] =>
    effects.filter(({ kind, isRoutine }) => kind === wanted && !isRoutine);
  const queries = of("query");
  const { changed = [], opened = [] } = Object.groupBy(
    of("file").filter((file) => !hasFailed(file)),
    ({ method }) => method === "open" ? "opened" : "changed",
  );
  const files = filesChangedBy(changed);
  const others = new Set(opened.map(({ text }) => text)).difference(files);
  const counted = (kind: EffectKind, count: number, text: string): string | false =>
    count > 0 && `${isCut(kind, limits) ? "at least " : ""}${text}`;
  const calls = (kind: EffectKind, noun: string): string | false =>
    counted(kind, of(kind).length, plural(of(kind).length, noun));
  const queryCount = `${queries.length} ${queries.length === 1 ? "query" : "queries"}`;
  return [
    counted("query", queries.length, `${queryCount} in ${formatMs(totalMs(queries))}`),
    calls("http", "HTTP call"),
    calls("mail", "mail"),
    counted("file", files.size, `${plural(files.size, "file")} changed`),
    counted("file", others.size, `${plural(others.size, "file")} opened for writing`),
    calls("command", "command"),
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

/** What a framework or a published plugin repeats by itself is not the user's to mend. */
function isRepeated({ first: { kind, text, origin }, all }: EffectGroup): boolean {
  return (kind === "query" || kind === "http") && all.length >= REPEATS &&
    origin.leads.length > 0 && !origin.isProbe && !origin.isPublished && !TRANSACTION.test(text);
}
