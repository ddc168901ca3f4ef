import { SETTING_NAMES, SETTING_SPECS, variableOf } from "../../project/settings-table.ts";

export interface ClientProfile {
  readonly name: string;
  /** Its configuration. The first that exists is used, or else the last. */
  readonly files: readonly string[];
  /** The key under which it lists servers. */
  readonly section: string;
  readonly type?: string;
  /** The program and its arguments share one `command` array. */
  readonly joinsCommand?: boolean;
  /** It has no notion of a project, so its files lie in the user's settings folder. */
  readonly isGlobal?: boolean;
  /** Files and folders that show that a project uses it. */
  readonly signs: readonly string[];
  /** The project folders whose `skills/` it reads, the preferred one first. */
  readonly skillFolders: readonly string[];
  /** Further keys of its entry, set unless the entry has its own. */
  readonly defaults?: Readonly<Record<string, unknown>>;
  readonly afterwards?: string;
}

/** What xdbg reads, and what the programs that it runs need in order to find the containers. */
const VARIABLES = [
  ...["HOST", "CONTEXT", "CONFIG", "CERT_PATH", "TLS_VERIFY"].map((name) => `DOCKER_${name}`),
  ...["FILE", "PROJECT_NAME", "PROFILES"].map((name) => `COMPOSE_${name}`),
  ...["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "CONTAINER_HOST", "KUBECONFIG", "SSH_AUTH_SOCK"],
  ...SETTING_NAMES.filter((name) => SETTING_SPECS[name].only !== "file").map(variableOf),
];

export const CLIENTS: readonly ClientProfile[] = [
  {
    name: "claude-code",
    files: [".mcp.json"],
    section: "mcpServers",
    signs: [".mcp.json", ".claude", "CLAUDE.md"],
    skillFolders: [".claude"],
    afterwards: "Claude Code starts it once you have trusted the project and approved the server.",
  },
  {
    name: "opencode",
    files: ["opencode.jsonc", "opencode.json"],
    section: "mcp",
    type: "local",
    joinsCommand: true,
    signs: ["opencode.json", "opencode.jsonc", ".opencode"],
    skillFolders: [".agents", ".claude"],
  },
  {
    name: "cursor",
    files: [".cursor/mcp.json"],
    section: "mcpServers",
    signs: [".cursor", ".cursorrules"],
    skillFolders: [".agents", ".claude"],
  },
  {
    name: "vscode",
    files: [".vscode/mcp.json"],
    section: "servers",
    type: "stdio",
    signs: [".vscode", ".github/copilot-instructions.md"],
    skillFolders: [".agents", ".claude"],
  },
  {
    name: "codex",
    files: [".codex/config.toml"],
    section: "mcp_servers",
    signs: [".codex"],
    skillFolders: [".agents"],
    // Codex hands a server only a few variables, and those that are named here.
    defaults: { env_vars: VARIABLES },
    afterwards: "Codex reads this file only in a project that you have trusted.",
  },
  {
    name: "gemini",
    files: [".gemini/settings.json"],
    section: "mcpServers",
    signs: [".gemini", "GEMINI.md"],
    skillFolders: [".agents"],
    afterwards: "Gemini CLI reads this file only in a folder that you have trusted.",
  },
  {
    name: "claude-desktop",
    files: ["Claude/claude_desktop_config.json"],
    section: "mcpServers",
    isGlobal: true,
    signs: [],
    skillFolders: [],
  },
];

const ALIASES = new Map([["claude", "claude-code"], ["vs-code", "vscode"], [
  "gemini-cli",
  "gemini",
]]);

export function findClient(typed: string): ClientProfile | undefined {
  const name = typed.trim().toLowerCase().replace(/[ _]/g, "-");
  return CLIENTS.find((client) => client.name === (ALIASES.get(name) ?? name));
}

/** As few folders as reach all these clients, since a client lists each copy that it finds. */
export function skillFoldersFor(clients: readonly ClientProfile[]): string[] {
  const chosen: string[] = [];
  const choices = clients.map(({ skillFolders }) => skillFolders);
  for (const folders of choices.sort((a, b) => a.length - b.length)) {
    if (!folders.some((folder) => chosen.includes(folder))) chosen.push(...folders.slice(0, 1));
  }
  return chosen;
}
