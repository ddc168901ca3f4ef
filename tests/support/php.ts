import { IMAGES } from "./docker.ts";

/**
 * Runs `php -r` with Xdebug off, on one of `TARGETS`. Gives its output, whatever the exit code.
 * `folder` is a host folder that it may read, under the same path.
 */
export async function runPhp(target, code, { args = [], folder = undefined } = {}) {
  const mounts = folder ? ["-v", `${folder}:${folder}:ro`] : [];
  const prefix = IMAGES.includes(target) ? ["docker", "run", "--rm", ...mounts, target] : [];
  const settings = ["-d", "display_errors=1", "-d", "log_errors=0", "-d", "error_reporting=-1"];
  const [program, ...rest] = [...prefix, "env", "XDEBUG_MODE=off", "php", ...settings];
  const command = new Deno.Command(program, { args: [...rest, "-r", code, "--", ...args] });
  const { stdout, stderr } = await command.output();
  return new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
}
