import type { WaitOptions } from "../deadline.ts";
import { checkCallback } from "./callback.ts";
import { checkVersions, findRequestProblem } from "./extension.ts";
import { type Finding, isFailed } from "./finding.ts";
import type { PortState } from "./port.ts";
import type { ExaminedPhp } from "./examined-php.ts";
import { findServerHabit } from "./server-habits.ts";

/**
 * What would keep this PHP from connecting for a request. When it is the command line's, that is a
 * guess about the web server, and so a warning.
 */
export async function findRequestCause(
  subject: ExaminedPhp,
  options: { state: PortState; provenHost?: string },
  wait: WaitOptions,
): Promise<Finding | undefined> {
  const { setup } = subject;
  const versions = checkVersions(subject);
  const needsCallback = setup.get("client_host").value !== options.provenHost;
  const finding = isFailed(versions) ? versions : findRequestProblem(subject) ??
    (needsCallback ? (await checkCallback(subject, options, wait))?.finding : undefined);
  if (!finding || !isFailed(finding)) return findServerHabit(subject);
  if (setup.isServer) return finding;
  const message = `If the web server is set up like the command line: ${finding.message}`;
  return { ...finding, check: "server", status: "warning", message };
}
