import type { Platform } from "./shell.ts";

export function shutdownSignals(platform: Platform): Deno.Signal[] {
  return platform === "windows" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP"];
}

/** Calls `handler` at each signal that asks us to exit. Returns the function that undoes this. */
export function onShutdownSignal(handler: (signal: Deno.Signal) => void): () => void {
  const removers = shutdownSignals(Deno.build.os).map((signal) => {
    const listener = (): void => handler(signal);
    Deno.addSignalListener(signal, listener);
    return (): void => Deno.removeSignalListener(signal, listener);
  });
  return () => removers.forEach((remove) => remove());
}

/** Windows has no signals, and a console program ignores `taskkill` without `/F`. */
export function taskkillArguments(pid: number): string[] {
  return ["/PID", String(pid), "/T", "/F"];
}

/** Signals the process group that `pid` leads; on Windows, ends its tree. False if it is gone. */
export function signalTree(pid: number, signal: Deno.Signal): boolean {
  // To kill(2), 0 means our own group and -1 every process.
  if (!Number.isInteger(pid) || pid <= 1) return false;
  if (Deno.build.os !== "windows") return trySignal(-pid, signal);
  try {
    const args = taskkillArguments(pid);
    return new Deno.Command("taskkill", { args, stdin: "null" }).outputSync().success;
  } catch {
    return false;
  }
}

/** Signal 0 only asks whether the process, or with a negative `pid` the group, is there. */
export function trySignal(pid: number, signal: Deno.Signal | 0): boolean {
  try {
    Deno.kill(pid, signal);
    return true;
  } catch {
    return false;
  }
}
