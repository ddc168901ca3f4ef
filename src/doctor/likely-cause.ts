import { EXPIRED, type WaitOptions, within } from "../deadline.ts";
import { Failure } from "../failure.ts";
import type { Workspace } from "../project/workspace.ts";
import { checkCallback } from "./callback.ts";
import { checkVersions, findStartProblem } from "./extension.ts";
import { type Finding, isFailed } from "./finding.ts";
import { checkLegacy } from "./legacy.ts";
import { checkPort, readPortState } from "./port.ts";
import { findRequestCause } from "./requests.ts";
import { askFpm } from "./server.ts";
import { readSetup } from "./setup.ts";
import { examinedPhp } from "./examined-php.ts";
import { checkRuntime, hostForCommands, surveyed } from "./survey.ts";

const BUDGET_MS = 2200;
/** A probe that is ended may still have told enough. */
const WRAP_UP_MS = 300;

export type Launched = "command" | "request";

/**
 * Why Xdebug did not connect, as far as a quick look shows. It sends no request and runs none of the
 * application's code. A warning is a guess.
 */
export async function likelyCause(
  launched: Launched,
  workspace: Workspace,
  cancelled?: AbortSignal,
): Promise<Finding | undefined> {
  const budget = new AbortController();
  const timer = setTimeout(() => budget.abort(), BUDGET_MS);
  const signal = AbortSignal.any([budget.signal, ...cancelled ? [cancelled] : []]);
  try {
    const search = look(launched, workspace, { timeoutMs: BUDGET_MS, signal });
    const cause = await within(search, { timeoutMs: BUDGET_MS + WRAP_UP_MS, signal: cancelled });
    return cause === EXPIRED ? undefined : cause;
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** A `client_host` that commands are not left with is no cause of theirs. */
async function findCallbackProblem(
  ...order: Parameters<typeof checkCallback>
): Promise<Finding | undefined> {
  const callback = await checkCallback(...order);
  return callback?.sparesCommands ? undefined : callback?.finding;
}

async function look(
  launched: Launched,
  workspace: Workspace,
  wait: WaitOptions,
): Promise<Finding | undefined> {
  const [project, settings] = await Promise.all([surveyed(workspace), workspace.settings()]);
  if (project.trouble) return checkRuntime(project);
  const state = await readPortState(project, settings);
  const isRequest = launched === "request";
  const port = checkPort(state, project, settings);
  if (isRequest && isFailed(port)) return port;
  const [cli, server] = await Promise.all([
    readSetup(project, wait),
    isRequest ? askFpm(project, state.kind !== "free", wait) : undefined,
  ]);
  if (typeof cli === "string") return undefined;
  const subject = examinedPhp(server ?? cli, { project, settings }, cli);
  const legacy = checkLegacy(subject, !isRequest || subject.setup.isDebugOn);
  const versions = checkVersions(subject);
  if (!isFailed(versions) && isFailed(legacy)) return legacy;
  if (isRequest) return await findRequestCause(subject, { state }, wait);
  const host = hostForCommands(project, settings);
  const finding = isFailed(versions) ? versions : findStartProblem(subject) ??
    await findCallbackProblem(subject, { state, host }, wait);
  return finding && isFailed(finding) ? finding : undefined;
}
