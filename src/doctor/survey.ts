import { localClientHost } from "../host/address.ts";
import type { Project, Settings, Workspace } from "../project/workspace.ts";
import { failed, type Finding, ok } from "./finding.ts";

/** The project with its container's facts, which detection skips when the settings say it all. */
export async function surveyed(workspace: Workspace): Promise<Project> {
  const [project, { dockerRoot }] = await Promise.all([workspace.project(), workspace.settings()]);
  return project.kind === "custom" && dockerRoot !== undefined ? await workspace.survey() : project;
}

/** Local commands are told where to dial, whatever `client_host` says. */
export function hostForCommands({ container }: Project, { dbgHost }: Settings): string | undefined {
  return container.isLocal && !/\s/.test(dbgHost) ? localClientHost(dbgHost) : undefined;
}

export function checkRuntime({ exec, reason, trouble }: Project): Finding {
  if (!trouble) return ok("runtime", `${exec || "Local PHP"} (${reason})`);
  const { cause, command } = trouble;
  return failed("runtime", cause, ...command ? [{ text: "Start it", command }] : []);
}
