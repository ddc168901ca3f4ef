import type { Engine } from "../../dbgp/engine.ts";
import type { AppSecrets } from "../../host/app-secrets.ts";
import type { Bindings } from "./bindings.ts";
import type { CallStack } from "./call-stack.ts";
import type { SessionFiles } from "./session-files.ts";
import type { AgentCode } from "./values/agent-code.ts";
import type { ValueReader } from "./values/reader.ts";

/** What every part of a session, and every collector, needs to talk to its engine. */
export interface SessionContext {
  readonly id: number;
  readonly engine: Engine;
  readonly files: SessionFiles;
  readonly bindings: Bindings;
  readonly callStack: CallStack;
  readonly values: ValueReader;
  readonly code: AgentCode;
  readonly secrets: AppSecrets;
  /** Without it, expressions are variable paths and no PHP of the agent's runs. */
  readonly mayEvaluate: boolean;
  /** A recording reads variables at thousands of halts, so each read must stay small. */
  readonly isRecording: boolean;
}
