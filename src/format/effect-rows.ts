import type { Effect, EffectKind, EffectsReport, Origin } from "../debugger/api.ts";
import { shapeOfSql, withoutNumberedAliases } from "../php/sql.ts";
import { shortenedSql } from "./sql-text.ts";
import { at, clip, firstRows, plural } from "./text.ts";

const SLOW_MS: Partial<Record<EffectKind, number>> = { query: 250, http: 1000, command: 1000 };

/** Effects that read alike and come from the same line. */
export interface EffectGroup {
  readonly first: Effect;
  readonly all: Effect[];
  /** More of them may have come after their kind was no longer watched. */
  readonly isCut?: boolean;
}

export function isCut(kind: EffectKind, limits: EffectsReport["limits"]): boolean {
  return limits.some(({ kinds }) => kinds.includes(kind));
}

/** The project lines that led to a call, or else its place in vendor code. */
export function formatOrigin({ place, name, leads }: Origin): string {
  if (leads.length > 0) return leads.map(at).join(" ← ");
  if (/^(\{main\}|(require|include)(_once)?)$/.test(name)) return at(place);
  return `${at(place)} in ${clip(name.replace(/.*\\/, ""), 100)}`;
}

export function isSlow({ kind, ms = 0 }: Effect): boolean {
  return ms >= (SLOW_MS[kind] ?? Infinity);
}

export function keyOf(effect: Effect): string {
  const { kind, text, origin, error, status, method, subject, unseen } = effect;
  const shape = kind === "query" ? shapeOfSql(text) : text;
  return [kind, shape, formatOrigin(origin), error, status, method, subject, unseen].join("\0");
}

export function grouped(
  effects: readonly Effect[],
  limits: EffectsReport["limits"] = [],
): EffectGroup[] {
  return [...Map.groupBy(effects, keyOf).values()].flatMap((all) =>
    all[0] ? [{ first: all[0], all, isCut: isCut(all[0].kind, limits) }] : []
  );
}

export function totalMs(effects: readonly Effect[]): number {
  return effects.reduce((sum, { ms = 0 }) => sum + ms, 0);
}

export function formatMs(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return `${ms < 1 ? ms.toFixed(1) : Math.round(ms)} ms`;
}

function valuesOf({ values = [], areValuesEarly }: Effect, length: number): string {
  const caveat = areValuesEarly ? "when bound: " : "";
  return values.length > 0 ? ` [${caveat}${clip(values.join(", "), length)}]` : "";
}

/** What differs between the runs of a folded query: the bound values, or else the literals. */
export function variantsOf({ first, all }: EffectGroup): string[] {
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
  const { kind, error, rows, isUnfinished, unseen } = first;
  const isTimed = first.ms !== undefined && kind in SLOW_MS &&
    (length >= 1000 || all.some(isSlow));
  const notes = [
    first.fate,
    isUnfinished && "no result seen",
    unseen && !error && `${unseen} not seen`,
    all.length === 1 && rows !== undefined && length >= 1000 && plural(rows, "row"),
    isTimed && formatMs(totalMs(all)),
  ].filter(Boolean).join(", ");
  const subject = describeEffect(group, length, isVerbatim);
  const failure = error && clip(error, Math.min(2 * length, 1000));
  const outer = failure && kind === "query" ? first.origin.outerLeads ?? [] : [];
  const text = !failure
    ? subject
    : kind === "query"
    ? `query failed: ${failure} in ${subject}`
    : `${subject} failed: ${failure}`;
  const times = all.length > 1 ? `×${all.length}${group.isCut ? "+" : ""} ` : "";
  return `${times}${text}${notes && ` (${notes})`} ← ${formatOrigin(first.origin)}${
    outer.map((lead) => ` ← ${at(lead)}`).join("")
  }`;
}

export function describeEffect(
  { first, all }: EffectGroup,
  length: number,
  isVerbatim: boolean,
): string {
  const { kind, method, status, subject } = first;
  const text = clip(first.text.trim(), length);
  switch (kind) {
    case "query": {
      const isSame = all.every((each) =>
        each.text === first.text && each.values?.join() === first.values?.join()
      );
      const sql = isSame ? first.text.trim() : shapeOfSql(first.text);
      return (isVerbatim ? clip(sql, length) : fittedSql(sql, length)) +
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
    case "violation":
      return `invalid${subject ? ` ${clip(subject, 80)}` : ""}: ${text}`;
    case "misuse":
      return clip(first.text, 1.5 * length);
    case "log":
      return `error_log${subject && first.error ? ` to ${clip(subject, length)}` : ""}: ${text}`;
  }
}

/** A SELECT that is cut at its end would show only its columns. */
function fittedSql(sql: string, length: number): string {
  const folded = withoutNumberedAliases(sql);
  const isLongSelect = folded.length > length && /^select\b/i.test(folded);
  return clip(isLongSelect ? shortenedSql(folded, length - 1) : folded, length);
}
