import * as z from "zod";
import type { Breakpoint } from "../debugger/breakpoints/breakpoint.ts";
import {
  type BreakpointTarget,
  parseHitCount,
  parseTemplate,
} from "../debugger/breakpoints/spec.ts";
import { exceptionTarget, permitExpression } from "../debugger/launch/prepare.ts";
import { Failure } from "../failure.ts";
import { formatBreakpoint } from "../format/breakpoints.ts";
import { formatWatch } from "../format/stop.ts";
import { clip, lines, plural } from "../format/text.ts";
import { page, positive, text } from "./fields.ts";
import { pageOfText } from "./paging.ts";
import { type Context, defineTool, unlessEvaluating } from "./tool.ts";

const MAX_WATCHES = 20;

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
    if (!file && exception) return exceptionTarget(exception);
  }
  throw new Failure(
    "Cannot set the breakpoint: give one of file with line, file with match, function (with or without onReturn), or exception.",
  );
}

function describe(
  breakpoint: Breakpoint,
  { debugger: { roster, breakpoints } }: Context,
  isListed = false,
): string {
  const stats = (roster.told ?? roster.active)?.stats(breakpoint);
  const extras = [
    breakpoint.enabled && "enabled",
    plural(stats?.hits ?? 0, "hit"),
    !breakpoints.isLasting(breakpoint) && "this run only",
  ];
  return formatBreakpoint(
    breakpoint,
    stats,
    isListed ? extras.filter((extra) => extra !== false) : [],
  );
}

function whenRunning({ debugger: { roster } }: Context): string | false {
  return roster.session?.state.kind === "running" &&
    "The script is running, and takes this up when it next stops: call pause.";
}

/** So that those of xdbg.json are there to be listed and removed. */
async function seeded(context: Context): Promise<Context["debugger"]> {
  const { breakpoints, watches } = context.settings;
  if (breakpoints.length + watches.length > 0) await context.debugger.codebase();
  return context.debugger;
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
    const { condition, hitCount, temporary, log } = args;
    const breakpoint = await context.debugger.addBreakpoint({
      target: targetOf(args),
      condition: condition?.trim() || undefined,
      hitCount: hitCount ? parseHitCount(hitCount) : undefined,
      temporary,
      log: log ? parseTemplate(log) : undefined,
    }, context.wait);
    return lines(describe(breakpoint, context), whenRunning(context));
  },
});

const breakpointList = defineTool({
  name: "breakpoint_list",
  description: "List the breakpoints, with their hits.",
  effect: "looks",
  shape: { page },
  async run(args, context) {
    const rows = (await seeded(context)).breakpoints.all().map((breakpoint) =>
      describe(breakpoint, context, true)
    );
    return rows.length === 0 ? "(no breakpoints)" : pageOfText(lines(rows), args.page);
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
  async run({ id, enabled, condition, hitCount }, context) {
    const { breakpoints, roster } = await seeded(context);
    const breakpoint = breakpoints.find(id);
    if (hitCount !== undefined) {
      breakpoint.hitCount = hitCount.trim() ? parseHitCount(hitCount) : undefined;
    }
    if (enabled !== undefined) breakpoint.enabled = enabled;
    if (condition !== undefined) {
      breakpoint.condition = condition.trim() || undefined;
      for (const run of roster.open) run.stats(breakpoint).forgetCondition();
    }
    await context.debugger.applyBreakpoints(context.wait);
    return lines(describe(breakpoint, context, true), whenRunning(context));
  },
});

const breakpointRemove = defineTool({
  name: "breakpoint_remove",
  description: "Remove a breakpoint.",
  effect: "steers",
  shape: { id: text },
  async run({ id }, context) {
    const { breakpoints } = await seeded(context);
    const breakpoint = breakpoints.find(id);
    breakpoints.remove(breakpoint);
    return `removed ${breakpoint.id}`;
  },
});

const breakpointClear = defineTool({
  name: "breakpoint_clear",
  description: "Remove all breakpoints.",
  effect: "steers",
  shape: {},
  async run(_, context) {
    const { breakpoints } = await seeded(context);
    const all = breakpoints.all();
    for (const breakpoint of all) breakpoints.remove(breakpoint);
    return `cleared ${plural(all.length, "breakpoint")}`;
  },
});

const watch = defineTool({
  name: "watch",
  description: "Add or remove expressions that every stop shows.",
  effect: "steers",
  shape: { add: z.array(text).optional(), remove: z.array(text).optional() },
  async run({ add = [], remove = [] }, context) {
    const { watches } = await seeded(context);
    const added = new Set(add.map((expression) => expression.trim()));
    const removed = new Set(remove.map((expression) => expression.trim()));
    const listed = (): string =>
      [...watches].map((expression) => clip(expression, 80)).join(", ") || "nothing";
    const [unknown] = removed.difference(watches);
    if (unknown) {
      throw new Failure(`Cannot remove the watch ${unknown}: we are watching ${listed()}.`);
    }
    if (watches.union(added).size - removed.size > MAX_WATCHES) {
      throw new Failure(`Cannot keep more than ${MAX_WATCHES} watches. Remove some.`);
    }
    for (const expression of added) permitExpression(expression, context.settings);
    for (const expression of removed) watches.delete(expression);
    for (const expression of added) watches.add(expression);
    const values = await context.debugger.inspect(
      (_, session) => session.readWatches(),
      context.wait,
    );
    return values?.length
      ? lines(values.map((value) => formatWatch(value, 200)))
      : `watching ${listed()}`;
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
