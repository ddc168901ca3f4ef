import { join, posix, resolve } from "node:path";
import { statOf } from "../host/files.ts";
import { shellQuote } from "../host/shell.ts";
import { readOrEmpty } from "../project/detect/markers.ts";
import { joinWords } from "../project/detect/presets.ts";
import { below, normalize, PathMap } from "../project/paths.ts";
import type { Project } from "../project/workspace.ts";
import type { Step } from "./finding.ts";
import type { FileLine, SettingOrigin, Setup, XdebugSettingName } from "./setup.ts";

/** Read after the files that images bring along. */
const OWN_INI = "zzz-xdbg.ini";
/** Where a container's PHP is told to look for that file, if it looks nowhere. */
const OWN_SCAN_FOLDER = "/usr/local/etc/xdbg";
const LANDOFILE = ".lando.yml";

export type Changes = Partial<Record<XdebugSettingName, string>>;

/** Says where settings come from, and how to change them, in the terms of one project. */
export class Remedy {
  readonly #project: Project;
  /** Every PHP that a new ini file should reach: Debian gives each its own folder. */
  readonly #setups: readonly Setup[];

  constructor(project: Project, setups: readonly Setup[] = []) {
    this.#project = project;
    this.#setups = setups;
  }

  /** Whether the user edits the Compose files. Those of DDEV and the like are generated. */
  get hasCompose(): boolean {
    return this.#project.compose !== undefined && this.#project.service !== undefined;
  }

  /** Every bind mount, also those that hold no code. */
  get mounts(): PathMap {
    const { mounts, paths, root } = this.#project;
    return new PathMap({ root, mappings: [...mounts, ...paths.mappings], showRelative: false });
  }

  describe(origin: SettingOrigin, setup: Setup): string {
    if (origin.kind === "ini" || origin.kind === "pool") {
      return `from ${this.#onHost(origin.file, setup) ?? origin.file}`;
    }
    if (origin.kind === "server") return "from the web server's configuration";
    return origin.kind === "default" ? "the default" : `from the variable ${origin.kind}`;
  }

