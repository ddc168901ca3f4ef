import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Failure } from "../../failure.ts";
import { userConfigFolder } from "../../host/config-locations.ts";
import { realPath, statOf } from "../../host/files.ts";
import { findProgram } from "../../host/shell.ts";
import { type Environment } from "../../project/detect/markers.ts";
import type { ClientProfile } from "./clients.ts";
import { type ConfigFormat, isTable, type Table } from "./config-format.ts";
import { readConfigText } from "./files.ts";
import { JSON_FORMAT } from "./json-format.ts";
import { argumentsIfStale, isOwnProgram } from "./launcher.ts";
import { TOML_FORMAT } from "./toml-format.ts";

export interface RegistrationTarget {
  readonly root: string;
  readonly env: Environment;
  /** How to start xdbg when it is not on PATH. */
  readonly ownCommand: readonly string[];
}

export interface Registration {
  readonly path: string;
  /** Missing when the file is right as it is. */
  readonly change?: {
    readonly verb: "add" | "update";
    readonly text: string;
    /** The keys that are set, and none of the file's other contents, which may be secret. */
    readonly preview: string;
  };
}

/** Works out the client's file with xdbg in it. Nothing is written. */
export async function planRegistration(
  client: ClientProfile,
  target: RegistrationTarget,
): Promise<Registration> {
  const folder = client.isGlobal ? userConfigFolder(target.env) : target.root;
  const paths = client.files.map((file) => join(folder, file));
  const path = paths.find((one) => statOf(one)) ?? String(paths.at(-1));
  const format = path.endsWith(".toml") ? TOML_FORMAT : JSON_FORMAT;
  const original = await readConfigText(path);
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = original.slice(mark.length);
  try {
    const servers = tableAt(format.read(text), client.section) ?? {};
    const name = client.isGlobal ? nameForProject(servers, target.root) : "xdbg";
    const entry = tableAt(servers, name);
    const keys = entry
      ? { ...keysToMend(client, entry, target), ...missingDefaults(client, entry) }
      : keysOfNew(client, target);
    if (Object.keys(keys).length === 0) return { path };
    const preview = format.set("", client.section, name, keys).trimEnd();
    const edited = format.set(text, client.section, name, keys);
    if (!readsBack(format, edited, [client.section, name], { ...entry, ...keys })) {
      throw new Failure(`its layout has no safe place for this entry:\n${preview}\n`);
    }
    return { path, change: { verb: entry ? "update" : "add", text: mark + edited, preview } };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const cause = error.message.endsWith("\n") ? error.message : `${error.message}. `;
    throw new Failure(`Cannot edit ${path}: ${cause}The file is unchanged; correct it by hand.`);
  }
}

function tableAt(table: Table, key: string): Table | undefined {
  const value = table[key];
  if (value === undefined || isTable(value)) return value;
  throw new Failure(`"${key}" must hold an object`);
}

function readsBack(format: ConfigFormat, text: string, path: string[], entry: Table): boolean {
  const plain = (value: unknown): unknown => structuredClone(value);
  try {
    const found = path.reduce((table, key) => tableAt(table, key) ?? {}, format.read(text));
    return isDeepStrictEqual(plain(found), plain(entry));
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}

function argvOf(entry: Table): string[] {
  return [entry.command ?? "", entry.args ?? []].flat().map(String);
}

function rootOf(entry: unknown): string | undefined {
  if (!isTable(entry)) return undefined;
  const words = argvOf(entry).flatMap((word) => word.split(/(?<=^--local-root)=/));
  const at = words.indexOf("--local-root");
  const variable = isTable(entry.env) ? entry.env.XDBG_LOCAL_ROOT : undefined;
  return at >= 0 ? words[at + 1] : variable ? String(variable) : undefined;
}

/** In a file that serves all projects, another project's entry stays, and ours gets its own name. */
function nameForProject(servers: Table, root: string): string {
  const slug = basename(root).toLowerCase().replace(/[^a-z\d]+/g, "-");
  for (let count = 0;; count++) {
    const name = ["xdbg", `xdbg-${slug}`][count] ?? `xdbg-${slug}-${count}`;
    const taken = rootOf(servers[name]);
    if (taken === undefined || realPath(taken) === realPath(root)) return name;
  }
}

function launcher(
  client: ClientProfile,
  { root, env, ownCommand }: RegistrationTarget,
): readonly string[] {
  const found = findProgram("xdbg", root, env);
  return found ? [client.isGlobal ? found : "xdbg"] : ownCommand;
}

function commandKeys(client: ClientProfile, argv: readonly string[]): Table {
  const [command, ...args] = argv;
  if (client.joinsCommand) return { command: argv };
  return args.length > 0 ? { command, args } : { command };
}

function keysOfNew(client: ClientProfile, target: RegistrationTarget): Table {
  const root = client.isGlobal ? ["--local-root", target.root] : [];
  const { PATH } = target.env;
  return {
    ...client.type ? { type: client.type } : {},
    ...commandKeys(client, [...launcher(client, target), ...root]),
    ...client.defaults,
    // A desktop program does not get the shell's PATH, on which docker and php are found.
    ...client.isGlobal && PATH ? { env: { PATH } } : {},
  };
}

function keysToMend(client: ClientProfile, entry: Table, target: RegistrationTarget): Table {
  if (entry.url) return {};
  const argv = argvOf(entry);
  const own = argumentsIfStale(argv, { ...target, needsAbsolute: client.isGlobal === true });
  const root = client.isGlobal && !rootOf(entry) ? ["--local-root", target.root] : [];
  if (!own && root.length === 0) return {};
  const mended = [...own ? [...launcher(client, target), ...own] : argv, ...root];
  const keys = {
    command: mended[0],
    ...entry.args ? { args: [] } : {},
    ...commandKeys(client, mended),
  };
  return Object.fromEntries(
    Object.entries(keys).filter(([key, value]) => !isDeepStrictEqual(entry[key], value)),
  );
}

function missingDefaults({ defaults = {} }: ClientProfile, entry: Table): Table {
  if (!isOwnProgram(argvOf(entry)[0] ?? "")) return {};
  return Object.fromEntries(Object.entries(defaults).filter(([key]) => !(key in entry)));
}
