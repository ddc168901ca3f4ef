import type { HookDispatcher } from "./dispatcher.ts";
import type { StagePatterns } from "./stages.ts";

/** What the frameworks' calls mean, for whoever reads a trace. */
export interface FrameworkCalls {
  readonly dispatchers: readonly HookDispatcher[];
  readonly stages: readonly StagePatterns[];
  readonly lastLookups: readonly LastLookup[];
  readonly settingReaders: readonly string[];
  readonly switches: readonly StateSwitch[];
  readonly copiers: readonly RegExp[];
  readonly modelMakers: readonly string[];
  readonly fetchJoins: readonly FetchJoin[];
  readonly bulkWrites: readonly BulkWrite[];
  readonly keyedLists: readonly KeyedList[];
  readonly queryOptions: readonly QueryOptions[];
  readonly valueConversions: readonly ValueConversions[];
  readonly storedRoutes: readonly StoredRoutes[];
  readonly queryFilters: readonly QueryFilter[];
  readonly cacheReaders: readonly RegExp[];
  readonly cacheGetters: readonly RegExp[];
  readonly cacheWriters: readonly RegExp[];
  readonly stoppableLoops: readonly string[];
  /** How the class of an entity's proxy begins. */
  readonly proxyPrefixes: readonly RegExp[];
  readonly keyMakers: readonly string[];
  readonly fieldGuards: readonly FieldGuard[];
  readonly attributeDeclarers: readonly AttributeDeclarer[];
  readonly redirects: readonly string[];
  readonly translators: readonly string[];
  readonly localeLookups: readonly LocaleLookup[];
  readonly serviceFiles: readonly string[];
  readonly settingLookups: readonly SettingLookup[];
  readonly pageLoops: readonly string[];
  readonly vetoes: readonly Veto[];
  readonly constraintGroups: readonly ConstraintGroups[];
  readonly changeFinders: readonly ChangeFinder[];
}

/** `adder` is given each constraint, and `finder` gives those of the group that it is given. */
export interface ConstraintGroups {
  readonly adder: string;
  readonly finder: string;
  readonly usualGroup: string;
  /** It is given each object that is validated. */
  readonly objectChecker: string;
  /** A form gives it each object whose field it sets. */
  readonly filler: string;
  /** The source of a class with constraints has this. */
  readonly mark: string;
}

/** An ORM's method that compares an entity, its second argument, with what was loaded, and objects by identity. */
export interface ChangeFinder {
  readonly method: string;
  /** Its variable that gets an entry for each field that differs. */
  readonly changes: string;
  /** It is given each new entity, which the next call of `flusher` inserts. */
  readonly scheduler: string;
  readonly flusher: string;
  /** A flush still takes what is scheduled within these. */
  readonly beforeWrites: RegExp;
  /** A flush calls it once, and it calls `method` for each entity that is tracked. */
  readonly comparer: string;
  /** Its first argument is the class of an entity that it makes from a row. */
  readonly entityMaker: string;
  /** It is given an entity to delete, which a flush then need not compare. */
  readonly remover: string;
  /** What project code sets within these, as in a listener to loading, is not meant to be saved. */
  readonly ownCalls: RegExp;
}

/** How an ORM fills an entity's collection from the rows of a join, and takes it for whole. */
export interface FetchJoin {
  /** Its first argument is the query, in which the join reads `JOIN alias.field other`. */
  readonly query: string;
  /** Its first argument is the entity. */
  readonly filler: string;
  readonly fieldAt: number;
  readonly aliasAt: number;
  /** Its first argument is the class of the entity that a row gives. */
  readonly entityMaker: string;
  /** After one of these, the collection is read anew. */
  readonly forgetters: readonly string[];
}

/** A query's method that writes to many rows, and fires none of the events that one model's would. */
export interface BulkWrite {
  readonly method: string;
  /** The start of each event's name, which the model's class follows. */
  readonly events: readonly string[];
  /** Its first argument is the query's model, and it hands the table's name to another call. */
  readonly modelSetter: string;
  /** These send the same query for one model, and do fire the events. */
  readonly ofOneModel: RegExp;
}

