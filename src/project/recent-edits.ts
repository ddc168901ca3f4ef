import { entriesOf } from "./detect/markers.ts";
import { statOf } from "../host/files.ts";
import type { PathMap } from "./paths.ts";

const CODE_FILE = /\.(php|inc|phtml|module|install|theme|twig)$/i;
/** What tools and frameworks write by themselves, apart from what is vendor code. */
const NOT_SEARCHED = /^(\.|node_modules$|vendor$|uploads$|cache$)/;
const MAX_ENTRIES = 50_000;

export interface EditedFile {
  /** As the container names it. */
  readonly path: string;
  readonly hostPath: string;
  readonly modifiedAt: number;
}

/** The project's own code files that were written after `time`, the latest first. */
export function editedSince(time: number, paths: PathMap): EditedFile[] {
  const edited: EditedFile[] = [];
  const folders = new Set(paths.mappings.map(({ host }) => host));
  let seen = 0;
  for (const folder of folders) {
    if (seen > MAX_ENTRIES) break;
    for (const { name, isDirectory, isFile } of entriesOf(folder)) {
      seen++;
      if (isDirectory ? NOT_SEARCHED.test(name) : !isFile || !CODE_FILE.test(name)) continue;
      const hostPath = `${folder}/${name}`;
      const path = paths.toContainer(hostPath);
      if (path === undefined || !paths.isProjectCode(path)) continue;
      if (isDirectory) folders.add(hostPath);
      const modifiedAt = isDirectory ? 0 : statOf(hostPath)?.mtime?.getTime() ?? 0;
      if (modifiedAt > time) edited.push({ path, hostPath, modifiedAt });
    }
  }
  return edited.sort((a, b) => b.modifiedAt - a.modifiedAt);
}
