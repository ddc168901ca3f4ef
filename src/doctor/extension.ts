import { socketPathOf } from "../host/address.ts";
import { failed, type Finding, ok } from "./finding.ts";
import type { ExaminedPhp } from "./examined-php.ts";
import { installationSteps, loadingSteps } from "./installation.ts";

/** Xdebug 3 is loaded. */
export function checkVersions(subject: ExaminedPhp): Finding {
  const { setup: { facts: { php, xdebug } }, setup } = subject;
  const version = `${setup.isServer ? "The web server's " : ""}PHP ${php}`;
  const check = setup.isServer ? "server" : "php";
  if (parseInt(xdebug) >= 3) return ok(check, `${version} with Xdebug ${xdebug}`);
  if (xdebug) {
    const message =
      `${version} has Xdebug ${xdebug}. xdbg needs Xdebug 3, and so PHP 7.2 or later.`;
    return failed(check, message, ...installationSteps(subject));
  }
  return failed(check, `${version} does not load Xdebug.`, ...loadingSteps(subject));
}

/** What stops commands and requests alike. xdbg's commands bring their own mode, trigger and port. */
export function findStartProblem({ setup, settings, remedy }: ExaminedPhp): Finding | undefined {
  const check = setup.isServer ? "server" : "mode";
  const whose = setup.isServer ? "The web server's " : "";
  const start = setup.get("start_with_request");
  // PHP reads `no` as the empty string, and `yes` as 1.
  if (/^(|0|no)$/.test(start.value)) {
    return failed(
      check,
      `${whose}xdebug.start_with_request is no (${remedy.describe(start.origin, setup)}), ` +
        "so Xdebug ignores every trigger.",
      ...remedy.change(setup, { start_with_request: "trigger" }),
    );
  }
  const cloud = setup.get("cloud_id");
  if (cloud.value) {
    return failed(
      check,
      `${whose}xdebug.cloud_id is set (${remedy.describe(cloud.origin, setup)}), ` +
        "so Xdebug dials its cloud service instead of this machine.",
      ...remedy.change(setup, { cloud_id: "" }),
    );
  }
  const trigger = setup.get("trigger_value");
  const accepted = trigger.value.split(",").map((value) => value.trim());
  if (/^(1|yes)$/.test(start.value) || !trigger.value) return undefined;
  if (accepted.includes(settings.triggerValue ?? "xdbg")) return undefined;
  // The value is a shared secret, so it is not repeated.
  return failed(
    check,
    `${whose}xdebug.trigger_value is set (${remedy.describe(trigger.origin, setup)}), ` +
      `and xdbg ${settings.triggerValue ? "sends another value" : "does not know it"}.`,
    {
      text: 'Give xdbg that value: --trigger-value VALUE, XDBG_TRIGGER_VALUE, or "triggerValue" ' +
        "in xdbg.json",
    },
  );
}

export function describeMode({ setup, remedy }: ExaminedPhp): string {
  const { value, origin } = setup.mode;
  return `mode is ${value} (${remedy.describe(origin, setup)})`;
}

export function checkMode(subject: ExaminedPhp): Finding {
  const aside = subject.setup.isDebugOn ? "" : "; xdbg's commands switch debug on for themselves";
  return findStartProblem(subject) ?? ok("mode", `The ${describeMode(subject)}${aside}`);
}

/** What stops requests alone: xdbg can add no more to them than a trigger. */
export function findRequestProblem(subject: ExaminedPhp): Finding | undefined {
  const { setup, project, settings: { dbgHost, dbgPort, switches }, remedy } = subject;
  const whose = setup.isServer ? "The web server's " : "";
  if (!setup.isDebugOn) {
    const others = setup.mode.value.split(",").filter((mode) => /^(?!off$)\w+$/.test(mode));
    // Laradock's switch loads the extension, and leaves its mode as it is.
    const fix = switches.enable && project.kind !== "laradock"
      ? [{ text: "Switch it on", command: switches.enable }]
      : remedy.change(setup, { mode: [...others, "debug"].join() });
    return failed(
      "server",
      `${whose}Xdebug ${describeMode(subject)}; requests need debug.`,
      ...fix,
    );
  }
  const port = setup.get("client_port");
  const startProblem = findStartProblem(subject);
  const usesSocket = socketPathOf(dbgHost) ?? socketPathOf(setup.get("client_host").value);
  if (startProblem || usesSocket || Number(port.value) === dbgPort) return startProblem;
  return failed(
    "server",
    `${whose}Xdebug dials port ${port.value} (${remedy.describe(port.origin, setup)}), but xdbg ` +
      `listens on ${dbgPort}. Start xdbg with --dbg-port ${port.value}, or change PHP's port.`,
    ...remedy.change(setup, { client_port: String(dbgPort) }),
  );
}
