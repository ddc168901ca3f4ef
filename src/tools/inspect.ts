import * as z from "zod";
import { toText } from "../bytes.ts";
import { CoreDump } from "../debugger/collectors/throws/post-mortem.ts";
import type { Inspectable, Inspector } from "../debugger/session/inspector.ts";
import { MAX_SNAPSHOT_DEPTH } from "../debugger/session/values/deepen.ts";
import { Failure } from "../failure.ts";
import { foldFrames, frameLabel } from "../format/frame.ts";
import { at, clip, lines } from "../format/text.ts";
import { formatTree } from "../format/tree.ts";
import { inline, isCut } from "../format/value.ts";
import { tryParsePath } from "../php/path.ts";
import { entriesIn, type Entry, isCompound, type Value } from "../php/value.ts";
import { showPlacesIn } from "../project/place.ts";
import { page, positive, stackDepth, text, timeoutMs } from "./fields.ts";
import { pageOfText } from "./paging.ts";
import { type Context, defineTool } from "./tool.ts";

const DEFAULT_DEPTH = 3;
const TREE_BUDGET = 2000;
const DEEP_TREE_BUDGET = 6000;
const NOT_CAPTURED =
  `(not captured: the snapshot holds the locals of the nearest project frames, 2 to ${MAX_SNAPSHOT_DEPTH} levels deep ` +
  "by their size. rerun with stopOnException pauses at the throw)";

/** Looks at the paused script, or else at the last run's post-mortem. `undefined` if there is neither. */
async function look(
  context: Context,
  depth: number | undefined,
  work: (subject: Inspectable, depth: number) => Promise<string>,
): Promise<string | undefined> {
  const live = await context.debugger.inspect(
    (inspector) => work(inspector, depth ?? 0),
    context.wait,
  );
  const cause = context.debugger.roster.told?.outcome?.postMortem.explorable;
  if (live !== undefined || !cause) return live;
  const dump = new CoreDump(cause);
  const frame = depth ?? dump.focus;
  return lines(
    `(post-mortem snapshot from the throw at ${at(cause.place)}${
      frame > 0 ? `, frame ${frame}` : ""
    })`,
    await work(dump, frame),
  );
}

async function whilePaused(
  context: Context,
  action: string,
  work: (inspector: Inspector) => Promise<string>,
): Promise<string> {
  return await context.debugger.inspect(work, context.wait) ?? notPaused(context, action);
}

function notPaused(context: Context, action: string): never {
  throw context.debugger.notPaused(action);
}

const stack = defineTool({
  name: "stack",
  description: "The call stack. Vendor frames are folded unless all.",
  effect: "looks",
  shape: { all: z.boolean().optional(), page },
  async run(args, context) {
    return await look(context, 0, async (subject) => {
      const frames = await subject.frames();
      const rows = args.all
        ? frames.map((frame, depth) => `#${depth} ${frameLabel(frame)}`)
        : foldFrames(frames, 0);
      return pageOfText(
        lines(rows) || "(the stack is gone: the exception was not caught)",
        args.page,
      );
    }) ?? "(no stack — not paused?)";
  },
});

function variableRows(variables: readonly Entry[]): string[] {
  const set = variables.filter(({ value }) => value.kind !== "unset");
  const unset = variables.filter(({ value }) => value.kind === "unset").map(({ name }) =>
    toText(name)
  );
  const share = Math.min(400, Math.max(80, 4000 / set.length));
  const rows = set.map(({ name, value }) => `${clip(toText(name), 200)} = ${inline(value, share)}`);
  return [
    ...rows,
    ...unset.length > 0 ? [`unset: ${unset.join(", ")}`] : [],
    ...rows.some(isCut) ? ["(cut values: property_get)"] : [],
  ];
}

const contextTool = defineTool({
  name: "context",
  description: "The variables of a frame, while paused or in a post-mortem.",
  effect: "looks",
  shape: {
    stackDepth,
    scope: z.enum(["locals", "globals", "constants", "request"]).optional(),
    page,
  },
  async run(args, context) {
    return await look(context, args.stackDepth, async (subject, depth) => {
      const variables = await subject.variables(depth, args.scope ?? "locals");
      return variables
        ? pageOfText(lines(variableRows(variables)) || "(no variables)", args.page)
        : NOT_CAPTURED;
    }) ?? notPaused(context, "read variables");
  },
});

/** None of its children's own children were read. */
function isAtEdge(value: Value): boolean {
  const closed = entriesIn(value).map((entry) => entry.value).filter(isCompound).filter((
    { size },
  ) => size > 0);
  return closed.length > 0 && closed.every(({ entries }) => entries.length === 0);
}

const propertyGet = defineTool({
  name: "property_get",
  description:
    'One value with its children, by a path such as $order->lines[0]["sku"]. Runs no app code. Also works in a post-mortem.',
  effect: "looks",
  shape: { name: text, stackDepth, depth: positive.max(10).optional(), page },
  async run({ name, stackDepth, depth, page = 1 }, context) {
    return await look(context, stackDepth, async (subject, frame) => {
      const found = await subject.read(name, frame, { depth: depth ?? DEFAULT_DEPTH, page });
      if (typeof found === "string") return found === "not found" ? "(not found)" : NOT_CAPTURED;
      const budget = depth && depth > DEFAULT_DEPTH ? DEEP_TREE_BUDGET : TREE_BUDGET;
      return formatTree(found, {
        label: `${clip(name.trim(), 200)} = `,
        page,
        budget,
        hint: subject instanceof CoreDump && isAtEdge(found)
          ? "not captured; rerun with stopOnException pauses at the throw"
          : "property_get with the longer path",
      });
    }) ?? notPaused(context, `read ${clip(name, 80)}`);
  },
});

const propertySet = defineTool({
  name: "property_set",
  description: "Set a variable to a PHP expression.",
  effect: "evaluates",
  shape: { name: text, value: text, stackDepth },
  run: ({ name, value, stackDepth = 0 }, context) =>
    whilePaused(
      context,
      `set ${clip(name, 80)}`,
      async (inspector) =>
        `${name.trim()} = ${inline(await inspector.write(name.trim(), value, stackDepth), 600)}`,
    ),
});

const evaluate = defineTool({
  name: "eval",
  description: "Evaluate a PHP expression or statements in a paused frame.",
  effect: "evaluates",
  shape: { expression: text, stackDepth, page, timeoutMs },
  run: ({ expression, stackDepth = 0, page = 1 }, context) =>
    whilePaused(context, "evaluate", async (inspector) => {
      const { value, error, warning, output } = await inspector.evaluate(expression, stackDepth, {
        depth: DEFAULT_DEPTH,
        page,
      });
      const { paths } = await context.debugger.codebase();
      const printed = output !== "" &&
        `printed: ${output.length > 1500 ? clip(output, 1500) : output.trimEnd()}`;
      const warned = warning && `(PHP warned: ${clip(warning, 200)})`;
      if (error) {
        throw new Failure(
          lines(`The code threw ${clip(showPlacesIn(error, paths), 1000)}`, warned, printed),
        );
      }
      const hint = tryParsePath(expression) ? "property_get with the longer path" : "eval a part";
      return lines(
        formatTree(value, { label: "", page, budget: TREE_BUDGET, hint }),
        warned,
        printed,
      );
    }),
});

export const INSPECT_TOOLS = [stack, contextTool, propertyGet, propertySet, evaluate];
