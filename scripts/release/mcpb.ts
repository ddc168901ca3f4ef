import { dirname, join } from "node:path";
import { packExtension } from "@anthropic-ai/mcpb/cli";
import { Failure } from "../../src/failure.ts";
import { DESCRIPTION, homeOf, type Release } from "./release.ts";
import { programName, type Target } from "./targets.ts";

const PLATFORMS = { linux: "linux", macos: "darwin", windows: "win32" };

/** A desktop program on macOS does not get the shell's PATH, on which docker and php are found. */
const MACOS_PATH = {
  type: "string",
  title: "PATH",
  description: "The folders that hold docker, ddev or php. `echo $PATH` in a terminal shows yours.",
  default: "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
};

function manifest(release: Release, target: Target): object {
  const program = programName(target);
  const isMacos = target.system === "macos";
  return {
    manifest_version: "0.3",
    name: "xdbg",
    version: release.version,
    description: DESCRIPTION,
    author: { name: release.repository.split("/")[0] },
    homepage: homeOf(release),
    license: "MIT",
    server: {
      type: "binary",
      entry_point: program,
      mcp_config: {
        command: `\${__dirname}/${program}`,
        args: ["mcp", "--local-root", "${user_config.project}"],
        ...isMacos && { env: { PATH: "${user_config.path}" } },
      },
    },
    tools_generated: true,
    compatibility: { platforms: [PLATFORMS[target.system]] },
    user_config: {
      project: {
        type: "directory",
        title: "Project",
        description: "The root folder of the PHP project to debug.",
        required: true,
      },
      ...isMacos && { path: MACOS_PATH },
    },
  };
}

/** Packs the program's folder as an MCP bundle, with the format's own packer, which validates it. */
export async function packMcpb(
  release: Release,
  { target, program }: { target: Target; program: string },
  outputPath: string,
): Promise<void> {
  const extensionPath = dirname(program);
  const text = JSON.stringify(manifest(release, target), null, 2);
  await Deno.writeTextFile(join(extensionPath, "manifest.json"), `${text}\n`);
  if (!await packExtension({ extensionPath, outputPath, silent: true })) {
    throw new Failure(`Cannot write ${outputPath}: mcpb refused it. Mend the manifest:\n${text}`);
  }
}
