import type { Codebase } from "../../../project/codebase.ts";
import {
  OutlineReader,
  type ProjectOutline,
  type Subclass,
} from "../../../project/functions/outline.ts";
import type { CollectorSetup } from "../collector.ts";
import { DATABASE_CLASSES } from "./builtins.ts";
import { withRole } from "./origin.ts";
import { RESPONSE_CLASSES } from "./status-observer.ts";

/** A script starts with part of the outline when a project takes longer than this to read. */
const OUTLINE_WAIT_MS = 2000;

/** What the runs of one codebase learn for each other. */
export interface SharedKnowledge {
  readonly outline: OutlineReader;
  readonly noticedClasses: Map<string, Subclass>;
}

const KNOWLEDGE = new WeakMap<Codebase, SharedKnowledge>();
const OUTLINES = new WeakMap<CollectorSetup, Promise<ProjectOutline>>();

export function knowledgeOf(codebase: Codebase): SharedKnowledge {
  const knowledge = KNOWLEDGE.get(codebase) ?? {
    outline: new OutlineReader(codebase.paths, {
      bases: [...DATABASE_CLASSES, ...RESPONSE_CLASSES],
      closureOwners: withRole("closureOwners"),
      knownVendors: withRole("vendors"),
    }),
    noticedClasses: new Map(),
  };
  KNOWLEDGE.set(codebase, knowledge);
  return knowledge;
}

/** The collectors of one run share one reading. */
export function outlineFor(setup: CollectorSetup): Promise<ProjectOutline> {
  const outline = OUTLINES.get(setup) ?? knowledgeOf(setup.codebase).outline.read(OUTLINE_WAIT_MS);
  OUTLINES.set(setup, outline);
  return outline;
}
