import type { Place } from "../../project/place.ts";
import type { ServerDifference } from "../../trace/private-server.ts";
import type { TracedCode } from "../../trace/reader/traced-files.ts";
import type { TraceFile } from "../../trace/trace-file.ts";

export type { ServerDifference };

/** What tracing or profiling did to a run, and what it could not do. */
export interface InstrumentReport {
  /** Set if a private server ran the request. */
  readonly server: ServerDifference | undefined;
  /** The size at which xdbg stopped keeping what Xdebug wrote, and whether that is the set cap. */
  readonly cap: { readonly bytes: number; readonly isDiskFull: boolean } | undefined;
  /** The project's classes whose `__debugInfo` Xdebug ran in order to write their objects. */
  readonly debugInfoClasses: readonly string[];
  /** PHP died because a `__debugInfo` that Xdebug ran threw. */
  readonly diedInDebugInfo: boolean;
  /** Xdebug read a SimpleXML list, which rewinds any `foreach` over that very object. */
  readonly readXmlList: boolean;
  /** This Xdebug is too old to write assignments. */
  readonly lacksAssignments: boolean;
  /** Why a script went without, with the next step. */
  readonly failure: string | undefined;
}

export interface TraceReport extends InstrumentReport {
  /** One for each traced script, in the order they began. At a stop they reach up to that stop. */
  readonly files: readonly TraceFile[];
  readonly code: TracedCode;
  /** The statements whose assignments were left out, since they would have crashed the tracer. */
  readonly untracedWrites: readonly Place[];
  /** A script died with its trace unfinished. */
  readonly hasCrashed: boolean;
  /** An earlier run of the same URL or command did, so this one leaves all assignments out. */
  readonly followsCrash: boolean;
}
