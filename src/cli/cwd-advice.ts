import { isAbsolute, relative } from "node:path";
import type { RunView } from "../debugger/api.ts";
import { realPath, statOf } from "../host/files.ts";
import { shellQuote } from "../host/shell.ts";

/** A command runs in the container's working folder, which surprises someone in a subfolder. */
export function adviseCwd(
  { launch: { trigger }, result }: RunView,
  root: string,
): string | undefined {
  if (trigger.kind !== "command" || trigger.cwd !== undefined || !result?.hasFailed) {
    return undefined;
  }
  const folder = relative(realPath(root), realPath(Deno.cwd()));
  if (folder === "" || folder.startsWith("..") || isAbsolute(folder)) return undefined;
  const file = trigger.command.split(/[\s'";|&]+/).find((word) =>
    !isAbsolute(word) && statOf(word)?.isFile && !statOf(`${root}/${word}`)
  );
  return file &&
    `${file} is in ${folder}, but the command ran in the container's working folder. ` +
      `Add --cwd ${shellQuote(folder)}.`;
}
