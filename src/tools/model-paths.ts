/** What a path into a model does not show, since none of its casts and accessors is run. */

import { toBytes } from "../bytes.ts";
import type { FrameChoice } from "../debugger/api.ts";
import { clip } from "../format/text.ts";
import { castNote } from "../format/value.ts";
import { tryParsePath } from "../php/path.ts";
import { entriesIn, entryNamed, type Value, viewOf } from "../php/value.ts";
import type { ToolContext } from "./tool.ts";

const LAST_STEP = /(->\w+|\[[^[\]]*\])$/;
const MAX_STEPS_BACK = 4;

async function valueAt(
  name: string,
  frame: FrameChoice,
  context: ToolContext,
): Promise<Value | undefined> {
  if (!tryParsePath(name)) return undefined;
  const { found } = await context.debugger.inspection.read(
    name,
    frame,
    { depth: 3, page: 1 },
    context.wait,
  );
  return typeof found === "string" ? undefined : found;
}

/** Only the model knows that code reads one of its attributes as another type. */
export async function castNoteOf(
  name: string,
  frame: FrameChoice,
  context: ToolContext,
): Promise<string> {
  const arrow = name.lastIndexOf("->");
  const model = arrow < 0 ? undefined : await valueAt(name.slice(0, arrow), frame, context);
  const entry = model &&
    entryNamed(entriesIn(viewOf(model)), toBytes(name.slice(arrow + 2).trim()));
  return entry ? castNote(entry) : "";
}

export async function whyNotFound(
  name: string,
  frame: FrameChoice,
  context: ToolContext,
): Promise<string> {
  let path = name.trim();
  for (let steps = 0; steps < MAX_STEPS_BACK && LAST_STEP.test(path); steps++) {
    path = path.replace(LAST_STEP, "");
    const value = await valueAt(path, frame, context);
    if (!value) continue;
    const shown = clip(path, 200);
    if (value.kind === "object" && value.view?.hasMagicMembers) {
      return `(not found: ${shown} stores no such field. One that it computes or loads takes eval)`;
    }
    const cast = await castNoteOf(path, frame, context);
    if (cast) {
      return `(not found: ${shown} is the stored value${cast}. What the cast makes takes eval)`;
    }
    break;
  }
  return "(not found)";
}
