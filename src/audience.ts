/** One process serves either an MCP client or a shell, so who reads its results is set once. */
let isShell = false;

export function addressShell(): void {
  isShell = true;
}

/** A next step in the reader's terms: an agent has tools, and a shell has only flags. */
export function hint(forAgent: string, forShell: string): string {
  return isShell ? forShell : forAgent;
}
