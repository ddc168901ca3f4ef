import type { Place } from "../../project/place.ts";
import type { AccessRefusal } from "./throws.ts";

/** Where a call was made, as its developer would say. */
export interface Origin {
  /** The innermost place that is not inside a framework's wrapper of the call. */
  readonly place: Place;
  /** The function that holds `place`. */
  readonly name: string;
  /** The project lines that led to the call, nearest first, each in another file. */
  readonly leads: readonly Place[];
  /** The next two such lines, since the nearest may lie in helpers of the project itself. */
  readonly outerLeads?: readonly Place[];
  /** A framework was only trying, and a failure is no fault. */
  readonly isProbe?: boolean;
  /** A framework was looking one of its settings up. */
  readonly isForSetting?: boolean;
  /** A framework was fetching the records that the URL asks for. */
  readonly isMainQuery?: boolean;
  /** Its project lines all lie in published plugins or themes. */
  readonly isPublished?: boolean;
}

export type EffectKind =
  | "query"
  | "connection"
  | "http"
  | "mail"
  | "file"
  | "command"
  | "header"
  | "log"
  /** A framework objected to a call, which it says only in its debug mode. */
  | "misuse"
  /** A validator found a value invalid. */
  | "violation";

/** One thing that left the PHP process. */
export interface Effect {
  readonly kind: EffectKind;
  /** The SQL, address, URL, recipient, path, command, header or message. */
  readonly text: string;
  readonly origin: Origin;
  /** A framework did this for itself, as when it writes its cache. */
  readonly isRoutine: boolean;
  /** The call has not returned. */
  readonly isUnfinished: boolean;
  /** What PHP has not learned of a call that has returned, and what may hide a failure. */
  readonly unseen?: "exit code" | "later results";
  /** What became of a mail that a stand-in transport took. */
  readonly fate?: string;
  /** A query's bound values, as literals. */
  readonly values?: readonly string[];
  /** What is masked in its text and values. Never shown. */
  readonly secrets?: readonly string[];
  /** A value was read as its variable was bound, and may have changed before the query ran. */
  readonly areValuesEarly?: boolean;
  /** An HTTP method, or what was done to a file. */
  readonly method?: string;
  /** A mail's subject, a log line's file, a violation's field, or the old name of a renamed file. */
  readonly subject?: string;
  readonly status?: number;
  readonly rows?: number;
  readonly ms?: number;
  readonly error?: string;
}

/** An exception that a framework turned into a response. */
export interface HandledThrow {
  readonly className: string;
  readonly message: string;
  /** The class of the exception that it wraps, as a failed login hides its reason. */
  readonly previous?: string;
  readonly origin: Origin;
}

/** What decided the HTTP status of one request. */
export interface StatusCause {
  readonly status: number;
  readonly origin: Origin;
  readonly thrown?: HandledThrow;
  readonly refusal?: AccessRefusal;
  /** For a 404: the query just before it, if that found no row. */
  readonly emptyQuery?: Effect;
  /** Other lines that made a response with this status, if it is not known which one was sent. */
  readonly alternatives?: readonly Origin[];
  /** The line that gave the redirect another `Location`, and left its status. */
  readonly relocatedAt?: Origin;
  /** What had set the status before. */
  readonly replaced?: StatusCause;
  /** For a 200: the redirect that it replaced, whose `Location` header is still sent. */
  readonly replacedRedirect?: Origin;
}

export interface ScriptEnding {
  /** `exit`, or a framework's function such as `wp_die`. */
  readonly by: string;
  readonly origin: Origin;
  /** The statement was the last to run, but the script might have ended there without its `exit`. */
  readonly isGuess: boolean;
  /** It ended a process that began beside another one. */
  readonly isOfChild: boolean;
  /** Where no project line led to it: the test of the `if` around it. */
  readonly condition?: string;
}

/** A kind of call that was no longer watched, from some point on. */
export interface WatchLimit {
  readonly what: string;
  /** The counts of these are lower bounds. */
  readonly kinds: readonly EffectKind[];
  readonly count: number;
  readonly after: Origin | undefined;
}

/** A later page of a result, of which rows have changed since the page before. */
export interface ShiftedPage {
  readonly page: Effect;
  readonly offset: number;
  /** The first of so many `writes` between the two. */
  readonly write: Effect;
  readonly writes: number;
  /** What it sets, and the query selects by. Undefined if it deletes. */
  readonly column: string | undefined;
}

export interface QueryFindings {
  /** The start of a transaction that wrote and never ended, and then its savepoints that still stand. */
  readonly openTransaction: readonly Effect[];
  /** The last ROLLBACK that a project line led to, and the writes that it undid. */
  readonly undone: { readonly rollback: Effect; readonly writes: readonly Effect[] } | undefined;
  readonly shiftedPage: ShiftedPage | undefined;
  /** A page that begins after an id, and is sorted first by another column. */
  readonly missortedPage: { readonly page: Effect; readonly column: string } | undefined;
  /** A test that asks whether a column of text is more or less than a number in quotes. */
  readonly textComparison: { readonly query: Effect; readonly test: string } | undefined;
  /** The reads that are the likeliest to have left a row out. */
  readonly likelyMisses: readonly Effect[];
}

export interface EffectsReport {
  readonly isWatched: boolean;
  readonly effects: readonly Effect[];
  readonly limits: readonly WatchLimit[];
  /** Database classes that were noticed only while in use, so that their first calls may be missing. */
  readonly lateClasses: readonly string[];
  /** One for each request of the run that set a status, in order. */
  readonly statuses: readonly StatusCause[];
  readonly ending: ScriptEnding | undefined;
  /** Only a run that has ended has these. */
  readonly queryFindings?: QueryFindings;
}
