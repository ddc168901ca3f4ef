import { fileURLToPath } from "node:url";
import { HEAP_FLAG } from "../../src/runtime.ts";

export const REPOSITORY = fileURLToPath(new URL("../../", import.meta.url)).replace(/[\\/]$/, "");

/** The command that starts xdbg: the one-file bundle, or the source with XDBG_TEST_SOURCE=1. */
export const XDBG = Deno.env.get("XDBG_TEST_SOURCE")
  ? [
    Deno.execPath(),
    "run",
    "-A",
    HEAP_FLAG,
    "--config",
    `${REPOSITORY}/deno.json`,
    `${REPOSITORY}/main.ts`,
  ]
  : [Deno.execPath(), "run", "-A", HEAP_FLAG, "--no-config", `${REPOSITORY}/dist/xdbg.js`];

/** The flags under which every tool and argument is listed. */
export const EVERY_TOOL = [
  "--allow-host-commands",
  ...["enable", "disable", "status"].map((action) => `--xdebug-${action}-cmd=true`),
];

/** Runs xdbg as a shell would, to its end. */
export async function runXdbg(args, cwd = undefined) {
  const { code, stdout, stderr } = await new Deno.Command(XDBG[0], {
    args: [...XDBG.slice(1), ...args],
    cwd,
    stdin: "null",
  }).output();
  return {
    code,
    stdout: new TextDecoder().decode(stdout),
    stderr: new TextDecoder().decode(stderr),
  };
}
