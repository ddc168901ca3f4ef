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
  readonly afterwards?: string;
}

export const CLIENTS: readonly ClientProfile[] = [
  {
    name: "claude-code",
    files: [".mcp.json"],
    section: "mcpServers",
    signs: [".mcp.json", ".claude", "CLAUDE.md"],
    skillFolders: [".claude"],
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
    afterwards: "Codex reads this file only in a project that you have trusted.",
  },
  {
    name: "gemini",
    files: [".gemini/settings.json"],
    section: "mcpServers",
    signs: [".gemini", "GEMINI.md"],
    skillFolders: [".agents"],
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
