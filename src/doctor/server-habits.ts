import { join } from "node:path";
import { readOrEmpty } from "../project/detect/markers.ts";
import type { ExaminedPhp } from "./examined-php.ts";
import { type Finding, warning } from "./finding.ts";
import { herdSteps } from "./installation.ts";

/** What the environment's files tell of a web server that cannot be asked. */
export function findServerHabit(subject: ExaminedPhp): Finding | undefined {
  const { herd, kind, root } = subject.project;
  if (herd && !herd.loadsXdebug && !subject.setup.isServer) {
    return warning(
      "server",
      "Herd's web server does not load Xdebug, unless Herd Pro does so for the request.",
      ...herdSteps(herd, subject),
    );
  }
  if (kind !== "symfony-docker") return undefined;
  const file = "frankenphp/Caddyfile";
  const remove = workerBlock(readOrEmpty(join(root, file)));
  return remove && warning(
    "server",
    "FrankenPHP runs in worker mode, where Xdebug starts no session for a request.",
    ...subject.remedy.applied([{
      text: `Take this block out of ${file} while you debug`,
      file,
      remove,
    }]),
  );
}

/** The lines of a Caddyfile's `worker` directive. Its block ends at a line that is a lone brace. */
function workerBlock(caddyfile: string): string[] | undefined {
  const lines = caddyfile.split("\n").map((line) => line.trim());
  const first = lines.findIndex((line) => /^worker\s/.test(line));
  if (first < 0) return undefined;
  return lines.slice(first, (lines[first]?.endsWith("{") ? lines.indexOf("}", first) : first) + 1);
}
