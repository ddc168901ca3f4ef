/** The plain, readonly data that the debugger takes and gives. `debugger.ts` has the operations. */
export * from "./api/breakpoint.ts";
export * from "./api/effects.ts";
export * from "./api/event.ts";
export * from "./api/inspection.ts";
export * from "./api/launch.ts";
export * from "./api/log.ts";
export type * from "./api/recursion.ts";
export * from "./api/reports.ts";
export * from "./api/run.ts";
export * from "./api/steps.ts";
export * from "./api/stop.ts";
export * from "./api/throws.ts";
export * from "./api/trace.ts";
export type * from "./api/time-limit.ts";
