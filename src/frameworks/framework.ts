import type { HookDispatcher } from "../project/dispatcher.ts";
import type {
  AttributeDeclarer,
  BulkWrite,
  ChangeFinder,
  ConstraintGroups,
  FetchJoin,
  FieldGuard,
  KeyedList,
  LastLookup,
  LocaleLookup,
  QueryFilter,
  QueryOptions,
  SettingLookup,
  StateSwitch,
  StoredRoutes,
  ValueConversions,
  Veto,
} from "../project/framework-calls.ts";
import type { Layout } from "../project/layout.ts";
import type { StagePatterns } from "../project/stages.ts";
import type { CallRoles } from "./calls.ts";
import type { ObjectView } from "./object-view.ts";

/** What xdbg knows of one framework. Everything works without it, and better with it. */
export interface Framework {
  readonly name: string;
  /** Which files under the project's root are the framework's own. */
  readonly layouts?: readonly Layout[];
  /** How it calls the callbacks of its hooks, events and middleware. */
  readonly dispatchers?: readonly HookDispatcher[];
  readonly stages?: StagePatterns;
  readonly lastLookups?: readonly LastLookup[];
  readonly switches?: readonly StateSwitch[];
  readonly vetoes?: readonly Veto[];
  /** These ask for a redirect that the response carries in its own way. */
  readonly redirects?: readonly string[];
  /** The methods that give a changed copy, and leave their object as it is. */
  readonly copiers?: RegExp;
  /** These make models of a query's rows, by the names of its columns. */
  readonly modelMakers?: readonly string[];
  readonly constraintGroups?: readonly ConstraintGroups[];
  readonly changeFinders?: readonly ChangeFinder[];
  readonly fetchJoins?: readonly FetchJoin[];
  readonly bulkWrites?: readonly BulkWrite[];
  readonly keyedLists?: readonly KeyedList[];
  readonly queryFilters?: readonly QueryFilter[];
  readonly queryOptions?: readonly QueryOptions[];
  readonly valueConversions?: readonly ValueConversions[];
  readonly storedRoutes?: readonly StoredRoutes[];
  /** These key a list by a field of its items, and keep only the last item of each key. */
  readonly keyMakers?: readonly string[];
  /** These take a key first, and call their callback only if the cache lacks it. */
  readonly cacheReaders?: RegExp;
  /** These take a key first, and only read it. */
  readonly cacheGetters?: RegExp;
  /** One of these stores what that callback gave. */
  readonly cacheWriters?: RegExp;
  /** These call a callback for each item, until it gives `false`. */
  readonly stoppableLoops?: readonly string[];
  readonly fieldGuards?: readonly FieldGuard[];
  readonly attributeDeclarers?: readonly AttributeDeclarer[];
  /** These give a key back when they have no text for it. */
  readonly translators?: readonly string[];
  readonly localeLookups?: readonly LocaleLookup[];
  /** The files, from the project's root, that its container of services is compiled from. */
  readonly serviceFiles?: readonly string[];
  readonly settingLookups?: readonly SettingLookup[];
  /** Every template calls these to print its page, and so they bear on no symptom. */
  readonly pageLoops?: readonly string[];
  /** The function, as a stack names it, that calls each middleware and that each calls in turn. */
  readonly middlewareRelay?: RegExp;
  readonly calls?: CallRoles;
  readonly throws?: ThrowHabits;
  /** For each function that refuses access or input, the method of `snippets/refusals.php` that says who was asked. */
  readonly refusals?: Readonly<
    Record<
      string,
      | "gate"
      | "formRequest"
      | "formRules"
      | "permissionCallback"
      | "voter"
      | "accessControl"
      | "isGranted"
      | "matchedRoute"
      | "controllerArguments"
    >
  >;
  /** How its objects read. A subclass's view comes before its parent's. */
  readonly views?: readonly ObjectView[];
}

/** Functions are named as in a stack. A name that ends in `->` stands for all of that class. */
export interface ThrowHabits {
  /** Where a catch turns an exception into a response, an exit code or a test's result. */
  readonly handlers?: readonly string[];
  readonly routine?: readonly RoutineThrow[];
  /** These catch the `PDOException` of a query, and throw their own with it as the previous one. */
  readonly queryWrappers?: readonly string[];
  /** Where a catch turns a failure into a result that callers seldom look at. */
  readonly swallowers?: readonly string[];
  /** What runs once the response is sent, so that its throws cannot have caused the status. */
  readonly afterResponse?: readonly string[];
  /** Functions whose variables say more about a throw below them than the frame that throws. */
  readonly telling?: readonly string[];
  /** These throw for their caller, whose source says why. */
  readonly helpers?: readonly string[];
  /** The source and the variables of these add nothing to the message and the refusal. */
  readonly selfExplaining?: readonly string[];
  /** By class, the properties that lead to an array of texts that the message leaves out. */
  readonly details?: Readonly<Record<string, readonly string[]>>;
  readonly jobFailure?: JobFailure;
}

/** How a queue gives a job up, by itself or because the job asks. */
export interface JobFailure {
  /** The method by which a job asks, which may pass the call on to others of its name. */
  readonly method: string;
  /** The function that those call with the exception. */
  readonly receiver: string;
}

/** A throw that is never a fault. */
export interface RoutineThrow {
  /** The function that catches it for good. */
  readonly caughtIn: string;
  /** The start of its class. With it the throw is known at once, and costs no snapshot. */
  readonly className?: string;
  /** Beside `className`, where others of that class are faults. */
  readonly message?: RegExp;
}
