/** One thing to do. Lines go into `file`: `add` alone appends or merges, with `remove` it replaces. */
export interface Step {
  readonly text: string;
  readonly file?: string;
  readonly remove?: readonly string[];
  readonly add?: readonly string[];
  /** A shell line for the host, to be run in the project's root. */
  readonly command?: string;
}

export type Check =
  | "settings"
  | "runtime"
  | "php"
  | "mode"
  | "legacy"
  | "port"
  | "callback"
  | "mapping"
  | "command"
  | "pause"
  | "server"
  | "request"
  | "tracing";

export interface Finding {
  readonly check: Check;
  readonly status: "ok" | "warning" | "failed";
  readonly message: string;
  readonly fix: readonly Step[];
}

export function ok(check: Check, message: string): Finding {
  return { check, status: "ok", message, fix: [] };
}

export function warning(check: Check, message: string, ...fix: Step[]): Finding {
  return { check, status: "warning", message, fix };
}

export function failed(check: Check, message: string, ...fix: Step[]): Finding {
  return { check, status: "failed", message, fix };
}

export function isFailed({ status }: Finding): boolean {
  return status === "failed";
}
