import type { CookieJar } from "../../host/cookie-jar.ts";
import type { HttpRequest } from "../../host/http-request.ts";
import type { ProfileKind } from "../../trace/profile.ts";

/** What starts PHP: our request, our command, or something else while we listen. */
export type TriggerSpec = RequestSpec | CommandSpec | ListenSpec;

export interface RequestSpec {
  readonly kind: "request";
  readonly request: HttpRequest;
  /** A jar with a name outlives the run. One without serves this request's redirects alone. */
  readonly jar?: { readonly name?: string; readonly cookies: CookieJar };
  readonly followsRedirects?: boolean;
}

export interface CommandSpec {
  readonly kind: "command";
  readonly command: string;
  readonly cwd?: string;
  readonly onHost?: boolean;
  /** Another container of the project than the main one. */
  readonly service?: string;
  /** The command stays under the debugger through later launches. */
  readonly background?: boolean;
}

export interface ListenSpec {
  readonly kind: "listen";
  readonly background: boolean;
}

/** What to do in one run, as the user wrote it. It keeps this shape from the tool to the port. */
export interface Launch {
  readonly trigger: TriggerSpec;
  readonly breakpoints?: readonly string[];
  readonly log?: readonly string[];
  readonly stopOnEntry?: boolean;
  readonly stopOnException?: boolean | string;
  readonly record?: string;
  readonly others?: boolean;
  readonly trace?: boolean;
  /** The text that the outcome follows through the trace. */
  readonly track?: string;
  readonly profile?: { readonly kind: ProfileKind; readonly filter?: string };
  /** Halts would count as the application's time, so lasting breakpoints and throws are left alone. */
  readonly isUndisturbed?: boolean;
}

export const MAX_STEPS = 10_000;

export type StepMotion = "step_into" | "step_over" | "step_out";

export interface StepOrder {
  readonly motion: StepMotion;
  readonly count?: number;
  readonly until?: string;
  readonly skipVendor?: boolean;
}

/** How a paused script goes on. `to` is a place as `file:line`. */
export type ResumeOrder = StepOrder | { readonly motion: "run"; readonly to?: string };

/** How long PHP and the port wait for an agent that makes no call. */
export interface IdleLimits {
  readonly pausedMs: number;
  readonly listeningMs: number;
}
