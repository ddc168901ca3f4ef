import { join, posix, resolve } from "node:path";
import { statOf } from "../host/files.ts";
import { readOrEmpty } from "../project/detect/markers.ts";
import { joinWords } from "../project/detect/presets.ts";
import { below, normalize, PathMap } from "../project/paths.ts";
import type { Project } from "../project/workspace.ts";
import type { Step } from "./finding.ts";
import type { FileLine, Origin, Setup, XdebugSettingName } from "./setup.ts";

/** Read after the files that images bring along. */
const OWN_INI = "zzz-xdbg.ini";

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

  describe(origin: Origin, setup: Setup): string {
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
    const { compose, service, kind, runtime } = this.#project;
    const text = "Restart PHP";
    if (kind === "ddev" || kind === "lando") {
      return [...steps, { text, command: `${kind} restart` }];
    }
    if (compose && service) {
      const files = compose.files.map((file) => this.show(file));
      const action = steps.some(({ file = "" }) => files.includes(file))
        ? ["up", "-d"]
        : ["restart"];
      return [...steps, {
        text,
        command: joinWords([...compose.command, ...action, service.name]),
      }];
    }
    return runtime && service?.container && steps.every(({ file }) => file)
      ? [...steps, { text, command: joinWords([runtime, "restart", service.container]) }]
      : [...steps, { text: "Restart the web server's PHP, if there is one" }];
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
    const file = chosen && this.#onHost(chosen, setup);
    if (file) return [{ text: `Add to ${file}`, file, add }];
    if (this.#project.kind === "ddev") return [newFile(`.ddev/php/${OWN_INI}`, add)];
    const targets = [...new Set([setup, ...this.#setups].map(ownIniOf))];
    if (!this.hasCompose) return [{ text: `Add to ${targets.join(" and ")}, where PHP runs`, add }];
    const folder = posix.dirname(normalize(this.#project.compose?.files[0] ?? ""));
    return [
      newFile(this.show(join(folder, "xdebug.ini")), add),
      this.addToService("volumes", targets.map((target) => `- ./xdebug.ini:${target}:ro`)),
    ];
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

  #setVariable(name: string, value: string): Step {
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
    const { container, mounts, paths, root } = this.#project;
    const map = new PathMap({
      root,
      mappings: [...mounts, ...paths.mappings],
      showRelative: false,
    });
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

function ownIniOf({ facts: { files, scanFolder } }: Setup): string {
  const scanned = files.findLast(([file]) => !/\/php(-\w+)?\.ini$/.test(file))?.[0];
  return posix.join(scanned ? posix.dirname(scanned) : scanFolder, OWN_INI);
}
