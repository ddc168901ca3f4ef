import type { Profile } from "../../trace/profile.ts";
import type { EffectsReport } from "./effects.ts";
import type { LogReport } from "./log.ts";
import type { DeepStack } from "./recursion.ts";
import type { StepsReport } from "./steps.ts";
import type { PhpWarning, ThrowsReport } from "./throws.ts";
import type { LiftedTimeLimit } from "./time-limit.ts";
import type { InstrumentReport, TraceReport } from "./trace.ts";

export type ProfileReport =
  | { readonly profile: Profile; readonly instrument: InstrumentReport }
  | { readonly failure: string };

/** What each collector knows of a run so far. */
export interface Reports {
  readonly throws: ThrowsReport;
  readonly warnings: readonly PhpWarning[];
  readonly timeLimit: LiftedTimeLimit | undefined;
  readonly recursion: DeepStack | undefined;
  readonly effects: EffectsReport;
  readonly log: LogReport;
  readonly steps: StepsReport;
  /** A profile is there once its run is over, since PHP writes it at its end. */
  readonly profile: ProfileReport | undefined;
  readonly trace: TraceReport | undefined;
}

/** What a stop shows of its run. The other reports take longer to make with each query and throw. */
export type StopReports = Pick<Reports, "log" | "steps">;
