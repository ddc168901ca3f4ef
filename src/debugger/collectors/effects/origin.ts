import { FRAMEWORKS } from "../../../frameworks/all.ts";
import type { CallRoles } from "../../../frameworks/calls.ts";
import type { Place } from "../../../project/place.ts";
import type { Origin } from "../../api.ts";
import type { SessionFiles } from "../../session/session-files.ts";

const MAX_LEADS = 2;
const LOADS_FILE = /^(require|include)(_once)?$/;

/** One entry of `debug_backtrace()`: a function, and the place that called it, if PHP code did. */
export interface BacktraceEntry {
  readonly file?: string;
  readonly line?: number;
  readonly function: string;
  readonly class?: string;
}

/** The functions or classes that have a role in any framework. */
export function withRole(
  role: Exclude<
    keyof CallRoles,
    "statusSetters" | "statusGetters" | "refusedEffects" | "mailSinks" | "probeQueries"
  >,
): string[] {
  return FRAMEWORKS.flatMap(({ calls }) => calls?.[role] ?? []);
}

const WRAPPERS = withRole("wrappers");
const HANDOVERS = withRole("handovers");
const PROBES = withRole("probes");
const SETTING_READERS = withRole("settingReaders");
const MAIN_QUERIES = withRole("mainQueries");
const CACHE_FILLERS = withRole("cacheFillers");
const HOUSEKEEPING = withRole("housekeeping");

function nameOf(entry: BacktraceEntry | undefined): string {
  if (!entry) return "{main}";
  const name = entry.function.includes("{closure") ? "{closure}" : entry.function;
  return entry.class ? `${entry.class.replace(/\0.*/s, "")}::${name}` : name;
}

export function isAmong(prefixes: readonly string[], entry: BacktraceEntry | undefined): boolean {
  return startsWithAny(prefixes, nameOf(entry));
}

function startsWithAny(prefixes: readonly string[], name: string): boolean {
  return prefixes.some((prefix) => name.startsWith(prefix));
}

export interface Attribution {
  readonly origin: Origin;
  /** No project line asked for the call, or only through a framework's cache or log. */
  readonly isHousekeeping: boolean;
}

/** Says on whose behalf the first function of a backtrace was called. */
export function attribute(trace: readonly BacktraceEntry[], files: SessionFiles): Attribution {
  const leads: Place[] = [];
  const outerLeads: Place[] = [];
  let first: Omit<Origin, "leads"> | undefined;
  let unwrapped: typeof first;
  let [isHousekeeping, isProbe] = [false, false];
  const names = trace.map(nameOf);
  for (const [index, entry] of trace.entries()) {
    const [name = "", holder = "{main}"] = [names[index], names[index + 1]];
    const isFull = leads.length === MAX_LEADS && !leads.every((lead) => lead.isPublished);
    if (outerLeads.length === MAX_LEADS || startsWithAny(HANDOVERS, name)) break;
    isHousekeeping ||= leads.length === 0 && startsWithAny(HOUSEKEEPING, name);
    isProbe ||= leads.length === 0 && startsWithAny(PROBES, name);
    if (entry.file === undefined) continue;
    const place = files.placeOf(entry.file, entry.line ?? 0);
    const here = { place, name: holder };
    first ??= here;
    if (place.isProject || !startsWithAny(WRAPPERS, holder)) unwrapped ??= here;
    const isLead = place.isProject && !LOADS_FILE.test(entry.function);
    if (!isLead || [...leads, ...outerLeads].some(({ path }) => path === place.path)) continue;
    // The user's own line, however far up, takes the place of a published plugin's second.
    if (isFull) outerLeads.push(place);
    else if (leads.length < MAX_LEADS) leads.push(place);
    else if (!place.isPublished) leads[MAX_LEADS - 1] = place;
  }
  const isForSetting = names.some((name) => startsWithAny(SETTING_READERS, name));
  const isMainQuery = leads.length === 0 && names.some((name) => MAIN_QUERIES.includes(name)) &&
    !names.some((name) => CACHE_FILLERS.includes(name));
  const isPublished = leads.length > 0 && leads.every((lead) => lead.isPublished);
  const found = unwrapped ?? first ??
    { place: files.place({ uri: "(PHP itself)", line: 0 }), name: nameOf(trace[0]) };
  return {
    origin: { ...found, leads, outerLeads, isProbe, isForSetting, isMainQuery, isPublished },
    isHousekeeping: isHousekeeping || leads.length === 0,
  };
}
