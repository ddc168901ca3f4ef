/** A Twig template that replaces a block drops all blocks that stood within that one. */

import { callsIn } from "../../php/source/routine-statements.ts";
import { routinesIn } from "../../php/source/routines.ts";
import { textOf } from "../../php/value.ts";
import type { Place } from "../../project/place.ts";
import type { ReplacedBlock } from "../answers/source-lines.ts";
import type { Trace } from "../reader/trace.ts";
import { quotedLine } from "./literals.ts";

const PRINTS_BLOCK = /^(display|yield)block$/;
const PREFIX = "block_";

/** The block in which a layout prints the block `name`, if only another template's version of that ran. */
export async function replacedBlockAround(
  trace: Trace,
  name: string,
): Promise<ReplacedBlock | undefined> {
  for (const file of trace.filesRun.filter((path) => trace.templateOf(path) !== undefined)) {
    const source = trace.source(file);
    const outer = (source ? await routinesIn(source) : []).find((routine) =>
      routine.name.startsWith(PREFIX) &&
      routine.statements.flatMap(callsIn).some(({ name: called, args: [first] }) =>
        PRINTS_BLOCK.test(called) && first?.kind === "literal" && textOf(first.value) === name
      )
    );
    const ran = trace.callees.filter(({ shortName }) => shortName === outer?.name.toLowerCase());
    const other = ran.at(-1)?.definition;
    if (!outer || !other || ran.some(({ definition }) => definition?.file === file)) continue;
    const block = outer.name.slice(PREFIX.length);
    const [layout, place] = [file, other.file].map((each) => startOfBlock(trace, each, block));
    if (layout && place) return { name: block, layout, by: quotedLine(trace, place) };
  }
  return undefined;
}

/** The head of a compiled block stands for no line of its template. */
function startOfBlock(trace: Trace, compiled: string, block: string): Place | undefined {
  const path = trace.templateOf(compiled) ?? "";
  const tag = new RegExp(`\\{%[-~]?\\s*block\\s+${block}\\b`);
  const at = trace.source(path)?.lines.findIndex((line) => tag.test(line)) ?? -1;
  return at < 0 ? undefined : trace.place(path, at + 1);
}
