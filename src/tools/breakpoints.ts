import * as z from "zod";
import type { BreakpointTarget } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { formatBreakpoint } from "../format/breakpoints.ts";
import { formatWatch } from "../format/stop.ts";
import { clip, lines, plural } from "../format/text.ts";
import { page, positive, text } from "./fields.ts";
import { pageOfText } from "./paging.ts";
import { defineTool, type ToolContext, unlessEvaluating } from "./tool.ts";

const placeFields = {
  file: text.optional(),
  line: positive.optional(),
  match: text.optional().describe("Text on the line, found again after edits"),
  function: text.optional(),
  onReturn: z.boolean().optional(),
  exception: text.optional(),
};

function targetOf(args: z.output<z.ZodObject<typeof placeFields>>): BreakpointTarget {
  const { file, line, match, function: name, onReturn = false, exception } = args;
  const given = [line, match, name, exception].filter((part) => part !== undefined).length;
  if (given === 1 && name && !file) return { kind: "function", name, onReturn };
  if (given === 1 && !onReturn) {
    if (file && line) return { kind: "line", file, line };
    if (file && match) return { kind: "match", file, text: match };
    if (!file && exception) return { kind: "exception", className: exception };
  }
  throw new Failure(
    "Cannot set the breakpoint: give one of file with line (>=1), file with match, function (with or without onReturn), or exception.",
  );
}

function whenRunning(context: ToolContext): string | false {
  const current = context.debugger.status().sessions.find(({ isCurrent }) => isCurrent);
  // A worker takes it up as its next piece of work begins.
  const isWorker = context.debugger.runs().some(({ isWorker }) => isWorker);
  return current !== undefined && !current.pausedAt && !isWorker &&
    "The script is running, and takes this up when it next stops: call pause.";
}

const setBreakpoint = defineTool({
  name: "set_breakpoint",
  description:
    "Add a breakpoint that lasts across runs: file (host path) with line or match, or function, or exception " +
    "(a class). With log it prints instead of pausing.",
  effect: "steers",
  shape: {
    ...placeFields,
    condition: z.string().optional(),
    hitCount: text.optional().describe("5, >=5 or %5"),
    temporary: z.boolean().optional(),
    log: z.string().optional().describe("sum={$sum}"),
  },
  forbidden: unlessEvaluating("condition"),
  async run(args, context) {
    const breakpoint = await context.debugger.breakpoints.add(
      { ...args, target: targetOf(args) },
      context.wait,
    );
    return lines(formatBreakpoint(breakpoint), whenRunning(context));
  },
});

const breakpointList = defineTool({
  name: "breakpoint_list",
  description: "List the breakpoints, with their hits.",
  effect: "looks",
  shape: { page },
  async run(args, context) {
    const all = await context.debugger.breakpoints.list(context.wait);
    const rows = all.map((breakpoint) => formatBreakpoint(breakpoint, { withState: true }));
    return rows.length === 0 ? "(no breakpoints)" : pageOfText(lines(rows), args.page, context);
  },
});

const breakpointUpdate = defineTool({
  name: "breakpoint_update",
  description: 'Change a breakpoint; "" removes its condition or hitCount.',
  effect: "steers",
  shape: {
    id: text,
    enabled: z.boolean().optional(),
    condition: z.string().optional(),
    hitCount: z.string().optional(),
  },
  forbidden: unlessEvaluating("condition"),
  async run({ id, ...update }, context) {
    const breakpoint = await context.debugger.breakpoints.update(id, update, context.wait);
    return lines(formatBreakpoint(breakpoint, { withState: true }), whenRunning(context));
  },
});

const breakpointRemove = defineTool({
  name: "breakpoint_remove",
  description: "Remove a breakpoint.",
  effect: "steers",
  shape: { id: text },
  run: async ({ id }, context) =>
    `removed ${await context.debugger.breakpoints.remove(id, context.wait)}`,
});

const breakpointClear = defineTool({
  name: "breakpoint_clear",
  description: "Remove all breakpoints.",
  effect: "steers",
  shape: {},
  async run(_, context) {
    const removed = await context.debugger.breakpoints.remove(undefined, context.wait);
    return `cleared ${plural(removed.length, "breakpoint")}`;
  },
});

const watch = defineTool({
  name: "watch",
  description: "Add or remove expressions that every stop shows.",
  effect: "steers",
  shape: { add: z.array(text).optional(), remove: z.array(text).optional() },
  async run(args, context) {
    const { expressions, readings } = await context.debugger.breakpoints.watch(args, context.wait);
    return readings.length > 0
      ? lines(readings.map((reading) => formatWatch(reading, 200)))
      : `watching ${expressions.map((expression) => clip(expression, 80)).join(", ") || "nothing"}`;
  },
});

export const BREAKPOINT_TOOLS = [
  setBreakpoint,
  breakpointList,
  breakpointUpdate,
  breakpointRemove,
  breakpointClear,
  watch,
];
