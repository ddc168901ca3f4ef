import type { Motion } from "../../dbgp/engine.ts";
import type { EngineBreak } from "../../dbgp/packets.ts";
import type { Thrown } from "../../php/thrown.ts";
import type { Place } from "../../project/place.ts";
import type { BindingRequest, FunctionHit } from "./bindings.ts";
import type { Halt } from "./halt.ts";
import type { BreakpointHit, LoggedHit } from "./matcher.ts";

/** A collector's part in one session. It sees every halt, also those that the agent never does. */
export interface SessionObserver {
  /** Runs before the script's first statement. A worker's later observers begin without it. */
  start?(): Promise<void>;
  /** The engine breakpoints that it needs. The driver asks before every resume. */
  bindings?(): readonly BindingRequest[];
  /** The motion that it needs next, if any. The finest one that anybody needs is taken. */
  motion?(halt: Halt): Promise<Motion | undefined>;
  /** Comes before `onHalt`, and in its place when the hit is quiet. */
  onFunctionHit?(hit: FunctionHit, engineBreak: EngineBreak): Promise<void>;
  onHalt?(halt: Halt): Promise<void>;
  /** Whether it brought about the present halt by `interrupt`, which then is no stop. */
  takeInterrupt?(): boolean;
  /** A logpoint is due at this halt. */
  onLogpoint?(hit: BreakpointHit, halt: Halt): Promise<void>;
  /** A later halt has shown that this hit was the rest of a pass. */
  onHitWithdrawn?(hit: BreakpointHit): void;
  /** The engine has evaluated a logpoint by itself, and has not halted. */
  onLoggedHit?(logged: LoggedHit): void;
  /** PHP raised an error that the application's handler did not take. The engine has not halted. */
  onError?(thrown: Thrown, place: Place): void;
  /** The agent has told the session to go on. */
  onResume?(): void;
  /** One of the steps that the agent asked for begins at this halt. */
  onStep?(halt: Halt, untilProblem: string | undefined): Promise<void>;
  /** This halt becomes a stop. */
  onStop?(halt: Halt): Promise<void>;
  /** The script has ended, and the engine evaluates nothing more. */
  onScriptEnd?(): void;
}
