import type { InstrumentReport, ServerDifference, TraceReport } from "../debugger/api.ts";
import { at, clip } from "./text.ts";

/** How tracing went, if anything about it is worth knowing. */
export function formatTracing(report: TraceReport): string[] {
  const { failure, files, untracedWrites } = report;
  const scope = files.length > 0 ? "One script was not traced" : "The run was not traced";
  return [
    ...formatInstrument(report),
    ...report.lacksAssignments ? ["Xdebug 3.0 traces calls and results, but no assignments."] : [],
    ...report.followsCrash
      ? ["This trace has no assignments, since PHP crashed in the last one that had them."]
      : [],
    ...untracedWrites.length > 0
      ? [
        `The trace lacks the assignments made in ${
          untracedWrites.slice(0, 3).map(at).join(", ")
        } where the property's name was no string.`,
      ]
      : [],
    ...failure ? [`${scope}: ${failure}`] : [],
  ];
}

/** How the run differed from one that was only debugged. */
export function formatInstrument(report: InstrumentReport): string[] {
  return [...report.server ? [describeServer(report.server)] : [], ...formatTraceHazards(report)];
}

/** These also explain a run that does not end. */
export function formatTraceHazards(report: InstrumentReport): string[] {
  const { cap, debugInfoClasses, diedInDebugInfo, readXmlList } = report;
  const size = cap && `${Math.round(cap.bytes / 1e6)} MB`;
  return [
    cap &&
    (cap.isDiskFull
      ? `Only the first ${size} were kept: xdbg's temporary folder took no more. PHP ran on.`
      : `Only the first ${size} were kept, which is the cap (--max-trace-mb). PHP ran on.`),
    diedInDebugInfo &&
    "Tracing caused the fatal error: Xdebug calls __debugInfo, and one failed. Run without a trace.",
    !diedInDebugInfo && debugInfoClasses.length > 0 &&
    `Tracing ran __debugInfo of ${clip(debugInfoClasses.join(", "), 120)}, and shows its result.`,
    readXmlList &&
    "Tracing read a SimpleXML list. That rewinds a foreach over the same object, which may then repeat for ever.",
  ].filter((line) => typeof line === "string");
}

function describeServer(server: ServerDifference): string {
  const { kind, replacedSapi, caches, missingExtensions } = server;
  const differences = [
    replacedSapi && `PHP_SAPI was not ${clip(replacedSapi, 20)}`,
    caches.length > 0 && `empty ${caches.join(" and ")}`,
    missingExtensions.length > 0 && `no ${clip(missingExtensions.join(", "), 120)}`,
  ].filter(Boolean);
  return `(${[`private ${clip(kind, 20)}`, ...differences].join("; ")})`;
}
