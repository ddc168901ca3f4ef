import { sleep } from "../../../deadline.ts";
import { FRESHNESS } from "../../../php/facts.ts";
import type { Codebase } from "../../../project/codebase.ts";
import { type EditedFile, editedSince } from "../../../project/recent-edits.ts";
import type { SessionContext } from "../../session/context.ts";

const RECENT_MS = 24 * 60 * 60 * 1000;
const MAX_FILES = 30;
/** A mount is given until this long after an edit to deliver it. */
const SYNC_MS = 3000;
const POLL_MS = 50;
/** An older file that PHP lacks is more likely left out of the container on purpose. */
const MISSING_MS = 5 * 60 * 1000;

/** For each project, the edits that are known to have reached each container. */
const delivered = new WeakMap<Codebase, Set<string>>();

/** Recently edited files of which PHP saw another version. */
export interface MountLag {
  /** These arrived while the script waited. */
  readonly late: readonly string[];
  readonly missing: readonly string[];
}

/** Has the script wait, before its first statement, for the edits that may still be on their way. */
export async function awaitMount(
  { engine, files }: SessionContext,
  codebase: Codebase,
): Promise<MountLag> {
  const known = delivered.get(codebase) ?? new Set<string>();
  delivered.set(codebase, known);
  const keyOf = ({ path, modifiedAt }: EditedFile): string =>
    `${files.enginePath(path)} ${path} ${modifiedAt}`;
  let lagging = editedSince(Date.now() - RECENT_MS, codebase.paths).slice(0, MAX_FILES)
    .filter((file) => files.enginePath(file.path) !== undefined && !known.has(keyOf(file)));
  const deadline = Math.min(Date.now(), lagging[0]?.modifiedAt ?? 0) + SYNC_MS;
  const seenLagging = new Set<EditedFile>();
  while (lagging.length > 0) {
    const paths = lagging.map(({ path }) => files.enginePath(path));
    const [theirs, ours] = await Promise.all([
      engine.call<(string | false)[]>(FRESHNESS.call("digests", paths)),
      Promise.all(lagging.map(({ hostPath }) => digestOf(hostPath))),
    ]);
    if (!theirs) return { late: [], missing: [] };
    lagging = lagging.filter((file, index) => {
      if (theirs[index] === ours[index]) known.add(keyOf(file));
      const isLeftOut = theirs[index] === false && Date.now() - file.modifiedAt > MISSING_MS;
      return theirs[index] !== ours[index] && !isLeftOut;
    });
    for (const file of lagging) seenLagging.add(file);
    const mayArrive = lagging.some(({ modifiedAt }) => Date.now() < modifiedAt + SYNC_MS);
    if (!mayArrive || Date.now() >= deadline) break;
    await sleep(POLL_MS);
  }
  const late = [...seenLagging].filter((file) => !lagging.includes(file));
  return { late: late.map(({ path }) => path), missing: lagging.map(({ path }) => path) };
}

async function digestOf(hostPath: string): Promise<string | false> {
  const { createHash } = await import("node:crypto");
  return await Deno.readFile(hostPath).then(
    (bytes) => createHash("md5").update(bytes).digest("hex"),
    () => false,
  );
}
