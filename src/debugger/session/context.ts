import type { Engine } from "../../dbgp/engine.ts";
import type { Bindings } from "./bindings.ts";
import type { SessionFiles } from "./session-files.ts";

/** What every part of a session needs to talk to its engine. */
export interface SessionContext {
  readonly engine: Engine;
  readonly files: SessionFiles;
  readonly bindings: Bindings;
  /** Variables are read at thousands of halts, so each read must stay small. */
  readonly isRecording: boolean;
}
