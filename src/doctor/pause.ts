import * as z from "zod";
import { capabilitiesOf } from "../dbgp/capabilities.ts";
import type { WaitOptions } from "../deadline.ts";
import { answerIn, probe, withQuestion } from "../host/probe.ts";
import type { Project } from "../project/workspace.ts";
import type { ExaminedPhp } from "./examined-php.ts";
import { type Finding, ok, warning } from "./finding.ts";
import PAUSE_PHP from "./php/pause.php" with { type: "text" };
import { CONTROL_SOCKET_PHP, type Setup } from "./setup.ts";

const PauseFacts = z.object({
  isLinux: z.boolean(),
  hasSignals: z.boolean(),
  hasControlSocket: z.boolean(),
});
type PauseFacts = z.infer<typeof PauseFacts>;

export async function readPauseFacts(
  project: Project,
  wait: WaitOptions,
): Promise<PauseFacts | undefined> {
  // In this mode Xdebug is on, yet neither dials nor writes a file.
  const options = { ...wait, mode: "coverage" };
  const { stdout } = await probe(
    project,
    withQuestion([CONTROL_SOCKET_PHP, PAUSE_PHP], {}),
    options,
  );
  return answerIn(stdout, PauseFacts);
}

/** Whether the `pause` tool can interrupt a script. Debugging works without it, so it never fails. */
export function checkPause(facts: PauseFacts, cli: ExaminedPhp, fpm: Setup | undefined): Finding {
  const { setup, remedy } = cli;
  const { isLinux, hasSignals } = facts;
  const forRequests = fpm?.isDebugOn ? fpm.facts.hasControlSocket : facts.hasControlSocket;
  const forCommands = facts.hasControlSocket || hasSignals;
  if (forRequests && forCommands) return ok("pause", "pause works for commands and requests");
  const verdict = forCommands || forRequests
    ? `pause works for ${forCommands ? "commands" : "requests"} alone`
    : "pause does not work";
  if (isLinux && capabilitiesOf(setup.facts.xdebug).hasControlSocket) {
    return warning(
      "pause",
      `${verdict}: Xdebug's control socket is off, as it is by default on ARM and in some ` +
        "virtual machines.",
      ...remedy.change(!forRequests && fpm || setup, { control_socket: "time" }),
    );
  }
  const needs = "Xdebug 3.3 or later on Linux";
  return forCommands
    ? ok("pause", `${verdict}; for requests it needs ${needs}`)
    : warning("pause", `${verdict}: it needs ${needs}, or for commands PHP's pcntl extension.`);
}
