import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

/** The files that plant bugs in "wordpress", "laravel" or "symfony", for `startRealApp`. */
export function bugsOf(name) {
  const root = join(import.meta.dirname, "bugs", name);
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [relative(root, path), readFileSync(path, "utf8")]),
  );
}
