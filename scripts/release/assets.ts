import { createHash } from "node:crypto";
import { basename, dirname, join } from "node:path";
import { settingsJsonSchema } from "../../src/project/settings-schema.ts";
import { formula } from "./formula.ts";
import { packMcpb } from "./mcpb.ts";
import { serverJson } from "./registry.ts";
import type { Release } from "./release.ts";
import { CHECKOUT, step } from "./step.ts";
import { archiveName, mcpbName, type Target } from "./targets.ts";

export interface Build {
  readonly bundle: string;
  /** Each program lies in a folder of its own. */
  readonly programs: ReadonlyMap<Target, string>;
}

/** Writes every file that a release publishes into `folder`, an absolute path. */
export async function writeAssets(release: Release, build: Build, folder: string): Promise<void> {
  const write = (name: string, text: string): Promise<void> =>
    Deno.writeTextFile(join(folder, name), text);
  await Deno.mkdir(folder, { recursive: true });
  for (const [target, program] of build.programs) {
    await pack(program, join(folder, archiveName(target)));
    await packMcpb(release, { target, program }, join(folder, mcpbName(target)));
  }
  await Deno.copyFile(build.bundle, join(folder, "xdbg.js"));
  await write("xdbg.schema.json", settingsJsonSchema());
  const installer = await Deno.readTextFile(join(CHECKOUT, "scripts", "install.sh"));
  await write(
    "install.sh",
    installer.replace("${XDBG_REPOSITORY:-}", () => `\${XDBG_REPOSITORY:-${release.repository}}`),
  );
  const checksums = await checksumsOf(folder);
  await write("checksums.txt", checksums);
  await write("xdbg.rb", formula(release, checksums));
  await write("server.json", serverJson(release, checksums));
}

async function pack(program: string, archive: string): Promise<void> {
  const cwd = dirname(program);
  await Deno.copyFile(join(CHECKOUT, "LICENSE"), join(cwd, "LICENSE"));
  const packer = archive.endsWith(".zip") ? ["zip", "-q"] : ["tar", "-czf"];
  await step(
    [...packer, archive, basename(program), "LICENSE"],
    `Cannot write ${basename(archive)}: ${packer[0]} failed.`,
    // Keeps macOS's tar from adding files of its own.
    { cwd, env: { COPYFILE_DISABLE: "1" } },
  );
}

async function checksumsOf(folder: string): Promise<string> {
  const names = (await Array.fromAsync(Deno.readDir(folder))).map(({ name }) => name).sort();
  const lines = await Promise.all(names.map(async (name) => {
    const bytes = await Deno.readFile(join(folder, name));
    return `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`;
  }));
  return lines.join("");
}
