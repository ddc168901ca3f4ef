import { dirname, join } from "node:path";
import { joinWords } from "../project/detect/presets.ts";
import type { HerdPhp } from "../project/detect/location.ts";
import type { ExaminedPhp } from "./examined-php.ts";
import type { Step } from "./finding.ts";

/** How to have a PHP load Xdebug, in the terms of its environment. */
export function loadingSteps(subject: ExaminedPhp): Step[] {
  const { setup, project: { kind, herd, compose }, settings: { switches, given }, remedy } =
    subject;
  const { isInstalled } = setup.facts;
  const switchOn = switches.enable ? [{ text: "Switch it on", command: switches.enable }] : [];
  const isUsersSwitch = given.xdebugEnableCmd?.source !== `${kind} preset`;
  if (switches.enable && (isUsersSwitch || /^(ddev|lando|wp-env)$/.test(kind))) return switchOn;
  if (herd) return herdSteps(herd, subject);
  if (kind === "lando") return remedy.applied([remedy.addToLando(["xdebug: true"])]);
  if (kind === "laradock" && compose && !isInstalled) {
    const file = remedy.show(join(dirname(compose.files[0] ?? ""), ".env"));
    const add = ["WORKSPACE_INSTALL_XDEBUG=true", "PHP_FPM_INSTALL_XDEBUG=true"];
    const command = joinWords([...compose.command, "up", "-d", "--build", "workspace", "php-fpm"]);
    return [{ text: `Add to the end of ${file}`, file, add }, { text: "Rebuild both", command }];
  }
  // Laradock's switch edits the web server's PHP alone.
  if (kind === "laradock" && setup.isServer && switches.enable) return switchOn;
  return isInstalled
    ? remedy.applied(remedy.addToIni(setup, ["zend_extension=xdebug"]))
    : installationSteps(subject);
}

export function herdSteps({ extension }: HerdPhp, { setup, remedy }: ExaminedPhp): Step[] {
  const lines = ["xdebug.mode=debug,develop", "xdebug.start_with_request=trigger"];
  return remedy.applied(remedy.addToIni(setup, [`zend_extension="${extension}"`, ...lines]));
}

export function installationSteps({ setup, project, remedy }: ExaminedPhp): Step[] {
  const { php, system } = setup.facts;
  const [major = 0, minor = 0] = php.split(".").map(Number);
  const pecl = `pecl install ${major >= 8 ? "xdebug" : "xdebug-3.1.6"}`;
  const commands = {
    official: [pecl, "docker-php-ext-enable xdebug"],
    debian: ["apt-get update", `apt-get install -y php${major}.${minor}-xdebug`],
    alpine: [`apk add php${major}${minor}-pecl-xdebug`],
  }[system] ?? [pecl];
  if (!project.container.isLocal) {
    const file = project.service?.dockerfile && remedy.show(project.service.dockerfile);
    const add = [`RUN ${commands.join(" && ")}`];
    return [{ text: `Add to ${file ?? "the image's Dockerfile"}`, file, add }, remedy.rebuild()];
  }
  if (Deno.build.os === "windows") {
    return [{ text: "Paste the output of php -i into https://xdebug.org/wizard, and follow it" }];
  }
  // Homebrew's files belong to the user, and a distribution's to root.
  const sudo = Deno.build.os === "linux" && Deno.uid() !== 0 ? "sudo " : "";
  const command = commands.map((one) => sudo + one).join(" && ");
  return remedy.applied([{ text: "Install it", command }]);
}