/** Routes count only once they are stored, and `matcher` tries the stored ones with `preg_match`. */
export interface StoredRoutes {
  readonly matcher: string;
  /** Its first argument is a route's pattern. */
  readonly addsPattern: string;
  /** Its second argument is a path with `%tags%`. */
  readonly addsPath: string;
}

/** A function that keeps one item for each key, though its caller never named a key. */
export interface KeyedList {
  readonly maker: string;
  /** It is called for each item, and gives the key unless it takes it. */
  readonly keyedBy: string;
  readonly takesKey: boolean;
  /** Dropping equal records is its purpose, so only a mix of classes counts. */
  readonly needsMix: boolean;
  readonly reason: string;
}

/** `runner` takes a query's options as an array, and a callback may then call `setter` with a name and a value. */
export interface QueryOptions {
  readonly runner: string;
  readonly setter: string;
  /** The option that narrows the query to some ids, and is ignored if it has none. */
  readonly idList: string;
  /** With one of these, the caller has thought of how many rows it gets. */
  readonly sizes: readonly string[];
  /** So has a caller that reads this property. */
  readonly total: string;
  /** The options that leave rows out. */
  readonly conditions: readonly string[];
  /** The method by which a callback asks whether the query is the page's own. */
  readonly mainTest: string;
  /** The property through which a callback may read the options without a call. */
  readonly store: string;
}

/** The functions that change a value on its way into the database. */
export interface ValueConversions {
  /** It gives each field's `value` with its `format`, such as `%d`. */
  readonly formatter: string;
  /** The property that holds the format of a column, for every call that gives none. */
  readonly formatTable: string;
  readonly unslasher: string;
}

/** A translator calls this for one locale after another, until it gives something other than null. */
export interface LocaleLookup {
  readonly method: string;
  readonly localeAt: number;
}

/** A project's `method`, in lower case, gives a condition for each query, once `enabler` was called. */
export interface QueryFilter {
  readonly method: string;
  readonly enabler: string;
}

/** `method` takes a dotted key, and has `test` ask each level's array for its part of the key. */
export interface SettingLookup {
  readonly method: string;
  readonly test: string;
  /** It takes a dotted key, or an array by such keys. */
  readonly setter: string;
  /** The key's first part names a file in this folder. */
  readonly folder: string;
}

/** A model's method, in lower case, that drops the fields which one of its lists rules out. */
export interface FieldGuard {
  readonly method: string;
  readonly list: string;
}

/** How a model says what its attributes are: by a method of this name, or by any that gives this class. */
export interface AttributeDeclarer {
  readonly method: string;
  readonly resultClass: string;
  /** As `reader` reads any attribute, `merger` has each cast write its kept object back. */
  readonly merger: RegExp;
  readonly reader: RegExp;
}

/** A framework's own check, whose `false` makes it drop what the project asked of it. */
export interface Veto {
  readonly check: string;
  readonly meaning: string;
}

/** Functions that change some global state for a while, and those that put it back, the usual one first. */
export interface StateSwitch {
  readonly switchers: readonly string[];
  readonly restorers: readonly string[];
  /** The functions that go by that state, unless nearly all do. */
  readonly readers?: RegExp;
  /** A switcher that is called on this variable gives the usual state, which needs no restoring. */
  readonly mainReceiver?: string;
  /** The global that holds the state, and the function whose included files see it as their own variable. */
  readonly global?: { readonly variable: string; readonly includer: string };
  /** Code often means to leave it switched, so only a function that names a restorer counts. */
  readonly mayStay?: boolean;
}

/**
 * A method in which a record looks last for a field. If it gives null, and none of its own calls
 * gave true or an array with that key, the record has no such field.
 */
export interface LastLookup {
  readonly method: string;
  /** It gives null for a field that is null too, so one of its calls must have listed the fields. */
  readonly needsList?: boolean;
}
