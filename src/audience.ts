/** One process serves either an MCP client or a shell, so who reads its results is set once. */
let isShell = false;

export function addressShell(): void {
  isShell = true;
}

/** A next step in the reader's terms: an agent has tools, and a shell has only flags. */
export function hint(forAgent: string, forShell: string): string {
  return isShell ? forShell : forAgent;
}

/** How the reader gets all of one of a run's streams. */
export function seeStream(name: string): string {
  return hint(`output with stream "${name}"`, `--show ${name}`);
}

export function addressesShell(): boolean {
  return isShell;
}
