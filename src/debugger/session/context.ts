import type { Engine } from "../../dbgp/engine.ts";
import type { AppSecrets } from "../../host/app-secrets.ts";
import type { Codebase } from "../../project/codebase.ts";
import { Bindings } from "./bindings.ts";
import { CachedFiles } from "./cached-files.ts";
import { CallStack } from "./call-stack.ts";
import { ReturnValues } from "./return-values.ts";
import { SessionFiles } from "./session-files.ts";
import { AgentCode } from "./values/agent-code.ts";
import { ValueReader } from "./values/reader.ts";

/** What every part of a session, and every collector, needs to talk to its engine. */
export interface SessionContext {
  readonly id: number;
  readonly engine: Engine;
  readonly files: SessionFiles;
  readonly bindings: Bindings;
  readonly cachedFiles: CachedFiles;
  readonly callStack: CallStack;
  readonly values: ValueReader;
  readonly returns: ReturnValues;
  readonly code: AgentCode;
  readonly secrets: AppSecrets;
  /** Makes the running engine halt, if there is a way. True once the request is on its way. */
  readonly interrupt: () => Promise<boolean>;
  /** Without it, expressions are variable paths and no PHP of the agent's runs. */
  readonly mayEvaluate: boolean;
  /** A recording reads variables at thousands of halts, so each read must stay small. */
  readonly isRecording: boolean;
}

export function createContext(
  given: Pick<SessionContext, "id" | "engine" | "interrupt" | "mayEvaluate" | "isRecording">,
  codebase: Codebase,
): SessionContext {
  const { id, engine, interrupt, mayEvaluate, isRecording } = given;
  const files = new SessionFiles(codebase, engine);
  const cachedFiles = new CachedFiles(engine, files);
  return {
    id,
    engine,
    files,
    bindings: new Bindings(engine, files, cachedFiles),
    cachedFiles,
    callStack: new CallStack(engine, files),
    values: new ValueReader(engine, (path, line) => files.placeOf(path, line)),
    returns: new ReturnValues(engine),
    code: new AgentCode(engine, files, codebase.container),
    secrets: codebase.secrets,
    interrupt,
    mayEvaluate,
    isRecording,
  };
}
