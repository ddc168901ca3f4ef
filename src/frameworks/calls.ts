/**
 * The parts that a framework's functions play in a backtrace. A function is named `function` or
 * `Class::method`, with the class that declares it, and an entry stands for all that start with it.
 */
export interface CallRoles {
  /** These only pass a query, a header or the like on to PHP, so their caller is the place to name. */
  readonly wrappers?: readonly string[];
  /** Project code calls these to hand control over, and is not the cause of what happens below. */
  readonly handovers?: readonly string[];
  /** What these write is the framework's own cache, session or log. */
  readonly housekeeping?: readonly string[];
  /** These try a query that is expected to fail at times, as before they create their own table. */
  readonly probes?: readonly string[];
  /** With these queries the framework's own code asks whether something exists. */
  readonly probeQueries?: RegExp;
  /** These look a setting up or keep a cache, and their queries are no news. */
  readonly settingReaders?: readonly string[];
  /** These fetch the records that the URL asks for. */
  readonly mainQueries?: readonly string[];
  /** These fetch what belongs to the rows that a query has found. */
  readonly cacheFillers?: readonly string[];
  /** These columns hold any value as text. */
  readonly textColumns?: readonly string[];
  /** These end the script. Each is a whole name. */
  readonly exits?: readonly string[];
  /** These hold an `exit`, and are meant for project code to call. Each is a whole name. */
  readonly mayExit?: readonly string[];
  /** Its folders in `vendor`. They are not searched for `exit`, which they use to finish. */
  readonly vendors?: readonly string[];
  /** The classes that `$this` has in the closures of a file that the framework includes. */
  readonly closureOwners?: readonly string[];
  /** These answer a check of access with no, and throw nothing. Each has an entry in `refusals`. */
  readonly denials?: readonly string[];
  /** These send the status that a response object holds. */
  readonly statusSenders?: readonly string[];
  /** The method by which a function gets the status that it is about to send, which tells the object. */
  readonly statusGetters?: readonly { readonly method: string; readonly caller: string }[];
  readonly statusSetters?: readonly StatusSetter[];
  readonly refusedEffects?: readonly RefusedEffect[];
  /** These take a message first, and send it nowhere. */
  readonly mailSinks?: readonly { readonly method: string; readonly fate: string }[];
}

/** A place where a framework gives up on a query or an HTTP call, or objects to a call or a value, in silence. */
export interface RefusedEffect {
  readonly kind: "query" | "http" | "misuse" | "violation";
  /** The function that gives up, unless any may. */
  readonly refuser?: string;
  /** A function that it calls only then. */
  readonly signal: string;
  /** A variable that the refuser has only if PHP did make the call. */
  readonly unless?: string;
  /**
   * In these two, each `$name` stands for that variable of the refuser, or else of the signal.
   * `$name|$other` is for one that has been renamed.
   */
  readonly text: string;
  readonly error?: string;
  /** The same for the field of a violation. */
  readonly subject?: string;
}

/** A method that gives an HTTP status to a response, or to an error that becomes one. */
export interface StatusSetter {
  /** Xdebug matches a method by its object's class, so the framework's subclasses are listed too. */
  readonly classes: readonly string[];
  readonly method: string;
  /** The position of the argument that holds the status, and then the keys within it. */
  readonly statusAt: readonly (number | string)[];
  /** For a call without that argument. */
  readonly defaultStatus?: number;
  /** Most such objects are handled and dropped. One counts only once a response is made from it. */
  readonly isError?: boolean;
}
