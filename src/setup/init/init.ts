import { join, relative } from "node:path";
import { Failure } from "../../failure.ts";
import { realPath } from "../../host/files.ts";
import { has } from "../../project/detect/markers.ts";
import SKILL from "../skill/SKILL.md" with { type: "text" };
import { type ClientProfile, CLIENTS, skillFoldersFor } from "./clients.ts";
import { readConfigText, writeAtomically } from "./files.ts";
import { planRegistration, type RegistrationTarget } from "./registration.ts";

export interface InitOptions extends RegistrationTarget {
  /** When empty, those that the project shows signs of. */
  readonly clients: readonly ClientProfile[];
  readonly skill: boolean;
  readonly dryRun: boolean;
}

export interface InitReport {
  readonly lines: string[];
  /** The files that were refused. One refusal does not hold up the others. */
  readonly failures: string[];
}

interface InitStep {
  readonly line: string;
  readonly isChange: boolean;
}

export async function init(options: InitOptions): Promise<InitReport> {
  const clients = options.clients.length > 0 ? options.clients : clientsOf(options.root);
  const folders = options.skill ? skillFoldersFor(clients) : [];
  const report: InitReport = { lines: [], failures: [] };
  let isChanged = false;
  for (
    const step of [
      ...clients.map((client) => () => register(client, options)),
      ...folders.map((folder) => () => installSkill(folder, options)),
    ]
  ) {
    try {
      const { line, isChange } = await step();
      report.lines.push(line);
      isChanged ||= isChange;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      report.failures.push(error.message);
    }
  }
  for (const { name, skillFolders } of options.skill ? clients : []) {
    if (skillFolders.length === 0) report.lines.push(`skill: ${name} reads none from a folder`);
  }
  if (isChanged) {
    report.lines.push(
      options.dryRun
        ? "Nothing was written."
        : "Restart the client to load it. `xdbg doctor` checks that debugging works.",
    );
  }
  return report;
}

function clientsOf(root: string): ClientProfile[] {
  const found = CLIENTS.filter(({ signs }) => signs.some((sign) => has(root, sign)));
  if (found.length > 0) return found;
  throw new Failure(
    `Cannot tell which MCP client to register with: ${root} shows signs of none. ` +
      `Name one with --client: ${CLIENTS.map(({ name }) => name).join(", ")}.`,
  );
}

async function register(client: ClientProfile, options: InitOptions): Promise<InitStep> {
  const { path, change } = await planRegistration(client, options);
  const shown = client.isGlobal ? path : relative(options.root, path);
  if (!change) return { line: `${client.name}: already in ${shown}`, isChange: false };
  const isNew = change.verb === "add";
  if (options.dryRun) {
    const action = isNew ? "would add to" : "would set in";
    const preview = change.preview.replace(/^/gm, "  ");
    return { line: `${client.name}: ${action} ${shown}:\n${preview}`, isChange: true };
  }
  // Written through a symlink, so that a file kept with the user's dotfiles stays there.
  await writeAtomically(realPath(path), change.text);
  const note = client.afterwards ? `. ${client.afterwards}` : "";
  const action = isNew ? "added to" : "updated in";
  return { line: `${client.name}: ${action} ${shown}${note}`, isChange: true };
}

async function installSkill(folder: string, { root, dryRun }: InitOptions): Promise<InitStep> {
  const shown = join(folder, "skills", "xdbg", "SKILL.md");
  const path = join(root, shown);
  const before = await readConfigText(path);
  if (before.replaceAll("\r\n", "\n") === SKILL.replaceAll("\r\n", "\n")) {
    return { line: `skill: already in ${shown}`, isChange: false };
  }
  if (!dryRun) await writeAtomically(path, SKILL);
  const [planned, done] = before ? ["replace", "replaced"] : ["write", "wrote"];
  return { line: `skill: ${dryRun ? `would ${planned}` : done} ${shown}`, isChange: true };
}
