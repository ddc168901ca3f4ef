import type { ProjectOutline, Subclass } from "../../../project/functions/outline.ts";
import type { SessionContext } from "../../session/context.ts";
import type { EffectLog } from "./effect-log.ts";
import type { CallReader } from "./reader.ts";

/** What the observers of one session's effects share. */
export interface EffectSetup {
  readonly log: EffectLog;
  readonly session: SessionContext;
  readonly reader: CallReader;
  readonly outline: ProjectOutline;
  /** The session serves a web request from its start, so the script has no connections yet. */
  readonly isFreshScript: boolean;
  /** Another process of the command was running as this one began, as a fork's parent is. */
  readonly isChild: boolean;
  /** The database subclasses that PHP has told of, by name. Later runs start with them. */
  readonly noticedClasses: Map<string, Subclass>;
}
