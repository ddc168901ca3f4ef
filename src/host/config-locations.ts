import { posix, win32 } from "node:path";
import { Failure } from "../failure.ts";
import type { Platform } from "./shell.ts";

/** The folder in which desktop programs keep a user's settings. */
export function userConfigFolder(
  env: Readonly<Record<string, string>>,
  platform: Platform = Deno.build.os,
): string {
  const need = (name: string): string => {
    const value = env[name];
    if (value) return value;
    throw new Failure(
      `Cannot find your settings folder: ${name} is not set. Set it and try again.`,
    );
  };
  if (platform === "windows") {
    return env.APPDATA || win32.join(need("USERPROFILE"), "AppData", "Roaming");
  }
  if (platform === "darwin") return posix.join(need("HOME"), "Library", "Application Support");
  return env.XDG_CONFIG_HOME || posix.join(need("HOME"), ".config");
}
