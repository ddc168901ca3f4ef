import { Failure } from "../../src/failure.ts";

export interface Release {
  /** `OWNER/NAME` on GitHub. */
  readonly repository: string;
  readonly version: string;
}

/** Homebrew allows 80 characters, and the MCP registry 100. */
export const DESCRIPTION = "MCP server that lets an AI agent debug live PHP through Xdebug";

export function homeOf({ repository }: Release): string {
  return `https://github.com/${repository}`;
}

/** Where one of the release's files is, and its SHA-256. `checksums` is as `sha256sum` prints it. */
export function downloadOf(
  release: Release,
  checksums: string,
  name: string,
): { url: string; sha256: string } {
  const line = checksums.split("\n").find((candidate) => candidate.endsWith(`  ${name}`));
  if (!line) throw new Failure(`Cannot link to a download: ${name} has no checksum. Build it.`);
  const url = `${homeOf(release)}/releases/download/v${release.version}/${name}`;
  return { url, sha256: line.slice(0, 64) };
}
