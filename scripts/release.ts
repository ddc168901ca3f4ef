// Builds every file of a release into dist/release. See docs/releasing.md.
import { join } from "node:path";
import { parseFlags } from "../src/cli/flags.ts";
import { Failure } from "../src/failure.ts";
import { VERSION } from "../src/version.ts";
import { writeAssets } from "./release/assets.ts";
import { compile } from "./release/compile.ts";
import { checkServerJson } from "./release/registry.ts";
import type { Release } from "./release/release.ts";
import { CHECKOUT, reportingFailure, step } from "./release/step.ts";
import { type Target, TARGETS } from "./release/targets.ts";

const USAGE = "Usage: deno task release --repository OWNER/NAME [--tag TAG]";
const DIST = join(CHECKOUT, "dist");

function releaseAskedFor(argv: readonly string[]): Release {
  const { flags, positionals } = parseFlags(argv, {
    repository: { value: "OWNER/NAME", help: "The repository on GitHub" },
    tag: { value: "TAG", help: "Fail unless this tag names the version" },
  });
  const repository = flags.repository?.[0] ?? "";
  if (positionals.length > 0 || !/^[\w-]+\/[\w.-]+$/.test(repository)) {
    throw new Failure(`Cannot release: the links need the repository's name on GitHub. ${USAGE}`);
  }
  const tag = flags.tag?.[0];
  if (tag !== undefined && tag !== `v${VERSION}`) {
    throw new Failure(
      `Cannot release ${tag}: deno.json has the version ${VERSION}. Change it there, or tag v${VERSION}.`,
    );
  }
  return { repository, version: VERSION };
}

async function build(release: Release, stage: string): Promise<string> {
  const bundle = join(stage, "xdbg.js");
  console.log(`Bundling xdbg ${release.version}`);
  await step(
    [Deno.execPath(), "bundle", "--frozen", "--minify", `--output=${bundle}`, "main.ts"],
    "Cannot bundle xdbg: deno bundle failed.",
    { cwd: CHECKOUT },
  );
  // This machine's own comes first: it is the one that can be run, and so fails soonest.
  const isForeign = ({ triple }: Target): number => Number(triple !== Deno.build.target);
  const programs = new Map<Target, string>();
  for (const target of TARGETS.toSorted((a, b) => isForeign(a) - isForeign(b))) {
    console.log(`Compiling for ${target.triple}`);
    programs.set(target, await compile(bundle, target));
  }
  const assets = join(stage, "assets");
  await writeAssets(release, { bundle, programs }, assets);
  await checkServerJson(await Deno.readTextFile(join(assets, "server.json")));
  return assets;
}

await reportingFailure(async () => {
  const release = releaseAskedFor(Deno.args);
  await Deno.mkdir(DIST, { recursive: true });
  // dist/release appears whole or not at all.
  const stage = await Deno.makeTempDir({ dir: DIST, prefix: "stage-" });
  try {
    const assets = await build(release, stage);
    const folder = join(DIST, "release");
    await Deno.mkdir(folder, { recursive: true });
    await Deno.remove(folder, { recursive: true });
    await Deno.rename(assets, folder);
    console.log(`Wrote ${folder}. Only this machine's own binary has been run.`);
  } finally {
    await Deno.remove(stage, { recursive: true });
  }
});
