import process from "node:process";
import { join } from "node:path";
import * as z from "zod";
import type { WaitOptions } from "../deadline.ts";
import { realPath } from "../host/files.ts";
import { buildPathMap, lookForRoot } from "../project/detect/mappings.ts";
import { entriesOf } from "../project/detect/markers.ts";
import { joinWords } from "../project/detect/presets.ts";
import type { Project, Settings } from "../project/workspace.ts";
import { failed, type Finding, ok, type Step, warning } from "./finding.ts";
import DIGESTS_PHP from "./php/digests.php" with { type: "text" };
import { answerIn, complaintOf, probe, withQuestion } from "../host/probe.ts";

/** What is generated or installed may well differ between the two sides. */
const SKIPPED = /^(\..*|vendor|node_modules|var|storage|cache|tmp)$/;
const MOST = { folders: 300, perFolder: 3, perMapping: 8 };

/** As php/digests.php works it out. */
export function digestOf(hostFile: string): string | undefined {
  try {
    const bytes = Deno.readFileSync(hostFile).filter((byte) => byte !== 0x0D);
    // A static import would be hoisted in the bundle, and paid for at every start.
    return process.getBuiltinModule("node:crypto").createHash("md5").update(bytes).digest("hex");
  } catch {
    return undefined;
  }
}

export interface MappingResult {
  readonly finding: Finding;
  /** Host files that are the same where PHP runs. */
  readonly twins: readonly string[];
}

/** Compares a few of the host's PHP files with those that the mapping leads to. */
export async function checkMapping(
  project: Project,
  settings: Settings,
  wait: WaitOptions,
): Promise<MappingResult> {
  const { paths, root } = project;
  const without = (finding: Finding): MappingResult => ({ finding, twins: [] });
  const folders = new Map(paths.mappings.toReversed().map(({ host }) => [realPath(host), host]));
  const files = [...new Set([...folders.values()].toReversed().flatMap(sample))];
  if (files.length === 0) {
    return without(failed("mapping", `There is no PHP file in ${root}.`, {
      text: "Run xdbg in the project, or name it with --local-root",
    }));
  }
  const inside = files.map((file) => paths.resolve(file));
  const finished = await probe(project, withQuestion(DIGESTS_PHP, inside), wait);
  const digests = answerIn(finished.stdout, z.array(z.string()));
  if (!digests) {
    return without(failed("mapping", `Cannot compare files: ${complaintOf(finished)}.`));
  }
  const twins = files.filter((file, index) => digests[index] === digestOf(file));
  const odd = files.findIndex((file) => !twins.includes(file));
  if (odd < 0) {
    const [first = ""] = inside;
    const message = `${paths.show(first)} is ${first}; ${files.length} compared, all the same`;
    return { finding: ok("mapping", message), twins };
  }
  const path = inside[odd] ?? "";
  const how = digests[odd] ? "differs from it" : "does not exist there";
  const problem = `${paths.show(path)} maps to ${path}, which ${how}.`;
  const finding = twins.length > 0
    ? warning("mapping", `${problem} Breakpoints in it will miss; other files match.`, SHARE)
    : failed("mapping", problem, await rootFix(project, settings, wait));
  return { finding, twins };
}

const SHARE: Step = {
  text: "Mount the project into the container, or rebuild the image from the present code. If it " +
    "lies elsewhere there, say so with --docker-root DIR or --path-map HOST=CONTAINER",
};

async function rootFix(project: Project, settings: Settings, wait: WaitOptions): Promise<Step> {
  const { root, mounts, paths, container } = project;
  if (wait.signal?.aborted) return SHARE;
  const better = buildPathMap(root, mounts, root).toContainer(root) ??
    await lookForRoot(container, root);
  return better && better !== paths.toContainer(root) ? useRoot(better, settings) : SHARE;
}

export function useRoot(dockerRoot: string, { given }: Settings): Step {
  const source = given.dockerRoot?.source;
  if (source?.startsWith("xdbg.json")) {
    return { text: `Set "dockerRoot": ${JSON.stringify(dockerRoot)} in xdbg.json` };
  }
  const instead = source ? " instead of the present value" : "";
  return { text: `Start xdbg with ${joinWords(["--docker-root", dockerRoot])}${instead}` };
}

/** PHP files near the top of `top`, from several folders. */
function sample(top: string): string[] {
  const files: string[] = [];
  const folders = [top];
  for (const folder of folders) {
    const entries = entriesOf(folder).filter(({ name }) => !SKIPPED.test(name));
    const own = entries.filter(({ isFile, name }) => isFile && name.endsWith(".php"));
    files.push(...own.slice(0, MOST.perFolder).map(({ name }) => join(folder, name)));
    if (files.length >= MOST.perMapping) break;
    const more = entries.filter(({ isDirectory }) => isDirectory)
      .slice(0, MOST.folders - folders.length);
    folders.push(...more.map(({ name }) => join(folder, name)));
  }
  return files.slice(0, MOST.perMapping);
}
