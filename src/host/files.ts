export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** The path itself when nothing is there. */
export function realPath(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return path;
  }
}

/** MCP clients start us without a shell, so nobody else expands a tilde. */
export function expandHome(path: string, env: Readonly<Record<string, string>>): string {
  return path.replace(/^~(?=$|[\\/])/, () => env.HOME ?? env.USERPROFILE ?? "~");
}
