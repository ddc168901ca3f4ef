import type { Project, Settings, Workspace } from "../project/workspace.ts";
import { failed, type Finding, ok } from "./finding.ts";

/** The project with its container's facts, which detection skips when the settings say it all. */
export async function surveyed(workspace: Workspace): Promise<Project> {
  const [project, { dockerRoot }] = await Promise.all([workspace.project(), workspace.settings()]);
  return project.kind === "custom" && dockerRoot !== undefined ? await workspace.survey() : project;
}

/** Local commands are told where to dial, whatever `client_host` says. */
export function hostForCommands({ container }: Project, { dbgHost }: Settings): string | undefined {
  if (!container.isLocal) return undefined;
  return dbgHost === "0.0.0.0" || dbgHost === "::" ? "127.0.0.1" : dbgHost;
}

export function checkRuntime({ kind, exec, reason, trouble }: Project): Finding {
  if (!trouble) return ok("runtime", `${kind === "local" ? "Local PHP" : exec} (${reason})`);
  const [, cause = trouble, command] = /^(.*) Run: (.+)$/.exec(trouble) ?? [];
  return failed("runtime", cause, ...command ? [{ text: "Start it", command }] : []);
}
