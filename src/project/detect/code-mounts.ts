import { join } from "node:path";
import { statOf } from "../../host/files.ts";
import type { Mapping } from "../paths.ts";
import { contains, entriesOf } from "./markers.ts";

const CODE_FILE = /\.(php\d?|phtml|phar|inc|module|theme|install|twig)$/;
const MOST_FOLDERS = 300;

/** Whether PHP may run code from a mount. An SSH key, a socket or nginx's settings are no mappings. */
export function mayHoldCode({ host, container }: Mapping, root: string): boolean {
  if (contains(host, root)) return true;
  const info = statOf(host);
  if (info && !info.isDirectory) {
    const isScript = info.isFile && ((info.mode ?? 0) & 0o111) !== 0 && !/\.\w+$/.test(host);
    return CODE_FILE.test(host) || CODE_FILE.test(container) || isScript && contains(root, host);
  }
  // A folder of the project that is still empty may be filled by Composer or a cache.
  return contains(root, host) && entriesOf(host).length === 0 || holdsCodeFile(host);
}

/** A tree that is too large to search is given the benefit of the doubt. */
function holdsCodeFile(top: string): boolean {
  const folders = [top];
  for (const folder of folders) {
    for (const { name, isDirectory } of entriesOf(folder)) {
      if (isDirectory) folders.push(join(folder, name));
      else if (CODE_FILE.test(name)) return true;
    }
    if (folders.length > MOST_FOLDERS) return true;
  }
  return false;
}
