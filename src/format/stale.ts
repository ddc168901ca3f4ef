import type { StaleFiles } from "../debugger/api.ts";
import { clip } from "./text.ts";

const MAX_NAMED = 3;

export function formatStale({ cause, files, run }: StaleFiles): string {
  const more = files.length > MAX_NAMED ? ` and ${files.length - MAX_NAMED} more` : "";
  const names = files.slice(0, MAX_NAMED).map((file) => clip(file, 120)).join(", ") + more;
  switch (cause) {
    case "preload":
      return `Stale: ${names}. OPcache preloaded the version from before the edit: restart PHP.`;
    case "worker":
      return `Stale: ${names}. The worker of run ${run} loaded the version from before the edit: start it again.`;
    case "mount":
      return `Stale: ${names}. PHP does not see the host's version: let the mount catch up, or rebuild the container.`;
    case "twigCache":
      return `Stale: ${names}. Twig ran what it compiled before the edit: clear its cache, or turn on auto_reload.`;
    case "entry":
      return `Stale: ${names}. PHP had already begun with the version from before the edit. The next run has the new one.`;
    case "opcache":
      return `Perhaps stale: ${names}. This PHP does not let xdbg refresh OPcache: restart PHP, or clear its file cache.`;
  }
}
