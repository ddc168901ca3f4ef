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

/** Windows tools write UTF-16, or their own code page. The decoders drop a byte-order mark. */
export function decodeSavedText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  // Without a byte-order mark, UTF-16 shows in the zero half of the first character.
  if ((first === 0xFF && second === 0xFE) || second === 0) {
    return new TextDecoder("utf-16le").decode(bytes);
  }
  if ((first === 0xFE && second === 0xFF) || first === 0) {
    return new TextDecoder("utf-16be").decode(bytes);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}
