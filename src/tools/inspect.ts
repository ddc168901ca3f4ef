import * as z from "zod";
import { type Inspected, MAX_SNAPSHOT_DEPTH } from "../debugger/api.ts";
import { Failure } from "../failure.ts";
import { foldFrames, frameLabel, variableRows } from "../format/frame.ts";
import { at, clip, lines } from "../format/text.ts";
import { inline } from "../format/value.ts";
import { tryParsePath } from "../php/path.ts";
import { entriesIn, isCompound, type Value } from "../php/value.ts";
import { page, positive, stackDepth, text, timeoutMs } from "./fields.ts";
import { castNoteOf, whyNotFound } from "./model-paths.ts";
import { pageOfText, pageOfValue } from "./paging.ts";
import { defineTool } from "./tool.ts";

const DEFAULT_DEPTH = 3;
const TREE_BUDGET = 2000;
const DEEP_TREE_BUDGET = 6000;
const NOT_CAPTURED =
  `(not captured: the snapshot holds the locals of the nearest project frames, 2 to ${MAX_SNAPSHOT_DEPTH} levels deep ` +
  "by their size. rerun with stopOnException pauses at the throw)";

const throwNumber = positive.optional();

/** Says so when the text is from a post-mortem, and not from a paused script. */
function withOrigin({ postMortem }: Inspected<unknown>, text: string): string {
  const frame = postMortem?.frame ? `, frame ${postMortem.frame}` : "";
  return lines(
    postMortem && `(post-mortem snapshot from the throw at ${at(postMortem.place)}${frame})`,
    text,
  );
}

const stack = defineTool({
  name: "stack",
  description: "The call stack. Vendor frames are folded unless all.",
  effect: "looks",
  shape: { all: z.boolean().optional(), throw: throwNumber, page },
  async run(args, context) {
    const inspected = await context.debugger.inspection.frames({ throw: args.throw }, context.wait);
    if (!inspected) return "(no stack — not paused?)";
    const rows = args.all
      ? inspected.found.map((frame, depth) => `#${depth} ${frameLabel(frame)}`)
      : foldFrames(inspected.found, 0);
    const text = lines(rows) || "(the stack is gone: the exception was not caught)";
    return withOrigin(inspected, pageOfText(text, args.page, context));
  },
});

const contextTool = defineTool({
  name: "context",
  description: "The variables of a frame, while paused, in a post-mortem or at a numbered throw.",
  effect: "looks",
  shape: {
    stackDepth,
    scope: z.enum(["locals", "globals", "constants", "request"]).optional(),
    throw: throwNumber,
    page,
  },
  async run({ scope = "locals", page, ...frame }, context) {
    const inspected = await context.debugger.inspection.variables(frame, scope, context.wait);
    const text = inspected.found && (lines(variableRows(inspected.found)) || "(no variables)");
    return withOrigin(inspected, text ? pageOfText(text, page, context) : NOT_CAPTURED);
  },
});

/** Whether none of the children's own children were read. */
function isAtEdge(value: Value): boolean {
  const closed = entriesIn(value).map((entry) => entry.value).filter(isCompound).filter((
    { size },
  ) => size > 0);
  return closed.length > 0 && closed.every(({ entries }) => entries.length === 0);
}

const propertyGet = defineTool({
  name: "property_get",
  showsSecrets: true,
  description:
    'One value with its children, by a path such as $order->lines[0]["sku"]. Runs no app code. Also works in a post-mortem. raw: real properties and statics.',
  effect: "looks",
  shape: {
    name: text,
    stackDepth,
    depth: positive.max(10).optional(),
    raw: z.boolean().optional(),
    throw: throwNumber,
    page,
  },
  async run({ name, depth, raw: isRaw, page = 1, ...frame }, context) {
    const view = { depth: depth ?? DEFAULT_DEPTH, page, isRaw };
    const inspected = await context.debugger.inspection.read(name, frame, view, context.wait);
    const { found, postMortem } = inspected;
    if (typeof found === "string") {
      return withOrigin(
        inspected,
        found === "not found" ? await whyNotFound(name, frame, context) : NOT_CAPTURED,
      );
    }
    const budget = view.depth > DEFAULT_DEPTH ? DEEP_TREE_BUDGET : TREE_BUDGET;
    const hint = postMortem && isAtEdge(found)
      ? "not captured; rerun with stopOnException pauses at the throw"
      : "property_get with the longer path";
    const note = isRaw || isCompound(found) ? "" : await castNoteOf(name, frame, context);
    return withOrigin(
      inspected,
      pageOfValue(found, { label: `${clip(name.trim(), 200)} = `, page, budget, hint, isRaw }) +
        note,
    );
  },
});

function formatWarning(warning: string | undefined): string | undefined {
  return warning && `(PHP warned: ${clip(warning, 200)})`;
}

const propertySet = defineTool({
  name: "property_set",
  showsSecrets: true,
  description: "Set a variable to a PHP expression.",
  effect: "evaluates",
  shape: { name: text, value: text, stackDepth },
  async run({ name, value, stackDepth = 0 }, context) {
    const { value: written, warning, isUnconfirmed } = await context.debugger.inspection.write(
      name.trim(),
      value,
      stackDepth,
      context.wait,
    );
    return lines(
      `${name.trim()} = ${inline(written, 600)}`,
      isUnconfirmed && "(A magic setter took that. To see what it kept, eval the name.)",
      formatWarning(warning),
    );
  },
});

const evaluate = defineTool({
  name: "eval",
  showsSecrets: true,
  description: "Evaluate a PHP expression or statements in a paused frame.",
  effect: "evaluates",
  shape: { expression: text, stackDepth, page, timeoutMs },
  async run({ expression, stackDepth = 0, page = 1 }, context) {
    const view = { depth: DEFAULT_DEPTH, page };
    const { value, error, isMalformed, warning, output } = await context.debugger.inspection
      .evaluate(
        expression,
        stackDepth,
        view,
        context.wait,
      );
    const printed = output !== "" &&
      `printed: ${output.length > 1500 ? clip(output, 1500) : output.trimEnd()}`;
    const warned = formatWarning(warning);
    if (error && isMalformed) throw new Failure(`Cannot evaluate that. ${clip(error, 1000)}.`);
    if (error) throw new Failure(lines(`The code threw ${clip(error, 1000)}`, warned, printed));
    const hint = tryParsePath(expression) ? "property_get with the longer path" : "eval a part";
    return lines(
      pageOfValue(value, { label: "", page, budget: TREE_BUDGET, hint }),
      warned,
      printed,
    );
  },
});

export const INSPECT_TOOLS = [stack, contextTool, propertyGet, propertySet, evaluate];
