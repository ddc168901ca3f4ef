import { join } from "node:path";
import { type WaitOptions, withDeadline } from "../deadline.ts";
import { has } from "./detect/markers.ts";
import { type Markers, presetLayer, readMarkers } from "./detect/presets.ts";
import type { Project } from "./detect/project.ts";
import { type ClientEnvironment, findRoot, type Root } from "./detect/root.ts";
import { describeLayer, resolveSettings, type SettingLine, type Settings } from "./settings.ts";
import type { Layer } from "./settings-table.ts";

export type { Project, SettingLine, Settings };

interface Loaded {
  readonly settings: Settings;
  readonly root: Root;
  readonly markers: Markers;
  readonly ignored: readonly SettingLine[];
}

export const DETECTION_WAIT: WaitOptions = { timeoutMs: 60_000 };
const SLOW_DETECTION = {
  what: "find out where PHP runs",
  advice: "Docker is slow to answer: call again, or set --container-exec and --docker-root.",
};
const UNDETECTED = { values: ["(not detected yet)"], source: "detected on first use" };

/** The settings and the container set-up of one project, each worked out on first need. */
export class Workspace {
  /** Flags, variables and defaults alone. */
  readonly startup: Settings;
  readonly #launcher: Layer;
  readonly #surroundings: ClientEnvironment;
  #loading?: Promise<Loaded>;
  #loaded?: Loaded;
  #detecting?: Promise<Project>;
  #detected?: Project;

  /** `launcher` is what the flags and variables say, with its paths absolute. */
  constructor(launcher: Layer, surroundings: ClientEnvironment) {
    this.#launcher = launcher;
    this.#surroundings = surroundings;
    this.startup = resolveSettings(launcher.localRoot?.values[0] ?? surroundings.cwd, [launcher]);
  }

  /** The project's root alone, which a broken xdbg.json does not hide. */
  async root(): Promise<string> {
    return (this.#loaded?.root ?? await this.#findRoot()).path;
  }

  /** Reads files but runs no process. A failure is not kept, so a mended file is read again. */
  async settings(): Promise<Settings> {
    return (await this.#load()).settings;
  }

  /** Detects only what the settings leave open. A detection outlives the wait, for the next call. */
  project(wait: WaitOptions = DETECTION_WAIT): Promise<Project> {
    return withDeadline(() => this.#sharedDetection(), wait, SLOW_DETECTION);
  }

  /** A project with `trouble` is not kept. */
  #sharedDetection(): Promise<Project> {
    if (this.#detecting) return this.#detecting;
    const detecting = this.#detecting = this.#detect({ thorough: false });
    const settle = (project?: Project): void => {
      if (this.#detecting !== detecting) return;
      this.#detected = project;
      if (!project || project.trouble) this.#detecting = undefined;
    };
    detecting.then(settle, () => settle());
    return detecting;
  }

  /** As `project`, but always afresh, and it asks Docker even when the settings leave nothing open. */
  survey(wait: WaitOptions = DETECTION_WAIT): Promise<Project> {
    return withDeadline(() => this.#detect({ thorough: true }), wait, SLOW_DETECTION);
  }

  forget(): void {
    this.#loading =
      this.#loaded =
      this.#detecting =
      this.#detected =
        undefined;
  }

  /** Each setting in force, as far as it is known now. */
  describe(): SettingLine[] {
    const loaded = this.#loaded;
    const { given } = loaded?.settings ?? this.startup;
    const localRoot = loaded
      ? { values: [loaded.root.path], source: loaded.root.source }
      : undefined;
    const found = this.#detected?.found ?? { containerExec: UNDETECTED, dockerRoot: UNDETECTED };
    const mounts = given.pathMap && found.pathMap ? describeLayer({ pathMap: found.pathMap }) : [];
    return [
      ...describeLayer({ localRoot: localRoot ?? UNDETECTED, ...found, ...given }),
      ...mounts,
      ...loaded?.ignored ?? [],
    ];
  }

  #load(): Promise<Loaded> {
    if (this.#loading) return this.#loading;
    const loading = this.#loading = this.#read();
    const settle = (loaded?: Loaded): void => {
      if (this.#loading !== loading) return;
      this.#loaded = loaded;
      if (!loaded) this.#loading = undefined;
    };
    loading.then(settle, () => settle());
    return loading;
  }

  async #findRoot(): Promise<Root> {
    const source = this.#launcher.localRoot?.source;
    return source ? { path: this.startup.root, source } : await findRoot(this.#surroundings);
  }

  async #read(): Promise<Loaded> {
    const root = await this.#findRoot();
    const { trusted, ignored } = await this.#readFile(root.path);
    const layers = [this.#launcher, trusted];
    const isLocal = resolveSettings(root.path, layers).containerExec === "";
    const markers = isLocal ? {} : readMarkers(root.path, this.#surroundings.env);
    const settings = resolveSettings(root.path, [...layers, presetLayer(markers.preset)]);
    return { settings, root, markers, ignored };
  }

  async #readFile(root: string): Promise<{ trusted: Layer; ignored: SettingLine[] }> {
    if (!has(root, "xdbg.json")) return { trusted: {}, ignored: [] };
    const { readSettingsFile } = await import("./settings-file.ts");
    const { screenSettingsFile } = await import("./settings-trust.ts");
    return screenSettingsFile(
      await readSettingsFile(join(root, "xdbg.json")),
      this.#launcher,
      root,
    );
  }

  async #detect({ thorough }: { thorough: boolean }): Promise<Project> {
    const { settings, markers } = await this.#load();
    const { detectProject } = await import("./detect/project.ts");
    const { cwd, env } = this.#surroundings;
    return await detectProject({ settings, markers, cwd, env, thorough });
  }
}
