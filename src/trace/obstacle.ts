import { Failure } from "../failure.ts";

/** The Xdebug modes that write something for us to read. */
export type OutputMode = "trace" | "profile" | "coverage";

/** The sidecar's PHP names these causes too. */
const CAUSES: Readonly<Record<string, (detail: string) => string>> = {
  disabled: (name) => `disable_functions forbids ${name}`,
  noProgram: () => "no command-line php of the same version was found beside it",
  unwritable: (folder) => `PHP cannot write to ${folder || "a temporary folder"}`,
  unreadable: (file) => `${file} cannot be read`,
  elsewhere: () => "the exec prefix leads to another container or user",
  otherUser: (user) => `the exec prefix cannot act as ${user}`,
  failed: (detail) => detail,
};

/** Why a script's trace, profile or coverage cannot be had. Its message is a clause. */
export class Obstacle extends Failure {
  constructor(cause: string, detail = "") {
    super((CAUSES[cause] ?? CAUSES.failed)?.(detail.trim().slice(-300).replace(/\s+/g, " ")) ?? "");
  }
}

/** The settings with which the real server can do the work itself, and only when xdbg asks. */
export function serverFix(mode: OutputMode): string {
  return `Set xdebug.mode=debug,${mode} (or XDEBUG_MODE, which wins) and ` +
    "xdebug.start_with_request=trigger, and restart PHP; other requests then write nothing.";
}