  /** Changes each setting at the place that has the last word on it, and puts that into force. */
  change(setup: Setup, changes: Changes, before: readonly Step[] = []): Step[] {
    const steps = [...before];
    const inIni: string[] = [];
    const inConfig: [string, string][] = [];
    for (const [name, value] of entriesOf(changes)) {
      const { origin } = name === "mode" ? setup.mode : setup.get(name);
      if (origin.kind === "XDEBUG_MODE") steps.push(this.#setMode(setup, value));
      else if (origin.kind === "XDEBUG_CONFIG") inConfig.push([name, value]);
      else if (origin.kind === "pool") {
        steps.push(this.replace(origin, setup, [origin.line.replace(/=.*/, () => `= ${value}`)]));
      } else if (origin.kind === "server") {
        steps.push({
          text: `Set xdebug.${name} to ${value} where the web server overrides it: ` +
            "php_admin_value in the FPM pool or the virtual host, or nginx's PHP_VALUE",
        });
      } else inIni.push(`xdebug.${name}=${value}`);
    }
    if (inConfig.length > 0) steps.push(this.setConfig([...setup.config, ...inConfig]));
    return this.applied([...steps, ...inIni.length > 0 ? this.addToIni(setup, inIni) : []]);
  }

  /** `steps`, and then what puts them into force. */
  applied(steps: readonly Step[]): Step[] {
    const command = this.#restartCommand(steps);
    const text = command ? "Restart PHP" : "Restart the web server's PHP, if there is one";
    return [...steps, { text, command }];
  }

  rebuild(): Step {
    const text = "Rebuild the image and recreate the container";
    const isBuilt = this.hasCompose && this.#project.service?.dockerfile;
    return isBuilt ? { text, command: this.#composeCommand(["up", "-d", "--build"]) } : { text };
  }

  addToIni(setup: Setup, add: readonly string[]): Step[] {
    const { files, lines } = setup.facts;
    const names = add.map((line) => line.replace(/^xdebug\.|=.*/g, ""));
    // Only a file that is read no earlier than the last one to set these has the last word.
    const last = lines.findLast(({ name }) => names.includes(name))?.file;
    const first = Math.max(0, files.findIndex(([file]) => file === last));
    const editable = files.slice(first).map(([file]) => file)
      .filter((file) => this.#onHost(file, setup));
    const isXdebugs = (file: string): boolean =>
      /xdebug[^/]*$/.test(file) || lines.some((one) => one.file === file);
    // Of a container's files the host has only the project's own; of local ones it has all.
    const chosen = editable.findLast(isXdebugs) ??
      (this.#project.container.isLocal ? undefined : editable.at(-1));
    const { kind, herd, container, compose } = this.#project;
    // Herd's debug.ini is for commands alone.
    const file = herd ? herd.phpIni : chosen && this.#onHost(chosen, setup);
    if (file) return [{ text: `Add to ${file}`, file, add }];
    if (kind === "ddev") return [newFile(`.ddev/php/${OWN_INI}`, add)];
    if (kind === "lando") {
      return [
        newFile(".lando/php.ini", add),
        this.addToLando(["config:", "  php: .lando/php.ini"]),
      ];
    }
    const setups = [setup, ...this.#setups];
    if (container.isLocal) return [newFile(ownIniOf(setup) ?? setup.facts.phpIni, add)];
    if (!this.hasCompose) {
      const targets = setups.map((one) => ownIniOf(one) ?? one.facts.phpIni);
      return [this.#appendInside([...new Set(targets)], add)];
    }
    const targets = new Set(setups.map((one) => ownIniOf(one) ?? `${OWN_SCAN_FOLDER}/${OWN_INI}`));
    const folder = posix.dirname(normalize(compose?.files[0] ?? ""));
    return [
      newFile(this.show(join(folder, "xdebug.ini")), add),
      this.addToService("volumes", [...targets].map((target) => `- ./xdebug.ini:${target}:ro`)),
      ...setups.every(ownIniOf) ? [] : [this.#setVariable("PHP_INI_SCAN_DIR", OWN_SCAN_FOLDER)],
    ];
  }

  /** Only under Lando. `lines` go below its PHP service. */
  addToLando(lines: readonly string[]): Step {
    const service = ["services:", `  ${this.#project.service?.name ?? "appserver"}:`];
    const add = [...service, ...lines.map((line) => `    ${line}`)];
    return { text: `Merge into ${LANDOFILE}`, file: LANDOFILE, add };
  }

  replace({ file: inside, line }: FileLine, setup: Setup, add: readonly string[]): Step {
    const file = this.#onHost(inside, setup);
    const text = file ? `Edit ${file}` : `Edit the image's ${inside}, and rebuild it`;
    return { text, file, remove: [line], add };
  }

  /** Of two pairs with one key, the later wins. */
  setConfig(pairs: readonly [string, string][]): Step {
    const words = [...new Map(pairs)].map((pair) => pair.join("="));
    return this.#setVariable("XDEBUG_CONFIG", words.join(" "));
  }

  /** Only where `hasCompose`. */
  addToService(key: string, lines: readonly string[]): Step {
    const { compose, service } = this.#project;
    const { files = [] } = compose ?? {};
    const mentioning = files.findLast((file) => readOrEmpty(file).includes(`${service?.name}:`));
    const file = this.show(mentioning ?? files[0] ?? "");
    const add = ["services:", `  ${service?.name}:`, `    ${key}:`];
    return {
      text: `Merge into ${file}`,
      file,
      add: [...add, ...lines.map((one) => `      ${one}`)],
    };
  }

  /** A host path, relative where it lies in the project. */
  show(path: string): string {
    return below(normalize(this.#project.root), normalize(path)) || path;
  }

  #restartCommand(steps: readonly Step[]): string | undefined {
    const { compose, service, kind, runtime } = this.#project;
    const edits = (files: readonly string[]): boolean =>
      steps.some(({ file = "" }) => files.includes(file));
    // A restart of DDEV switches Xdebug off again.
    if (kind === "ddev") return "ddev restart && ddev xdebug on";
    if (kind === "lando") return edits([LANDOFILE]) ? "lando rebuild -y" : "lando restart";
    if (kind === "herd" || kind === "valet") return `${kind} restart`;
    if (compose && service) {
      const isRecreated = edits(compose.files.map((file) => this.show(file)));
      return this.#composeCommand(isRecreated ? ["up", "-d"] : ["restart"]);
    }
    return runtime && service?.container && steps.every(({ file, command }) => file ?? command)
      ? joinWords([runtime, "restart", service.container])
      : undefined;
  }

  /** Sail's script gives Compose the user's ids, without which the container could write no file. */
  #composeCommand(action: readonly string[]): string {
    const { compose, service, kind, root } = this.#project;
    const isSail = kind === "sail" && statOf(join(root, "vendor/bin/sail"));
    const program = isSail ? ["vendor/bin/sail"] : compose?.command ?? [];
    return joinWords([...program, ...action, service?.name ?? ""]);
  }

  #appendInside(targets: readonly string[], add: readonly string[]): Step {
    const { runtime, service } = this.#project;
    const text = `Add to ${targets.join(" and ")}, where PHP runs`;
    if (!runtime || !service?.container) return { text, add };
    const script = `printf '\\n%s' "$@" | tee -a ${targets.map(shellQuote).join(" ")}`;
    const exec = [runtime, "exec", "-u", "root", service.container];
    return {
      text: `${text}. This lasts until the container is recreated`,
      command: joinWords([...exec, "sh", "-c", script, "-", ...add]),
    };
  }

  #setVariable(name: string, value: string): Step {
    const { kind } = this.#project;
    if (kind === "ddev") {
      const file = ".ddev/config.xdbg.yaml";
      const add = ["web_environment:", `  - ${JSON.stringify(`${name}=${value}`)}`];
      return { text: `Merge into ${file}, creating it if need be`, file, add };
    }
    if (kind === "lando") {
      const quoted = JSON.stringify(value);
      return this.addToLando(
        name === "XDEBUG_MODE"
          ? [`xdebug: ${quoted}`]
          : ["overrides:", "  environment:", `    ${name}: ${quoted}`],
      );
    }
    return this.hasCompose
      ? this.addToService("environment", [`${name}: ${JSON.stringify(value)}`])
      : { text: "Set this in PHP's environment", add: [`${name}=${JSON.stringify(value)}`] };
  }

  /** A start command may set the variable for the server alone, and so undo the container's. */
  #setMode(setup: Setup, value: string): Step {
    const { compose, service } = this.#project;
    const inherited = service?.environment.XDEBUG_MODE;
    const isInherited = inherited && !/\bdebug\b/.test(inherited);
    if (!setup.isServer || isInherited) return this.#setVariable("XDEBUG_MODE", value);
    const words = service?.command.split(/[\s;&"']+/) ?? [];
    const files = [
      ...words.flatMap((word) =>
        this.#onHost(posix.resolve(service?.workingDir ?? "/", word)) ?? []
      ),
      ...service?.command.includes("XDEBUG_MODE=") ? compose?.files ?? [] : [],
    ].map((file) => this.show(file));
    const assignment = /\bXDEBUG_MODE=(?![^\s;]*\bdebug\b)(["']?)[\w,]*\1/;
    for (const file of files) {
      const text = readOrEmpty(resolve(this.#project.root, file));
      const line = text.split(/\s*\n\s*/).find((one) => assignment.test(one));
      if (!line) continue;
      const add = [line.replace(assignment, `XDEBUG_MODE=${value}`)];
      return { text: `Edit ${file}`, file, remove: [line], add };
    }
    return {
      text: "Set this where the web server's PHP is started (its script, unit or supervisor file)",
      add: [`XDEBUG_MODE=${value}`],
    };
  }

  /** The host's file behind one of the container's. */
  #onHost(inside: string, setup?: Setup): string | undefined {
    const { container } = this.#project;
    const map = this.mounts;
    const real = setup?.facts.files.find(([file]) => file === inside)?.[1] ?? inside;
    const found = container.isLocal ? real : map.toHost(inside) ?? map.toHost(real);
    return found && statOf(found)?.isFile ? this.show(found) : undefined;
  }
}

function entriesOf(changes: Changes): [XdebugSettingName, string][] {
  const isName = (name: string): name is XdebugSettingName => name in changes;
  return Object.keys(changes).filter(isName).map((name) => [name, changes[name] ?? ""]);
}

function newFile(file: string, add: readonly string[]): Step {
  return { text: `Add to ${file}, creating it if need be`, file, add };
}

/** A new file that this PHP would read. There is none when it scans no folder. */
function ownIniOf({ facts: { files, scanFolder, phpIni } }: Setup): string | undefined {
  // FPM may have cleared the variable that named its folder.
  const scanned = files.findLast(([file]) => file !== phpIni)?.[0];
  const folder = scanned ? posix.dirname(normalize(scanned)) : scanFolder;
  return folder ? posix.join(folder, OWN_INI) : undefined;
}
