import type { Value } from "../../php/value.ts";
import type { TracedCall } from "./calls.ts";
import type { SilentFailure } from "./failures.ts";
import type { HookFiring } from "./hook.ts";

/** The calls of one project function from one line, below the same callers. */
export interface StoryNode {
  /** The first of them. */
  readonly call: TracedCall;
  readonly count: number;
  /** For calls of a library, which are nodes only if they wrote to the database: as in `INSERT orders`. */
  readonly writes: readonly string[];
  /** The hook or event that called it. */
  readonly hook?: string;
  /** One firing of that hook called it twice. */
  readonly isRepeatedInFiring: boolean;
  /** The results of the first few, if they are not all the same. */
  readonly results: readonly Value[];
  /** One of the first few had other arguments than the first. */
  readonly hasOtherArguments: boolean;
  /** The call whose result or course is unlike the others'. */
  readonly odd?: TracedCall;
  /** How much it tells, with all below it. A story that is cut keeps the heaviest. */
  readonly weight: number;
  /** It and all below it are much the same in every run, as start-up code is. */
  readonly isRoutine: boolean;
  /** It ran while the framework loaded settings, providers and routes. */
  readonly isStartUp: boolean;
  /** It is a controller, a route or a command, or lies below one. */
  readonly isWork: boolean;
  readonly children: readonly StoryNode[];
}

export interface StoryAnswer {
  readonly kind: "story";
  readonly calls: number;
  readonly projectCalls: number;
  /** Project calls for which there was no more room in the tree. */
  readonly dropped: number;
  /** The published plugins and themes that are left out as vendor code is. */
  readonly foldedFolders: readonly string[];
  readonly roots: readonly StoryNode[];
  readonly stoppedEvents: readonly HookFiring[];
  readonly failures: readonly SilentFailure[];
  /** The innermost calls that threw or exited, or else the first that set a status from 300 on. */
  readonly diverters: readonly number[];
  /** The first checks that refused, and then the calls that made the project's first exceptions. */
  readonly refusers: readonly number[];
  /** The `exit` that ended the script, and the call in whose body it stands. */
  readonly exit?: { readonly call: number; readonly line: number };
  /** That was the redirect with which a request with a body usually ends. */
  readonly isFormRedirect: boolean;
}
